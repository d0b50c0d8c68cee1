//! What a host object registers, and whether an earlier `-r` link has dealt with that already.

use super::known_names::{REQUIREMENTS, is_hip_fatbin_symbol};
use crate::model::Entry;
use crate::model::Inventory;
use crate::model::OffloadKind;
use crate::model::OffloadSection;
use crate::model::Symbol;
use crate::model::Unit;
use crate::model::UnitKind;

/// A `-r` link gives the table a suffix, so that later links leave it alone.
fn is_renamed_table(section: &OffloadSection) -> bool {
    section.name.contains("_entries_")
}

/// Whether a unit is the output of a `-r` link that finished its device code.
pub fn is_sealed(inventory: &Inventory, unit: &Unit) -> bool {
    let defines_fatbin =
        |symbol: &Symbol| symbol.is_definition() && is_hip_fatbin_symbol(&inventory.names[symbol.name]);
    unit.kind == UnitKind::ElfObject
        && (unit
            .host
            .sections
            .iter()
            .any(|section| is_renamed_table(section) || section.name.ends_with(".relocatable"))
            || unit.host.symbols.iter().any(defines_fatbin))
}

/// The entries of a unit that this link has to find code for.
pub fn live_entries<'a>(inventory: &'a Inventory, unit: &'a Unit) -> impl Iterator<Item = &'a Entry> {
    const EXTERN: u32 = 1 << 3;
    unit.host.entries.iter().filter(move |entry| {
        let is_declaration = entry.kind != OffloadKind::OpenMp && entry.flags & EXTERN != 0;
        !unit.host.sections.get(entry.section as usize).is_some_and(is_renamed_table)
            && inventory.names[entry.name] != *REQUIREMENTS
            && !is_declaration
            && entry.kind != OffloadKind::Sycl
    })
}
