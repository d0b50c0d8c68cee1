//! `offlink explain`.

use std::process::ExitCode;

use anstyle::Style;
use clap::builder::PossibleValuesParser;
use offlink_core::internal::findings::{EXPLANATIONS, Explanation, explanation};

use crate::terminal;

const BOLD: Style = Style::new().bold();
const WIDTH: usize = 80;

/// Explains a finding code, or lists them all
#[derive(clap::Args)]
pub struct Args {
    /// A code such as target-id-conflict
    #[arg(value_parser = PossibleValuesParser::new(EXPLANATIONS.map(|known| known.code)))]
    #[arg(hide_possible_values = true)]
    code: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    terminal::print(&args.code.as_deref().and_then(explanation).map_or_else(index, page))?;
    Ok(ExitCode::SUCCESS)
}

fn index() -> String {
    let width = EXPLANATIONS.iter().map(|known| known.code.len()).max().unwrap_or(0);
    let row = |known: &Explanation| format!("{BOLD}{:width$}{BOLD:#}  {}\n", known.code, known.summary);
    EXPLANATIONS.iter().map(row).collect()
}

fn page(Explanation { code, summary, cause, example, fix }: &Explanation) -> String {
    let example: String = example.lines().map(|line| format!("  {line}\n")).collect();
    format!(
        "{BOLD}{code}: {summary}{BOLD:#}\n\n\
         {BOLD}Cause{BOLD:#}\n{}\n{BOLD}Example{BOLD:#}\n{example}\n{BOLD}Fix{BOLD:#}\n{}",
        paragraph(cause),
        paragraph(fix)
    )
}

fn paragraph(prose: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in prose.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("  {word}")),
        }
    }
    lines.join("\n") + "\n"
}
