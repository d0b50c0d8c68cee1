//! What offlink's integration tests and benchmarks share: real tools, scratch folders and the cases.

pub mod cases;
pub mod causes;
pub mod projects;
pub mod scratch;
pub mod synthetic;
pub mod tools;

use std::path::{Path, PathBuf};

pub use scratch::{Output, Scratch};

/// A path below the repository's root.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The `offlink` binary that Cargo built for this test or benchmark.
pub fn offlink_binary() -> PathBuf {
    let test = std::env::current_exe().expect("the test has a path");
    let profile = test.ancestors().nth(2).expect("tests live in PROFILE/deps");
    profile.join("offlink")
}
