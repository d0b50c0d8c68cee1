//! Some files of an inventory as an inventory of their own.

use foldhash::HashMap;

use super::{Container, ContainerId, Damage, File, FileId, Image, ImageId, Inventory, Unit, UnitId};

impl Inventory {
    /// The files are numbered in the order given. Names keep their numbers.
    pub fn subset(&self, files: &[FileId]) -> Self {
        let mut part = Self { names: self.names.clone(), ..Self::default() };
        let (mut units, mut images) = (HashMap::default(), HashMap::default());
        for (&file, number) in files.iter().zip(0..) {
            let first_unit = part.units.len() as u32;
            for unit in self[file].unit_ids() {
                let (own, first_image) = (UnitId(part.units.len() as u32), part.images.len() as u32);
                units.insert(unit, own);
                for image in self[unit].image_ids() {
                    images.insert(image, ImageId(part.images.len() as u32));
                    part.images.push(Image { unit: own, ..self[image].clone() });
                }
                part.units.push(Unit {
                    file: FileId(number),
                    images: first_image..part.images.len() as u32,
                    ..self[unit].clone()
                });
            }
            part.files.push(File { units: first_unit..part.units.len() as u32, ..self[file].clone() });
        }
        let mut containers = HashMap::default();
        for (container, number) in self.containers.iter().zip(0..) {
            if let Some(&unit) = units.get(&container.unit) {
                containers.insert(ContainerId(number), ContainerId(part.containers.len() as u32));
                part.containers.push(Container { unit, ..container.clone() });
            }
        }
        part.images.iter_mut().for_each(|image| image.container = containers[&image.container]);
        let own = |damage: &Damage| {
            let file = FileId(files.iter().position(|&file| file == damage.file)? as u32);
            Some(Damage {
                file,
                unit: damage.unit.map(|unit| units[&unit]),
                image: damage.image.map(|image| images[&image]),
                ..damage.clone()
            })
        };
        Self { damage: self.damage.iter().filter_map(own).collect(), ..part }
    }
}
