//! Fills the model from files. A [`Resolver`] finds them, and the [`Loader`] reads each once.

mod containers;
mod dropped;
mod file;
mod payloads;
mod resolver;
mod units;

pub use dropped::{DroppedBuild, DroppedFiles};
pub use file::Loader;
pub use payloads::{Payloads, deepen, record_damage};
pub use resolver::{Resolver, looks_like_text, looks_linkable, read_text};
