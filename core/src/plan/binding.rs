//! Follows a command to its files once, for every rule set, so that planning needs no file system.

use crate::load::Resolver;
use crate::model::Depth;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::discovery::{Discovery, Search};
use super::host::{Extent, Survey, Toolset};
use super::host_system::HostSystem;
use super::nvcc_toolkit::release_of_nvcc;
use super::search_path::Files;
use super::{Installation, Link, Paths};
use crate::command::{Command, DriverOption, Meaning, WrapperOption};
use crate::load::{DroppedFiles, ExportCache, Loader};
use crate::model::{FileId, Inventory};
use crate::text::distinct;
use crate::toolchain::{RuleSet, Toolchain};

/// Asks for each path and each folder once, and keeps the answers.
struct Recorder<'a> {
    files: &'a mut dyn Files,
    found: BTreeMap<String, FileId>,
    absent: HashSet<String>,
    listings: HashMap<String, Option<Arc<[String]>>>,
}

impl Files for Recorder<'_> {
    fn find(&mut self, path: &str) -> Option<FileId> {
        let known = self.found.get(path).copied();
        if known.is_some() || self.absent.contains(path) {
            return known;
        }
        let found = self.files.find(path);
        match found {
            Some(file) => _ = self.found.insert(path.into(), file),
            None => _ = self.absent.insert(path.into()),
        }
        found
    }

    fn list(&mut self, folder: &str) -> Option<Arc<[String]>> {
        self.listings.entry(folder.into()).or_insert_with(|| self.files.list(folder)).clone()
    }

    fn inventory(&self) -> &Inventory {
        self.files.inventory()
    }
}

/// Gives the files by their paths, and what the host linker finds.
fn follow(
    command: &Command,
    system: &HostSystem,
    files: &mut dyn Files,
) -> (BTreeMap<String, FileId>, Discovery) {
    let mut recorder =
        Recorder { files, found: BTreeMap::new(), absent: HashSet::default(), listings: HashMap::default() };
    let search = Search::new(command, system);
    let host_view = search.by_host_linker(&mut recorder);
    search.by_hip_driver(&mut recorder);
    // That driver also opens the name after each `-l` as a file.
    if command.is_hip() && command.args.switch(DriverOption::Rdc) == Some(true) {
        command.args.values(Meaning::Library).for_each(|name| _ = recorder.find(&command.locate(name)));
    }
    if command.is_nvcc() {
        search.by_nvlink(&mut recorder);
    }
    // What the device link lacks is most often among the files of its host link.
    if let Some((folder, words)) = command.record.as_ref().and_then(|record| record.host_link.clone()) {
        let mut host_link = Command::parse(words, &|_| false);
        host_link.directory = Some(folder);
        recorder.absent.extend(command.output().map(|path| command.locate(path)));
        Search::new(&host_link, system).by_host_linker(&mut recorder);
    }
    let wrappers = RuleSet::ALL.iter().filter_map(|&rules| Toolchain::of(rules).wrapper());
    for library_search in distinct(wrappers.map(|wrapper| wrapper.search)) {
        search.by_wrapper(library_search, true, &mut recorder);
    }
    for (_, library) in
        command.args.values(WrapperOption::BitcodeLibrary).filter_map(|value| value.split_once('='))
    {
        recorder.find(&command.locate(library));
    }
    (recorder.found, host_view)
}

impl Files for Loader<'_> {
    fn find(&mut self, path: &str) -> Option<FileId> {
        self.load(path)
    }

    fn list(&mut self, folder: &str) -> Option<Arc<[String]>> {
        let folder = if folder.is_empty() { "." } else { folder };
        self.resolver().list(folder).map(Arc::from)
    }

    fn inventory(&self) -> &Inventory {
        &self.inventory
    }
}

impl Paths {
    /// Loads the files of a command, unless an earlier command has.
    pub fn load(command: &Command, loader: &mut Loader) -> Self {
        let resolver = loader.resolver();
        let wrapped =
            command.args.values(Meaning::Wrap).flat_map(|name| [name.into(), format!("__wrap_{name}")]);
        for name in command.args.values(Meaning::Undefined).map(String::from).chain(wrapped) {
            loader.inventory.names.intern(&name);
        }
        let mut system = Toolset::system_of(command, resolver);
        let (files, host_view) = follow(command, &system, loader);
        let inputs = command.input_paths();
        let is_folder = |path: &String| {
            !files.contains_key(path) && resolver.list(path).is_some_and(|names| !names.is_empty())
        };
        let folders = inputs.filter(is_folder).collect();
        let scope = Vec::from_iter(BTreeSet::from_iter(files.values().copied()));
        let installation = Installation::find(command, &loader.inventory, &scope, resolver);
        let images = scope.iter().flat_map(|&file| loader.inventory.images_of(file));
        let releases =
            images.filter(|_| command.is_nvcc()).filter_map(|it| loader.inventory[it].cuda_version());
        let nvcc = releases.max().and_then(|newest| release_of_nvcc(command, newest, resolver));
        let output = command.locate(command.output().unwrap_or("a.out"));
        let has_worked =
            command.record.is_some() && command.failure().is_none() && resolver.identify(&output).is_some();
        let mut survey = Survey {
            command,
            inventory: &loader.inventory,
            scope: &scope,
            has_worked,
            files: resolver,
            cache: &mut loader.exports,
        };
        survey.fill(&mut system, &host_view, Extent::Linked);
        Self {
            system,
            has_worked,
            installation,
            nvcc,
            has_listed_older_hip_driver: false,
            files,
            folders,
            scope,
            sees_everything: resolver.sees_everything(),
            is_from_first_release: false,
        }
    }
}

struct AmongDropped<'a> {
    inventory: &'a Inventory,
    dropped: &'a DroppedFiles<FileId>,
    refused: &'a BTreeSet<&'a str>,
    is_strict: bool,
}

impl Files for AmongDropped<'_> {
    fn find(&mut self, path: &str) -> Option<FileId> {
        let found = if self.is_strict { self.dropped.find_strictly(path) } else { self.dropped.find(path) };
        found.filter(|_| !self.refused.contains(path)).map(|(_, &file)| file)
    }

    fn list(&mut self, _: &str) -> Option<Arc<[String]>> {
        None
    }

    fn inventory(&self) -> &Inventory {
        self.inventory
    }
}

impl Link {
    /// Reads the command's files far enough to plan. What cannot be read becomes a finding.
    pub fn read(command: Command, files: &dyn Resolver) -> Self {
        let command = command.in_environment(files);
        let mut loader = Loader::new(files, Depth::Symbols);
        let paths = Paths::load(&command, &mut loader);
        Self { command, inventory: Arc::new(loader.inventory), paths }
    }

    /// Asks more of the system's libraries about its references.
    pub fn survey_system(
        &mut self,
        extent: Extent,
        files: &dyn Resolver,
        cache: &mut ExportCache,
    ) -> Vec<String> {
        let host_view = Search::new(&self.command, &self.paths.system).by_host_linker(&mut &*self);
        let Self { command, inventory, paths } = self;
        Survey { command, inventory, scope: &paths.scope, has_worked: paths.has_worked, files, cache }.fill(
            &mut paths.system,
            &host_view,
            extent,
        )
    }

    /// Matches the names of a command to files that were dropped and read before it was known.
    pub fn among_dropped(
        command: Command,
        inventory: Arc<Inventory>,
        dropped: &DroppedFiles<FileId>,
    ) -> Self {
        let without = |refused: &BTreeSet<&str>| {
            follow(
                &command,
                &HostSystem::default(),
                &mut AmongDropped {
                    inventory: &inventory,
                    dropped,
                    refused,
                    is_strict: command.record.is_some(),
                },
            )
            .0
        };
        let mut files = without(&BTreeSet::new());
        let stated: Vec<String> = command.input_paths().collect();
        // Of two inputs with an equal claim, the earlier wins.
        let asked = distinct(stated.iter().chain(files.keys()).cloned());
        let refused = dropped.outbid(&asked, &stated.into_iter().collect());
        if !refused.is_empty() {
            files = without(&refused);
        }
        let paths = Paths { files, scope: inventory.file_ids().collect(), ..Paths::default() };
        Self { command, inventory, paths }
    }
}
