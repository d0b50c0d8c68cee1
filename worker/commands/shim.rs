//! `offlink shim`.

use std::process::ExitCode;

/// Sets up a folder so that `clang -B DIR` links through offlink
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this build has no `shim` command")
}
