//! What joins a device link besides its images: the libraries that the command or the driver adds,
//! the names that a vendor's linker knows, and on a CPU the host's own libraries.

use crate::text::distinct;
use foldhash::HashSet;

use super::{Certainty, Scene};
use crate::command::{Meaning, Program};
use crate::findings::known_names::{
    Library, OPENMP_KERNEL_ENTRY, is_nvidia_system_call, is_reserved, library_of,
};
use crate::findings::system_names;
use crate::model::Name;
use crate::model::UnitKind;
use crate::plan::DeviceLink;
use crate::target::Family;

/// The words that the command hands to one job's linker.
pub struct LinkerWords<'a>(Vec<&'a str>);

impl<'a> LinkerWords<'a> {
    pub fn of(scene: &Scene<'a>, job: usize) -> Self {
        let triple = scene.plan.jobs[job].triple.as_str();
        let values = scene.command.args.iter().filter_map(|arg| match &arg.meaning {
            Meaning::Wrapper { name, value }
                if matches!(name.as_str(), "device-linker" | "device-compiler") =>
            {
                let value = value.as_deref()?;
                match value.split_once('=').filter(|(left, _)| !left.starts_with('-')) {
                    Some((only_for, word)) => (only_for == triple).then_some(word),
                    None => Some(value),
                }
            }
            Meaning::Driver { name, value } if name.starts_with("Xoffload-") => value.as_deref(),
            _ => None,
        });
        Self(values.flat_map(|value| value.split(',')).collect())
    }

    fn mention(&self, options: &[&str]) -> bool {
        self.0.iter().any(|word| options.iter().any(|option| word.contains(option)))
    }

    pub fn allow_duplicates(&self) -> bool {
        self.mention(&["allow-multiple-definition", "muldefs"])
    }

    pub fn collect_garbage(&self) -> bool {
        self.mention(&["--gc-sections"])
    }

    fn allow_undefined(&self) -> bool {
        self.mention(&["unresolved-symbols", "undefs", "noinhibit-exec", "lto-emit-", "-emit-llvm"])
            || self.0.contains(&"-r")
    }

    fn libraries(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|word| word.strip_prefix("-l"))
    }

    fn add_files(&self) -> bool {
        let is_file = |word: &&str| [".a", ".o", ".bc", ".cubin"].iter().any(|end| word.ends_with(end));
        self.0.iter().any(is_file) || self.mention(&["defsym", "--wrap", "-startfiles"])
    }
}

fn known_library(name: &str) -> Option<Library> {
    match name {
        "ompdevice" => Some(Library::OpenMp),
        "c" | "m" | "c++" | "c++abi" => Some(Library::C),
        _ if name.starts_with("omptarget.devicertl") || name.starts_with("omptarget-") => {
            Some(Library::OpenMp)
        }
        _ if name.starts_with("cgpu") || name.starts_with("mgpu") => Some(Library::C),
        _ if name.starts_with("clang_rt") => Some(Library::C),
        _ => None,
    }
}

pub struct Suppliers<'a> {
    scene: &'a Scene<'a>,
    family: Family,
    checks_references: bool,
    libraries: Vec<Library>,
    /// Code whose symbols are unknown joins the link.
    has_unknown_code: bool,
    has_unseen_library: bool,
    /// For a CPU: what the host's archives and shared libraries define.
    host_library_names: HashSet<Name>,
}

impl<'a> Suppliers<'a> {
    pub fn of(scene: &'a Scene<'a>, job: usize) -> Self {
        let (command, family) = (scene.command, scene.family(job));
        let words = LinkerWords::of(scene, job);
        let mut libraries: Vec<Library> = words.libraries().filter_map(known_library).collect();
        let unseen: Vec<Option<Library>> =
            scene.unseen_libraries().map(|name| known_library(name.strip_prefix("-l")?)).collect();
        libraries.extend(unseen.iter().flatten());
        let drops_libraries =
            ["nogpulib", "no-offloadlib"].iter().any(|flag| command.has_driver_option(flag));
        if matches!(command.program, Program::Clang | Program::Hipcc) && !drops_libraries {
            libraries.push(Library::OpenMp);
        }
        let has_unknown_code = words.add_files()
            || words.libraries().any(|name| known_library(name).is_none())
            || command.has_wrapper_option("builtin-bitcode")
            || scene.has_opaque_code(job);
        let is_left_for_jit =
            command.has_wrapper_option("embed-bitcode") || command.has_driver_option("fopenmp-target-jit");
        Self {
            scene,
            family,
            checks_references: family != Family::Spirv && !words.allow_undefined() && !is_left_for_jit,
            libraries,
            has_unknown_code,
            has_unseen_library: unseen.contains(&None),
            host_library_names: if family == Family::Cpu {
                host_library_names(scene)
            } else {
                HashSet::default()
            },
        }
    }

    /// How sure it is that nothing supplies a name which no image of the job defines, if it may be
    /// missing at all. `is_users_own` says that one of the inputs defines it elsewhere.
    pub fn doubt(&self, name: Name, is_users_own: bool) -> Option<Certainty> {
        let spelling = &self.scene.inventory.names[name];
        let library = library_of(spelling);
        let is_supplied = match self.family {
            Family::Cpu => {
                self.host_library_names.contains(&name)
                    || library.is_some()
                    || (is_reserved(spelling) && !is_users_own)
            }
            Family::Nvptx if is_nvidia_system_call(spelling) => true,
            _ => library.is_some_and(|library| self.libraries.contains(&library)),
        };
        let is_blind = self.scene.blind_spots.any() || self.has_unknown_code;
        if is_supplied || !self.checks_references || (is_blind && !is_users_own) {
            return None;
        }
        Some(match library {
            _ if is_blind => Certainty::Possible,
            // The driver adds the runtime to the command, so its absence from a part of one is no fault.
            Some(Library::OpenMp) if !is_users_own && !self.scene.is_whole_command() => Certainty::Harmless,
            Some(Library::OpenMp) if spelling == OPENMP_KERNEL_ENTRY => Certainty::Certain,
            // The compiler may replace calls to these, and some toolchains add them unasked.
            Some(_) => Certainty::Possible,
            None if self.family == Family::Cpu && !is_users_own => self.doubt_of_system_libraries(spelling),
            None if self.has_unseen_library => Certainty::Possible,
            None => Certainty::Certain,
        })
    }

    /// A CPU link also reads libraries that the command does not show.
    fn doubt_of_system_libraries(&self, spelling: &str) -> Certainty {
        let (command, plan) = (self.scene.command, self.scene.plan);
        let names_libc =
            command.args.iter().any(|arg| matches!(&arg.meaning, Meaning::Library(name) if name == "c"));
        let sees_libc = names_libc && !self.scene.command.is_driver();
        let is_foreign_to_them = !command.may_add_libraries()
            && plan.unresolved.iter().all(|missing| system_names::covers(&missing.name))
            && !system_names::may_define(spelling);
        let is_settled = is_foreign_to_them || (sees_libc && plan.unresolved.is_empty());
        if is_settled { Certainty::Certain } else { Certainty::Harmless }
    }
}

fn host_library_names(scene: &Scene) -> HashSet<Name> {
    let (inventory, plan) = (scene.inventory, scene.plan);
    if plan.device_link == DeviceLink::HipBundler {
        return HashSet::default();
    }
    let files = distinct(plan.host.inputs.iter().map(|input| input.file));
    let units = files.into_iter().flat_map(|file| inventory[file].unit_ids()).map(|unit| &inventory[unit]);
    let in_libraries = units.filter(|unit| unit.member.is_some() || unit.kind == UnitKind::ElfShared);
    let symbols = in_libraries.flat_map(|unit| &unit.host.symbols);
    symbols.filter(|symbol| symbol.is_definition()).map(|symbol| symbol.name).collect()
}
