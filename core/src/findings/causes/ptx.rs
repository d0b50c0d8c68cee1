//! `ptx-not-linkable` and `no-ptx-fallback`.

use crate::findings::code::Code;
use crate::findings::draft::{Draft, Effect};
use crate::findings::evidence::{Reason, Scene, Symptoms};
use crate::model::{ContainerFormat, ImageFormat, ImageId, OffloadKind};
use crate::plan::{DeviceLink, Exclusion};
use crate::rules::RuleSet;
use crate::target::Family;
use crate::text::distinct;
use crate::text::shell_word;

/// What an offload binary calls PTX.
const PTX_IMAGE_KIND: u16 = 5;

pub fn find(scene: &Scene, symptoms: &mut Symptoms) -> Vec<Draft> {
    [not_linkable(scene, symptoms), no_fallback(scene)].into_iter().flatten().collect()
}

fn not_linkable(scene: &Scene, symptoms: &mut Symptoms) -> Option<Draft> {
    let inventory = scene.inventory;
    if scene.plan.device_link == DeviceLink::Offlink {
        return None;
    }
    let is_ptx = |image: ImageId| inventory[image].format == ImageFormat::Ptx;
    let is_bare = |image: ImageId| inventory.container_of(image).format == ContainerFormat::None;
    let assembles =
        scene.plan.rules == RuleSet::D152882 || scene.wrapper_release().is_some_and(|release| release <= 19);
    let is_rejected =
        |&image: &ImageId| is_ptx(image) && !(assembles && inventory[image].raw_image_kind == PTX_IMAGE_KIND);
    let rejected = distinct(scene.jobs().flat_map(|job| scene.images(job).filter(is_rejected)));
    let named = scene.blind_spots.named.iter().filter(|named| !inventory[named.file].is_archive());
    let bare =
        named.flat_map(|named| inventory[named.file].unit_ids()).flat_map(|unit| inventory[unit].image_ids());
    let bare: Vec<ImageId> = bare.filter(|&image| is_ptx(image) && is_bare(image)).collect();
    let claimed = symptoms.claim(|symptom| {
        let is_unread = symptom.reason(scene) == Some(Reason::Excluded(Exclusion::NoSymbols));
        symptom.culprit.is_some_and(|image| is_ptx(image) && (is_unread || is_bare(image)))
    });
    let unread = claimed.iter().filter_map(|symptom| symptom.culprit);
    let images = distinct(rejected.iter().chain(&bare).copied().chain(unread));
    let first = &inventory[*images.first()?];
    let (units, targets) =
        (scene.owners(images.iter().copied()), scene.image_targets(images.iter().copied()));
    let what = format!("the {targets} code of {} is PTX text", scene.units(units.iter().copied()));
    let draft = Draft::of(Code::PtxNotLinkable, scene, &claimed);
    let draft = match (rejected.is_empty(), bare.is_empty()) {
        (true, true) => draft.why(format!("The definition is there, but {what}.")),
        _ if draft.effect == Effect::LinkFails => draft.why(format!("The cause is that {what}.")),
        _ => draft.at_least(Effect::LinkFails, what),
    };
    let why = match (rejected.is_empty(), bare.is_empty()) {
        (false, _) if assembles => {
            "This wrapper assembles only PTX that was packaged from a file whose name ends in `.s`."
        }
        (false, _) => {
            "From LLVM 20 on the wrapper does not assemble PTX, and reports `Unsupported file type`."
        }
        (true, false) => {
            "No device link of these rules reads a bare PTX file, and the host linker rejects it."
        }
        (true, true) => {
            "This wrapper reads no symbols from PTX, so it never takes such a member from an archive."
        }
    };
    let source = if is_bare(images[0]) {
        shell_word(scene.path(inventory.file_of(images[0])))
    } else {
        "FILE.ptx".into()
    };
    let arch = shell_word(&first.arch);
    let fix = format!(
        "Assemble it with `ptxas -c -arch={arch} {source} -o FILE.cubin`, and package the cubin in its place."
    );
    Some(
        draft
            .why(why)
            .fix(fix)
            .jobs(rejected.iter().flat_map(|&image| scene.plan.jobs_of(image)))
            .images(images),
    )
}

fn no_fallback(scene: &Scene) -> Option<Draft> {
    let inventory = scene.inventory;
    let is_cuda = |&job: &usize| scene.family(job) == Family::Nvptx && scene.has_kind(job, OffloadKind::Cuda);
    let jobs: Vec<usize> = scene.jobs().filter(is_cuda).collect();
    let lacks_ptx =
        |unit| !scene.finished_images(unit).any(|image| inventory[image].format == ImageFormat::Ptx);
    let loose = scene.host_objects().filter(|(id, unit)| unit.member.is_none() && lacks_ptx(*id));
    let cubins = loose.flat_map(|(id, _)| scene.finished_images(id));
    let cubins: Vec<ImageId> =
        cubins.filter(|&image| inventory[image].format == ImageFormat::Cubin).collect();
    let note = |holder: String, targets: String| {
        let what = format!(
            "{holder} machine code for {targets} and no PTX, so it will not run on later GPU generations"
        );
        Draft::new(Code::NoPtxFallback, Effect::None, what)
    };
    if !jobs.is_empty() && scene.links_host() {
        let draft = note("The output has".into(), scene.targets(jobs.iter().copied()))
            .why("A device link keeps no PTX, whatever `--cuda-include-ptx` says.")
            .fix("Add an `--offload-arch` for each generation that has to run it, or compile without `-fgpu-rdc` and with `--cuda-include-ptx=all`.");
        return Some(draft.jobs(jobs));
    }
    let units = scene.owners(cubins.iter().copied());
    (!units.is_empty()).then(|| {
        note(scene.subject(&units, "has", "have"), scene.image_targets(cubins.iter().copied()))
            .fix("Compile with `--cuda-include-ptx=all`, or with `-gencode arch=compute_NN,code=compute_NN` for nvcc.")
            .images(cubins.iter().copied())
    })
}
