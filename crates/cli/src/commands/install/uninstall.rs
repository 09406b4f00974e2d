//! `uninstall`.

use std::path::Path;
use std::process::ExitCode;
use std::{fs, io};

use anyhow::{Context, ensure};
use shadowshield_engine::{Home, Settings};
use shadowshield_install::{Action, Installer, Machine};

use super::{Report, Scope, say};

#[derive(clap::Args)]
pub struct UninstallArgs {
    #[command(flatten)]
    scope: Scope,
    /// Show the changes, with secrets masked, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Also delete ShadowShield's data: originals, savings, settings, sign-ins, the model and the backups
    #[arg(long, conflicts_with = "client")]
    purge: bool,
}

pub fn uninstall(args: UninstallArgs) -> anyhow::Result<ExitCode> {
    let (machine, home) = (Machine::current()?, Home::locate()?);
    let mut report = Report::new(&machine, &home, args.dry_run);
    let mut installer = Installer::new(&machine, home.path(), args.dry_run);
    let mut still_used = false;
    for target in args.scope.to_review(&machine, &home)? {
        let result = installer.uninstall(&target);
        let mut notes = result.iter().flat_map(|change| &change.notes);
        still_used |= result.is_err() || notes.any(|note| matches!(note.action, Action::Left(_)));
        report.file(&target, result, &[]);
    }
    let data = report.short(home.path());
    if !args.purge {
        report.conclude();
        if home.path().exists() {
            say!("The data stays in {data}; \"uninstall --purge\" deletes it.");
        }
    } else if args.dry_run {
        say!("Would delete ShadowShield's files in {data}. This was a dry run: nothing was written.");
    } else {
        ensure!(!still_used, "{data} was not deleted, since a client may still start the copy in it");
        let left = purge(&home).with_context(|| format!("cannot delete all of ShadowShield's files in {data}"))?;
        if left.is_empty() {
            say!("Deleted {data}.");
        } else {
            say!("Deleted ShadowShield's files in {data}. What it did not make stays: {}", left.join(", "));
        }
        say!("Restart the clients that are running.");
    }
    Ok(report.exit_code())
}

/// Returns the names that are left in the folder.
fn purge(home: &Home) -> anyhow::Result<Vec<String>> {
    // First, since its files say which items of the keychain are ours.
    shadowshield_signin::forget_all(home.path())?;
    // Another program's file may have so common a name.
    if Settings::load(home).is_ok() {
        remove_if_present(&Settings::path(home))?;
    }
    remove_if_present(&home.path().join("downstream.json"))?;
    let left = shadowshield_install::purge(home.path())?;
    Ok(left.iter().filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned())).collect())
}

fn remove_if_present(path: &Path) -> io::Result<()> {
    if path.is_file() { fs::remove_file(path) } else { Ok(()) }
}
