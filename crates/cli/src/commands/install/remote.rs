//! `install --remote`: sees each remote server answer through the proxy before its entry is changed.

use std::collections::{HashMap, HashSet};
use std::io::{self, IsTerminal};
use std::time::Duration;

use shadowshield_engine::Home;
use shadowshield_install::{RemoteChecks, RemoteServer, Target, mask_secrets, remote_servers, shell_word};

use super::{Report, lazy};
use crate::commands::doctor::probe::{self, Failure};
use crate::commands::doctor::variables;
use crate::commands::login;

const TIMEOUT: Duration = Duration::from_secs(20);

/// What was learnt about one file's remote servers.
#[derive(Default)]
pub struct Checked {
    pub checks: RemoteChecks,
    /// The `login` command for each that waits for a sign-in, by its label.
    pub logins: HashMap<String, String>,
    pub advice: Vec<String>,
}

/// A dry run starts nothing, and takes each server to answer. `offered` has the URLs whose sign-in has been offered,
/// since one serves every client.
pub fn check(
    &Report { machine, home, dry_run, .. }: &Report,
    target: &Target,
    offered: &mut HashSet<String>,
) -> Checked {
    // The installer reports a file that cannot be read.
    let servers = remote_servers(machine, home.path(), target).unwrap_or_default();
    let list = |server: &RemoteServer| if dry_run { Ok(Vec::new()) } else { probe::list_tools(&server.proxy, TIMEOUT) };
    let mut checked = Checked::default();
    for (server, mut listed) in servers.iter().zip(probe::in_parallel(&servers, list)) {
        if matches!(listed, Err(Failure::NeedsSignIn)) && sign_in(home, server, offered) {
            listed = list(server);
        }
        let check = match listed {
            Ok(tools) => {
                checked.advice.extend(lazy::advice(target.client, &server.name, &tools));
                Ok(())
            }
            Err(Failure::NeedsSignIn) => {
                checked.logins.insert(server.label.clone(), login_command(server));
                Err("it needs a sign-in".into())
            }
            Err(Failure::UnknownVariable(name)) => Err(format!("it cannot be tried, since {name} is not set here")),
            Err(Failure::Broken { what, .. }) => Err(format!("through the proxy, {}", summary(&what))),
        };
        checked.checks.insert(server.label.clone(), check);
    }
    checked
}

/// Offers a sign-in, in a terminal. True if the server is worth another try.
fn sign_in(home: &Home, server: &RemoteServer, offered: &mut HashSet<String>) -> bool {
    let fill = |text: &String| variables::fill(text, &server.proxy).ok();
    let Some(url) = fill(&server.url).filter(|_| io::stdin().is_terminal() && io::stderr().is_terminal()) else {
        return false;
    };
    if !offered.insert(url.clone()) {
        return true;
    }
    eprint!(
        "{} ({}) needs a sign-in of ShadowShield's own. Open the browser? [Y/n] ",
        server.label,
        mask_secrets(&server.url)
    );
    let answer = io::stdin().lines().next().and_then(Result::ok).map(|line| line.trim().to_lowercase());
    if !matches!(answer.as_deref(), Some("" | "y" | "yes")) {
        return false;
    }
    let options = shadowshield_signin::Options {
        client_id: server.oauth.id.as_ref().and_then(fill),
        client_secret: server.oauth.secret.as_ref().and_then(fill),
        scopes: server.oauth.scopes.clone(),
        callback_port: server.oauth.callback_port,
    };
    login::sign_in(home, &url, &options).inspect_err(|error| eprintln!("shadowshield: {error:#}")).is_ok()
}

/// The command that signs in as the entry says. A client's secret is left for the user to put in a variable.
fn login_command(RemoteServer { name, oauth, .. }: &RemoteServer) -> String {
    let mut command = format!("shadowshield-mcp login {}", shell_word(name));
    if let Some(id) = &oauth.id {
        command += &format!(" --client-id {}", shell_word(id));
        command += if oauth.secret.is_some() { " --client-secret-env VARIABLE" } else { "" };
    }
    command.extend(oauth.callback_port.map(|port| format!(" --callback-port {port}")));
    command.extend(oauth.scopes.iter().map(|scope| format!(" --scope {}", shell_word(scope))));
    command
}

/// The failure on one line. A proxy that could not start says why in its log.
fn summary(what: &str) -> String {
    let mut lines = what.lines().map(|line| line.replace("shadowshield: ", ""));
    let first = lines.next().unwrap_or_default();
    lines.next_back().filter(|last| !first.contains(last)).map_or(first.clone(), |last| format!("{first}: {last}"))
}
