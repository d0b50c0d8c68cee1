//! `device-code-never-linked`.

use super::*;
use crate::plan::is_offload_runtime;
use crate::resolve::known_names::OPENMP_LAUNCH;

pub static CODE: Code = Code {
    name: "device-code-never-linked",
    summary: "The host link takes an object whose device code no job takes",
    cause: "The link succeeds, and the program fails when it launches one of the object's kernels. There \
        are three ways to get there. The command runs only a host linker, which discards device code. \
        Or all device code is in archives, whose members join jobs but make none. Or the link is for \
        targets that the object was not built for.",
    example: "clang -fopenmp --offload-arch=gfx90a -c report.c\n\
        gcc main.o report.o -lomp -lomptarget",
    fix: "Link with `clang --offload-link`. Put `--whole-archive` before an archive that holds the only \
        device code. Give the link the `--offload-arch` values that the objects were built for.",
    searches: &[(Turn::Inspect, idle_code), (Turn::Rest, find)],
};

use crate::command::{Meaning, Program};
use crate::findings::symptoms::Unregistered;
use crate::findings::wording::who_registers;
use crate::model::{ContainerFormat, OffloadKind};
use crate::plan::{LONGEST_SURVIVING_REQUEST, Origin};
use crate::resolve::is_sealed;
use crate::target::Family;
use crate::toolchain::{Requests, WholeArchive};

#[derive(Debug)]
struct NeverLinked {
    reason: Unregistered,
    units: Vec<UnitId>,
    lacks_runtime: bool,
}

/// Device code that is dropped and not missed.
#[derive(Debug)]
struct Idle;

fn find(link: &Resolution, symptoms: &mut Symptoms) -> Vec<Finding> {
    let reason =
        |symptom: &Symptom| Unregistered::of(link, symptom).filter(|reason| !reason.is_gap_in_image(symptom));
    // Taking an archive whole mends only its members.
    let key = |symptom: &Symptom| {
        let has_archive_fix =
            matches!(reason(symptom), Some(Unregistered::NoJob | Unregistered::NotExtracted));
        (reason(symptom), has_archive_fix && link.archive_of(symptom.unit).is_some())
    };
    let finding = |((reason, _), symptoms): ((Option<Unregistered>, bool), Vec<Symptom>)| {
        let units = distinct(symptoms.iter().map(|symptom| symptom.unit));
        let images = link.linkable_images_of(&units);
        let launch = unlinked_launch(link, &units);
        let finding = Finding::of(
            &CODE,
            NeverLinked { reason: reason?, units, lacks_runtime: launch.is_some() },
            symptoms,
        )
        .images(images);
        Some(if launch.is_some() { finding.at_least(Impact::LinkFails).symbols(launch) } else { finding })
    };
    grouped(symptoms.claim(|symptom| reason(symptom).is_some()), key)
        .into_iter()
        .filter_map(finding)
        .collect()
}

/// The call that starts a target region, if nothing in this link of a program can define it. A driver
/// that runs no device link adds no offload runtime either.
fn unlinked_launch(link: &Resolution, units: &[UnitId]) -> Option<Name> {
    let (command, inventory) = (link.command, link.inventory);
    let launch = inventory.names.find(OPENMP_LAUNCH)?;
    let has = |unit: UnitId, is_definition: bool| {
        inventory[unit]
            .host
            .symbols
            .iter()
            .any(|symbol| symbol.name == launch && symbol.is_definition() == is_definition)
    };
    let files = link.plan.host.inputs.iter().map(|input| &inventory[input.file].path);
    let has_runtime =
        files.chain(link.plan.unresolved.iter().map(|file| &file.name)).any(|name| is_offload_runtime(name));
    let may_be_supplied = has_runtime
        || link.blind_spots.any()
        || link.plan.unresolved.iter().any(|file| !file.is_system)
        || command.args.has(Meaning::DefinesSymbols)
        || link.link.units().any(|unit| has(unit, true));
    let must_be_defined =
        !command.is_shared() && !command.is_relocatable() && !command.args.allow_undefined();
    let is_called = units.iter().any(|&unit| has(unit, false));
    (link.plan.linker == DeviceLinker::None && must_be_defined && is_called && !may_be_supplied)
        .then_some(launch)
}

impl Cause for NeverLinked {
    fn words(&self, link: &PlannedLink, finding: &Finding) -> Message {
        let units = &self.units;
        let (list, files, own) =
            (link.units(units.iter().copied()), link.files(units), link.unit_targets(units));
        let registers = who_registers(link, &finding.symptoms, units);
        let own_flags = || pasteable(link.flags_for_units(units));
        let message = match self.lacks_runtime {
            true => Message::new(format!("`{OPENMP_LAUNCH}` is undefined in the host link"))
                .why("It is in OpenMP's offload runtime, which a driver adds only if it is given targets."),
            false => Message::default(),
        };
        match self.reason {
            Unregistered::NoDeviceLink => message
                .why(format!(
                    "This command runs only a host linker, which discards the {own} code of \
                     {list} without a message."
                ))
                .fix(with_device_link(link, units, self.lacks_runtime)),
            Unregistered::NoJob | Unregistered::NotExtracted if link.archive_of(units[0]).is_none() => {
                message
                    .why(format!("{registers}, but no job takes the {own} code."))
                    .fix(format!("Link with {}.", own_flags()))
            }
            Unregistered::NoJob => message
                .why(format!("{registers}, but there is no job for the {own} code."))
                .why("Only objects make jobs; archive members just join them.")
                .fix(take_archives(link, units, true)),
            Unregistered::NotExtracted => message
                .why(format!("{registers}."))
                .why(format!(
                    "The {own} code fits, but the {} rules do not take it from the archive here.",
                    link.plan.rules
                ))
                .fix(take_archives(link, units, false)),
            Unregistered::NoImages => super::kernel_missing_from_image::no_images(link, finding, units),
            _ if link.plan.linker == DeviceLinker::HipDriver => {
                let is_default = link.plan.jobs.iter().any(|job| job.origin == Origin::Default);
                let whose = if is_default {
                    "its default, since the command names none"
                } else {
                    "what the command names"
                };
                let wanted = link.targets(finding.jobs.iter().copied());
                message
                    .why(format!(
                        "The older HIP driver links for {wanted}, {whose}, and discards the \
                         {own} code of {list} without a message."
                    ))
                    .fix(format!(
                        "Link with {}, or rebuild {files} with {}.",
                        own_flags(),
                        link.flags_for_jobs()
                    ))
            }
            _ => message
                .why(format!("{registers}, but the code is for {own} and no job takes it."))
                .fix(format!("Rebuild {files} with {}.", link.flags_for_jobs())),
        }
    }
}

fn with_device_link(link: &PlannedLink, units: &[UnitId], lacks_runtime: bool) -> String {
    let image = link.linkable_images(units[0]).next().map(|image| &link.inventory[image]);
    let flags = match image {
        Some(image)
            if matches!(link.inventory[image.container].format, ContainerFormat::OffloadBinary { .. }) =>
        {
            match image.kind {
                OffloadKind::OpenMp if lacks_runtime => "-fopenmp --offload-link -lomptarget",
                OffloadKind::OpenMp => "-fopenmp --offload-link",
                OffloadKind::Hip => "-fgpu-rdc --hip-link --offload-new-driver",
                _ => "--offload-link",
            }
        }
        _ => "-fgpu-rdc --hip-link --no-offload-new-driver",
    };
    match link.command.program {
        Program::Clang | Program::Hipcc => format!("Add `{flags}` to the command."),
        _ => format!("Link with `clang++ {flags}`."),
    }
}

fn take_archives(link: &PlannedLink, units: &[UnitId], may_request: bool) -> String {
    let archives = link.files_of(units);
    let images = || link.linkable_images_of(units).into_iter().map(|image| &link.inventory[image]);
    let is_requestable = images().all(|image| {
        Family::of(&image.triple) != Family::Cpu
            && (1..=LONGEST_SURVIVING_REQUEST).contains(&image.arch.len())
    });
    let request = match link.wrapper() {
        Some(wrapper) if wrapper.whole_archive == WholeArchive::Ignored => {
            return format!("Name the objects of {} instead of the archive.", link.paths(&archives));
        }
        Some(wrapper) if wrapper.requests != Requests::Unknown && may_request && is_requestable => {
            let option = if link.command.is_driver() { "--offload-arch" } else { "--should-extract" };
            let archs = distinct(images().map(|image| image.arch.as_str()));
            format!(", or add {}", pasteable([format!("{option}={}", archs.join(","))]))
        }
        _ => String::new(),
    };
    format!(
        "Take the whole {}, with {}{request}.",
        agree(&archives, "archive", "archives"),
        link.whole_archives(&archives)
    )
}

fn idle_code(link: &Resolution, symptoms: &mut Symptoms) -> Vec<Finding> {
    let inventory = link.inventory;
    if !link.registers_code()
        || link.blind_spots.any()
        || symptoms.iter().any(|symptom| symptom.certainty > Certainty::Harmless)
    {
        return Vec::new();
    }
    let is_dropped = |image: ImageId| {
        matches!(
            link.plan.unseen[image.index()],
            None | Some(Unseen::NoDeviceLink | Unseen::ForeignContainer)
        ) && !link.is_joined(image)
            && !link.is_deferred(image)
            && inventory.container_of(image).format != ContainerFormat::Fatbin
    };
    let missed: HashSet<UnitId> = symptoms.iter().map(|symptom| symptom.blamed_unit(link)).collect();
    let idle = link.host_objects().filter(|&(id, unit)| {
        let mut images = link.linkable_images(id).peekable();
        images.peek().is_some()
            && images.all(is_dropped)
            && !missed.contains(&id)
            && !is_sealed(inventory, unit)
    });
    let images: Vec<ImageId> = idle.flat_map(|(id, _)| link.linkable_images(id)).collect();
    Vec::from_iter((!images.is_empty()).then(|| Finding::new(&CODE, Impact::None, Idle).images(images)))
}

impl Cause for Idle {
    fn words(&self, link: &PlannedLink, finding: &Finding) -> Message {
        let units = link.owners(finding.images.iter().copied());
        Message::new(format!("No job takes the {} code of {}", link.unit_targets(&units), link.units(units)))
            .why(
                "Nothing in the output needs it so far, since it has no kernel of its own and no other \
                 device code refers to it.",
            )
            .fix(
                "If it is meant to be linked, build it for the targets of the link and with the same driver.",
            )
    }
}
