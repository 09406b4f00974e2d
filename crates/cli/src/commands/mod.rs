//! One module per command or family of commands: its flags, and a function that runs it.

mod count;
mod doctor;
mod install;
mod optimize;
mod serve;
mod stats;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Keeps wasted tokens out of an AI client's context.
#[derive(Parser)]
#[command(name = "shadowshield-mcp", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Set up the AI clients on this machine
    Install(install::InstallArgs),
    /// Take ShadowShield out of the clients again
    Uninstall(install::UninstallArgs),
    /// Check each client and start each wrapped server
    Doctor(doctor::Args),
    /// Run ShadowShield's own MCP server and gateway
    Serve(serve::Args),
    /// Rewrite a prompt or source file in fewer tokens
    Optimize(optimize::Args),
    /// Count tokens, and fail over a budget
    Count(count::Args),
    /// Report the savings
    Stats(stats::Args),
    /// Open the dashboard
    Dashboard,
}

pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Install(args) => install::install(args),
        Command::Uninstall(args) => install::uninstall(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Optimize(args) => optimize::run(args),
        Command::Count(args) => count::run(args),
        Command::Stats(args) => stats::run(args),
        Command::Dashboard => stats::open_dashboard(),
    };
    outcome.unwrap_or_else(|error| {
        // A reader such as `head` that has seen enough is not a failure.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        eprintln!("shadowshield: {error:#}");
        ExitCode::FAILURE
    })
}
