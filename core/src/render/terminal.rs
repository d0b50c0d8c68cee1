//! Text with colour codes, which the worker strips unless it writes to a terminal.

use std::fmt::Write;

use anstyle::Style;

use super::{Row, job_rows, left_out_rows, summary};
use crate::findings;
use crate::report::Report;
use crate::target::target_label;
use crate::text::{count, printable};
use crate::why::Topic;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

/// A longer name pushes its own row out of line, rather than every row to the right.
const WIDEST_COLUMN: usize = 48;

pub fn text(report: &Report) -> String {
    let mut out = format!("{BOLD}Rules: {}{BOLD:#}", report.rules);
    if let Some(reason) = &report.rules_reason {
        let _ = write!(out, ", because {}; choose others with --rules", printable(reason));
    }
    out.push('\n');
    if report.images.is_empty() {
        out.push_str("\nNo device code was found in the inputs.\n");
    }
    for job in &report.jobs {
        let label = printable(target_label(&job.triple, &job.arch));
        let triple =
            if label == job.triple { String::new() } else { format!(" ({})", printable(&job.triple)) };
        let inputs = count(job.inputs.len(), "input");
        let _ = writeln!(out, "\n{BOLD}Job {label}{BOLD:#}{triple}, {inputs}: {}", printable(&job.reason));
        table(&mut out, &job_rows(report, job));
    }
    let left_out = left_out_rows(report);
    if !left_out.is_empty() {
        let _ = writeln!(out, "\n{BOLD}In no job{BOLD:#}");
        table(&mut out, &left_out);
    }
    if !report.assumptions.is_empty() {
        let _ = writeln!(out, "\n{BOLD}Assumptions{BOLD:#}");
        report.assumptions.iter().for_each(|sentence| _ = writeln!(out, "  {}", printable(sentence)));
    }
    if !report.findings.is_empty() {
        let _ = writeln!(out, "\n{}", findings::diagnostics(&report.findings).trim_end());
    }
    let _ = writeln!(out, "\n{BOLD}Result:{BOLD:#} {}", summary(report));
    out
}

fn table(out: &mut String, rows: &[Row]) {
    let width = |column: usize| {
        let widths = rows.iter().map(|row| printable(&row[column]).chars().count());
        widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0)
    };
    let (place_width, target_width) = (width(0), width(1));
    for row in rows {
        let [place, target, reason] = row.each_ref().map(|cell| printable(cell));
        let _ = writeln!(out, "  {place:place_width$}  {target:target_width$}  {DIM}{reason}{DIM:#}");
    }
}

pub fn topics_text(topics: &[Topic]) -> String {
    let topic = |topic: &Topic| {
        let steps: String = topic.steps.iter().map(|step| format!("  {}\n", printable(step))).collect();
        format!("{BOLD}{}{BOLD:#}\n{steps}", printable(&topic.title))
    };
    topics.iter().map(topic).collect::<Vec<_>>().join("\n")
}
