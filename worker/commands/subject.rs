//! The link that `plan`, `share` and `serve` are about, as their arguments give it.

use std::env;
use std::io::Read;
use std::path::Path;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use offlink_core::RuleSet;
use offlink_core::internal::command::Command;
use offlink_core::internal::link::Link;
use offlink_core::internal::share::Snapshot;
use offlink_core::internal::text::decode;

use super::shim;
use crate::files::FileSystem;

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
    #[arg(long, value_name = "LINK_OR_FILE", conflicts_with = "command")]
    pub from: Option<String>,

    /// Input files, the wrapper's arguments, a whole link line, or `-` to read a build log from
    /// standard input. Put `--` before it
    #[arg(value_name = "COMMAND")]
    pub command: Vec<String>,
}

impl Subject {
    /// The link, with the rules that the user or the report chose.
    pub fn read(&self) -> anyhow::Result<Snapshot> {
        let Some(from) = &self.from else {
            let command = self.read_command()?;
            let rules = self.rules.or_else(|| shim::remembered_rules(&command));
            return Ok(Snapshot { link: Link::read(command, &FileSystem), rules });
        };
        let saved = open_report(from)?;
        Ok(Snapshot { rules: self.rules.or(saved.rules), ..saved })
    }

    /// All that a report of the link should hold.
    pub fn snapshot(&self) -> anyhow::Result<Snapshot> {
        let Snapshot { mut link, rules } = self.read()?;
        if self.from.is_none() {
            link.read_details(&FileSystem);
        }
        Ok(Snapshot::new(&link, rules))
    }

    fn read_command(&self) -> anyhow::Result<Command> {
        let mut command = if self.command == ["-"] {
            Command::from_text(&standard_input()?, &FileSystem)?
        } else {
            Command::from_words(&self.command, &FileSystem)?
        };
        // Build logs name their folders in full, which would lengthen every name that is shown.
        if let (Some(directory), Ok(here)) = (&command.directory, env::current_dir())
            && let Ok(below) = Path::new(directory).strip_prefix(here)
        {
            command.directory = below.to_str().filter(|below| !below.is_empty()).map(String::from);
        }
        Ok(command)
    }
}

fn open_report(from: &str) -> anyhow::Result<Snapshot> {
    if from == "-" {
        return Snapshot::open(&standard_input()?).context("standard input");
    }
    match std::fs::read(from) {
        Ok(bytes) => Snapshot::open(&decode(&bytes)).with_context(|| from.to_owned()),
        Err(_) if from.contains("report=") || from.contains("://") => Ok(Snapshot::open(from)?),
        Err(error) => Err(error).with_context(|| format!("{from}: cannot read this report")),
    }
}

fn standard_input() -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
    Ok(decode(&bytes).into())
}
