//! Sorts images into jobs under one rule set, recording the reason for every decision.
//!
//! There are three algorithms: the [`wrapper`]'s, which the table in [`releases`] varies, the older
//! HIP driver's in [`bundler`], and our own in [`offlink`]. Each is handed the images that its
//! [`discovery`] found, and fills a [`board`].

mod board;
mod bundler;
mod caveats;
mod discovery;
mod host;
mod infer;
mod offlink;
mod outcome;
mod reader;
mod releases;
mod wrapper;

pub use discovery::{gather, is_system_library};
pub use infer::{device_step, infer_rules};
pub use outcome::*;

use board::Board;
use discovery::Search;
use reader::Reader;
use releases::Release;

use crate::command::{Command, DeviceStep};
use crate::model::Inventory;
use crate::rules::RuleSet;

/// The command decides whether device code is linked at all, and the rules decide how.
pub fn plan(command: &Command, inventory: &Inventory, rules: RuleSet) -> Plan {
    let release = Release::of(rules);
    let step = infer::device_step(command, inventory, rules);
    let device_link = match (step, rules) {
        (DeviceStep::None, _) => DeviceLink::None,
        (_, RuleSet::HipBundler | RuleSet::Offlink) if command.leaves_hip_driver_idle() => DeviceLink::None,
        (_, RuleSet::Offlink) => DeviceLink::Offlink,
        (_, RuleSet::HipBundler) => DeviceLink::HipBundler,
        _ => DeviceLink::Wrapper,
    };

    let search = Search::new(command);
    let files = &mut { inventory };
    let host_view = search.by_host_linker(files);
    let host = host::link(command, inventory, &host_view);
    let inputs = match (device_link, release) {
        (DeviceLink::Wrapper, Some(release)) => search.by_wrapper(release, files).inputs,
        (DeviceLink::HipBundler, _) => search.by_hip_driver(files),
        (DeviceLink::Offlink, _) => offlink::distinct_inputs(inventory, &host.inputs),
        _ => Vec::new(),
    };

    let reader = Reader { command, inventory, device_link, step, release };
    let (offers, unseen) = reader.offers(&inputs, &host);
    let mut board = Board::new(inventory);
    let mut narrowings = Vec::new();
    match (device_link, release) {
        (DeviceLink::Wrapper, Some(release)) => wrapper::assign(release, command, &offers, &mut board),
        (DeviceLink::HipBundler, _) => bundler::assign(command, &offers, &mut board),
        (DeviceLink::Offlink, _) => narrowings = offlink::assign(command, &host, &offers, &mut board),
        _ => {}
    }

    let mut plan = Plan {
        rules,
        device_link,
        stops: Vec::new(),
        unresolved: discovery::unresolved(command, inventory, &host_view),
        inputs,
        host,
        jobs: board.into_jobs(),
        unseen,
        narrowings,
        caveats: Vec::new(),
    };
    for input in plan.jobs.iter().flat_map(|job| &job.inputs) {
        plan.unseen[input.image.index()] = None;
    }
    plan.stops = reader.stops(&plan);
    plan.caveats = caveats::of(command, &plan, step, release);
    plan
}
