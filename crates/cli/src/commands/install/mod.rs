//! `install` and `uninstall`.

pub mod coverage;
pub mod lazy;
pub mod other_hooks;
mod remote;
mod report;
mod scope;
mod uninstall;

use std::collections::{HashMap, HashSet};
use std::env;
use std::process::ExitCode;

use anyhow::Context;
pub use report::Report;
pub(crate) use report::say;
pub use scope::Scope;
use serde_json::json;
use shadowshield_engine::{Home, Settings};
use shadowshield_install::{
    self as install, Action, CLIENTS, FileChange, Installer, Machine, Options, Role, State, Survey, Target,
};
use shadowshield_optimize::Optimizer;
pub use uninstall::{UninstallArgs, uninstall};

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
    /// Add no hooks to Claude Code, Copilot CLI or OpenCode
    #[arg(long)]
    no_hooks: bool,
    /// Do not download the optimiser's model now
    #[arg(long)]
    no_model: bool,
    /// Also wrap each remote server that answers through the proxy; in a terminal, offer to sign in
    #[arg(long)]
    remote: bool,
}

pub fn install(args: InstallArgs) -> anyhow::Result<ExitCode> {
    let (machine, home) = (Machine::current()?, Home::locate()?);
    let targets = args.scope.to_install(&machine)?;
    let mut report = Report::new(&machine, &home, args.dry_run);
    place_copy(&mut report)?;

    let mut installer = Installer::new(&machine, home.path(), args.dry_run);
    let mut offered = HashSet::new();
    let (mut serving, mut checked, mut advice) = (Vec::new(), HashMap::new(), Vec::new());
    for target in &targets {
        // What a hook shortens can only be got back through ShadowShield's own server.
        if target.role == Role::Hooks && !serving.contains(&target.client.id) {
            report.skipped(target, "no hooks, since the shadowshield server could not be registered");
            continue;
        }
        let mut remote = args.remote.then(|| remote::check(&report, target, &mut offered));
        let checks = remote.as_ref().map(|remote| &remote.checks);
        let result = installer.install(target, Options { wrap: !args.no_wrap, remote: checks, hooks: !args.no_hooks });
        let mut cautions = Vec::new();
        if let Some(change) = result.as_ref().ok().filter(|change| !change.restricted) {
            if target.role == Role::User {
                serving.extend(machine.readers(target).iter().map(|client| client.id));
            }
            if target.role == Role::Hooks && !change.notes.is_empty() {
                cautions = other_hooks::cautions(&report, target);
            } else if target.role == Role::User && !args.dry_run {
                review(&report, target, change, &mut cautions, &mut advice);
            }
            advice.extend(remote.iter_mut().flat_map(|remote| remote.advice.drain(..)));
        }
        report.file(target, result, &cautions);
        checked.extend(remote.map(|remote| (target.path.clone(), remote)));
    }
    let shared = args.scope.unnamed_project_files(&machine, &targets);
    for target in &shared {
        report.skipped(target, "a team may share this file; --project . wraps its servers");
    }
    if targets.is_empty() {
        explain_no_client(&report);
    }
    if !args.no_model && !args.dry_run {
        fetch_model(&home);
    }
    if args.dry_run && args.remote {
        say!("A real run first tries each remote server, and wraps only those that answer.");
    }
    if report.conclude() {
        say!("  See where your tokens go:   shadowshield-mcp audit");
        say!("  Check the setup:            shadowshield-mcp doctor");
        say!("  See the savings:            shadowshield-mcp stats");
        say!("  Shorten a prompt:           shadowshield-mcp optimize CLAUDE.md");
        say!("  Undo all of this:           shadowshield-mcp uninstall");
        say!("If shadowshield-mcp is not on your PATH, run {}", report.short(&install::copy_path(home.path())));
    }
    for advice in advice {
        say!("\n{advice}");
    }
    if !args.dry_run {
        coverage::print(&report, &[targets, shared].concat(), &checked);
    }
    Ok(report.exit_code())
}

/// Looks at a file of the user's as it is now: whether the own server may start, and how long the new servers' lists are.
fn review(report: &Report, target: &Target, change: &FileChange, cautions: &mut Vec<String>, advice: &mut Vec<String>) {
    let Ok(Survey::Servers { servers, .. }) = install::survey(report.machine, report.home.path(), target) else {
        return;
    };
    let is_new = |label: &str| change.notes.iter().any(|note| note.subject == label && note.action == Action::Wrapped);
    advice.extend(lazy::measure(target.client, &servers.iter().filter(|it| is_new(&it.label)).collect::<Vec<_>>()));
    for server in &servers {
        if let State::Left(rule @ install::SkipReason::Policy(_)) = &server.state {
            cautions.push(format!("{}: {rule}", server.label));
        }
    }
}

fn place_copy(report: &mut Report) -> anyhow::Result<()> {
    let Report { home, dry_run, .. } = *report;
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
        report.copy_changed = true;
    }
    Ok(())
}

fn explain_no_client(report @ Report { machine, home, .. }: &Report) {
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
