//! `offload-format-mismatch`: device code in a container that this link does not read.

use crate::findings::code::Code;
use crate::findings::draft::{Draft, Effect};
use crate::findings::evidence::{Ailment, Reason, Scene, Symptom, Symptoms};
use crate::findings::known_names::is_nvcc_registration;
use crate::findings::phrases::pasteable;
use crate::model::{ContainerFormat, FileKind, ImageFormat, ImageId, OffloadKind, UnitId, UnitKind};
use crate::plan::{DeviceLink, Unseen};
use crate::text::agree;
use crate::text::distinct;
use crate::text::grouped;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Format {
    OffloadBinary,
    BundleInObject,
    /// The whole file is a bundle, as the older HIP driver writes with `-flto`.
    BareBundle,
    Fatbin,
    /// An image or an offload binary with no object around it.
    Unwrapped,
}

fn format_of(scene: &Scene, image: ImageId) -> Format {
    let is_bare = scene.inventory[scene.inventory[image].unit].kind == UnitKind::BareContainer;
    match scene.inventory.container_of(image).format {
        ContainerFormat::Bundle { .. } if is_bare => Format::BareBundle,
        ContainerFormat::Bundle { .. } | ContainerFormat::BundleSections => Format::BundleInObject,
        ContainerFormat::OffloadBinary { .. } if !is_bare => Format::OffloadBinary,
        ContainerFormat::Fatbin if !is_bare => Format::Fatbin,
        _ => Format::Unwrapped,
    }
}

fn format_behind(scene: &Scene, symptom: &Symptom) -> Option<Format> {
    let format = symptom.culprit.map(|image| format_of(scene, image));
    match (symptom.ailment, symptom.reason(scene)) {
        (Ailment::HostUndefined | Ailment::Unloadable, _) => {
            let is_nvcc = is_nvcc_registration(&scene.inventory.names[symptom.name]);
            format.or(Some(if is_nvcc { Format::Fatbin } else { Format::BundleInObject }))
        }
        (_, Some(Reason::Unseen(Unseen::ForeignContainer))) => format,
        _ => None,
    }
}

pub fn find(scene: &Scene, symptoms: &mut Symptoms) -> Vec<Draft> {
    let claimed = symptoms.claim(|symptom| format_behind(scene, symptom).is_some());
    let mut groups = grouped(claimed, |symptom| format_behind(scene, symptom));
    let rejected = rejected_by_host_linker(scene);
    let formats = distinct(
        groups.iter().map(|(format, _)| *format).chain(rejected.iter().map(|&(format, _)| Some(format))),
    );
    groups.extend(formats.into_iter().skip(groups.len()).map(|format| (format, Vec::new())));
    let drafts = groups.iter().filter_map(|(format, symptoms)| {
        let format = (*format)?;
        let rejected: Vec<UnitId> =
            rejected.iter().filter(|(own, _)| *own == format).map(|&(_, unit)| unit).collect();
        Some(describe(scene, format, symptoms, &rejected))
    });
    drafts.chain(sycl_beside_other_kinds(scene)).collect()
}

/// The named files that are device code or a container from end to end. A wrapper hands every input
/// on to the host linker, which knows no such format.
fn rejected_by_host_linker(scene: &Scene) -> Vec<(Format, UnitId)> {
    let inventory = scene.inventory;
    if !matches!(scene.plan.device_link, DeviceLink::Wrapper | DeviceLink::None) {
        return Vec::new();
    }
    let runs_host_linker =
        scene.links_host() && scene.is_whole_command() && !scene.command.has_wrapper_option("dry-run");
    let files = scene.blind_spots.named.iter().map(|named| &inventory[named.file]);
    let units = files.filter(|file| file.kind == FileKind::Single).flat_map(|file| file.unit_ids());
    let bare =
        units.filter(|&unit| matches!(inventory[unit].kind, UnitKind::BareContainer | UnitKind::BareImage));
    let rejected = bare.filter_map(|unit| {
        let image = scene
            .linkable_images(unit)
            .next()
            .filter(|&image| inventory[image].format != ImageFormat::Ptx)?;
        (runs_host_linker || scene.plan.unseen[image.index()].is_some())
            .then(|| (format_of(scene, image), unit))
    });
    distinct(rejected)
}

fn describe(scene: &Scene, format: Format, symptoms: &[Symptom], rejected: &[UnitId]) -> Draft {
    let units =
        distinct(symptoms.iter().map(|symptom| symptom.blamed_unit(scene)).chain(rejected.iter().copied()));
    let (are, files) = (scene.subject(&units, "is", "are"), scene.files(&units));
    let (holds, it) = (scene.subject(&units, "holds", "hold"), agree(&units, "it", "them"));
    let code = match scene.unit_targets(&units) {
        targets if targets.is_empty() => "device code".into(),
        targets => format!("{targets} code"),
    };
    let reader = match scene.plan.device_link {
        DeviceLink::None => "This command runs no device link",
        DeviceLink::Wrapper => "The linker wrapper reads only offload binaries",
        DeviceLink::HipBundler => "The older HIP driver reads only bundles",
        DeviceLink::Offlink => "This link does not read that format",
    };
    let mut draft = Draft::of(Code::OffloadFormatMismatch, scene, symptoms);
    if !rejected.is_empty() {
        let what = format!("the host linker cannot read {}", scene.units(rejected.iter().copied()));
        draft = draft.at_least(Effect::LinkFails, what);
    }
    let is_host_side =
        |symptom: &Symptom| matches!(symptom.ailment, Ailment::HostUndefined | Ailment::Unloadable);
    let generated = |step: &str| match symptoms.iter().any(is_host_side) {
        true => format!("No library defines the missing host symbols; {step} generates them."),
        false => String::new(),
    };
    let draft = draft.images(units.iter().flat_map(|&unit| scene.linkable_images(unit)));
    let is_mistyped =
        scene.linkable_images(units[0]).all(|image| !scene.inventory.container_of(image).wrapper_reads);
    match format {
        Format::OffloadBinary if is_mistyped => draft
            .why(format!("{holds} {code} in a section that has the name `.llvm.offloading` and not its type, so the wrapper passes it over."))
            .fix(format!("Rebuild {files}, embedding the code with `-Xclang -fembed-offload-object=FILE` rather than with objcopy or an assembler.")),
        Format::OffloadBinary => draft
            .why(format!("{holds} {code} in offload binaries, which need the linker wrapper."))
            .why(format!("{reader}, and drops that code without a message."))
            .fix(match scene.plan.jobs.iter().any(|job| !job.inputs.is_empty()) {
                true => format!("Rebuild {files} as HIP with `--no-offload-new-driver`, or build and link everything with `--offload-new-driver`."),
                false => format!("Link with `--offload-new-driver`, or rebuild {files} as HIP with `--no-offload-new-driver`."),
            }),
        Format::BundleInObject if scene.command.leaves_hip_driver_idle() => draft
            .why(format!("{holds} {code} for the older HIP driver, which starts a device link only if the command names an object."))
            .why(generated("that device link"))
            .fix("Name at least one `.o` file on the command. An empty object will do."),
        Format::BundleInObject => {
            let link = ["clang++", "-fgpu-rdc", "--hip-link", "--no-offload-new-driver"].map(String::from);
            let link = pasteable(link.into_iter().chain(scene.flags_for_units(&units)));
            draft
                .why(format!("{holds} {code} in bundles, from the older HIP driver with `-fgpu-rdc`."))
                .why(format!("{reader}."))
                .why(generated("that driver's device link"))
                .fix(format!("Rebuild {files} with `--offload-new-driver`, or build everything with the older driver and link with {link}."))
        }
        Format::BareBundle => draft
            .why(format!("{are} not ELF but a bare offload bundle, as the older HIP driver writes for `-fgpu-rdc` with `-flto`."))
            .why(match scene.plan.device_link {
                DeviceLink::HipBundler | DeviceLink::Offlink => "The fat binary symbols are not generated for host bitcode in such a bundle.".into(),
                DeviceLink::Wrapper | DeviceLink::None => format!("{reader}."),
            })
            .fix(format!("Rebuild {files} without `-flto` and link with the older driver, or use `--offload-new-driver` throughout and link with `-fuse-ld=lld`.")),
        Format::Fatbin => draft
            .why(format!("{holds} relocatable {code} in NVIDIA's fatbins, from `nvcc -rdc=true` or Clang's older CUDA driver."))
            .why(format!("{reader}."))
            .why(generated("`nvcc -dlink`"))
            .fix(format!("Run `nvcc -dlink` on {it} and add its output to the link, or rebuild {files} with `clang++ -fgpu-rdc --offload-new-driver`.")),
        Format::Unwrapped => draft
            .why(format!("{holds} {code} with no host object around it."))
            .fix("Package the code with `clang-offload-packager` if it is a bare image, and embed it in an object with `-Xclang -fembed-offload-object=FILE`."),
    }
}

fn sycl_beside_other_kinds(scene: &Scene) -> Option<Draft> {
    let is_mixed = |&job: &usize| {
        let is_other = |kind: &OffloadKind| !matches!(kind, OffloadKind::Sycl | OffloadKind::None);
        scene.has_kind(job, OffloadKind::Sycl) && scene.tables[job].kinds.iter().any(is_other)
    };
    let job = scene.jobs().find(is_mixed).filter(|_| scene.wrapper_release() >= Some(22))?;
    let (sycl, others): (Vec<_>, Vec<_>) =
        scene.images(job).partition(|&image| scene.inventory[image].kind == OffloadKind::Sycl);
    let what = format!("the {} job mixes SYCL with another offload kind", scene.targets([job]));
    let draft = Draft::new(Code::OffloadFormatMismatch, Effect::LinkFails, what)
        .why(format!(
            "{} SYCL code, and {} not.",
            scene.subject(&scene.owners(sycl), "holds", "hold"),
            scene.subject(&scene.owners(others), "does", "do")
        ))
        .fix("Link the SYCL objects into a shared library of their own.");
    Some(draft.jobs([job]).images(scene.images(job)))
}
