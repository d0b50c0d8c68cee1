//! Which other rule sets would link the same inputs, found by planning under each.

use super::causes;
use super::code::Code;
use super::draft::{Draft, Effect};
use super::evidence::Scene;
use crate::command::Command;
use crate::model::Inventory;
use crate::plan;
use crate::rules::RuleSet;
use crate::text::and_list;

/// A sentence that names the rules that succeed, if any do.
pub fn sentence(command: &Command, inventory: &Inventory, failing: RuleSet) -> Option<String> {
    let newest = inventory.images.iter().filter_map(causes::bitcode_release).max().unwrap_or(0);
    let succeeds = |rules: RuleSet| {
        let plan = plan::plan(command, inventory, rules);
        let scene = Scene::new(command, inventory, &plan).into_trial();
        !inventory.image_ids().any(|image| scene.is_deferred(image))
            && causes::explain(&scene).iter().all(is_tolerable)
    };
    // No tool has the review's rules, and LLVM seldom reads bitcode from two releases later.
    let is_usable = |rules: RuleSet| {
        rules != RuleSet::D152882 && rules.llvm_release().is_none_or(|release| release + 1 >= newest)
    };
    let candidates = RuleSet::ALL.iter().copied().filter(|&rules| rules != failing && is_usable(rules));
    let (own, others): (Vec<_>, Vec<_>) =
        candidates.filter(|&rules| succeeds(rules)).partition(|&rules| rules == RuleSet::Offlink);
    let others = and_list(others.iter().map(|rules| rules.name()), usize::MAX);
    let own_way = "with `offlink link --rules offlink`";
    match (others.is_empty(), own.is_empty()) {
        (true, true) => None,
        (true, false) => Some(format!("As it is, it links {own_way}.")),
        (false, true) => Some(format!("As it is, it links under {others}.")),
        (false, false) => Some(format!("As it is, it links under {others}, or {own_way}.")),
    }
}

fn is_tolerable(draft: &Draft) -> bool {
    match draft.code {
        // Dropping the device code is no way to link it.
        Code::DeviceCodeNeverLinked | Code::LibraryNotScanned => false,
        Code::ToolchainVersionSkew => draft.effect == Effect::LinkMayFail,
        _ => draft.effect >= Effect::Surprise,
    }
}
