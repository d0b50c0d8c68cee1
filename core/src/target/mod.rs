//! Triples and target IDs, compared by meaning.
//!
//! A target ID is a processor and any number of `:feature+` or `:feature-`; a feature that is
//! left out means "any". Two separate rules govern them: the [container rule](container_conflict)
//! and the [link rule](Target::provides_for).

mod container_rule;
mod id;
mod link_rule;
mod processors;
mod triple;

pub use container_rule::*;
pub use id::*;
pub use link_rule::*;
pub use processors::*;
pub use triple::*;

/// A triple and a target ID.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    pub triple: Triple,
    pub id: TargetId,
}

impl Target {
    /// Reads the strings of a container. Whatever they say is some target, if only its own.
    pub fn new(triple: &str, arch: &str) -> Self {
        Self { triple: Triple::new(triple), id: TargetId::lenient(arch) }
    }

    /// Whether the processor is of the kind that the triple compiles for.
    pub fn is_plausible(&self) -> bool {
        match self.triple.family() {
            Family::Amdgpu => self.id.processor.starts_with("gfx"),
            Family::Nvptx => Sm::parse(&self.id.processor).is_some(),
            Family::Spirv | Family::Cpu => false,
        }
    }
}
