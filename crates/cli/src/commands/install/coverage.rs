//! The last word of `install` and `doctor`: how each server's results reach ShadowShield, or what would make them.

use std::collections::HashMap;
use std::path::PathBuf;

use shadowshield_install::{Server, State, Survey, Target, shell_word, survey};

use super::remote::Checked;
use super::{Report, other_hooks, say};

/// `checked` has what `install --remote` has just learnt, by file.
pub fn print(report @ Report { machine, home, .. }: &Report, targets: &[Target], checked: &HashMap<PathBuf, Checked>) {
    let surveys: Vec<_> = targets.iter().filter_map(|it| Some((it, survey(machine, home.path(), it).ok()?))).collect();
    let is_hooked = |target: &Target, server: &Server| {
        let tool = format!("mcp__{}__tool", server.name);
        surveys.iter().any(|(hooks, survey)| {
            hooks.client.id == target.client.id
                && target.client.hooks_cover_servers
                && matches!(survey, Survey::Hooks(hooks) if hooks.are_active())
                && other_hooks::find(report, hooks, Some(&tool)).is_empty()
        })
    };
    let (mut proxied, mut hooked, mut rest) = (0, 0, Vec::new());
    for (target, survey) in &surveys {
        let Survey::Servers { servers, restriction } = survey else { continue };
        for server in servers.iter().filter(|server| server.name != "shadowshield") {
            let step = match (&server.state, restriction) {
                (State::Own(_) | State::Disabled, _) => continue,
                (State::Wrapped(_), _) => {
                    proxied += 1;
                    continue;
                }
                _ if is_hooked(target, server) => {
                    hooked += 1;
                    continue;
                }
                (_, Some(rule)) => rule.clone(),
                (State::Left(reason), _) => reason.to_string(),
                (State::Unwrapped { remote }, _) => next_step(target, server, *remote, checked.get(&target.path)),
            };
            rest.push(format!("{} in {}: {step}", server.label, target.client.name));
        }
    }
    let (covered, all) = (proxied + hooked, proxied + hooked + rest.len());
    if all > 0 {
        let noun = if all == 1 { "server" } else { "servers" };
        say!("\nCoverage: {covered} of {all} {noun}; {proxied} through a proxy, {hooked} through hooks.");
    }
    if !rest.is_empty() {
        say!("Not covered:\n  {}", rest.join("\n  "));
    }
}

fn next_step(target: &Target, server: &Server, is_remote: bool, checked: Option<&Checked>) -> String {
    let mut install = "shadowshield-mcp install".to_owned();
    if is_remote {
        install += " --remote";
    }
    if let Some(project) = target.project() {
        install += &format!(" --project {}", shell_word(&project.to_string_lossy()));
    }
    match checked.map(|checked| (checked.logins.get(&server.label), checked.checks.get(&server.label))) {
        Some((Some(login), _)) => format!("{login}, then {install}"),
        Some((_, Some(Err(_)))) => format!("{install}, once the cause above is gone"),
        _ => install,
    }
}
