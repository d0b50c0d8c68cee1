//! What the `offlink` rules do differently from LLVM's: `target-narrowed` and
//! `strong-definition-skipped`.

use crate::model::Symbol;
use foldhash::HashSet;

use crate::findings::code::Code;
use crate::findings::draft::{Draft, Effect};
use crate::findings::evidence::Scene;
use crate::findings::phrases::pasteable;
use crate::model::Name;
use crate::model::{Binding, Definition, ImageId, UnitId};
use crate::plan::{DeviceLink, Exclusion, Narrowing, Verdict};
use crate::target::{Features, TargetId};
use crate::text::agree;
use crate::text::distinct;
use crate::text::grouped;

pub fn find(scene: &Scene) -> Vec<Draft> {
    if scene.plan.device_link != DeviceLink::Offlink {
        return Vec::new();
    }
    narrowed(scene).into_iter().chain(strong_definitions(scene)).collect()
}

fn narrowed(scene: &Scene) -> Vec<Draft> {
    let inventory = scene.inventory;
    // Each is (whether the features were fixed rather than a target dropped, who asked, who is the cause).
    let narrowings = scene.plan.narrowings.iter().filter_map(|narrowing| match *narrowing {
        Narrowing::ProcessorDropped { image, lacking: unit }
        | Narrowing::SettingDropped { image, opposing: unit } => Some((false, image, unit)),
        Narrowing::FeaturesFixed { image, cause } => Some((true, image, inventory[cause].unit)),
        Narrowing::Impossible { .. } => None,
    });
    let describe = |(is_fixed, narrowings): (bool, Vec<(bool, ImageId, UnitId)>)| {
        let images = distinct(narrowings.iter().map(|narrowing| narrowing.1));
        let causes = distinct(narrowings.iter().map(|narrowing| narrowing.2));
        let (asked, askers) =
            (scene.image_targets(images.iter().copied()), scene.owners(images.iter().copied()));
        let what = match is_fixed {
            true => format!(
                "The output runs on {asked} only as {}",
                scene.targets(images.iter().flat_map(|&image| scene.plan.jobs_of(image)))
            ),
            false => format!("The output does not run on {asked}"),
        };
        let own = askers
            .iter()
            .flat_map(|&unit| scene.linkable_images(unit))
            .map(|image| TargetId::lenient(&inventory[image].arch));
        let mut wanted: Vec<String> = own
            .map(|id| {
                if is_fixed { TargetId { features: Features::default(), ..id } } else { id }.to_string()
            })
            .collect();
        wanted.sort_unstable();
        wanted.dedup();
        Draft::new(Code::TargetNarrowed, Effect::Surprise, what)
            .why(format!(
                "{} built for {asked}, but {} code only for {}.",
                scene.subject(&askers, "is", "are"),
                scene.subject(&causes, "has", "have"),
                scene.unit_targets(&causes)
            ))
            .fix(format!(
                "To serve the other GPUs too, rebuild {} with {}.",
                scene.files(&causes),
                pasteable([format!("--offload-arch={}", wanted.join(","))])
            ))
            .jobs(images.iter().flat_map(|&image| scene.plan.jobs_of(image)))
            .images(images.iter().copied().chain(causes.iter().flat_map(|&unit| scene.linkable_images(unit))))
    };
    grouped(narrowings, |narrowing| narrowing.0).into_iter().map(describe).collect()
}

/// The names that a job leaves to a weak definition, or to none, because nothing demands more.
fn weakly_settled(scene: &Scene, job: usize) -> HashSet<Name> {
    let table = &scene.tables[job];
    let symbols = scene.images(job).flat_map(|image| scene.symbols_of(image));
    // Inline functions and templates are the same in every object.
    let weak =
        symbols.filter(|symbol| symbol.binding == Binding::Weak && !symbol.in_comdat && !symbol.omittable);
    let is_settled = |symbol: &&Symbol| match symbol.definition {
        Definition::Undefined => table.winner(symbol.name).is_none(),
        _ => !table.has_strong(symbol.name),
    };
    weak.filter(is_settled).map(|symbol| symbol.name).collect()
}

fn strong_definitions(scene: &Scene) -> Vec<Draft> {
    let inventory = scene.inventory;
    let mut skipped: Vec<(usize, ImageId, Name)> = Vec::new();
    for job in scene.jobs() {
        let weak = weakly_settled(scene, job);
        let is_unneeded = |image: &ImageId| {
            !weak.is_empty()
                && scene.plan.unseen[image.index()].is_none()
                && scene.plan.jobs[job].verdicts[image.index()] == Verdict::Excluded(Exclusion::NotNeeded)
        };
        for image in inventory.image_ids().filter(is_unneeded) {
            let strong = scene
                .symbols_of(image)
                .iter()
                .filter(|symbol| symbol.is_strong_definition() && weak.contains(&symbol.name));
            skipped.extend(strong.map(|symbol| (job, image, symbol.name)));
        }
    }
    let describe = |(archive, skipped): (_, Vec<(usize, ImageId, Name)>)| {
        let (names, units) =
            (distinct(skipped.iter().map(|skip| skip.2)), scene.owners(skipped.iter().map(|skip| skip.1)));
        let winners = skipped.iter().filter_map(|&(job, _, name)| {
            Some(scene.plan.jobs[job].inputs[scene.tables[job].winner(name)?.input as usize].image)
        });
        let winners: Vec<ImageId> = winners.collect();
        let what = format!(
            "The strong {} of {} in {} {} out",
            agree(&names, "definition", "definitions"),
            scene.symbols(names.iter().copied()),
            scene.units(units.iter().copied()),
            agree(&names, "stays", "stay")
        );
        let why = match scene.owners(winners.iter().copied()).as_slice() {
            [] => "Every reference is weak, so nothing draws the member out of the archive.".into(),
            weak => format!(
                "{} a weak definition, so nothing draws the member out of the archive.",
                scene.subject(weak, "has", "have")
            ),
        };
        Draft::new(Code::StrongDefinitionSkipped, Effect::Surprise, what)
            .why(why)
            .why("LLVM 22 takes every member, so there the strong definition is used.")
            .fix(format!(
                "To use it, name its object, or take the whole archive: {}.",
                scene.whole_archive(archive)
            ))
            .jobs(skipped.iter().map(|skip| skip.0))
            .images(skipped.iter().map(|skip| skip.1).chain(winners))
            .symbols(names)
    };
    grouped(skipped, |skip| inventory.file_of(skip.1)).into_iter().map(describe).collect()
}
