//! The symptoms on the host's side. Host code registers each kernel and variable by name when the
//! program starts, and no linker checks that the device images have them.

use crate::target::is_wildcard;
use foldhash::HashSet;

use super::{Ailment, Certainty, Scene, Symptom};
use crate::command::Program;
use crate::findings::known_names::{
    HIP_REGISTER_CALLS, REQUIREMENTS, is_hip_fatbin_symbol, is_hip_handle, is_nvcc_registration,
};
use crate::model::Name;
use crate::model::{
    Entry, ImageId, Inventory, OffloadKind, OffloadSection, Symbol, SymbolKind, Unit, UnitId, UnitKind,
    Visibility,
};
use crate::plan::DeviceLink;
use crate::target::Family;
use crate::text::distinct;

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

/// The names that a unit registers, each with whether it is a kernel.
fn registered(scene: &Scene, unit: &Unit, images: &[ImageId], register_calls: &[Name]) -> Vec<(Name, bool)> {
    let inventory = scene.inventory;
    if !unit.host.entries.is_empty() {
        return live_entries(inventory, unit).map(|entry| (entry.name, entry.size == 0)).collect();
    }
    // The older HIP driver registers by code, not by table. Its kernels and variables are protected.
    let is_bundled = |&&image: &&ImageId| {
        (scene.plan.unseen[image.index()].is_none() || scene.is_misnamed(image))
            && inventory.container_of(image).format.is_bundle()
    };
    let mut bundled = images.iter().filter(is_bundled).peekable();
    if bundled.peek().is_none()
        || !unit.host.symbols.iter().any(|symbol| register_calls.contains(&symbol.name))
        || is_sealed(inventory, unit)
    {
        return Vec::new();
    }
    let symbols = bundled.flat_map(|&image| &inventory[image].facts.symbols);
    let visible = |symbol: &&Symbol| {
        symbol.is_definition()
            && !symbol.omittable
            && (symbol.kind == SymbolKind::Kernel || symbol.visibility == Visibility::Protected)
    };
    distinct(symbols.filter(visible).map(|symbol| (symbol.name, symbol.kind != SymbolKind::Variable)))
}

/// Whether the runtime could pick this job's image to look for a kernel of this kind.
fn serves(scene: &Scene, job: usize, kind: OffloadKind) -> bool {
    let planned = &scene.plan.jobs[job];
    scene.has_kind(job, kind) || planned.inputs.is_empty()
}

/// Whether a job's table lists everything in its image, for a GPU that the image will be used on.
fn is_checkable(scene: &Scene, job: usize) -> bool {
    let is_wildcard = is_wildcard(&scene.plan.jobs[job].arch) && scene.family(job) != Family::Cpu;
    // Releases differ on whether a CPU's target ID is empty or `generic`, which is reported as their skew.
    let is_twin = |other: usize| other != job && scene.plan.jobs[other].triple == scene.plan.jobs[job].triple;
    let has_twin = scene.family(job) == Family::Cpu
        && scene.plan.jobs[job].arch == "generic"
        && scene.jobs().any(is_twin);
    !is_wildcard && !has_twin && !scene.has_opaque_code(job)
}

/// What the host registers and some job lacks.
pub fn absent(scene: &Scene) -> Vec<Symptom> {
    let inventory = scene.inventory;
    let register_calls: Vec<Name> =
        HIP_REGISTER_CALLS.iter().filter_map(|call| inventory.names.find(call)).collect();
    let checkable: Vec<bool> = scene.jobs().map(|job| is_checkable(scene, job)).collect();
    let damaged: HashSet<UnitId> = inventory.damage.iter().filter_map(|damage| damage.unit).collect();
    let mut symptoms = Vec::new();
    for (id, unit) in scene.host_objects().filter(|(id, _)| !damaged.contains(id)) {
        if unit.host.entries.is_empty() && register_calls.is_empty() {
            continue;
        }
        let images: Vec<ImageId> = scene.linkable_images(id).collect();
        let is_settled_elsewhere = match images.first() {
            Some(&image) => scene.is_deferred(image),
            None => !unit.images.is_empty() || scene.command.is_relocatable(),
        };
        let names = registered(scene, unit, &images, &register_calls);
        if names.is_empty() || is_settled_elsewhere {
            continue;
        }
        let kinds = images.iter().map(|&image| inventory[image].kind);
        let kinds = distinct(kinds.chain(unit.host.entries.iter().map(|entry| entry.kind)));
        let jobs: Vec<usize> =
            scene.jobs().filter(|&job| kinds.iter().any(|&kind| serves(scene, job, kind))).collect();
        // An input that cannot be seen could make the missing job, or hold the code of an object with none.
        let is_unsure = images.is_empty()
            || (jobs.is_empty() && scene.blind_spots.any() && scene.plan.device_link != DeviceLink::None);
        if is_unsure && scene.blind_spots.any() {
            continue;
        }
        let certainty = if is_unsure { Certainty::Possible } else { Certainty::Certain };
        for (name, is_kernel) in names {
            let lacks = |&job: &usize| checkable[job] && !scene.tables[job].defines(name);
            let lacking = jobs.iter().copied().filter(lacks).map(Some).chain(jobs.is_empty().then_some(None));
            symptoms.extend(
                lacking.map(|job| Symptom {
                    is_kernel,
                    ..Symptom::new(Ailment::Absent, certainty, name, job, id)
                }),
            );
        }
    }
    symptoms
}

/// The host symbols that only a device link of another kind would define.
pub fn host_undefined(scene: &Scene) -> Vec<Symptom> {
    let inventory = scene.inventory;
    if scene.command.is_relocatable() {
        return Vec::new();
    }
    let mut defined = HashSet::default();
    let mut references = Vec::new();
    for (id, unit) in scene.host_objects() {
        for symbol in &unit.host.symbols {
            let name = &inventory.names[symbol.name];
            if !is_hip_fatbin_symbol(name) && !is_nvcc_registration(name) {
                continue;
            }
            if symbol.is_definition() {
                defined.insert(symbol.name);
            } else if symbol.is_strong_reference() && !is_generated(scene, id, name) {
                references.push((id, symbol));
            }
        }
    }
    let symptom = |(unit, symbol): (UnitId, &Symbol)| {
        let waits_for_loader = scene.command.is_shared() && symbol.visibility == Visibility::Default;
        let ailment = if waits_for_loader { Ailment::Unloadable } else { Ailment::HostUndefined };
        let certainty =
            if scene.blind_spots.has_lost_input { Certainty::Possible } else { Certainty::Certain };
        Symptom::new(ailment, certainty, symbol.name, None, unit)
    };
    references.into_iter().filter(|(_, symbol)| !defined.contains(&symbol.name)).map(symptom).collect()
}

/// Whether this link's device step defines a unit's registration symbol.
fn is_generated(scene: &Scene, unit: UnitId, name: &str) -> bool {
    if is_nvcc_registration(name) {
        return scene.command.program == Program::Nvcc;
    }
    let mut images = scene.linkable_images(unit).peekable();
    let has_images = images.peek().is_some();
    let is_seen = images.any(|image| scene.plan.unseen[image.index()].is_none() || scene.is_misnamed(image));
    // The older driver looks for these symbols only in ELF objects, and all objects shared one in LLVM 16.
    let is_hidden_in_bundle = scene.inventory[unit].kind == UnitKind::BareContainer && is_hip_handle(name);
    match scene.plan.device_link {
        DeviceLink::HipBundler => (is_seen || !has_images) && !is_hidden_in_bundle,
        DeviceLink::Offlink => is_seen && !(is_hidden_in_bundle && scene.inventory[unit].member.is_some()),
        DeviceLink::Wrapper | DeviceLink::None => false,
    }
}
