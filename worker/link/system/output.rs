//! Makes sure that a link that does not finish leaves no output of its own.
//!
//! The host linker writes to the real name, because that name also goes into map files, dependency
//! files and symbol versions.

use crate::os::native;
use std::fs;
use std::os::unix::fs::MetadataExt;

use anyhow::Result;

/// Tells one state of a regular file from another.
fn stamp(path: &str) -> Option<(u64, u64, i64, i64)> {
    let file = fs::metadata(native(path)).ok().filter(fs::Metadata::is_file)?;
    Some((file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
}

/// Runs `steps`. If they fail after touching the file at `path`, it is removed.
pub fn all_or_nothing(path: &str, steps: impl FnOnce() -> Result<()>) -> Result<()> {
    let before = stamp(path);
    let outcome = steps();
    if outcome.is_err() && stamp(path).is_some_and(|after| Some(after) != before) {
        let _ = fs::remove_file(native(path));
    }
    outcome
}
