//! Where the real tool may do something other than the plan says.

use super::releases::{Release, Requests, Selection};
use super::wrapper::MAX_COPIES;
use super::{DeviceLink, Origin, Plan};
use crate::command::{Command, DeviceStep};
use crate::rules::RuleSet;
use crate::text::and_list;

pub fn of(command: &Command, plan: &Plan, step: DeviceStep, release: Option<&Release>) -> Vec<String> {
    let rules = plan.rules;
    let mut caveats = Vec::new();
    let mut add = |applies: bool, sentence: &dyn Fn() -> String| caveats.extend(applies.then(sentence));

    add(command.sources().next().is_some(), &|| {
        format!(
            "The command also compiles {}, whose code the plan cannot see.",
            and_list(command.sources(), 4)
        )
    });
    add(rules == RuleSet::LlvmTrunk, &|| {
        "llvm-trunk is known from LLVM's source only; no real wrapper has checked it.".into()
    });
    add(rules == RuleSet::D152882, &|| {
        "d152882 is known from the review only; no release behaves like it.".into()
    });
    add(
        command.is_driver() && step == DeviceStep::Bundler && plan.device_link == DeviceLink::Wrapper,
        &|| {
            format!(
                "This command runs the older HIP driver; the plan shows what the wrapper of {rules} would do instead."
            )
        },
    );
    add(step == DeviceStep::Wrapper && plan.device_link == DeviceLink::HipBundler, &|| {
        "This command runs the wrapper; the plan shows what the older HIP driver would do instead.".into()
    });
    let guesses_targets = plan.jobs.iter().any(|job| matches!(job.origin, Origin::Image(_)));
    add(plan.device_link == DeviceLink::HipBundler && guesses_targets, &|| {
        "The older HIP driver links only what --offload-arch names; the plan takes that to be the objects' targets.".into()
    });

    let Some(release) = release.filter(|_| plan.device_link == DeviceLink::Wrapper) else { return caveats };
    add(!release.has_job_order && plan.jobs.len() > 1, &|| {
        format!(
            "{rules} keeps its jobs in a hash table, so their real order may differ, and with it what a member that fits several jobs joins."
        )
    });
    add(release.requests == Requests::Unknown && command.has_wrapper_option("should-extract"), &|| {
        format!(
            "{rules} does not know --should-extract and would hand it to the host linker; the plan ignores it."
        )
    });
    let requests = command.requested_archs();
    let reads_freed_memory = release.requests == Requests::ShortNamesOnly;
    add(reads_freed_memory && release.selection != Selection::All && !requests.is_empty(), &|| {
        format!(
            "{rules} reads the names of --should-extract from freed memory, so the real link may take fewer members."
        )
    });
    let has_requested_job = plan.jobs.iter().any(|job| job.origin == Origin::Requested);
    add(reads_freed_memory && release.selection == Selection::All && has_requested_job, &|| {
        format!(
            "{rules} reads the names of --should-extract from freed memory, and now and then loses a job that only they create."
        )
    });
    let lost = || requests.iter().filter(|name| name.len() > super::wrapper::LONGEST_SURVIVING_REQUEST);
    add(reads_freed_memory && lost().next().is_some(), &|| {
        format!(
            "{rules} loses the request for {}, as it does any name of 16 or more characters.",
            and_list(lost(), 4)
        )
    });
    let hits_copy_limit = release.selection != Selection::All
        && plan.jobs.iter().any(|job| {
            let mut copies = vec![0; job.verdicts.len()];
            job.inputs.iter().any(|input| {
                copies[input.image.index()] += 1;
                copies[input.image.index()] >= MAX_COPIES
            })
        });
    add(hits_copy_limit, &|| {
        format!("{rules} adds some members to one job over and over; the plan stops at {MAX_COPIES} copies.")
    });
    caveats
}
