//! A reader for each file format. They distrust every length, read no more than they need, and
//! return plain data; [`inventory`](crate::inventory) puts them together.

pub(crate) mod amdgpu;
pub(crate) mod archive;
pub(crate) mod bitcode;
pub(crate) mod bundle;
pub(crate) mod coff;
pub(crate) mod compression;
pub(crate) mod cubin;
pub(crate) mod elf;
pub(crate) mod entries;
pub(crate) mod fatbin;
mod fault;
pub(crate) mod graph;
pub(crate) mod host;
pub(crate) mod image;
pub mod limits;
pub(crate) mod magic;
pub(crate) mod offload_binary;
pub(crate) mod ptx;
pub(crate) mod reader;
pub(crate) mod region;
pub(crate) mod script;
pub(crate) mod spirv;

pub use compression::Codec;
pub use fault::Fault;
pub(crate) use fault::{Result, ensure, fault};
