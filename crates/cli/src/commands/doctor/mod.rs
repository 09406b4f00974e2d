//! `doctor`: checks the data folder and each client, starts each wrapped server, and gives the fix for what is wrong.

mod probe;
mod variables;

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;
use std::{env, thread};

use shadowshield_engine::{Home, Settings, pause};
use shadowshield_install::{self as install, Hooks, Machine, Role, Server, State, Survey, Target};
use shadowshield_optimize::Optimizer;

use super::install::{Report, Scope, say};

const REINSTALL: &str = "run \"shadowshield-mcp install\"";
/// Servers are started a few at a time: some are heavy, and a long list would time itself out.
const AT_ONCE: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scope: Scope,
    /// How long each server may take to answer
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
}

enum Finding {
    Fine(String),
    Note(String),
    Problem { what: String, fix: String },
}

fn problem(what: impl Into<String>, fix: impl Into<String>) -> Finding {
    Finding::Problem { what: what.into(), fix: fix.into() }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (machine, home) = (Machine::current()?, Home::locate()?);
    let report = Report::new(&machine, false);
    let targets = args.scope.to_review(&machine, &home)?;
    say!("ShadowShield {}: {}", env!("CARGO_PKG_VERSION"), report.short(home.path()));
    let mut findings = check_data(&home);
    let surveys: Vec<_> = targets.iter().map(|target| install::survey(&machine, home.path(), target)).collect();
    if !surveys.iter().any(|survey| matches!(survey, Ok(Survey::Servers { servers, .. }) if is_set_up(servers))) {
        findings.push(problem("no client is set up", format!("{REINSTALL}, which says where it looks")));
    }
    let mut problems = print(&findings);
    for (target, survey) in targets.iter().zip(surveys) {
        report.heading(target);
        problems += print(&match survey {
            Ok(Survey::Hooks(hooks)) => vec![check_hooks(&hooks)],
            Ok(Survey::Servers { servers, restriction }) => {
                check_servers(target, &servers, restriction, Duration::from_secs(args.timeout.into()))
            }
            Err(error) => {
                vec![problem(error.to_string(), "correct the file; earlier versions are in the backups folder")]
            }
        });
    }
    match problems {
        0 => say!("No problems."),
        1 => say!("1 problem."),
        _ => say!("{problems} problems."),
    }
    Ok(if problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Returns the number of problems.
fn print(findings: &[Finding]) -> usize {
    for finding in findings {
        match finding {
            Finding::Fine(text) => say!("  ok       {text}"),
            Finding::Note(text) => say!("  note     {text}"),
            Finding::Problem { what, fix } => {
                say!("  PROBLEM  {}\n           Fix: {fix}", what.replace('\n', "\n           | "))
            }
        }
    }
    say!("");
    findings.iter().filter(|finding| matches!(finding, Finding::Problem { .. })).count()
}

fn check_data(home: &Home) -> Vec<Finding> {
    let mut findings = vec![if !install::copy_path(home.path()).is_file() {
        problem("the executable is not in the data folder", REINSTALL)
    } else if env::current_exe().is_ok_and(|executable| install::copy_is_current(home.path(), &executable)) {
        Finding::Fine("the copy of the executable is current".into())
    } else {
        Finding::Note(format!("the clients start another build than this one; to replace it, {REINSTALL}"))
    }];
    if home.path().exists()
        && let Err(error) = tempfile::tempfile_in(home.path())
    {
        let fix = "make the folder writable; until then results pass unshortened";
        findings.push(problem(format!("the data folder cannot be written: {error}"), fix));
    }
    match Settings::load(home) {
        Err(error) => {
            findings.push(problem(error.to_string(), "correct or delete it; until then nothing is shortened"))
        }
        Ok(settings) if !Optimizer::new(&settings.optimize, home.path()).has_model() => {
            findings.push(Finding::Note("the optimiser's model is not here yet; \"optimize\" downloads it".into()));
        }
        Ok(_) => {}
    }
    let paused =
        if pause::everything_is_paused(home) { vec!["everything".into()] } else { pause::paused_servers(home) };
    if !paused.is_empty() {
        findings.push(Finding::Note(format!("paused: {}; \"shadowshield-mcp resume\" ends that", paused.join(", "))));
    }
    findings
}

fn check_hooks(hooks: &Hooks) -> Finding {
    if hooks.programs.is_empty() {
        Finding::Note(format!("no hooks, so the output of built-in tools is not shortened; to add them, {REINSTALL}"))
    } else if let Some(program) = hooks.programs.iter().find(|program| !Path::new(program).is_file()) {
        problem(format!("hooks: {program} does not exist"), REINSTALL)
    } else if !hooks.missing_events.is_empty() {
        problem(format!("hooks: none for {}", hooks.missing_events.join(", ")), REINSTALL)
    } else if hooks.disabled {
        Finding::Note("hooks: \"disableAllHooks\" switches them off".into())
    } else {
        Finding::Fine("hooks".into())
    }
}

fn is_set_up(servers: &[Server]) -> bool {
    servers.iter().any(|server| matches!(server.state, State::Own(_) | State::Wrapped(_)))
}

fn check_servers(target: &Target, servers: &[Server], restriction: Option<String>, timeout: Duration) -> Vec<Finding> {
    if let Some(restriction) = restriction {
        let fix = format!("run \"shadowshield-mcp uninstall --client {}\", or have them permitted", target.client.id);
        return vec![if is_set_up(servers) {
            problem(format!("the client may refuse the wrapped servers: {restriction}"), fix)
        } else {
            Finding::Note(format!("not set up: {restriction}"))
        }];
    }
    let mut findings = Vec::new();
    let has_own = servers.iter().any(|server| matches!(server.state, State::Own(_)) || server.label == "shadowshield");
    if target.role == Role::User && !has_own {
        let fix = format!("run \"shadowshield-mcp install --client {}\"", target.client.id);
        if !is_set_up(servers) {
            return vec![Finding::Note(format!("not set up; to do so, {fix}"))];
        }
        findings.push(problem("the shadowshield server is not registered", fix));
    }
    for batch in servers.chunks(AT_ONCE) {
        thread::scope(|scope| {
            let checks: Vec<_> =
                batch.iter().map(|server| scope.spawn(move || check_server(server, timeout))).collect();
            findings.extend(checks.into_iter().flat_map(|check| check.join()));
        });
    }
    findings
}

fn check_server(Server { label, state }: &Server, timeout: Duration) -> Finding {
    let start = match state {
        State::Own(start) | State::Wrapped(start) => start,
        State::Disabled => return Finding::Note(format!("{label}: disabled")),
        State::Left(reason) => return Finding::Note(format!("{label}: not wrapped: {reason}")),
        State::Unwrapped { remote } => {
            let flag = if *remote { " --remote" } else { "" };
            return Finding::Note(format!("{label}: not wrapped; \"shadowshield-mcp install{flag}\" wraps it"));
        }
    };
    if start.project.as_ref().is_some_and(|project| !Path::new(project).is_dir()) {
        return Finding::Note(format!("{label}: not started, since its project folder is gone"));
    }
    match variables::expand(start).map(|start| probe::tools(&start, timeout)) {
        Err(variable) => Finding::Note(format!("{label}: not started, since only the client knows {variable}")),
        Ok(Ok(1)) => Finding::Fine(format!("{label}: answers, with 1 tool")),
        Ok(Ok(tools)) => Finding::Fine(format!("{label}: answers, with {tools} tools")),
        Ok(Err(failure)) => problem(format!("{label}: {}", failure.what), failure.fix),
    }
}
