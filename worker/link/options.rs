//! The wrapper's own options, checked once so that none is dropped silently.

use std::time::Duration;

use anyhow::Result;
use offlink_core::internal::command::{Command, Meaning};
use offlink_core::internal::model::OffloadKind;

use super::refuse;
use super::system::runner::Mode;

/// Those that are read here, by the planner, or where a tool's command line is built.
const SUPPORTED: &[&str] = &[
    "compiler-arg",
    "compress",
    "compression-level",
    "cuda-path",
    "device-compiler",
    "device-debug",
    "device-linker",
    "device-only",
    "dry-run",
    "embed-bitcode",
    "emit-fatbin-only",
    "help",
    "help-hidden",
    "host-triple",
    "linker-arg",
    "linker-path",
    "mllvm",
    "offload-opt",
    "opt-level",
    "override-image",
    "pass-remarks",
    "pass-remarks-analysis",
    "pass-remarks-missed",
    "print-wrapped-module",
    "ptxas-arg",
    "save-temps",
    "should-extract",
    "version",
    "wrapper-jobs",
    "wrapper-time-trace",
    "wrapper-time-trace-granularity",
    "wrapper-verbose",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Product {
    HostLink,
    /// `--emit-fatbin-only`.
    Bundle,
    /// `--device-only`.
    Image,
}

pub struct Options {
    pub mode: Mode,
    pub product: Product,
    pub output: String,
    pub job_limit: Option<usize>,
    pub host_triple: Option<String>,
    pub cuda_path: Option<String>,
    pub overrides: Vec<(OffloadKind, String)>,
    /// The file, and the shortest step that it shows.
    pub time_trace: Option<(String, Duration)>,
}

fn job_limit(value: &str) -> Result<Option<usize>> {
    match (value, value.parse()) {
        ("jobserver", _) => Ok(None),
        (_, Ok(limit @ 1..)) => Ok(Some(limit)),
        _ => Err(refuse(format!("--wrapper-jobs={value}: expected a positive number or `jobserver`"))),
    }
}

fn override_image(value: &str) -> Result<(OffloadKind, String)> {
    let (name, file) = value.split_once('=').unwrap_or_default();
    let kind =
        [OffloadKind::OpenMp, OffloadKind::Hip, OffloadKind::Cuda].into_iter().find(|k| k.name() == name);
    let wrong = || refuse(format!("--override-image={value}: expected openmp=FILE, hip=FILE or cuda=FILE"));
    Ok((kind.ok_or_else(wrong)?, file.into()))
}

/// For `--offload-compress`, the drivers of 20 and 21 pass options with one dash, which their wrappers
/// fail to recognise and leave to the host linker.
pub fn adopt_single_dash_options(command: &mut Command) {
    for arg in command.args.iter_mut().filter(|arg| arg.meaning == Meaning::Other) {
        let (name, value) =
            arg.words[0].split_once('=').map_or((&*arg.words[0], None), |(n, v)| (n, Some(v)));
        if matches!(name, "-compress" | "-compression-level") {
            arg.meaning = Meaning::Wrapper { name: name[1..].into(), value: value.map(String::from) };
        }
    }
}

impl Options {
    pub fn read(command: &Command) -> Result<Self> {
        for arg in &command.args {
            if matches!(&arg.meaning, Meaning::Wrapper { name, .. } if !SUPPORTED.contains(&name.as_str())) {
                let option = arg.words.join(" ");
                return Err(refuse(format!("{option} is not supported: LLVM 20 to 22 do not offer it")));
            }
        }
        let has = |name| command.has_wrapper_option(name);
        let last = |name| command.wrapper_values(name).next_back();
        let product = match (has("device-only"), has("emit-fatbin-only")) {
            (false, false) => Product::HostLink,
            (false, true) => Product::Bundle,
            (true, false) => Product::Image,
            (true, true) => {
                return Err(refuse("--device-only and --emit-fatbin-only exclude each other".into()));
            }
        };
        let host_triple = last("host-triple").map(String::from);
        let is_foreign = |triple: &&str| ["windows", "mingw", "apple"].iter().any(|os| triple.contains(os));
        if let (Product::HostLink, Some(triple)) = (product, host_triple.as_deref().filter(is_foreign)) {
            return Err(refuse(format!("--host-triple={triple} is not supported: only ELF hosts are")));
        }
        let granularity = last("wrapper-time-trace-granularity").unwrap_or("500");
        let shortest = granularity.parse().map(Duration::from_micros).map_err(|_| {
            refuse(format!("--wrapper-time-trace-granularity={granularity}: expected microseconds"))
        })?;
        Ok(Self {
            mode: Mode {
                verbose: has("wrapper-verbose"),
                dry_run: has("dry-run"),
                save_temps: has("save-temps"),
            },
            product,
            output: command.output().unwrap_or("a.out").into(),
            job_limit: last("wrapper-jobs").map(job_limit).transpose()?.flatten(),
            host_triple,
            cuda_path: last("cuda-path").map(String::from),
            overrides: command.wrapper_values("override-image").map(override_image).collect::<Result<_>>()?,
            time_trace: last("wrapper-time-trace").map(|file| (file.into(), shortest)),
        })
    }
}
