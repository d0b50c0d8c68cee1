//! Recognises the program that starts a command, whatever its path, prefix or version suffix.

use super::Program;
use crate::text::file_name;

/// A program's name without its folder, `.exe` and version, and that version's first number.
fn name_and_version(path: &str) -> (&str, Option<u32>) {
    let name = file_name(path);
    let name = name.strip_suffix(".exe").unwrap_or(name);
    match name.rsplit_once('-') {
        Some((stem, version))
            if !version.is_empty() && version.chars().all(|c| c.is_ascii_digit() || c == '.') =>
        {
            (stem, version.split('.').next().and_then(|major| major.parse().ok()))
        }
        _ => (name, None),
    }
}

/// The name of a tool without its target prefix: `ld` for `x86_64-linux-gnu-ld`.
fn last_part(name: &str) -> &str {
    name.rsplit('-').next().unwrap_or(name)
}

pub fn is_tool(path: &str, tool: &str) -> bool {
    name_and_version(path).0.ends_with(tool)
}

pub fn recognise(path: &str) -> Option<Program> {
    if path.starts_with(['-', '@']) || path.contains('=') {
        return None;
    }
    if is_tool(path, "clang-linker-wrapper") {
        return Some(Program::Wrapper);
    }
    let name = name_and_version(path).0;
    let name = last_part(name.strip_suffix("-new").unwrap_or(name));
    match name.strip_prefix("amd").or_else(|| name.strip_prefix("arm")).unwrap_or(name) {
        "clang" | "clang++" | "flang" | "icx" | "icpx" => Some(Program::Clang),
        "hipcc" | "hipcc.bin" | "hipcc.pl" => Some(Program::Hipcc),
        "nvcc" | "nvcc_wrapper" | "nvc" | "nvc++" | "nvfortran" => Some(Program::Nvcc),
        "gcc" | "g++" | "gfortran" => Some(Program::HostDriver),
        "ld" | "ld.bfd" | "ld.gold" | "ld.lld" | "ld.mold" | "lld" | "mold" | "collect2" => {
            Some(Program::HostLinker)
        }
        _ => hides_its_compiler(path).then_some(Program::HostDriver),
    }
}

/// Names that stand for whichever compiler a site chose, so that only the flags tell which.
pub fn hides_its_compiler(path: &str) -> bool {
    matches!(
        last_part(name_and_version(path).0),
        "cc" | "c++" | "CC" | "ftn" | "mpicc" | "mpicxx" | "mpic++" | "mpiCC" | "mpifort" | "mpif90"
    )
}

/// The LLVM release that a path gives away: `clang++-19`, `/usr/lib/llvm-19/bin/clang`.
pub fn llvm_release(path: &str) -> Option<u32> {
    let in_folder = |part: &str| part.strip_prefix("llvm-")?.split(['.', '-']).next()?.parse().ok();
    name_and_version(path).1.or_else(|| path.rsplit(['/', '\\']).find_map(in_folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn programs_are_known_by_any_path_prefix_or_suffix() {
        for (path, program) in [
            ("/usr/lib/llvm-22/bin/clang-linker-wrapper", Program::Wrapper),
            ("x86_64-linux-gnu-clang-linker-wrapper-19", Program::Wrapper),
            ("/opt/rocm/bin/amdclang++", Program::Clang),
            (r"C:\llvm\bin\clang++.exe", Program::Clang),
            ("clang-19.1", Program::Clang),
            ("flang-new-20", Program::Clang),
            ("hipcc", Program::Hipcc),
            ("nvc++", Program::Nvcc),
            ("aarch64-linux-gnu-g++-12", Program::HostDriver),
            ("/usr/bin/c++", Program::HostDriver),
            ("ld.lld-22", Program::HostLinker),
        ] {
            assert_eq!(recognise(path), Some(program), "{path}");
        }
    }

    #[test]
    fn inputs_and_other_tools_are_no_programs() {
        for word in
            ["clang.o", "libgcc.a", "-fuse-ld", "-lld", "CC=/usr/bin/gcc", "clang-offload-bundler", "old"]
        {
            assert_eq!(recognise(word), None, "{word}");
        }
    }

    #[test]
    fn a_path_can_give_the_release() {
        assert_eq!(llvm_release("clang++-19"), Some(19));
        assert_eq!(llvm_release("/opt/llvm-17.0.6/bin/clang"), Some(17));
        assert_eq!(llvm_release("/opt/rocm-6.2/llvm/bin/clang"), None);
    }
}
