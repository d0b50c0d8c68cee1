//! `offlink plan`.

use std::process::ExitCode;

use anyhow::ensure;
use offlink_core::internal::model::FileKind;
use offlink_core::internal::share::Snapshot;
use offlink_core::internal::why::{Topic, Why};
use offlink_core::internal::{findings, render};
use offlink_core::report::Report;

use super::subject::Subject;
use crate::files::FileSystem;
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
struct ReportWithAnswer<'a> {
    #[serde(flatten)]
    report: &'a Report,
    why: &'a [Topic],
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Snapshot { mut link, rules } = args.subject.read()?;
    let (rules, rules_reason) = link.choose_rules(rules);
    let plan = link.plan(rules);
    let findings = match args.subject.from {
        // A report's paths are somebody else's, so nothing is read from them.
        Some(_) => findings::check(&link.command, &link.inventory, &plan),
        None => link.check(&plan, &FileSystem),
    };
    let mut report = link.report_of(&plan, findings);
    report.rules_reason = rules_reason;

    if let Some(name) = &args.why {
        let why = Why::new(&link, &plan).explain(name);
        ensure!(!why.is_empty(), "no file, archive member or symbol in this link is called `{name}`");
        match args {
            Args { json: true, .. } => terminal::print_json(&ReportWithAnswer { report: &report, why: &why }),
            Args { markdown: true, .. } => terminal::print(&render::topics_markdown(&why)),
            _ => terminal::print(&format!("Rules: {rules}\n\n{}", render::topics_text(&why))),
        }
    } else {
        match args {
            Args { json: true, .. } => terminal::print_json(&report),
            Args { dot: true, .. } => terminal::print(&render::dot(&report)),
            Args { markdown: true, .. } => terminal::print(&render::markdown(&report)),
            _ => terminal::print(&render::text(&report)),
        }
    }?;
    let read_nothing = link.inventory.files.iter().all(|file| file.kind == FileKind::Unreadable);
    Ok(ExitCode::from(match report.has_errors() {
        true if read_nothing => 2,
        has_errors => u8::from(has_errors),
    }))
}
