//! Sorts images into jobs under one rule set, recording the reason for every decision.
//!
//! There are four algorithms: the [`wrapper`]'s, which each release's record varies, the older
//! HIP driver's in [`hip_driver`], [`nvcc`]'s, and our own in [`offlink`]. Each is handed the images that its
//! [`discovery`] found, and fills a [`job_table`].

mod binding;
mod caveat;
mod caveats;
mod choice;
mod compiler;
mod discovery;
mod filter;
mod hip_driver;
mod host;
mod host_system;
mod installation;
mod job_table;
mod link;
mod nvcc;
mod nvcc_toolkit;
mod offlink;
mod outcome;
mod planned;
mod search_path;
mod system_libraries;
mod wrapper;

pub use crate::toolchain::DeviceLinker;
pub use caveat::Caveat;
pub use choice::{Rules, RulesReason};
pub use compiler::Witness;
pub use discovery::system_folders;
pub use host::{Added, Extent};
pub use host_system::{HostSystem, Judged, SystemLibrary};
pub use installation::{Installation, Probes};
pub use link::{Link, Paths};
pub use outcome::{
    Admission, Exclusion, HostLink, HostReason, Input, Job, JobInput, Membership, Narrowing, Origin, Plan,
    Stop, Supply, Unseen,
};
pub use planned::{Absence, PlannedLink};
pub use system_libraries::{
    has_no_device_code, is_in_system_folder, is_one_of, is_runtime_library, is_system_library,
    is_taken_on_trust,
};

use crate::command::DeviceStep;
use crate::toolchain::{Assignment, RuleSet, Toolchain, WholeArchive};
use discovery::Search;
use filter::ImageFilter;
use job_table::JobTable;

impl Link {
    /// The command decides whether device code is linked at all, and the rules decide how.
    pub fn plan(&self, rules: RuleSet) -> Plan {
        let (command, inventory, toolchain) = (&self.command, &*self.inventory, Toolchain::of(rules));
        let step = self.device_step(Some(rules));
        let linker = match toolchain.assignment {
            _ if step == DeviceStep::None => DeviceLinker::None,
            // No other rules read what nvcc links.
            _ if step == DeviceStep::Nvcc && command.is_nvcc() => DeviceLinker::Nvlink,
            Assignment::Nvcc => DeviceLinker::Nvlink,
            Assignment::Wrapper(_) => DeviceLinker::Wrapper,
            _ if self.leaves_hip_driver_idle() => DeviceLinker::None,
            Assignment::HipDriver => DeviceLinker::HipDriver,
            Assignment::Offlink => DeviceLinker::Offlink,
        };
        let (wrapper, system) = (toolchain.wrapper(), &self.paths.system);

        let search = Search::new(command, system);
        let files = &mut { self };
        let host_view = search.by_host_linker(files);
        let nvlink_inputs = if linker == DeviceLinker::Nvlink { search.by_nvlink(files) } else { Vec::new() };
        let earlier = nvcc::linked_earlier(
            inventory,
            if linker == DeviceLinker::Nvlink { &nvlink_inputs } else { &host_view.inputs },
        );
        let host = host::link(
            command,
            inventory,
            system,
            &host_view,
            &nvcc::registered_units(inventory, &nvlink_inputs, &earlier),
        );
        let wrapper_view = wrapper.filter(|_| linker == DeviceLinker::Wrapper).map(|wrapper| {
            search.by_wrapper(wrapper.search, wrapper.whole_archive != WholeArchive::Ignored, files)
        });
        let inputs = match (linker, &wrapper_view) {
            (_, Some(view)) => view.inputs.clone(),
            (DeviceLinker::HipDriver, _) => search.by_hip_driver(files),
            (DeviceLinker::Offlink, _) => offlink::distinct_inputs(inventory, &host.inputs),
            _ => nvlink_inputs,
        };

        let filter = ImageFilter::new(self, linker, step, wrapper, earlier);
        let (offers, unseen) = filter.offers(&inputs, &host);
        let mut table = JobTable::new(self);
        let (mut narrowings, mut stops) = (Vec::new(), Vec::new());
        match (linker, wrapper) {
            (DeviceLinker::Wrapper, Some(wrapper)) => wrapper::assign(wrapper, self, &offers, &mut table),
            (DeviceLinker::HipDriver, _) => hip_driver::assign(command, &offers, &mut table),
            (DeviceLinker::Nvlink, _) => stops = nvcc::assign(self, &offers, &mut table),
            (DeviceLinker::Offlink, _) => narrowings = offlink::assign(command, &host, &offers, &mut table),
            _ => {}
        }

        let mut plan = Plan {
            rules,
            linker,
            stops,
            unresolved: discovery::unresolved(command, system, self.paths.sees_everything, &host_view),
            inputs,
            host,
            jobs: table.into_jobs(),
            unseen,
            narrowings,
            caveats: Vec::new(),
        };
        for input in plan.jobs.iter().flat_map(|job| &job.inputs) {
            plan.unseen[input.image.index()] = None;
        }
        plan.stops.extend(filter.stops(&plan, wrapper_view.as_ref()));
        plan.caveats = caveats::of(self, &plan, step);
        plan
    }
}
