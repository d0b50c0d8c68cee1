//! The symbol table that LLVM 16 to 21 keep for each job to choose archive members (`getSymbols`).
//! It is not a linker's: a member is also taken for merely exporting something.

use crate::model::Name;
use crate::model::{Binding, Definition, Image, ImageFormat, ImageId, Inventory, Symbol, Visibility};
use crate::plan::Admission;
use crate::toolchain::Selection;

#[derive(Clone, Copy, Default)]
struct State {
    undefined_in: Option<ImageId>,
    is_weak: bool,
}

/// By name. Names are numbered as they are read, so the symbols of one image lie close together.
#[derive(Default)]
pub struct SymbolTable(Vec<Option<State>>);

/// The wrapper reads only bitcode and relocatable ELF files.
pub fn are_read(image: &Image) -> bool {
    matches!(image.format, ImageFormat::Bitcode | ImageFormat::Elf | ImageFormat::Cubin)
        && image.facts.relocatable
}

fn symbols(image: &Image) -> impl Iterator<Item = &Symbol> {
    let symbols = if are_read(image) { image.facts.symbols.as_slice() } else { &[] };
    symbols.iter().filter(|symbol| symbol.binding != Binding::Local)
}

impl SymbolTable {
    /// Why the job wants this archive member, if it does.
    pub fn wants(&self, selection: Selection, image: &Image) -> Option<Admission> {
        if selection == Selection::All {
            return Some(Admission::AnyMember);
        }
        let mut export = None;
        for symbol in symbols(image).filter(|symbol| symbol.is_definition()) {
            let state = self.0.get(symbol.name.index()).and_then(Option::as_ref);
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
        self.0.resize(inventory.names.len(), None);
        for symbol in symbols(&inventory[image]) {
            let is_undefined = symbol.definition == Definition::Undefined;
            let is_weak = symbol.binding == Binding::Weak;
            match (&mut self.0[symbol.name.index()], selection) {
                // From LLVM 17 a strong definition leaves no trace, so its name can be needed later.
                (None, Selection::FirstSightRecords) if !is_undefined && !is_weak => {}
                (slot @ None, _) => {
                    *slot = Some(State { undefined_in: is_undefined.then_some(image), is_weak });
                    if is_undefined {
                        now_needed(symbol.name);
                    }
                }
                (Some(state), Selection::EveryTestRecords) => {
                    state.undefined_in = state.undefined_in.filter(|_| is_undefined);
                    state.is_weak |= is_weak;
                }
                (Some(_), _) => {}
            }
        }
    }
}
