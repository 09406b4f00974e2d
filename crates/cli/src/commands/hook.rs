//! `hook`: one event of a client's, from standard input.

use std::io::{self, Write};
use std::panic;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use jiff::Timestamp;
use shadowshield_adapters::hooks::{CLIENTS, Hook};
use shadowshield_core::json;
use shadowshield_engine::{MAX_MESSAGE_BYTES, Profile, expand_command};
use shadowshield_install::{Machine, other_hooks};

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
    let other_hooks = &|folder: &Path, tool: &str| {
        let others = Machine::current().map(|machine| other_hooks(&machine, client, folder, Some(tool)));
        others.into_iter().flatten().map(|other| other.command).collect()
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
