//! Looks further when a host link lacks something: into what its shared libraries need, then into the
//! objects and libraries that it may have forgotten, of its own build and of the system.

use std::rc::Rc;
use std::sync::Arc;

use crate::command::{Meaning, is_shared_library_name};
use crate::load::{ExportCache, Exports, Loader, Resolver, find_library, library_files};
use crate::model::{Depth, Name};
use crate::plan::{Extent, Link, PlannedLink, Rules, is_in_system_folder, is_runtime_library};
use crate::resolve::{Certainty, Resolution, host};
use crate::text::OrderBy;
use crate::text::{directory_of, distinct, extension, file_name, join_path};

const MOST_FOLDERS: usize = 2_000;
const MOST_LIBRARIES: usize = 400;
const MOST_OBJECTS: usize = 400;
/// How far above a link's folder the top of its build may lie.
const MOST_LEVELS: usize = 8;

pub fn has_gaps(link: &Resolution) -> bool {
    let is_absent = link.plan.unresolved.iter().any(|file| file.is_absent);
    let needs_more = || {
        !host::lets_libraries_lack_names(link.command)
            && host::dependencies_of(link).unread.iter().any(|name| !is_runtime_library(name))
    };
    link.link.paths.sees_everything
        && (is_absent || needs_more() || !host::undefined(link, &link.blind_spots).is_empty())
}

fn resolved<T>(link: &Link, ask: impl FnOnce(&Resolution) -> T) -> T {
    let plan = link.plan(link.choose_rules(Rules::Likeliest).0);
    ask(&Resolution::new(PlannedLink::new(link, &plan)))
}

/// The names that are undefined, and the libraries that are absent.
fn gaps(link: &Resolution) -> (Vec<Name>, Vec<String>) {
    let unmet = host::undefined(link, &link.blind_spots).into_iter();
    let unmet = unmet.filter(|unmet| unmet.certainty > Certainty::Harmless);
    let absent = link.plan.unresolved.iter().filter(|file| file.is_absent).map(|file| file.name.clone());
    (unmet.map(|unmet| unmet.name).collect(), absent.collect())
}

pub fn read(link: &mut Link, files: &dyn Resolver) {
    if !link.paths.sees_everything || !resolved(link, has_gaps) {
        return;
    }
    let cache = &mut ExportCache::default();
    let mut reliant = link.survey_system(Extent::Needed, files, cache);
    let own: Vec<Option<String>> =
        link.paths.files.keys().cloned().chain([link.output()]).map(|path| files.identify(&path)).collect();
    reliant.retain(|path| !own.contains(&files.identify(path)));
    if !reliant.is_empty() && !host::lets_libraries_lack_names(&link.command) {
        add_to_scope(link, &Vec::from_iter(&reliant), files);
        link.survey_system(Extent::Needed, files, cache);
    }
    let (unmet, absent) = resolved(link, gaps);
    if unmet.is_empty() && absent.is_empty() {
        return;
    }
    let nearby = libraries_nearby(link, files);
    let mut wanted: Vec<String> = unmet.iter().map(|&name| link.inventory.names[name].into()).collect();
    let mut helpful = Vec::new();
    let objects = objects_nearby(link, files);
    for path in objects.iter().chain(&nearby).filter(|path| !own.contains(&files.identify(path))) {
        let before = wanted.len();
        // An object with a `main` is another program's.
        let may_help =
            |it: &Rc<Exports>| !it.defines("main") || !objects.contains(path) || wanted == ["main"];
        if let Some(exports) = (before > 0).then(|| cache.get(path, files)).flatten().filter(may_help) {
            wanted.retain(|name| !exports.defines(name));
        }
        helpful.extend((wanted.len() < before).then_some(path));
    }
    for word in absent {
        let find = |static_only| {
            let names = library_files(&word[2..], static_only);
            let of_build = nearby.iter().find(|path| names.iter().any(|name| name == file_name(path)));
            of_build
                .cloned()
                .or_else(|| find_library(&word[2..], static_only, &toolkit_folders(files), files))
        };
        let wants_archive = link.paths.system.library(&word, true).is_some();
        let found = find(wants_archive).or_else(|| find(false));
        link.paths.system.elsewhere.extend(found.map(|path| (word, path)));
    }
    add_to_scope(link, &helpful, files);
    link.survey_system(Extent::Likely, files, cache);
}

/// The library folders of CUDA and ROCm.
fn toolkit_folders(files: &dyn Resolver) -> Vec<String> {
    let above_bin = |program| {
        let path = files.locate_program(program)?;
        Some(directory_of(directory_of(&path).trim_end_matches('/')).to_owned())
    };
    let named = ["CUDA_PATH", "CUDA_HOME", "ROCM_PATH"].map(|name| files.variable(name));
    let roots = named.into_iter().chain(["nvcc", "hipcc"].map(above_bin)).flatten();
    let roots = roots.chain(["/usr/local/cuda".into(), "/opt/rocm".into()]);
    roots.flat_map(|root| ["lib64", "lib"].map(|lib| join_path(&root, lib))).collect()
}

/// Those that lie beside the link's own.
fn objects_nearby(link: &Link, files: &dyn Resolver) -> Vec<String> {
    let own = link.paths.files.keys().filter(|path| extension(path) == Some("o"));
    let in_folder = |folder: &str| {
        let mut names = files.list(if folder.is_empty() { "." } else { folder }).unwrap_or_default();
        names.retain(|name| extension(name) == Some("o"));
        names.order();
        Vec::from_iter(names.iter().map(|name| join_path(folder, name)))
    };
    let all = distinct(own.map(|path| directory_of(path))).into_iter().flat_map(in_folder);
    all.filter(|path| !link.paths.files.contains_key(path)).take(MOST_OBJECTS).collect()
}

/// As files that were given with the command, although it does not name them.
pub fn add_to_scope(link: &mut Link, paths: &[&String], files: &dyn Resolver) {
    if paths.is_empty() {
        return;
    }
    let mut loader =
        Loader::resume(Arc::unwrap_or_clone(std::mem::take(&mut link.inventory)), files, Depth::Symbols);
    link.paths.scope.extend(paths.iter().filter_map(|path| loader.load(path)));
    link.paths.scope.order();
    link.paths.scope.dedup();
    link.inventory = Arc::new(loader.inventory);
}

/// Those in the folders that the link uses, then in and below the top of its build, nearest first.
pub fn libraries_nearby(link: &Link, files: &dyn Resolver) -> Vec<String> {
    let command = &link.command;
    let here = command.directory.clone().unwrap_or_default();
    let is_top = |folder: &String| {
        ["CMakeCache.txt", "build.ninja"]
            .iter()
            .any(|name| files.identify(&join_path(folder, name)).is_some())
    };
    let above = |folder: &String| {
        let is_named = !matches!(file_name(folder.trim_end_matches('/')), "" | "." | "..");
        Some(if is_named {
            directory_of(folder.trim_end_matches('/')).into()
        } else {
            join_path(folder, "..")
        })
    };
    let top = std::iter::successors(Some(here.clone()), above).take(MOST_LEVELS).find(is_top).unwrap_or(here);
    let searched = command.args.values(Meaning::SearchDir).map(|folder| command.locate(folder));
    let used = searched.chain(link.paths.files.keys().map(|path| directory_of(path).into()));
    let used = used.map(|folder| folder.trim_end_matches('/').to_owned());
    let mut folders = distinct(used.filter(|folder| !is_in_system_folder(folder) && *folder != top));
    let (shallow, mut libraries, mut next) = (folders.len().min(MOST_FOLDERS / 2), Vec::new(), 0);
    folders.truncate(shallow);
    folders.push(top);
    while next < folders.len().min(MOST_FOLDERS) && libraries.len() < MOST_LIBRARIES {
        let folder = folders[next].clone();
        let mut names = files.list(if folder.is_empty() { "." } else { &folder }).unwrap_or_default();
        names.order();
        for name in names.iter().filter(|name| !name.starts_with('.') && *name != "CMakeFiles") {
            let path = join_path(&folder, name);
            if name.starts_with("lib") && (extension(name) == Some("a") || is_shared_library_name(name)) {
                libraries.push(path);
            } else if next >= shallow && !name.contains('.') && files.identify(&path).is_none() {
                folders.push(path);
            }
        }
        next += 1;
    }
    distinct(libraries.into_iter().take(MOST_LIBRARIES))
}
