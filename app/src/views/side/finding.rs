//! A finding in full.

use offlink_core::internal::findings::{explanation, sentences, severity_name};
use offlink_core::internal::model::ImageId;
use yew::prelude::*;

use super::section;
use crate::views::ViewProps;
use crate::views::parts::{SomeOf, image_link, job_link, prose, severity_tone, tone_class};

pub fn finding(ViewProps { analysis, send, .. }: &ViewProps, index: usize) -> Html {
    let finding = &analysis.findings[index];
    let mut message = sentences(&finding.message);
    let image = {
        let (analysis, send) = (analysis.clone(), send.clone());
        move |at: usize| html!(<li>{ image_link(&analysis, ImageId(analysis.findings[index].images[at] as u32), &send) }</li>)
    };
    html! {
        <>
            <div class="subject">
                <p class="code-line">
                    <span class={classes!("severity", tone_class(severity_tone(finding.severity)))}>{ severity_name(finding.severity) }</span>
                    <span class="mono muted">{ &finding.code }</span>
                </p>
                <h2>{ message.next().map(prose) }</h2>
                { for message.map(|sentence| html!(<p>{ prose(sentence) }</p>)) }
            </div>
            if !finding.fix.is_empty() {
                <section class="fix"><h3>{ "Fix" }</h3><p>{ prose(&finding.fix) }</p></section>
            }
            if !finding.jobs.is_empty() {
                { section("Jobs", html!(<ul class="plain">{ for finding.jobs.iter().map(|&job| html!(<li>{ job_link(analysis, job, send) }</li>)) }</ul>)) }
            }
            if !finding.images.is_empty() {
                { section("Images", html!(<SomeOf total={finding.images.len()} item={image} />)) }
            }
            if let Some(explanation) = explanation(&finding.code) {
                <details><summary>{ "How this comes about" }</summary><p>{ prose(&explanation.cause.replace('\n', " ")) }</p></details>
            }
        </>
    }
}
