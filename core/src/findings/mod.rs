//! What will go wrong in a link, worked out from its plan. Each finding names a cause once.

mod code;
mod damage;
mod diagnostics;
mod explanations;

pub use code::*;
pub use damage::damage;
pub use diagnostics::*;
pub use explanations::*;

use crate::command::Command;
use crate::inventory::{ImageId, Inventory};
use crate::plan::Plan;
use crate::report::Finding;

/// The findings of a link, root causes first.
pub fn check(_command: &Command, inventory: &Inventory, _plan: &Plan) -> Vec<Finding> {
    damage(inventory)
}

/// The images whose details would sharpen the findings. There are none in a healthy link.
pub fn wants_details(_command: &Command, _inventory: &Inventory, _plan: &Plan) -> Vec<ImageId> {
    Vec::new()
}

/// Whether findings depend on how this symbol is spelled, so that redaction has to keep it.
pub fn is_special_name(name: &str) -> bool {
    name.starts_with("__")
}
