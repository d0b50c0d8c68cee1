//! Inputs whose symbols are unknown. Any of them could define what seems to be undefined.

use crate::command::Meaning;
use crate::model::{FileId, FileKind, UnitKind};
use crate::plan::PlannedLink;

pub struct BlindSpots {
    /// By file: whether the link reads it as an input.
    pub is_read: Vec<bool>,
    /// The files that the command names as inputs.
    pub named: Vec<NamedFile>,
    /// By file: whether a driver is given its path, rather than only the linker.
    pub is_given_to_driver: Vec<bool>,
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
    pub fn new(link: &PlannedLink) -> Self {
        let PlannedLink { command, inventory, plan, .. } = *link;
        let (mut named, mut is_given_to_driver) = (Vec::new(), vec![false; inventory.files.len()]);
        for arg in command.args.with(Meaning::Input) {
            if let Some(file) = link.link.file_at(arg.value()) {
                named.push(NamedFile { file, may_be_value: arg.may_be_value });
                is_given_to_driver[file.index()] |= !arg.via_driver;
            }
        }
        let mut is_read = vec![false; inventory.files.len()];
        let is_value = |arg: usize| {
            command.args[arg].meaning != Meaning::Script && command.stray_value(&command.args[arg]).is_some()
        };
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
        Self {
            is_read,
            named,
            is_given_to_driver,
            has_lost_input,
            has_sources: command.args.has(Meaning::Source),
        }
    }

    pub fn any(&self) -> bool {
        self.has_lost_input || self.has_sources
    }
}
