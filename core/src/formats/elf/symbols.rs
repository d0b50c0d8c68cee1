//! ELF symbol tables.

use object::read::elf::Sym;
use object::{Endian, Endianness};

use super::{Elf, Header32, Header64, SHN_XINDEX, Section, records};
use crate::formats::image::Context;
use crate::formats::reader::Bytes;
use crate::formats::region::{Fields, string_at};
use crate::formats::{Result, ensure};
use crate::inventory::{Binding, Definition, Symbol, SymbolKind, Visibility};

const SHT_SYMTAB: u32 = 2;
const SHT_DYNSYM: u32 = 11;
const SHT_GROUP: u32 = 17;
const SHT_SYMTAB_SHNDX: u32 = 18;
const SHF_GNU_RETAIN: u64 = 0x20_0000;
const SHN_LORESERVE: u16 = 0xff00;
const SHN_COMMON: u16 = 0xfff2;
const GRP_COMDAT: u32 = 1;

pub const STT_FUNC: u8 = 2;
pub const STT_SECTION: u8 = 3;
pub const STT_FILE: u8 = 4;

pub struct RawSymbol {
    name: u32,
    pub kind: u8,
    pub binding: Binding,
    pub other: u8,
    /// `st_shndx`, reserved values included.
    pub section_field: u16,
    pub section: Option<u32>,
    pub value: u64,
    pub size: u64,
}

impl RawSymbol {
    fn new<S: Sym>(symbol: &S, endian: S::Endian) -> Self {
        let section_field = symbol.st_shndx(endian).0;
        Self {
            name: symbol.st_name(endian),
            kind: symbol.st_type().0,
            binding: match symbol.st_bind().0 {
                0 => Binding::Local,
                2 => Binding::Weak,
                _ => Binding::Global,
            },
            other: symbol.st_other().0,
            section_field,
            section: (1..SHN_LORESERVE).contains(&section_field).then_some(section_field.into()),
            value: symbol.st_value(endian).into(),
            size: symbol.st_size(endian).into(),
        }
    }
}

pub struct SymbolTable<'a> {
    pub symbols: Vec<RawSymbol>,
    strings: Bytes<'a>,
    /// For each section, whether it is in a COMDAT group and whether it is retained.
    section_marks: Vec<(bool, bool)>,
}

impl SymbolTable<'_> {
    pub fn name(&self, symbol: &RawSymbol) -> &[u8] {
        string_at(&self.strings, symbol.name as usize)
    }

    /// Whether it stands for code or data, rather than for a file or a section.
    pub fn is_real(&self, symbol: &RawSymbol) -> bool {
        let has_name = self.strings.get(symbol.name as usize).is_some_and(|&first| first != 0);
        has_name && !matches!(symbol.kind, STT_SECTION | STT_FILE)
    }

    pub fn describe(&self, symbol: &RawSymbol, context: &mut Context) -> Symbol {
        let marks = symbol.section.and_then(|index| self.section_marks.get(index as usize));
        let (in_comdat, retained) = marks.copied().unwrap_or_default();
        Symbol {
            name: context.name(self.name(symbol)),
            definition: match symbol.section_field {
                0 => Definition::Undefined,
                SHN_COMMON => Definition::Common,
                _ => Definition::Defined,
            },
            binding: symbol.binding,
            visibility: match symbol.other & 3 {
                0 => Visibility::Default,
                3 => Visibility::Protected,
                _ => Visibility::Hidden,
            },
            kind: match symbol.kind {
                STT_FUNC | 10 => SymbolKind::Function,
                1 | 5 | 6 => SymbolKind::Variable,
                _ => SymbolKind::Other,
            },
            omittable: false,
            in_comdat,
            retained,
            inlinable: false,
        }
    }
}

impl<'a> Elf<'a> {
    /// The preferred table, or else the other one.
    pub fn symbol_table(&self, prefers_dynamic: bool) -> Result<SymbolTable<'a>> {
        let find = |kind| self.sections.iter().position(|section| section.kind == kind);
        let (full, dynamic) = (find(SHT_SYMTAB), find(SHT_DYNSYM));
        let Some(index) = (if prefers_dynamic { dynamic.or(full) } else { full.or(dynamic) }) else {
            return Ok(SymbolTable {
                symbols: Vec::new(),
                strings: Bytes::Borrowed(&[]),
                section_marks: Vec::new(),
            });
        };
        let section = &self.sections[index];
        let bytes = self.data(section)?.bytes()?;
        let mut symbols = if self.is_64 {
            self.symbols_as::<Header64>(&bytes)
        } else {
            self.symbols_as::<Header32>(&bytes)
        };
        let is_extension = |other: &&Section| other.kind == SHT_SYMTAB_SHNDX && other.link as usize == index;
        if let Some(extension) = self.sections.iter().find(is_extension) {
            for (symbol, section) in symbols.iter_mut().zip(self.words(extension)?) {
                if symbol.section_field == SHN_XINDEX {
                    symbol.section = Some(section);
                }
            }
        }
        let strings = self.data(self.section(section.link)?)?.bytes()?;
        let table = SymbolTable { symbols, strings, section_marks: self.section_marks()? };
        for symbol in &table.symbols {
            ensure!(
                symbol.name as usize <= table.strings.len(),
                "an ELF symbol's name lies outside its table"
            );
            self.region.spend(table.name(symbol).len() as u64)?;
        }
        Ok(table)
    }

    fn symbols_as<H: object::read::elf::FileHeader<Endian = Endianness>>(
        &self,
        bytes: &[u8],
    ) -> Vec<RawSymbol> {
        records::<H::Sym>(bytes).iter().map(|symbol| RawSymbol::new(symbol, self.endian)).collect()
    }

    fn words(&self, section: &Section) -> Result<Vec<u32>> {
        let bytes = self.data(section)?.bytes()?;
        Ok(bytes.chunks_exact(4).map(|word| self.endian.read_u32(word.array_at(0))).collect())
    }

    fn section_marks(&self) -> Result<Vec<(bool, bool)>> {
        let mut marks: Vec<_> =
            self.sections.iter().map(|section| (false, section.flags & SHF_GNU_RETAIN != 0)).collect();
        for group in self.sections.iter().filter(|section| section.kind == SHT_GROUP) {
            if let [flags, members @ ..] = &self.words(group)?[..] {
                for &member in members {
                    if let Some((in_comdat, _)) = marks.get_mut(member as usize) {
                        *in_comdat = flags & GRP_COMDAT != 0;
                    }
                }
            }
        }
        Ok(marks)
    }
}
