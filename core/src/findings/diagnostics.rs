//! Findings as a compiler would print them. The text carries colour codes, which the front end
//! strips unless it writes to a terminal.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use crate::report::{Finding, Severity};
use crate::text::{and_list, count, printable};

const BOLD: Style = Style::new().bold();
const LABEL: Style = AnsiColor::Blue.on_default().bold();

/// The word for a severity, as in the JSON report.
pub fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

fn style_of(severity: Severity) -> Style {
    let colour = match severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Note => AnsiColor::Cyan,
    };
    colour.on_default().bold()
}

/// Every finding and a closing count; nothing if there are no findings.
pub fn diagnostics(findings: &[Finding]) -> String {
    let Some(first) = findings.first() else { return String::new() };
    let mut text = String::new();
    for finding in findings {
        let (style, severity) = (style_of(finding.severity), severity_name(finding.severity));
        let (message, fix) = (printable(&finding.message), printable(&finding.fix));
        let mut reasons = sentences(&message);
        let headline = reasons.next().unwrap_or_default().trim_end_matches('.');
        let code = printable(&finding.code);
        let _ = writeln!(text, "{style}{severity}[{code}]{style:#}{BOLD}: {headline}{BOLD:#}");
        labelled(&mut text, "why", reasons);
        labelled(&mut text, "fix", sentences(&fix));
        text.push('\n');
    }
    let counts = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(|severity| {
        let number = findings.iter().filter(|finding| finding.severity == severity).count();
        (number > 0).then(|| count(number, severity_name(severity)))
    });
    let code = printable(&first.code);
    let _ = writeln!(text, "{}. For more, run `offlink explain {code}`.", and_list(counts, 3));
    text
}

/// One sentence to a line and no wrapping, so that a command can be copied whole.
fn labelled<'a>(text: &mut String, label: &str, lines: impl Iterator<Item = &'a str>) {
    for (index, line) in lines.enumerate() {
        let _ = match index {
            0 => writeln!(text, "  {LABEL}{label}:{LABEL:#} {line}"),
            _ => writeln!(text, "  {:width$}  {line}", "", width = label.len()),
        };
    }
}

/// Splits a finding's message or fix after each full stop that is outside backticks. A message's
/// first sentence says what happens, and the others say why.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let (mut is_quoted, mut previous) = (false, ' ');
    let is_break = move |c: char| {
        is_quoted ^= c == '`';
        std::mem::replace(&mut previous, c) == '.' && c == ' ' && !is_quoted
    };
    text.split(is_break).filter(|sentence| !sentence.is_empty())
}
