//! `unused-member-linked`: a member that nothing needs joins a job and breaks it.

use std::cell::OnceCell;

use crate::findings::code::Code;
use crate::findings::draft::Draft;
use crate::findings::evidence::{Ailment, Certainty, Need, Scene, Symptom, Symptoms};
use crate::findings::phrases::pasteable;
use crate::model::{FileId, ImageId, UnitId};
use crate::plan::DeviceLink;
use crate::text::agree;
use crate::text::distinct;
use crate::text::grouped;

/// Past this many members, a command to remove them is too long to read.
const MOST_REMOVED: usize = 20;

pub fn find(scene: &Scene, symptoms: &mut Symptoms) -> Vec<Draft> {
    // Something out of sight could need any member.
    if scene.blind_spots.any() {
        return Vec::new();
    }
    let needs: Vec<OnceCell<Need>> = scene.jobs().map(|_| OnceCell::new()).collect();
    let intruder = |symptom: &Symptom| {
        let job = symptom.job?;
        let is_unneeded = |image: &ImageId| {
            scene.archive_of(scene.inventory[*image].unit).is_some()
                && !needs[job].get_or_init(|| Need::of(scene, job)).includes(*image)
        };
        let image = match (symptom.ailment, symptom.images.as_slice()) {
            (Ailment::Undefined, users) if users.iter().all(is_unneeded) => users.first().copied(),
            (Ailment::Duplicate, [first, second]) if first != second => {
                [*second, *first].into_iter().find(is_unneeded)
            }
            _ => None,
        };
        image.map(|image| scene.inventory[image].unit)
    };
    let claimed = symptoms.claim(|symptom| intruder(symptom).is_some());
    let harmful = claimed.into_iter().filter(|symptom| symptom.certainty > Certainty::Harmless);
    let blamed = harmful.filter_map(|symptom| Some((intruder(&symptom)?, symptom)));
    let by_archive = grouped(blamed, |(unit, _)| scene.inventory[*unit].file);
    by_archive.into_iter().map(|(archive, blamed)| describe(scene, archive, blamed)).collect()
}

fn describe(scene: &Scene, archive: FileId, blamed: Vec<(UnitId, Symptom)>) -> Draft {
    let inventory = scene.inventory;
    let (units, symptoms): (Vec<UnitId>, Vec<Symptom>) = blamed.into_iter().unzip();
    let other_users = symptoms
        .iter()
        .filter(|symptom| symptom.ailment == Ailment::Undefined)
        .flat_map(|symptom| &symptom.images);
    let other_users =
        other_users.map(|&image| inventory[image].unit).filter(|&unit| inventory[unit].file == archive);
    let units = distinct(units.into_iter().chain(other_users));
    let (of_kind, it) = (
        |ailment| symptoms.iter().filter(move |symptom| symptom.ailment == ailment),
        agree(&units, "it", "them"),
    );
    let needs = match of_kind(Ailment::Undefined).next() {
        Some(_) => format!(
            "Nothing else needs {}.",
            scene.symbols(of_kind(Ailment::Undefined).map(|symptom| symptom.name))
        ),
        None => String::new(),
    };
    let repeats = match of_kind(Ailment::Duplicate).next() {
        Some(symptom) => format!(
            "{} both define {}, a duplicate symbol.",
            scene.units(scene.owners(symptom.images.iter().copied())),
            scene.symbol(symptom.name)
        ),
        None => String::new(),
    };
    let habit = match scene.wrapper_release() {
        _ if scene.plan.device_link == DeviceLink::Offlink => "",
        Some(..22) => {
            "This wrapper takes any member that exports a symbol or defines one that was ever needed."
        }
        _ => "These rules take every member whose target fits.",
    };
    let members = units.iter().filter_map(|&unit| inventory[unit].member.as_deref());
    let fix = match units.len() {
        ..=MOST_REMOVED => format!(
            "Remove {it} from the archive, with {}.",
            pasteable(["ar", "d", scene.path(archive)].into_iter().chain(members))
        ),
        _ => format!("Name the objects that the program needs instead of {}.", scene.path(archive)),
    };
    Draft::of(Code::UnusedMemberLinked, scene, &symptoms)
        .why(format!(
            "{} the device link, although neither the host link nor other device code needs {it}.",
            scene.subject(&units, "joins", "join")
        ))
        .why(needs)
        .why(repeats)
        .why(habit)
        .fix(fix)
}
