//! What a library defines, apart from any link.

use std::rc::Rc;

use foldhash::HashMap;

use crate::model::{LibraryFacts, Name, Names};

pub struct Exports {
    pub(super) names: Names,
    pub(super) is_defined: Vec<bool>,
    /// What a shared library cannot do without.
    pub(super) references: Vec<Name>,
    /// Set for a shared library.
    pub shared: Option<LibraryFacts>,
    /// What it names, if it is a linker script.
    pub parts: Vec<String>,
}

impl Exports {
    pub fn defines(&self, spelling: &str) -> bool {
        self.names.find(spelling).is_some_and(|name| self.is_defined[name.index()])
    }

    pub fn references(&self) -> impl Iterator<Item = &str> {
        self.references.iter().map(|&name| &self.names[name])
    }
}

/// By the identity of each file, so that a whole build reads the C library once.
#[derive(Default)]
pub struct ExportCache(pub(super) HashMap<String, Option<Rc<Exports>>>);
