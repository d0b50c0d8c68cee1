//! The command that links one job: what `clang-linker-wrapper` of the same release would run, so
//! that the image is the same.

use anyhow::Result;
use offlink_core::RuleSet;
use offlink_core::internal::command::Meaning;
use offlink_core::internal::model::{ImageFormat, UnitId, UnitKind};
use offlink_core::internal::plan::Job;
use offlink_core::internal::target::{Family, Sm, Triple};

use crate::link::system::tool::Tool;
use crate::link::{Session, refuse};

/// The CPU architectures that the wrapper links device code for.
const CPUS: &[&str] = &[
    "aarch64",
    "aarch64_be",
    "amd64",
    "arm64",
    "i386",
    "i486",
    "i586",
    "i686",
    "loongarch64",
    "powerpc64",
    "powerpc64le",
    "ppc64",
    "ppc64le",
    "s390x",
    "systemz",
    "x86_64",
];

/// A command line with a gap for the output and the inputs.
#[derive(Clone)]
pub struct Recipe {
    pub head: Tool,
    pub tail: Vec<String>,
    /// Whether the program is a driver, which runs the real linker.
    pub is_driver: bool,
}

impl Recipe {
    pub fn command(&self, inputs: &[String], output: &str) -> Tool {
        self.head.clone().args(["-o", output]).args(inputs).args(&self.tail)
    }
}

pub fn architecture(triple: &str) -> &str {
    triple.split('-').next().unwrap_or_default()
}

/// The job's target ID, or nothing if it is for any processor.
pub fn processor(job: &Job) -> &str {
    if job.arch == "generic" { "" } else { &job.arch }
}

/// What one `--device-linker` or `--device-compiler` value, `[TRIPLE=]VALUE`, gives to a job.
fn forwarded(option: &str, is_own_triple: impl Fn(&str) -> bool) -> Option<&str> {
    let names_triple = |word: &str| Family::of(word) != Family::Cpu || CPUS.contains(&architecture(word));
    match option.split_once('=') {
        Some((triple, value)) if names_triple(triple) => is_own_triple(triple).then_some(value),
        _ => Some(option),
    }
    .filter(|value| !value.is_empty())
}

fn for_linker(word: impl Into<String>) -> [String; 2] {
    ["-Xlinker".into(), word.into()]
}

impl Session<'_> {
    fn forwarded_to<'a>(&'a self, job: &'a Job, option: &'a str) -> impl Iterator<Item = &'a str> {
        let is_own = move |triple: &str| {
            triple == job.triple
                || self.plan.rules == RuleSet::Offlink && Triple::new(triple) == Triple::new(&job.triple)
        };
        self.command.wrapper_values(option).filter_map(move |value| forwarded(value, is_own))
    }

    /// The user's options for `ptxas`.
    pub fn ptxas_options(&self, job: &Job) -> Vec<String> {
        let for_clang: Vec<&str> = self.forwarded_to(job, "device-compiler").collect();
        let through_clang = for_clang.windows(2).filter(|pair| pair[0] == "-Xcuda-ptxas").map(|pair| pair[1]);
        self.command.wrapper_values("ptxas-arg").chain(through_clang).map(String::from).collect()
    }

    pub fn recipe(&self, job: &Job) -> Result<Recipe> {
        let family = Family::of(&job.triple);
        if family == Family::Spirv || family == Family::Cpu && !CPUS.contains(&architecture(&job.triple)) {
            let first = job.inputs.first().map(|input| self.label(input.image)).unwrap_or_default();
            return Err(refuse(format!(
                "{first}: linking for `{}` is not supported; the targets are AMDGPU, NVPTX and CPUs",
                job.triple
            )));
        }
        match self.hip_driver {
            Some(driver) if family == Family::Amdgpu => driver.recipe(job),
            _ => Ok(Recipe { head: self.before_inputs(job), tail: self.after_inputs(job), is_driver: true }),
        }
    }

    fn before_inputs(&self, job: &Job) -> Tool {
        let (family, release) = (Family::of(&job.triple), self.llvm.major);
        let values = |name| self.command.wrapper_values(name);
        let mut args = vec!["--no-default-config".into(), format!("--target={}", job.triple)];
        if release >= 22 {
            let prefix =
                format!("{}.{}.{}.img.", self.options.output, architecture(&job.triple), processor(job));
            args.extend(["-dumpdir".into(), prefix]);
        }
        let flag = if family == Family::Amdgpu { "-mcpu" } else { "-march" };
        if !processor(job).is_empty() {
            args.push(format!("{flag}={}", job.arch));
        } else if release == 20 && job.arch.is_empty() {
            args.push(format!("{flag}=native"));
        }
        args.extend(
            values("opt-level").next_back().or((release == 20).then_some("O2")).map(|o| format!("-{o}")),
        );
        if family == Family::Amdgpu || release == 20 {
            args.push("-flto".into());
        }
        for arg in &self.command.args {
            let Meaning::Wrapper { name, value: Some(value) } = &arg.meaning else { continue };
            if name == "mllvm" || name == "offload-opt" {
                args.extend(for_linker(format!("--plugin-opt={value}")));
            } else if name.starts_with("pass-remarks") {
                args.extend(for_linker(format!("--plugin-opt=-{name}={value}")));
            }
        }
        if family != Family::Nvptx {
            args.push("-Wl,--no-undefined".into());
        }
        let clang = Tool::new(&self.llvm.clang).args(args);
        // That is where `clang-nvlink-wrapper` looks for CUDA's tools.
        match std::env::join_paths(self.cuda.folders()) {
            Ok(path) if family == Family::Nvptx => clang.env("PATH", path),
            _ => clang,
        }
    }

    fn after_inputs(&self, job: &Job) -> Vec<String> {
        let (family, release) = (Family::of(&job.triple), self.llvm.major);
        let values = |name| self.command.wrapper_values(name);
        let mut args = Vec::new();
        if family == Family::Cpu {
            args.extend(["-Wl,-Bsymbolic".into(), "-shared".into()]);
            args.extend(self.host_libraries());
        }
        args.extend(values("mllvm").flat_map(|value| for_linker(format!("-mllvm={value}"))));
        let links_with_lld = values("linker-path").next_back().is_some_and(|path| path.ends_with("lld"));
        let saves = self.options.mode.save_temps;
        let flags = [
            ("-g", self.command.has_wrapper_option("device-debug")),
            ("-save-temps", saves && release == 20),
            ("-Wl,--save-temps", saves && (family != Family::Cpu || links_with_lld)),
            ("-Wl,--lto-emit-llvm", self.command.has_wrapper_option("embed-bitcode")),
        ];
        args.extend(flags.into_iter().filter(|&(_, wanted)| wanted).map(|(flag, _)| flag.into()));
        if family == Family::Nvptx {
            // When clang does not recognise the CUDA installation it asks for PTX 4.2, which no
            // recent processor has. The higher of two versions wins.
            let has_bitcode =
                job.inputs.iter().any(|input| self.inventory[input.image].format == ImageFormat::Bitcode);
            if let Some(sm) =
                Sm::parse(&job.arch).filter(|_| has_bitcode && self.plan.rules == RuleSet::Offlink)
            {
                args.extend(for_linker(format!("--plugin-opt=-mattr=+ptx{}", sm.least_ptx_version())));
            }
            args.extend(
                self.options
                    .cuda_path
                    .iter()
                    .filter(|_| release == 20)
                    .map(|dir| format!("--cuda-path={dir}")),
            );
            args.extend(values("ptxas-arg").flat_map(|value| ["-Xcuda-ptxas".into(), value.into()]));
        }
        args.extend(values("linker-arg").chain(self.forwarded_to(job, "device-linker")).flat_map(for_linker));
        args.extend(
            values("compiler-arg").chain(self.forwarded_to(job, "device-compiler")).map(String::from),
        );
        args
    }

    /// A CPU image is a shared library that may call into the host's libraries.
    fn host_libraries(&self) -> Vec<String> {
        let own_rules = self.plan.rules == RuleSet::Offlink;
        let is_library = |path: &String| {
            let is_shared = |unit: UnitId| self.inventory[unit].kind == UnitKind::ElfShared;
            let file = self.inventory.paths.get(path).map(|&file| &self.inventory[file]);
            file.is_some_and(|file| file.is_archive() || file.unit_ids().any(is_shared))
        };
        let mut args = Vec::new();
        for (index, arg) in self.command.args.iter().enumerate() {
            let file = || self.file_of_arg(index);
            let words: Vec<String> = match &arg.meaning {
                _ if self.is_device_input(index) => continue,
                Meaning::Input(path) if is_library(path) => vec![path.clone()],
                // The wrapper takes the value of `-dynamic-linker` or `-soname` for an input too.
                Meaning::OtherWithValue(path) if !own_rules && is_library(path) => vec![path.clone()],
                Meaning::Library(name) => vec!["-l".into(), name.clone()],
                Meaning::LongLibrary(name) if own_rules => vec!["-l".into(), name.clone()],
                Meaning::SearchDir(dir) | Meaning::LongLibrary(dir) => vec!["-L".into(), dir.clone()],
                Meaning::Rpath(dir) => vec!["-rpath".into(), dir.clone()],
                Meaning::WholeArchive(true) => vec!["-Wl,--whole-archive".into()],
                Meaning::WholeArchive(false) => vec!["-Wl,--no-whole-archive".into()],
                Meaning::StaticOnly(_) | Meaning::PushState | Meaning::PopState | Meaning::Group(_)
                    if own_rules && !arg.words[0].ends_with("-static") =>
                {
                    arg.words.iter().flat_map(for_linker).collect()
                }
                _ => continue,
            };
            // Taken whole, an archive's host code would define its device functions a second time.
            let has_device_code = |unit: UnitId| !self.inventory[unit].images.is_empty();
            if own_rules
                && file().is_some_and(|file| file.is_archive() && file.unit_ids().any(has_device_code))
            {
                args.push("-Wl,--push-state,--no-whole-archive".into());
                args.extend(words);
                args.push("-Wl,--pop-state".into());
            } else {
                args.extend(words);
            }
        }
        args
    }
}

#[cfg(test)]
mod tests {
    use super::forwarded;

    #[test]
    fn a_forwarded_value_goes_to_its_triple_or_to_all() {
        let for_amd = |option| forwarded(option, |triple| triple == "amdgcn-amd-amdhsa");
        assert_eq!(for_amd("amdgcn-amd-amdhsa=--k=v"), Some("--k=v"));
        assert_eq!(for_amd("nvptx64-nvidia-cuda=-lfoo"), None);
        assert_eq!(for_amd("x86_64=-lfoo"), None);
        assert_eq!(for_amd("--k=v"), Some("--k=v"));
        assert_eq!(for_amd("-O3"), Some("-O3"));
    }
}
