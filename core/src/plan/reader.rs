//! Which images of its input files a device link can read, and what makes it give up.

use super::board::Offer;
use super::discovery::{Search, is_system_library};
use super::releases::Release;
use super::{DeviceLink, HostLink, Input, Plan, Stop, Unseen};
use crate::command::{Command, DeviceStep};
use crate::model::{ContainerFormat, FileId, ImageId, Inventory, Stage, UnitId, UnitKind};

pub struct Reader<'a> {
    pub command: &'a Command,
    pub inventory: &'a Inventory,
    pub device_link: DeviceLink,
    pub step: DeviceStep,
    pub release: Option<&'static Release>,
}

impl Reader<'_> {
    pub fn offers(&self, inputs: &[Input], host: &HostLink) -> (Vec<Offer>, Vec<Option<Unseen>>) {
        let inventory = self.inventory;
        let images_of =
            |file: FileId| inventory[file].unit_ids().flat_map(|unit| inventory[unit].image_ids());
        let mut unseen = vec![Some(Unseen::NotInCommand); inventory.images.len()];
        for image in host.inputs.iter().flat_map(|input| images_of(input.file)) {
            unseen[image.index()] = self.obstacle(image).or(Some(Unseen::HostOnlyFile));
        }
        let mut offers = Vec::new();
        for (position, input) in inputs.iter().enumerate() {
            for image in images_of(input.file) {
                unseen[image.index()] = self.obstacle(image);
                if unseen[image.index()].is_none() {
                    offers.push(Offer { image, input: position, arg: input.arg, lazy: input.lazy });
                }
            }
        }
        (offers, unseen)
    }

    fn obstacle(&self, image: ImageId) -> Option<Unseen> {
        let container = self.inventory.container_of(image);
        let unit = &self.inventory[container.unit];
        let is_bundle = container.format.is_bundle();
        let is_wrapper = self.device_link == DeviceLink::Wrapper;
        let is_read = match (self.device_link, self.step) {
            (DeviceLink::Offlink, DeviceStep::Bundler) | (DeviceLink::HipBundler, _) => is_bundle,
            (DeviceLink::Offlink, _) => container.wrapper_reads || container.format == ContainerFormat::None,
            _ => container.wrapper_reads,
        };
        let is_overridden = self.command.has_wrapper_option("override-image")
            && self
                .release
                .map_or(self.device_link == DeviceLink::Offlink, |release| release.has_override_image);

        if unit.kind == UnitKind::ElfShared && !(is_wrapper && unit.member.is_some()) {
            Some(Unseen::SharedLibrary)
        // The wrapper picks sections by type alone, so it links the output of its own `-r` again.
        } else if container.stage == Stage::Finished && !(is_wrapper && container.wrapper_reads) {
            Some(Unseen::Finished)
        } else if self.device_link == DeviceLink::None {
            Some(Unseen::NoDeviceLink)
        } else if !is_read {
            Some(Unseen::ForeignContainer)
        } else {
            is_overridden.then_some(Unseen::Overridden)
        }
    }

    pub fn stops(&self, plan: &Plan) -> Vec<Stop> {
        let inventory = self.inventory;
        let mut is_read = vec![false; inventory.files.len()];
        plan.inputs.iter().for_each(|input| is_read[input.file.index()] = true);

        let mut stops = Vec::new();
        if let (DeviceLink::Wrapper, Some(release)) = (self.device_link, self.release) {
            // A driver adds search directories of its own, and a page sees no system library.
            if inventory.sees_everything && !self.command.is_driver() {
                let missing = Search::new(self.command).by_wrapper(release, &mut { inventory }).missing;
                let lost = missing
                    .into_iter()
                    .filter(|(_, name)| name.starts_with("-l") && !is_system_library(name));
                stops.extend(lost.map(|(arg, _)| Stop::LibraryNotFound { arg }));
            }
            let is_too_new = |image: &ImageId| {
                matches!(inventory.container_of(*image).format,
                    ContainerFormat::OffloadBinary { version } if version > release.container_version)
            };
            let seen = inventory.image_ids().filter(|image| plan.unseen[image.index()].is_none());
            stops.extend(seen.filter(is_too_new).map(Stop::ContainerTooNew));
        }
        let is_missing = |&unit: &UnitId| {
            inventory[unit].kind == UnitKind::Missing && is_read[inventory[unit].file.index()]
        };
        stops.extend(inventory.unit_ids().filter(is_missing).map(Stop::MissingMember));
        for (index, damage) in inventory.damage.iter().enumerate() {
            let is_skipped = damage.unit.is_some_and(|unit| {
                matches!(
                    inventory[unit].kind,
                    UnitKind::ElfShared | UnitKind::Missing | UnitKind::Unrecognised
                )
            });
            if is_read[damage.file.index()] && damage.image.is_none() && !is_skipped {
                stops.push(Stop::Damaged(index));
            }
        }
        stops
    }
}
