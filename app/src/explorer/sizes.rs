//! Device code's size by target, input, member and image.

use offlink_core::internal::runtime::image_label;
use std::cmp::Reverse;

use super::Node;

use offlink_core::internal::model::{ImageId, Inventory};
use offlink_core::internal::runtime::by_target;

pub struct SizeBar {
    pub label: String,
    /// What a click selects. A target has nothing to select.
    pub node: Option<Node>,
    pub images: usize,
    pub bytes: u64,
}

/// From the oldest processor to the newest.
pub fn sizes_by_target(inventory: &Inventory) -> Vec<SizeBar> {
    let mut bars: Vec<SizeBar> = Vec::new();
    for group in by_target(inventory, &inventory.image_ids().collect::<Vec<ImageId>>()) {
        let label = image_label(&inventory[group.images[0]]);
        match bars.iter_mut().find(|bar| bar.label == label) {
            Some(bar) => {
                bar.images += group.images.len();
                bar.bytes = bar.bytes.saturating_add(group.size);
            }
            None => bars.push(SizeBar { label, node: None, images: group.images.len(), bytes: group.size }),
        }
    }
    bars
}

pub fn sizes_by_input(inventory: &Inventory) -> Vec<SizeBar> {
    largest_first(
        inventory,
        inventory.file_ids().map(|file| (inventory[file].path.clone(), Node::File(file))),
    )
}

pub fn sizes_by_member(inventory: &Inventory) -> Vec<SizeBar> {
    let members = inventory.unit_ids().filter(|&unit| inventory[unit].member.is_some());
    largest_first(inventory, members.map(|unit| (inventory.unit_label(unit), Node::Member(unit))))
}

pub fn sizes_by_image(inventory: &Inventory) -> Vec<SizeBar> {
    let labelled = |id: ImageId| {
        let image = &inventory[id];
        (format!("{} in {}", image_label(image), inventory.unit_label(image.unit)), Node::Image(id))
    };
    largest_first(inventory, inventory.image_ids().map(labelled))
}

fn largest_first(inventory: &Inventory, nodes: impl Iterator<Item = (String, Node)>) -> Vec<SizeBar> {
    let bar = |(label, node): (String, Node)| SizeBar {
        label,
        node: Some(node),
        images: node.images(inventory).count(),
        bytes: node.images(inventory).fold(0, |sum, image| inventory[image].size.saturating_add(sum)),
    };
    let mut bars: Vec<SizeBar> = nodes.map(bar).filter(|bar| bar.images > 0).collect();
    bars.sort_by_key(|bar| Reverse(bar.bytes));
    bars
}
