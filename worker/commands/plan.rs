//! `offlink plan`.

use std::process::ExitCode;

use anyhow::ensure;
use offlink_core::internal::analysis::Topic;
use offlink_core::internal::model::FileKind;
use offlink_core::internal::report;
use offlink_core::report::{Report, Verdict};

use super::subject::Subject;

use crate::terminal;

/// Shows which device images join which link, why, and what will go wrong
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long, group = "format")]
    json: bool,

    /// Print a Graphviz graph
    #[arg(long, group = "format")]
    dot: bool,

    /// Print Markdown, for a bug report
    #[arg(long, group = "format")]
    markdown: bool,

    /// Explain what happens to one file, archive member or symbol in each job
    #[arg(long, value_name = "NAME", conflicts_with = "dot")]
    why: Option<String>,

    #[command(flatten)]
    subject: Subject,
}

#[derive(serde::Serialize)]
struct ReportWithAnswer {
    #[serde(flatten)]
    report: Report,
    why: Vec<Topic>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let is_text = !(args.json || args.dot || args.markdown);
    let analysis = args
        .subject
        .analysis(&|line| if is_text { _ = terminal::print(line) } else { terminal::eprint(line) })?;
    if let Some(name) = &args.why {
        let why = analysis.why().explain(name);
        ensure!(!why.is_empty(), "no file, archive member or symbol in this link is called `{name}`");
        match args {
            Args { json: true, .. } => terminal::print_json(&ReportWithAnswer {
                report: report::report_of(&analysis),
                why: why.iter().map(Topic::plain).collect(),
            }),
            Args { markdown: true, .. } => terminal::print(&report::topics_markdown(&why)),
            _ => terminal::print(&format!("Rules: {}\n\n{}", analysis.plan.rules, report::topics_text(&why))),
        }
    } else {
        match args {
            Args { json: true, .. } => terminal::print_json(&report::report_of(&analysis)),
            Args { dot: true, .. } => terminal::print(&report::dot(&analysis)),
            Args { markdown: true, .. } => terminal::print(&report::markdown(&analysis)),
            _ => terminal::print(&report::text(&analysis)),
        }
    }?;
    // What a log says needs no input.
    let read_nothing = analysis.link.command.failure().is_none()
        && analysis.inventory().files.iter().all(|file| file.kind == FileKind::Unreadable);
    Ok(ExitCode::from(match matches!(analysis.verdict, Verdict::Fails | Verdict::Breaks) {
        true if read_nothing => 2,
        has_errors => u8::from(has_errors),
    }))
}
