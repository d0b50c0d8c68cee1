//! What to assume when the user names no rules, or gives files with no command around them.

use crate::command::{Command, DeviceStep, Meaning};
use crate::model::{ContainerFormat, ImageFormat, ImageId, Inventory, Stage};
use crate::rules::RuleSet;
use crate::text::file_name;

const OLDEST: u32 = 16;
const NEWEST: u32 = 22;

/// The images that wait for a device link, in the files that the command leads to.
fn linkable(inventory: &Inventory) -> impl Iterator<Item = ImageId> {
    let mut is_named = vec![false; inventory.files.len()];
    inventory.paths.values().for_each(|file| is_named[file.index()] = true);
    inventory.image_ids().filter(move |&image| {
        is_named[inventory.file_of(image).index()] && inventory.container_of(image).stage == Stage::Linkable
    })
}

pub fn device_step(command: &Command, inventory: &Inventory, rules: RuleSet) -> DeviceStep {
    let is_only_files = command.program_path.is_none()
        && !command
            .args
            .iter()
            .any(|arg| matches!(arg.meaning, Meaning::Output(_) | Meaning::Wrapper { .. }));
    let is_bundle = |image| inventory.container_of(image).format.is_bundle();
    if is_only_files && linkable(inventory).next().is_some() && linkable(inventory).all(is_bundle) {
        return DeviceStep::Bundler;
    }
    command.device_step(
        rules == RuleSet::LlvmTrunk || command.llvm_release().is_some_and(|major| major > NEWEST),
    )
}

fn producer_release(producer: &str) -> Option<u32> {
    let version = producer.strip_prefix("LLVM").or_else(|| Some(producer.split_once("clang version ")?.1))?;
    version.trim_start().split('.').next()?.parse().ok()
}

/// The rules that most likely apply, and a clause that says why.
pub fn infer_rules(command: &Command, inventory: &Inventory) -> (RuleSet, String) {
    let of_release = |major: u32| RuleSet::of_llvm_release(major.max(OLDEST)).unwrap_or(RuleSet::LlvmTrunk);
    let label = |image: ImageId| inventory.unit_label(inventory[image].unit);
    let is_bare_nvidia_code = |&image: &ImageId| {
        inventory.container_of(image).format == ContainerFormat::None
            && matches!(inventory[image].format, ImageFormat::Ptx | ImageFormat::Cubin)
    };
    if command.has_wrapper_option("device-only") {
        return (RuleSet::Offlink, "only offlink has --device-only".into());
    }
    if let Some(image) = linkable(inventory).find(is_bare_nvidia_code) {
        return (RuleSet::Offlink, format!("{} is bare device code, which only offlink links", label(image)));
    }
    // A line that names its program is asked about as it stands, failure and all.
    let mut ptx = linkable(inventory).filter(|&image| {
        inventory[image].format == ImageFormat::Ptx && inventory.container_of(image).wrapper_reads
    });
    if let Some(image) = ptx.next().filter(|_| command.program_path.is_none()) {
        return (
            RuleSet::Offlink,
            format!("{} holds PTX, which offlink links and LLVM no longer does", label(image)),
        );
    }
    if device_step(command, inventory, RuleSet::Llvm22) == DeviceStep::Bundler {
        let reason = match command.is_driver() {
            true => "the command links -fgpu-rdc HIP code without --offload-new-driver",
            false => "all the device code is in bundles from the older HIP driver",
        };
        return (RuleSet::HipBundler, reason.into());
    }
    if let Some((major, program)) = command.llvm_release().zip(command.program_path.as_deref()) {
        return (of_release(major), format!("the command runs the {} of LLVM {major}", file_name(program)));
    }
    let produced = linkable(inventory).filter_map(|image| {
        Some((producer_release(inventory[image].facts.producer.as_deref()?)?, std::cmp::Reverse(image)))
    });
    match produced.max() {
        // A linker has to be at least as new as the newest bitcode.
        Some((major, image)) if major >= OLDEST => {
            (of_release(major), format!("LLVM {major} compiled {}, and no input is newer", label(image.0)))
        }
        _ => (of_release(NEWEST), "nothing names a release, and this is the newest that was checked".into()),
    }
}
