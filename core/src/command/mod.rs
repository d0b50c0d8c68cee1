//! A link command, split into arguments that each have a meaning.

mod build_log;
mod driver;
mod linker;
mod program;
mod read;
mod words;

use serde::{Deserialize, Serialize};

pub use driver::{DeviceStep, is_object_for_hip_driver};
pub use read::CommandError;

use crate::text::join_path;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub program: Program,
    /// The program as it was written; `None` for bare wrapper arguments.
    pub program_path: Option<String>,
    /// Where the command runs, from a `cd DIR &&` before it.
    pub directory: Option<String>,
    /// In order, with response files expanded.
    pub args: Vec<Arg>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Program {
    #[default]
    Wrapper,
    Clang,
    Hipcc,
    Nvcc,
    /// `gcc` and other drivers that know nothing of Clang's device code.
    HostDriver,
    HostLinker,
}

/// One option with its value, or one input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arg {
    /// As its reader gets them: `-Wl,-rpath,x` is `-rpath` and `x`, with `via_driver` set.
    pub words: Vec<String>,
    /// Whether it was handed through a driver with `-Wl,` or `-Xlinker`.
    pub via_driver: bool,
    pub meaning: Meaning,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Meaning {
    Input(String),
    /// `-lname` or `-l:file`, without the `-l`.
    Library(String),
    /// `--library=name`, which the wrapper mistakes for a search directory.
    LongLibrary(String),
    SearchDir(String),
    Sysroot(String),
    WholeArchive(bool),
    /// `-Bstatic` or `-Bdynamic`, and their aliases.
    StaticOnly(bool),
    PushState,
    PopState,
    /// `--start-group` or `--end-group`.
    Group(bool),
    /// `--start-lib` or `--end-lib`.
    LazyObjects(bool),
    /// `-u name` and other options that make the host linker look for a symbol.
    Undefined(String),
    /// `-T file`.
    Script(String),
    Output(String),
    Rpath(String),
    Relocatable,
    Shared,
    /// An option of the wrapper itself, or our `--device-only`. The name has no dashes or `=`.
    Wrapper {
        name: String,
        value: Option<String>,
    },
    /// An option of a compiler driver. The name has no dashes or `=`.
    Driver {
        name: String,
        value: Option<String>,
    },
    /// Another linker option whose value is a word of its own, which the wrapper reads as an input.
    OtherWithValue(String),
    Other,
}

impl Arg {
    /// Its words as they stand on the command line.
    pub fn written(&self) -> Vec<String> {
        if !self.via_driver {
            self.words.clone()
        } else if self.words.iter().any(|word| word.contains(',') || word.is_empty()) {
            self.words.iter().flat_map(|word| ["-Xlinker".into(), word.clone()]).collect()
        } else {
            vec![format!("-Wl,{}", self.words.join(","))]
        }
    }
}

impl Command {
    /// The command line, program first. It parses back to this command, less its directory.
    pub fn words(&self) -> Vec<String> {
        self.program_path.iter().cloned().chain(self.args.iter().flat_map(Arg::written)).collect()
    }

    /// A path of the command, as seen from outside its directory.
    pub fn locate(&self, path: &str) -> String {
        join_path(self.directory.as_deref().unwrap_or_default(), path)
    }

    /// The source files that a driver compiles before it links. No plan can see their code.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.driver_values(driver::SOURCE)
    }

    /// The value of each use of a wrapper option, in order; empty text for a flag.
    pub fn wrapper_values<'a>(&'a self, option: &'a str) -> impl DoubleEndedIterator<Item = &'a str> {
        self.args.iter().filter_map(move |arg| match &arg.meaning {
            Meaning::Wrapper { name, value } if name == option => Some(value.as_deref().unwrap_or("")),
            _ => None,
        })
    }

    /// The value of each use of a driver option, in order; empty text for a flag.
    pub fn driver_values<'a>(&'a self, option: &'a str) -> impl DoubleEndedIterator<Item = &'a str> {
        self.args.iter().filter_map(move |arg| match &arg.meaning {
            Meaning::Driver { name, value } if name == option => Some(value.as_deref().unwrap_or("")),
            _ => None,
        })
    }

    pub fn has_wrapper_option(&self, option: &str) -> bool {
        self.wrapper_values(option).next().is_some()
    }

    pub fn has_driver_option(&self, option: &str) -> bool {
        self.driver_values(option).next().is_some()
    }

    pub fn output(&self) -> Option<&str> {
        self.args.iter().rev().find_map(|arg| match &arg.meaning {
            Meaning::Output(path) => Some(path.as_str()),
            _ => None,
        })
    }

    pub fn is_relocatable(&self) -> bool {
        self.args.iter().any(|arg| arg.meaning == Meaning::Relocatable)
    }

    pub fn is_shared(&self) -> bool {
        self.args.iter().any(|arg| arg.meaning == Meaning::Shared)
    }
}
