//! `damaged-input`: a file, member or image that cannot be read.

use super::Code;
use crate::inventory::{Damage, Inventory};
use crate::report::{Finding, Severity};

/// A finding for everything in the inventory that could not be read.
pub fn damage(inventory: &Inventory) -> Vec<Finding> {
    inventory.damage.iter().map(|damage| describe(inventory, damage)).collect()
}

fn describe(inventory: &Inventory, damage: &Damage) -> Finding {
    let place = match damage.unit {
        Some(unit) => inventory.unit_label(unit),
        None => inventory[damage.file].path.clone(),
    };
    Finding {
        code: Code::DamagedInput.name().into(),
        severity: Severity::Error,
        message: format!("{place} is damaged at byte {}: {}.", damage.offset, damage.cause),
        fix: format!("Rebuild {place}, or copy it again."),
        images: damage.image.iter().map(|image| image.index()).collect(),
        jobs: Vec::new(),
        symbols: Vec::new(),
    }
}
