//! `device-abi-mismatch`: code object versions or wavefront sizes that differ within a job.

use crate::findings::code::Code;
use crate::findings::draft::{Draft, Effect};
use crate::findings::evidence::{Certainty, Liveness, Place, Scene};
use crate::model::Name;
use crate::model::{Binding, ImageId, SymbolKind};
use crate::target::Family;
use crate::target::is_wildcard;
use crate::text::distinct;
use crate::text::grouped;

pub fn find(scene: &Scene) -> Vec<Draft> {
    [code_object_versions(scene), wavefront_sizes(scene)].into_iter().flatten().collect()
}

fn code_object_versions(scene: &Scene) -> Option<Draft> {
    let versioned = |job: usize| {
        let images = scene.images(job).filter(|&image| scene.is_linkable(image));
        images.filter_map(|image| Some((image, scene.inventory[image].facts.code_object_version?)))
    };
    let is_mixed = |&job: &usize| {
        let mut versions = versioned(job).map(|(_, version)| version);
        scene.family(job) == Family::Amdgpu
            && versions.next().is_some_and(|first| versions.any(|other| other != first))
    };
    let jobs: Vec<usize> = scene.jobs().filter(is_mixed).collect();
    let groups = grouped(jobs.iter().flat_map(|&job| versioned(job)), |&(_, version)| version);
    let (kept, _) = groups.first()?;
    let what = format!("the code for {} mixes code object versions", scene.targets(jobs.iter().copied()));
    let mut draft = Draft::new(Code::DeviceAbiMismatch, Effect::LinkFails, what);
    let owners = |images: &[(ImageId, u8)]| scene.owners(images.iter().map(|&(image, _)| image));
    for (version, images) in &groups {
        draft = draft
            .why(format!("{} version {version}.", scene.subject(&owners(images), "uses", "use")))
            .images(images.iter().map(|&(image, _)| image));
    }
    let others: Vec<_> = groups[1..].iter().flat_map(|(_, images)| owners(images)).collect();
    Some(
        draft
            .fix(format!("Rebuild {} with `-mcode-object-version={kept}`.", scene.files(&others)))
            .jobs(jobs),
    )
}

/// A reference to a function that was compiled for another wavefront size.
pub struct Call {
    pub callee: Name,
    place: Place,
    from: ImageId,
    to: ImageId,
}

/// Kernels of both sizes can share an image; only a call between them is wrong.
pub fn calls_across_wavefronts(scene: &Scene, job: usize) -> Vec<Call> {
    let (inventory, inputs) = (scene.inventory, &scene.plan.jobs[job].inputs);
    // Code that names no processor gets its size in the link.
    let size_of = |image: ImageId| {
        let image = &inventory[image];
        image.facts.wavefront_size.filter(|_| !is_wildcard(&image.arch))
    };
    let mut sizes = scene.images(job).filter_map(size_of);
    if sizes.next().is_none_or(|first| sizes.all(|other| other == first)) {
        return Vec::new();
    }
    let mut calls = Vec::new();
    for (input, from) in (0..).zip(scene.images(job)) {
        for (index, symbol) in
            (0..).zip(scene.symbols_of(from)).filter(|(_, symbol)| symbol.binding != Binding::Local)
        {
            let Some(winner) = scene.tables[job].winner(symbol.name) else { continue };
            let to = inputs[winner.input as usize].image;
            let is_function = scene.symbols_of(to)[winner.symbol as usize].kind == SymbolKind::Function;
            if is_function && size_of(from).zip(size_of(to)).is_some_and(|(own, other)| own != other) {
                calls.push(Call { callee: symbol.name, place: Place { input, symbol: index }, from, to });
            }
        }
    }
    calls
}

fn wavefront_sizes(scene: &Scene) -> Option<Draft> {
    let inventory = scene.inventory;
    let mut live = Vec::new();
    for job in scene.jobs() {
        let calls = calls_across_wavefronts(scene, job);
        if !calls.is_empty() {
            let liveness = Liveness::of(scene, job);
            live.extend(calls.into_iter().map(|call| (liveness.at(call.place), job, call)));
        }
    }
    let worst = live.iter().map(|&(level, ..)| level).max().filter(|&level| level > Certainty::Harmless)?;
    live.retain(|&(level, ..)| level == worst);
    let first = &live[0].2;
    let facts = &inventory[first.from].facts;
    let caller =
        facts.uses.iter().flat_map(|uses| &uses.edges).find(|&&(_, used)| used == first.place.symbol);
    let caller = caller
        .and_then(|&(user, _)| facts.symbols.get(user as usize))
        .map_or("Code".into(), |user| scene.symbol(user.name));
    let size = |image: ImageId| inventory[image].facts.wavefront_size.unwrap_or_default();
    let place =
        |image: ImageId| format!("{} (wave{})", inventory.unit_label(inventory[image].unit), size(image));
    let images = distinct(live.iter().flat_map(|(.., call)| [call.from, call.to]));
    let (wide, narrow): (Vec<ImageId>, Vec<ImageId>) = images.iter().partition(|&&image| size(image) == 64);
    let effect = if worst == Certainty::Certain { Effect::ProgramBreaks } else { Effect::ProgramMayBreak };
    let what = format!(
        "on {} it calls between two wavefront sizes",
        scene.targets(live.iter().map(|&(_, job, _)| job))
    );
    let draft = Draft::new(Code::DeviceAbiMismatch, effect, what)
        .why(format!(
            "{caller} in {} calls {} in {}.",
            place(first.from),
            scene.symbol(first.callee),
            place(first.to)
        ))
        .why("The size is not part of the target ID, so no linker compares it.")
        .fix(format!(
            "Rebuild {} without `-mwavefrontsize64`, or {} with it.",
            scene.files(&scene.owners(wide)),
            scene.files(&scene.owners(narrow))
        ));
    Some(
        draft
            .images(images)
            .jobs(live.iter().map(|&(_, job, _)| job))
            .symbols(live.iter().map(|(.., call)| call.callee)),
    )
}
