//! One link, from its plan to its output. The modules of the steps add their own methods.

use anyhow::{Result, anyhow, bail};
use offlink_core::Resolver;
use offlink_core::internal::steps::{Obstacle, Steps};
use offlink_core::internal::text::{count, file_name};
use std::ops::Deref;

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
    pub steps: Steps<'a>,
}

impl<'a> Deref for Session<'a> {
    type Target = Steps<'a>;

    fn deref(&self) -> &Steps<'a> {
        &self.steps
    }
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
        match (self.obstacle(), self.overwritten_input()) {
            (_, Some(input)) => Err(refuse(format!("{input} is both an input and the output"))),
            (Some(Obstacle::Refusal(reason)), _) => Err(refuse(reason)),
            (Some(Obstacle::Failure(reason)), _) => Err(anyhow!(reason)),
            (None, None) => Ok(()),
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
