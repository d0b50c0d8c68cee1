//! The device links: every job of the plan, side by side and largest first.

mod job;
mod messages;

pub mod recipe;

use std::cmp::Reverse;

use crate::server::protocol::{JobOutcome, LinkEvent};
use anyhow::{Result, bail};
use offlink_core::internal::plan::Job;
use offlink_core::internal::text::and_list;

use super::Session;
use super::system::schedule::{Step, run_all};
use super::system::signals;
use job::DeviceJob;

impl Session<'_> {
    /// The file of each job's linked image.
    pub fn link_jobs(&self) -> Result<Vec<String>> {
        let jobs = (0..self.plan.jobs.len()).map(|index| DeviceJob::new(self, index));
        let jobs = jobs.collect::<Result<Vec<_>>>()?;
        let planned = &self.plan.jobs;
        let mut order: Vec<usize> = (0..jobs.len()).collect();
        order.sort_by_cached_key(|&job| {
            Reverse(planned[job].inputs.iter().map(|input| self.inventory[input.image].size).sum::<u64>())
        });
        let jobserver = &self.settings.jobserver;
        let default_limit = jobserver.default_limit(!self.settings.launcher.is_empty());
        let limit =
            if self.options.mode.dry_run { 1 } else { self.options.job_limit.unwrap_or(default_limit) };

        let console = &self.runner.console;
        let (mut running, mut finished, mut failed) = (Vec::new(), 0, Vec::new());
        let report = |step| {
            match step {
                _ if signals::was_interrupted() => return,
                Step::Started(index) => {
                    let job: &Job = &planned[index];
                    running.push(index);
                    console
                        .event(&LinkEvent::JobStarted { triple: job.triple.clone(), arch: job.arch.clone() });
                }
                Step::Finished(index, (outcome, log)) => {
                    let (job, log): (_, String) = (&planned[index], log);
                    running.retain(|&other| other != index);
                    finished += 1;
                    failed.extend((outcome == JobOutcome::Failed).then_some(index));
                    console.log(&log);
                    let (triple, arch) = (job.triple.clone(), job.arch.clone());
                    console.event(&LinkEvent::JobFinished { triple, arch, outcome, log });
                }
            }
            console.show_progress(finished, &and_list(running.iter().map(|&job| planned[job].label()), 4));
        };
        if !jobs.is_empty() {
            console.start_progress(jobs.len());
            run_all(&order, limit, jobserver, |index| jobs[index].run(), report);
            console.end_progress();
        }
        if signals::was_interrupted() {
            bail!("interrupted");
        }
        if !failed.is_empty() {
            failed.sort_unstable();
            bail!(
                "the device link failed for {}",
                and_list(failed.iter().map(|&job| planned[job].label()), 8)
            );
        }
        Ok(jobs.into_iter().map(|job| job.image).collect())
    }
}
