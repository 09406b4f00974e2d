//! `doctor`: checks the data folder and each client, starts each wrapped server, and gives the fix for what is wrong.

pub mod probe;
pub mod variables;

use std::collections::HashMap;
use std::env;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use probe::Failure;
use shadowshield_engine::{Home, Settings};
use shadowshield_install::{self as install, Hooks, Machine, Role, Server, SkipReason, State, Survey, Target};
use shadowshield_ledger::counted;
use shadowshield_optimize::Optimizer;

use super::install::{Report, Scope, coverage, lazy, other_hooks, say};

const REINSTALL: &str = "run \"shadowshield-mcp install\"";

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
    let report = Report::new(&machine, &home, false);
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
            Ok(Survey::Hooks(hooks)) => {
                let cautions = if hooks == Hooks::Absent { Vec::new() } else { other_hooks::cautions(&report, target) };
                [check_hooks(hooks)].into_iter().chain(cautions.into_iter().map(Finding::Note)).collect()
            }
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
        _ => say!("{}.", counted(problems as u64, "problem")),
    }
    let shared = args.scope.unnamed_project_files(&machine, &targets);
    coverage::print(&report, &[targets, shared].concat(), &HashMap::new());
    Ok(if problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Returns the number of problems.
fn print(findings: &[Finding]) -> usize {
    for finding in findings {
        match finding {
            Finding::Fine(text) => say!("  ok       {text}"),
            Finding::Note(text) => say!("  note     {}", text.replace('\n', "\n           ")),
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
    if let Some(paused) = home.status().what_is_paused() {
        findings.push(Finding::Note(format!("paused: {paused}; \"shadowshield-mcp resume\" ends that")));
    }
    findings
}

fn check_hooks(hooks: Hooks) -> Finding {
    match hooks {
        Hooks::Absent => Finding::Note(format!(
            "no hooks, so the output of built-in tools is not shortened; to add them, {REINSTALL}"
        )),
        Hooks::Disabled(rule) => Finding::Note(format!("hooks: {rule}")),
        Hooks::MissingProgram(program) => problem(format!("hooks: {program} does not exist"), REINSTALL),
        Hooks::MissingEvents(events) => problem(format!("hooks: none for {}", events.join(", ")), REINSTALL),
        Hooks::Outdated => Finding::Note(format!("hooks: another version wrote them; to update them, {REINSTALL}")),
        Hooks::Current => Finding::Fine("hooks".into()),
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
    findings.extend(probe::in_parallel(servers, |server| check_server(target, server, timeout)).into_iter().flatten());
    findings
}

fn check_server(target: &Target, Server { name, label, state, .. }: &Server, timeout: Duration) -> Vec<Finding> {
    let note = |text: &str| vec![Finding::Note(format!("{label}: {text}"))];
    let command = match state {
        State::Own(command) | State::Wrapped(command) => command,
        State::Disabled => return note("disabled"),
        State::Left(rule @ SkipReason::Policy(_)) => return note(&rule.to_string()),
        State::Left(reason) => return note(&format!("not wrapped: {reason}")),
        State::Unwrapped { remote } => return note(if *remote { "remote, and not wrapped" } else { "not wrapped" }),
    };
    if command.project.as_ref().is_some_and(|project| !Path::new(project).is_dir()) {
        return note("not started, since its project folder is gone");
    }
    match probe::list_tools(command, timeout) {
        Ok(tools) => {
            let answers = Finding::Fine(format!("{label}: answers, with {}", counted(tools.len() as u64, "tool")));
            let advice = lazy::advice(target.client, name, &tools).filter(|_| matches!(state, State::Wrapped(_)));
            [answers].into_iter().chain(advice.map(Finding::Note)).collect()
        }
        Err(Failure::UnknownVariable(variable)) => {
            note(&format!("not started, since only the client knows {variable}"))
        }
        Err(Failure::NeedsSignIn) => {
            vec![problem(
                format!("{label}: it needs a sign-in"),
                format!("shadowshield-mcp login {}", install::shell_word(name)),
            )]
        }
        Err(Failure::Broken { what, fix }) => vec![problem(format!("{label}: {what}"), fix)],
    }
}
