//! The stable way in to the core.

use crate::command::{Command, CommandError};
use crate::findings;
use crate::link::Link;
use crate::load::Resolver;
use crate::report::Report;
use crate::rules::RuleSet;
use crate::share::{ShareError, Snapshot};

/// A link command and what its files hold. Once read, it needs the files no more.
#[derive(Clone, Debug)]
pub struct OffloadLink(Snapshot);

impl OffloadLink {
    /// Reads the files of a command: input files, the wrapper's arguments, a whole link line or a
    /// piece of a build log. A file that is missing or damaged becomes a finding, not an error.
    pub fn read(command: &str, files: &dyn Resolver) -> Result<Self, CommandError> {
        let mut link = Link::read(Command::from_text(command, files)?, files);
        link.read_details(files);
        Ok(Self(Snapshot::new(&link, None)))
    }

    /// Opens a share link of any host, its fragment alone, or the text of a JSON or HTML report.
    pub fn open_shared(text: &str) -> Result<Self, ShareError> {
        Snapshot::open(text).map(Self)
    }

    /// Plans the link. Without `rules` it uses those that it was shared under, or else the likeliest.
    pub fn report(&self, rules: Option<RuleSet>) -> Report {
        let link = &self.0.link;
        let (rules, rules_reason) = link.choose_rules(rules.or(self.0.rules));
        let plan = link.plan(rules);
        let findings = findings::check(&link.command, &link.inventory, &plan);
        Report { rules_reason, ..link.report_of(&plan, findings) }
    }

    /// The same link with made-up paths and symbols, which gives the same jobs and findings.
    #[must_use]
    pub fn redacted(&self) -> Self {
        Self(self.0.redacted())
    }

    /// What follows `#` in a share link. It holds metadata and no code.
    pub fn share_fragment(&self) -> String {
        self.0.to_fragment()
    }
}
