//! How a front end hands bytes to the core, which has no file system of its own.

use std::io;

/// Random access to one file, which may be larger than memory.
pub trait Source {
    /// The length in bytes.
    fn size(&self) -> u64;

    /// Fills `buffer` from `offset`, or fails.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;
}

impl Source for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let bytes = usize::try_from(offset)
            .ok()
            .and_then(|start| self.get(start..)?.get(..buffer.len()))
            .ok_or(io::ErrorKind::UnexpectedEof)?;
        buffer.copy_from_slice(bytes);
        Ok(())
    }
}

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
}
