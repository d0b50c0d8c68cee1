//! The one explanation of each code, from which `offlink explain`, the page and
//! `docs/findings.md` all draw.

use serde::Serialize;

/// Prose, in which backticks mark code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Explanation {
    pub code: &'static str,
    /// One line, with no full stop.
    pub summary: &'static str,
    pub cause: &'static str,
    /// Shell commands, one to a line.
    pub example: &'static str,
    pub fix: &'static str,
}

/// The explanation of a code such as `target-id-conflict`.
pub fn explanation(code: &str) -> Option<&'static Explanation> {
    EXPLANATIONS.iter().find(|explanation| explanation.code == code)
}

/// In the order of `Code`.
pub static EXPLANATIONS: [Explanation; 19] = [
    Explanation {
        code: "damaged-input",
        summary: "A file, member or image cannot be read",
        cause: "An input is cut short, contradicts its own headers, or is not something that a linker reads. \
            A build that was interrupted, a full disk or a failed download usually left it that way. The \
            other inputs are still read, so the rest of the plan holds, except for what the damaged part \
            would have added.",
        example: "head -c 1000 app.o > cut.o\n\
            clang -fopenmp --offload-arch=gfx90a cut.o",
        fix: "Rebuild the file or copy it again.",
    },
    Explanation {
        code: "library-not-scanned",
        summary: "The device link never sees a library or member that the host link reads, or it is missing",
        cause: "The linker wrapper finds libraries by its own rules. It searches only `-L` directories, \
            prefers a shared library even after `-Bstatic`, takes `--library=NAME` for a directory and does \
            not follow linker scripts. So the host linker can take an archive whose device code is never \
            linked. Device code in a shared library is already linked, and no other link can call it. This \
            code also reports a named file, or a member of a thin archive, that is not there.",
        example: "ls            # libmath.a libmath.so\n\
            clang -fopenmp --offload-arch=gfx90a app.o -L. -Wl,-Bstatic -lmath -Wl,-Bdynamic",
        fix: "Name the archive by its path, or as `-l:libmath.a`. Put a missing file back.",
    },
    Explanation {
        code: "offload-format-mismatch",
        summary: "Device code is stored in a format that this link ignores",
        cause: "Relocatable device code comes in three formats, and each link reads one. The linker wrapper \
            reads offload binaries (OpenMP, and `--offload-new-driver`). The older HIP driver reads bundles. \
            nvcc reads its own fatbins. Code in another format is dropped without a message. What follows is \
            an undefined `__hip_gpubin_handle_*`, `__cudaRegisterLinkedBinary_*` or device function, or a \
            program with no kernels.",
        example: "clang++ -fgpu-rdc --offload-arch=gfx90a --no-offload-new-driver -c lib.hip\n\
            clang++ -fgpu-rdc --offload-arch=gfx90a --offload-new-driver -c app.hip\n\
            clang++ -fgpu-rdc --offload-arch=gfx90a --offload-new-driver --hip-link app.o lib.o",
        fix: "Compile and link everything with one driver: pass `--offload-new-driver` to every step, or \
            `--no-offload-new-driver` to every step.",
    },
    Explanation {
        code: "toolchain-version-skew",
        summary: "An object comes from an LLVM release that this link misreads",
        cause: "Offload objects are tied to the release that made them. An older LLVM may not read newer \
            bitcode. LLVM 21 renumbered the offload kinds, so HIP objects do not cross that line in either \
            direction. The table of kernels changed its layout in LLVM 20 and its section in LLVM 21, and \
            kernels in a table that the link does not know are never registered. Releases up to 22 read only \
            version 1 of the offload binary.",
        example: "clang++-19 -fgpu-rdc --offload-new-driver --offload-arch=gfx90a -c lib.hip\n\
            clang++-22 -fgpu-rdc --offload-new-driver --offload-arch=gfx90a --hip-link lib.o",
        fix: "Rebuild the object with the release that links, or link with the release that built it.",
    },
    Explanation {
        code: "ptx-not-linkable",
        summary: "PTX text reaches a link that cannot assemble it",
        cause: "PTX has to be assembled before `nvlink` can use it. Wrappers up to LLVM 19 do that for an \
            image that is marked as PTX; later ones hand the text on as an object, which fails with \
            `Unsupported file type`. No wrapper reads a bare PTX file, or looks for symbols in PTX when it \
            chooses archive members.",
        example: "clang-offload-packager -o lib.bin \\\n  \
            --image=file=lib.s,triple=nvptx64-nvidia-cuda,arch=sm_80,kind=cuda\n\
            clang++ -fgpu-rdc --offload-new-driver --offload-arch=sm_80 app.o lib.bin",
        fix: "Assemble it with `ptxas -c` and package the cubin, or link with `offlink link --rules offlink`.",
    },
    Explanation {
        code: "target-id-conflict",
        summary: "The target IDs of one processor do not fit together",
        cause: "All images of one processor in one output must set the same features, so `gfx90a` cannot \
            stand beside `gfx90a:xnack+`. The wrapper makes a job for every target ID among the objects, and \
            an object joins only the jobs that exist when it is read. It also lets an image that sets a \
            feature into a job that leaves the feature open, so one job can get both `xnack+` and `xnack-` \
            code. The symptoms vary with the order of the objects: an undefined symbol, a duplicate symbol, \
            or `Cannot bundle inputs with conflicting targets`.",
        example: "clang++ -fgpu-rdc --offload-new-driver --offload-arch=gfx90a -c lib.hip\n\
            clang++ -fgpu-rdc --offload-new-driver --offload-arch=gfx90a:xnack+ -c app.hip\n\
            clang++ -fgpu-rdc --offload-new-driver --hip-link lib.o app.o",
        fix: "Build every object for the same target IDs. Code that leaves a feature open can also go in an \
            archive, where it joins each job and makes none.",
    },
    Explanation {
        code: "partial-link-boundary",
        summary: "An earlier `-r` link sealed device code that is now needed",
        cause: "A `-r` link through Clang is partial only for the host. It finishes the device link and keeps \
            a loadable image, so device code in other objects can no longer call into it.",
        example: "clang++ -r -fgpu-rdc --offload-new-driver --hip-link lib.o -o sealed.o\n\
            clang++ -fgpu-rdc --offload-new-driver --hip-link app.o sealed.o",
        fix: "Link the original objects, or merge them with plain `ld -r`, which keeps device code linkable.",
    },
    Explanation {
        code: "device-code-never-linked",
        summary: "The host link takes an object whose device code no job takes",
        cause: "The link succeeds, and the program fails when it launches one of the object's kernels. There \
            are three ways to get there. The command runs only a host linker, which discards device code. \
            Or all device code is in archives, whose members join jobs but make none. Or the link is for \
            targets that the object was not built for.",
        example: "clang -fopenmp --offload-arch=gfx90a -c report.c\n\
            gcc main.o report.o -lomp -lomptarget",
        fix: "Link with `clang --offload-link`. Put `--whole-archive` before an archive that holds the only \
            device code. Give the link the `--offload-arch` values that the objects were built for.",
    },
    Explanation {
        code: "unused-member-linked",
        summary: "An archive member that nothing needs joins a job and breaks it",
        cause: "A host linker takes only the members that it needs. The wrapper of LLVM 22 takes every member \
            whose target fits, and earlier ones take every member that exports a kernel or a variable. Such a \
            member brings along its undefined references and its second definitions.",
        example: "ar rcs libmath.a lib.o extra.o    # a kernel in extra.o calls an undefined function\n\
            clang++ -fgpu-rdc --offload-new-driver --hip-link app.o libmath.a",
        fix: "Remove the member with `ar d`, or link with `offlink link --rules offlink`, which takes only \
            the members that are needed.",
    },
    Explanation {
        code: "device-abi-mismatch",
        summary: "Code object versions or wavefront sizes differ within a job",
        cause: "Neither is part of the target ID, so such images share a job. Two code object versions fail \
            the link; the default differs between LLVM releases. Two wavefront sizes link without a message, \
            and a call from one size to the other gives wrong results.",
        example: "clang++ -fgpu-rdc --offload-arch=gfx90a -mcode-object-version=5 -c app.hip\n\
            clang++ -fgpu-rdc --offload-arch=gfx90a -mcode-object-version=4 -c lib.hip\n\
            clang++ -fgpu-rdc --offload-arch=gfx90a --hip-link app.o lib.o",
        fix: "Build every object with the same `-mcode-object-version`, and pass `-mwavefrontsize64` to all \
            of them or to none.",
    },
    Explanation {
        code: "symbol-in-skipped-image",
        summary: "A needed symbol is defined in an image that stayed out of the job",
        cause: "The definition exists, and the linker never got it. Most often its image is for another \
            processor, feature setting or spelling of the triple. Under older rules the archive may also come \
            before its user, or the member may not have been extracted. The finding says which.",
        example: "clang++ -fgpu-rdc --offload-new-driver --offload-arch=gfx90a,gfx1030 -c app.hip\n\
            clang++ -fgpu-rdc --offload-new-driver --offload-arch=gfx90a -c lib.hip && ar rcs libmath.a lib.o\n\
            clang++ -fgpu-rdc --offload-new-driver --hip-link app.o libmath.a",
        fix: "Build the library for every target of the program, or the program for only those of the library.",
    },
    Explanation {
        code: "host-only-extern",
        summary: "A device symbol is required only because host code names it",
        cause: "When host code names an external device variable or kernel, Clang lists it in the device array \
            `__clang_gpu_used_external`, so that its definition is drawn out of an archive. The device link \
            then requires that definition although no device code uses it. This mostly strikes `-r` links, \
            where the definition was meant to come later.",
        example: "# app.hip: extern __device__ int tally; void *handle() { return &tally; }\n\
            clang++ -r -fgpu-rdc --offload-arch=gfx90a --hip-link app.o -o part.o",
        fix: "Add the object that defines the symbol. For a `-r` link of AMDGPU bitcode, \
            `offlink link --rules offlink` drops the entry instead. Do not define the symbol with `--defsym`: \
            that would hide a real use in device code too.",
    },
    Explanation {
        code: "no-device-definition",
        summary: "No device image defines a symbol that device code needs",
        cause: "The definition was compiled for the host only (no `declare target` or `__device__`), or without \
            `-fgpu-rdc`, or as `static`, or under a slightly different name or signature; or its object is not \
            in the link. A reference from dead code is harmless, and some names come from a library that the \
            driver adds. Where the inputs do not settle that, this is a warning.",
        example: "# lib.c defines triple() outside `declare target`, and a target region in app.c calls it\n\
            clang -fopenmp --offload-arch=gfx90a app.c lib.c",
        fix: "Mark the definition `declare target` or `__device__`, compile HIP and CUDA with `-fgpu-rdc`, and \
            add its object to the link.",
    },
    Explanation {
        code: "duplicate-device-symbol",
        summary: "One job gets two definitions of a symbol",
        cause: "Two sources define it, or one image joins the job twice. The wrapper reads an archive once for \
            each time it is named. With `--save-temps`, objects that share a file name overwrite each other's \
            temporary files. Objects that were compiled with one compilation unit ID, or partial links by \
            LLVM 16, define the same generated names.",
        example: "clang -fopenmp --offload-arch=gfx90a app.o libmath.a libmath.a",
        fix: "Name each archive once; `--start-group` and `--end-group` replace repetition. Keep one \
            definition, or make them `static` or `inline`.",
    },
    Explanation {
        code: "kernel-missing-from-image",
        summary: "The host registers a kernel or variable that the image for some GPU lacks",
        cause: "No device code refers to a kernel, so the device linker does not miss it. The link succeeds, \
            and the program fails on the GPUs whose image lacks the kernel.",
        example: "clang++ -fgpu-rdc --offload-new-driver --offload-arch=gfx90a,gfx1030 -c app.hip\n\
            clang++ -fgpu-rdc --offload-new-driver --offload-arch=gfx90a -c clear.hip\n\
            clang++ -fgpu-rdc --offload-new-driver --hip-link app.o clear.o",
        fix: "Build every object for the same targets.",
    },
    Explanation {
        code: "fatbin-too-large",
        summary: "Device code is near the 2 GiB reach of host relocations",
        cause: "Device images are placed between the host's code and its data, which x86-64 code reaches with \
            32-bit offsets. Past 2 GiB the host linker reports a relocation that is out of range, and blames \
            a host function.",
        example: "clang++ --hip-link -shared kernels/*.o    # each built for a dozen processors",
        fix: "Compile with `--offload-compress`, build for fewer processors or for generic ones, or split the \
            output into several shared libraries.",
    },
    Explanation {
        code: "target-narrowed",
        summary: "The output serves fewer GPUs than an object was built for",
        cause: "The `offlink` rules make only the jobs that every object can join. They drop a processor that \
            some object lacks, and fix a feature that some needed image sets. The output works on the GPUs \
            that remain.",
        example: "clang -fopenmp --offload-arch=gfx90a,gfx1030 -c app.c\n\
            clang -fopenmp --offload-arch=gfx90a -c lib.c\n\
            offlink link --rules offlink -- clang -fopenmp --offload-link app.o lib.o",
        fix: "Rebuild the object that the finding names for the missing targets, if the program has to run there.",
    },
    Explanation {
        code: "strong-definition-skipped",
        summary: "A weak definition is used although an archive has a strong one",
        cause: "The `offlink` rules take a member only for a symbol that is still undefined, as a host linker \
            does, and a weak definition satisfies a reference. LLVM 22 takes every member, so there the strong \
            definition wins and the program can behave differently.",
        example: "# app.o defines hook() as weak, and a member of libhooks.a defines it too\n\
            offlink link --rules offlink -- clang -fopenmp --offload-link app.o libhooks.a",
        fix: "To use the strong definition, name its object, or put `--whole-archive` before its archive.",
    },
    Explanation {
        code: "no-ptx-fallback",
        summary: "The output has no PTX for later NVIDIA GPUs",
        cause: "Machine code runs only within its GPU generation, and the driver can compile PTX for later ones. \
            A device link produces machine code only, whatever `--cuda-include-ptx` says. This is a note.",
        example: "clang++ -fgpu-rdc --offload-new-driver --offload-arch=sm_80 --cuda-include-ptx=all app.cu",
        fix: "Add an `--offload-arch` for each generation that has to run the program, or compile without \
            `-fgpu-rdc` and with `--cuda-include-ptx=all`.",
    },
];
