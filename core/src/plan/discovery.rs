//! Which files a command leads to. The host linker, the wrapper and the older HIP driver each
//! search in their own way, and many failures come from where they disagree.

use super::releases::{Release, WholeArchive};
use super::{Input, Unresolved};
use crate::command::{Arg, Command, Meaning, is_object_for_hip_driver};
use crate::model::{FileId, FileKind, Inventory};
use crate::rules::RuleSet;
use crate::text::{directory_of, file_name, join_path};

const MAX_SCRIPT_DEPTH: usize = 16;

/// Where host linkers and drivers look after the command's own directories.
const SYSTEM_DIRECTORIES: &[&str] = &["/usr/local/lib64", "/usr/local/lib", "/usr/lib64", "/usr/lib"];

/// Libraries that come with the system, the compiler or a GPU runtime, and hold nothing to link.
const SYSTEM_LIBRARIES: &[&str] = &[
    "amdhip64",
    "atomic",
    "c",
    "c++",
    "c++abi",
    "c_nonshared",
    "cuda",
    "cudart",
    "cudart_static",
    "dl",
    "gcc",
    "gcc_eh",
    "gcc_s",
    "gfortran",
    "gomp",
    "hsa-runtime64",
    "iomp5",
    "LLVMOffload",
    "m",
    "mvec",
    "omp",
    "omptarget",
    "pthread",
    "quadmath",
    "resolv",
    "rt",
    "stdc++",
    "stdc++fs",
    "unwind",
    "util",
];

/// What answers for the file system: an inventory's record of paths, or a front end that is filling it.
pub trait Files {
    fn find(&mut self, path: &str) -> Option<FileId>;
    fn inventory(&self) -> &Inventory;
}

impl Files for &Inventory {
    fn find(&mut self, path: &str) -> Option<FileId> {
        self.paths.get(path).copied()
    }

    fn inventory(&self) -> &Inventory {
        self
    }
}

type Locate<'a> = &'a mut dyn FnMut(&mut Inventory, &str) -> Option<FileId>;

struct Gathering<'a> {
    inventory: &'a mut Inventory,
    locate: Locate<'a>,
    absent: foldhash::HashSet<String>,
}

impl Files for Gathering<'_> {
    fn find(&mut self, path: &str) -> Option<FileId> {
        let known = self.inventory.paths.get(path).copied();
        if known.is_some() || self.absent.contains(path) {
            return known;
        }
        let found = (self.locate)(self.inventory, path);
        match found {
            Some(file) => _ = self.inventory.paths.insert(path.into(), file),
            None => _ = self.absent.insert(path.into()),
        }
        found
    }

    fn inventory(&self) -> &Inventory {
        self.inventory
    }
}

/// Asks `locate` for every path that any rule set could read, and records the answers in
/// `inventory.paths`, so that planning needs no file system.
pub fn gather(
    command: &Command,
    inventory: &mut Inventory,
    locate: &mut dyn FnMut(&mut Inventory, &str) -> Option<FileId>,
) {
    let files = &mut Gathering { inventory, locate, absent: Default::default() };
    let search = Search::new(command);
    search.by_host_linker(files);
    search.by_hip_driver(files);
    for release in RuleSet::ALL.iter().filter_map(|&rules| Release::of(rules)) {
        search.by_wrapper(release, files);
    }
    for library in command.wrapper_values("bitcode-library").filter_map(|value| value.split_once('=')) {
        files.find(&command.locate(library.1));
    }
}

#[derive(Default)]
pub struct Discovery {
    pub inputs: Vec<Input>,
    /// By input: the group that it is in, within which a host linker searches archives repeatedly.
    pub groups: Vec<Option<usize>>,
    /// An argument's index, and the path or `-lname` in it that leads nowhere.
    pub missing: Vec<(usize, String)>,
}

pub struct Search<'a> {
    command: &'a Command,
    sysroot: &'a str,
}

/// The options whose effect depends on where they stand.
#[derive(Clone, Copy, Default)]
struct Position {
    whole_archive: bool,
    static_only: bool,
    lazy_objects: bool,
    group: Option<usize>,
}

impl<'a> Search<'a> {
    pub fn new(command: &'a Command) -> Self {
        let sysroot = command.args.iter().rev().find_map(|arg| match &arg.meaning {
            Meaning::Sysroot(root) => Some(root.as_str()),
            _ => None,
        });
        Self { command, sysroot: sysroot.unwrap_or_default() }
    }

    fn below_sysroot(&self, directory: &str) -> String {
        match directory.strip_prefix('=') {
            Some(rest) if self.sysroot.is_empty() => rest.into(),
            Some(rest) => join_path(self.sysroot, rest.trim_start_matches('/')),
            None => directory.into(),
        }
    }

    fn find_in(&self, directories: &[String], names: &[String], files: &mut dyn Files) -> Option<FileId> {
        let mut paths =
            directories.iter().flat_map(|directory| names.iter().map(|name| join_path(directory, name)));
        paths.find_map(|path| files.find(&self.command.locate(&path)))
    }

    pub fn by_host_linker(&self, files: &mut dyn Files) -> Discovery {
        let own = self.command.args.iter().filter_map(|arg| match &arg.meaning {
            Meaning::SearchDir(directory) => {
                Some(self.below_sysroot(&directory.replacen("$SYSROOT", "=", 1)))
            }
            _ => None,
        });
        let system = SYSTEM_DIRECTORIES.iter().map(|directory| self.below_sysroot(&format!("={directory}")));
        let directories: Vec<String> = own.chain(system).collect();
        let mut walk = HostWalk { search: self, directories, files, found: Discovery::default() };

        let is_static =
            self.command.has_driver_option("static") || self.command.has_driver_option("static-pie");
        let mut position = Position { static_only: is_static, ..Position::default() };
        let mut saved = Vec::new();
        for (index, arg) in self.command.args.iter().enumerate() {
            match &arg.meaning {
                Meaning::Input(path) => walk.add_path(index, path, position),
                Meaning::Script(path) => walk.add_script_word(index, path, "", position, 0),
                Meaning::Library(name) | Meaning::LongLibrary(name) => {
                    walk.add_library(index, name, position, 0)
                }
                Meaning::WholeArchive(on) => position.whole_archive = *on,
                Meaning::StaticOnly(on) => position.static_only = *on,
                Meaning::LazyObjects(on) => position.lazy_objects = *on,
                Meaning::Group(on) => position.group = on.then_some(index),
                Meaning::PushState => saved.push(position),
                Meaning::PopState => {
                    position = Position { group: position.group, ..saved.pop().unwrap_or(position) }
                }
                _ => {}
            }
        }
        walk.found
    }

    /// The wrapper knows few of the linker's options, and takes any word that it does not know for a file.
    pub fn by_wrapper(&self, release: &Release, files: &mut dyn Files) -> Discovery {
        let args = &self.command.args;
        let later = release.has_later_search_options;
        let msvc_value = |arg: &'a Arg, option| arg.words[0].strip_prefix(option).filter(|_| later);
        let directories: Vec<String> = args
            .iter()
            .filter_map(|arg| match &arg.meaning {
                Meaning::SearchDir(directory) | Meaning::LongLibrary(directory) => Some(directory.as_str()),
                _ => msvc_value(arg, "/libpath:"),
            })
            .map(|directory| if later { self.below_sysroot(directory) } else { directory.into() })
            .chain(
                SYSTEM_DIRECTORIES
                    .iter()
                    .filter(|_| self.command.is_driver())
                    .map(|&directory| directory.into()),
            )
            .collect();

        let mut found = Discovery::default();
        let mut whole_archive = args.iter().any(|arg| msvc_value(arg, "/wholearchive").is_some());
        for (index, arg) in args.iter().enumerate() {
            let file = match (&arg.meaning, arg.words.as_slice()) {
                (Meaning::WholeArchive(on), _) => {
                    whole_archive = *on && release.whole_archive != WholeArchive::Ignored;
                    None
                }
                (Meaning::Library(name), _) => {
                    let names = match release
                        .dot_lib_loss
                        .filter(|_| name.ends_with(".lib") && !name.starts_with(':'))
                    {
                        Some(lost) => vec![name.chars().skip(lost).collect()],
                        None => library_names(name, false),
                    };
                    let file = self.find_in(&directories, &names, files);
                    found.missing.extend(file.is_none().then(|| (index, format!("-l{name}"))));
                    file
                }
                (Meaning::Input(path), _)
                | (Meaning::OtherWithValue(_) | Meaning::Undefined(_) | Meaning::Script(_), [_, path]) => {
                    files.find(&self.command.locate(path))
                }
                _ => None,
            };
            if let Some(file) = file {
                let lazy = files.inventory()[file].is_archive() && !whole_archive;
                found.inputs.push(Input { file, arg: index, lazy });
            }
        }
        found
    }

    /// The older HIP driver goes by file names, and does not see what `-Wl,` hands to the linker.
    /// It reads objects first, then `-l` libraries, then archives named by path, each once.
    pub fn by_hip_driver(&self, files: &mut dyn Files) -> Vec<Input> {
        let args = || self.command.args.iter().enumerate().filter(|(_, arg)| !arg.via_driver);
        let directories: Vec<String> = args()
            .filter_map(|(_, arg)| match &arg.meaning {
                Meaning::SearchDir(directory) => Some(directory.clone()),
                _ => None,
            })
            .collect();
        let mut ranked = Vec::new();
        let mut seen = foldhash::HashSet::default();
        for (index, arg) in args() {
            let (rank, file) = match &arg.meaning {
                Meaning::Input(path) if is_object_for_hip_driver(path) => {
                    (0, files.find(&self.command.locate(path)))
                }
                Meaning::Library(name) if SYSTEM_LIBRARIES.contains(&name.as_str()) => continue,
                Meaning::Library(name) if seen.insert(name) => {
                    (1, self.find_in(&directories, &library_names(name, true), files))
                }
                Meaning::Input(path)
                    if (path.ends_with(".a") || path.ends_with(".lib")) && seen.insert(path) =>
                {
                    (2, files.find(&self.command.locate(path)))
                }
                _ => continue,
            };
            ranked.extend(file.map(|file| (rank, Input { file, arg: index, lazy: rank > 0 })));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, input)| input).collect()
    }
}

fn library_names(name: &str, static_only: bool) -> Vec<String> {
    match name.strip_prefix(':') {
        Some(exact) => vec![exact.into()],
        None if static_only => vec![format!("lib{name}.a")],
        None => vec![format!("lib{name}.so"), format!("lib{name}.a")],
    }
}

struct HostWalk<'a> {
    search: &'a Search<'a>,
    directories: Vec<String>,
    files: &'a mut dyn Files,
    found: Discovery,
}

impl HostWalk<'_> {
    fn add_path(&mut self, arg: usize, path: &str, position: Position) {
        let file = self.files.find(&self.search.command.locate(path));
        self.add(arg, path, file, position, 0);
    }

    fn add_library(&mut self, arg: usize, name: &str, position: Position, depth: usize) {
        let names = library_names(name, position.static_only || self.search.command.is_relocatable());
        let file = self.search.find_in(&self.directories, &names, self.files);
        self.add(arg, &format!("-l{name}"), file, position, depth);
    }

    /// A script's file may lie beside the script, in the current directory or on the search path.
    fn add_script_word(&mut self, arg: usize, word: &str, script: &str, position: Position, depth: usize) {
        if let Some(name) = word.strip_prefix("-l") {
            return self.add_library(arg, name, position, depth);
        }
        let path = self.search.below_sysroot(word);
        let beside = (!script.is_empty()).then(|| join_path(directory_of(script), &path));
        let file = (beside.and_then(|beside| self.files.find(&beside)))
            .or_else(|| self.files.find(&self.search.command.locate(&path)))
            .or_else(|| self.search.find_in(&self.directories, &[path], self.files));
        self.add(arg, word, file, position, depth);
    }

    fn add(&mut self, arg: usize, name: &str, file: Option<FileId>, position: Position, depth: usize) {
        let Some(file) = file else {
            return self.found.missing.push((arg, name.into()));
        };
        let found = &self.files.inventory()[file];
        let is_read_for_this_arg = || {
            self.found
                .inputs
                .iter()
                .rev()
                .take_while(|input| input.arg == arg)
                .any(|input| input.file == file)
        };
        let script = match &found.kind {
            // Scripts that name each other would never end.
            FileKind::Script(_) if depth >= MAX_SCRIPT_DEPTH || is_read_for_this_arg() => return,
            FileKind::Script(lists) => Some((found.path.clone(), lists.clone())),
            _ => None,
        };
        let lazy = (found.is_archive() || position.lazy_objects) && !position.whole_archive;
        self.found.inputs.push(Input { file, arg, lazy });
        self.found.groups.push(position.group);
        let Some((script, lists)) = script else { return };
        for list in lists {
            let position = Position { group: position.group.or(list.is_group.then_some(arg)), ..position };
            for word in &list.words {
                self.add_script_word(arg, word, &script, position, depth + 1);
            }
        }
    }
}

/// Whether `-lname` or a path is one of the files that every link has.
pub fn is_system_library(name: &str) -> bool {
    let file = file_name(name);
    let library = name.strip_prefix("-l").or_else(|| file.strip_prefix("lib")?.split('.').next());
    library.is_some_and(|library| SYSTEM_LIBRARIES.contains(&library))
        || ["libclang_rt.", "clang_rt.crt", "ld-linux", "crtbegin", "crtend"]
            .iter()
            .any(|start| file.starts_with(start))
        || ["crt1.o", "Scrt1.o", "rcrt1.o", "gcrt1.o", "crti.o", "crtn.o", "crtfastmath.o"].contains(&file)
}

/// What the host linker cannot find, and whether that matters.
pub fn unresolved(command: &Command, inventory: &Inventory, host_view: &Discovery) -> Vec<Unresolved> {
    let judge = |(arg, name): &(usize, String)| {
        let is_system = is_system_library(name);
        let is_library = name.starts_with("-l");
        let may_be_out_of_sight = if inventory.sees_everything {
            // Drivers and linkers have search directories that the command does not show.
            is_library && command.program != crate::command::Program::Wrapper
        } else {
            is_library
                || name.contains(".so")
                || ["/usr/", "/lib", "/opt/"].iter().any(|root| name.starts_with(root))
        };
        Unresolved {
            arg: *arg,
            name: name.clone(),
            assumed_harmless: is_system || may_be_out_of_sight,
            is_system,
        }
    };
    host_view.missing.iter().map(judge).collect()
}
