//! How a front end finds files for the core, which has no file system of its own.

use std::io;

use crate::formats::Source;

/// Finds the files that a command names, directly or through `-l`, `@file`, linker scripts and
/// thin archives.
pub trait Resolver {
    /// Opens the regular file at `path`. [`io::ErrorKind::NotFound`] means that there is none.
    fn open(&self, path: &str) -> io::Result<Box<dyn Source + '_>>;

    /// A name that is equal for all paths that reach one file, or `None` if there is no file.
    fn identify(&self, path: &str) -> Option<String> {
        self.open(path).ok().map(|_| path.into())
    }

    /// Whether a file that cannot be found is really absent. A page sees only what was dropped
    /// on it, so there a system library is out of sight rather than missing.
    fn sees_everything(&self) -> bool {
        false
    }

    /// The names in a folder, if it is one and they can all be told. With it, a search along many
    /// `-L` folders need not try each library in each.
    fn list(&self, _folder: &str) -> Option<Vec<String>> {
        None
    }
}
