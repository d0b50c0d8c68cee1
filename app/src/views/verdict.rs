//! The answer, which comes first: the verdict, the findings, and the files that are still wanted.

use offlink_core::internal::explorer::{Selection, Tone, notices};
use offlink_core::internal::findings::{sentences, severity_name};
use offlink_core::internal::text::printable;
use yew::prelude::*;

use super::parts::{SomeOf, on, prose, severity_tone, tone_class, tone_icon};
use crate::state::{Msg, Opened};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub opened: Opened,
    pub selection: Option<Selection>,
    pub send: Callback<Msg>,
}

#[component]
pub fn Verdict(Props { opened, selection, send }: &Props) -> Html {
    let worked_out = use_memo(opened.clone(), |Opened { bench, analysis }| {
        (analysis.headline(), analysis.missing_files(), notices(bench, analysis))
    });
    let (headline, missing, set_aside) = &*worked_out;

    let (analysis, selection, send) = (opened.analysis.clone(), *selection, send.clone());
    let finding = move |index: usize| {
        let finding = &analysis.findings[index];
        let is_selected = selection == Some(Selection::Finding(index));
        let onclick = on(&send, Msg::Select((!is_selected).then_some(Selection::Finding(index))));
        html! {
            <li>
                <button class="finding" data-code={finding.code.clone()} aria-pressed={is_selected.to_string()} {onclick}>
                    <span class={classes!("severity", tone_class(severity_tone(finding.severity)))}>
                        { severity_name(finding.severity) }
                    </span>
                    <span>{ for sentences(&finding.message).take(1).map(prose) }</span>
                </button>
            </li>
        }
    };
    let wanted = {
        let worked_out = worked_out.clone();
        move |index: usize| html!(<li class="mono">{ &*printable(&worked_out.1[index]) }</li>)
    };
    let aside = {
        let worked_out = worked_out.clone();
        move |index: usize| html!(<li>{ tone_icon(Tone::Doubtful) }<span>{ prose(&worked_out.2[index]) }</span></li>)
    };
    html! {
        <section class={classes!("verdict", "card", tone_class(headline.tone))} aria-label="Verdict">
            <div class="headline" role="status">
                { tone_icon(headline.tone) }
                <h2>{ &headline.title }</h2>
                <p>{ &headline.detail }</p>
            </div>
            <div class="causes">
                if missing.is_empty() {
                    <SomeOf class="findings" first={40} total={opened.analysis.findings.len()} item={finding} />
                } else {
                    <SomeOf class="missing" first={20} total={missing.len()} item={wanted} />
                }
                <SomeOf class="set-aside" first={3} total={set_aside.len()} item={aside} />
            </div>
        </section>
    }
}
