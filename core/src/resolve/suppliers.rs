//! What joins a device link besides its images: the libraries that the command or the driver adds,
//! the names that a vendor's linker knows, and on a CPU the host's own libraries.

use crate::text::distinct;
use foldhash::HashSet;

use super::system_names;
use super::{Certainty, Resolution};
use crate::command::{DriverOption as D, Meaning, Program, WrapperOption as W};
use crate::model::Name;
use crate::model::UnitKind;
use crate::plan::DeviceLinker;
use crate::resolve::known_names::{
    Library, OPENMP_KERNEL_ENTRY, is_nvidia_system_call, is_reserved, library_of,
};
use crate::target::Family;

/// What becomes of a name that no image of a job defines, and that nothing is known to supply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lack {
    Missing(Certainty),
    /// The device linker is given code that offlink has not read, or is told not to mind.
    Unchecked,
    /// On a CPU, a library that is out of sight would have to define it.
    LeftToSystem,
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
    link: &'a Resolution<'a>,
    family: Family,
    /// Whether this link resolves references at all.
    is_final: bool,
    allows_undefined: bool,
    libraries: Vec<Library>,
    /// Code whose symbols are unknown joins the link.
    has_unknown_code: bool,
    has_unseen_library: bool,
    /// For a CPU: what the host's archives and shared libraries define.
    host_library_names: HashSet<Name>,
}

impl<'a> Suppliers<'a> {
    pub fn of(link: &'a Resolution<'a>, job: usize) -> Self {
        let (command, family) = (link.command, link.family(job));
        let args = link.device_link_args(job);
        let mut libraries: Vec<Library> = args.values(Meaning::Library).filter_map(known_library).collect();
        let unseen =
            link.plan.unresolved.iter().filter(|missing| missing.is_library && missing.assumed_harmless);
        // The host's own C library is not the GPU's.
        let for_device = unseen
            .map(|missing| command.args[missing.arg].value())
            .filter(|name| !matches!(*name, "c" | "m" | "c++" | "c++abi"));
        libraries.extend(for_device.filter_map(known_library));
        if matches!(command.program, Program::Clang | Program::Hipcc) && !command.args.has(D::NoGpuLibraries)
        {
            libraries.push(Library::OpenMp);
        }
        let has_unknown_code =
            [Meaning::Input, Meaning::Source, Meaning::DefinesSymbols, D::AddsLibraries.into()]
                .into_iter()
                .any(|meaning| args.has(meaning))
                || args.values(Meaning::Library).any(|name| known_library(name).is_none())
                || command.args.has(W::BuiltinBitcode)
                || link.has_opaque_code(job);
        let stops_early = command.args.has(W::EmbedBitcode)
            || command.args.has(D::TargetJit)
            || args.has(Meaning::StopsBeforeLinking)
            || args.has(Meaning::Relocatable);
        Self {
            link,
            family,
            is_final: family != Family::Spirv && !stops_early,
            allows_undefined: args.allow_undefined(),
            libraries,
            has_unknown_code,
            has_unseen_library: link
                .unseen_libraries()
                .any(|name| name.strip_prefix("-l").and_then(known_library).is_none()),
            host_library_names: if family == Family::Cpu {
                host_library_names(link)
            } else {
                HashSet::default()
            },
        }
    }

    /// `None` if the name is supplied, or if another finding or doubt covers it. `is_users_own` says that
    /// one of the inputs defines it elsewhere.
    pub fn lack(&self, name: Name, is_users_own: bool) -> Option<Lack> {
        let spelling = &self.link.inventory.names[name];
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
        if is_supplied || !self.is_final || (self.link.blind_spots.any() && !is_users_own) {
            return None;
        }
        if self.allows_undefined || (self.has_unknown_code && !is_users_own) {
            return Some(Lack::Unchecked);
        }
        let is_blind = self.link.blind_spots.any() || self.has_unknown_code;
        Some(Lack::Missing(match library {
            _ if is_blind => Certainty::Possible,
            // The driver adds the runtime to the command, so its absence from a part of one is no fault.
            Some(Library::OpenMp) if !is_users_own && !self.link.is_whole_command() => Certainty::Harmless,
            Some(Library::OpenMp) if spelling == OPENMP_KERNEL_ENTRY => Certainty::Certain,
            // The compiler may replace calls to these, and some toolchains add them unasked.
            Some(_) => Certainty::Possible,
            None if self.family == Family::Cpu && !is_users_own => return Some(self.lack_on_cpu(spelling)),
            None if self.has_unseen_library => Certainty::Possible,
            None => Certainty::Certain,
        }))
    }

    /// A CPU link also reads libraries that the command does not show.
    fn lack_on_cpu(&self, spelling: &str) -> Lack {
        let (command, plan) = (self.link.command, self.link.plan);
        let names_libc = command.args.values(Meaning::Library).any(|name| name == "c");
        let sees_libc = names_libc && !self.link.command.is_driver();
        let is_foreign_to_them = !command.may_add_libraries()
            && plan.unresolved.iter().all(|missing| system_names::covers(&missing.name))
            && !system_names::may_define(spelling);
        let is_settled = is_foreign_to_them || (sees_libc && plan.unresolved.is_empty());
        match (is_settled, system_names::may_define(spelling)) {
            (true, _) => Lack::Missing(Certainty::Certain),
            (false, true) => Lack::Missing(Certainty::Harmless),
            (false, false) => Lack::LeftToSystem,
        }
    }
}

fn host_library_names(link: &Resolution) -> HashSet<Name> {
    let (inventory, plan) = (link.inventory, link.plan);
    if plan.linker == DeviceLinker::HipDriver {
        return HashSet::default();
    }
    let files = distinct(plan.host.inputs.iter().map(|input| input.file));
    let units = files.into_iter().flat_map(|file| inventory[file].unit_ids()).map(|unit| &inventory[unit]);
    let in_libraries = units.filter(|unit| unit.member.is_some() || unit.kind == UnitKind::ElfShared);
    let symbols = in_libraries.flat_map(|unit| &unit.host.symbols);
    symbols.filter(|symbol| symbol.is_definition()).map(|symbol| symbol.name).collect()
}
