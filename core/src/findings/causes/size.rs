//! `fatbin-too-large`: device code that pushes the host's code and data out of each other's reach.

use std::cmp::Reverse;
use std::hash::Hash;

use crate::command::Meaning;
use crate::findings::code::Code;
use crate::findings::draft::{Draft, Effect};
use crate::findings::evidence::Scene;
use crate::findings::phrases::few;
use crate::model::{ImageId, UnitId};
use crate::text::byte_size;
use crate::text::distinct;
use crate::text::grouped;

/// What a signed 32-bit offset spans.
const REACH: u64 = 1 << 31;
const NEAR: u64 = REACH / 8 * 7;

/// The sections that a host linker copies into the output as they are.
const LOADED_SECTIONS: [&str; 4] =
    [".hip_fatbin", ".nv_fatbin", "__nv_relfatbin", ".llvm.offloading.relocatable"];

fn sum(sizes: impl Iterator<Item = u64>) -> u64 {
    sizes.fold(0, u64::saturating_add)
}

/// `a 2.0 GiB and b 12.0 MiB`, largest first.
fn largest<K: Copy + Eq + Hash>(
    sizes: impl Iterator<Item = (K, u64)>,
    spell: impl Fn(K) -> String,
) -> String {
    let groups = grouped(sizes, |&(key, _)| key).into_iter();
    let mut totals: Vec<(K, u64)> =
        groups.map(|(key, sizes)| (key, sum(sizes.iter().map(|&(_, size)| size)))).collect();
    totals.sort_by_key(|&(_, size)| Reverse(size));
    few(totals, |(key, size)| format!("{} {}", spell(key), byte_size(size)))
}

pub fn find(scene: &Scene) -> Vec<Draft> {
    let inventory = scene.inventory;
    let sections = scene
        .host_objects()
        .flat_map(|(id, unit)| unit.host.sections.iter().map(move |section| (id, section)));
    let loaded: Vec<_> =
        sections.filter(|(_, section)| LOADED_SECTIONS.contains(&section.name.as_str())).collect();
    let joined = || scene.jobs().flat_map(|job| scene.images(job));
    let known = sum(loaded.iter().map(|(_, section)| section.size));
    // The size of a job's output is unknown until it is linked; its inputs give the order of magnitude.
    let estimated = known.saturating_add(sum(joined().map(|image| inventory[image].size)));
    if estimated < NEAR || !scene.links_host() {
        return Vec::new();
    }
    let has_own_layout = scene.command.is_relocatable()
        || scene.command.args.iter().any(|arg| matches!(arg.meaning, Meaning::Script(_)));
    let effect = if known >= REACH && !has_own_layout { Effect::LinkFails } else { Effect::LinkMayFail };
    let what = match known >= NEAR {
        true => format!(
            "{} comes to {}",
            few(distinct(loaded.iter().map(|(_, section)| section.name.as_str())), str::to_owned),
            byte_size(known)
        ),
        false => format!("the device code comes to about {}", byte_size(estimated)),
    };
    let units: Vec<UnitId> = distinct(loaded.iter().map(|&(unit, _)| unit));
    let images: Vec<ImageId> =
        units.iter().flat_map(|&unit| inventory[unit].image_ids()).chain(joined()).collect();
    let by_file = loaded.iter().map(|&(unit, section)| (inventory[unit].file, section.size));
    let by_file = by_file.chain(joined().map(|image| (inventory.file_of(image), inventory[image].size)));
    let by_target = largest(
        images.iter().map(|&image| (inventory[image].arch.as_str(), inventory[image].size)),
        str::to_owned,
    );
    let draft = Draft::new(Code::FatbinTooLarge, effect, what)
        .why("It lies between host code and data that reach each other with 32-bit offsets, so past 2 GiB the host linker reports a relocation that is out of range.")
        .why(format!("By input: {}.", largest(by_file, |file| scene.path(file).into())))
        .why(if by_target.is_empty() { by_target } else { format!("By target, uncompressed: {by_target}.") })
        .fix("Compile with `--offload-compress` (`-Xfatbin -compress-all` for nvcc), build for fewer targets, or split the output into several shared libraries.");
    vec![draft.images(images)]
}
