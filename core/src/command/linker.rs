//! The arguments of the wrapper and of host linkers. The wrapper parses both kinds with one table,
//! so they mix freely.

use super::{Arg, Meaning};

/// The wrapper's options in any release, and ours. Those that end in `=` take a value.
const WRAPPER_OPTIONS: &[&str] = &[
    "arch=",
    "bitcode-library=",
    "builtin-bitcode=",
    "clang-backend",
    "compiler-arg=",
    "compress",
    "compression-level=",
    "cuda-path=",
    "device-compiler=",
    "device-debug",
    "device-linker=",
    "device-only",
    "dry-run",
    "embed-bitcode",
    "emit-fatbin-only",
    "help",
    "help-hidden",
    "host-triple=",
    "linker-arg=",
    "linker-path=",
    "no-canonical-prefixes",
    "offload-opt=",
    "opt-level=",
    "override-image=",
    "pass-remarks=",
    "pass-remarks-analysis=",
    "pass-remarks-missed=",
    "print-wrapped-module",
    "ptxas-arg=",
    "save-temps",
    "should-extract=",
    "triple=",
    "version",
    "whole-program",
    "wrapper-jobs=",
    "wrapper-time-trace=",
    "wrapper-time-trace-granularity=",
    "wrapper-verbose",
];

/// Host linker options whose value may be the next word, and means nothing to a device link.
const OPTIONS_WITH_VALUES: &[&str] = &[
    "A",
    "F",
    "G",
    "I",
    "Map",
    "O",
    "P",
    "R",
    "Y",
    "Tbss",
    "Tdata",
    "Ttext",
    "Ttext-segment",
    "a",
    "audit",
    "auxiliary",
    "b",
    "defsym",
    "depaudit",
    "dependency-file",
    "dynamic-linker",
    "dynamic-list",
    "exclude-libs",
    "export-dynamic-symbol",
    "f",
    "filter",
    "fini",
    "flavor",
    "format",
    "h",
    "hash-style",
    "image-base",
    "init",
    "just-symbols",
    "m",
    "oformat",
    "plugin",
    "plugin-opt",
    "retain-symbols-file",
    "rpath-link",
    "section-start",
    "soname",
    "symbol-ordering-file",
    "sysroot",
    "trace-symbol",
    "unresolved-symbols",
    "version-script",
    "wrap",
    "y",
    "z",
];

/// Parses the argument that starts with `word`, taking its value from `rest` if it has one there.
pub fn parse(word: String, rest: &mut impl Iterator<Item = String>) -> Arg {
    let mut value = None;
    let meaning = meaning(&word, &mut || {
        value = rest.next();
        value.clone()
    });
    Arg { words: std::iter::once(word).chain(value).collect(), via_driver: false, meaning }
}

fn meaning(word: &str, next: &mut dyn FnMut() -> Option<String>) -> Meaning {
    let Some(option) = word.strip_prefix("--").or_else(|| word.strip_prefix('-')) else {
        let is_msvc_option = word.starts_with("/libpath:") || word.starts_with("/wholearchive");
        return if is_msvc_option { Meaning::Other } else { Meaning::Input(word.into()) };
    };
    let is_long = word.starts_with("--");
    let (name, joined) = match option.split_once('=') {
        Some((name, value)) => (name, Some(value)),
        None => (option, None),
    };
    let mut with_value = |make: fn(String) -> Meaning| {
        joined.map(String::from).or_else(&mut *next).map_or(Meaning::Other, make)
    };
    let is_wrapper_option = |known: &&str| match known.strip_suffix('=') {
        Some(stem) => stem == name && joined.is_some(),
        None => *known == option,
    };
    if (is_long || name == "offload-opt") && WRAPPER_OPTIONS.iter().any(is_wrapper_option) {
        return Meaning::Wrapper { name: name.into(), value: joined.map(String::from) };
    }
    match name {
        "mllvm" if joined.is_none() => {
            with_value(|value| Meaning::Wrapper { name: "mllvm".into(), value: Some(value) })
        }
        "whole-archive" => Meaning::WholeArchive(true),
        "no-whole-archive" => Meaning::WholeArchive(false),
        "Bstatic" | "static" | "dn" | "non_shared" => Meaning::StaticOnly(true),
        "Bdynamic" | "dy" | "call_shared" => Meaning::StaticOnly(false),
        "push-state" => Meaning::PushState,
        "pop-state" => Meaning::PopState,
        "start-group" | "(" => Meaning::Group(true),
        "end-group" | ")" => Meaning::Group(false),
        "start-lib" => Meaning::LazyObjects(true),
        "end-lib" => Meaning::LazyObjects(false),
        "r" | "relocatable" => Meaning::Relocatable,
        "shared" | "Bshareable" => Meaning::Shared,
        "library" => with_value(Meaning::LongLibrary),
        "library-path" => with_value(Meaning::SearchDir),
        "output" => with_value(Meaning::Output),
        "rpath" => with_value(Meaning::Rpath),
        "sysroot" if joined.is_some() => with_value(Meaning::Sysroot),
        "script" => with_value(Meaning::Script),
        "undefined" | "require-defined" | "entry" | "e" => with_value(Meaning::Undefined),
        _ if joined.is_none() && OPTIONS_WITH_VALUES.contains(&name) => with_value(Meaning::OtherWithValue),
        _ if is_long || OPTIONS_WITH_VALUES.contains(&name) => Meaning::Other,
        _ => single_letter_option(option, next),
    }
}

/// `-lfoo` or `-l foo`, and the like.
fn single_letter_option(option: &str, next: &mut dyn FnMut() -> Option<String>) -> Meaning {
    let make = match option.as_bytes().first() {
        Some(b'l') => Meaning::Library,
        Some(b'L') => Meaning::SearchDir,
        Some(b'o') => Meaning::Output,
        Some(b'T') => Meaning::Script,
        Some(b'u') => Meaning::Undefined,
        _ => return Meaning::Other,
    };
    let value = if option.len() > 1 { Some(option[1..].into()) } else { next() };
    value.map_or(Meaning::Other, make)
}
