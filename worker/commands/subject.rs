//! The link that `plan`, `share` and `serve` are about, as their arguments give it.

use crate::os::any_word;
use std::env;
use std::io::Read;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use offlink_core::RuleSet;
use offlink_core::internal::command::Command;
use offlink_core::internal::plan::Link;
use offlink_core::internal::share::SavedReport;
use offlink_core::internal::text::decode;

use super::shim;
use crate::files::{FileSystem, ResponseFiles};
use crate::os::{native, text_of};
use offlink_core::internal::analysis::{Analysis, read_details};
use offlink_core::internal::build::{command_in_file, command_in_text, command_in_words};
use offlink_core::internal::plan::Rules;
use offlink_core::internal::text::decode_words;

pub fn rules_parser() -> impl TypedValueParser<Value = RuleSet> {
    PossibleValuesParser::new(RuleSet::ALL.iter().map(|rules| rules.name()))
        .try_map(|name| name.parse::<RuleSet>())
}

#[derive(clap::Args, Default)]
pub struct Subject {
    /// The rules to plan under [default: inferred from the command and its inputs]
    #[arg(long, value_name = "RULES", value_parser = rules_parser())]
    pub rules: Option<RuleSet>,

    /// Open a share link, or a .json or .html report, in place of a command
    #[arg(long, value_name = "LINK_OR_FILE", conflicts_with = "command", value_parser = any_word())]
    pub from: Option<String>,

    /// Input files, the wrapper's arguments, a whole link line, or `-` to read a build log from
    /// standard input. Put `--` before it
    #[arg(value_name = "COMMAND", value_parser = any_word())]
    pub command: Vec<String>,
}

impl Subject {
    pub fn analysis(&self) -> anyhow::Result<Analysis> {
        Ok(match &self.from {
            // A report's paths are somebody else's, so nothing is read from them.
            Some(from) => {
                let saved = open_report(from)?;
                Analysis::new(saved.link, self.rules.or(saved.rules).into())
            }
            None => {
                let (link, rules) = self.read_link()?;
                Analysis::reading(link, rules, &FileSystem)
            }
        })
    }

    /// All that a saved report of the link should hold.
    pub fn saved_report(&self) -> anyhow::Result<SavedReport> {
        if let Some(from) = &self.from {
            let saved = open_report(from)?;
            return Ok(SavedReport::new(&saved.link, self.rules.or(saved.rules)));
        }
        let (mut link, rules) = self.read_link()?;
        read_details(&mut link, &FileSystem);
        // A report keeps no word of the shim, so it names the rules that the shim would take.
        let chosen = link.choose_rules(rules).0;
        let is_named = matches!(rules, Rules::Named(_)) || chosen != link.choose_rules(Rules::Likeliest).0;
        Ok(SavedReport::new(&link, is_named.then_some(chosen)))
    }

    fn read_link(&self) -> anyhow::Result<(Link, Rules)> {
        let command = self.read_command()?;
        let rules =
            self.rules.map(Rules::Named).or_else(|| shim::rules_of_shim(&command)).unwrap_or_default();
        Ok((Link::read(command, &FileSystem), rules))
    }

    fn read_command(&self) -> anyhow::Result<Command> {
        let in_text = match &self.command[..] {
            [dash] if dash == "-" => Some(command_in_text(&standard_input()?, &FileSystem)),
            [path] => command_in_file(path, &FileSystem),
            _ => None,
        };
        let mut command =
            in_text.unwrap_or_else(|| command_in_words(self.command.clone(), &ResponseFiles))?;
        // Build logs name their folders in full, which would lengthen every name that is shown.
        if let (Some(directory), Ok(here)) = (&command.directory, env::current_dir())
            && let Ok(below) = native(directory).strip_prefix(here)
        {
            command.directory = Some(text_of(below)).filter(|below| !below.is_empty());
        }
        Ok(command)
    }
}

fn open_report(from: &str) -> anyhow::Result<SavedReport> {
    if from == "-" {
        return SavedReport::open(&standard_input()?).context("standard input");
    }
    match std::fs::read(native(from)) {
        Ok(bytes) => SavedReport::open(&decode(&bytes)).with_context(|| from.to_owned()),
        Err(_) if from.contains("report=") || from.contains("://") => Ok(SavedReport::open(from)?),
        Err(error) => Err(error).with_context(|| format!("{from}: cannot read this report")),
    }
}

fn standard_input() -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
    Ok(decode_words(&bytes).into())
}
