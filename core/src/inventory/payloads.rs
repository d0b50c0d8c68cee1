//! Goes back to the files for what loading left there: payloads, and deeper facts.

use foldhash::HashSet;

use super::units::host_facts;
use super::{
    ContainerFormat, Damage, Depth, FileId, HostFacts, ImageFormat, ImageId, Inventory, Location, Stage,
    Step, UnitKind,
};
use crate::formats::bitcode::BlockCache;
use crate::formats::image::{self, Context};
use crate::formats::magic::Magic;
use crate::formats::reader::Reader;
use crate::formats::region::{Decoded, Region, string_at};
use crate::formats::{Fault, Result, ensure, fault};
use crate::source::Resolver;

/// Reads many payloads in a row. It keeps the last file open and the last bundle expanded, so ask
/// for images in their own order.
pub struct Payloads<'a> {
    resolver: &'a dyn Resolver,
    open: Option<(String, Reader<'a>)>,
    decoded: Option<Decoded>,
}

impl<'a> Payloads<'a> {
    pub fn new(resolver: &'a dyn Resolver) -> Self {
        Self { resolver, open: None, decoded: None }
    }

    /// The bytes of an image, decompressed. PTX from a fatbin loses the NULs that end it there.
    pub fn read(&mut self, inventory: &Inventory, image: ImageId) -> Result<Vec<u8>> {
        let file = &inventory[inventory.file_of(image)];
        let mut bytes =
            self.visit(file, &inventory[image].location, |payload| Ok(payload.bytes()?.into_vec()))?;
        let is_in_fatbin = inventory.container_of(image).format == ContainerFormat::Fatbin;
        if is_in_fatbin && inventory[image].format == ImageFormat::Ptx {
            bytes.truncate(string_at(&bytes, 0).len());
        }
        Ok(bytes)
    }

    fn visit<T>(
        &mut self,
        file: &super::File,
        location: &Location,
        visit: impl FnOnce(Region) -> Result<T>,
    ) -> Result<T> {
        let path = location.path.as_ref().unwrap_or(&file.path);
        let reader = match &mut self.open {
            Some((open, reader)) if open == path => reader,
            open => {
                let source =
                    self.resolver.open(path).map_err(|error| fault!("{path} cannot be opened: {error}"))?;
                ensure!(
                    location.path.is_some() || source.size() == file.size,
                    "{path} has changed since it was read"
                );
                self.decoded = None;
                &mut open.insert((path.clone(), Reader::new(source, location.path.clone()))).1
            }
        };
        let stored = Region::of(reader).part(location.offset, location.size, "the image")?;
        let Some((step, steps)) = location.steps.split_first() else { return visit(stored) };
        let origin = stored.location().decoded(step.encoding);
        let decoded = match self.decoded.take().filter(|decoded| decoded.origin == origin) {
            Some(decoded) => decoded,
            None => stored.decode(step.encoding)?,
        };
        follow(
            stored.over(self.decoded.insert(decoded)).part(step.offset, step.size, "the image")?,
            steps,
            visit,
        )
    }
}

fn follow<T>(region: Region, steps: &[Step], visit: impl FnOnce(Region) -> Result<T>) -> Result<T> {
    let Some((step, steps)) = steps.split_first() else { return visit(region) };
    let decoded = region.decode(step.encoding)?;
    follow(region.over(&decoded).part(step.offset, step.size, "the image")?, steps, visit)
}

impl Inventory {
    /// The bytes of one image, decompressed. [`Payloads`] is faster for many.
    pub fn payload(&self, image: ImageId, resolver: &dyn Resolver) -> std::result::Result<Vec<u8>, Fault> {
        Payloads::new(resolver).read(self, image)
    }

    /// Reads the facts of these images to `depth`, whatever their stage. An image that cannot be
    /// read keeps what it had, and is recorded in [`Self::damage`].
    pub fn deepen(&mut self, resolver: &dyn Resolver, depth: Depth, images: &[ImageId]) {
        let mut wanted: Vec<ImageId> =
            images.iter().copied().filter(|&id| self[id].facts.depth < depth).collect();
        wanted.sort_unstable();
        wanted.dedup();
        let damaged: HashSet<ImageId> = self.damage.iter().filter_map(|damage| damage.image).collect();
        let mut payloads = Payloads::new(resolver);
        let mut blocks = BlockCache::default();
        for id in wanted {
            let file = self.file_of(id);
            let image = &mut self.images[id.index()];
            if damaged.contains(&id) || image.format == ImageFormat::LtoIr {
                image.facts.depth = depth;
                continue;
            }
            let mut context = Context { depth, names: &mut self.names, blocks: &mut blocks };
            let outcome = payloads.visit(&self.files[file.index()], &image.location, |payload| {
                let magic = Magic::of(payload)?;
                Ok((magic.image_format(), image::facts(payload, magic, &mut context)?))
            });
            match outcome {
                Ok((format, facts)) => (image.format, image.facts) = (format, facts),
                Err(fault) => {
                    image.facts.depth = depth;
                    self.damage.push(self.damage_of(id, fault));
                }
            }
        }
    }

    /// Notes that an image cannot be read, unless that is known.
    pub fn record_damage(&mut self, image: ImageId, fault: Fault) {
        if !self.damage.iter().any(|damage| damage.image == Some(image)) {
            self.damage.push(self.damage_of(image, fault));
        }
    }

    fn damage_of(&self, image: ImageId, fault: Fault) -> Damage {
        let (file, unit) = (self.file_of(image), Some(self[image].unit));
        let offset = fault.offset.unwrap_or(self[image].location.offset);
        Damage { file, unit, image: Some(image), offset, cause: fault.cause }
    }

    /// Brings a file that was loaded before to where loading it at `depth` would have.
    pub(super) fn deepen_file(&mut self, resolver: &dyn Resolver, depth: Depth, file: FileId) {
        let mut payloads = Payloads::new(resolver);
        let mut blocks = BlockCache::default();
        for id in self[file].unit_ids() {
            let unit = &mut self.units[id.index()];
            let has_host_code =
                !matches!(unit.kind, UnitKind::BareImage | UnitKind::Missing | UnitKind::Damaged);
            if has_host_code && unit.host.depth == Depth::Containers && depth >= Depth::Symbols {
                let mut context = Context { depth, names: &mut self.names, blocks: &mut blocks };
                let read = |code: Region| host_facts(code, &mut context);
                unit.host =
                    payloads.visit(&self.files[file.index()], &unit.location, read).unwrap_or_else(|fault| {
                        let offset = fault.offset.unwrap_or(unit.location.offset);
                        self.damage.push(Damage {
                            file,
                            unit: Some(id),
                            image: None,
                            offset,
                            cause: fault.cause,
                        });
                        HostFacts::default()
                    });
            }
            unit.host.depth = unit.host.depth.max(depth);
        }
        let images = self[file].unit_ids().flat_map(|unit| self[unit].image_ids());
        let linkable: Vec<ImageId> =
            images.filter(|&id| self.container_of(id).stage == Stage::Linkable).collect();
        self.deepen(resolver, depth, &linkable);
    }
}
