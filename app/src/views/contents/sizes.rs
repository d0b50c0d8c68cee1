//! Device code's size by target and by input.

use std::cmp::Reverse;
use std::rc::Rc;

use offlink_core::internal::explorer::{Analysis, Node};
use offlink_core::internal::inventory::ImageId;
use offlink_core::internal::listing::{by_target, target_label};
use offlink_core::internal::text::{byte_size, count, printable};
use yew::prelude::*;

use crate::state::Msg;
use crate::views::ViewProps;
use crate::views::parts::{SomeOf, select};

struct Bar {
    label: String,
    /// What a click selects. A target has nothing to select.
    node: Option<Node>,
    images: usize,
    bytes: u64,
}

fn target_bars(analysis: &Analysis) -> Vec<Bar> {
    let inventory = analysis.inventory();
    let mut bars: Vec<Bar> = Vec::new();
    for group in by_target(inventory, &inventory.image_ids().collect::<Vec<ImageId>>()) {
        let label = target_label(&inventory[group.images[0]]);
        match bars.iter_mut().find(|bar| bar.label == label) {
            Some(bar) => {
                bar.images += group.images.len();
                bar.bytes = bar.bytes.saturating_add(group.size);
            }
            None => bars.push(Bar { label, node: None, images: group.images.len(), bytes: group.size }),
        }
    }
    bars
}

/// Largest first.
fn node_bars(analysis: &Analysis, nodes: impl Iterator<Item = (String, Node)>) -> Vec<Bar> {
    let inventory = analysis.inventory();
    let bar = |(label, node): (String, Node)| Bar {
        label,
        node: Some(node),
        images: node.images(inventory).count(),
        bytes: node.images(inventory).fold(0, |sum, image| inventory[image].size.saturating_add(sum)),
    };
    let mut bars: Vec<Bar> = nodes.map(bar).filter(|bar| bar.images > 0).collect();
    bars.sort_by_key(|bar| Reverse(bar.bytes));
    bars
}

#[component]
pub fn Sizes(ViewProps { analysis, send, .. }: &ViewProps) -> Html {
    let charts = use_memo(analysis.clone(), |analysis| {
        let inventory = analysis.inventory();
        let files = inventory.file_ids().map(|file| (inventory[file].path.clone(), Node::File(file)));
        let members = inventory.unit_ids().filter(|&unit| inventory[unit].member.is_some());
        let members = members.map(|unit| (inventory.unit_label(unit), Node::Member(unit)));
        let images = inventory.image_ids().map(|id| {
            let image = &inventory[id];
            (format!("{} in {}", target_label(image), inventory.unit_label(image.unit)), Node::Image(id))
        });
        [
            ("By target", 40, Rc::new(target_bars(analysis))),
            ("By input", 8, Rc::new(node_bars(analysis, files))),
            ("By archive member", 8, Rc::new(node_bars(analysis, members))),
            ("By image", 8, Rc::new(node_bars(analysis, images))),
        ]
    });
    let charts = charts.iter().filter(|(_, _, bars)| !bars.is_empty());
    html! {
        <>
            <div class="sizes scroll" tabindex="0">
                { for charts.map(|(title, first, bars)| chart(title, *first, bars.clone(), send.clone())) }
            </div>
            <p class="view-note">{ "Sizes are of device code after decompression." }</p>
        </>
    }
}

fn chart(title: &str, first: usize, bars: Rc<Vec<Bar>>, send: Callback<Msg>) -> Html {
    let (total, longest) = (bars.len(), bars.iter().map(|bar| bar.bytes).max().unwrap_or(0).max(1));
    let item = move |index: usize| {
        let bar = &bars[index];
        let label = printable(&bar.label).into_owned();
        let percent = (bar.bytes as f64 * 100.0 / longest as f64).round() as u32;
        html! {
            <li>
                if let Some(node) = bar.node {
                    <button class="link mono" title={label.clone()} onclick={select(&send, node)}>
                        { label }
                    </button>
                } else {
                    <span class="mono clip" title={label.clone()}>{ label }</span>
                }
                <span class="bar"><span style={format!("width:{percent}%")} /></span>
                <span class="number">{ byte_size(bar.bytes) }</span>
                <span class="number muted">{ count(bar.images, "image") }</span>
            </li>
        }
    };
    html!(<section><h3>{ title }</h3><SomeOf class="bars" {first} {total} {item} /></section>)
}
