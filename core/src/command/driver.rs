//! The arguments of a compiler driver, and the device link that they ask for.

use std::collections::{BTreeSet, VecDeque};

use super::{Arg, Command, Meaning, Program, linker, program};
use crate::target::TargetId;
use crate::text::file_name;

/// The name under which a source file is kept as a driver option. No real option has a space.
pub const SOURCE: &str = "source file";

const SOURCE_EXTENSIONS: &[&str] = &[
    "c", "cc", "cpp", "cxx", "c++", "C", "cu", "hip", "i", "ii", "s", "S", "f", "F", "f90", "F90", "f95",
    "ll",
];

const OPTIONS_WITH_VALUES: &[&str] = &[
    "B",
    "D",
    "I",
    "MF",
    "MJ",
    "MQ",
    "MT",
    "U",
    "Xassembler",
    "Xclang",
    "Xcompiler",
    "Xcuda-fatbinary",
    "Xcuda-ptxas",
    "Xpreprocessor",
    "Xptxas",
    "Xnvlink",
    "arch",
    "ccbin",
    "config",
    "dumpdir",
    "gencode",
    "idirafter",
    "imacros",
    "include",
    "iquote",
    "isysroot",
    "isystem",
    "mllvm",
    "offload-arch",
    "param",
    "resource-dir",
    "target",
    "x",
];

/// These take the next word as their value even when they carry a triple.
const FORWARDING_PREFIXES: &[&str] = &["Xarch_", "Xoffload-", "Xopenmp-target"];

/// Which tool a command runs on device code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceStep {
    None,
    Wrapper,
    Bundler,
}

pub fn parse(words: Vec<String>) -> Vec<Arg> {
    let mut args = Vec::new();
    let mut words = VecDeque::from(words);
    while !words.is_empty() {
        // A linker option and its value may arrive in separate `-Wl,` words.
        let mut forwarded = take_forwarded(&mut words).into_iter();
        while let Some(word) = forwarded.next() {
            args.push(Arg { via_driver: true, ..linker::parse(word, &mut forwarded) });
        }
        if let Some(word) = words.pop_front() {
            args.push(parse_own(word, &mut std::iter::from_fn(|| words.pop_front())));
        }
    }
    args
}

fn take_forwarded(words: &mut VecDeque<String>) -> Vec<String> {
    let mut forwarded = Vec::new();
    while let Some(word) = words.front() {
        if let Some(list) = word.strip_prefix("-Wl,") {
            forwarded.extend(list.split(',').filter(|part| !part.is_empty()).map(String::from));
        } else if word == "-Xlinker" && words.len() > 1 {
            forwarded.extend(words.remove(1));
        } else {
            break;
        }
        words.pop_front();
    }
    forwarded
}

fn parse_own(word: String, rest: &mut impl Iterator<Item = String>) -> Arg {
    let driver_arg = |words, name: &str, value| Arg {
        words,
        via_driver: false,
        meaning: Meaning::Driver { name: name.into(), value },
    };
    if !word.starts_with('-') {
        return match extension(&word).is_some_and(|extension| SOURCE_EXTENSIONS.contains(&extension)) {
            true => driver_arg(vec![word.clone()], SOURCE, Some(word)),
            false => linker::parse(word, rest),
        };
    }
    if is_linker_option(&word) {
        return linker::parse(word, rest);
    }
    let option = word.trim_start_matches('-');
    if OPTIONS_WITH_VALUES.contains(&option)
        || FORWARDING_PREFIXES.iter().any(|prefix| option.starts_with(prefix))
    {
        let value = rest.next();
        return driver_arg(std::iter::once(word.clone()).chain(value.clone()).collect(), option, value);
    }
    match option.split_once('=') {
        Some((name, value)) => driver_arg(vec![word.clone()], name, Some(value.into())),
        None => driver_arg(vec![word.clone()], option, None),
    }
}

/// Options that a driver hands to the linker as they are.
fn is_linker_option(word: &str) -> bool {
    let exact = ["-r", "-shared", "-rpath", "-u", "-e", "-z", "--output", "--sysroot", "--device-only"];
    let prefixes = ["-l", "-L", "-T", "--output=", "--sysroot="];
    exact.contains(&word)
        || prefixes.iter().any(|prefix| word.starts_with(prefix))
        || (word.starts_with("-o") && !word.starts_with("-offload"))
}

fn extension(path: &str) -> Option<&str> {
    file_name(path).rsplit_once('.').map(|(_, extension)| extension)
}

/// The older HIP driver goes by a file's name.
pub fn is_object_for_hip_driver(path: &str) -> bool {
    matches!(extension(path), Some("o" | "obj" | "bc"))
}

impl Command {
    pub fn is_driver(&self) -> bool {
        !matches!(self.program, Program::Wrapper | Program::HostLinker)
    }

    /// Whether the program links libraries of its own choice, beyond those of C, C++ and OpenMP.
    pub fn may_add_libraries(&self) -> bool {
        let is_plain = |path: &str| ["clang", "clang++"].iter().any(|tool| program::is_tool(path, tool));
        let adds = |option| self.has_driver_option(option);
        self.is_driver() && !self.program_path.as_deref().is_some_and(is_plain)
            || adds("config")
            || adds("fveclib")
    }

    /// The LLVM release that the program's path gives away.
    pub fn llvm_release(&self) -> Option<u32> {
        let is_llvm = matches!(self.program, Program::Wrapper | Program::Clang);
        self.program_path.as_deref().filter(|_| is_llvm).and_then(program::llvm_release)
    }

    /// Whether the last of an option and its negation is the option; `None` if there is neither.
    fn driver_switch(&self, on: &[&str], off: &[&str]) -> Option<bool> {
        self.args.iter().rev().find_map(|arg| match &arg.meaning {
            Meaning::Driver { name, .. } if on.contains(&name.as_str()) => Some(true),
            Meaning::Driver { name, .. } if off.contains(&name.as_str()) => Some(false),
            _ => None,
        })
    }

    fn compiles(&self, language: &str, suffix: &str) -> bool {
        self.driver_values("x").any(|value| value == language)
            || self.sources().any(|source| extension(source) == Some(suffix))
    }

    /// What the program and its flags run on device code. After LLVM 22, HIP uses the wrapper by default.
    pub fn device_step(&self, hip_defaults_to_wrapper: bool) -> DeviceStep {
        match self.program {
            Program::Wrapper => return DeviceStep::Wrapper,
            Program::Clang | Program::Hipcc => {}
            Program::Nvcc | Program::HostDriver | Program::HostLinker => return DeviceStep::None,
        }
        let new_driver = self.driver_switch(&["offload-new-driver"], &["no-offload-new-driver"]);
        let is_relocatable_device_code =
            self.driver_switch(&["fgpu-rdc", "fcuda-rdc"], &["fno-gpu-rdc"]) == Some(true);
        let is_hip = self.program == Program::Hipcc
            || self.has_driver_option("hip-link")
            || self.compiles("hip", "hip");
        let has_openmp = self.driver_switch(&["fopenmp", "fiopenmp"], &["fno-openmp"]) == Some(true);
        let has_targets =
            self.has_driver_option("fopenmp-targets") || self.has_driver_option("offload-targets");

        if new_driver.unwrap_or(is_hip && hip_defaults_to_wrapper) {
            DeviceStep::Wrapper
        } else if is_hip && is_relocatable_device_code {
            DeviceStep::Bundler
        } else if self.has_driver_option("offload-link")
            || self.has_driver_option("foffload-via-llvm")
            || (has_openmp && (has_targets || (!is_hip && self.has_driver_option("offload-arch"))))
            || (is_relocatable_device_code && new_driver.is_none() && self.compiles("cuda", "cu"))
        {
            DeviceStep::Wrapper
        } else {
            DeviceStep::None
        }
    }

    /// The older HIP driver starts a device link only for an object or a HIP source, not for an archive.
    pub fn leaves_hip_driver_idle(&self) -> bool {
        let is_object = |arg: &Arg| {
            !arg.via_driver && matches!(&arg.meaning, Meaning::Input(path) if is_object_for_hip_driver(path))
        };
        let has_source = self.compiles("hip", "hip")
            || self.has_driver_option("xhip")
            || (self.program == Program::Hipcc && self.sources().next().is_some());
        self.device_step(false) == DeviceStep::Bundler && !has_source && !self.args.iter().any(is_object)
    }

    /// The target IDs that `--offload-arch` and its relatives name, canonical and sorted as Clang has them.
    pub fn offload_archs(&self) -> BTreeSet<String> {
        let mut archs = BTreeSet::new();
        for arg in &self.args {
            let Meaning::Driver { name, value: Some(list) } = &arg.meaning else { continue };
            let ids = list.split(',').filter(|id| !id.is_empty()).map(|id| TargetId::lenient(id).to_string());
            match name.as_str() {
                "offload-arch" | "cuda-gpu-arch" | "amdgpu-target" => archs.extend(ids),
                "no-offload-arch" | "no-cuda-gpu-arch" if list == "all" => archs.clear(),
                "no-offload-arch" | "no-cuda-gpu-arch" => ids.for_each(|id| _ = archs.remove(&id)),
                _ => {}
            }
        }
        archs
    }

    /// The target IDs that reach the wrapper as `--should-extract`.
    pub fn requested_archs(&self) -> Vec<String> {
        let own = self.wrapper_values("should-extract").flat_map(|list| list.split(',')).map(String::from);
        let has_offload_kind = self.program == Program::Hipcc
            || ["fopenmp", "hip-link"].iter().any(|option| self.has_driver_option(option))
            || self.sources().next().is_some();
        own.chain(self.offload_archs().into_iter().filter(|_| has_offload_kind)).collect()
    }

    /// Whether the host linker finds a member in an archive that it has already passed.
    pub fn host_linker_looks_back(&self) -> bool {
        let linker = match self.program {
            Program::HostLinker => self.program_path.as_deref(),
            Program::Wrapper => self.wrapper_values("linker-path").next_back(),
            _ => self.driver_values("fuse-ld").chain(self.driver_values("ld-path")).next_back(),
        };
        linker.is_some_and(|path| ["lld", "mold"].iter().any(|tool| program::is_tool(path, tool)))
    }
}
