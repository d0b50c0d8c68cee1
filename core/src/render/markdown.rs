//! Markdown for a bug report, findings first.

use std::fmt::Write;

use super::{Row, job_rows, left_out_rows, summary};
use crate::findings::severity_name;
use crate::report::Report;
use crate::target::target_label;
use crate::text::{count, printable};
use crate::why::Topic;

pub fn markdown(report: &Report) -> String {
    let mut out = format!("## offlink: {} under {}\n", summary(report), report.rules);
    if let Some(reason) = &report.rules_reason {
        let _ = writeln!(out, "\nThese rules were chosen because {}.", prose(reason));
    }
    for finding in &report.findings {
        let _ = writeln!(
            out,
            "\n**{}** `{}`: {}",
            severity_name(finding.severity),
            finding.code,
            prose(&finding.message)
        );
        let _ = writeln!(out, "\n> Fix: {}", prose(&finding.fix));
    }
    for job in &report.jobs {
        let _ = writeln!(out, "\n### Job {}\n", code(target_label(&job.triple, &job.arch)));
        let inputs = count(job.inputs.len(), "input");
        let _ = writeln!(
            out,
            "{inputs} for {}. The job exists because {}.",
            code(&job.triple),
            prose(&job.reason)
        );
        table(&mut out, "Why it joins", &job_rows(report, job));
    }
    let left_out = left_out_rows(report);
    if !left_out.is_empty() {
        out.push_str("\n### In no job\n");
        table(&mut out, "Why it stays out", &left_out);
    }
    if !report.assumptions.is_empty() {
        out.push_str("\n### Assumptions\n\n");
        report.assumptions.iter().for_each(|sentence| _ = writeln!(out, "- {}", prose(sentence)));
    }
    out
}

pub fn topics_markdown(topics: &[Topic]) -> String {
    let topic = |topic: &Topic| {
        let steps: String = topic.steps.iter().map(|step| format!("1. {}\n", prose(step))).collect();
        format!("### {}\n\n{steps}", prose(&topic.title))
    };
    topics.iter().map(topic).collect::<Vec<_>>().join("\n")
}

fn table(out: &mut String, last_heading: &str, rows: &[Row]) {
    if !rows.is_empty() {
        let _ = writeln!(out, "\n| Input | Target | {last_heading} |\n|---|---|---|");
    }
    for [place, target, reason] in rows {
        // A table splits at every bare bar, even inside a code span.
        let cells = [code(place), code(target), prose(reason)].map(|cell| cell.replace('|', "\\|"));
        let _ = writeln!(out, "| {} |", cells.join(" | "));
    }
}

/// A code span whose fence is longer than any run of backticks inside it.
fn code(text: &str) -> String {
    let text = printable(text);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 { " " } else { "" };
    if text.is_empty() { String::new() } else { format!("{fence}{pad}{text}{pad}{fence}") }
}

/// A sentence in which backticks mark code. Whatever else could be markup is escaped, so a stray
/// backtick in a name can only move the edges of inert spans.
fn prose(sentence: &str) -> String {
    let sentence = printable(sentence);
    let pieces: Vec<&str> = sentence.split('`').collect();
    let is_balanced =
        pieces.len() % 2 == 1 && pieces[1..].iter().rev().skip(1).all(|piece| !piece.is_empty());
    if !is_balanced {
        return escape(&sentence);
    }
    pieces
        .iter()
        .enumerate()
        .map(|(index, piece)| if index % 2 == 0 { escape(piece) } else { code(piece) })
        .collect()
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (index, c) in text.char_indices() {
        match c {
            // GitHub makes mentions, issue links and web links even of escaped text.
            '@' | '#' => escaped.extend(['\\', c, '\u{2060}']),
            ':' if text[index..].starts_with("://") => escaped.push_str(":\u{2060}"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '$' | '!' => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_names_stays_text() {
        assert_eq!(prose("<b>*a*</b> needs `f<int>(x*)`"), r"\<b\>\*a\*\</b\> needs `f<int>(x*)`");
        assert_eq!(prose("a`b.o needs `[x](y)`"), r"a\`b.o needs \`\[x\](y)\`");
        assert_eq!(prose("``<i>``"), r"\`\`\<i\>\`\`");
        assert_eq!(code("a``b\n.o"), r"``` a``b\n.o ```");
    }

    #[test]
    fn a_bar_in_a_name_does_not_split_its_row() {
        let mut out = String::new();
        table(&mut out, "Why", &[["a|b.o".into(), "sm_80".into(), "it defines `operator|`".into()]]);
        assert!(out.ends_with("| `a\\|b.o` | `sm_80` | it defines `operator\\|` |\n"), "{out}");
    }
}
