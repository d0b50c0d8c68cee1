//! One module for each cause, or small family of causes.

mod abi;
mod damage;
mod duplicates;
mod format;
mod host_duplicates;
mod missing_input;
mod narrowing;
mod near_miss;
mod never_linked;
mod not_scanned;
mod ptx;
mod relinked;
mod size;
mod skipped;
mod target_ids;
mod undefined;
mod unused_member;
mod version_skew;

pub use abi::calls_across_wavefronts;
pub use damage::damage;
pub use version_skew::{bitcode_release, newer_bitcode};

use super::draft::Draft;
use super::evidence::{self, Scene, Symptoms};

/// The causes that explain symptoms. The earlier one gets a symptom that two could explain, and the
/// last ones take whatever is left.
const CLAIMANTS: [fn(&Scene, &mut Symptoms) -> Vec<Draft>; 9] = [
    target_ids::find,
    unused_member::find,
    not_scanned::find,
    ptx::find,
    format::find,
    skipped::find,
    duplicates::find,
    undefined::find,
    never_linked::find,
];

/// The causes that show in the inputs themselves.
const INSPECTORS: [fn(&Scene) -> Vec<Draft>; 7] = [
    damage::find,
    missing_input::find,
    version_skew::find,
    relinked::find,
    abi::find,
    size::find,
    narrowing::find,
];

/// Every finding, worst first and root causes first.
pub fn explain(scene: &Scene) -> Vec<Draft> {
    let mut symptoms = evidence::symptoms(scene);
    let mut drafts: Vec<Draft> = never_linked::idle_code(scene, &symptoms).into_iter().collect();
    drafts.extend(host_duplicates::find(scene, &symptoms));
    drafts.extend(INSPECTORS.iter().flat_map(|find| find(scene)));
    drafts.extend(CLAIMANTS.iter().flat_map(|find| find(scene, &mut symptoms)));
    debug_assert!(symptoms.iter().next().is_none(), "every symptom has a cause");
    drafts.sort_by_key(|draft| (draft.effect.severity(), draft.code));
    drafts
}
