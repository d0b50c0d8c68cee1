//! The symptoms that a device linker reports: undefined symbols and second definitions.

use foldhash::{HashMap, HashSet};

use super::suppliers::{LinkerWords, Suppliers};
use super::table::Place;
use super::{Ailment, Certainty, DeviceUse, Liveness, Scene, Symptom};
use crate::findings::known_names::{OPENMP_KERNEL_ENTRY, USED_EXTERNAL};
use crate::model::Name;
use crate::model::{ImageId, SymbolKind, Visibility};
use crate::target::Family;
use crate::text::grouped;

/// A name that no image of the job defines and that nothing is known to supply.
struct Unmet {
    name: Name,
    /// How sure it is that nothing supplies it.
    doubt: Certainty,
    references: Vec<(ImageId, Place)>,
}

fn unmet(scene: &Scene, job: usize) -> Vec<Unmet> {
    let (inventory, table) = (scene.inventory, &scene.tables[job]);
    // The OpenMP runtime guards its calls to other libraries with constants, which only the optimiser follows.
    let runtime = inventory.names.find(OPENMP_KERNEL_ENTRY).and_then(|name| table.winner(name));
    let mut references = Vec::new();
    for (input, image) in
        (0..).zip(scene.images(job)).filter(|&(input, _)| runtime.is_none_or(|place| place.input != input))
    {
        for (index, symbol) in (0..).zip(scene.symbols_of(image)) {
            if symbol.is_strong_reference()
                && symbol.kind != SymbolKind::SharedMemory
                && table.winner(symbol.name).is_none()
            {
                references.push((symbol.name, (image, Place { input, symbol: index })));
            }
        }
    }
    if references.is_empty() {
        return Vec::new();
    }
    let (suppliers, own_names) = (Suppliers::of(scene, job), defined_by_inputs(scene));
    let has_finished_image = scene.images(job).any(|image| !scene.is_linkable(image));
    let unmet = |(name, references): (Name, Vec<(Name, _)>)| {
        let references: Vec<(ImageId, Place)> =
            references.into_iter().map(|(_, reference)| reference).collect();
        let mut symbols =
            references.iter().map(|&(image, place)| &scene.symbols_of(image)[place.symbol as usize]);
        // A finished image joins as a shared library, which exports its variables.
        let may_be_met = symbols.all(|symbol| {
            symbol.inlinable
                || (has_finished_image
                    && symbol.kind != SymbolKind::Function
                    && symbol.visibility == Visibility::Default)
        });
        let doubt = suppliers.doubt(name, own_names[name.index()])?;
        Some(Unmet {
            name,
            doubt: if may_be_met { doubt.min(Certainty::Possible) } else { doubt },
            references,
        })
    };
    grouped(references, |&(name, _)| name).into_iter().filter_map(unmet).collect()
}

/// By name: whether any linkable image, or host code that is not a library's, defines it.
fn defined_by_inputs(scene: &Scene) -> Vec<bool> {
    let mut is_defined = scene.defined_on_device();
    for symbol in
        scene.host_objects().flat_map(|(_, unit)| &unit.host.symbols).filter(|symbol| symbol.is_definition())
    {
        is_defined[symbol.name.index()] = true;
    }
    is_defined
}

/// The undefined names of a job that would stop its link if they were live.
pub fn doubted_references(scene: &Scene, job: usize) -> Vec<Name> {
    let unmet = unmet(scene, job).into_iter();
    unmet.filter(|unmet| unmet.doubt > Certainty::Harmless).map(|unmet| unmet.name).collect()
}

pub fn undefined(scene: &Scene, job: usize) -> Vec<Symptom> {
    let unmet = unmet(scene, job);
    if unmet.is_empty() {
        return Vec::new();
    }
    let liveness = Liveness::of(scene, job);
    let users = users_of_undefined(scene, job, &unmet);
    let used_external = scene.inventory.names.find(USED_EXTERNAL);
    let symptom = |Unmet { name, doubt, references }: Unmet| {
        let level =
            references.iter().map(|&(_, place)| liveness.at(place)).max().unwrap_or(Certainty::Harmless);
        let live = references.iter().filter(|&&(_, place)| liveness.at(place) == level);
        let images: Vec<ImageId> = live.map(|&(image, _)| image).collect();
        let users = users.get(&name).map_or(&[][..], Vec::as_slice);
        let (listings, callers): (Vec<&User>, Vec<&User>) =
            users.iter().partition(|user| Some(user.name) == used_external);
        let caller = callers.iter().rev().max_by_key(|user| liveness.at(user.place));
        let is_known = references.iter().all(|&(image, place)| {
            let uses = scene.inventory[image].facts.uses.as_ref();
            uses.is_some_and(|uses| !uses.roots.contains(&place.symbol))
        });
        let device_use = match caller {
            Some(caller) if liveness.at(caller.place) > Certainty::Harmless => DeviceUse::Live,
            _ if !is_known => DeviceUse::Unknown,
            Some(_) => DeviceUse::Dead,
            None => DeviceUse::None,
        };
        let unit = scene.inventory[images[0]].unit;
        Symptom {
            images,
            caller: caller.map(|user| (user.image, user.name)),
            device_use,
            listed_by: listings.iter().map(|user| user.image).collect(),
            ..Symptom::new(Ailment::Undefined, level.min(doubt), name, Some(job), unit)
        }
    };
    unmet.into_iter().map(symptom).collect()
}

/// A definition that refers to an undefined name.
struct User {
    image: ImageId,
    place: Place,
    name: Name,
}

fn users_of_undefined(scene: &Scene, job: usize, unmet: &[Unmet]) -> HashMap<Name, Vec<User>> {
    let inputs: HashSet<u32> =
        unmet.iter().flat_map(|unmet| &unmet.references).map(|(_, place)| place.input).collect();
    let mut users: HashMap<Name, Vec<User>> = unmet.iter().map(|unmet| (unmet.name, Vec::new())).collect();
    for (input, image) in (0..).zip(scene.images(job)).filter(|(input, _)| inputs.contains(input)) {
        let facts = &scene.inventory[image].facts;
        for &(user, used) in facts.uses.iter().flat_map(|uses| &uses.edges) {
            if let (Some(from), Some(to)) =
                (facts.symbols.get(user as usize), facts.symbols.get(used as usize))
                && !to.is_definition()
                && let Some(users) = users.get_mut(&to.name)
            {
                users.push(User { image, place: Place { input, symbol: user }, name: from.name });
            }
        }
    }
    users
}

pub fn duplicates(scene: &Scene, job: usize) -> Vec<Symptom> {
    let clashes = &scene.tables[job].clashes;
    // LLVM exports weak definitions as ordinary ones in SPIR-V.
    if clashes.is_empty()
        || scene.family(job) == Family::Spirv
        || LinkerWords::of(scene, job).allow_duplicates()
    {
        return Vec::new();
    }
    let is_tolerated = |image| scene.tolerates_duplicates_in(image);
    let fatal = clashes.iter().filter(|clash| !is_tolerated(clash.first) && !is_tolerated(clash.second));
    fatal
        .map(|clash| Symptom {
            images: vec![clash.first, clash.second],
            ..Symptom::new(
                Ailment::Duplicate,
                Certainty::Certain,
                clash.name,
                Some(job),
                scene.inventory[clash.second].unit,
            )
        })
        .collect()
}
