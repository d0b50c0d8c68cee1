//! A kind of finding. Its name is public, and never changes.

use super::Finding;
use super::symptoms::Symptoms;
use crate::resolve::Resolution;

/// Looks for findings, and claims the symptoms that they explain so that no other reports them.
pub type Search = fn(&Resolution, &mut Symptoms) -> Vec<Finding>;

/// The texts are prose in which backticks mark code. `offlink explain`, the page and
/// `docs/findings.md` all draw from them.
#[derive(Debug)]
pub struct Code {
    pub name: &'static str,
    /// One line, with no full stop.
    pub summary: &'static str,
    pub cause: &'static str,
    /// Shell commands, one to a line.
    pub example: &'static str,
    pub fix: &'static str,
    pub(super) searches: &'static [(Turn, Search)],
}

/// When a search runs. Of two that could explain a symptom, the earlier gets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    /// What shows in the inputs themselves. It sees every symptom, and claims none.
    Inspect,
    /// The jobs themselves are wrong.
    Jobs,
    /// Something joined that should not have.
    Extras,
    UnreadFiles,
    UnreadPayloads,
    UnreadContainers,
    /// The image was read, and stayed out.
    LeftOut,
    /// Whatever is left. These searches divide it among themselves.
    Rest,
}
