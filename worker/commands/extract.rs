//! `offlink extract`.

use std::process::ExitCode;

/// Writes the images of files out, decompressed
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this build has no `extract` command")
}
