//! Asks the system's and the compiler's libraries about the names that a link refers to.

use std::rc::Rc;

use foldhash::HashSet;

use super::added::{ATOMICS, Added};
use crate::command::{Command, DriverOption, Meaning};
use crate::formats::library_cache;
use crate::load::{ExportCache, Exports, Resolver, find_library, read_bytes};
use crate::model::{FileId, Inventory, LibraryFacts, Name};
use crate::plan::discovery::{Discovery, system_folders};
use crate::plan::host_system::{HostSystem, SystemLibrary};
use crate::plan::system_libraries::is_taken_on_trust;
use crate::text::{directory_of, distinct, file_name, join_path};

/// What links most often forget.
const LIKELY: &str = "-lm -lpthread -ldl -lrt -lstdc++ -latomic -lgomp -lomp -lgfortran -lz -lutil -lcudart \
    -lcuda -lcublas -lamdhip64";
/// Real libraries need a few dozen others at most.
const MOST_PARTS: usize = 500;

/// How far to look. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// The libraries that the command names and that its driver adds.
    Linked,
    /// Those that its shared libraries need.
    Needed,
    /// Those that it may have forgotten.
    Likely,
}

pub struct Survey<'a> {
    pub command: &'a Command,
    pub inventory: &'a Inventory,
    pub scope: &'a [FileId],
    pub has_worked: bool,
    pub files: &'a dyn Resolver,
    pub cache: &'a mut ExportCache,
}

/// A library with what it leads to, each under its path.
type Parts = Vec<(String, Rc<Exports>)>;

impl Survey<'_> {
    /// Gives the libraries that are needed and that rely on the rest of the link for a name.
    pub fn fill(&mut self, system: &mut HostSystem, view: &Discovery, extent: Extent) -> Vec<String> {
        let (command, wanted) = (self.command, self.references());
        if !self.files.sees_everything() || view.inputs.is_empty() {
            return Vec::new();
        }
        let written = command.args.with(Meaning::SearchDir).flat_map(|arg| command.listed(arg));
        let own = written.chain(system.library_path.iter().map(String::as_str)).map(|it| command.locate(it));
        let of_system = system_folders().chain(["/lib64", "/lib"]).map(String::from);
        let own = distinct(own);
        // These have been searched already for what the command names.
        let searched = own.len();
        let folders =
            distinct(own.into_iter().chain(system.compiler_folders.iter().cloned()).chain(of_system));
        let added = Added::of(command, system);
        // A link that has worked had its libraries, if not where they are sought now.
        let is_sure = system.is_complete && !added.is_open_ended && !self.has_worked;

        let is_static = command.args.has(DriverOption::Static);
        let named = view.missing.iter().filter(|missing| missing.is_library);
        let named = named.map(|missing| (missing.name.as_str(), missing.position.static_only, true));
        let likely = LIKELY.split_whitespace().filter(|_| extent == Extent::Likely);
        let others = added
            .libraries
            .iter()
            .copied()
            .chain([ATOMICS])
            .chain(likely)
            .map(|word| (word, is_static, false));
        for (word, static_only, is_named) in distinct(named.chain(others)) {
            let entry = match find_library(
                &word[2..],
                static_only,
                &folders[if is_named { searched } else { 0 }..],
                self.files,
            ) {
                Some(path) => self.parts(&path, &folders).map(|parts| Some(self.answers(&parts, &wanted))),
                None => (is_named && is_sure).then_some(None),
            };
            system.libraries.extend(entry.map(|entry| ((word.into(), static_only), entry)));
        }
        if extent >= Extent::Needed { self.add_needed(system, &wanted) } else { Vec::new() }
    }

    fn references(&self) -> Vec<Name> {
        let (inventory, names) = (self.inventory, &self.inventory.names);
        let units = self.scope.iter().flat_map(|&file| inventory[file].unit_ids());
        let symbols = units.flat_map(|unit| &inventory[unit].host.symbols);
        let used = symbols.filter(|symbol| !symbol.is_definition()).map(|symbol| symbol.name);
        let args = &self.command.args;
        let asked = args.values(Meaning::Undefined).chain(args.values(Meaning::Wrap)).chain(["main"]);
        distinct(used.chain(asked.filter_map(|spelling| names.find(spelling))))
    }

    fn answers(&self, parts: &Parts, wanted: &[Name]) -> SystemLibrary {
        let is_defined = |&name: &Name| {
            let spelling = &self.inventory.names[name];
            let wrapped = spelling.strip_prefix("__real_").filter(|_| self.command.args.has(Meaning::Wrap));
            parts.iter().any(|(_, part)| part.defines(wrapped.unwrap_or(spelling)))
        };
        let soname = |(path, part): &(String, Rc<Exports>)| {
            Some(part.shared.as_ref()?.soname.clone().unwrap_or_else(|| file_name(path).into()))
        };
        let sonames: Vec<String> = parts.iter().filter_map(soname).collect();
        SystemLibrary {
            is_archive: sonames.is_empty(),
            sonames,
            defines: wanted.iter().copied().filter(is_defined).collect(),
        }
    }

    /// A library, and what it names if it is a script; `None` unless all of that can be read.
    fn parts(&mut self, path: &str, folders: &[String]) -> Option<Parts> {
        let (mut parts, mut waiting) = (Parts::new(), vec![path.to_owned()]);
        while let Some(path) = waiting.pop().filter(|_| parts.len() < MOST_PARTS) {
            let part = self.cache.get(&path, self.files)?;
            for word in &part.parts {
                let beside = Some(join_path(directory_of(&path), word));
                let name = word.strip_prefix("-l").map_or(format!(":{word}"), String::from);
                let found = beside.filter(|path| self.files.identify(path).is_some());
                waiting.push(found.or_else(|| find_library(&name, false, folders, self.files))?);
            }
            parts.push((path, part));
        }
        Some(parts)
    }

    /// GNU ld opens what a shared library needs, to see that its references are met.
    fn add_needed(&mut self, system: &mut HostSystem, wanted: &[Name]) -> Vec<String> {
        let (command, inventory, files) = (self.command, self.inventory, self.files);
        let options = command.args.values(Meaning::RpathLink).chain(command.args.values(Meaning::Rpath));
        let variable = files.variable("LD_LIBRARY_PATH").unwrap_or_default();
        let lists = options.chain([variable.as_str()]).flat_map(|list| list.split(':'));
        let first: Vec<String> = lists.filter(|it| !it.is_empty()).map(|it| command.locate(it)).collect();
        let cache = read_bytes(files, "/etc/ld.so.cache").unwrap_or_default();
        let find = |name: &str, path: &str, user: &LibraryFacts| {
            let home = directory_of(path).trim_end_matches('/');
            let home = if home.is_empty() { "." } else { home };
            let own = user.run_paths.iter().map(|it| it.replace("${ORIGIN}", home).replace("$ORIGIN", home));
            let folders =
                first.iter().cloned().chain(own).map(|folder| join_path(&command.locate(&folder), name));
            let by_path = name.contains('/').then(|| command.locate(name));
            let installed = system_folders().map(|folder| join_path(folder, name));
            let mut all = by_path
                .into_iter()
                .chain(folders)
                .chain(library_cache::paths_of(&cache, name))
                .chain(installed);
            all.find(|path| files.identify(path).is_some())
        };
        let mut reliant = Vec::new();
        for &file in self.scope {
            let Some(library) =
                inventory[file].unit_ids().find_map(|unit| inventory[unit].host.library.as_ref())
            else {
                continue;
            };
            for needed in &library.needed {
                let mut waiting = Vec::from_iter(find(needed, &inventory[file].path, library));
                if waiting.is_empty() {
                    // Another library's run path may have led to it.
                    if system.is_complete && command.record.is_none() {
                        system.libraries.entry((needed.clone(), false)).or_insert(None);
                    }
                    continue;
                }
                let (mut parts, mut seen) = (Parts::new(), HashSet::default());
                while let Some(path) = waiting.pop().filter(|_| parts.len() < MOST_PARTS) {
                    let Some(part) = self.cache.get(&path, files) else { continue };
                    if let Some(facts) = &part.shared {
                        let next = facts.needed.iter().filter(|name| seen.insert((*name).clone()));
                        waiting.extend(next.filter_map(|name| find(name, &path, facts)));
                    }
                    parts.push((path, part));
                }
                system.libraries.insert((needed.clone(), false), Some(self.answers(&parts, wanted)));
                let is_met = |name| parts.iter().any(|(_, part)| part.defines(name));
                let own = parts.iter().filter(|(path, _)| !is_taken_on_trust(path));
                // Those on the way to such a library have to be in sight too.
                if own.clone().any(|(_, part)| !part.references().all(is_met)) {
                    reliant.extend(own.map(|(path, _)| path.clone()));
                }
            }
        }
        distinct(reliant)
    }
}
