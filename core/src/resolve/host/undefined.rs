//! The references of a host link that nothing meets.

use foldhash::HashSet;

use super::expected::Expected;
use super::libraries::{Dependencies, dependencies_of, lets_libraries_lack_names};
use super::scope::{is_checked, is_judged, wants_definitions};
use crate::command::{HostLinker, Meaning};
use crate::model::{Name, UnitId, UnitKind, Visibility};
use crate::plan::{Added, PlannedLink, Supply, is_runtime_library};
use crate::resolve::blind_spots::BlindSpots;
use crate::resolve::certainty::Certainty;
use crate::resolve::known_names::has_prefix;
use crate::text::OrderBy;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unmet {
    pub name: Name,
    /// The first that refers to it. For what the command or the start-up code asks for, the first object.
    pub user: UnitId,
    /// Harmless where a shared library needs another that has not been read.
    pub certainty: Certainty,
}

/// Nothing while an input is missing or damaged, since that could define any name.
pub fn undefined(link: &PlannedLink, blind_spots: &BlindSpots) -> Vec<Unmet> {
    let (command, args) = (link.command, &link.command.args);
    let only_warns = args.switch(Meaning::WarnUnresolved) == Some(true) || args.has(Meaning::NoInhibitExec);
    if !is_checked(link) || command.is_relocatable() || blind_spots.any() || only_warns {
        return Vec::new();
    }
    let (expected, dependencies) = (Expected::of(link), dependencies_of(link));
    let mut unmet = of_objects(link, &expected, &dependencies);
    unmet.extend(of_libraries(link, &dependencies));
    let mut seen = HashSet::default();
    unmet.order_by(|unmet| std::cmp::Reverse(unmet.certainty));
    unmet.retain(|&Unmet { name, .. }| {
        seen.insert(name) && is_judged(link, name) && !expected.includes(&link.inventory.names[name])
    });
    for unmet in unmet.iter_mut().filter(|_| expected.is_open) {
        unmet.certainty = unmet.certainty.min(Certainty::Possible);
    }
    unmet
}

fn of_objects(link: &PlannedLink, expected: &Expected, dependencies: &Dependencies) -> Vec<Unmet> {
    let (args, names, host) = (&link.command.args, &link.inventory.names, &link.plan.host);
    let wants_all = wants_definitions(link);
    let copies_needed = args.switch(Meaning::CopiesNeeded) == Some(true);
    let is_lacking = |name: Name| {
        host.supplies[name.index()] == Supply::Nothing
            && !(copies_needed && dependencies.defined.contains_key(&name))
    };
    let mut unmet = Vec::new();
    let required = args.with(Meaning::Undefined).filter(|arg| arg.name == "require-defined");
    let roots = required.map(|arg| arg.value()).chain((expected.calls_main() && wants_all).then_some("main"));
    for name in roots.filter_map(|root| names.find(root)).filter(|&name| is_lacking(name)) {
        let first = link.host_objects().next();
        unmet.extend(first.map(|(user, _)| Unmet { name, user, certainty: Certainty::Certain }));
    }
    let drops_sections = args.switch(Meaning::GcSections) == Some(true);
    for (user, unit) in link.host_objects() {
        // Only a reference from code that stays is an error.
        let may_go = drops_sections || unit.kind != UnitKind::ElfObject || unit.host.is_left_to_lto;
        let is_unsure = may_go || copies_needed && !dependencies.unread.is_empty();
        let certainty = if is_unsure { Certainty::Possible } else { Certainty::Certain };
        for symbol in
            unit.host.symbols.iter().filter(|symbol| symbol.is_strong_reference() && !symbol.inlinable)
        {
            let name = host.wrapped.get(&symbol.name).copied().unwrap_or(symbol.name);
            // The loader could find neither a hidden name, nor a version of no library.
            if is_lacking(name)
                && (wants_all || symbol.visibility != Visibility::Default || names[name].contains('@'))
            {
                unmet.push(Unmet { name, user, certainty });
            }
        }
    }
    unmet
}

/// `libgcc.a` hides all that it defines, and GNU ld takes from it for a shared library all the same. That is
/// harmless where a language's library brings `libgcc_s.so` along.
pub fn taken_from_libgcc(link: &PlannedLink) -> Vec<Name> {
    let (command, system) = (link.command, &link.link.paths.system);
    let brings_shared_one = |soname: &String| has_prefix(soname, &["libstdc++.", "libgfortran."]);
    let is_taken_first = system.linker(command) == HostLinker::Gnu
        && Added::of(command, system).prefers_static_libgcc
        && (lets_libraries_lack_names(command) || !link.plan.host.installed.iter().any(brings_shared_one));
    let Some(libgcc) = system.library("-lgcc", false).flatten().filter(|_| is_taken_first) else {
        return Vec::new();
    };
    let has_own = |name: Name| {
        let mut symbols = link.host_objects().flat_map(|(_, unit)| &unit.host.symbols);
        symbols.any(|symbol| symbol.name == name && symbol.is_definition())
    };
    let is_taken = |&name: &Name| link.plan.host.supplies[name.index()] == Supply::Object && !has_own(name);
    libgcc.defines.iter().copied().filter(is_taken).collect()
}

/// An undefined name keeps the binding of an object's reference, or else that of the first shared library's.
fn left_weak_by_lld(link: &PlannedLink) -> HashSet<Name> {
    let (inventory, host) = (link.inventory, &link.plan.host);
    let named =
        host.inputs.iter().flat_map(|input| inventory[input.file].unit_ids()).map(|unit| &inventory[unit]);
    let libraries = named.filter(|unit| unit.kind == UnitKind::ElfShared);
    let symbols =
        link.host_objects().map(|(_, unit)| unit).chain(libraries).flat_map(|unit| &unit.host.symbols);
    let mut seen = HashSet::default();
    let first =
        symbols.filter(|it| host.supplies[it.name.index()] == Supply::Nothing && seen.insert(it.name));
    first.filter(|it| !it.is_definition() && !it.is_strong_reference()).map(|it| it.name).collect()
}

fn of_libraries(link: &PlannedLink, dependencies: &Dependencies) -> Vec<Unmet> {
    let (inventory, supplies) = (link.inventory, &link.plan.host.supplies);
    if dependencies.loaded.is_empty() {
        return Vec::new();
    }
    // One hidden mention of a name keeps the program from exporting it.
    let of_objects = link.host_objects().flat_map(|(_, unit)| &unit.host.symbols);
    let mut hidden: HashSet<Name> = of_objects
        .filter(|symbol| symbol.visibility == Visibility::Hidden)
        .map(|symbol| symbol.name)
        .collect();
    // The section that hides it may be dropped.
    let drops_sections = link.command.args.switch(Meaning::GcSections) == Some(true);
    let may_stay_visible = if drops_sections { hidden.clone() } else { HashSet::default() };
    let is_kept = |unit: &UnitId| {
        inventory[*unit].kind == UnitKind::ElfShared && !link.plan.host.unneeded.contains(unit)
    };
    let shared =
        link.taken_units().into_iter().filter(is_kept).flat_map(|unit| &inventory[unit].host.symbols);
    let installed = link.link.paths.system.libraries.values().flatten().flat_map(|library| &library.defines);
    for name in shared.filter(|symbol| symbol.is_definition()).map(|symbol| &symbol.name).chain(installed) {
        hidden.remove(name);
    }
    hidden.extend(taken_from_libgcc(link));
    let is_met = |name: Name| {
        let plain = inventory.names[name].split_once('@').and_then(|(plain, _)| inventory.names.find(plain));
        supplies[name.index()] != Supply::Nothing && !hidden.contains(&name)
            || !dependencies.may_lack_names && dependencies.defined.contains_key(&name)
            || plain.is_some_and(|plain| supplies[plain.index()] == Supply::Object)
    };
    // A reference has a version only if a library that it needs had the name.
    let certainty = |name: Name| match &dependencies.unread[..] {
        [] if may_stay_visible.contains(&name) => Certainty::Possible,
        [] => Certainty::Certain,
        unread if inventory.names[name].contains('@') || !unread.iter().all(|it| is_runtime_library(it)) => {
            Certainty::Harmless
        }
        _ => Certainty::Possible,
    };
    let linker = link.link.paths.system.linker(link.command);
    let minds_hidden = !link.command.is_shared() && linker == HostLinker::Gnu;
    let weak = if linker == HostLinker::Lld { left_weak_by_lld(link) } else { HashSet::default() };
    let is_error = |name: Name| {
        let is_kept_from_it = hidden.contains(&name) && supplies[name.index()] == Supply::Object;
        !is_met(name)
            && !weak.contains(&name)
            && (!dependencies.may_lack_names || minds_hidden && is_kept_from_it)
    };
    let of_library = |&user: &UnitId| {
        let references = inventory[user].host.symbols.iter().filter(|symbol| symbol.is_strong_reference());
        references.filter(|symbol| is_error(symbol.name)).map(move |symbol| Unmet {
            name: symbol.name,
            user,
            certainty: certainty(symbol.name),
        })
    };
    dependencies.loaded.iter().flat_map(of_library).collect()
}
