//! What a file's name says about it.

use crate::text::{extension, file_name};

const SOURCES: &str = "c cc cp cpp cxx c++ C CC CPP CXX C++ ccm cppm cxxm cu cui hip hipi i ii s S sx asm ll cl m mm \
    f F for FOR fpp FPP ftn f77 F77 f90 F90 f95 F95 f03 F03 f08 F08 f18 F18 cuf CUF";

const LINK_INPUTS: &str =
    "o obj lo os a lib rlib so dylib dll bc ptx cubin co hsaco hipfb fatbin spv bin img ld lds";

fn has_extension(path: &str, list: &str) -> bool {
    extension(path).is_some_and(|own| list.split(' ').any(|listed| listed == own))
}

/// `-` is standard input.
pub fn is_source_name(path: &str) -> bool {
    path == "-" || has_extension(path, SOURCES)
}

/// Whether a value of `-x` makes the files after it sources.
pub fn is_language(name: &str) -> bool {
    let stem = name.split('-').next().unwrap_or(name);
    matches!(
        stem,
        "c" | "c++" | "cpp" | "cu" | "cuda" | "hip" | "cl" | "f77" | "f95" | "ir" | "assembler" | "objective"
    )
}

pub fn is_shared_library_name(path: &str) -> bool {
    extension(path) == Some("so") || file_name(path).contains(".so.")
}

/// Linker scripts and lists of symbols.
pub fn is_script_name(path: &str) -> bool {
    has_extension(path, "ld lds x t map ver version sym def res")
}

pub fn is_link_input_name(path: &str) -> bool {
    has_extension(path, LINK_INPUTS) || is_shared_library_name(path)
}

/// The older HIP driver goes by a file's name.
pub fn is_object_for_hip_driver(path: &str) -> bool {
    has_extension(path, "o obj bc")
}
