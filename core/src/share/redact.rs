//! Replaces paths and symbols with made-up ones, consistently, so that the same searches succeed
//! and the same symbols resolve. What is not known to be harmless is replaced.

use foldhash::HashMap;

use crate::command::{Arg, Command, Meaning, Program};
use crate::findings::significant_prefix;
use crate::link::Link;
use crate::model::FileKind;
use crate::model::Names;
use crate::plan::is_system_library;
use crate::target::Family;

const PUBLIC_FOLDERS: &[&str] = &["", ".", "..", "=", "$SYSROOT", "usr", "local", "opt", "lib", "lib64"];

const PUBLIC_EXTENSIONS: &[&str] = &[
    "a", "bc", "c", "cc", "cpp", "cu", "cubin", "cxx", "f90", "F90", "hip", "lib", "ll", "o", "obj", "ptx",
    "s", "so",
];

/// Options whose values name targets, tools or modes, and nothing of the user's.
const PUBLIC_VALUES: &[&str] = &[
    "amdgpu-target",
    "arch",
    "cuda-gpu-arch",
    "cuda-include-ptx",
    "flto",
    "fopenmp",
    "fopenmp-targets",
    "hash-style",
    "host-triple",
    "m",
    "march",
    "mcode-object-version",
    "mcpu",
    "no-cuda-gpu-arch",
    "no-offload-arch",
    "offload-arch",
    "offload-targets",
    "should-extract",
    "target",
    "triple",
    "unresolved-symbols",
    "x",
    "z",
];

const PUBLIC_SECTIONS: &[&str] = &[".llvm.", ".hip", ".nv", "__nv_", "__CLANG_OFFLOAD_BUNDLE__"];

#[derive(Default)]
struct Aliases {
    words: HashMap<String, String>,
    symbols: HashMap<String, String>,
}

pub fn redacted(link: &Link) -> Link {
    let mut aliases = Aliases::default();
    let mut inventory = link.inventory.clone();
    inventory.names =
        Names::from(inventory.names.iter().map(|(_, name)| aliases.symbol(name)).collect::<Vec<_>>());
    let command = aliases.command(&link.command);

    inventory.paths = inventory.paths.iter().map(|(path, &file)| (aliases.path(path), file)).collect();
    for file in &mut inventory.files {
        file.path = aliases.path(&file.path);
        if let FileKind::Script(lists) = &mut file.kind {
            lists.iter_mut().flat_map(|list| &mut list.words).for_each(|word| *word = aliases.word(word));
        }
    }
    for member in inventory.units.iter_mut().filter_map(|unit| unit.member.as_mut()) {
        *member = aliases.replace_between(member, &['(', ')'], Aliases::path);
    }
    for source in inventory.images.iter_mut().filter_map(|image| image.facts.source_name.as_mut()) {
        *source = aliases.path(source);
    }
    for section in inventory.containers.iter_mut().filter_map(|container| container.section.as_mut()) {
        if !PUBLIC_SECTIONS.iter().any(|prefix| section.starts_with(prefix)) {
            *section = aliases.stem(section);
        }
    }
    for damage in &mut inventory.damage {
        damage.cause = "the details were redacted".into();
    }
    Link { command, inventory }
}

impl Aliases {
    fn symbol(&mut self, name: &str) -> String {
        let prefix = significant_prefix(name);
        if name == "main" || prefix == name {
            return name.into();
        }
        // A code object names a kernel's descriptor after the kernel.
        if let Some(kernel) = name.strip_suffix(".kd") {
            return self.symbol(kernel) + ".kd";
        }
        let alias = format!("s{}", self.symbols.len() + 1);
        let alias =
            if prefix == "_Z" { format!("_Z{}{alias}v", alias.len()) } else { format!("{prefix}{alias}") };
        self.symbols.entry(name.into()).or_insert(alias).clone()
    }

    fn stem(&mut self, stem: &str) -> String {
        let alias = format!("n{}", self.words.len() + 1);
        self.words.entry(stem.into()).or_insert(alias).clone()
    }

    /// `-lname` and `libname.a` have to stay in step.
    fn library(&mut self, name: &str) -> String {
        let is_device_runtime =
            name.starts_with("omptarget") || name == "ompdevice" || name.starts_with("clang_rt.");
        match name.strip_prefix(':') {
            Some(file) => format!(":{}", self.path(file)),
            None if is_device_runtime || is_system_library(&format!("-l{name}")) => name.into(),
            None => self.stem(name),
        }
    }

    fn component(&mut self, component: &str) -> String {
        if PUBLIC_FOLDERS.contains(&component)
            || (is_system_library(component) && !component.starts_with("lib"))
        {
            return component.into();
        }
        let mut stem = component;
        if let Some((start, version)) = stem.split_once(".so.")
            && version.chars().all(|c| c.is_ascii_digit() || c == '.')
        {
            stem = start;
        } else if let Some((start, _)) =
            stem.rsplit_once('.').filter(|(_, extension)| PUBLIC_EXTENSIONS.contains(extension))
        {
            stem = start;
        }
        let extension = &component[stem.len()..];
        match stem.strip_prefix("lib").filter(|name| !name.is_empty()) {
            Some(name) => format!("lib{}{extension}", self.library(name)),
            None => format!("{}{extension}", self.stem(stem)),
        }
    }

    fn replace_between(
        &mut self,
        text: &str,
        separators: &[char],
        replace: fn(&mut Self, &str) -> String,
    ) -> String {
        let piece = |piece: &str| {
            let bare = piece.trim_end_matches(separators);
            replace(self, bare) + &piece[bare.len()..]
        };
        text.split_inclusive(separators).map(piece).collect()
    }

    fn path(&mut self, path: &str) -> String {
        // A drive letter makes a path absolute, and `=` puts it below the system root.
        let is_on_drive = path.get(1..2) == Some(":");
        let (root, rest) =
            path.split_at(if is_on_drive { 2 } else { usize::from(path.starts_with(['=', '@'])) });
        root.to_owned() + &self.replace_between(rest, &['/', '\\'], Self::component)
    }

    /// A word that may be an option, a path, a symbol or a triple.
    fn word(&mut self, word: &str) -> String {
        let option = word.trim_start_matches('-');
        let (dashes, letter) = (&word[..word.len() - option.len()], option.get(..1).unwrap_or_default());
        let is_triple = |text: &str| {
            text.contains('-')
                && (Family::of(text) != Family::Cpu
                    || ["x86_64-", "aarch64-", "powerpc64"].iter().any(|cpu| text.starts_with(cpu)))
        };
        match (dashes, option.split_once('=')) {
            ("-", _) if letter == "l" => format!("-l{}", self.library(&option[1..])),
            ("-", _)
                if option.len() > 1 && "BDILRTUo".contains(letter) && !option.starts_with("Bsymbolic") =>
            {
                format!("-{letter}{}", self.path(&option[1..]))
            }
            ("", Some((triple, value))) if is_triple(triple) => format!("{triple}={}", self.word(value)),
            ("", Some(_)) if !word.starts_with('=') => self.replace_between(word, &['='], Self::word),
            ("", _) => self.symbols.get(word).cloned().unwrap_or_else(|| self.path(word)),
            (_, Some((name, _))) if PUBLIC_VALUES.contains(&name) => word.into(),
            (_, Some((name, value))) => {
                format!("{}={}", self.word(&format!("{dashes}{name}")), self.word(value))
            }
            (_, None) if option.chars().all(|c| c.is_ascii_alphanumeric() || "-_+()".contains(c)) => {
                word.into()
            }
            (_, None) => format!("{dashes}{}", self.stem(option)),
        }
    }

    fn arg(&mut self, arg: &Arg, command: &Command) -> Vec<String> {
        let linker = if command.host_linker_looks_back() { "ld.lld" } else { "ld" };
        let first = arg.words[0].as_str();
        let words = match &arg.meaning {
            Meaning::Input(path) => vec![self.path(path)],
            Meaning::Library(name) => vec![format!("-l{}", self.library(name))],
            Meaning::LongLibrary(name) => vec![format!("--library={}", self.library(name))],
            Meaning::SearchDir(path) => vec![format!("-L{}", self.path(path))],
            Meaning::Output(path) => vec!["-o".into(), self.path(path)],
            Meaning::Undefined(symbol) => vec!["-u".into(), self.symbol(symbol)],
            Meaning::StaticOnly(_) => arg.words.clone(),
            Meaning::Wrapper { name, .. } if name == "linker-path" => vec![format!("--linker-path={linker}")],
            Meaning::Driver { name, .. } if name == "ld-path" || name == "fuse-ld" => {
                vec![format!("--ld-path={linker}")]
            }
            Meaning::Wrapper { name, value: Some(value) } if name == "bitcode-library" => {
                let (target, path) = value.split_once('=').unwrap_or_default();
                vec![format!("--bitcode-library={target}={}", self.path(path))]
            }
            _ if first.starts_with("/wholearchive") => vec!["/wholearchive".into()],
            _ if first.starts_with("/libpath:") => {
                vec![format!("/libpath:{}", self.path(&first["/libpath:".len()..]))]
            }
            _ if PUBLIC_VALUES.contains(&first.trim_start_matches('-')) => arg.words.clone(),
            _ => arg.words.iter().map(|word| self.word(word)).collect(),
        };
        Arg { words, ..arg.clone() }.written()
    }

    fn command(&mut self, command: &Command) -> Command {
        let name = match command.program {
            Program::Wrapper => "clang-linker-wrapper",
            Program::Clang => "clang",
            Program::Hipcc => "hipcc",
            Program::Nvcc => "nvcc",
            Program::HostDriver => "gcc",
            Program::HostLinker if command.host_linker_looks_back() => "ld.lld",
            Program::HostLinker => "ld",
        };
        let program = command.llvm_release().map_or(name.into(), |release| format!("{name}-{release}"));
        let program = command.program_path.is_some().then_some(program);
        let words =
            program.into_iter().chain(command.args.iter().flat_map(|arg| self.arg(arg, command))).collect();
        Command {
            directory: command.directory.as_deref().map(|path| self.path(path)),
            ..Command::parse(words)
        }
    }
}
