//! `target-id-conflict`: the jobs of one processor break the container rule, or one job mixes
//! images that do not provide for it.

use crate::findings::code::Code;
use crate::findings::draft::{Draft, Effect};
use crate::findings::evidence::{Ailment, Need, Reason, Scene, Symptom, Symptoms};
use crate::findings::phrases::pasteable;
use crate::model::{ImageId, OffloadKind};
use crate::plan::{DeviceLink, Exclusion, Narrowing, Origin};
use crate::target::{Family, Feature, Features, Mismatch, TargetId, container_conflict};
use crate::text::distinct;
use crate::text::grouped;

fn processor(arch: &str) -> &str {
    arch.split(':').next().unwrap_or_default()
}

pub fn find(scene: &Scene, symptoms: &mut Symptoms) -> Vec<Draft> {
    let jobs = &scene.plan.jobs;
    let mut drafts = impossible(scene, symptoms);
    for (_, family) in grouped(scene.jobs(), |&job| (&jobs[job].triple, processor(&jobs[job].arch))) {
        let ids: Vec<TargetId> = family.iter().map(|&job| TargetId::lenient(&jobs[job].arch)).collect();
        let kinds = distinct(family.iter().flat_map(|&job| scene.tables[job].kinds.iter().copied()));
        let conflicts = |kind: OffloadKind| {
            let of_kind = family
                .iter()
                .zip(&ids)
                .filter(|&(&job, _)| scene.has_kind(job, kind) || jobs[job].inputs.is_empty());
            container_conflict(&of_kind.map(|(_, id)| id.clone()).collect::<Vec<_>>()).is_some()
        };
        if kinds.into_iter().any(conflicts) {
            drafts.push(conflicting_jobs(scene, &family, &ids, symptoms));
        } else {
            drafts.extend(family.into_iter().filter_map(|job| mixed_job(scene, job, symptoms)));
        }
    }
    drafts
}

fn is_between_variants(scene: &Scene, symptom: &Symptom) -> bool {
    let inventory = scene.inventory;
    matches!((symptom.ailment, &symptom.images[..]), (Ailment::Duplicate, &[a, b]) if inventory[a].arch != inventory[b].arch)
}

/// Whether Clang's own check objects. It compares each ID with the first in sorted order, and minds
/// only a feature that the first leaves open.
fn is_refused_by_bundler(scene: &Scene, family: &[usize]) -> bool {
    let is_hip = |&&job: &&usize| {
        scene.has_kind(job, OffloadKind::Hip) || scene.plan.device_link == DeviceLink::HipBundler
    };
    let mut archs: Vec<&str> =
        family.iter().filter(is_hip).map(|&job| scene.plan.jobs[job].arch.as_str()).collect();
    archs.sort_unstable();
    let mut features = archs.iter().map(|arch| TargetId::lenient(arch).features);
    features.next().is_some_and(|first| {
        features.any(|other| other.set().any(|(feature, _)| first.get(feature).is_none()))
    })
}

/// The IDs that keep every setting which the jobs ask for, and may share a container.
fn consistent_ids(ids: &[TargetId]) -> Vec<String> {
    let is_set = |feature: &Feature| ids.iter().any(|id| id.features.get(*feature).is_some());
    let mut settings = vec![Features::default()];
    for feature in Feature::ALL.into_iter().filter(is_set) {
        let signs = distinct(ids.iter().filter_map(|id| id.features.get(feature)));
        settings = settings
            .iter()
            .flat_map(|setting| signs.iter().map(|&sign| setting.with(feature, Some(sign))))
            .collect();
    }
    let spell = |features| TargetId { processor: ids[0].processor.clone(), features }.to_string();
    settings.into_iter().map(spell).collect()
}

fn conflicting_jobs(scene: &Scene, family: &[usize], ids: &[TargetId], symptoms: &mut Symptoms) -> Draft {
    let (inventory, jobs) = (scene.inventory, &scene.plan.jobs);
    let is_kin = |image: ImageId| {
        inventory[image].triple == jobs[family[0]].triple
            && processor(&inventory[image].arch) == processor(&jobs[family[0]].arch)
    };
    let claimed = symptoms.claim(|symptom| {
        let is_misplaced =
            symptom.culprit.is_some_and(is_kin) && matches!(symptom.reason(scene), Some(Reason::Excluded(_)));
        symptom.job.is_some_and(|job| family.contains(&job))
            && (is_misplaced || is_between_variants(scene, symptom))
    });
    let targets = scene.targets(family.iter().copied());
    let is_refused = is_refused_by_bundler(scene, family);
    let conflict = format!("{targets} cannot share one output");
    let mut draft = Draft::of(Code::TargetIdConflict, scene, &claimed);
    let effect = if is_refused { Effect::LinkFails } else { Effect::ProgramMayBreak };
    if draft.effect <= effect {
        draft = draft.why(format!("The cause is that {conflict}."));
    }
    draft = draft.at_least(effect, conflict).why(
        "The target IDs of one processor have to set the same features, or two images would suit one GPU.",
    );
    let origin = |job: usize| if let Origin::Image(image) = jobs[job].origin { Some(image) } else { None };
    for (unit, made) in grouped(family.iter().copied(), |&job| origin(job).map(|image| inventory[image].unit))
    {
        let maker = unit.map_or("The command".into(), |unit| inventory.unit_label(unit));
        draft = draft.why(format!("{maker} asks for {}.", scene.targets(made)));
    }
    let late = claimed
        .iter()
        .find(|symptom| symptom.reason(scene) == Some(Reason::Excluded(Exclusion::JobCameLater)));
    if let Some(symptom) = late {
        let (unit, job) = (scene.units([symptom.blamed_unit(scene)]), scene.targets(symptom.job));
        draft = draft.why(format!("{unit} comes before the {job} job exists and so misses it, but another order would still leave both jobs."));
    }
    let others = jobs
        .iter()
        .enumerate()
        .filter(|(job, planned)| !family.contains(job) && Family::of(&planned.triple) == Family::Amdgpu);
    let wanted: Vec<String> =
        consistent_ids(ids).into_iter().chain(others.map(|(_, job)| job.arch.clone())).collect();
    let flag = pasteable([format!("--offload-arch={}", wanted.join(","))]);
    let plain = family
        .iter()
        .zip(ids)
        .find(|(_, id)| id.features == Features::default())
        .and_then(|(&job, _)| origin(job));
    let or_archive = match plain.filter(|_| scene.wrapper_release() >= Some(18)) {
        Some(image) => format!(
            " Library code for plain {} can go in an archive instead, where it joins each job and makes none.",
            inventory[image].arch
        ),
        None => String::new(),
    };
    draft
        .fix(format!("Build and link every object with {flag}.{or_archive}"))
        .jobs(family.iter().copied())
        .images(family.iter().filter_map(|&job| origin(job)))
}

/// Wrappers from LLVM 18 let an image into a job whose ID leaves its features, or its processor, open.
fn mixed_job(scene: &Scene, job: usize, symptoms: &mut Symptoms) -> Option<Draft> {
    let (inventory, planned) = (scene.inventory, &scene.plan.jobs[job]);
    let wanted = TargetId::lenient(&planned.arch);
    let variants =
        grouped(scene.images(job).filter(|&image| inventory[image].arch != planned.arch), |&image| {
            inventory[image].arch.as_str()
        });
    let is_narrower = |id: &TargetId| {
        (wanted.is_wildcard() && !id.is_wildcard() && scene.family(job) != Family::Cpu)
            || matches!(id.features.provide_for(wanted.features), Err(Mismatch::NarrowerFeature(_)))
    };
    let variants = variants.into_iter().map(|(arch, images)| (TargetId::lenient(arch), images));
    let narrower: Vec<(TargetId, Vec<ImageId>)> = variants.filter(|(id, _)| is_narrower(id)).collect();
    let target = Some(scene.targets([job])).filter(|_| !narrower.is_empty())?;
    let need = Need::of(scene, job);
    let needed: Vec<&TargetId> = narrower
        .iter()
        .filter(|(_, images)| images.iter().any(|&image| need.includes(image)))
        .map(|(id, _)| id)
        .collect();
    let is_opposed = |a: &TargetId, b: &TargetId| {
        a.features.opposed_in(b.features).is_some() || a.processor != b.processor
    };
    let images = || narrower.iter().flat_map(|(_, images)| images.iter().copied());
    let own = scene.image_targets(images());
    let (effect, what) = match needed.first() {
        Some(first) if needed.iter().any(|other| is_opposed(first, other)) => (
            Effect::ProgramBreaks,
            format!("the {target} job mixes code for {own}, which no GPU runs together, if it links at all"),
        ),
        Some(_) => {
            (Effect::ProgramMayBreak, format!("its image is labelled {target} and holds code for {own}"))
        }
        None => (Effect::None, format!("The {target} job takes unused code for {own}")),
    };
    let claimed = symptoms.claim(|symptom| symptom.job == Some(job) && is_between_variants(scene, symptom));
    let units = scene.owners(images());
    let mut draft = Draft::of(Code::TargetIdConflict, scene, &claimed).at_least(effect, what);
    for (id, images) in narrower.iter().take(4) {
        draft = draft.why(format!(
            "The {target} job takes the {id} code of {}.",
            scene.units(scene.owners(images.iter().copied()))
        ));
    }
    let theirs = pasteable([format!(
        "--offload-arch={}",
        narrower.iter().map(|(id, _)| id.to_string()).collect::<Vec<_>>().join(",")
    )]);
    let fix = match wanted.is_wildcard() {
        true => "Put the objects that name no processor in an archive, where they make no job of their own."
            .into(),
        false => format!(
            "Build every object with {theirs}, or rebuild {} with {}.",
            scene.files(&units),
            scene.flags_for_jobs()
        ),
    };
    Some(
        draft
            .why("These rules accept any image that does not contradict the job's own target ID.")
            .fix(fix)
            .jobs([job])
            .images(images()),
    )
}

/// Under the `offlink` rules: two images that no setting of the features suits.
fn impossible(scene: &Scene, symptoms: &mut Symptoms) -> Vec<Draft> {
    let inventory = scene.inventory;
    let pairs = scene.plan.narrowings.iter().filter_map(|narrowing| match *narrowing {
        Narrowing::Impossible { image, opposing } => Some((image, opposing)),
        _ => None,
    });
    let describe = |(name, pairs): (&str, Vec<(ImageId, ImageId)>)| {
        let claimed = symptoms
            .claim(|symptom| symptom.culprit.is_some_and(|image| processor(&inventory[image].arch) == name));
        let (image, opposing) = pairs[0];
        let built_for = |image: ImageId| {
            format!("{} is built for {}", scene.units([inventory[image].unit]), inventory[image].arch)
        };
        let flag = pasteable([format!("--offload-arch={}", inventory[image].arch)]);
        Draft::of(Code::TargetIdConflict, scene, &claimed)
            .only(Effect::LinkFails, format!("no {name} target ID suits all the code"))
            .why(format!("{}, and {}.", built_for(image), built_for(opposing)))
            .fix(format!(
                "Rebuild {} with {flag}, or with no feature set.",
                scene.files(&[inventory[opposing].unit])
            ))
            .images(pairs.iter().flat_map(|&(image, opposing)| [image, opposing]))
    };
    grouped(pairs, |&(image, _)| processor(&inventory[image].arch)).into_iter().map(describe).collect()
}
