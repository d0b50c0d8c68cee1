//! Tells formats apart by content, since file names and kind fields mislead.

use super::region::{Fields, Region};
use super::{Result, amdgpu, bitcode, bundle, coff, cubin, fatbin, offload_binary, ptx, spirv};
use crate::inventory::ImageFormat;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Magic {
    Archive {
        thin: bool,
    },
    Elf {
        machine: u16,
        is_relocatable: bool,
    },
    Coff,
    Pe,
    Bitcode,
    OffloadBinary,
    Bundle,
    CompressedBundle,
    Fatbin,
    Spirv,
    Ptx,
    Text,
    /// Nothing that is read here, with what it seems to be.
    Foreign(&'static str),
}

const FOREIGN: &[(&[u8], &str)] = &[
    (b"\xcf\xfa\xed\xfe", "a Mach-O file"),
    (b"\xce\xfa\xed\xfe", "a Mach-O file"),
    (b"\0asm", "a WebAssembly module"),
    (b"\x1f\x8b", "a gzip file"),
    (b"\xfd7zXZ", "an xz file"),
    (b"\x28\xb5\x2f\xfd", "a zstd file"),
    (b"PK\x03\x04", "a zip file"),
    (b"\xff\xfe", "UTF-16 text"),
];

impl Magic {
    pub fn of(region: Region) -> Result<Self> {
        // A licence may come before PTX's first directive.
        const LONGEST_PREAMBLE: u64 = 64 << 10;
        let magic = Self::of_head(&region.first(64).bytes()?);
        let is_ptx = magic == Self::Text && ptx::starts(&region.first(LONGEST_PREAMBLE).bytes()?);
        Ok(if is_ptx { Self::Ptx } else { magic })
    }

    fn of_head(head: &[u8]) -> Self {
        let is_text = |byte: &u8| *byte >= b' ' || byte.is_ascii_whitespace();
        match head {
            [] => Self::Foreign("empty"),
            [0x7f, b'E', b'L', b'F', ..] => {
                let is_big = head.get(5) == Some(&2);
                let field = |at| if is_big { head.u16_at(at).swap_bytes() } else { head.u16_at(at) };
                Self::Elf { machine: field(18), is_relocatable: field(16) == 1 }
            }
            _ if head.starts_with(&offload_binary::MAGIC) => Self::OffloadBinary,
            _ if bitcode::starts(head) => Self::Bitcode,
            _ if head.starts_with(b"!<arch>\n") => Self::Archive { thin: false },
            _ if head.starts_with(b"!<thin>\n") => Self::Archive { thin: true },
            _ if head.starts_with(bundle::MAGIC.as_bytes()) => Self::Bundle,
            _ if head.starts_with(&fatbin::MAGIC) => Self::Fatbin,
            _ if spirv::starts(head) => Self::Spirv,
            _ if coff::starts(head) => Self::Coff,
            // PTX may end in NULs.
            _ if ptx::starts(head) || head.iter().all(is_text) => Self::Text,
            [b'C', b'C', b'O', b'B', ..] => Self::CompressedBundle,
            [b'M', b'Z', ..] => Self::Pe,
            _ => {
                let known = FOREIGN.iter().find(|(magic, _)| head.starts_with(magic));
                Self::Foreign(known.map_or("data of an unknown format", |(_, name)| name))
            }
        }
    }

    pub fn image_format(self) -> ImageFormat {
        match self {
            Self::Elf { machine: cubin::MACHINE, .. } => ImageFormat::Cubin,
            Self::Elf { .. } => ImageFormat::Elf,
            Self::Bitcode => ImageFormat::Bitcode,
            Self::Ptx => ImageFormat::Ptx,
            Self::Spirv => ImageFormat::Spirv,
            _ => ImageFormat::Unknown,
        }
    }

    pub fn is_gpu_elf(self) -> bool {
        matches!(self, Self::Elf { machine: amdgpu::MACHINE | cubin::MACHINE, .. })
    }

    pub fn is_linked_elf(self) -> bool {
        matches!(self, Self::Elf { is_relocatable: false, .. })
    }

    pub fn is_container(self) -> bool {
        matches!(self, Self::OffloadBinary | Self::Bundle | Self::CompressedBundle | Self::Fatbin)
    }
}

/// The rest of `data` from the first container in it, for going on after damage.
pub fn find_container(mut data: Region) -> Option<Region> {
    const STRIDE: u64 = 64 << 10;
    let compressed = [1, 2, 3].map(|version| [b'C', b'C', b'O', b'B', version, 0]);
    let others = [&offload_binary::MAGIC[..], &fatbin::MAGIC, bundle::MAGIC.as_bytes()];
    let mut stride = 256;
    while !data.is_empty() {
        let bytes = data.first(stride + bundle::MAGIC.len() as u64).bytes().ok()?;
        let magics = others.into_iter().chain(compressed.iter().map(|magic| &magic[..]));
        let found = magics.filter_map(|magic| memchr::memmem::find(&bytes, magic)).min();
        if let Some(offset) = found.filter(|&offset| offset as u64 <= stride) {
            return Some(data.after(offset as u64));
        }
        (data, stride) = (data.after(stride), STRIDE.min(4 * stride));
    }
    None
}
