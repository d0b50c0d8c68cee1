//! A finding in full.

use yew::prelude::*;

use super::section;
use crate::views::ViewProps;
use crate::views::parts::{SomeOf, image_link, job_link, prose, severity_tone, tone_class};

pub fn finding(ViewProps { analysis, send, .. }: &ViewProps, index: usize) -> Html {
    let finding = &analysis.diagnostics()[index];
    let image = {
        let (analysis, send) = (analysis.clone(), send.clone());
        move |at: usize| html!(<li>{ image_link(&analysis, analysis.findings[index].images[at], &send) }</li>)
    };
    html! {
        <>
            <div class="subject">
                <p class="code-line">
                    <span class={classes!("severity", tone_class(severity_tone(finding.severity)))}>{ finding.severity.name() }</span>
                    <span class="mono muted">{ finding.code.name }</span>
                </p>
                <h2>{ prose(&finding.headline) }</h2>
                { for finding.why.iter().map(|sentence| html!(<p>{ prose(sentence) }</p>)) }
            </div>
            if !finding.fix.is_empty() {
                <section class="fix"><h3>{ "Fix" }</h3><p>{ prose(&finding.fix.join(" ")) }</p></section>
            }
            if !finding.jobs.is_empty() {
                { section("Jobs", html!(<ul class="plain">{ for finding.jobs.iter().map(|&job| html!(<li>{ job_link(analysis, job, send) }</li>)) }</ul>)) }
            }
            if !finding.images.is_empty() {
                { section("Images", html!(<SomeOf total={finding.images.len()} item={image} />)) }
            }
            <details><summary>{ "How this comes about" }</summary><p>{ prose(finding.code.cause) }</p></details>
        </>
    }
}
