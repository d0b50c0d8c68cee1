//! `offlink link`.

use crate::os::any_word;
use clap::builder::{OsStringValueParser, TypedValueParser};
use std::path::{self, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use offlink_core::RuleSet;

use super::subject::rules_parser;
use crate::link::{self, Cache, Jobserver, Settings};

const DEFAULT_CACHE_SIZE: u64 = 5 << 30;

/// Runs the real link
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    choices: Choices,

    /// Print each step as a line of JSON
    #[arg(long, hide = true)]
    events: bool,

    /// The wrapper's arguments, or a whole line that starts with clang-linker-wrapper or a driver
    #[arg(last = true, required = true, value_name = "COMMAND", value_parser = any_word())]
    command: Vec<String>,
}

/// What a shim remembers.
#[derive(clap::Args)]
pub struct Choices {
    /// The rules that sort images into jobs [default: those of the LLVM that is driven]
    #[arg(long, value_name = "RULES", value_parser = rules_parser())]
    pub rules: Option<RuleSet>,

    /// The bin folder of LLVM 20, 21 or 22 [default: the command's own, then the first on PATH]
    #[arg(long, value_name = "DIR")]
    pub llvm_bin: Option<PathBuf>,

    /// Keep linked images here, and reuse them while nothing that they depend on changes
    #[arg(long, value_name = "DIR", env = "OFFLINK_CACHE_DIR", value_parser = folder_or_nothing())]
    cache_dir: Option<PathBuf>,

    /// The most that the cache may hold, such as 500M or 20G [default: 5G]
    #[arg(long, value_name = "SIZE", env = "OFFLINK_CACHE_SIZE", value_parser = parse_size)]
    pub cache_size: Option<u64>,

    /// Words to put before each device link, such as 'srun -n1'
    #[arg(long, value_name = "WORDS")]
    pub launcher: Option<String>,

    /// Where the link's temporary files go; with --launcher, a folder that its machines share
    #[arg(long, value_name = "DIR")]
    pub temp_dir: Option<PathBuf>,
}

/// An empty value turns off a cache that the environment names.
fn folder_or_nothing() -> impl TypedValueParser<Value = PathBuf> {
    OsStringValueParser::new().map(PathBuf::from)
}

fn parse_size(text: &str) -> Result<u64, String> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let power = ["", "K", "M", "G", "T"].iter().position(|known| known.eq_ignore_ascii_case(unit));
    let size = power.and_then(|power| digits.parse::<u64>().ok()?.checked_mul(1 << (10 * power)));
    size.ok_or_else(|| "expected a whole number of bytes, or one that ends in K, M, G or T".into())
}

impl Choices {
    pub fn cache_dir(&self) -> Option<&PathBuf> {
        self.cache_dir.as_ref().filter(|folder| !folder.as_os_str().is_empty())
    }

    pub fn launcher_words(&self) -> anyhow::Result<Vec<String>> {
        let text = self.launcher.as_deref().unwrap_or_default();
        shlex::split(text).with_context(|| format!("--launcher {text}: a quotation is not closed"))
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let jobserver = Jobserver::from_environment();
    let choices = args.choices;
    // The command may start with `cd`.
    let absolute = |folder: Option<&PathBuf>| folder.map(path::absolute).transpose();
    let cache_size = choices.cache_size.unwrap_or(DEFAULT_CACHE_SIZE);
    let settings = Settings {
        rules: choices.rules,
        llvm_bin: absolute(choices.llvm_bin.as_ref())?,
        cache: absolute(choices.cache_dir())?.map(|folder| Cache::new(folder, cache_size)),
        launcher: choices.launcher_words()?,
        temp_dir: absolute(choices.temp_dir.as_ref())?,
        events: args.events,
        jobserver,
    };
    link::run(&settings, &args.command)
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn sizes_have_binary_units() {
        assert_eq!(["12", "3k", "5G"].map(parse_size), [Ok(12), Ok(3 << 10), Ok(5 << 30)]);
        assert!(["", "G", "1.5G", "-1", "99999999999T"].iter().all(|text| parse_size(text).is_err()));
    }
}
