//! The `offlink` command: it reads files and runs tools for the core, and prints what the core says.

mod commands;
mod files;
mod link;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Explains and runs GPU offload links: which device binaries join which link, and why.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    List(commands::list::Args),
    Extract(commands::extract::Args),
    Plan(commands::plan::Args),
    Explain(commands::explain::Args),
    Link(commands::link::Args),
    Shim(commands::shim::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().action {
        Action::List(args) => commands::list::run(args),
        Action::Extract(args) => commands::extract::run(args),
        Action::Plan(args) => commands::plan::run(args),
        Action::Explain(args) => commands::explain::run(args),
        Action::Link(args) => commands::link::run(args),
        Action::Shim(args) => commands::shim::run(args),
    };
    outcome.unwrap_or_else(|error| {
        terminal::error(&error);
        ExitCode::from(2)
    })
}
