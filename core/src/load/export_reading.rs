//! Reads a library only to learn what it defines.

use std::rc::Rc;

use super::exports::{ExportCache, Exports};
use super::file::Loader;
use super::resolver::Resolver;
use crate::model::{FileKind, UnitKind};

impl ExportCache {
    /// `None` if the library is missing, or if not all of it can be read.
    pub fn get(&mut self, path: &str, files: &dyn Resolver) -> Option<Rc<Exports>> {
        let identity = files.identify(path)?;
        self.0.entry(identity).or_insert_with(|| read(path, files).map(Rc::new)).clone()
    }
}

fn read(path: &str, files: &dyn Resolver) -> Option<Exports> {
    let mut loader = Loader::for_host_symbols(files);
    let file = loader.load(path)?;
    let mut inventory = loader.inventory;
    let parts = match &inventory[file].kind {
        FileKind::Script(lists) => lists.iter().flat_map(|list| list.words.clone()).collect(),
        FileKind::Single if inventory.units.iter().any(|unit| unit.kind == UnitKind::Unrecognised) => {
            return None;
        }
        _ => Vec::new(),
    };
    let mut is_defined = vec![false; inventory.names.len()];
    for symbol in inventory.units.iter().flat_map(|unit| &unit.host.symbols) {
        is_defined[symbol.name.index()] |= symbol.is_definition();
    }
    let shared = inventory.units.first_mut().and_then(|unit| unit.host.library.take());
    let of_library = inventory.units.iter().filter(|_| shared.is_some()).flat_map(|unit| &unit.host.symbols);
    let references = of_library.filter(|it| it.is_strong_reference()).map(|it| it.name).collect();
    let exports =
        Exports { names: inventory.names, is_defined, references, shared: shared.map(|it| *it), parts };
    inventory.damage.is_empty().then_some(exports)
}
