//! The file system, as a resolver for the core.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};

use offlink_core::{Resolver, Source};

pub struct FileSystem;

struct OpenFile {
    file: File,
    size: u64,
}

impl Source for OpenFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.file.read_exact_at(buffer, offset)
    }
}

impl Resolver for FileSystem {
    fn open(&self, path: &str) -> io::Result<Box<dyn Source + '_>> {
        // Opening a pipe would block.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::new(io::ErrorKind::NotFound, "not a regular file"));
        }
        Ok(Box::new(OpenFile { file: File::open(path)?, size: metadata.len() }))
    }

    fn identify(&self, path: &str) -> Option<String> {
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some(format!("{}:{}", metadata.dev(), metadata.ino()))
    }

    fn sees_everything(&self) -> bool {
        true
    }
}
