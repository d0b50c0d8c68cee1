//! Undefined symbols that no linkable image could have supplied: `no-device-definition`,
//! `host-only-extern` and `partial-link-boundary`.

use foldhash::{HashMap, HashSet};

use super::near_miss::near_miss;
use crate::findings::code::Code;
use crate::findings::draft::{Draft, Effect};
use crate::findings::evidence::{Ailment, Certainty, DeviceUse, Scene, Symptom, Symptoms, is_sealed};
use crate::findings::known_names::{Library, library_of};
use crate::findings::phrases::{few, pasteable};
use crate::model::Name;
use crate::model::{FileId, ImageFormat, OffloadKind, UnitId, UnitKind};
use crate::plan::DeviceLink;
use crate::target::Family;
use crate::text::agree;
use crate::text::distinct;
use crate::text::grouped;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause {
    /// Only the list of what host code names keeps the reference; `true` if this link drops the entry.
    HostNamesIt(bool),
    Sealed,
    /// A host definition in a unit of this sort, and the archive that holds it.
    HostOnly(HostUnit, Option<FileId>),
    Runtime(Library),
    Nowhere,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum HostUnit {
    WithDeviceCode,
    NotRelocatable,
    WithoutDeviceCode,
    SharedWithDeviceCode,
}

/// The units that the host linker reads, by what they could explain.
struct Suspects {
    host_definers: HashMap<Name, UnitId>,
    sealed: Vec<UnitId>,
    /// Objects and shared libraries whose device code was finished when they were built.
    finished: Vec<UnitId>,
}

impl Suspects {
    fn of(scene: &Scene, symptoms: &[Symptom]) -> Self {
        let inventory = scene.inventory;
        let wanted: HashSet<Name> = symptoms.iter().map(|symptom| symptom.name).collect();
        let mut suspects =
            Self { host_definers: HashMap::default(), sealed: Vec::new(), finished: Vec::new() };
        for id in inventory.unit_ids().filter(|&id| scene.blind_spots.is_read[inventory[id].file.index()]) {
            for symbol in inventory[id]
                .host
                .symbols
                .iter()
                .filter(|symbol| symbol.is_definition() && wanted.contains(&symbol.name))
            {
                suspects.host_definers.entry(symbol.name).or_insert(id);
            }
            if scene.finished_images(id).next().is_some() {
                if is_sealed(inventory, &inventory[id]) {
                    &mut suspects.sealed
                } else {
                    &mut suspects.finished
                }
                .push(id);
            }
        }
        suspects
    }

    fn cause_of(&self, scene: &Scene, symptom: &Symptom) -> Cause {
        let inventory = scene.inventory;
        let definer = self.host_definers.get(&symptom.name).copied();
        let is_only_listed = !symptom.listed_by.is_empty() && symptom.device_use != DeviceUse::Live;
        let is_dropped = is_only_listed && drops_listed_entries(scene, symptom);
        let has_finished_code = |unit| scene.finished_images(unit).next().is_some();
        match (definer, library_of(&inventory.names[symptom.name])) {
            _ if is_dropped => Cause::HostNamesIt(true),
            (Some(unit), _) if self.sealed.binary_search(&unit).is_ok() => Cause::Sealed,
            _ if is_only_listed => Cause::HostNamesIt(false),
            (_, Some(library)) => Cause::Runtime(library),
            (Some(unit), _) => {
                let sort = match inventory[unit].kind {
                    UnitKind::ElfShared if has_finished_code(unit) => HostUnit::SharedWithDeviceCode,
                    _ if scene.linkable_images(unit).next().is_some() => HostUnit::WithDeviceCode,
                    _ if has_finished_code(unit) => HostUnit::NotRelocatable,
                    _ => HostUnit::WithoutDeviceCode,
                };
                Cause::HostOnly(sort, scene.archive_of(unit))
            }
            (None, None) if !self.sealed.is_empty() && symptom.certainty > Certainty::Harmless => {
                Cause::Sealed
            }
            (None, None) => Cause::Nowhere,
        }
    }
}

/// The `offlink` rules null such entries in a `-r` link of AMDGPU bitcode.
fn drops_listed_entries(scene: &Scene, symptom: &Symptom) -> bool {
    scene.plan.device_link == DeviceLink::Offlink
        && scene.command.is_relocatable()
        && symptom.job.is_some_and(|job| scene.family(job) == Family::Amdgpu)
        && symptom.listed_by.iter().all(|&image| scene.inventory[image].format == ImageFormat::Bitcode)
}

pub fn find(scene: &Scene, symptoms: &mut Symptoms) -> Vec<Draft> {
    let claimed = symptoms.claim(|symptom| symptom.ailment == Ailment::Undefined);
    if claimed.is_empty() {
        return Vec::new();
    }
    let suspects = Suspects::of(scene, &claimed);
    let describe = |(cause, mut symptoms): (Cause, Vec<Symptom>)| {
        symptoms.sort_by_key(|symptom| std::cmp::Reverse(symptom.certainty));
        let worst =
            &symptoms[..symptoms.partition_point(|symptom| symptom.certainty == symptoms[0].certainty)];
        match cause {
            Cause::HostNamesIt(is_dropped) => host_names_it(scene, &symptoms, is_dropped),
            Cause::Sealed => sealed(scene, &symptoms, worst, &suspects),
            Cause::HostOnly(sort, _) => host_only(scene, &symptoms, worst, sort, &suspects),
            Cause::Runtime(library) => runtime(scene, &symptoms, library),
            Cause::Nowhere => nowhere(scene, &symptoms, worst, &suspects),
        }
    };
    grouped(claimed, |symptom| suspects.cause_of(scene, symptom)).into_iter().map(describe).collect()
}

/// A sentence on what refers to an undefined symbol, and how sure it is that this matters.
pub fn who_needs(scene: &Scene, symptom: &Symptom) -> String {
    let (symbol, unit) = (scene.symbol(symptom.name), scene.inventory.unit_label(symptom.unit));
    let user = match symptom.caller {
        _ if !symptom.listed_by.is_empty() && symptom.device_use != DeviceUse::Live => {
            return format!(
                "Host code in {} names {symbol}.",
                scene.units(scene.owners(symptom.listed_by.iter().copied()))
            );
        }
        Some((image, caller)) => {
            format!("{} in {}", scene.symbol(caller), scene.inventory.unit_label(scene.inventory[image].unit))
        }
        None => format!("Device code in {unit}"),
    };
    match symptom.certainty {
        Certainty::Certain => format!("{user} uses {symbol}."),
        Certainty::Possible => format!(
            "{user} uses {symbol}, which matters unless that use is optimised away or the toolchain adds a definition."
        ),
        Certainty::Harmless if symptom.device_use == DeviceUse::Dead => {
            format!("{user} uses {symbol}, but no kernel or exported symbol leads there.")
        }
        Certainty::Harmless => format!("{user} refers to {symbol}."),
    }
}

fn them(symptoms: &[Symptom]) -> &'static str {
    agree(&distinct(symptoms.iter().map(|symptom| symptom.name)), "it", "them")
}

fn host_names_it(scene: &Scene, symptoms: &[Symptom], is_dropped: bool) -> Draft {
    let it = them(symptoms);
    let listers =
        scene.units(scene.owners(symptoms.iter().flat_map(|symptom| symptom.listed_by.iter().copied())));
    let has_use = |sort: DeviceUse| symptoms.iter().any(|symptom| symptom.device_use == sort);
    let device_use = if has_use(DeviceUse::Unknown) {
        format!("Whether device code also uses {it} cannot be told from these images.")
    } else if has_use(DeviceUse::Dead) {
        format!("The device code that also refers to {it} is dead.")
    } else {
        format!("No device code uses {it}.")
    };
    let mut draft = Draft::of(Code::HostOnlyExtern, scene, symptoms);
    if is_dropped {
        let symbols = scene.symbols(symptoms.iter().map(|symptom| symptom.name));
        draft = draft.only(Effect::None, format!("This link leaves {symbols} out of the device image"));
    }
    let is_partial = scene.command.is_relocatable();
    let elsewhere = scene.owners(symptoms.iter().filter_map(|symptom| symptom.culprit));
    let (definer, add) = match elsewhere.as_slice() {
        [] => (String::new(), format!("the object that defines {it} for the device")),
        units => (
            format!(
                "{} {it}, but the command does not name {}.",
                scene.subject(units, "defines", "define"),
                scene.files(units)
            ),
            scene.files(units),
        ),
    };
    draft
        .why(format!("Host code in {listers} names {it}, so Clang lists {it} in the device array `__clang_gpu_used_external`."))
        .why(device_use)
        .why(if is_partial && !is_dropped { "`-r` is partial only for the host: the device link is final." } else { "" })
        .why(definer)
        .fix(match is_dropped {
            true => format!("If this part's image should hold {it}, add {add} to the link."),
            false => format!("Add {add} to this link. Do not use `--defsym`, which would also hide a real use."),
        })
}

fn sealed(scene: &Scene, symptoms: &[Symptom], worst: &[Symptom], suspects: &Suspects) -> Draft {
    let definers =
        distinct(worst.iter().filter_map(|symptom| suspects.host_definers.get(&symptom.name).copied()));
    let units = if definers.is_empty() { &suspects.sealed } else { &definers };
    let evidence = match definers.is_empty() {
        true => format!(
            "No other input defines {}, and a finished image keeps no record of its functions.",
            them(worst)
        ),
        false => format!("Its host code defines {}.", them(worst)),
    };
    Draft::of(Code::PartialLinkBoundary, scene, symptoms)
        .why(format!("{} from an offload `-r` link, which finished the device code, so other device code cannot refer to it.", scene.subject(units, "comes", "come")))
        .why(evidence)
        .why(who_needs(scene, &worst[0]))
        .why(if definers.is_empty() { near_miss(scene, &worst[0]) } else { String::new() })
        .fix(format!("Link the objects that {} was made from, or merge them with plain `ld -r`, which keeps device code linkable.", scene.files(units)))
        .images(units.iter().flat_map(|&unit| scene.finished_images(unit)))
}

fn host_only(
    scene: &Scene,
    symptoms: &[Symptom],
    worst: &[Symptom],
    sort: HostUnit,
    suspects: &Suspects,
) -> Draft {
    let units =
        distinct(worst.iter().filter_map(|symptom| suspects.host_definers.get(&symptom.name).copied()));
    let (it, files) = (them(worst), scene.files(&units));
    let defines = format!("{} {it} for the host", scene.subject(&units, "defines", "define"));
    let is_openmp = scene.inventory[worst[0].images[0]].kind == OffloadKind::OpenMp;
    let (mark, flag) = match is_openmp {
        true => (
            "Put the definition between `#pragma omp declare target` and `#pragma omp end declare target`",
            "-fopenmp",
        ),
        false => {
            ("Mark the definition `__host__ __device__`, or `__device__` if it is a variable", "-fgpu-rdc")
        }
    };
    let targets = scene.flags_for_jobs();
    let (code, why, fix) = match sort {
        HostUnit::WithDeviceCode => {
            (Code::NoDeviceDefinition, ", but not in device code.", format!("{mark}, and rebuild {files}."))
        }
        HostUnit::NotRelocatable => (
            Code::NoDeviceDefinition,
            ", and its device code was compiled without `-fgpu-rdc`, so no other object can use that.",
            format!("Rebuild {files} with `-fgpu-rdc`. {mark}, if it is not so already."),
        ),
        HostUnit::WithoutDeviceCode => (
            Code::NoDeviceDefinition,
            " only, with no device code at all.",
            format!("{mark}. Build {files} as an object or a static archive, with `{flag}` and {targets}."),
        ),
        HostUnit::SharedWithDeviceCode => (
            Code::LibraryNotScanned,
            ", but device code cannot be linked from a shared library.",
            format!("Link the objects or the static archive that {files} was made from."),
        ),
    };
    Draft::of(code, scene, symptoms)
        .why(format!("{defines}{why}"))
        .why(who_needs(scene, &worst[0]))
        .fix(fix)
        .images(units.iter().flat_map(|&unit| scene.linkable_images(unit)))
}

fn runtime(scene: &Scene, symptoms: &[Symptom], library: Library) -> Draft {
    let it = them(symptoms);
    let add = |name: &str| match scene.command.is_driver() {
        true => pasteable(["-Xoffload-linker", name]),
        false => pasteable([format!("--device-linker={name}")]),
    };
    let (source, fix) = match library {
        Library::OpenMp => {
            let is_archive = scene.wrapper_release().is_some_and(|release| release <= 20);
            let flag = if is_archive { "`-lomptarget.devicertl`".into() } else { add("-lompdevice") };
            ("OpenMP's device runtime", format!("Link through `clang -fopenmp` without `-nogpulib`, or add {flag}."))
        }
        Library::C => ("A C or C++ library for the GPU", format!("Add {} or {}, or compile with the GPU headers, which define many of these.", add("-lc"), add("-lm"))),
        Library::Vendor => ("The vendor's device library", "Compile without `-nogpulib`, and with `--rocm-path` or `--cuda-path` if Clang does not find that library.".into()),
    };
    let is_drivers_job = library == Library::OpenMp && !scene.is_whole_command();
    Draft::of(Code::NoDeviceDefinition, scene, symptoms)
        .why(format!("{source} would define {it}, and this command does not add it."))
        .why(if is_drivers_job {
            "The Clang driver does when it runs the link.".into()
        } else {
            who_needs(scene, &symptoms[0])
        })
        .fix(fix)
}

fn nowhere(scene: &Scene, symptoms: &[Symptom], worst: &[Symptom], suspects: &Suspects) -> Draft {
    let (it, first) = (them(worst), &worst[0]);
    let may_be_systems = first.certainty == Certainty::Harmless
        && first.job.is_some_and(|job| scene.family(job) == Family::Cpu);
    // A source that makes these mistakes can leave no trace of the definition in its object.
    let unlinkable_definitions = match scene.inventory[first.images[0]].kind {
        OffloadKind::OpenMp => {
            " A definition does not count if it is `static`, or `inline` in another source."
        }
        _ => " A definition does not count if it is `static`, or was compiled without `-fgpu-rdc`.",
    };
    let (hint, or_rebuild) = match suspects.finished.as_slice() {
        [] => (String::new(), unlinkable_definitions.into()),
        units => (
            format!(
                "{} finished device code, as a shared library or an object built without `-fgpu-rdc` does, and no link can use that.",
                scene.subject(units, "holds", "hold")
            ),
            format!(
                " If the definition is in {}, rebuild it with `-fgpu-rdc` as an object or a static archive.",
                scene.files(units)
            ),
        ),
    };
    Draft::of(Code::NoDeviceDefinition, scene, symptoms)
        .why(match few(distinct(scene.unseen_libraries()), |name| format!("`{name}`")) {
            unseen if unseen.is_empty() => format!("No input defines {it}."),
            unseen => format!("No input defines {it}, unless one that was not found does: {unseen}."),
        })
        .why(who_needs(scene, first))
        .why(if may_be_systems {
            "The system's libraries join a CPU device link, and are taken to supply what is missing."
        } else {
            ""
        })
        .why(near_miss(scene, first))
        .why(hint)
        .fix(format!(
            "Add the object or archive that defines {it} for {}, or correct the declaration.{or_rebuild}",
            scene.targets(worst.iter().filter_map(|symptom| symptom.job))
        ))
}
