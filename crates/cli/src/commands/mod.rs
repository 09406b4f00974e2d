//! One module per command or family of commands: its flags, and a function that runs it.

mod audit;
mod compress;
mod count;
mod doctor;
mod hook;
mod install;
mod login;
mod lsp;
mod optimize;
mod originals;
mod pause;
mod proxy;
mod run;
mod serve;
mod stats;

use std::io::{self, IsTerminal};
use std::process::{ExitCode, Termination};
use std::sync::Arc;

use clap::{CommandFactory, Parser, Subcommand};
use shadowshield_adapters::command::COMMAND_LINE;
use shadowshield_engine::{Engine, Home};

/// Keeps wasted tokens out of an AI client's context.
#[derive(Parser)]
#[command(name = "shadowshield-mcp", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Set up the AI clients on this machine
    Install(install::InstallArgs),
    /// Take ShadowShield out of the clients again
    Uninstall(install::UninstallArgs),
    /// Check each client and start each wrapped server
    Doctor(doctor::Args),
    /// Sign in to a remote server with OAuth
    Login(login::LoginArgs),
    /// Delete the sign-in to a remote server
    Logout(login::Server),
    /// Let everything pass unchanged, from the next call on
    Pause(pause::Args),
    /// Undo a pause
    Resume(pause::Args),
    /// Shield one MCP server
    Proxy(proxy::Args),
    /// Run ShadowShield's own MCP server and gateway
    Serve(serve::Args),
    /// Shorten a file or standard input
    Compress(compress::Args),
    /// Run a command and shorten its output, keeping its exit code
    Run(run::Args),
    /// Print the original behind a handle
    Expand(originals::ExpandArgs),
    /// List recent calls, or show one result as it came and as it was sent
    Show(originals::ShowArgs),
    /// Manage the stored originals
    #[command(subcommand)]
    Cache(originals::CacheCommand),
    /// Rewrite a prompt or source file in fewer tokens
    Optimize(optimize::Args),
    /// Run the language server for prompts and instruction files
    Lsp(lsp::Args),
    /// Count tokens, and fail over a budget
    Count(count::Args),
    /// Show where the tokens of your past conversations went, and what would save most
    Audit(audit::Args),
    /// Report the savings
    Stats(stats::Args),
    /// Open the dashboard
    Dashboard,
    /// Answer a client's hook (install sets this up)
    Hook(hook::Args),
}

pub fn run() -> ExitCode {
    let command = match Cli::parse().command {
        Some(command) => command,
        None if io::stdin().is_terminal() => {
            return Cli::command().print_help().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
        }
        None => Command::Serve(serve::Args::default()),
    };
    // The other commands do this with their first call, which keeps an idle proxy small.
    if let (Command::Stats(_) | Command::Dashboard | Command::Show(_) | Command::Doctor(_), Ok(home)) =
        (&command, Home::locate())
    {
        Engine::open(home).remove_expired(jiff::Timestamp::now());
    }
    match command {
        Command::Install(args) => finish(install::install(args)),
        Command::Uninstall(args) => finish(install::uninstall(args)),
        Command::Doctor(args) => finish(doctor::run(args)),
        Command::Login(args) => finish(login::login(args)),
        Command::Logout(args) => finish(login::logout(args)),
        Command::Pause(args) => finish(pause::pause(args)),
        Command::Resume(args) => finish(pause::resume(args)),
        Command::Proxy(args) => finish(proxy::run(args)),
        Command::Compress(args) => finish(compress::run(args)),
        Command::Run(args) => finish(run::run(args)),
        Command::Expand(args) => finish(originals::expand(args)),
        Command::Show(args) => finish(originals::show(args)),
        Command::Cache(command) => finish(originals::cache(command)),
        Command::Hook(args) => hook::run(args),
        Command::Serve(args) => finish(serve::run(args)),
        Command::Optimize(args) => finish(optimize::run(args)),
        Command::Lsp(args) => finish(lsp::run(args)),
        Command::Count(args) => finish(count::run(args)),
        Command::Audit(args) => finish(audit::run(args)),
        Command::Stats(args) => finish(stats::run(args)),
        Command::Dashboard => finish(stats::open_dashboard()),
    }
}

/// A command's own exit code, which is success if it has none, or else a failure that is explained on stderr.
fn finish(outcome: anyhow::Result<impl Termination>) -> ExitCode {
    outcome.map(Termination::report).unwrap_or_else(|error| {
        // A reader such as `head` that has seen enough is not a failure.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        eprintln!("shadowshield: {error:#}");
        ExitCode::FAILURE
    })
}

/// Runs `work` on the data folder, and then waits for the ledger.
fn with_engine<T>(work: impl FnOnce(&Arc<Engine>) -> anyhow::Result<T>) -> anyhow::Result<T> {
    let engine = Engine::open(Home::locate()?);
    let outcome = work(&engine);
    engine.flush();
    outcome
}
