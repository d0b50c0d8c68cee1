//! COFF objects and PE images as host files, read by the `object` crate on demand.

use foldhash::HashMap;
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionFlags};

use super::Result;
use super::entries::{self, Layout};
use super::host::{DeviceSection, Holds};
use super::image::Context;
use super::region::{Fields, Region, text};
use super::tables::{Tables, tables};
use crate::model::{Binding, Definition, HostFacts, OffloadSection, Symbol, SymbolKind};

const IMAGE_SCN_LNK_COMDAT: u32 = 0x1000;

/// A COFF object has no magic, only a machine number.
pub fn starts(head: &[u8]) -> bool {
    const MACHINES: [u16; 5] = [0x14c, 0x1c4, 0x8664, 0xa641, 0xaa64];
    let is_plain = MACHINES.contains(&head.u16_at(0)) && head.u16_at(16) == 0;
    let is_big = head.starts_with(b"\0\0\xff\xff\x02\0") && head.u32_at(12) == 0xd1ba_a1c7;
    is_plain || is_big
}

type File<'data, 'a> = object::File<'data, &'data Tables<'a>>;
type Section<'data, 'file, 'a> = object::Section<'data, 'file, &'data Tables<'a>>;

pub struct Coff<'a> {
    region: Region<'a>,
    cache: Tables<'a>,
}

impl<'a> Coff<'a> {
    pub fn new(region: Region<'a>) -> Self {
        Self { region, cache: tables(region) }
    }

    fn data(&self, section: &Section) -> Result<Region<'a>> {
        let (offset, size) = section.file_range().unwrap_or_default();
        self.region.part(offset, size, format_args!("the section {}", text(section.name_bytes()?)))
    }

    pub fn device_sections(&self) -> Result<Vec<DeviceSection<'a>>> {
        let mut found = Vec::new();
        for section in File::parse(&self.cache)?.sections() {
            let name = text(section.name_bytes()?);
            if let Some(holds) = Holds::by_name(&name) {
                found.push(DeviceSection {
                    name: name.into(),
                    holds,
                    data: self.data(&section),
                    encoding: None,
                });
            }
        }
        Ok(found)
    }

    pub fn host_facts(&self, context: &mut Context) -> Result<HostFacts> {
        let file = File::parse(&self.cache)?;
        let mut facts = HostFacts::default();
        for raw in file.symbols().filter(ObjectSymbol::is_global) {
            let section = raw.section_index().and_then(|index| file.section_by_index(index).ok());
            let definition = match () {
                () if raw.is_common() => Definition::Common,
                () if raw.is_undefined() => Definition::Undefined,
                () => Definition::Defined,
            };
            let binding = if raw.is_weak() { Binding::Weak } else { Binding::Global };
            let kind = match raw.kind() {
                object::SymbolKind::Text => SymbolKind::Function,
                _ if definition == Definition::Undefined => SymbolKind::Other,
                _ => SymbolKind::Variable,
            };
            let in_comdat = section.is_some_and(|section| {
                matches!(section.flags(), SectionFlags::Coff { characteristics } if characteristics.0 & IMAGE_SCN_LNK_COMDAT != 0)
            });
            let name = raw.name_bytes()?;
            self.region.spend(name.len() as u64)?;
            facts
                .symbols
                .push(Symbol { in_comdat, ..Symbol::new(context.name(name), definition, binding, kind) });
        }
        for section in file.sections() {
            let name = text(section.name_bytes()?);
            let described = OffloadSection { name: name.to_string(), size: section.size(), entry_size: None };
            if entries::table_kind(&name).is_some() {
                let targets: HashMap<_, _> =
                    section.relocations().map(|(at, it)| (at, it.target())).collect();
                let name_at = |offset, stored| match targets.get(&offset) {
                    Some(&RelocationTarget::Symbol(index)) => self.string_at(&file, index, stored),
                    _ => Ok(None),
                };
                let pointer_size = file.architecture().address_size().map_or(8, |size| size.bytes().into());
                let layout = Layout { pointer_size, is_big_endian: false };
                entries::read_table(
                    described,
                    &self.data(&section)?.bytes()?,
                    layout,
                    name_at,
                    &mut facts,
                    context,
                )?;
            } else if Holds::by_name(&name).is_some() {
                facts.sections.push(described);
            }
        }
        Ok(facts)
    }

    fn string_at(&self, file: &File, symbol: object::SymbolIndex, addend: u64) -> Result<Option<String>> {
        let symbol = file.symbol_by_index(symbol)?;
        let Some(section) = symbol.section_index() else { return Ok(None) };
        let data = self.data(&file.section_by_index(section)?)?;
        data.c_string(symbol.address().wrapping_add(addend), "the name of an offload entry").map(Some)
    }
}
