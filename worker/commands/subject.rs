//! The link that `plan`, `share` and `serve` are about, as their arguments give it.

use std::io::Read;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use offlink_core::RuleSet;
use offlink_core::internal::command::{Command, decode_text};
use offlink_core::internal::link::Link;

use crate::files::FileSystem;

pub fn rules_parser() -> impl TypedValueParser<Value = RuleSet> {
    PossibleValuesParser::new(RuleSet::ALL.iter().map(|rules| rules.name()))
        .try_map(|name| name.parse::<RuleSet>())
}

#[derive(clap::Args)]
pub struct Subject {
    /// The rules to plan under [default: inferred from the command and its inputs]
    #[arg(long, value_name = "RULES", value_parser = rules_parser())]
    pub rules: Option<RuleSet>,

    /// Input files, the wrapper's arguments, a whole link line, or `-` to read a build log from
    /// standard input. Put `--` before it
    #[arg(value_name = "COMMAND")]
    pub command: Vec<String>,
}

impl Subject {
    pub fn read(&self) -> anyhow::Result<Link> {
        let command = if self.command == ["-"] {
            Command::from_text(&standard_input()?, &FileSystem)?
        } else {
            Command::from_words(&self.command, &FileSystem)?
        };
        Ok(Link::read(command, &FileSystem))
    }
}

fn standard_input() -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
    Ok(decode_text(&bytes))
}
