//! One link planned and checked under one rule set, and its verdict in a line.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::link::Link;
use crate::model::{ImageId, Inventory, Stage, UnitKind};
use crate::plan::Plan;
use crate::report::{Finding, Severity};
use crate::rules::RuleSet;
use crate::target::target_label;
use crate::text::{and_list, byte_size, count};
use crate::{findings, render};

pub struct Analysis {
    pub link: Rc<Link>,
    pub plan: Plan,
    pub findings: Vec<Finding>,
    /// Why these rules, if the user chose none.
    pub rules_reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Good,
    Doubtful,
    Bad,
    Neutral,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Headline {
    pub tone: Tone,
    pub title: String,
    pub detail: String,
}

impl Analysis {
    pub fn new(link: Rc<Link>, rules: Option<RuleSet>) -> Self {
        let (rules, rules_reason) = link.choose_rules(rules);
        let plan = link.plan(rules);
        let findings = if link.command.args.is_empty() {
            findings::damage(&link.inventory)
        } else {
            findings::check(&link.command, &link.inventory, &plan)
        };
        Self { link, plan, findings, rules_reason }
    }

    /// The same link under other rules, for comparing. Its findings do not try further rules.
    pub fn under(&self, rules: RuleSet) -> Self {
        let plan = self.link.plan(rules);
        let findings = findings::check_alone(&self.link.command, self.inventory(), &plan);
        Self { link: self.link.clone(), plan, findings, rules_reason: None }
    }

    pub fn inventory(&self) -> &Inventory {
        &self.link.inventory
    }

    /// Whether there is a link to explain, rather than only files to look into.
    pub fn has_link(&self) -> bool {
        !self.link.command.args.is_empty()
    }

    /// The inputs and thin archive members that still have to be dropped.
    pub fn missing_files(&self) -> Vec<String> {
        let inventory = self.inventory();
        if inventory.sees_everything {
            return Vec::new();
        }
        let named = self.plan.unresolved.iter().filter(|name| !name.assumed_harmless).map(|name| &name.name);
        let units = self.plan.host.inputs.iter().flat_map(|input| inventory[input.file].unit_ids());
        let members = units.map(|unit| &inventory[unit]).filter(|unit| unit.kind == UnitKind::Missing);
        let mut seen = BTreeSet::new();
        named
            .chain(members.filter_map(|unit| unit.member.as_ref()))
            .filter(|name| seen.insert(*name))
            .cloned()
            .collect()
    }

    /// The report for an issue, with a link to it if there is one.
    pub fn markdown(&self, url: Option<&str>) -> String {
        let mut report = self.link.report_of(&self.plan, self.findings.clone());
        report.rules_reason.clone_from(&self.rules_reason);
        let link = url.map(|url| format!("\n[Open this report in offlink]({url})\n"));
        render::markdown(&report) + &link.unwrap_or_default()
    }

    pub fn count_of(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// `2 errors and 1 warning`, or nothing.
    pub fn problems(&self) -> String {
        let counts = [(Severity::Error, "error"), (Severity::Warning, "warning")]
            .map(|(severity, noun)| (self.count_of(severity), noun));
        and_list(
            counts.iter().filter(|(number, _)| *number > 0).map(|&(number, noun)| count(number, noun)),
            2,
        )
    }

    pub fn tone(&self) -> Tone {
        match self.findings.iter().map(|finding| finding.severity).min() {
            Some(Severity::Error) => Tone::Bad,
            Some(Severity::Warning) => Tone::Doubtful,
            _ if self.plan.jobs.is_empty() => Tone::Neutral,
            _ => Tone::Good,
        }
    }

    pub fn headline(&self) -> Headline {
        let missing = self.missing_files().len();
        if missing > 0 {
            let title = format!("Waiting for {}", count(missing, "file"));
            return Headline {
                tone: Tone::Neutral,
                title,
                detail: "The plan is incomplete until then.".into(),
            };
        }
        if !self.has_link() {
            return self.contents_headline();
        }
        let tone = self.tone();
        let title = match tone {
            Tone::Bad => "This link will not work",
            Tone::Doubtful => "This link may not work",
            Tone::Good => "No problems found",
            Tone::Neutral => "No device code is linked",
        };
        let inventory = self.inventory();
        let joined = inventory.image_ids().filter(|&image| self.plan.jobs_of(image).next().is_some()).count();
        let parts = [
            self.problems(),
            count(self.plan.jobs.len(), "device link job"),
            format!("{joined} of {} linked", count(inventory.images.len(), "image")),
        ];
        let parts: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        Headline { tone, title: title.into(), detail: parts.join(" · ") }
    }

    fn contents_headline(&self) -> Headline {
        let inventory = self.inventory();
        let tone = self.tone();
        if inventory.images.is_empty() {
            let title = if tone == Tone::Bad { "No device code could be read" } else { "No device code" };
            let detail = format!("Looked in {}.", count(inventory.files.len(), "file"));
            return Headline { tone, title: title.into(), detail };
        }
        let targets: BTreeSet<&str> =
            inventory.image_ids().map(|image| target_of(inventory, image)).collect();
        let is_finished = inventory.containers.iter().all(|container| container.stage == Stage::Finished);
        let code = if is_finished { "Finished device code" } else { "Device code" };
        let size = inventory.images.iter().fold(0, |sum, image| image.size.saturating_add(sum));
        Headline {
            tone,
            title: format!("{code} for {}", count(targets.len(), "target")),
            detail: format!("{} · {}", count(inventory.images.len(), "image"), byte_size(size)),
        }
    }
}

/// An image's target ID, or its triple if it has none.
pub fn target_of(inventory: &Inventory, image: ImageId) -> &str {
    let image = &inventory[image];
    target_label(&image.triple, &image.arch)
}
