//! `install --remote`: sees each remote server answer through the proxy before its entry is changed.

use std::time::Duration;

use shadowshield_engine::Home;
use shadowshield_install::{Machine, RemoteChecks, RemoteServer, Target, remote_servers, shell_word};

use super::lazy;
use crate::commands::doctor::probe::{self, Failure};

const TIMEOUT: Duration = Duration::from_secs(20);

pub struct RemoteChecker<'a> {
    machine: &'a Machine,
    home: &'a Home,
}

/// What was learnt about one file's remote servers.
#[derive(Default)]
pub struct Checked {
    pub checks: RemoteChecks,
    /// The labels of those that wait for a sign-in.
    pub signed_out: Vec<String>,
    pub advice: Vec<String>,
}

impl<'a> RemoteChecker<'a> {
    pub fn new(machine: &'a Machine, home: &'a Home) -> Self {
        Self { machine, home }
    }

    /// A dry run starts nothing, and takes each server to answer.
    pub fn check(&mut self, target: &Target, dry_run: bool) -> Checked {
        // The installer reports a file that cannot be read.
        let servers = remote_servers(self.machine, self.home.path(), target).unwrap_or_default();
        let list =
            |server: &RemoteServer| if dry_run { Ok(Vec::new()) } else { probe::list_tools(&server.proxy, TIMEOUT) };
        let mut checked = Checked::default();
        for (server, listed) in servers.iter().zip(probe::in_parallel(&servers, list)) {
            let check = match listed {
                Ok(tools) => {
                    checked.advice.extend(lazy::advice(target.client, &server.name, &tools));
                    Ok(())
                }
                Err(Failure::NeedsSignIn) => {
                    checked.signed_out.push(server.label.clone());
                    Err(format!("it needs a sign-in: shadowshield-mcp login {}", shell_word(&server.name)))
                }
                Err(Failure::UnknownVariable(name)) => Err(format!("it cannot be tried, since {name} is not set here")),
                Err(Failure::Broken { what, .. }) => Err(format!("through the proxy, {}", summary(&what))),
            };
            checked.checks.insert(server.label.clone(), check);
        }
        checked
    }
}

/// The failure on one line. A proxy that could not start says why in its log.
fn summary(what: &str) -> String {
    let mut lines = what.lines().map(|line| line.replace("shadowshield: ", ""));
    let first = lines.next().unwrap_or_default();
    lines.next_back().filter(|last| !first.contains(last)).map_or(first.clone(), |last| format!("{first}: {last}"))
}
