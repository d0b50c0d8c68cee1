//! Will it run on my GPU?

use offlink_core::internal::runtime;
use std::collections::BTreeMap;

use crate::explorer::Tone;
use offlink_core::internal::analysis::Analysis;
use offlink_core::internal::model::{FileId, ImageId};
use offlink_core::internal::runtime::GpuChoice;
use offlink_core::internal::text::{count, printable};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::state::{Msg, Shared};
use crate::views::ViewProps;
use crate::views::parts::{SomeOf, empty, image_link, prose, tone_class, tone_icon};

const COMMON_GPUS: [(&str, &str); 10] = [
    ("MI100", "gfx908"),
    ("MI250", "gfx90a"),
    ("MI300", "gfx942"),
    ("RX 6800", "gfx1030"),
    ("RX 7900", "gfx1100"),
    ("V100", "sm_70"),
    ("A100", "sm_80"),
    ("RTX 4090", "sm_89"),
    ("H100", "sm_90"),
    ("B200", "sm_100"),
];

#[component]
pub fn Gpu(ViewProps { analysis, send, .. }: &ViewProps) -> Html {
    let typed = use_state(AttrValue::default);
    let preset = |(product, target): (&'static str, &'static str)| {
        let setter = typed.setter();
        html! {
            <button class="toggle" title={target} aria-pressed={(*typed == target).to_string()}
                onclick={move |_| setter.set(target.into())}>{ product }</button>
        }
    };
    let answer = match typed.parse::<runtime::Gpu>() {
        _ if typed.trim().is_empty() => empty(
            "Will it run on your GPU?",
            "Pick one, or type the target that `amdgpu-arch` or `nvptx-arch` prints.",
        ),
        Ok(gpu) => answer(analysis, &gpu, send),
        Err(error) => empty("That is not a target yet", &error.to_string()),
    };
    let setter = typed.setter();
    let oninput =
        move |event: InputEvent| setter.set(event.target_unchecked_into::<HtmlInputElement>().value().into());
    html! {
        <div class="gpu">
            <div class="toolbar">
                <label>
                    { "GPU" }
                    <input id="gpu" type="text" value={(*typed).clone()} placeholder="gfx90a:xnack+ or sm_89"
                        spellcheck="false" {oninput} />
                </label>
                <div class="group">{ for COMMON_GPUS.map(preset) }</div>
            </div>
            { answer }
        </div>
    }
}

fn answer(analysis: &Shared<Analysis>, gpu: &runtime::Gpu, send: &Callback<Msg>) -> Html {
    let inventory = analysis.inventory();
    let verdicts = gpu.check(inventory, &inventory.image_ids().collect::<Vec<ImageId>>());
    let (all, running) = (verdicts.len(), verdicts.iter().filter(|verdict| verdict.runs).count());
    let (tone, title) = match running {
        0 => (Tone::Bad, format!("No, it will not run on {gpu}")),
        _ if running < all => (Tone::Bad, format!("Only part of it will run on {gpu}")),
        _ => (Tone::Good, format!("Yes, it has code for {gpu}")),
    };

    // A library has a container for each source, and most of them share one verdict.
    let mut alike: BTreeMap<(bool, FileId, String), Vec<GpuChoice>> = BTreeMap::new();
    for verdict in verdicts {
        let key = (verdict.runs, inventory.file_of(verdict.images[0]), verdict.reason.clone());
        alike.entry(key).or_default().push(verdict);
    }
    let groups: Vec<Vec<GpuChoice>> = alike.into_values().collect();
    let total = groups.len();
    let (analysis, send) = (analysis.clone(), send.clone());
    let item = move |index: usize| {
        let (inventory, first) = (analysis.inventory(), &groups[index][0]);
        let example = *first.chosen.first().unwrap_or(&first.images[0]);
        let path = printable(&inventory[inventory.file_of(example)].path);
        html! {
            <li>
                { tone_icon(if first.runs { Tone::Good } else { Tone::Bad }) }
                <div>
                    <p>
                        <b>{ format!("{} of {path}: ", count(groups[index].len(), "container")) }</b>
                        { prose(&first.reason) }{ "." }
                    </p>
                    <p class="muted">{ "See " }{ image_link(&analysis, example, &send) }</p>
                </div>
            </li>
        }
    };
    html! {
        <>
            <div class={classes!("headline", tone_class(tone))} role="status">
                { tone_icon(tone) }
                <h4>{ title }</h4>
                <p>{ format!("{running} of {}", count(all, "container")) }</p>
            </div>
            <div class="scroll"><SomeOf class="answers" first={40} {total} {item} /></div>
        </>
    }
}
