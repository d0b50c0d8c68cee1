//! ELF of either class and byte order, as host file and as image. The `object` crate supplies the
//! layouts; the tables are fetched one by one, so a large file is never read whole.

mod host;
mod image;
mod symbols;
mod uses;

use std::borrow::Cow;

use object::elf::{FileHeader32, FileHeader64};
use object::read::elf::{Crel, CrelIterator, FileHeader, SectionHeader};
use object::{Endianness, Pod};

pub use image::image_facts;
pub use symbols::{RawSymbol, SymbolTable};

use super::reader::Bytes;
use super::region::{Fields, Region, string_at, text};
use super::{Result, ensure, fault};

type Header32 = FileHeader32<Endianness>;
type Header64 = FileHeader64<Endianness>;

const ET_REL: u16 = 1;
const SHT_RELA: u32 = 4;
const SHT_NOTE: u32 = 7;
const SHT_NOBITS: u32 = 8;
const SHT_REL: u32 = 9;
const SHT_CREL: u32 = 0x4000_0014;
const SHF_ALLOC: u64 = 2;
const SHN_XINDEX: u16 = 0xffff;

pub struct Elf<'a> {
    region: Region<'a>,
    pub is_64: bool,
    endian: Endianness,
    pub os_abi: u8,
    pub abi_version: u8,
    file_type: u16,
    pub machine: u16,
    pub version: u32,
    pub flags: u32,
    pub sections: Vec<Section>,
    section_names: Bytes<'a>,
}

pub struct Section {
    name: u32,
    kind: u32,
    flags: u64,
    address: u64,
    offset: u64,
    pub size: u64,
    link: u32,
    pub info: u32,
}

impl Section {
    fn new<H: SectionHeader>(header: &H, endian: H::Endian) -> Self {
        Self {
            name: header.sh_name(endian),
            kind: header.sh_type(endian).0,
            flags: header.sh_flags(endian).0,
            address: header.sh_addr(endian).into(),
            offset: header.sh_offset(endian).into(),
            size: header.sh_size(endian).into(),
            link: header.sh_link(endian),
            info: header.sh_info(endian),
        }
    }

    fn is_allocated(&self) -> bool {
        self.flags & SHF_ALLOC != 0
    }

    fn is_relocations(&self) -> bool {
        matches!(self.kind, SHT_REL | SHT_RELA | SHT_CREL)
    }
}

pub struct Relocation {
    offset: u64,
    symbol: u32,
    /// `None` where it is stored in the relocated field.
    addend: Option<i64>,
}

fn records<T: Pod>(bytes: &[u8]) -> &[T] {
    object::slice_from_bytes(bytes, bytes.len() / size_of::<T>()).map_or(&[], |(records, _)| records)
}

impl<'a> Elf<'a> {
    pub fn parse(region: Region<'a>) -> Result<Self> {
        region.prefetch()?;
        match region.read(0, 16, "the ELF header")?[4] {
            1 => Self::parse_as::<Header32>(region),
            2 => Self::parse_as::<Header64>(region),
            class => Err(fault!("the ELF header has the unknown class {class}")),
        }
    }

    fn parse_as<H: FileHeader<Endian = Endianness>>(region: Region<'a>) -> Result<Self> {
        const TABLE: &str = "the ELF section table";
        let bytes = region.read(0, size_of::<H>() as u64, "the ELF header")?;
        let header = H::parse(&*bytes)?;
        let endian = header.endian()?;
        let entry_size = size_of::<H::SectionHeader>() as u64;
        let start: u64 = header.e_shoff(endian).into();
        let read = |count: u64| -> Result<Vec<Section>> {
            let stated = header.e_shentsize(endian);
            ensure!(u64::from(stated) == entry_size, "{TABLE} has entries of {stated} bytes");
            let table =
                region.read(start, count.saturating_mul(entry_size), TABLE).map_err(|mut fault| {
                    fault.cause += ", so it seems to be cut short";
                    fault
                })?;
            Ok(records::<H::SectionHeader>(&table).iter().map(|raw| Section::new(raw, endian)).collect())
        };
        let sections = match header.e_shnum(endian) {
            _ if start == 0 => Vec::new(),
            // Counts that do not fit the header are kept in section 0.
            0 => read(read(1)?[0].size)?,
            count => read(count.into())?,
        };
        let mut elf = Self {
            region,
            is_64: H::is_type_64_sized(),
            endian,
            os_abi: bytes[7],
            abi_version: bytes[8],
            file_type: header.e_type(endian).0,
            machine: header.e_machine(endian).0,
            version: header.e_version(endian),
            flags: header.e_flags(endian).0,
            sections,
            section_names: Bytes::Borrowed(&[]),
        };
        let names = match (header.e_shstrndx(endian).0, elf.sections.first()) {
            (_, None) => 0,
            (SHN_XINDEX, Some(first)) => first.link,
            (index, _) => index.into(),
        };
        if names != 0 {
            elf.section_names = elf.data(elf.section(names)?)?.bytes()?;
        }
        Ok(elf)
    }

    pub fn is_relocatable(&self) -> bool {
        self.file_type == ET_REL
    }

    fn section(&self, index: u32) -> Result<&Section> {
        let count = self.sections.len();
        self.sections.get(index as usize).ok_or_else(|| fault!("it refers to ELF section {index} of {count}"))
    }

    pub fn name_of(&self, section: &Section) -> Cow<'_, str> {
        const LONGEST_NAME: usize = 64 << 10;
        let names = self.section_names.get(section.name as usize..).unwrap_or_default();
        text(string_at(&names[..names.len().min(LONGEST_NAME)], 0))
    }

    fn name_starts_with(&self, section: &Section, prefix: &str) -> bool {
        self.section_names
            .get(section.name as usize..)
            .is_some_and(|name| name.starts_with(prefix.as_bytes()))
    }

    pub fn data(&self, section: &Section) -> Result<Region<'a>> {
        if section.kind == SHT_NOBITS || section.size == 0 {
            return Ok(self.region.first(0));
        }
        let what = std::fmt::from_fn(|f| match &*self.name_of(section) {
            "" => f.write_str("an ELF section"),
            name => write!(f, "the section {name}"),
        });
        self.region.part(section.offset, section.size, what)
    }

    /// Empty if there is no such section.
    pub fn bytes_of(&self, name: &str) -> Result<Bytes<'a>> {
        let is_it =
            |section: &&Section| self.name_starts_with(section, name) && self.name_of(section) == name;
        match self.sections.iter().find(is_it) {
            Some(section) => self.data(section)?.bytes(),
            None => Ok(Bytes::Borrowed(&[])),
        }
    }

    /// Visits the owner, type and content of each note. GPU code is always little-endian.
    pub fn visit_notes(&self, mut visit: impl FnMut(&[u8], u32, &[u8]) -> Result<()>) -> Result<()> {
        for section in self.sections.iter().filter(|section| section.kind == SHT_NOTE) {
            let mut rest = self.data(section)?;
            while rest.size() >= 12 {
                let header = rest.first(12).bytes()?;
                let (name_size, size) = (u64::from(header.u32_at(0)), u64::from(header.u32_at(4)));
                let start = 12 + name_size.next_multiple_of(4);
                let (name, content) =
                    (rest.read(12, name_size, "a note")?, rest.read(start, size, "a note")?);
                visit(string_at(&name, 0), header.u32_at(8), &content)?;
                rest = rest.after(start + size.next_multiple_of(4));
            }
        }
        Ok(())
    }

    fn relocations(&self, section: &Section) -> Result<Vec<Relocation>> {
        let bytes = self.data(section)?.bytes()?;
        if self.is_64 {
            self.relocations_as::<Header64>(section.kind, &bytes)
        } else {
            self.relocations_as::<Header32>(section.kind, &bytes)
        }
    }

    fn relocations_as<H: FileHeader<Endian = Endianness>>(
        &self,
        kind: u32,
        bytes: &[u8],
    ) -> Result<Vec<Relocation>> {
        const EM_MIPS: u16 = 8;
        let is_mips64el = self.machine == EM_MIPS && self.is_64 && self.endian == Endianness::Little;
        let convert = |raw: Crel, has_addend: bool| Relocation {
            offset: raw.r_offset,
            symbol: raw.r_sym,
            addend: has_addend.then_some(raw.r_addend),
        };
        match kind {
            SHT_REL => {
                let rels = records::<H::Rel>(bytes).iter();
                Ok(rels.map(|rel| convert(Crel::from_rel(rel, self.endian), false)).collect())
            }
            SHT_RELA => {
                let relas = records::<H::Rela>(bytes).iter();
                Ok(relas.map(|rela| convert(Crel::from_rela(rela, self.endian, is_mips64el), true)).collect())
            }
            _ => {
                let compact = CrelIterator::new(bytes)?;
                let has_addend = compact.is_rela();
                compact.map(|crel| Ok(convert(crel?, has_addend))).collect()
            }
        }
    }
}
