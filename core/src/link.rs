//! A link command together with what its files hold: all that planning needs.

use crate::load::Loader;
use crate::load::deepen;
use serde::{Deserialize, Serialize};

use crate::command::Command;
use crate::findings;
use crate::load::Resolver;
use crate::model::{Depth, ImageId, Inventory, Stage};
use crate::plan::{self, Plan};
use crate::report::{self, Finding, Report};
use crate::rules::RuleSet;
use crate::why::Why;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Link {
    pub command: Command,
    pub inventory: Inventory,
}

impl Link {
    /// Reads the command's files far enough to plan. What cannot be read becomes a finding.
    pub fn read(command: Command, resolver: &dyn Resolver) -> Self {
        let mut loader = Loader::new(resolver, Depth::Symbols);
        let mut inventory = Inventory::default();
        plan::gather(&command, &mut inventory, &mut |inventory, path| {
            std::mem::swap(inventory, &mut loader.inventory);
            let file = loader.load(path);
            std::mem::swap(inventory, &mut loader.inventory);
            file
        });
        inventory.sees_everything = resolver.sees_everything();
        Self { command, inventory }
    }

    /// Reads all that findings could ask for under any rules, so that the files are no longer needed.
    pub fn read_details(&mut self, resolver: &dyn Resolver) {
        let inventory = &self.inventory;
        let is_linkable = |image: &ImageId| inventory.container_of(*image).stage == Stage::Linkable;
        let mut wanted: Vec<ImageId> = inventory.image_ids().filter(is_linkable).collect();
        if wanted.len() < inventory.images.len() {
            // Finished images can be huge, so they are read only where some rules would link them.
            for &rules in RuleSet::ALL {
                wanted.extend(findings::wants_details(&self.command, inventory, &self.plan(rules)));
            }
            wanted.sort();
            wanted.dedup();
        }
        deepen(&mut self.inventory, resolver, Depth::Details, &wanted);
    }

    pub fn plan(&self, rules: RuleSet) -> Plan {
        plan::plan(&self.command, &self.inventory, rules)
    }

    /// The findings of a plan. A healthy link costs no further reading.
    pub fn check(&mut self, plan: &Plan, resolver: &dyn Resolver) -> Vec<Finding> {
        if !findings::wants_details(&self.command, &self.inventory, plan).is_empty() {
            // Findings also try other rules, whose jobs hold other images.
            self.read_details(resolver);
        }
        findings::check(&self.command, &self.inventory, plan)
    }

    /// The given rules, or the likeliest with the reason for that choice.
    pub fn choose_rules(&self, rules: Option<RuleSet>) -> (RuleSet, Option<String>) {
        match rules {
            Some(rules) => (rules, None),
            None => {
                let (rules, reason) = plan::infer_rules(&self.command, &self.inventory);
                (rules, Some(reason))
            }
        }
    }

    pub fn report_of(&self, plan: &Plan, findings: Vec<Finding>) -> Report {
        let why = Why::new(self, plan);
        let image = |id| report::Image {
            left_out: why.left_out_reason(id),
            ..report::Image::of(&self.inventory, id)
        };
        let job = |(index, job): (usize, &plan::Job)| {
            let input = |input: &plan::JobInput| report::JobInput {
                image: input.image.index(),
                reason: why.admission_reason(input.image, index, input.admission),
            };
            report::Job {
                triple: job.triple.clone(),
                arch: job.arch.clone(),
                reason: why.job_reason(index),
                inputs: job.inputs.iter().map(input).collect(),
            }
        };
        Report {
            version: report::VERSION,
            rules: plan.rules,
            rules_reason: None,
            images: self.inventory.image_ids().map(image).collect(),
            jobs: plan.jobs.iter().enumerate().map(job).collect(),
            findings,
            assumptions: plan.assumptions(),
        }
    }
}
