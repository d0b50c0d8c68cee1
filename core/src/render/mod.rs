//! Renders a report for a terminal, for Graphviz and for an issue tracker.

mod dot;
mod markdown;
mod terminal;

pub use dot::dot;
pub use markdown::{markdown, topics_markdown};
pub use terminal::{text, topics_text};

use crate::report::{Report, Severity};
use crate::target::target_label;
use crate::text::count;

/// A run of one file's rows is cut to this many, so that a large archive stays readable.
const MOST_ROWS_PER_FILE: usize = 8;

/// A line of a table of images: where, which target, and why.
type Row = [String; 3];

fn rows<'a>(report: &Report, images: impl Iterator<Item = (usize, &'a str)>) -> Vec<Row> {
    let images: Vec<_> = images.map(|(index, reason)| (&report.images[index], reason)).collect();
    let mut rows = Vec::new();
    let mut shown_of_file = foldhash::HashMap::<&str, usize>::default();
    let mut hidden: Vec<(&str, usize)> = Vec::new();
    for (image, reason) in images {
        let shown = shown_of_file.entry(&image.file).or_default();
        if *shown < MOST_ROWS_PER_FILE {
            *shown += 1;
            rows.push([image.place(), target_label(&image.triple, &image.arch).into(), reason.into()]);
        } else if let Some((_, more)) = hidden.iter_mut().rfind(|(file, _)| *file == image.file) {
            *more += 1;
        } else {
            hidden.push((&image.file, 1));
        }
    }
    rows.extend(
        hidden
            .into_iter()
            .map(|(file, more)| [file.into(), String::new(), format!("and {}", count(more, "more image"))]),
    );
    rows
}

fn job_rows(report: &Report, job: &crate::report::Job) -> Vec<Row> {
    rows(report, job.inputs.iter().map(|input| (input.image, input.reason.as_str())))
}

fn left_out_rows(report: &Report) -> Vec<Row> {
    rows(
        report,
        report
            .images
            .iter()
            .enumerate()
            .filter_map(|(index, image)| Some((index, image.left_out.as_deref()?))),
    )
}

/// `2 jobs, 1 error, 1 warning`.
pub fn summary(report: &Report) -> String {
    let jobs = if report.jobs.is_empty() { "no device link".into() } else { count(report.jobs.len(), "job") };
    let number = |severity| report.findings.iter().filter(|finding| finding.severity == severity).count();
    match (number(Severity::Error), number(Severity::Warning)) {
        (0, 0) => format!("{jobs}, no errors"),
        (0, warnings) => format!("{jobs}, no errors, {}", count(warnings, "warning")),
        (errors, 0) => format!("{jobs}, {}", count(errors, "error")),
        (errors, warnings) => format!("{jobs}, {}, {}", count(errors, "error"), count(warnings, "warning")),
    }
}
