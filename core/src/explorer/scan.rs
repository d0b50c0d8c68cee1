//! What the scanner reads out of the dropped files and posts to the page.

use serde::{Deserialize, Serialize};

use super::DroppedFiles;
use crate::inventory::{Depth, FileId, FileKind, Inventory, UnitKind};
use crate::source::Source;

/// A response file for 100,000 objects fits; a whole source tree's text is not worth keeping.
const LONGEST_TEXT: u64 = 8 << 20;
const ALL_TEXTS: u64 = 64 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scan {
    pub inventory: Inventory,
    /// Each dropped path, and its file.
    pub files: Vec<(String, FileId)>,
    /// The text files, any of which a command may later name as a response file.
    pub texts: Vec<(String, String)>,
}

impl Scan {
    /// Reads all that planning and checking can need, so that neither has to wait for bytes.
    pub fn read<S: Source>(dropped: &DroppedFiles<S>) -> Self {
        let mut scan = Self::default();
        let mut room = ALL_TEXTS;
        for (path, source) in dropped.iter() {
            let Some(file) = scan.inventory.load(path, dropped, Depth::Details) else { continue };
            scan.files.push((path.into(), file));
            if is_unrecognised(&scan.inventory, file)
                && source.size() <= LONGEST_TEXT.min(room)
                && let Some(text) = read_text(source)
            {
                room -= source.size();
                scan.texts.push((path.into(), text));
            }
        }
        scan
    }
}

/// Whether a file is nothing that a link could read.
pub fn is_unrecognised(inventory: &Inventory, file: FileId) -> bool {
    let file = &inventory[file];
    file.kind == FileKind::Single
        && file.unit_ids().all(|unit| inventory[unit].kind == UnitKind::Unrecognised)
}

fn read_text(source: &impl Source) -> Option<String> {
    let mut bytes = vec![0; usize::try_from(source.size()).ok()?];
    source.read_at(0, &mut bytes).ok()?;
    String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
}
