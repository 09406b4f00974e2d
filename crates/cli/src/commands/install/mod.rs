//! `install` and `uninstall`.

mod report;
mod scope;

use std::env;
use std::process::ExitCode;

use anyhow::{Context, ensure};
pub use report::Report;
pub(crate) use report::say;
pub use scope::Scope;
use serde_json::json;
use shadowshield_engine::{Home, Settings};
use shadowshield_install::{self as install, Action, CLIENTS, Installer, Machine, Options, Role};
use shadowshield_optimize::Optimizer;

use super::optimize::download_model;

#[derive(clap::Args)]
pub struct InstallArgs {
    #[command(flatten)]
    scope: Scope,
    /// Show the changes, with secrets masked, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Register ShadowShield's own server, and leave the others as they are
    #[arg(long, conflicts_with = "remote")]
    no_wrap: bool,
    /// Add no hooks to Claude Code
    #[arg(long)]
    no_hooks: bool,
    /// Do not download the optimiser's model now
    #[arg(long)]
    no_model: bool,
    /// Also wrap remote servers that authenticate by header
    #[arg(long)]
    remote: bool,
}

#[derive(clap::Args)]
pub struct UninstallArgs {
    #[command(flatten)]
    scope: Scope,
    /// Show the changes, with secrets masked, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Also delete the data folder: originals, savings, settings, the model and the backups
    #[arg(long, conflicts_with = "client")]
    purge: bool,
}

pub fn install(args: InstallArgs) -> anyhow::Result<ExitCode> {
    let (machine, home) = (Machine::current()?, Home::locate()?);
    let targets = args.scope.to_install(&machine)?;
    let mut report = Report::new(&machine, args.dry_run);
    place_copy(&home, &mut report, args.dry_run)?;

    let mut installer = Installer::new(&machine, home.path(), args.dry_run);
    let mut serving = Vec::new();
    for target in &targets {
        // What a hook shortens can only be got back through ShadowShield's own server.
        if target.role == Role::Hooks && !serving.contains(&target.client.id) {
            report.skipped(target, "no hooks, since the shadowshield server could not be registered");
            continue;
        }
        let result =
            installer.install(target, Options { wrap: !args.no_wrap, remote: args.remote, hooks: !args.no_hooks });
        if target.role == Role::User && result.as_ref().is_ok_and(|change| !change.restricted) {
            serving.push(target.client.id);
        }
        report.file(target, result);
    }
    for target in args.scope.unnamed_project_files(&machine) {
        report.skipped(&target, "a team may share this file; --project . wraps its servers");
    }
    if targets.is_empty() {
        explain_no_client(&machine, &home, &report);
    }
    if !args.no_model && !args.dry_run {
        fetch_model(&home);
    }
    if report.conclude(&home) {
        say!("  Check the setup:    shadowshield-mcp doctor");
        say!("  See the savings:    shadowshield-mcp stats");
        say!("  Shorten a prompt:   shadowshield-mcp optimize CLAUDE.md");
        say!("  Undo all of this:   shadowshield-mcp uninstall");
        say!("If shadowshield-mcp is not on your PATH, run {}", report.short(&install::copy_path(home.path())));
    }
    Ok(report.exit_code())
}

pub fn uninstall(args: UninstallArgs) -> anyhow::Result<ExitCode> {
    let (machine, home) = (Machine::current()?, Home::locate()?);
    let mut report = Report::new(&machine, args.dry_run);
    let mut installer = Installer::new(&machine, home.path(), args.dry_run);
    let mut still_used = false;
    for target in args.scope.to_review(&machine, &home)? {
        let result = installer.uninstall(&target);
        let mut notes = result.iter().flat_map(|change| &change.notes);
        still_used |= result.is_err() || notes.any(|note| matches!(note.action, Action::Left(_)));
        report.file(&target, result);
    }
    let data = report.short(home.path());
    if !args.purge {
        report.conclude(&home);
        if home.path().exists() {
            say!("The data stays in {data}; \"uninstall --purge\" deletes it.");
        }
    } else if args.dry_run {
        say!("Would delete {data}. This was a dry run: nothing was written.");
    } else {
        ensure!(!still_used, "{data} was not deleted, since a client may still start the copy in it");
        install::purge(home.path()).with_context(|| format!("cannot delete {data}"))?;
        say!("Deleted {data}. Restart the clients that are running.");
    }
    Ok(report.exit_code())
}

fn place_copy(home: &Home, report: &mut Report, dry_run: bool) -> anyhow::Result<()> {
    let executable = env::current_exe().context("cannot find the running executable")?;
    let copy = report.short(&install::copy_path(home.path()));
    let changed = if dry_run {
        !install::copy_is_current(home.path(), &executable)
    } else {
        let placed = home
            .ensure()
            .and_then(|()| home.write_schema())
            .and_then(|()| install::place_copy(home.path(), &executable));
        placed.with_context(|| format!("cannot write {copy}, so no client was changed"))?
    };
    if changed {
        say!("{} version {} to {copy}\n", if dry_run { "Would copy" } else { "Copied" }, env!("CARGO_PKG_VERSION"));
        report.copy_changed();
    }
    Ok(())
}

fn explain_no_client(machine: &Machine, home: &Home, report: &Report) {
    say!("No client found. Looked for:");
    for target in CLIENTS.iter().flat_map(|client| machine.candidates(client)) {
        say!("  {:<15} {}", target.client.name, report.short(&target.path));
    }
    let copy = install::copy_path(home.path()).display().to_string();
    let servers = json!({ "mcpServers": {
        "shadowshield": { "command": copy, "args": ["serve"] },
        "NAME": { "command": copy, "args": ["proxy", "--name", "NAME", "--", "COMMAND", "ARGUMENT"] },
    }});
    say!(
        "\n--client NAME sets one up anyway. For another client, paste this, with an entry like NAME for each server:"
    );
    say!("{servers:#}\n");
}

fn fetch_model(home: &Home) {
    let settings = Settings::load(home).map_err(anyhow::Error::from);
    if let Err(error) = settings.and_then(|it| download_model(&Optimizer::new(&it.optimize, home.path()))) {
        say!("The optimiser's model is not ready: {error:#}\nEverything else works; \"optimize\" will try again.\n");
    }
}
