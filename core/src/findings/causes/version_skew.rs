//! `toolchain-version-skew`: objects from an LLVM release that this link misreads.

use crate::findings::code::Code;
use crate::findings::draft::{Draft, Effect};
use crate::findings::evidence::{Scene, live_entries};
use crate::findings::phrases::few;
use crate::model::{ContainerFormat, Image, ImageFormat, ImageId, OffloadSection, UnitId};
use crate::plan::{DeviceLink, Exclusion, Stop, Verdict};
use crate::text::distinct;
use crate::text::grouped;

/// One way in which some units differ from what the link expects.
struct Skew {
    effect: Effect,
    is_newer: bool,
    images: Vec<ImageId>,
    units: Vec<UnitId>,
    why: String,
}

impl Skew {
    fn of_images(
        scene: &Scene,
        effect: Effect,
        is_newer: bool,
        images: Vec<ImageId>,
        why: impl Fn(&[UnitId]) -> String,
    ) -> Option<Self> {
        let units = scene.owners(images.iter().copied());
        (!units.is_empty()).then(|| Self { effect, is_newer, images, why: why(&units), units })
    }
}

pub fn find(scene: &Scene) -> Vec<Draft> {
    let Some(release) = scene.wrapper_release() else {
        return mixed_tables(scene).into_iter().collect();
    };
    let mut skews: Vec<Skew> =
        [container(scene), bitcode(scene, release), hip_kind(scene, release)].into_iter().flatten().collect();
    skews.extend(entry_tables(scene, release));
    skews.sort_by_key(|skew| skew.effect);
    let linker = scene
        .plan
        .rules
        .llvm_release()
        .map_or("LLVM's development branch".into(), |release| format!("LLVM {release}"));
    let describe = |(is_newer, skews): (bool, Vec<Skew>)| {
        let units = distinct(skews.iter().flat_map(|skew| skew.units.iter().copied()));
        let what = format!(
            "{} from {} release than {linker}, which runs this link",
            scene.subject(&units, "comes", "come"),
            if is_newer { "a later" } else { "an earlier" }
        );
        let fix = format!(
            "Rebuild {} with {linker}, or build and link everything with the {} release.",
            scene.files(&units),
            if is_newer { "later" } else { "earlier" }
        );
        let draft = Draft::new(Code::ToolchainVersionSkew, skews[0].effect, what).fix(fix);
        skews.into_iter().fold(draft, |draft, skew| {
            draft
                .why(skew.why)
                .jobs(skew.images.iter().flat_map(|&image| scene.plan.jobs_of(image)))
                .images(skew.images)
        })
    };
    grouped(skews, |skew| skew.is_newer)
        .into_iter()
        .map(describe)
        .chain(features_before_17(scene, release))
        .collect()
}

fn container(scene: &Scene) -> Option<Skew> {
    let too_new = |stop: &Stop| if let Stop::ContainerTooNew(image) = *stop { Some(image) } else { None };
    let images: Vec<ImageId> = scene.plan.stops.iter().filter_map(too_new).collect();
    let ContainerFormat::OffloadBinary { version } = scene.inventory.container_of(*images.first()?).format
    else {
        return None;
    };
    Skew::of_images(scene, Effect::LinkFails, true, images, |_| {
        format!("The offload binaries have version {version}, and this wrapper reads only version 1.")
    })
}

/// The major version of the LLVM that wrote an image, if it is bitcode.
pub fn bitcode_release(image: &Image) -> Option<u32> {
    let version = image
        .facts
        .producer
        .as_deref()
        .filter(|_| image.format == ImageFormat::Bitcode)?
        .strip_prefix("LLVM")?;
    version.split('.').next()?.trim().parse().ok()
}

/// The bitcode of a later release that the wrapper has to read: what it links, and up to LLVM 21
/// the members that it searches for symbols.
pub fn newer_bitcode(scene: &Scene) -> Vec<ImageId> {
    let Some(release) = scene.wrapper_release() else { return Vec::new() };
    let is_read = |image: ImageId| {
        let mut verdicts = scene.plan.jobs.iter().map(|job| job.verdicts[image.index()]);
        scene.plan.unseen[image.index()].is_none()
            && verdicts.any(|verdict| {
                matches!(verdict, Verdict::Joined(_) | Verdict::Excluded(Exclusion::NotNeeded))
            })
    };
    let is_newer = |image: ImageId| bitcode_release(&scene.inventory[image]).is_some_and(|own| own > release);
    scene.inventory.image_ids().filter(|&image| is_newer(image) && is_read(image)).collect()
}

/// The last attribute kind that a release's bitcode reader knows.
fn last_attribute(release: u32) -> u8 {
    match release {
        ..=16 => 86,
        17 => 87,
        18 => 91,
        19 => 95,
        20 => 102,
        21 => 103,
        _ => u8::MAX,
    }
}

fn bitcode(scene: &Scene, release: u32) -> Option<Skew> {
    let images = newer_bitcode(scene);
    let facts = || images.iter().map(|&image| &scene.inventory[image].facts);
    let producers = distinct(facts().filter_map(|facts| facts.producer.as_deref()?.strip_prefix("LLVM")));
    let producers = few(producers, |version| format!("LLVM {version}"));
    let unknown = facts()
        .filter_map(|facts| facts.newest_attribute)
        .max()
        .filter(|&kind| kind > last_attribute(release));
    let (effect, outcome) = match unknown {
        Some(kind) => {
            (Effect::LinkFails, format!("LLVM {release} stops at with `Unknown attribute kind ({kind})`"))
        }
        None => (Effect::LinkMayFail, format!("LLVM {release} reads only as long as it uses nothing new")),
    };
    Skew::of_images(scene, effect, true, images, |units| {
        format!("{} {producers} bitcode, which {outcome}.", scene.subject(units, "holds", "hold"))
    })
}

/// LLVM 21 turned the offload kinds into bits, which moved HIP from 3 to 4.
fn hip_kind(scene: &Scene, release: u32) -> Option<Skew> {
    let (foreign, effect, outcome) = match release {
        ..=20 => (
            4,
            Effect::ProgramBreaks,
            "of LLVM 21 and later. This wrapper links such code and then discards it.",
        ),
        _ => (
            3,
            Effect::LinkFails,
            "of LLVM 20 and earlier. This wrapper takes it for OpenMP and CUDA, and runs NVIDIA's `fatbinary` on it; installing CUDA will not help.",
        ),
    };
    let images = scene
        .jobs()
        .flat_map(|job| scene.images(job))
        .filter(|&image| scene.inventory[image].raw_kind == foreign);
    Skew::of_images(scene, effect, release <= 20, distinct(images), |units| {
        format!("{} marked as HIP in the numbering {outcome}", scene.subject(units, "is", "are"))
    })
}

/// The layouts of the table of kernels and variables, oldest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Layout {
    Short,
    Long,
    Unified,
}

impl Layout {
    fn of(section: &OffloadSection) -> Self {
        match section.entry_size {
            _ if section.name.starts_with("llvm_offload_entries") => Self::Unified,
            Some(32) => Self::Short,
            _ => Self::Long,
        }
    }

    fn releases(self) -> &'static str {
        match self {
            Self::Short => "LLVM 19 and earlier",
            Self::Long => "LLVM 20",
            Self::Unified => "LLVM 21 and later",
        }
    }
}

/// For each layout, the linked units that have entries in it, and whether any entry is a kernel.
fn tables(scene: &Scene) -> Vec<(Layout, Vec<UnitId>, bool)> {
    let linked = scene.host_objects().filter(|(id, unit)| {
        scene.registers_code()
            && !unit.host.entries.is_empty()
            && scene.linkable_images(*id).any(|image| scene.is_joined(image))
    });
    let entries = linked.flat_map(|(id, unit)| {
        live_entries(scene.inventory, unit).filter_map(move |entry| {
            Some((Layout::of(unit.host.sections.get(entry.section as usize)?), id, entry.size == 0))
        })
    });
    let groups = grouped(entries, |&(layout, ..)| layout).into_iter();
    groups
        .map(|(layout, entries)| {
            (layout, distinct(entries.iter().map(|entry| entry.1)), entries.iter().any(|entry| entry.2))
        })
        .collect()
}

fn entry_tables(scene: &Scene, release: u32) -> Vec<Skew> {
    let expected = match release {
        ..=19 => Layout::Short,
        20 => Layout::Long,
        _ => Layout::Unified,
    };
    let skew = |(layout, units, has_kernel): (Layout, Vec<UnitId>, bool)| Skew {
        effect: if has_kernel { Effect::ProgramBreaks } else { Effect::ProgramMayBreak },
        is_newer: layout > expected,
        images: units.iter().flat_map(|&unit| scene.linkable_images(unit)).collect(),
        why: format!(
            "{} kernels and variables in the table of {}, so this link does not register them.",
            scene.subject(&units, "lists", "list"),
            layout.releases()
        ),
        units,
    };
    tables(scene).into_iter().filter(|(layout, ..)| *layout != expected).map(skew).collect()
}

/// The `offlink` rules do not say which LLVM runs, but any one registers a single layout.
fn mixed_tables(scene: &Scene) -> Option<Draft> {
    let mut tables = Some(scene).filter(|scene| scene.plan.device_link == DeviceLink::Offlink).map(tables)?;
    tables.sort_by_key(|&(layout, ..)| layout);
    let ((newest, ..), older) = tables.split_last().filter(|(_, older)| !older.is_empty())?;
    let effect =
        if older.iter().any(|table| table.2) { Effect::ProgramBreaks } else { Effect::ProgramMayBreak };
    let mut draft = Draft::new(
        Code::ToolchainVersionSkew,
        effect,
        "its objects list their kernels in different tables, and a link registers only one",
    );
    for (layout, units, _) in &tables {
        draft = draft.why(format!("{} from {}.", scene.subject(units, "comes", "come"), layout.releases()));
    }
    let stale: Vec<UnitId> = older.iter().flat_map(|(_, units, _)| units.iter().copied()).collect();
    let fix = format!(
        "Rebuild {} with the release that built the rest, {}.",
        scene.files(&stale),
        newest.releases()
    );
    Some(draft.fix(fix).images(stale.iter().flat_map(|&unit| scene.linkable_images(unit))))
}

/// LLVM 16's wrapper compiles bitcode without the job's features.
fn features_before_17(scene: &Scene, release: u32) -> Option<Draft> {
    let has_bitcode =
        |job: usize| scene.images(job).any(|image| scene.inventory[image].format == ImageFormat::Bitcode);
    let jobs: Vec<usize> = scene
        .jobs()
        .filter(|&job| release == 16 && scene.plan.jobs[job].arch.contains(':') && has_bitcode(job))
        .collect();
    (!jobs.is_empty()).then(|| {
        Draft::new(
            Code::ToolchainVersionSkew,
            Effect::LinkMayFail,
            format!("LLVM 16 does not handle the features of {}", scene.targets(jobs.iter().copied())),
        )
        .why("Its wrapper reports that a function's setting does not match the module's.")
        .fix("Link with LLVM 19 or later, or build for the processor with no features.")
        .jobs(jobs.iter().copied())
    })
}
