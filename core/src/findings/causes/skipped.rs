//! `symbol-in-skipped-image`: the definition exists, in an image that stayed out of the job.

use crate::target::is_wildcard;
use std::mem::{Discriminant, discriminant};

use foldhash::HashSet;

use crate::findings::code::Code;
use crate::findings::draft::Draft;
use crate::findings::evidence::{Ailment, Certainty, DeviceUse, Reason, Scene, Symptom, Symptoms};
use crate::findings::phrases::{few, pasteable, target_flags};
use crate::model::{FileId, ImageFormat, ImageId, UnitId};
use crate::plan::{Exclusion, Unseen};
use crate::target::Mismatch;
use crate::text::agree;
use crate::text::distinct;
use crate::text::grouped;

/// One archive's, or all loose objects', reason for staying out.
type Cause =
    (Option<FileId>, Discriminant<Reason>, Option<Discriminant<Exclusion>>, Option<Discriminant<Mismatch>>);

fn cause_of(scene: &Scene, symptom: &Symptom) -> Option<Cause> {
    let reason = symptom.reason(scene)?;
    let is_only_listed = !symptom.listed_by.is_empty() && symptom.device_use != DeviceUse::Live;
    let exclusion = match reason {
        Reason::Excluded(exclusion) => Some(exclusion),
        Reason::Unseen(Unseen::NotInCommand) if !is_only_listed => None,
        _ => return None,
    };
    let mismatch =
        if let Some(Exclusion::Target(mismatch)) = exclusion { Some(discriminant(&mismatch)) } else { None };
    let archive = scene.archive_of(symptom.blamed_unit(scene));
    Some((archive, discriminant(&reason), exclusion.as_ref().map(discriminant), mismatch))
}

pub fn find(scene: &Scene, symptoms: &mut Symptoms) -> Vec<Draft> {
    let is_undefined = |symptom: &Symptom| symptom.ailment == Ailment::Undefined;
    let fatal =
        symptoms.iter().filter(|symptom| is_undefined(symptom) && symptom.certainty == Certainty::Certain);
    let fatal: HashSet<Cause> = fatal.filter_map(|symptom| cause_of(scene, symptom)).collect();
    // Kernels that are missing for the same reason come back with the same fix.
    let claimed = symptoms.claim(|symptom| {
        cause_of(scene, symptom).is_some_and(|cause| is_undefined(symptom) || fatal.contains(&cause))
    });
    let groups = grouped(claimed, |symptom| cause_of(scene, symptom));
    groups.iter().filter_map(|(_, symptoms)| describe(scene, symptoms)).collect()
}

fn describe(scene: &Scene, symptoms: &[Symptom]) -> Option<Draft> {
    let (undefined, absent): (Vec<&Symptom>, Vec<&Symptom>) =
        symptoms.iter().partition(|symptom| symptom.ailment == Ailment::Undefined);
    let worst = undefined.iter().map(|symptom| symptom.certainty).max()?;
    let undefined: Vec<&Symptom> =
        undefined.into_iter().filter(|symptom| symptom.certainty == worst).collect();
    let images = distinct(undefined.iter().filter_map(|symptom| symptom.culprit));
    let units = scene.owners(images.iter().copied());
    let names = distinct(undefined.iter().map(|symptom| symptom.name));
    let defines = format!("{} {}", scene.subject(&units, "defines", "define"), agree(&names, "it", "them"));
    let (why, fix) = explain_absence(scene, undefined[0], &images, &units);
    let also = match absent.as_slice() {
        [] => String::new(),
        absent => format!(
            "For the same reason the host registers {} with no code.",
            scene.symbols(absent.iter().map(|symptom| symptom.name))
        ),
    };
    let draft = Draft::of(Code::SymbolInSkippedImage, scene, symptoms)
        .why(format!("{defines}{why}"))
        .why(super::undefined::who_needs(scene, undefined[0]))
        .why(also);
    Some(draft.fix(fix))
}

/// The end of a sentence that starts "lib.o defines it", and the fix.
fn explain_absence(
    scene: &Scene,
    symptom: &Symptom,
    images: &[ImageId],
    units: &[UnitId],
) -> (String, String) {
    let (inventory, rules, files) = (scene.inventory, scene.plan.rules, scene.files(units));
    let (image, job) = (&inventory[images[0]], symptom.job.unwrap_or_default());
    let (planned, wanted) = (&scene.plan.jobs[job], scene.targets([job]));
    let own = scene.image_targets(images.iter().copied());
    let rebuild = format!("Rebuild {files} with {}.", scene.flags_for_jobs());
    let take_all = match scene.archive_of(image.unit) {
        Some(_) if scene.wrapper_release() == Some(16) => {
            format!("Name the objects of {files} instead of the archive.")
        }
        Some(archive) => format!("Take the whole archive: {}.", scene.whole_archive(archive)),
        None => rebuild.clone(),
    };
    let Some(Reason::Excluded(exclusion)) = symptom.reason(scene) else {
        let paths = distinct(units.iter().map(|&unit| scene.path(inventory[unit].file)));
        return (
            format!(" for {own}, but the command does not name {files}."),
            format!("Add {} to the link.", few(paths, |path| pasteable([path]))),
        );
    };
    let reads_in_place =
        scene.wrapper_release().is_none_or(|release| release <= 18) && rules != crate::RuleSet::Offlink;
    let comes_first = || {
        let user = planned.inputs.iter().find(|input| symptom.images.contains(&input.image));
        let last_use = scene.plan.inputs.iter().rfind(|input| input.file == inventory[image.unit].file);
        user.zip(last_use).is_some_and(|(user, archive)| archive.arg < user.arg)
    };
    let move_later = (
        format!(" for {own}, but comes too early: the {rules} rules read each input once, where it stands."),
        format!("Move {files} after {}.", scene.units([symptom.unit])),
    );
    match exclusion {
        Exclusion::Target(Mismatch::Processor | Mismatch::Triple)
            if inventory[image.unit].image_ids().any(|own| planned.holds(own)) =>
        {
            (
                format!(" for {own}, but not in the image for {wanted}."),
                format!(
                    "Look for an `#if` or a `declare variant` that leaves the definition out for {wanted}. If {files} was merged by `ld -r`, build every part with {}.",
                    scene.flags_for_jobs()
                ),
            )
        }
        Exclusion::Target(Mismatch::Processor) => (
            format!(", but only for {}.", scene.unit_targets(units)),
            format!("Rebuild {files} with {}, or build the rest without {wanted}.", scene.flags_for_jobs()),
        ),
        Exclusion::Target(Mismatch::Triple) => (
            format!(
                ", but only for {own} under the triple {}, and the job's is {}.",
                image.triple, planned.triple
            ),
            rebuild,
        ),
        Exclusion::Target(Mismatch::TripleSpelling) => (
            format!(
                " for {own}, but spells the triple {} where the job has {}. The {rules} rules compare triples as text.",
                image.triple, planned.triple
            ),
            format!(
                "Rebuild {files} with {}, and in the same way as the rest.",
                pasteable([format!("-fopenmp-targets={}", planned.triple)])
            ),
        ),
        Exclusion::Target(Mismatch::CoveringProcessor) => {
            let obstacle = match image.format {
                ImageFormat::Elf if !is_wildcard(&image.arch) => {
                    "machine code links only with code for the very same processor".into()
                }
                _ => format!("the {rules} rules compare processors by name"),
            };
            let theirs = pasteable(target_flags([(image.triple.as_str(), image.arch.as_str())]));
            (
                format!(" for {own}. That covers {wanted}, but {obstacle}."),
                format!("Rebuild {files} with {}, or build the rest with {theirs}.", scene.flags_for_jobs()),
            )
        }
        Exclusion::Target(Mismatch::OppositeFeature(feature)) => {
            (format!(", but only for {own}, which has the opposite {} setting.", feature.name()), rebuild)
        }
        Exclusion::Target(Mismatch::NarrowerFeature(feature)) => (
            format!(", but only for {own}, which sets {} where the job leaves it open.", feature.name()),
            rebuild,
        ),
        Exclusion::Target(Mismatch::InexactId) => (
            format!(
                " for {own}. That code would run on {wanted}, but the {rules} rules do not match the two target IDs."
            ),
            rebuild,
        ),
        Exclusion::JobCameLater => move_later,
        Exclusion::NotNeeded if reads_in_place && comes_first() => move_later,
        Exclusion::NotNeeded => (
            format!(
                " for {own}, but the {rules} rules do not extract that member. They miss a symbol that was first seen as weak, or that they cannot read."
            ),
            take_all,
        ),
        Exclusion::NoSymbols => (
            format!(
                " for {own}, but the {rules} rules read no symbols from such a payload, and so never extract it."
            ),
            take_all,
        ),
        Exclusion::Alternative(chosen) => (
            format!(
                " for {own}, but the job takes the {} image of the same source, which does not.",
                scene.image_targets([chosen])
            ),
            format!(
                "Look for an `#if` that leaves the definition out for {}.",
                scene.image_targets([chosen])
            ),
        ),
        Exclusion::TakenElsewhere => (
            format!(" for {own}, but the older HIP driver gives each entry of an object to one target only."),
            rebuild,
        ),
    }
}
