//! Bitcode as a host file, from `-flto`. What would be sections are still globals: device code is
//! a byte array, and each offload entry is a struct.

use super::Bitcode;
use super::constants::{Constant, Constants};
use super::module::{Global, Module};
use crate::formats::host::{DeviceSection, Holds};
use crate::formats::image::Context;
use crate::formats::region::{Region, string_at};
use crate::formats::{Result, entries};
use crate::model::PackedArray;
use crate::model::{Binding, Encoding, Entry, HostFacts, OffloadKind, OffloadSection};

fn bytes_of(global: &Global, constants: &Constants) -> Option<PackedArray> {
    if let Constant::Bytes(array) = constants.get(global.value?)? { Some(*array) } else { None }
}

impl<'a> Module<'a> {
    fn in_sections(&self) -> impl Iterator<Item = (&Global<'a>, &str)> {
        self.globals.iter().filter_map(|global| Some((global, self.section_of(global)?)))
    }

    /// The entry that a global holds, still without its section, and the size of its layout.
    fn entry(
        &self,
        global: &Global,
        kind: OffloadKind,
        constants: &Constants,
        file: Region,
        context: &mut Context,
    ) -> Result<Option<(Entry, u8)>> {
        let number = |id| constants.integer(id).unwrap_or(0);
        let (name, kind, size, flags, layout) = match *global.value.map_or(&[][..], |id| constants.parts(id))
        {
            [_, name, size, flags, _] => (name, kind, size, flags, 32),
            [_, _, stated, flags, _, name, size, ..] => {
                (name, entries::stated_kind(number(stated), kind), size, flags, 56)
            }
            _ => return Ok(None),
        };
        let Some(name) = constants.base(name).and_then(|id| bytes_of(self.global(id)?, constants)) else {
            return Ok(None);
        };
        file.spend(name.count)?;
        let name = context.name(string_at(&name.unpack(self.bytes)?, 0));
        Ok(Some((Entry { name, kind, size: number(size), flags: number(flags) as u32, section: 0 }, layout)))
    }
}

/// The index of a section, which grows by `size`.
fn grow(facts: &mut HostFacts, name: &str, size: u64, entry_size: Option<u8>) -> u32 {
    let index = facts.sections.iter().rposition(|section| section.name == name).unwrap_or_else(|| {
        facts.sections.push(OffloadSection { name: name.into(), size: 0, entry_size });
        facts.sections.len() - 1
    });
    facts.sections[index].size += size;
    index as u32
}

impl Bitcode<'_> {
    /// `file` is the region that the bitcode was read from.
    pub fn device_sections<'r>(&self, file: Region<'r>) -> Result<Vec<DeviceSection<'r>>> {
        let mut found = Vec::new();
        for module in &self.modules {
            let mut holders = module
                .in_sections()
                .filter_map(|(g, name)| Some((g, name, Holds::by_name(name)?)))
                .peekable();
            if holders.peek().is_none() {
                continue;
            }
            let constants = module.constants()?;
            found.extend(holders.filter_map(|(global, name, holds)| {
                let encoding = Some(Encoding::Bitcode(bytes_of(global, &constants)?));
                Some(DeviceSection { name: name.into(), holds, data: Ok(file), encoding })
            }));
        }
        Ok(found)
    }

    pub fn host_facts(&self, file: Region, context: &mut Context) -> Result<HostFacts> {
        let mut facts = HostFacts { producer: self.producer.clone(), ..HostFacts::default() };
        for module in &self.modules {
            let constants = module.constants()?;
            facts.symbols.extend(module.symbols(&module.symbol_order(), &constants, &[], context));
            for (global, section) in module.in_sections() {
                if let Some(kind) = entries::table_kind(section) {
                    if let Some((entry, size)) = module.entry(global, kind, &constants, file, context)? {
                        let section = grow(&mut facts, section, size.into(), Some(size));
                        facts.entries.push(Entry { section, ..entry });
                    }
                } else if let Some(array) = Holds::by_name(section).and(bytes_of(global, &constants)) {
                    grow(&mut facts, section, array.count, None);
                }
            }
        }
        facts.symbols.extend(self.assembly_symbols(context));
        facts.symbols.retain(|symbol| symbol.binding != Binding::Local);
        Ok(facts)
    }
}
