//! `offlink list`.

use std::process::ExitCode;

/// Shows what device code is inside files
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this build has no `list` command")
}
