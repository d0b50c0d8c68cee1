//! Inputs whose symbols are unknown. Any of them could define what seems to be undefined.

use crate::command::{Command, Meaning};
use crate::model::{FileId, FileKind, Inventory, UnitKind};
use crate::plan::Plan;

pub struct BlindSpots {
    /// By file: whether the link reads it as an input.
    pub is_read: Vec<bool>,
    /// The files that the command names as inputs.
    pub named: Vec<NamedFile>,
    /// Something is missing or damaged, and a finding says so.
    pub has_lost_input: bool,
    /// The command also compiles sources.
    pub has_sources: bool,
}

pub struct NamedFile {
    pub file: FileId,
    /// It follows an option that offlink does not know, so it could be that option's value.
    pub may_be_value: bool,
}

impl BlindSpots {
    pub fn new(command: &Command, inventory: &Inventory, plan: &Plan) -> Self {
        let mut named = Vec::new();
        let mut has_sources = command.sources().next().is_some();
        let (mut previous, mut has_language) = (None, false);
        for arg in &command.args {
            let may_be_value = previous.replace(&arg.meaning) == Some(&Meaning::Other);
            match &arg.meaning {
                Meaning::Driver { name, value } if name.starts_with('x') => {
                    has_language = value.as_deref().unwrap_or(&name[1..]) != "none";
                }
                Meaning::Input(_) if has_language && !arg.via_driver => has_sources = true,
                Meaning::Input(path) => {
                    let file = inventory.paths.get(&command.locate(path));
                    named.extend(file.map(|&file| NamedFile { file, may_be_value }));
                }
                _ => {}
            }
        }
        let mut is_read = vec![false; inventory.files.len()];
        let is_value = |arg: usize| matches!(command.args[arg].meaning, Meaning::OtherWithValue(_));
        let inputs = plan.inputs.iter().chain(&plan.host.inputs).filter(|input| !is_value(input.arg));
        for file in inputs.map(|input| input.file).chain(named.iter().map(|named| named.file)) {
            is_read[file.index()] = true;
        }
        let is_shared = |file: FileId| {
            let file = &inventory[file];
            file.kind == FileKind::Single
                && file.unit_ids().all(|unit| inventory[unit].kind == UnitKind::ElfShared)
        };
        let has_lost_input = plan.unresolved.iter().any(|missing| !missing.assumed_harmless)
            || inventory.damage.iter().any(|damage| is_read[damage.file.index()] && !is_shared(damage.file));
        Self { is_read, named, has_lost_input, has_sources }
    }

    pub fn any(&self) -> bool {
        self.has_lost_input || self.has_sources
    }
}
