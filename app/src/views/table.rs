//! The graph's content as a table: a row for each image, a column for each job.

use crate::explorer::{Filter, Node, Selection, stayed_out_briefly, target_of};
use offlink_core::internal::analysis::Analysis;
use offlink_core::internal::model::ImageId;
use offlink_core::internal::text::{byte_size, printable};
use yew::prelude::*;

use super::ViewProps;
use super::parts::{Grid, Icon, empty, icon, job_link, select};
use crate::state::Msg;

#[component]
pub fn ImageTable(ViewProps { analysis, selection, filter, send, .. }: &ViewProps) -> Html {
    let images = use_memo((analysis.clone(), filter.clone()), |(analysis, filter)| {
        let accepted = Filter::new(filter).images(analysis.inventory());
        analysis.inventory().image_ids().filter(|image| accepted[image.index()]).collect::<Vec<_>>()
    });
    if images.is_empty() {
        return empty("Nothing matches", "The filter looks in file names, targets and symbols.");
    }
    let head = html! {
        <>
            <th scope="col" class="wide">{ "Input" }</th>
            <th scope="col" style="width:135px">{ "Target" }</th>
            { for (0..analysis.plan.jobs.len()).map(|job| html! {
                <th scope="col" style="width:155px">{ job_link(analysis, job, send) }</th>
            }) }
            <th scope="col" style="width:80px">{ "Format" }</th>
            <th scope="col" class="number" style="width:90px">{ "Size" }</th>
        </>
    };
    let selected = images.iter().position(|&image| *selection == Some(Selection::Node(Node::Image(image))));
    let rows = images.len();
    let (analysis, send) = (analysis.clone(), send.clone());
    html!(<Grid label="Images" {head} {rows} {selected} cells={move |row: usize| cells(&analysis, images[row], &send)} />)
}

fn cells(analysis: &Analysis, image: ImageId, send: &Callback<Msg>) -> Html {
    let inventory = analysis.inventory();
    let label = printable(&inventory.unit_label(inventory[image].unit)).into_owned();
    let target = printable(target_of(inventory, image)).into_owned();
    let verdict = |job: usize| match stayed_out_briefly(analysis, image, job) {
        None => html!(<td class="yes">{ icon(Icon::Check) }{ "joins" }</td>),
        Some(reason) => html!(<td class="muted" title={reason}>{ reason }</td>),
    };
    html! {
        <>
            <th scope="row" title={label.clone()}>
                <button class="link mono" onclick={select(send, Node::Image(image))}>{ label }</button>
            </th>
            <td class="mono" title={target.clone()}>{ target }</td>
            { for (0..analysis.plan.jobs.len()).map(verdict) }
            <td class="muted">{ inventory[image].format.name() }</td>
            <td class="number">{ byte_size(inventory[image].size) }</td>
        </>
    }
}
