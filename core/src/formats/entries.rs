//! Offload entry tables: the host's list of the kernels and variables to look up on the device.
//!
//! Up to LLVM 19 a record is `address, name, size, flags, data`. From 20 it is `0, version, kind,
//! flags, address, name, size, data, aux`. `ld -r` can put both in one section.

use super::image::Context;
use super::{Result, offload_binary};
use crate::model::{Entry, HostFacts, OffloadKind, OffloadSection};

/// If the section is an entry table, the kind that its name implies. Partial links append a hash
/// to the name, and COFF a `$` suffix.
pub fn table_kind(section: &str) -> Option<OffloadKind> {
    [
        ("llvm_offload_entries", OffloadKind::None),
        ("omp_offloading_entries", OffloadKind::OpenMp),
        ("hip_offloading_entries", OffloadKind::Hip),
        ("cuda_offloading_entries", OffloadKind::Cuda),
    ]
    .into_iter()
    .find_map(|(name, kind)| section.starts_with(name).then_some(kind))
}

/// The kind of an entry that states one.
pub fn stated_kind(number: u64, table_kind: OffloadKind) -> OffloadKind {
    if number == 0 { table_kind } else { offload_binary::offload_kind(number as u16) }
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub pointer_size: usize,
    pub is_big_endian: bool,
}

impl Layout {
    fn number(self, bytes: &[u8], offset: usize, size: usize) -> u64 {
        let field = bytes.get(offset..offset + size).unwrap_or_default().iter();
        let push = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        if self.is_big_endian { field.fold(0, push) } else { field.rev().fold(0, push) }
    }

    fn is_versioned(self, record: &[u8]) -> bool {
        self.number(record, 0, 8) == 0 && self.number(record, 8, 2) == 1
    }

    fn record_size(self, record: &[u8]) -> usize {
        match (self.is_versioned(record), self.pointer_size) {
            (false, pointer) => 3 * pointer + 8,
            (true, 8) => 56,
            // Some 32-bit hosts pad the record to a multiple of eight.
            (true, _) if record.len() == 48 || self.is_versioned(record.get(48..).unwrap_or_default()) => 48,
            (true, _) => 44,
        }
    }
}

/// Adds a table and its entries. `name_at` follows the pointer at an offset of the table, given
/// what is stored there.
pub fn read_table(
    mut section: OffloadSection,
    table: &[u8],
    layout: Layout,
    mut name_at: impl FnMut(u64, u64) -> Result<Option<String>>,
    facts: &mut HostFacts,
    context: &mut Context,
) -> Result<()> {
    let table_kind = table_kind(&section.name).unwrap_or(OffloadKind::None);
    let pointer = layout.pointer_size;
    let mut entries = Vec::new();
    let mut start = 0;
    while let Some(record) = table.get(start..start + layout.record_size(&table[start..])) {
        let number = |offset, size| layout.number(record, offset, size);
        let (name, kind, size, flags) = if layout.is_versioned(record) {
            (16 + pointer, stated_kind(number(10, 2), table_kind), number(16 + 2 * pointer, 8), number(12, 4))
        } else {
            (pointer, table_kind, number(2 * pointer, pointer), number(3 * pointer, 4))
        };
        section.entry_size.get_or_insert(if layout.is_versioned(record) { 56 } else { 32 });
        if let Some(name) =
            name_at((start + name) as u64, number(name, pointer))?.filter(|name| !name.is_empty())
        {
            let (name, section) = (context.names.intern(&name), facts.sections.len() as u32);
            entries.push(Entry { name, kind, size, flags: flags as u32, section });
        }
        start += record.len();
    }
    facts.entries.append(&mut entries);
    facts.sections.push(section);
    Ok(())
}
