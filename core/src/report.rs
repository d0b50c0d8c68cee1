//! The report: what the page, the terminal and `--json` all render. Its types are versioned apart
//! from the planner's, so that their fields keep their names and meanings.

use serde::{Deserialize, Serialize};

use crate::model::{ImageId, Inventory};
use crate::rules::RuleSet;

pub(crate) const VERSION: u32 = 1;

/// The images of some files, the jobs that they form and what will go wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this layout.
    pub version: u32,
    /// The rules that formed the jobs.
    pub rules: RuleSet,
    /// Why those rules were chosen, if the user chose none.
    pub rules_reason: Option<String>,
    /// Every device image in the inputs.
    pub images: Vec<Image>,
    /// The device links.
    pub jobs: Vec<Job>,
    /// What will go wrong, root causes first.
    pub findings: Vec<Finding>,
    /// Sentences on what the plan takes for granted, and where the real tool may differ.
    pub assumptions: Vec<String>,
}

/// One device binary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Image {
    /// The file that holds it.
    pub file: String,
    /// The archive member that holds it.
    pub member: Option<String>,
    /// `elf`, `cubin`, `bitcode`, `ptx`, `spirv`, `lto-ir` or `unknown`.
    pub format: String,
    /// `openmp`, `cuda`, `hip`, `sycl`, `none` or `unknown`.
    pub kind: String,
    /// The target triple.
    pub triple: String,
    /// The target ID.
    pub arch: String,
    /// The payload's size after decompression.
    pub size: u64,
    /// In a plan, why it joins no job.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
}

/// One device link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Job {
    /// The target triple.
    pub triple: String,
    /// The target ID.
    pub arch: String,
    /// Why the job exists.
    pub reason: String,
    /// Its images, in link order.
    pub inputs: Vec<JobInput>,
}

/// One image's place in a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JobInput {
    /// An index into [`Report::images`].
    pub image: usize,
    /// Why it joined.
    pub reason: String,
}

/// One cause of a failed link or a broken program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// A stable name for the kind of cause, such as `target-id-conflict`.
    pub code: String,
    /// How bad it is.
    pub severity: Severity,
    /// What happens, and why.
    pub message: String,
    /// What to do about it.
    pub fix: String,
    /// Indices into [`Report::images`] of the images involved.
    pub images: Vec<usize>,
    /// Indices into [`Report::jobs`] of the jobs involved.
    pub jobs: Vec<usize>,
    /// The symbols involved, as the linker spells them.
    pub symbols: Vec<String>,
}

/// How bad a finding is, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The link will fail or the program will be broken.
    Error,
    /// Something may be wrong, and the inputs cannot settle it.
    Warning,
    /// Worth knowing about a link that works.
    Note,
}

impl Report {
    /// Whether any finding is an error.
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Error)
    }
}

impl Image {
    pub(crate) fn of(inventory: &Inventory, id: ImageId) -> Self {
        let image = &inventory[id];
        Self {
            file: inventory[inventory.file_of(id)].path.clone(),
            member: inventory[image.unit].member.clone(),
            format: image.format.name().into(),
            kind: image.kind.name().into(),
            triple: image.triple.clone(),
            arch: image.arch.clone(),
            size: image.size,
            left_out: None,
        }
    }

    /// `app.o` or `libmath.a(lib.o)`.
    pub(crate) fn place(&self) -> String {
        match &self.member {
            Some(member) => format!("{}({member})", self.file),
            None => self.file.clone(),
        }
    }
}
