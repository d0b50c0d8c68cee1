//! `host-symbol-undefined`.

use super::*;

pub static CODE: Code = Code {
    name: "host-symbol-undefined",
    summary: "Nothing in the host link defines a symbol",
    cause: "An object, or a shared library that the program uses, refers to a function or a variable that \
        no input defines. Its library may be missing from the command, or come too early for GNU ld. Or the \
        definition has another name: by a missing `extern \"C\"`, another signature or another C++ ABI. \
        This is a warning where the system's libraries are out of sight, as in a browser, and where \
        `--gc-sections` or `-flto` may drop the reference.",
    example: "ar rcs libsolver.a solver.o\ngcc -L. -lsolver main.o",
    fix: "Name each library after the objects and libraries that use it, and compile all code against one \
        declaration.",
};

pub static SEARCHES: &[Search] = &[
    Search::explains(&[SymbolError::HostMissing], Priority::Rest, find).weighs(Weight::Untellable),
    Search::suspects(from_owner),
    Search::suspects(from_spelling),
];

use crate::command::{BuildRecord, Meaning};
use crate::findings::host_clues::{Clue, Clues, Likeness, abi_of};
use crate::findings::wording::capitalised;
use crate::messages::Problem;
use crate::model::{ImageFormat, UnitKind};
use crate::resolve::host::{sees_all_libraries, taken_from_libgcc};
use crate::resolve::known_names::{Library, is_mangled, is_maths_function, is_reserved, library_of};
use crate::text::file_name;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum HostUndefined {
    /// The argument that names the library.
    LibraryTooEarly(usize),
    LibraryNotNamed(FileId),
    /// Its `-lname`, or the file that only a shared library needs.
    SystemLibraryNotNamed(String),
    /// The user is a library that only another library needs.
    OfIndirectLibrary,
    /// With the unit that has the definition.
    HiddenSymbol(UnitId),
    OtherVersion(UnitId),
    /// With the unit that has the namesakes.
    OtherLinkage(UnitId),
    OtherAbi(UnitId),
    OtherSignature(UnitId),
    NoHostDefinition,
}

fn find(link: &Resolution, symptoms: &mut Symptoms) -> Vec<Finding> {
    use HostUndefined::*;
    let claimed = symptoms.claim(|_| true);
    if claimed.is_empty() {
        return Vec::new();
    }
    let clues = Clues::new(link, &claimed);
    let explained = claimed.into_iter().map(|symptom| match clues.about(symptom.name) {
        Clue::Passed(_) | Clue::Unnamed(_) | Clue::Installed(_) | Clue::None
            if !link.plan.host.takes(symptom.unit) =>
        {
            (OfIndirectLibrary, symptom)
        }
        Clue::Passed(arg) => (LibraryTooEarly(arg), symptom),
        Clue::Unnamed(file) => (LibraryNotNamed(file), symptom),
        Clue::Installed(word) | Clue::Indirect(word) => (SystemLibraryNotNamed(word), symptom),
        Clue::Hidden(unit) => (HiddenSymbol(unit), symptom),
        Clue::OtherVersion(unit, name) => (OtherVersion(unit), Symptom { namesake: Some(name), ..symptom }),
        Clue::Namesake(likeness, unit, name) => {
            let cause = match likeness {
                Likeness::Linkage => OtherLinkage,
                Likeness::Abi => OtherAbi,
                Likeness::Signature => OtherSignature,
            };
            (cause(unit), Symptom { namesake: Some(name), ..symptom })
        }
        Clue::None => (NoHostDefinition, symptom),
    });
    let finding = |(cause, cases): (HostUndefined, Vec<(_, Symptom)>)| {
        Finding::of(&CODE, cause, cases.into_iter().map(|(_, symptom)| symptom).collect())
    };
    grouped(explained, |(cause, _)| cause.clone()).into_iter().map(finding).collect()
}

/// The names, as the linker prints them.
#[derive(Debug)]
struct LoggedUndefined(Vec<String>);

/// For a command that compiles as well, whose objects are gone.
pub(super) fn from_text(link: &PlannedLink, record: &BuildRecord) -> Option<Finding> {
    let errors = record.errors();
    let undefined = errors.iter().filter_map(|error| match error.problem {
        Problem::Undefined(name) if !error.is_device && !link.command.is_hip() => Some((error.line, name)),
        _ => None,
    });
    // A runtime's own name is missing for reasons that these words would not explain.
    let is_plain = |name: &str| is_maths_function(name) || library_of(name).is_none() && !is_reserved(name);
    let (lines, names): (Vec<usize>, Vec<&str>) = undefined.unzip();
    let logged = record.failure.as_ref()?.get(*lines.first()?).cloned();
    let cause = LoggedUndefined(distinct(names.iter().map(|&name| name.to_owned())));
    let finding = Finding { logged, ..Finding::new(&CODE, Impact::LinkFails, cause) };
    names.into_iter().all(is_plain).then_some(finding)
}

impl Cause for LoggedUndefined {
    fn words(&self, link: &PlannedLink, _: &Finding) -> Message {
        let Self(all) = self;
        let names = |names: &[&String]| few(names, |name| format!("`{}`", quoted_name(name)));
        let (maths, others): (Vec<_>, Vec<_>) = all.iter().partition(|name| is_maths_function(name));
        let last = link.command.words().last().filter(|word| *word == "-lm");
        let is = agree(all, "is", "are");
        let mut message = Message::new(format!("{} {is} not defined", names(&Vec::from_iter(all)))).why(
            "The command compiles as well, so its objects are gone and only the error is left to go by.",
        );
        if !maths.is_empty() && last.is_none() {
            message = message.fix(format!("Add `-lm` at the end of the link, for {}.", names(&maths)));
        }
        message.fix(match others.is_empty() {
            true => String::new(),
            false => {
                format!("Add the source, object or library that defines {}, after its users.", names(&others))
            }
        })
    }
}

impl Cause for HostUndefined {
    fn words(&self, link: &PlannedLink, finding: &Finding) -> Message {
        let (worst, inventory) = (finding.worst(), link.inventory);
        let (it, first) = (link.them(worst), &worst[0]);
        let users = distinct(worst.iter().map(|symptom| symptom.unit));
        let (name, user_files) = (&inventory.names[first.name], link.files(&users));
        let namesake = |unit: &UnitId, difference: &str| {
            let other = first.namesake.map(|name| link.symbol(name)).unwrap_or_default();
            format!("{} defines {other}{difference}.", link.unit(*unit))
        };
        let message = Message::default().why(match name {
            "main" => "The start-up code of every program calls `main`.".into(),
            _ => format!("{} {it}.", link.subject(&users, "uses", "use")),
        });
        let message = match self {
            Self::LibraryTooEarly(arg) => {
                let library = pasteable(link.words_of(*arg));
                message
                    .why(format!("{library} has {it}, but comes before {}.", link.units(users.iter().copied())))
                    .why(
                        "GNU ld takes from an archive only what is needed so far, and under `--as-needed` \
                         treats a shared library alike.",
                    )
                    .unless_tried(format!("Name {library} after the files that use it."))
            }
            Self::LibraryNotNamed(file) => message
                .why(format!("{} defines {it}, and the command does not name that file.", link.path(*file)))
                .unless_fixed(format!("Add {} to the link, with whatever it needs.", link.path(*file))),
            Self::SystemLibraryNotNamed(library) if is_for_gccs_offloading(link, library) => message
                .why("GCC adds its runtime and the tables of its offloading only when it is asked to.")
                .fix("Add `-fopenmp` or `-fopenacc` to the link, as in the compilation."),
            Self::SystemLibraryNotNamed(library) if library.starts_with("-l") => message
                .why(format!("{} has {it}, and this command does not add that library.", pasteable([library])))
                .unless_fixed(format!("Add {} at the end of the link.", pasteable([library]))),
            Self::SystemLibraryNotNamed(library) => message
                .why(format!(
                    "{} has {it}, but only a shared library needs that, which is not enough for an object.",
                    quoted_name(library)
                ))
                .unless_fixed(format!("Add {} at the end of the link, with `-L` for its folder.", pasteable([format!("-l:{}", file_name(library))]))),
            Self::OfIndirectLibrary => message
                .why(format!("The command does not name {user_files}. GNU ld opens what its shared libraries need, and takes nothing more for that."))
                .fix(format!("Link {user_files} again, with the object or library that defines {it}.")),
            Self::HiddenSymbol(unit) if inventory[*unit].kind == UnitKind::ElfShared => message
                .why(format!(
                    "{} defines {it}, but the reference is hidden, and no shared library can meet such a one.",
                    link.unit(*unit)
                ))
                .fix(format!("Declare {it} with default visibility, and rebuild {user_files}.")),
            Self::HiddenSymbol(unit) => message
                .why(format!("{} defines {it} as hidden, so no shared library can use {it}.", link.unit(*unit)))
                .fix(format!(
                    "Rebuild {} without `-fvisibility=hidden`, or give {it} default visibility.",
                    link.files(&[*unit])
                )),
            Self::OtherVersion(unit) => message
                .why(format!("{} has the name, but not with the version that is asked for.", link.unit(*unit)))
                .fix(format!("Link the release of {} that {user_files} was built against.", link.files(&[*unit]))),
            Self::OtherLinkage(unit) => {
                let (theirs, ours, stale) = match is_mangled(name) {
                    true => ("C", "C++", user_files),
                    false => ("C++", "C", link.files(&[*unit])),
                };
                message
                    .why(namesake(unit, &format!(" with {theirs} linkage, and the reference has {ours} linkage")))
                    .fix(format!("Declare {it} `extern \"C\"` in the C++ code, and rebuild {stale}."))
            }
            Self::OtherAbi(unit) => {
                let (is_newer, is_llvms) = first.namesake.map(|it| abi_of(&inventory.names[it])).unwrap_or_default();
                let flag = match (is_llvms, abi_of(name).1) {
                    (true, _) => "-stdlib=libc++".into(),
                    (false, true) => "-stdlib=libstdc++".into(),
                    (false, false) => format!("-D_GLIBCXX_USE_CXX11_ABI={}", u8::from(is_newer)),
                };
                message
                    .why(namesake(unit, ", which is compiled for another ABI of the C++ library"))
                    .fix(format!("Rebuild {user_files} with `{flag}`."))
            }
            Self::OtherSignature(unit) => message
                .why(namesake(unit, ", which has another signature"))
                .fix(format!("Make the declaration match the definition, and rebuild {user_files} and {}.", link.files(&[*unit]))),
            Self::NoHostDefinition => nowhere(link, message, name, it),
        };
        message.why(match first.certainty {
            Certainty::Certain => "",
            _ if !sees_all_libraries(link) => "A library that offlink has not seen could define it too.",
            _ if link.command.args.has(Meaning::Script) => "A linker script could define it too.",
            _ => "The link works only if the linker drops the code that has the reference.",
        })
    }

    fn fixes(&self, link: &PlannedLink, _: &Finding) -> Vec<Fix> {
        match self {
            &Self::LibraryTooEarly(arg) => reorder(link, arg),
            Self::LibraryNotNamed(file) => Vec::from_iter(Fix::add_files(link, &[*file])),
            Self::SystemLibraryNotNamed(word)
                if word.starts_with("-l") && !is_for_gccs_offloading(link, word) =>
            {
                vec![Fix::append(vec![word.clone()])]
            }
            _ => Vec::new(),
        }
    }
}

fn is_for_gccs_offloading(link: &PlannedLink, library: &str) -> bool {
    library == "-lgomp" && link.link.images().any(|image| link.inventory[image].format == ImageFormat::GccIr)
}

fn reorder(link: &PlannedLink, arg: usize) -> Vec<Fix> {
    let (words, command) = (link.words_of(arg), link.command);
    let library = pasteable(&words);
    let inputs = link.plan.host.inputs.iter().map(|input| input.arg);
    let last = inputs.chain(link.plan.unresolved.iter().map(|file| file.arg)).max().unwrap_or(arg);
    let after = Edit::After(last, words);
    let mut fixes =
        vec![Fix::new(format!("Move {library} after the other inputs."), vec![Edit::Remove(arg), after])];
    let [start, end] = ["--start-group", "--end-group"].map(|word| command.for_host_linker(&[word]));
    if let Some(first) = Fix::first_input(link).filter(|_| !command.args.has(Meaning::Group(true))) {
        let sentence = format!("Put the inputs between {} and {}.", pasteable(&start), pasteable(&end));
        fixes.push(Fix::new(sentence, vec![Edit::Before(first, start), Edit::After(last, end)]));
    }
    fixes
}

fn nowhere(link: &PlannedLink, message: Message, name: &str, it: &str) -> Message {
    if taken_from_libgcc(link).iter().any(|&own| link.inventory.names[own] == *name) {
        return message
            .why(format!("The link finds {it} in `libgcc.a`, which hides its names from shared libraries."))
            .fix("Link the shared library with the compiler and not with a bare linker, so that it gets a copy.");
    }
    let message = message.why(match sees_all_libraries(link) {
        true => format!("No input defines {it}, nor does a library of the system that the link has."),
        false => format!("No input defines {it}."),
    });
    match library_of(name) {
        _ if name == "main" => message.fix("Add the object that has `main`, or make a library."),
        Some(Library::Sanitizer | Library::Instrumentation) => {
            message.fix("Give the link the flags for sanitizers, coverage and profiling that the compilation had.")
        }
        Some(Library::Cpp) if abi_of(name).1 => message.fix("Link with Clang and `-stdlib=libc++`."),
        Some(Library::Fortran) => message.fix("Link with the Fortran compiler that made the object."),
        _ if name.starts_with("_ZTV") || name.starts_with("_ZTI") => message
            .why("A class's tables are in the object that defines its first virtual function that is not inline.")
            .fix("Define that function, or add its object to the link."),
        _ => message
            .fix(format!("Add the object or library that defines {it}."))
            .fix("A definition does not count if it is `static`, or hidden in a shared library."),
    }
}

fn from_owner(reported: &Reported) -> Option<Suspect> {
    let (is_loaded, it, name) =
        (reported.is_unresolved_at_load(), reported.it(), reported.first().subject.as_str());
    if !reported.is(SymbolError::HostMissing) && !is_loaded || reported.is_of_framework() {
        return None;
    }
    let suspect =
        |odds: Odds, why: String| Suspect::new(&CODE, odds.or_if(is_loaded, Odds::Common), reported, why);
    let indirect = reported.first().word_before(": error adding symbols: DSO missing");
    Some(match (reported.owner, indirect) {
        _ if reported.says("referenced by DSO") => suspect(Odds::Proven, "Hidden visibility keeps a definition from shared libraries.".into())
            .fix("Give it default visibility. For a name of `libgcc.a`, link the shared library with the compiler and not with a bare linker."),
        (_, Some(library)) => suspect(Odds::Proven, format!("{} has {it}, and the command does not name that library.", quoted_name(&library)))
            .fix(format!("Add {} at the end of the link.", pasteable([&library]))),
        (Owner::Host(_), _) if name.starts_with("__kmpc_") && !is_loaded => {
            suspect(Odds::Likely, format!("LLVM's OpenMP runtime has {it}, and GCC's `-fopenmp` does not link that one."))
                .fix("Link with the Clang that compiled the objects, and with `-fopenmp`.")
        }
        (Owner::Host(library), _) if !library.is_runtime && !name.contains('@') && !reported.says(", version") => {
            let flag = library.flag;
            suspect(Odds::Likely, format!("{} has {it}, and the link lacks that library, or has it only before the objects.", capitalised(library.title.into())))
                .fix(format!("Add `{flag}` at the end of the link."))
                .in_build(reported, Change::Library(library))
        }
        (Owner::Framework(title), _) if !is_loaded => suspect(Odds::Likely, format!("{title}'s libraries have {it}, and the link lacks one of them."))
            .fix(format!("Add them at the end of the link, from the {title} whose headers were used.")),
        (Owner::Language(library), _) if !is_loaded => {
            suspect(Odds::Likely, format!("The compiler's own runtime has {it}, and this link does not add that.")).fix(match library {
                Library::Cpp => "Link with the C++ compiler, or add `-lstdc++`. Use the compiler and the `-stdlib` of the compilation.",
                Library::Fortran => "Link with the Fortran compiler that made the object.",
                _ => "Link with the compiler and the flags of the compilation.",
            })
        }
        (Owner::User, _) if name == "main" => {
            suspect(Odds::Proven, "The link makes a program, and no object has `main`.".into()).fix("Add the object that has it, or compile with `-c`, or link with `-shared`.")
        }
        (Owner::User, _) if is_loaded => suspect(Odds::Common, format!("The source or the library that defines {it} may have been left out of the link. A shared library links even so."))
            .fix("Add it, and link with `-Wl,--no-undefined` to be told of such a name at once."),
        (Owner::User, _) => suspect(Odds::Likely, format!("The object or the library that defines {it} is not in the link, or comes before its users."))
            .fix("Add it at the end of the link. A `.cu` or `.hip` source has to be compiled too, which CMake does only if its language is enabled."),
        _ => return None,
    })
}

/// What the name's own shape suggests.
fn from_spelling(reported: &Reported) -> Option<Suspect> {
    let is_open = (reported.is(SymbolError::HostMissing) || reported.is_unresolved_at_load())
        && reported.owner == Owner::User
        && !reported.is_of_framework();
    let name = crate::text::demangle(&reported.first().subject).into_owned();
    let function = name.split('(').next().unwrap_or_default();
    let (odds, why, fix) = match () {
        () if !is_open => return None,
        () if reported.says("extern \"C\"") => (
            Odds::Proven,
            "The linker has found the name with the other linkage.",
            "Declare it `extern \"C\"` in every C++, CUDA and HIP file.",
        ),
        () if name.starts_with("vtable for") || name.starts_with("typeinfo for") => (
            Odds::Likely,
            "A class's tables are in the object that defines its first virtual function that is not inline.",
            "Define that function, or add its object to the link.",
        ),
        () if function.contains('<') && !function.contains("std::") => (
            Odds::Likely,
            "This is an instance of a template, and the file that has the template's body may never make it.",
            "Instantiate it explicitly in that file, or move the body to the header.",
        ),
        () if name.contains("basic_string")
            || name.contains("std::string")
            || name.contains("[abi:cxx11]") =>
        {
            (
                Odds::Common,
                "The signature has a string, and the definition may be compiled for the other ABI of the C++ library.",
                "Compile everything with one value of `-D_GLIBCXX_USE_CXX11_ABI`.",
            )
        }
        () => (
            Odds::Common,
            "The definition may have another signature or linkage. `.cu` and `.hip` files are C++, so C and Fortran cannot call into them without `extern \"C\"`.",
            "Compile all files against one declaration, with `extern \"C\"` if C or Fortran code uses it.",
        ),
    };
    Some(Suspect::new(&CODE, odds, reported, why).fix(fix))
}
