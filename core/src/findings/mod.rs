//! What will go wrong in a link, worked out from its plan.
//!
//! [`evidence`] first lists *symptoms*, as the tools would meet them: undefined symbols, second
//! definitions, kernels with no code. Each module of [`causes`] then claims the symptoms that it
//! explains, so a cause is reported once however many symptoms it has.

mod alternatives;
mod causes;
mod code;
mod diagnostics;
mod draft;
mod evidence;
mod explanations;
mod known_names;
mod phrases;
mod system_names;

pub use causes::damage;
pub use diagnostics::*;
pub use explanations::*;
pub use known_names::significant_prefix;
pub use system_names::may_define as system_may_define;

use crate::command::Command;
use crate::model::{Depth, ImageId, Inventory};
use crate::plan::Plan;
use crate::report::{Finding, Severity};
use evidence::Scene;

/// The findings of a link, worst first and root causes first. Before the images that
/// [`wants_details`] names are read, some errors show only as warnings.
pub fn check(command: &Command, inventory: &Inventory, plan: &Plan) -> Vec<Finding> {
    let mut findings = check_alone(command, inventory, plan);
    let mut errors = findings.iter_mut().filter(|finding| finding.severity == Severity::Error).peekable();
    if errors.peek().is_some()
        && let Some(sentence) = alternatives::sentence(command, inventory, plan.rules)
    {
        errors.for_each(|error| error.fix = format!("{} {sentence}", error.fix));
    }
    findings
}

/// Like [`check`], without planning again to say which other rules would succeed.
pub fn check_alone(command: &Command, inventory: &Inventory, plan: &Plan) -> Vec<Finding> {
    let drafts = causes::explain(&Scene::new(command, inventory, plan));
    drafts.into_iter().map(|draft| draft.finish(inventory)).collect()
}

/// The images whose details would settle a doubt. A link with nothing amiss has none.
pub fn wants_details(command: &Command, inventory: &Inventory, plan: &Plan) -> Vec<ImageId> {
    let scene = Scene::new(command, inventory, plan);
    let mut images = causes::newer_bitcode(&scene);
    for job in scene.jobs() {
        let mut doubted = evidence::doubted_references(&scene, job);
        doubted.extend(causes::calls_across_wavefronts(&scene, job).iter().map(|call| call.callee));
        images.extend(evidence::images_leading_to(&scene, job, doubted));
    }
    images.retain(|&image| inventory[image].facts.depth < Depth::Details);
    images.sort_unstable();
    images.dedup();
    images
}

/// Whether a finding says that the link itself fails, as opposed to the program that it makes.
pub fn predicts_failed_link(finding: &Finding) -> bool {
    finding.message.starts_with(draft::Effect::LinkFails.lead_in())
}
