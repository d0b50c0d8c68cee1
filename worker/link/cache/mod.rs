//! A folder of linked images, each named by the hash of all that it depends on.
//!
//! An entry appears by a rename and carries its own checksum, so builds share the folder without
//! locks, and a damaged entry is only a miss. The least recently used entries go first.

mod fingerprint;
mod linker_line;

use std::collections::HashMap;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

pub use fingerprint::Fingerprint;
pub use linker_line::is_plain_for_ptxas;

const ENTRY_SUFFIX: &str = ".offlink-job";
const UNFINISHED_SUFFIX: &str = ".offlink-unfinished";

/// An unfinished entry of this age belongs to a link that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(60 * 60);

pub struct Cache {
    folder: PathBuf,
    size_limit: u64,
    /// The shared libraries of each tool, which are asked for once.
    libraries: Mutex<HashMap<String, Vec<String>>>,
}

#[derive(Debug, PartialEq)]
pub struct Entry {
    pub log: String,
    pub image: Vec<u8>,
}

/// Covers the key too, so that an entry under another's name is damaged.
fn checksum(key: &str, parts: &[&[u8]]) -> [u8; 32] {
    parts.iter().fold(Sha256::new_with_prefix(key), |hash, part| hash.chain_update(part)).finalize().into()
}

impl Cache {
    pub fn new(folder: PathBuf, size_limit: u64) -> Self {
        Self { folder, size_limit, libraries: Mutex::default() }
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{key}{ENTRY_SUFFIX}"))
    }

    /// An entry is its checksum, the length of the log, the log and the image.
    pub fn get(&self, fingerprint: &Fingerprint) -> Option<Entry> {
        let key = fingerprint.key();
        let bytes = fs::read(self.path(&key)).ok()?;
        let (_, body) = bytes.split_first_chunk().filter(|(sum, body)| **sum == checksum(&key, &[body]))?;
        let (length, body) = body.split_first_chunk()?;
        let (log, image) = body.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
        let _ = File::open(self.path(&key)).and_then(|file| file.set_modified(SystemTime::now()));
        Some(Entry { log: String::from_utf8_lossy(log).into(), image: image.into() })
    }

    pub fn put(&self, fingerprint: &Fingerprint, entry: &Entry) -> Result<()> {
        let key = fingerprint.key();
        let parts = [&(entry.log.len() as u64).to_le_bytes(), entry.log.as_bytes(), &entry.image];
        let sum = checksum(&key, &parts);
        let store = || {
            fs::create_dir_all(&self.folder)?;
            // It would push everything else out, and then go itself.
            if (size_of_val(&sum) + parts.iter().map(|part| part.len()).sum::<usize>()) as u64
                <= self.size_limit
            {
                let mut file = tempfile::Builder::new()
                    .suffix(UNFINISHED_SUFFIX)
                    .permissions(Permissions::from_mode(0o666))
                    .tempfile_in(&self.folder)?;
                file.write_all(&sum)?;
                parts.iter().try_for_each(|part| file.write_all(part))?;
                file.persist(self.path(&key))?;
            }
            self.trim()
        };
        store().with_context(|| format!("cannot write to the cache in {}", self.folder.display()))
    }

    /// Removes only files with our own suffixes, since the user may have named any folder.
    fn trim(&self) -> io::Result<()> {
        let mut entries = Vec::new();
        for file in fs::read_dir(&self.folder)?.flatten() {
            // Another build may be trimming too.
            let Ok(metadata) = file.metadata() else { continue };
            let (name, used) = (file.file_name(), metadata.modified()?);
            let name = name.to_string_lossy();
            if name.ends_with(ENTRY_SUFFIX) {
                entries.push((used, metadata.len(), file.path()));
            } else if name.ends_with(UNFINISHED_SUFFIX)
                && used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER)
            {
                let _ = fs::remove_file(file.path());
            }
        }
        entries.sort();
        let mut total = 0;
        for (_, size, path) in entries.into_iter().rev() {
            total += size;
            if total > self.size_limit {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_entry_goes_first_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("notes.txt"), [0; 5000]).unwrap();
        let cache = Cache::new(folder.path().into(), 2500);
        let entry = Entry { log: "warning\n".into(), image: vec![7; 1000] };
        let [first, second, third] = ["a", "b", "c"].map(|input| {
            let mut fingerprint = Fingerprint::new();
            fingerprint.add(input);
            fingerprint
        });
        for (fingerprint, seconds) in [(&first, 1), (&second, 2)] {
            cache.put(fingerprint, &entry).unwrap();
            let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
            File::open(cache.path(&fingerprint.key())).unwrap().set_modified(long_ago).unwrap();
        }
        assert_eq!(cache.get(&first).as_ref(), Some(&entry));
        cache.put(&third, &entry).unwrap();
        assert_eq!([&first, &second, &third].map(|key| cache.get(key).is_some()), [true, false, true]);
        assert!(folder.path().join("notes.txt").exists());
    }
}
