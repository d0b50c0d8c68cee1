//! Packs linked images as each runtime wants them.

use offlink_core::internal::load::Loader;
use std::collections::BTreeSet;

use anyhow::Result;
use offlink_core::RuleSet;
use offlink_core::internal::model::{Depth, OffloadKind, UnitKind};
use offlink_core::internal::plan::Job;
use offlink_core::internal::target::Triple;
use offlink_core::internal::text::file_name;

use super::device::recipe::{architecture, processor};
use super::system::runner::{read, write};
use super::system::tool::Tool;
use super::{Session, refuse};
use crate::files::FileSystem;

/// In the order in which the wrapper's objects register them.
const KINDS: [OffloadKind; 3] = [OffloadKind::Hip, OffloadKind::Cuda, OffloadKind::OpenMp];

struct Linked {
    triple: String,
    arch: String,
    file: String,
}

pub struct Bundle {
    pub kind: OffloadKind,
    pub file: String,
    /// For OpenMP, where each image starts and ends in the file.
    pub payloads: Vec<(usize, usize)>,
}

impl Session<'_> {
    fn own_kinds(&self, job: &Job) -> BTreeSet<OffloadKind> {
        let kinds = job.inputs.iter().map(|input| self.inventory[input.image].kind);
        kinds.filter(|kind| KINDS.contains(kind)).collect()
    }

    /// The runtimes that get a job's image.
    fn kinds(&self, job: &Job) -> BTreeSet<OffloadKind> {
        let kinds = self.own_kinds(job);
        if !kinds.is_empty() {
            kinds
        } else if self.hip_driver.is_some() {
            [OffloadKind::Hip].into()
        } else if self.plan.rules == RuleSet::Offlink {
            // Bare device code names no runtime, so it goes where the triple's other code goes.
            let siblings =
                self.plan.jobs.iter().filter(|other| Triple::new(&other.triple) == Triple::new(&job.triple));
            siblings.flat_map(|other| self.own_kinds(other)).collect()
        } else {
            kinds
        }
    }

    /// One bundle for each kind of offloading, from the file of each job's image.
    pub fn bundle(&self, images: &[String]) -> Result<Vec<Bundle>> {
        let jobs: Vec<_> =
            self.plan.jobs.iter().zip(images).map(|(job, file)| (job, file, self.kinds(job))).collect();
        for (job, ..) in jobs.iter().filter(|(.., kinds)| kinds.is_empty()) {
            self.runner.console.warn(&format!(
                "the image for {} is left out, because none of its inputs is OpenMP, HIP or CUDA code; \
                 --device-only writes it to a file",
                job.label()
            ));
        }
        let mut bundles = Vec::new();
        for kind in KINDS {
            let mut members: Vec<Linked> = Vec::new();
            for (job, file, _) in jobs.iter().filter(|(.., kinds)| kinds.contains(&kind)) {
                let respells = self.plan.rules == RuleSet::Offlink && kind == OffloadKind::Hip;
                let triple = if respells { Triple::new(&job.triple).to_string() } else { job.triple.clone() };
                let arch = if self.llvm.major >= 21 { processor(job) } else { &job.arch };
                members.push(Linked { triple, arch: arch.into(), file: file.to_string() });
            }
            members.sort_by(|a, b| (&b.triple, &b.arch).cmp(&(&a.triple, &a.arch)));
            for index in
                (0..self.options.overrides.len()).filter(|&index| self.options.overrides[index].0 == kind)
            {
                members.push(self.overriding(index)?);
            }
            if !members.is_empty() {
                bundles.push(self.pack(kind, members)?);
            }
        }
        Ok(bundles)
    }

    /// The file of one `--override-image`, for the target that it shows itself.
    fn overriding(&self, index: usize) -> Result<Linked> {
        let (kind, source) = &self.options.overrides[index];
        let file = self.runner.intermediate(&format!("{}.override-{index}.img", self.output_stem()));
        write(&file, read(source).map_err(|error| refuse(format!("--override-image: {error:#}")))?)?;
        let mut loader = Loader::new(&FileSystem, Depth::Containers);
        loader.load(&file);
        let inventory = loader.inventory;
        let own = inventory.images.iter().find(|image| inventory[image.unit].kind == UnitKind::BareImage);
        let (triple, arch) = match (own, kind) {
            (Some(image), _) => (image.triple.as_str(), image.arch.as_str()),
            (None, OffloadKind::Hip) => ("amdgcn-amd-amdhsa", ""),
            (None, _) => (self.options.host_triple.as_deref().unwrap_or_default(), ""),
        };
        Ok(Linked { triple: triple.into(), arch: arch.into(), file })
    }

    fn pack(&self, kind: OffloadKind, members: Vec<Linked>) -> Result<Bundle> {
        let path = |extension| self.runner.intermediate(&format!("{}.{extension}", self.output_stem()));
        let (file, tool) = match kind {
            OffloadKind::Hip => (path("hipfb"), self.bundler(members, &path("hipfb"))?),
            OffloadKind::Cuda => (path("fatbin"), self.fatbinary(&members, &path("fatbin"))?),
            _ => return self.offload_binaries(&members, path("offload")),
        };
        write(&file, [])?;
        self.runner.run(tool)?;
        Ok(Bundle { kind, file, payloads: Vec::new() })
    }

    fn bundler(&self, mut members: Vec<Linked>, output: &str) -> Result<Tool> {
        let (tool, id_kind) = match self.hip_driver {
            Some(driver) => {
                members.reverse();
                driver.bundler()
            }
            None => {
                let level = self.command.wrapper_values("compression-level").next_back();
                let tool = Tool::new(self.llvm_tool("clang-offload-bundler")?)
                    .args(["-type=o", "-bundle-align=4096"])
                    .args(self.command.has_wrapper_option("compress").then_some("-compress"))
                    .args(level.map(|level| format!("-compression-level={level}")));
                (tool, "hip")
            }
        };
        let id = |member: &Linked| {
            // The bundler wants four fields, so an absent environment is an empty one.
            let environment = if member.triple.split('-').count() > 3 { "" } else { "-" };
            format!(",{id_kind}-{}{environment}-{}", member.triple, member.arch)
        };
        Ok(tool
            .arg(format!(
                "-targets=host-x86_64-unknown-linux-gnu{}",
                members.iter().map(id).collect::<String>()
            ))
            .arg("-input=/dev/null")
            .args(members.iter().map(|member| format!("-input={}", member.file)))
            .arg(format!("-output={output}")))
    }

    fn fatbinary(&self, members: &[Linked], output: &str) -> Result<Tool> {
        let host = architecture(self.options.host_triple.as_deref().unwrap_or_default());
        let is_narrow = host.starts_with('i') && host.ends_with("86");
        let image = |member: &Linked| {
            let sm = member.arch.strip_prefix("sm_").unwrap_or(&member.arch);
            format!("--image3=kind=elf,sm={sm},file={}", file_name(&member.file))
        };
        let mut tool = Tool::new(self.cuda_tool("fatbinary")?)
            .args([if is_narrow { "-32" } else { "-64" }, "--create", file_name(output)])
            .args(members.iter().map(image));
        // It splits its options at commas, which the folder's path may hold.
        tool.directory = Some(self.runner.intermediate(""));
        Ok(tool)
    }

    fn offload_binaries(&self, members: &[Linked], file: String) -> Result<Bundle> {
        let is_bitcode = self.command.has_wrapper_option("embed-bitcode");
        let (mut bytes, mut payloads) = (Vec::new(), Vec::new());
        for member in members {
            let image = read(&member.file)?;
            bytes.extend(offload_header(&member.triple, &member.arch, image.len(), is_bitcode));
            payloads.push((bytes.len(), bytes.len() + image.len()));
            bytes.extend(image);
            bytes.resize(bytes.len().next_multiple_of(8), 0);
        }
        write(&file, bytes)?;
        Ok(Bundle { kind: OffloadKind::OpenMp, file, payloads })
    }
}

/// All of a version 1 offload binary that comes before its OpenMP image.
fn offload_header(triple: &str, arch: &str, image_size: usize, is_bitcode: bool) -> Vec<u8> {
    const HEADER: usize = 32;
    const ENTRY: usize = 40;
    let strings = ["triple", triple, "arch", arch];
    let table_start = HEADER + ENTRY + 8 * strings.len();

    // LLVM orders a string table by the strings' ends; doing the same gives the same bytes.
    let mut sorted = strings;
    sorted.sort_by(|a, b| b.bytes().rev().cmp(a.bytes().rev()));
    let (mut table, mut offsets) = (vec![0], [0; 4]);
    for string in sorted.into_iter().filter(|string| !string.is_empty()) {
        (0..strings.len())
            .filter(|&slot| strings[slot] == string)
            .for_each(|slot| offsets[slot] = table.len());
        table.extend(string.bytes().chain([0]));
    }
    let image_start = (table_start + table.len()).next_multiple_of(8);

    let wide =
        |values: &[usize]| values.iter().flat_map(|&value| (value as u64).to_le_bytes()).collect::<Vec<_>>();
    let (image_kind, openmp) = (if is_bitcode { 2 } else { 1 }, 1);
    let mut bytes = vec![0x10, 0xff, 0x10, 0xad, 1, 0, 0, 0];
    bytes.extend(wide(&[(image_start + image_size).next_multiple_of(8), HEADER, ENTRY]));
    bytes.extend([image_kind, 0, openmp, 0, 0, 0, 0, 0]);
    bytes.extend(wide(&[HEADER + ENTRY, strings.len() / 2, image_start, image_size]));
    bytes.extend(wide(&offsets.map(|offset| table_start + offset)));
    bytes.extend(table);
    bytes.resize(image_start, 0);
    bytes
}
