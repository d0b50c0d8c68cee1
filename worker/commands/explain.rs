//! `offlink explain`.

use std::process::ExitCode;

/// Explains a finding code
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this build has no `explain` command")
}
