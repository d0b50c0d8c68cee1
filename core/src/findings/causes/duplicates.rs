//! `duplicate-device-symbol`: two definitions of one name, however they came about.

use crate::findings::code::Code;
use crate::findings::draft::{Draft, Effect};
use crate::findings::evidence::{Ailment, Scene, Symptom, Symptoms};
use crate::findings::known_names::is_unit_id;
use crate::findings::phrases::{few, pasteable};
use crate::model::Name;
use crate::model::{FileId, ImageId};
use crate::text::agree;
use crate::text::distinct;
use crate::text::file_name;
use crate::text::grouped;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause {
    /// One image joins twice.
    SameImage(FileId),
    /// Two images of one unit join.
    SameUnit,
    TwoUnits,
}

pub fn find(scene: &Scene, symptoms: &mut Symptoms) -> Vec<Draft> {
    let inventory = scene.inventory;
    let cause_of = |symptom: &Symptom| match symptom.images[..] {
        [first, second] if first == second => Cause::SameImage(inventory.file_of(first)),
        [first, second] if inventory[first].unit == inventory[second].unit => Cause::SameUnit,
        _ => Cause::TwoUnits,
    };
    let claimed = symptoms.claim(|symptom| symptom.ailment == Ailment::Duplicate);
    let describe = |(cause, symptoms): (Cause, Vec<Symptom>)| match cause {
        Cause::SameImage(file) => same_image(scene, file, &symptoms),
        Cause::SameUnit => same_unit(scene, &symptoms),
        Cause::TwoUnits => two_units(scene, &symptoms),
    };
    grouped(claimed, cause_of).into_iter().map(describe).chain(colliding_temporaries(scene)).collect()
}

fn same_image(scene: &Scene, file: FileId, symptoms: &[Symptom]) -> Draft {
    let units = distinct(symptoms.iter().map(|symptom| symptom.unit));
    let draft = Draft::of(Code::DuplicateDeviceSymbol, scene, symptoms).why(format!(
        "Both definitions come from {}, which {} the job twice.",
        scene.units(units.iter().copied()),
        agree(&units, "joins", "join")
    ));
    let (path, args) = (
        scene.path(file),
        distinct(scene.plan.inputs.iter().filter(|input| input.file == file).map(|input| input.arg)),
    );
    if args.len() < 2 {
        return draft
            .why("This wrapper can take a member again for one job while it looks for the members of another.")
            .fix(format!("Build every input for the same target IDs, or name the objects of {path} instead of the archive."));
    }
    let spellings = distinct(args.iter().map(|&arg| &scene.command.args[arg].words));
    let ways =
        if spellings.len() > 1 { format!(", as {}", few(spellings, pasteable)) } else { String::new() };
    let draft = draft.why(format!(
        "The command names {path} {} times{ways}, and the device link reads it each time.",
        args.len()
    ));
    match scene.inventory[file].is_archive() {
        true => draft.fix(format!("Name {path} once. If the host link needs it again, put the archives between `--start-group` and `--end-group`.")),
        false => draft.fix(format!("Name {path} once.")),
    }
}

fn same_unit(scene: &Scene, symptoms: &[Symptom]) -> Draft {
    let units = distinct(symptoms.iter().map(|symptom| symptom.unit));
    let targets = scene.image_targets(symptoms.iter().flat_map(|symptom| symptom.images.iter().copied()));
    Draft::of(Code::DuplicateDeviceSymbol, scene, symptoms)
        .why(format!(
            "{} two images that both join the job, for {targets}.",
            scene.subject(&units, "has", "have")
        ))
        .fix(format!(
            "Rebuild {} with {} alone. If `ld -r` merged it, keep one definition among its parts.",
            scene.files(&units),
            scene.flags_for_jobs()
        ))
}

fn two_units(scene: &Scene, symptoms: &[Symptom]) -> Draft {
    let pairs = grouped(symptoms, |symptom| (scene.inventory[symptom.images[0]].unit, symptom.unit));
    let mut draft = Draft::of(Code::DuplicateDeviceSymbol, scene, symptoms);
    for ((first, second), symptoms) in pairs.iter().take(3) {
        let symbols = scene.symbols(symptoms.iter().map(|symptom| symptom.name));
        draft = draft.why(format!("{} both define {symbols}.", scene.units([*first, *second])));
    }
    match symptoms.iter().any(|symptom| is_unit_id(&scene.inventory.names[symptom.name])) {
        true => shared_id(draft),
        false => draft.fix("Keep one definition, or make each `static` or `inline`."),
    }
}

/// Ends a finding on two objects with one compilation unit ID.
pub fn shared_id(draft: Draft) -> Draft {
    draft
        .why("They have one compilation unit ID: one source was compiled twice with the same command, or with the same `-cuid`.")
        .fix("Link one of them only, or compile them with `-fuse-cuid=random`.")
}

/// With `--save-temps`, the wrapper names each payload's file after its object's stem and target.
fn colliding_temporaries(scene: &Scene) -> Option<Draft> {
    let inventory = scene.inventory;
    let saves =
        scene.command.has_wrapper_option("save-temps") || scene.command.has_driver_option("save-temps");
    if !saves || !matches!(scene.wrapper_release(), Some(20..=22)) {
        return None;
    }
    let temporary = |&image: &ImageId| {
        let (image, unit) = (&inventory[image], &inventory[inventory[image].unit]);
        let name = file_name(unit.member.as_deref().unwrap_or(&inventory[unit.file].path));
        (name.rsplit_once('.').map_or(name, |(stem, _)| stem), &image.triple, &image.arch)
    };
    let sharing = scene.jobs().flat_map(|job| {
        grouped(distinct(scene.images(job)), temporary).into_iter().map(move |(_, images)| (job, images))
    });
    let sharing: Vec<(usize, Vec<ImageId>)> = sharing.filter(|(_, images)| images.len() > 1).collect();
    let survivors = sharing.iter().filter_map(|(_, images)| images.last());
    let doubled = survivors
        .flat_map(|&image| &inventory[image].facts.symbols)
        .filter(|symbol| symbol.is_strong_definition());
    let doubled: Vec<Name> = doubled.map(|symbol| symbol.name).collect();
    let units = scene.units(scene.owners(sharing.first()?.1.iter().copied()));
    let effect = if doubled.is_empty() { Effect::ProgramMayBreak } else { Effect::LinkFails };
    let draft = Draft::new(Code::DuplicateDeviceSymbol, effect, format!("the device images of {units} overwrite each other"))
        .why("With `--save-temps` they get one temporary file name, so the last is linked twice and the other not at all.")
        .fix("Drop `--save-temps`, or give the objects different file names.");
    Some(
        draft
            .symbols(doubled)
            .jobs(sharing.iter().map(|(job, _)| *job))
            .images(sharing.into_iter().flat_map(|(_, images)| images)),
    )
}
