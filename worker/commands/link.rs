//! `offlink link`.

use std::process::ExitCode;

/// Runs the real link
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this build has no `link` command")
}
