//! `duplicate-device-symbol`, where it is host code that repeats a device symbol or one that the
//! HIP toolchain makes up.

use super::duplicates::shared_id;
use crate::findings::code::Code;
use crate::findings::draft::{Draft, Effect};
use crate::findings::evidence::{Ailment, Scene, Symptoms};
use crate::findings::known_names::{is_hip_fatbin_symbol, is_unit_id};
use crate::model::Name;
use crate::model::{Symbol, UnitId};
use crate::target::Family;
use crate::text::agree;
use crate::text::distinct;

/// These come before any symptom is claimed, and leave alone what a device link reports first.
pub fn find(scene: &Scene, symptoms: &Symptoms) -> Vec<Draft> {
    let has_device_duplicates = symptoms.iter().any(|symptom| symptom.ailment == Ailment::Duplicate);
    let in_host_link = in_host_link(scene).filter(|_| !has_device_duplicates);
    in_host_link.into_iter().chain(whole_archives_on_cpu(scene)).collect()
}

fn defined_twice(scene: &Scene, names: &[Name], place: &str) -> String {
    format!("{} {} defined twice {place}", scene.symbols(names.iter().copied()), agree(names, "is", "are"))
}

/// The strong host definitions that repeat an earlier one, each with its two units.
fn host_clashes(scene: &Scene) -> Vec<(Name, [UnitId; 2])> {
    let inventory = scene.inventory;
    let mut times_named = vec![0; inventory.files.len()];
    for input in scene.plan.host.inputs.iter().filter(|input| !input.lazy) {
        times_named[input.file.index()] += 1;
    }
    let mut definers: Vec<Option<UnitId>> = vec![None; inventory.names.len()];
    let mut clashes = Vec::new();
    for (id, unit) in scene.host_objects() {
        let is_repeated = times_named[unit.file.index()] > 1;
        for symbol in unit.host.symbols.iter().filter(|symbol| symbol.is_strong_definition()) {
            let first = definers[symbol.name.index()].replace(id).or(is_repeated.then_some(id));
            clashes.extend(first.map(|first| (symbol.name, [first, id])));
        }
    }
    clashes
}

fn in_host_link(scene: &Scene) -> Option<Draft> {
    let inventory = scene.inventory;
    let allows = |word: &String| word.contains("muldefs") || word.contains("allow-multiple-definition");
    let mut clashes = host_clashes(scene);
    if clashes.is_empty()
        || !scene.links_host()
        || scene.command.args.iter().flat_map(|arg| &arg.words).any(allows)
    {
        return None;
    }
    let is_generated =
        |name: Name| is_unit_id(&inventory.names[name]) || is_hip_fatbin_symbol(&inventory.names[name]);
    let on_device = scene.defined_on_device();
    clashes.retain(|&(name, _)| on_device[name.index()] || is_generated(name));
    let names = distinct(clashes.iter().map(|clash| clash.0));
    let units = distinct(clashes.iter().flat_map(|clash| clash.1));
    let (_, [first, second]) = *clashes.first()?;
    // A library that is out of sight could keep the host link from taking a member.
    let effect = if scene.blind_spots.has_lost_input { Effect::LinkMayFail } else { Effect::LinkFails };
    let draft =
        Draft::new(Code::DuplicateDeviceSymbol, effect, defined_twice(scene, &names, "in the host link"))
            .images(units.iter().flat_map(|&unit| inventory[unit].image_ids()))
            .symbols(names.iter().copied());
    if first == second {
        let file = scene.files(&[first]);
        return Some(
            draft.why(format!("The command takes all of {file} twice.")).fix(format!("Name {file} once.")),
        );
    }
    let draft = draft.why(format!("The definitions are in {}.", scene.units(units)));
    Some(if names.iter().any(|&name| is_unit_id(&inventory.names[name])) {
        shared_id(draft)
    } else if names.iter().all(|&name| is_generated(name)) {
        draft
            .why(
                "Each comes from a `-r` link that gave its fat binary the same name, as LLVM 16 always does.",
            )
            .fix("Put all the objects in one `-r` link, or use LLVM 19 or later.")
    } else {
        draft.fix("Keep one definition. To serve several targets, compile its source once, for all of them.")
    })
}

/// The wrapper hands the host's archives to a CPU device link too, `--whole-archive` included.
fn whole_archives_on_cpu(scene: &Scene) -> Option<Draft> {
    let inventory = scene.inventory;
    let job = scene
        .jobs()
        .find(|&job| scene.family(job) == Family::Cpu)
        .filter(|_| scene.wrapper_release() >= Some(19))?;
    let whole = scene.plan.inputs.iter().filter(|input| !input.lazy && inventory[input.file].is_archive());
    let members = whole.flat_map(|input| inventory[input.file].unit_ids());
    let clashes =
        |symbol: &&Symbol| symbol.is_strong_definition() && scene.tables[job].has_strong(symbol.name);
    let clashing = members.flat_map(|unit| {
        inventory[unit].host.symbols.iter().filter(clashes).map(move |symbol| (unit, symbol.name))
    });
    let (units, names): (Vec<UnitId>, Vec<Name>) = clashing.unzip();
    let (units, names) = (distinct(units), distinct(names));
    (!units.is_empty()).then(|| {
        let what = defined_twice(scene, &names, &format!("for {}", scene.targets([job])));
        Draft::new(Code::DuplicateDeviceSymbol, Effect::LinkFails, what)
            .why(format!("`--whole-archive` also applies to a device link for a CPU, which so gets the host code of {} beside the device code.", scene.units(units.iter().copied())))
            .fix(format!("Name the objects of {} instead of the archive.", scene.files(&units)))
            .jobs([job])
            .images(units.iter().flat_map(|&unit| scene.linkable_images(unit)))
            .symbols(names.iter().copied())
    })
}
