//! `damaged-input`: a file, member or image that cannot be read.

use foldhash::HashSet;

use crate::findings::code::Code;
use crate::findings::draft::{Draft, Effect};
use crate::findings::evidence::{NamedFile, Scene};
use crate::findings::phrases::pasteable;
use crate::model::{Damage, FileKind, ImageFormat, ImageId, Inventory, Stage, UnitId, UnitKind};
use crate::plan::Stop;
use crate::report::{Finding, Severity};
use crate::text::count;
use crate::text::distinct;
use crate::text::grouped;

/// How many faults of one file are spelled out.
const MOST_FAULTS: usize = 5;

/// An error for each file in which something could not be read, whatever the link.
pub fn damage(inventory: &Inventory) -> Vec<Finding> {
    let by_file = grouped(&inventory.damage, |damage| damage.file).into_iter();
    let finding =
        |(_, faults): (_, Vec<&Damage>)| describe(inventory, &faults, Effect::Surprise).finish(inventory);
    by_file.map(finding).map(|finding| Finding { severity: Severity::Error, ..finding }).collect()
}

pub fn find(scene: &Scene) -> Vec<Draft> {
    let inventory = scene.inventory;
    let stopping = |stop: &Stop| if let Stop::Damaged(index) = *stop { Some(index) } else { None };
    let fatal: HashSet<usize> = scene.plan.stops.iter().filter_map(stopping).collect();
    let is_missing_member =
        |damage: &Damage| damage.unit.is_some_and(|unit| inventory[unit].kind == UnitKind::Missing);
    let relevant = inventory.damage.iter().enumerate().filter(|(_, damage)| !is_missing_member(damage));
    let relevant = relevant
        .filter(|(index, damage)| fatal.contains(index) || scene.blind_spots.is_read[damage.file.index()]);
    let mut drafts = Vec::new();
    for (_, mut faults) in grouped(relevant, |(_, damage)| damage.file) {
        let effect_of = |&(index, damage): &(usize, &Damage)| {
            if fatal.contains(&index) { Effect::LinkFails } else { effect(scene, damage) }
        };
        faults.sort_by_cached_key(effect_of);
        let worst = effect_of(&faults[0]);
        drafts.push(describe(
            inventory,
            &faults.iter().map(|&(_, damage)| damage).collect::<Vec<_>>(),
            worst,
        ));
    }
    let damaged: HashSet<_> = inventory.damage.iter().map(|damage| damage.file).collect();
    let named = grouped(&scene.blind_spots.named, |named| named.file).into_iter();
    drafts.extend(
        named
            .filter(|(file, _)| !damaged.contains(file))
            .filter_map(|(_, uses)| unrecognised(scene, uses[0])),
    );
    drafts.extend(unknown_payloads(scene));
    drafts
}

fn effect(scene: &Scene, damage: &Damage) -> Effect {
    let inventory = scene.inventory;
    let Some(unit) = damage.unit else { return Effect::LinkFails };
    match (damage.image, inventory[unit].kind) {
        (Some(image), _) if scene.is_joined(image) => Effect::LinkFails,
        (Some(image), _) if inventory.container_of(image).stage == Stage::Linkable => Effect::LinkMayFail,
        (_, UnitKind::ElfShared) | (Some(_), _) => Effect::ProgramMayBreak,
        (None, UnitKind::Damaged) if inventory[unit].member.is_none() => Effect::LinkFails,
        // What is lost is the member's host code or its device code, and the program needs both.
        (None, _) => Effect::ProgramBreaks,
    }
}

fn describe(inventory: &Inventory, faults: &[&Damage], effect: Effect) -> Draft {
    let path = &inventory[faults[0].file].path;
    let place = |damage: &Damage| damage.unit.map_or(path.clone(), |unit| inventory.unit_label(unit));
    let whole = if faults.len() == 1 { place(faults[0]) } else { path.clone() };
    let mut draft = Draft::new(Code::DamagedInput, effect, format!("{whole} cannot be read"));
    for fault in faults.iter().take(MOST_FAULTS) {
        let at = if fault.offset == 0 { String::new() } else { format!(", at byte {}", fault.offset) };
        draft = draft.why(format!("In {}{at}: {}.", place(fault), fault.cause));
    }
    if faults.len() > MOST_FAULTS {
        draft = draft.why(format!("It has {}.", count(faults.len() - MOST_FAULTS, "more fault")));
    }
    draft
        .fix(format!("Rebuild {whole}, or copy it again."))
        .images(faults.iter().filter_map(|fault| fault.image))
}

/// A named input that is neither an object, a library nor a linker script.
fn unrecognised(scene: &Scene, named: &NamedFile) -> Option<Draft> {
    let file = &scene.inventory[named.file];
    let is_unknown = |unit: UnitId| scene.inventory[unit].kind == UnitKind::Unrecognised;
    let has_ending = |endings: &[&str]| endings.iter().any(|ending| file.path.ends_with(ending));
    let is_meant_to_link = has_ending(&[".o", ".obj", ".a", ".lib", ".so", ".bc", ".cubin"]);
    let may_be_script =
        has_ending(&[".ld", ".lds", ".x", ".t", ".map", ".ver", ".version", ".sym", ".def", ".res"]);
    if file.kind != FileKind::Single || !file.unit_ids().all(is_unknown) {
        return None;
    }
    let path = &file.path;
    let looks_like = file.unit_ids().find_map(|unit| scene.inventory[unit].looks_like.as_deref());
    let found = looks_like.map_or(String::new(), |sort| format!("{sort}, "));
    let draft = match file.size {
        _ if !is_meant_to_link && (named.may_be_value || may_be_script) => return None,
        // Linkers take an empty file for an empty script.
        0 => Draft::new(Code::DamagedInput, Effect::LinkMayFail, format!("{path} is empty")),
        _ => Draft::new(Code::DamagedInput, Effect::LinkFails, format!("{path} cannot be read"))
            .why(format!("It is {found}not an object, a library, device code or a linker script.")),
    };
    Some(draft.fix(format!(
        "See what it is with {}, then rebuild it or take it off the command.",
        pasteable(["file", path])
    )))
}

/// Images in a job whose payload is of no known format.
fn unknown_payloads(scene: &Scene) -> Option<Draft> {
    let reported: HashSet<ImageId> =
        scene.inventory.damage.iter().filter_map(|damage| damage.image).collect();
    let is_unknown =
        |image: &ImageId| scene.inventory[*image].format == ImageFormat::Unknown && !reported.contains(image);
    let images = distinct(scene.jobs().flat_map(|job| scene.images(job).filter(is_unknown)));
    let units = scene.owners(images.iter().copied());
    (!units.is_empty()).then(|| {
        let what = format!("{} device code of no known format", scene.subject(&units, "holds", "hold"));
        Draft::new(Code::DamagedInput, Effect::LinkMayFail, what)
            .why("The payload is not ELF, bitcode, PTX or SPIR-V, so its symbols are not checked.")
            .fix(format!("Rebuild {}, or check which file was packaged.", scene.files(&units)))
            .jobs(images.iter().flat_map(|&image| scene.plan.jobs_of(image)))
            .images(images.iter().copied())
    })
}
