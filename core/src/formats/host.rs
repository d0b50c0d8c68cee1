//! The sections in which a host file keeps device code, whatever the file's own format.

use super::Result;
use super::bundle;
use super::region::Region;
use crate::model::{Encoding, Stage};

pub const OFFLOADING: &str = ".llvm.offloading";

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    /// Offload binaries, bundles or fatbins, end to end.
    Containers { stage: Stage, wrapper_reads: bool },
    /// One entry of a bundle, whose ID ends the section's name.
    BundleEntry,
}

impl Holds {
    /// Judging by the name, as LLVM does everywhere but in ELF. PE cuts names to eight bytes.
    pub fn by_name(name: &str) -> Option<Self> {
        let vendor = |stage| Some(Self::Containers { stage, wrapper_reads: false });
        match name {
            ".hip_fatbin" | ".hip_fat" | ".nv_fatbin" | ".nv_fatb" | ".llvm.of" => vendor(Stage::Finished),
            "__nv_relfatbin" | "__nv_rel" => vendor(Stage::Linkable),
            OFFLOADING => Some(Self::Containers { stage: Stage::Linkable, wrapper_reads: true }),
            _ if name.starts_with(OFFLOADING) => {
                Some(Self::Containers { stage: Stage::Finished, wrapper_reads: true })
            }
            _ => name.starts_with(bundle::MAGIC).then_some(Self::BundleEntry),
        }
    }
}

pub struct DeviceSection<'a> {
    pub name: String,
    pub holds: Holds,
    pub data: Result<Region<'a>>,
    pub encoding: Option<Encoding>,
}
