//! The symbol table that LLVM 16 to 21 keep for each job to choose archive members (`getSymbols`).
//! It is not a linker's: a member is also taken for merely exporting something.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use crate::inventory::{Binding, Definition, Image, ImageFormat, ImageId, Inventory, Symbol, Visibility};
use crate::names::Name;
use crate::plan::Admission;
use crate::plan::releases::Selection;

#[derive(Clone, Copy, Default)]
struct State {
    undefined_in: Option<ImageId>,
    is_weak: bool,
}

#[derive(Default)]
pub struct Table(HashMap<Name, State>);

/// The wrapper reads only bitcode and relocatable ELF files.
pub fn are_read(image: &Image) -> bool {
    matches!(image.format, ImageFormat::Bitcode | ImageFormat::Elf | ImageFormat::Cubin)
        && image.facts.relocatable
}

fn symbols(image: &Image) -> impl Iterator<Item = &Symbol> {
    let symbols = if are_read(image) { image.facts.symbols.as_slice() } else { &[] };
    symbols.iter().filter(|symbol| symbol.binding != Binding::Local)
}

impl Table {
    /// Why the job wants this archive member, if it does.
    pub fn wants(&self, selection: Selection, image: &Image) -> Option<Admission> {
        if selection == Selection::All {
            return Some(Admission::AnyMember);
        }
        let mut export = None;
        for symbol in symbols(image).filter(|symbol| symbol.is_definition()) {
            let state = self.0.get(&symbol.name);
            if let Some(&State { undefined_in: Some(by), is_weak: false }) = state {
                return Some(Admission::Needed { symbol: symbol.name, by });
            }
            let is_new = match selection {
                Selection::EveryTestRecords => state.is_none_or(|state| state.undefined_in.is_some()),
                _ => state.is_none() && image.raw_kind != 0,
            };
            if is_new && symbol.visibility != Visibility::Hidden && !symbol.omittable {
                export.get_or_insert(Admission::Exports(symbol.name));
            }
        }
        export
    }

    pub fn record(
        &mut self,
        selection: Selection,
        inventory: &Inventory,
        image: ImageId,
        now_needed: &mut dyn FnMut(Name),
    ) {
        if selection == Selection::All {
            return;
        }
        for symbol in symbols(&inventory[image]) {
            let is_undefined = symbol.definition == Definition::Undefined;
            let is_weak = symbol.binding == Binding::Weak;
            match (self.0.entry(symbol.name), selection) {
                // From LLVM 17 a strong definition leaves no trace, so its name can be needed later.
                (Entry::Vacant(_), Selection::FirstSightRecords) if !is_undefined && !is_weak => {}
                (Entry::Vacant(entry), _) => {
                    entry.insert(State { undefined_in: is_undefined.then_some(image), is_weak });
                    if is_undefined {
                        now_needed(symbol.name);
                    }
                }
                (Entry::Occupied(mut entry), Selection::EveryTestRecords) => {
                    let state = entry.get_mut();
                    state.undefined_in = state.undefined_in.filter(|_| is_undefined);
                    state.is_weak |= is_weak;
                }
                (Entry::Occupied(_), _) => {}
            }
        }
    }
}
