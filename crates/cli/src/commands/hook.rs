//! `hook`: one event of a client's, from standard input.

use std::io::{self, Write};
use std::panic;
use std::process::ExitCode;

use anyhow::Context;
use jiff::Timestamp;
use shadowshield_adapters::hooks::{CLIENTS, Hook, OtherHooks};
use shadowshield_core::json;
use shadowshield_engine::{MAX_MESSAGE_BYTES, Profile, expand_command};
use shadowshield_install::{Machine, OtherHook, other_claude_code_hooks, other_copilot_hooks};

use super::with_engine;
use crate::input;

#[derive(clap::Args)]
pub struct Args {
    /// The client whose event it is
    #[arg(default_value = Profile::CLAUDE_CODE)]
    client: String,
}

/// Always succeeds: clients take other exit codes as a verdict on the call, and no output as "leave it".
pub fn run(Args { client }: Args) -> ExitCode {
    if let Ok(Err(error)) = panic::catch_unwind(|| answer(&client)) {
        let _ = writeln!(io::stderr(), "shadowshield: the hook changed nothing: {error:#}");
    }
    ExitCode::SUCCESS
}

fn answer(client: &str) -> anyhow::Result<()> {
    let (_, adapter) = CLIENTS.iter().find(|(name, _)| *name == client).context("that client has no hook")?;
    let other_hooks: OtherHooks = match client {
        "copilot" => |folder, tool| commands(|machine| other_copilot_hooks(machine, folder, Some(tool))),
        _ => |folder, tool| commands(|machine| other_claude_code_hooks(machine, folder, Some(tool))),
    };
    with_engine(|engine| {
        let input = input::read_text(None, MAX_MESSAGE_BYTES).and_then(|text| Ok(json::parse(&text)?));
        let input = input.inspect_err(|_| engine.lose_track())?;
        let hook = Hook { expand_command: expand_command(), other_hooks, ..Hook::new(engine, Timestamp::now()) };
        if let Some(output) = adapter(&hook, &input) {
            writeln!(io::stdout(), "{output}")?;
        }
        Ok(())
    })
}

fn commands(hooks_on: impl Fn(&Machine) -> Vec<OtherHook>) -> Vec<String> {
    let others = Machine::current().map(|machine| hooks_on(&machine)).unwrap_or_default();
    others.into_iter().map(|other| other.command).collect()
}
