//! What the libraries that every CPU link reads may define: those of C, C++ and OpenMP.

use std::sync::LazyLock;

use foldhash::HashSet;

/// The exports of glibc's `libc` and `libm` that [`PREFIXES`] leaves out. A test compares the two
/// with the real libraries.
static NAMES: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("system_names.txt").split_ascii_whitespace().collect());

/// Families of names, with those that later releases add to them.
pub const PREFIXES: &[&str] = &[
    "GOMP_",
    "_ZG",
    "_ZN10__cxx",
    "_ZN10__gnu",
    "_ZN11__gnu",
    "_ZN14__gnu",
    "_ZN9__gnu",
    "_ZNK10__cxx",
    "_ZNK11__gnu",
    "_ZNKR",
    "_ZNKS",
    "_ZNO",
    "_ZNS",
    "_ZNV",
    "_ZS",
    "_ZT",
    "_Zd",
    "_Zn",
    "atomic_",
    "kmp",
    "llvm",
    "omp",
    "pidfd_",
    "posix_",
    "pthread_",
    "sched_",
    "stdc_",
    "xdr",
];

/// The `-l` names whose exports these cover.
const LIBRARIES: &[&str] =
    &["c", "dl", "gcc", "gcc_eh", "gcc_s", "m", "omp", "omptarget", "pthread", "rt", "stdc++", "util"];

pub fn is_listed(name: &str) -> bool {
    NAMES.contains(name)
}

pub fn may_define(name: &str) -> bool {
    let is_reserved = name.starts_with('_') && !name.starts_with("_Z");
    is_reserved || is_listed(name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

pub fn covers(library: &str) -> bool {
    library.strip_prefix("-l").is_some_and(|name| LIBRARIES.contains(&name))
}
