//! `device-code-never-linked` and `kernel-missing-from-image`: the link succeeds, and the host
//! registers something that has no code, in any image or in some.

use crate::model::ImageId;
use foldhash::HashSet;

use crate::command::Program;
use crate::findings::code::Code;
use crate::findings::draft::{Draft, Effect};
use crate::findings::evidence::{Reason, Scene, Symptom, Symptoms, is_sealed};
use crate::findings::phrases::pasteable;
use crate::model::{ContainerFormat, OffloadKind, UnitId};
use crate::plan::{DeviceLink, Exclusion, Origin, Unseen};
use crate::target::Family;
use crate::text::agree;
use crate::text::distinct;
use crate::text::grouped;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause {
    NoDeviceLink,
    /// Archive members join jobs and make none.
    NoJob,
    /// No image of the unit is for a job's target.
    OtherTargets,
    /// An image fits, and the rules passed it over.
    NotExtracted,
    /// The unit has no device code at all.
    NoImages,
    /// The unit joins other jobs, and has no image for this one.
    LacksTarget,
    /// The unit's image is in the job, and does not define the name.
    LacksDefinition,
}

fn cause_of(scene: &Scene, symptom: &Symptom) -> Cause {
    let mut images = scene.linkable_images(symptom.unit).peekable();
    if images.peek().is_none() {
        return Cause::NoImages;
    }
    if symptom
        .job
        .is_some_and(|job| scene.linkable_images(symptom.unit).any(|image| scene.plan.jobs[job].holds(image)))
    {
        return Cause::LacksDefinition;
    }
    match symptom.reason(scene) {
        Some(Reason::Unseen(Unseen::NoDeviceLink)) => Cause::NoDeviceLink,
        _ if images.any(|image| scene.is_joined(image)) => Cause::LacksTarget,
        Some(Reason::NoJob) => Cause::NoJob,
        Some(Reason::Excluded(Exclusion::JobCameLater | Exclusion::NotNeeded | Exclusion::NoSymbols)) => {
            Cause::NotExtracted
        }
        _ => Cause::OtherTargets,
    }
}

pub fn find(scene: &Scene, symptoms: &mut Symptoms) -> Vec<Draft> {
    let key = |symptom: &Symptom| {
        let cause = cause_of(scene, symptom);
        let is_commands_fault = cause == Cause::NoDeviceLink
            || (cause == Cause::OtherTargets && scene.plan.device_link == DeviceLink::HipBundler);
        (cause, scene.archive_of(symptom.unit).filter(|_| !is_commands_fault))
    };
    grouped(symptoms.claim(|_| true), key)
        .iter()
        .map(|((cause, _), symptoms)| describe(scene, *cause, symptoms))
        .collect()
}

fn describe(scene: &Scene, cause: Cause, symptoms: &[Symptom]) -> Draft {
    let units = distinct(symptoms.iter().map(|symptom| symptom.unit));
    let (list, files, own) =
        (scene.units(units.iter().copied()), scene.files(&units), scene.unit_targets(&units));
    let wanted = scene.targets(symptoms.iter().filter_map(|symptom| symptom.job));
    let it = agree(&distinct(symptoms.iter().map(|symptom| symptom.name)), "it", "them");
    let registers =
        format!("The host link takes {list}, which {} {it}", agree(&units, "registers", "register"));
    let rebuild = format!("Rebuild {files} with {}", scene.flags_for_jobs());
    let code = match cause {
        Cause::LacksTarget | Cause::LacksDefinition => Code::KernelMissingFromImage,
        Cause::NoImages if !wanted.is_empty() => Code::KernelMissingFromImage,
        _ => Code::DeviceCodeNeverLinked,
    };
    let draft =
        Draft::of(code, scene, symptoms).images(units.iter().flat_map(|&unit| scene.linkable_images(unit)));
    let (why, fix) = match cause {
        Cause::NoDeviceLink => (
            format!(
                "This command runs only a host linker, which discards the {own} code of {list} without a message."
            ),
            with_device_link(scene, &units),
        ),
        Cause::NoJob | Cause::NotExtracted if scene.archive_of(units[0]).is_none() => (
            format!("{registers}, but no job takes the {own} code."),
            format!("Link with {}.", pasteable(scene.flags_for_units(&units))),
        ),
        Cause::NoJob => (
            format!(
                "{registers}, but there is no job for the {own} code. Only objects make jobs; archive members just join them."
            ),
            take_archive(scene, &units, true),
        ),
        Cause::NotExtracted => (
            format!(
                "{registers}. The {own} code fits, but the {} rules do not take it from the archive here.",
                scene.plan.rules
            ),
            take_archive(scene, &units, false),
        ),
        Cause::OtherTargets if scene.plan.device_link == DeviceLink::HipBundler => {
            let is_default = scene.plan.jobs.iter().any(|job| job.origin == Origin::Default);
            let source = if is_default {
                "its default, since the command names none"
            } else {
                "what the command names"
            };
            (
                format!(
                    "The older HIP driver links for {wanted}, {source}, and discards the {own} code of {list} without a message."
                ),
                format!(
                    "Link with {}, or rebuild {files} with {}.",
                    pasteable(scene.flags_for_units(&units)),
                    scene.flags_for_jobs()
                ),
            )
        }
        Cause::OtherTargets => {
            (format!("{registers}, but the code is for {own} and no job takes it."), format!("{rebuild}."))
        }
        Cause::LacksTarget => (
            format!(
                "{registers} on every GPU, but the code joins only {}. No device code refers to {it}, so no linker notices.",
                joined_targets(scene, &units)
            ),
            format!("{rebuild}, or build the rest without {wanted}."),
        ),
        Cause::LacksDefinition => (
            format!("{registers}, but the image that joins {wanted} does not define {it}."),
            format!(
                "Make the host and device compilations of {files} see the same code: look for an `#if` on the target or on `__HIP_DEVICE_COMPILE__` or `__CUDA_ARCH__`, and for flags that differ."
            ),
        ),
        Cause::NoImages => (
            format!("{registers} and {} no device code.", agree(&units, "holds", "hold")),
            format!(
                "Rebuild {files} without `--offload-host-only`, and do not strip its `.llvm.offloading` section."
            ),
        ),
    };
    draft.why(why).fix(fix)
}

fn joined_targets(scene: &Scene, units: &[UnitId]) -> String {
    let images = units.iter().flat_map(|&unit| scene.linkable_images(unit));
    scene.targets(images.flat_map(|image| scene.plan.jobs_of(image)))
}

fn with_device_link(scene: &Scene, units: &[UnitId]) -> String {
    let image = scene.linkable_images(units[0]).next().map(|image| &scene.inventory[image]);
    let flags = match image {
        Some(image)
            if matches!(scene.inventory[image.container].format, ContainerFormat::OffloadBinary { .. }) =>
        {
            match image.kind {
                OffloadKind::OpenMp => "-fopenmp --offload-link",
                OffloadKind::Hip => "-fgpu-rdc --hip-link --offload-new-driver",
                _ => "--offload-link",
            }
        }
        _ => "-fgpu-rdc --hip-link --no-offload-new-driver",
    };
    match scene.command.program {
        Program::Clang | Program::Hipcc => format!("Add `{flags}` to the command."),
        _ => format!("Link with `clang++ {flags}`."),
    }
}

fn take_archive(scene: &Scene, units: &[UnitId], may_request: bool) -> String {
    let archive = scene.inventory[units[0]].file;
    let images =
        || units.iter().flat_map(|&unit| scene.linkable_images(unit)).map(|image| &scene.inventory[image]);
    // The wrapper never matches a request of 16 characters or more.
    let is_requestable =
        images().all(|image| Family::of(&image.triple) != Family::Cpu && (1..16).contains(&image.arch.len()));
    let request = match scene.wrapper_release() {
        Some(16) => return format!("Name the objects of {} instead of the archive.", scene.path(archive)),
        Some(21..) if may_request && is_requestable => {
            let option = if scene.command.is_driver() { "--offload-arch" } else { "--should-extract" };
            let archs = distinct(images().map(|image| image.arch.as_str()));
            format!(", or add {}", pasteable([format!("{option}={}", archs.join(","))]))
        }
        _ => String::new(),
    };
    format!("Take the whole archive, with {}{request}.", scene.whole_archive(archive))
}

/// A note on the objects whose device code is dropped and not missed.
pub fn idle_code(scene: &Scene, symptoms: &Symptoms) -> Option<Draft> {
    let inventory = scene.inventory;
    let is_dropped = |image| {
        let reason = scene.plan.unseen[ImageId::index(image)];
        matches!(reason, None | Some(Unseen::NoDeviceLink | Unseen::ForeignContainer))
            && !scene.is_joined(image)
            && !scene.is_deferred(image)
            && inventory.container_of(image).format != ContainerFormat::Fatbin
    };
    let missed: HashSet<UnitId> = symptoms.iter().map(|symptom| symptom.blamed_unit(scene)).collect();
    let idle = scene.host_objects().filter(|&(id, unit)| {
        let mut images = scene.linkable_images(id).peekable();
        images.peek().is_some()
            && images.all(is_dropped)
            && !missed.contains(&id)
            && !is_sealed(inventory, unit)
    });
    let units: Vec<UnitId> = idle.map(|(id, _)| id).collect();
    if units.is_empty()
        || !scene.registers_code()
        || scene.blind_spots.any()
        || symptoms.iter().any(|symptom| symptom.certainty > crate::findings::evidence::Certainty::Harmless)
    {
        return None;
    }
    let what = format!(
        "No job takes the {} code of {}",
        scene.unit_targets(&units),
        scene.units(units.iter().copied())
    );
    let draft = Draft::new(Code::DeviceCodeNeverLinked, Effect::None, what)
        .why("Nothing in the output needs it so far, since it has no kernel of its own and no other device code refers to it.")
        .fix("If it is meant to be linked, build it for the targets of the link and with the same driver.");
    Some(draft.images(units.iter().flat_map(|&unit| scene.linkable_images(unit))))
}
