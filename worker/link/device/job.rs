//! One device link: from the cache, or by writing its inputs out and running the linker.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use crate::server::protocol::JobOutcome;
use anyhow::{Context, Result, anyhow, bail, ensure};
use offlink_core::internal::load::Payloads;
use offlink_core::internal::model::ImageId;
use offlink_core::internal::plan::Job;
use offlink_core::internal::target::Family;
use offlink_core::internal::text::{file_name, shell_line};

use super::messages;
use super::recipe::Recipe;
use crate::files::FileSystem;
use crate::link::Session;
use crate::link::cache::{Cache, Entry, Fingerprint, is_plain_for_ptxas};
use crate::link::system::runner::{read, write};
use crate::link::system::signals;
use crate::link::system::tool::{Tool, listed_commands};
use crate::os::native;
use offlink_core::internal::steps::{Conversion, for_ptxas, processor, without_entries};
use offlink_core::internal::target::architecture;

struct Input {
    image: ImageId,
    payload: Vec<u8>,
    conversion: Conversion,
}

pub struct DeviceJob<'a> {
    session: &'a Session<'a>,
    job: &'a Job,
    /// Its place in the plan.
    index: usize,
    recipe: Recipe,
    /// Holds its temporary files and those of its tools. It ends in a slash.
    folder: String,
    /// Where the result goes.
    pub image: String,
}

/// A target comes from an input file, so it may be any text.
fn as_file_name(text: &str) -> String {
    text.chars()
        .take(64)
        .map(|c| if c.is_ascii_alphanumeric() || "-_+:.".contains(c) { c } else { '_' })
        .collect()
}

impl<'a> DeviceJob<'a> {
    pub fn new(session: &'a Session<'a>, index: usize) -> Result<Self> {
        let (job, jobs) = (&session.plan.jobs[index], &session.plan.jobs);
        let target = |job: &Job| as_file_name(&format!("{}.{}", architecture(&job.triple), processor(job)));
        let twin =
            jobs[..index].iter().any(|other| target(other) == target(job)).then(|| format!("-{index}"));
        let name = format!("{}.{}{}.img", session.output_stem(), target(job), twin.unwrap_or_default());
        Ok(Self {
            session,
            job,
            index,
            recipe: session.recipe(job)?,
            folder: session.runner.temporary(&format!("job-{index}/")),
            image: session.runner.intermediate(&name),
        })
    }

    /// How it went, and what its tools printed.
    pub fn run(&self) -> (JobOutcome, String) {
        let mut log = String::new();
        let outcome = self.link(&mut log);
        let _ = fs::remove_dir_all(native(&self.folder));
        let images: Vec<ImageId> = self.session.linked_images(self.index).collect();
        let mut log = messages::with_users_names(&log, self.job, &images, self.session.inventory);
        let outcome = outcome.unwrap_or_else(|error| {
            log += &format!("offlink: {}: {error:#}\n", self.job.label());
            JobOutcome::Failed
        });
        (outcome, log)
    }

    fn link(&self, log: &mut String) -> Result<JobOutcome> {
        if self.session.is_linked_already(self.index) {
            return Ok(JobOutcome::Linked);
        }
        let mode = self.session.options.mode;
        fs::create_dir(native(&self.folder)).with_context(|| format!("cannot make {}", self.folder))?;
        let inputs = self.read_inputs()?;
        let cache = self.session.settings.cache.as_ref().filter(|_| !mode.dry_run && !mode.save_temps);
        let keyed = cache.and_then(|cache| match self.fingerprint(cache, &inputs) {
            Ok(fingerprint) => Some((cache, fingerprint)),
            Err(reason) => {
                self.remark(&format!("not cached: {reason:#}"));
                None
            }
        });
        if let Some(entry) = keyed.as_ref().and_then(|(cache, fingerprint)| cache.get(fingerprint)) {
            self.remark("reused from the cache");
            *log = entry.log;
            write(&self.image, entry.image)?;
            return Ok(JobOutcome::Cached);
        }

        let files = self.write_inputs(inputs, log)?;
        let output = if mode.save_temps { self.image.clone() } else { self.file("image") };
        let mut linker = self.recipe.command(&files, &output);
        let read_files = keyed.as_ref().filter(|(_, key)| key.is_for_lld()).map(|_| self.file("read-files"));
        if let Some(path) = &read_files {
            let option = format!("--dependency-file={path}");
            linker = linker.args(self.recipe.is_driver.then_some("-Xlinker")).arg(option);
        }
        self.step(&self.session.settings.launcher, linker, log)
            .map_err(|error| self.missing_tool().unwrap_or(error))?;
        if mode.dry_run {
            return write(&self.image, []).map(|()| JobOutcome::Linked);
        }
        fs::rename(native(&output), native(&self.image)).map_err(|error| {
            match self.session.settings.launcher.is_empty() {
                true => anyhow!("the linker wrote no image: {error}"),
                false => anyhow!("the launcher left no image; name a folder that it shares with --temp-dir"),
            }
        })?;
        if let Some((cache, fingerprint)) = &keyed {
            self.store(cache, fingerprint, read_files.as_deref(), log)?;
        }
        Ok(JobOutcome::Linked)
    }

    fn store(
        &self,
        cache: &Cache,
        fingerprint: &Fingerprint,
        read_files: Option<&str>,
        log: &str,
    ) -> Result<()> {
        if let Err(reason) = fingerprint.confirm(read_files, &self.folder) {
            self.remark(&format!("not cached: {reason:#}"));
        } else if let Err(error) =
            cache.put(fingerprint, &Entry { log: log.into(), image: read(&self.image)? })
        {
            self.session.runner.console.warn(&format!("{error:#}"));
        }
        Ok(())
    }

    fn remark(&self, text: &str) {
        if self.session.options.mode.verbose {
            self.session.runner.console.log(&format!("offlink: {}: {text}", self.job.label()));
        }
    }

    fn file(&self, name: &str) -> String {
        format!("{}{name}", self.folder)
    }

    fn step(&self, launcher: &[String], tool: Tool, log: &mut String) -> Result<()> {
        let ran = self.session.runner.launch(launcher, tool.env("TMPDIR", native(&self.folder)))?;
        *log += &ran.log.replace(&self.folder, messages::FOLDER);
        ran.check()
    }

    /// `clang` does not say how to supply a tool that it lacks.
    fn missing_tool(&self) -> Option<anyhow::Error> {
        let Session { llvm, cuda, .. } = self.session;
        match Family::of(&self.job.triple) {
            Family::Amdgpu => llvm.tool("ld.lld").err(),
            Family::Nvptx => {
                llvm.tool("clang-nvlink-wrapper").and(cuda.tool("nvlink")).and(cuda.tool("ptxas")).err()
            }
            Family::Cpu | Family::Spirv => None,
        }
    }

    fn read_inputs(&self) -> Result<Vec<Input>> {
        let mut payloads = Payloads::new(&FileSystem);
        let read_one = |(image, conversion)| {
            ensure!(!signals::was_interrupted(), "interrupted");
            let payload = payloads.read(self.session.inventory, image);
            let payload = payload.map_err(|error| anyhow!("{}: {error}", self.session.owner(image)))?;
            Ok(Input { image, payload, conversion })
        };
        self.session.conversions(self.index).into_iter().map(read_one).collect()
    }

    /// The inputs' paths without an extension.
    fn stems(&self, inputs: &[Input]) -> Vec<String> {
        let (inventory, runner) = (self.session.inventory, self.session.runner);
        if !runner.mode.save_temps {
            return (0..inputs.len())
                .map(|index| self.file(&format!("{}{index}", messages::INPUT)))
                .collect();
        }
        let mut taken = HashSet::new();
        let stem = |(index, input): (usize, &Input)| {
            let unit = &inventory[inventory[input.image].unit];
            let name = Path::new(file_name(unit.member.as_ref().unwrap_or(&inventory[unit.file].path)));
            let parts =
                [&name.file_stem().unwrap_or_default().to_string_lossy(), &*self.job.triple, &*self.job.arch];
            let stem = parts.map(as_file_name).join("-");
            runner.intermediate(&if taken.insert(stem.clone()) { stem } else { format!("{stem}-{index}") })
        };
        inputs.iter().enumerate().map(stem).collect()
    }

    fn write_inputs(&self, inputs: Vec<Input>, log: &mut String) -> Result<Vec<String>> {
        let mut files = Vec::new();
        for (stem, input) in self.stems(&inputs).into_iter().zip(inputs) {
            // Clang hands a file with this extension to the linker whatever it holds.
            let object = format!("{stem}.o");
            match &input.conversion {
                Conversion::None => write(&object, &input.payload)?,
                Conversion::AssemblePtx => {
                    let source = format!("{stem}.ptx");
                    write(&source, for_ptxas(&input.payload))?;
                    self.step(&[], self.ptxas()?.args([&source, "-o", &object]), log)
                        .with_context(|| format!("cannot assemble {}", self.session.owner(input.image)))?;
                }
                Conversion::DropHostOnlyExterns(names) => {
                    write(&object, &input.payload)?;
                    self.drop_externs(&object, &format!("{stem}.ll"), names, log)?;
                }
            }
            files.push(object);
        }
        if files.is_empty() {
            // The older HIP driver links a target that no object has code for, and lld wants a file.
            files.push(self.file("empty.o"));
            write(&files[0], [])?;
        }
        Ok(files)
    }

    fn ptxas(&self) -> Result<Tool> {
        let target =
            Some(processor(self.job)).filter(|sm| !sm.is_empty()).map(|sm| format!("--gpu-name={sm}"));
        let ptxas = Tool::new(self.session.cuda_tool("ptxas")?).arg("--compile-only");
        Ok(ptxas.args(target).args(self.session.ptxas_options(self.job)))
    }

    fn drop_externs(&self, bitcode: &str, text: &str, names: &[String], log: &mut String) -> Result<()> {
        let llvm = self.session.llvm;
        self.step(&[], Tool::new(llvm.tool("llvm-dis")?).args([bitcode, "-o", text]), log)?;
        if !self.session.options.mode.dry_run {
            match without_entries(&String::from_utf8_lossy(&read(text)?), names) {
                Some(module) => write(text, module)?,
                None => return Ok(()),
            }
        }
        self.step(&[], Tool::new(llvm.tool("llvm-as")?).args([text, "-o", bitcode]), log)
    }

    /// Everything that the image depends on, or why that cannot be known.
    fn fingerprint(&self, cache: &Cache, inputs: &[Input]) -> Result<Fingerprint> {
        let Session { runner, settings, llvm, cuda, .. } = self.session;
        let stand_in = [self.file("input.o")];
        let mut linker = self.recipe.command(&stand_in, &self.file("image"));
        let mut fingerprint = Fingerprint::new();
        if self.recipe.is_driver {
            write(&stand_in[0], [])?;
            fingerprint.add_file_of_tool(&linker.program)?;
            let ran = runner.query(linker.arg("-###"))?;
            ran.check()?;
            // The driver's own warnings are part of the log that a hit replays.
            ran.log.lines().filter(|line| line.contains("warning: ")).for_each(|line| fingerprint.add(line));
            match <[Tool; 1]>::try_from(listed_commands(&ran.log)) {
                Ok([only]) => linker = only,
                Err(_) => bail!("clang runs more than a linker"),
            }
        }
        fingerprint.add_linker(cache, &linker, &self.folder, cuda)?;
        if !self.session.ptxas_options(self.job).iter().all(|option| is_plain_for_ptxas(option)) {
            bail!("an option of ptxas may name a file");
        }
        fingerprint.add(shell_line(&settings.launcher));
        for input in inputs {
            fingerprint.add(&input.payload);
            fingerprint.add(match &input.conversion {
                Conversion::None => String::new(),
                Conversion::AssemblePtx => "assemble".into(),
                Conversion::DropHostOnlyExterns(names) => format!("drop {}", shell_line(names)),
            });
        }
        if inputs.iter().any(|input| input.conversion == Conversion::AssemblePtx) {
            let ptxas = self.ptxas()?;
            fingerprint.add_tool(cache, &ptxas.program)?;
            fingerprint.add(ptxas.line());
        }
        if inputs.iter().any(|input| matches!(input.conversion, Conversion::DropHostOnlyExterns(_))) {
            fingerprint.add_tool(cache, &llvm.tool("llvm-dis")?)?;
            fingerprint.add_tool(cache, &llvm.tool("llvm-as")?)?;
        }
        Ok(fingerprint)
    }
}
