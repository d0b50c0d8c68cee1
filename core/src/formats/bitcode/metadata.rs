//! The named metadata that matters to a link: the code object version among the module flags, and
//! the kernels that Clang before 20 marks in `nvvm.annotations`.

use std::borrow::Cow;
use std::ops::Range;

use super::constants::Constants;
use super::module::Module;
use super::stream::{Cursor, Record};
use crate::formats::{Result, ensure, fault};

const METADATA_BLOCK: u64 = 15;

const OLD_STRING: u32 = 1;
const VALUE: u32 = 2;
const NODE: u32 = 3;
const NAME: u32 = 4;
const NAMED_NODES: u32 = 10;
const STRINGS: u32 = 35;
/// Kinds, attachments and the index, which take no number.
const UNNUMBERED: [u32; 4] = [6, 36, 38, 39];

enum Metadata<'a> {
    Text(Cow<'a, [u8]>),
    Value(u64),
    /// Numbers counted from 1, with 0 for null.
    Node(Range<usize>),
    Other,
}

#[derive(Default)]
struct Table<'a> {
    list: Vec<Metadata<'a>>,
    operands: Vec<u64>,
}

impl<'a> Table<'a> {
    /// The blob holds the lengths, and from an offset the characters.
    fn add_strings(&mut self, record: &Record<'a>) -> Result<()> {
        let malformed = || fault!("the bitcode's metadata strings are malformed");
        let offset = usize::try_from(record.get(1)).map_err(|_| malformed())?;
        let (lengths, mut characters) = record.blob.split_at_checked(offset).ok_or_else(malformed)?;
        ensure!(record.get(0) <= lengths.len() as u64 * 8 / 6, "{}", malformed());
        let mut lengths = Cursor::new(lengths);
        for _ in 0..record.get(0) {
            let text;
            (text, characters) =
                characters.split_at_checked(lengths.vbr(6) as usize).ok_or_else(malformed)?;
            self.list.push(Metadata::Text(text.into()));
        }
        Ok(())
    }

    fn get(&self, number: u64) -> Option<&Metadata<'a>> {
        self.list.get(usize::try_from(number).ok()?)
    }

    /// The first three operands of a node.
    fn triple(&self, number: u64) -> Option<[&Metadata<'a>; 3]> {
        let Metadata::Node(range) = self.get(number)? else { return None };
        let operand = |index: usize| self.get(self.operands[range.clone()].get(index)?.checked_sub(1)?);
        Some([operand(0)?, operand(1)?, operand(2)?])
    }
}

#[derive(Default)]
pub struct Notes {
    pub code_object_version: Option<u8>,
    /// Value IDs, sorted.
    pub kernels: Vec<u64>,
}

impl Module<'_> {
    pub fn notes(&self, constants: &Constants) -> Result<Notes> {
        let mut table = Table { list: Vec::with_capacity(64), operands: Vec::with_capacity(64) };
        let (mut flags, mut annotations) = (Vec::new(), Vec::new());
        let mut name = Vec::new();
        self.for_each_record(METADATA_BLOCK, |record| {
            match record.code {
                STRINGS => table.add_strings(record)?,
                OLD_STRING => table.list.push(Metadata::Text(record.bytes_from(0).into())),
                VALUE => table.list.push(Metadata::Value(record.get(1))),
                NODE => {
                    let start = table.operands.len();
                    table.operands.extend(record.operands.iter().take(3));
                    table.list.push(Metadata::Node(start..table.operands.len()));
                }
                NAME => name = record.bytes_from(0),
                NAMED_NODES if name == b"llvm.module.flags" => flags.clone_from(&record.operands),
                NAMED_NODES if name == b"nvvm.annotations" => annotations.clone_from(&record.operands),
                code if code == NAMED_NODES || UNNUMBERED.contains(&code) => {}
                _ => table.list.push(Metadata::Other),
            }
            Ok(())
        })?;
        let mut notes = Notes::default();
        for node in flags.iter().chain(&annotations).filter_map(|&number| table.triple(number)) {
            let [Metadata::Value(subject), Metadata::Text(key), Metadata::Value(value)] = node else {
                continue;
            };
            match (&**key, constants.integer(*value)) {
                (b"amdhsa_code_object_version" | b"amdgpu_code_object_version", Some(value)) => {
                    notes.code_object_version = u8::try_from(value / 100).ok().filter(|&version| version > 0);
                }
                (b"kernel", Some(1)) => notes.kernels.extend(constants.base(*subject)),
                _ => {}
            }
        }
        notes.kernels.sort_unstable();
        Ok(notes)
    }
}
