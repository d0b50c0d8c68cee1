//! One planned link, with the questions that many findings ask of it.

use std::ops::Range;

use super::blind_spots::BlindSpots;
use super::table::{Table, linkable_symbols};
use crate::command::{Command, Meaning, Program};
use crate::model::{
    FileId, ImageFormat, ImageId, Inventory, OffloadKind, Stage, Symbol, Unit, UnitId, UnitKind,
};
use crate::plan::{DeviceLink, Exclusion, Input, Plan, Unseen, Verdict};
use crate::rules::RuleSet;
use crate::target::Family;

pub struct Scene<'a> {
    pub command: &'a Command,
    pub inventory: &'a Inventory,
    pub plan: &'a Plan,
    /// By job.
    pub tables: Vec<Table>,
    pub blind_spots: BlindSpots,
    /// Only the effects of the findings will be read, so their wording is not worth a search.
    pub is_trial: bool,
}

/// Why an image is not in a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Unseen(Unseen),
    Excluded(Exclusion),
    NoJob,
}

impl<'a> Scene<'a> {
    pub fn new(command: &'a Command, inventory: &'a Inventory, plan: &'a Plan) -> Self {
        let tables = plan.jobs.iter().map(|job| Table::new(inventory, job)).collect();
        let blind_spots = BlindSpots::new(command, inventory, plan);
        Self { command, inventory, plan, tables, blind_spots, is_trial: false }
    }

    pub fn into_trial(self) -> Self {
        Self { is_trial: true, ..self }
    }

    pub fn jobs(&self) -> Range<usize> {
        0..self.plan.jobs.len()
    }

    pub fn family(&self, job: usize) -> Family {
        Family::of(&self.plan.jobs[job].triple)
    }

    /// A job's images in link order.
    pub fn images(&self, job: usize) -> impl Iterator<Item = ImageId> + Clone + use<'a> {
        self.plan.jobs[job].inputs.iter().map(|input| input.image)
    }

    pub fn has_kind(&self, job: usize, kind: OffloadKind) -> bool {
        self.tables[job].kinds.contains(&kind)
    }

    pub fn is_joined(&self, image: ImageId) -> bool {
        self.plan.jobs.iter().any(|job| job.holds(image))
    }

    pub fn is_linkable(&self, image: ImageId) -> bool {
        self.inventory.container_of(image).stage == Stage::Linkable
    }

    /// Whether a job holds code whose symbols cannot be read.
    pub fn has_opaque_code(&self, job: usize) -> bool {
        self.images(job)
            .any(|image| matches!(self.inventory[image].format, ImageFormat::LtoIr | ImageFormat::Unknown))
    }

    /// The libraries that are out of sight and are not the system's. Any could hold device code.
    pub fn unseen_libraries(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let unseen =
            self.plan.unresolved.iter().filter(|missing| missing.assumed_harmless && !missing.is_system);
        unseen.map(|missing| missing.name.as_str()).filter(|name| !name.contains(".so"))
    }

    pub fn symbols_of(&self, image: ImageId) -> &'a [Symbol] {
        linkable_symbols(self.inventory, image)
    }

    /// By name: whether any linkable image defines it, for any target.
    pub fn defined_on_device(&self) -> Vec<bool> {
        let mut is_defined = vec![false; self.inventory.names.len()];
        for symbol in self.inventory.image_ids().flat_map(|image| self.symbols_of(image)) {
            is_defined[symbol.name.index()] |= symbol.is_definition();
        }
        is_defined
    }

    pub fn linkable_images(&self, unit: UnitId) -> impl Iterator<Item = ImageId> + use<'a> {
        let inventory = self.inventory;
        inventory[unit]
            .image_ids()
            .filter(move |&image| inventory.container_of(image).stage == Stage::Linkable)
    }

    pub fn finished_images(&self, unit: UnitId) -> impl Iterator<Item = ImageId> + use<'a> {
        let inventory = self.inventory;
        inventory[unit]
            .image_ids()
            .filter(move |&image| inventory.container_of(image).stage == Stage::Finished)
    }

    /// The objects and members whose host code ends up in the output.
    pub fn host_objects(&self) -> impl Iterator<Item = (UnitId, &'a Unit)> + use<'a> {
        use UnitKind::{BareContainer, CoffObject, ElfObject, HostBitcode};
        let (inventory, host) = (self.inventory, &self.plan.host);
        let taken = inventory.unit_ids().filter(move |&unit| host.takes(unit));
        taken
            .map(move |unit| (unit, &inventory[unit]))
            .filter(|(_, unit)| matches!(unit.kind, ElfObject | CoffObject | HostBitcode | BareContainer))
    }

    /// The archive that holds a unit. Loose objects have none, and so form one group.
    pub fn archive_of(&self, unit: UnitId) -> Option<FileId> {
        Some(self.inventory[unit].file).filter(|&file| self.inventory[file].is_archive())
    }

    /// `None` if the image is in the job.
    pub fn reason(&self, image: ImageId, job: Option<usize>) -> Option<Reason> {
        if let Some(unseen) = self.plan.unseen[image.index()] {
            return Some(Reason::Unseen(unseen));
        }
        match job.map(|job| self.plan.jobs[job].verdicts[image.index()]) {
            None => Some(Reason::NoJob),
            Some(Verdict::Excluded(exclusion)) => Some(Reason::Excluded(exclusion)),
            Some(Verdict::Joined(_)) => None,
        }
    }

    /// The LLVM release whose wrapper runs, with the development branch after every release.
    pub fn wrapper_release(&self) -> Option<u32> {
        match self.plan.rules {
            _ if self.plan.device_link != DeviceLink::Wrapper => None,
            RuleSet::LlvmTrunk => Some(u32::MAX),
            rules => rules.llvm_release(),
        }
    }

    /// Whether the wrapper compiles bitcode itself, as it did up to LLVM 19, and keeps the first
    /// of two definitions there.
    pub fn tolerates_duplicates_in(&self, image: ImageId) -> bool {
        let is_early = self.plan.rules == RuleSet::D152882 || self.wrapper_release().is_some_and(|n| n <= 19);
        is_early && self.inventory[image].format == ImageFormat::Bitcode
    }

    /// Whether this is a command that could run, and not just a list of inputs.
    pub fn is_whole_command(&self) -> bool {
        self.command.program != Program::Wrapper || self.command.has_wrapper_option("linker-path")
    }

    pub fn links_host(&self) -> bool {
        !["device-only", "emit-fatbin-only"].iter().any(|option| self.command.has_wrapper_option(option))
    }

    /// Whether the output's host code will look its kernels up in the jobs' images.
    pub fn registers_code(&self) -> bool {
        self.links_host() && !self.command.has_wrapper_option("override-image")
    }

    /// Whether the older HIP driver is given an image's file and skips it for its name alone. It
    /// still defines the symbols that the file's host code registers through.
    pub fn is_misnamed(&self, image: ImageId) -> bool {
        let is_named = |input: &Input| {
            let arg = &self.command.args[input.arg];
            let named = |path| self.inventory.paths.get(&self.command.locate(path));
            input.file == self.inventory.file_of(image)
                && !arg.via_driver
                && matches!(&arg.meaning, Meaning::Input(path) if named(path) == Some(&input.file))
        };
        self.plan.device_link == DeviceLink::HipBundler
            && self.plan.unseen[image.index()] == Some(Unseen::HostOnlyFile)
            && self.plan.host.inputs.iter().any(is_named)
    }

    /// Whether a `-r` link hands an image on untouched, for a later link to take.
    pub fn is_deferred(&self, image: ImageId) -> bool {
        self.command.is_relocatable()
            && matches!(
                self.plan.unseen[image.index()],
                Some(Unseen::NoDeviceLink | Unseen::ForeignContainer)
            )
    }
}
