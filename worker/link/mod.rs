//! Carries a plan out with real tools: device links, bundling, registration and the host link.

mod bundle;
mod cache;
mod device;
mod driver;
mod hip_driver;
mod host;
mod options;
mod registration;
mod session;
mod system;

use std::borrow::Borrow;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fmt, thread};

use anyhow::{Context, Result};
use offlink_core::RuleSet;
use offlink_core::internal::command::{Command, Program};
use offlink_core::internal::findings::{diagnostics, predicts_failed_link};
use offlink_core::internal::link::Link;
use offlink_core::internal::model::{ImageFormat, Inventory, Stage};
use offlink_core::internal::plan::{JobInput, Plan, infer_rules};
use offlink_core::report::{Finding, Severity};

pub use cache::Cache;
pub use system::schedule::Jobserver;
pub use system::toolchain::Llvm;

use crate::files::FileSystem;
use crate::terminal;
use hip_driver::HipDriver;
use options::Options;
use session::Session;
use system::runner::Runner;
use system::signals;
use system::toolchain::Cuda;

/// What the user chose, apart from the link command. Its paths are absolute.
pub struct Settings {
    pub rules: Option<RuleSet>,
    pub llvm_bin: Option<PathBuf>,
    pub cache: Option<Cache>,
    pub launcher: Vec<String>,
    pub temp_dir: Option<PathBuf>,
    pub events: bool,
    pub jobserver: Jobserver,
}

/// Wrong usage or an unreadable input, as opposed to a link that was tried and failed.
#[derive(Debug)]
struct Refusal(String);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

fn refuse(reason: String) -> anyhow::Error {
    Refusal(reason).into()
}

/// What went wrong, with the findings that may explain it.
struct Failure {
    error: anyhow::Error,
    findings: Vec<Finding>,
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self { error, findings: Vec::new() }
    }
}

pub fn run(settings: &Settings, words: &[String]) -> Result<ExitCode> {
    let mut command = parse(words)?;
    if let Some(directory) = command.directory.take() {
        env::set_current_dir(&directory).with_context(|| format!("cannot enter {directory}"))?;
    }
    signals::watch().context("cannot watch for signals")?;
    let outcome = if command.program == Program::Wrapper {
        let program = command.program_path.clone();
        link_as_wrapper(settings, command, || Llvm::find(settings.llvm_bin.as_deref(), program.as_deref()))
    } else {
        driver::link(settings, &command)
    };
    signals::die_if_interrupted();
    let Err(Failure { error, findings }) = outcome else { return Ok(ExitCode::SUCCESS) };
    terminal::error(&error);
    terminal::eprint(&diagnostics(&findings));
    Ok(ExitCode::from(if error.is::<Refusal>() { 2 } else { 1 }))
}

fn parse(words: &[String]) -> Result<Command> {
    Ok(Command::from_words(words, &FileSystem)?)
}

/// The user's rules; else ours if no other can link the command; else those of the real tool.
fn wanted_rules(settings: &Settings, link: &Link, faithful: RuleSet) -> RuleSet {
    settings.rules.unwrap_or_else(|| match infer_rules(&link.command, &link.inventory).0 {
        RuleSet::Offlink => RuleSet::Offlink,
        _ => faithful,
    })
}

fn link_as_wrapper<L: Borrow<Llvm> + Send>(
    settings: &Settings,
    mut command: Command,
    find_llvm: impl FnOnce() -> Result<L> + Send,
) -> Result<(), Failure> {
    options::adopt_single_dash_options(&mut command);
    let options = Options::read(&command)?;
    if ["help", "help-hidden", "version"].iter().any(|name| command.has_wrapper_option(name)) {
        let version = env!("CARGO_PKG_VERSION");
        let text =
            format!("offlink {version}, in the place of clang-linker-wrapper; see `offlink link --help`\n");
        return Ok(terminal::print(&text)?);
    }
    // Starting clang takes about as long as reading the inputs.
    let (llvm, mut link) = thread::scope(|scope| {
        let llvm = scope.spawn(find_llvm);
        let link = Link::read(command, &FileSystem);
        (llvm.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), link)
    });
    let llvm = llvm?;
    hide_finished_images(&mut link.inventory);
    let faithful = RuleSet::of_llvm_release(llvm.borrow().major).context("the release has no rules")?;
    let mut plan = link.plan(wanted_rules(settings, &link, faithful));
    let is_ptx = |input: &JobInput| link.inventory[input.image].format == ImageFormat::Ptx;
    if settings.rules.is_none()
        && plan.rules == faithful
        && plan.jobs.iter().flat_map(|job| &job.inputs).any(is_ptx)
    {
        // No release can link such a job, so there is no result to be faithful to.
        plan = link.plan(RuleSet::Offlink);
    }
    carry_out(settings, &options, llvm.borrow(), None, link, &plan)
}

/// The one place where a release's rules are not followed. The wrapper links the finished images of
/// its own `-r` output again, as shared libraries under temporary names, so the result cannot load.
fn hide_finished_images(inventory: &mut Inventory) {
    for container in &mut inventory.containers {
        container.wrapper_reads &= container.stage == Stage::Linkable;
    }
}

fn carry_out(
    settings: &Settings,
    options: &Options,
    llvm: &Llvm,
    hip_driver: Option<&HipDriver>,
    link: Link,
    plan: &Plan,
) -> Result<(), Failure> {
    let runner = &Runner::new(settings, options.mode)?;
    let cuda = &Cuda::new(options.cuda_path.as_deref());
    let (command, inventory) = (&link.command, &link.inventory);
    let outcome =
        Session { settings, options, llvm, cuda, hip_driver, runner, command, inventory, plan }.run();
    conclude(outcome, link, plan)
}

/// Adds the findings to a failure, or warns of them after a link that succeeded.
fn conclude(outcome: Result<()>, mut link: Link, plan: &Plan) -> Result<(), Failure> {
    let mut findings = if signals::was_interrupted() { Vec::new() } else { link.check(plan, &FileSystem) };
    findings.retain(|finding| finding.severity != Severity::Note);
    if let Err(error) = outcome {
        return Err(Failure { error, findings });
    }
    findings.retain(|finding| !predicts_failed_link(finding));
    findings.iter_mut().for_each(|finding| finding.severity = Severity::Warning);
    terminal::eprint(&diagnostics(&findings));
    Ok(())
}
