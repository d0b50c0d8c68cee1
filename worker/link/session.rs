//! One link, from its plan to its output. The modules of the steps add their own methods.

use anyhow::{Result, anyhow, bail};
use offlink_core::Resolver;
use offlink_core::internal::command::Command;
use offlink_core::internal::model::{ImageId, Inventory, OffloadKind};
use offlink_core::internal::plan::{Job, Narrowing, Plan, Stop};
use offlink_core::internal::text::{and_list, count, file_name};

use super::hip_driver::HipDriver;
use super::options::{Options, Product};
use super::system::output::all_or_nothing;
use super::system::runner::{Runner, read, write};
use super::system::toolchain::{Cuda, Llvm};
use super::{Settings, refuse};
use crate::files::FileSystem;

pub struct Session<'a> {
    pub settings: &'a Settings,
    pub options: &'a Options,
    pub llvm: &'a Llvm,
    pub cuda: &'a Cuda,
    /// Set when the command is the older HIP driver's.
    pub hip_driver: Option<&'a HipDriver>,
    pub runner: &'a Runner,
    pub command: &'a Command,
    pub inventory: &'a Inventory,
    pub plan: &'a Plan,
}

impl Session<'_> {
    pub fn run(&self) -> Result<()> {
        self.check_plan()?;
        let images = self.link_jobs()?;
        match self.options.product {
            Product::Image => self.deliver(&images[0])?,
            Product::Bundle => match self.bundle(&images)?.as_slice() {
                [only] => self.deliver(&only.file)?,
                all => bail!(
                    "--emit-fatbin-only writes one bundle, and the inputs make {}",
                    count(all.len(), "bundle")
                ),
            },
            Product::HostLink => self.link_host(&self.bundle(&images)?)?,
        }
        match &self.options.time_trace {
            Some((file, shortest)) => write(file, self.runner.time_trace(*shortest)),
            None => Ok(()),
        }
    }

    /// `app.o` or `libmath.a(lib.o)`.
    pub fn label(&self, image: ImageId) -> String {
        self.inventory.unit_label(self.inventory[image].unit)
    }

    pub fn llvm_tool(&self, name: &str) -> Result<String> {
        self.unless_dry_run(self.llvm.tool(name), name)
    }

    pub fn cuda_tool(&self, name: &str) -> Result<String> {
        self.unless_dry_run(self.cuda.tool(name), name)
    }

    /// A dry run needs only the name of a tool that is missing.
    pub fn unless_dry_run(&self, found: Result<String>, name: &str) -> Result<String> {
        if found.is_err() && self.options.mode.dry_run { Ok(name.into()) } else { found }
    }

    /// Starts the names of intermediate files.
    pub fn output_stem(&self) -> &str {
        if self.options.mode.save_temps { file_name(&self.options.output) } else { "offlink" }
    }

    /// Stops before any tool runs if the plan cannot be carried out.
    fn check_plan(&self) -> Result<()> {
        if let Some(stop) = self.plan.stops.first() {
            return Err(self.explain_stop(stop));
        }
        if let Some(input) = self.overwritten_input() {
            return Err(refuse(format!("{input} is both an input and the output")));
        }
        for narrowing in &self.plan.narrowings {
            if let Narrowing::Impossible { image, opposing } = *narrowing {
                bail!("no target suits both {} and {}", self.label(image), self.label(opposing));
            }
        }
        let images = || self.plan.jobs.iter().flat_map(|job| &job.inputs).map(|input| input.image);
        if let Some(image) = images().find(|&image| self.inventory[image].kind == OffloadKind::Sycl) {
            return Err(refuse(format!("{}: linking SYCL code is not supported", self.label(image))));
        }
        // LLVM 21 renumbered HIP, and a wrapper from either side misreads the other's number.
        let misread = self.plan.rules.llvm_release().map(|release| if release >= 21 { 3 } else { 4 });
        if let Some(image) = images().find(|&image| Some(self.inventory[image].raw_kind) == misread) {
            bail!(
                "{}: {} rules do not recognise HIP code from its release of LLVM",
                self.label(image),
                self.plan.rules
            );
        }
        match (self.options.product, self.plan.jobs.len()) {
            (Product::Image, 0) => bail!("--device-only: the inputs have no device code to link"),
            (Product::Image, 2..) => Err(refuse(format!(
                "--device-only writes one image, and the inputs make jobs for {}; link one target's inputs at a time",
                and_list(self.plan.jobs.iter().map(Job::label), 8)
            ))),
            _ => Ok(()),
        }
    }

    /// The host linker guards its own inputs, and never sees these.
    fn overwritten_input(&self) -> Option<&str> {
        let output = FileSystem.identify(&self.options.output)?;
        let has_host_link = self.options.product == Product::HostLink;
        let unguarded =
            self.plan.inputs.iter().filter(|input| !has_host_link || self.is_device_input(input.arg));
        let mut paths = unguarded.map(|input| self.inventory[input.file].path.as_str());
        paths.find(|path| FileSystem.identify(path).as_ref() == Some(&output))
    }

    fn explain_stop(&self, stop: &Stop) -> anyhow::Error {
        let inventory = self.inventory;
        match *stop {
            Stop::LibraryNotFound { arg } => {
                anyhow!("unable to find library {} in the -L folders", self.command.args[arg].words.concat())
            }
            Stop::MissingMember(unit) => {
                refuse(format!("{}: the member's file is missing", inventory.unit_label(unit)))
            }
            Stop::Damaged(index) => {
                let damage = &inventory.damage[index];
                let place = damage
                    .unit
                    .map_or(inventory[damage.file].path.clone(), |unit| inventory.unit_label(unit));
                refuse(format!("{place}: {}", damage.cause))
            }
            Stop::ContainerTooNew(image) => {
                anyhow!("{}: its offload binary is too new for {} rules", self.label(image), self.plan.rules)
            }
        }
    }

    /// Makes a finished file the link's output.
    fn deliver(&self, file: &str) -> Result<()> {
        let output = &self.options.output;
        if self.options.mode.dry_run {
            return Ok(());
        }
        let bytes = read(file)?;
        all_or_nothing(output, || write(output, bytes))
    }
}
