//! The references of the shared libraries that a program is linked with.
//!
//! GNU ld opens what each library needs, and then wants every reference met. lld opens nothing more, and so
//! checks only a library all of whose needs are in the link.

use foldhash::{HashMap, HashSet};

use crate::command::{Command, HostLinker, Meaning};
use crate::model::{LibraryFacts, Name, UnitId};
use crate::plan::{Added, PlannedLink, is_runtime_library, is_taken_on_trust};
use crate::text::file_name;

/// What a link's shared libraries bring with them.
#[derive(Default)]
pub struct Dependencies {
    /// Those whose references the linker looks at. Those of the distribution are taken to be in order.
    pub loaded: Vec<UnitId>,
    /// What the libraries that they need define, each with such a library's name.
    pub defined: HashMap<Name, String>,
    /// The ones that they need and that have not been read.
    pub unread: Vec<String>,
    /// Whether the linker lets their references go unmet.
    pub may_lack_names: bool,
}

pub fn dependencies_of<'a>(link: &PlannedLink<'a>) -> Dependencies {
    let (command, inventory, system) = (link.command, link.inventory, &link.link.paths.system);
    let facts = |unit: UnitId| Some((unit, inventory[unit].host.library.as_deref()?));
    let libraries: Vec<(UnitId, &LibraryFacts)> = link.taken_units().into_iter().filter_map(facts).collect();
    let mut found = Dependencies::default();
    if libraries.is_empty() {
        return found;
    }
    let path = |unit: UnitId| inventory[inventory[unit].file].path.as_str();
    let soname =
        |(unit, own): (UnitId, &'a LibraryFacts)| own.soname.as_deref().unwrap_or(file_name(path(unit)));
    let by_name: HashMap<&str, _> = libraries.iter().map(|&library| (soname(library), library)).collect();
    let in_link = |needed: &str| by_name.get(needed).or(by_name.get(file_name(needed))).copied();
    if system.linker(command) == HostLinker::Lld {
        let named = link.plan.unresolved.iter().map(|file| file.name.as_str());
        let words = named.chain(Added::of(command, system).libraries);
        let installed = words.filter_map(|word| system.library(word, false)?);
        let sonames: HashSet<&String> = installed.flat_map(|library| &library.sonames).collect();
        let is_known = |needed: &String| in_link(needed).is_some() || sonames.contains(needed);
        let is_likely = |needed: &String| !system.is_complete && is_runtime_library(needed);
        for &(unit, own) in &libraries {
            if own.needed.iter().all(|needed| is_known(needed) || is_likely(needed)) {
                found.loaded.push(unit);
                found.unread.extend(own.needed.iter().filter(|needed| !is_known(needed)).cloned());
            }
        }
    } else if system.linker(command) == HostLinker::Gnu {
        let mut waiting = libraries;
        waiting.retain(|(unit, _)| !link.plan.host.unneeded.contains(unit));
        found.loaded = waiting.iter().map(|&(unit, _)| unit).collect();
        let mut seen = HashSet::default();
        while let Some((_, library)) = waiting.pop() {
            for needed in library.needed.iter().filter(|&needed| seen.insert(needed)) {
                let names = match (in_link(needed), system.library(needed, false)) {
                    (Some((unit, _)), _) if !link.plan.host.unneeded.contains(&unit) => continue,
                    (Some((unit, own)), _) => {
                        found.loaded.push(unit);
                        waiting.push((unit, own));
                        let symbols = inventory[unit].host.symbols.iter();
                        symbols.filter(|symbol| symbol.is_definition()).map(|symbol| symbol.name).collect()
                    }
                    (None, Some(None)) => continue,
                    (None, Some(Some(library))) => {
                        let mut in_sight = link.link.units().filter_map(facts);
                        let opened = in_sight.find(|&library| soname(library) == file_name(needed));
                        found.loaded.extend(opened.map(|(unit, _)| unit));
                        waiting.extend(opened);
                        library.defines.clone()
                    }
                    (None, None) => {
                        found.unread.push(needed.clone());
                        continue;
                    }
                };
                found.defined.extend(names.into_iter().map(|name| (name, needed.clone())));
            }
        }
    }
    found.may_lack_names = lets_libraries_lack_names(command);
    if found.may_lack_names {
        found.loaded.retain(|unit| link.plan.host.takes(*unit) && !link.plan.host.unneeded.contains(unit));
    }
    found.loaded.retain(|&unit| !is_taken_on_trust(path(unit)));
    found
}

/// GNU ld then opens nothing that they need.
pub fn lets_libraries_lack_names(command: &Command) -> bool {
    let method = command.args.last_value(Meaning::UnresolvedSymbols).unwrap_or_default();
    command.args.switch(Meaning::AllowsLibraryUndefined).unwrap_or(command.is_shared())
        || matches!(method, "ignore-all" | "ignore-in-shared-libs")
}
