use std::io::{self, Write};
use std::panic;
use std::process::ExitCode;

use shadowshield_core::json;
use shadowshield_engine::{MAX_MESSAGE_BYTES, hook, now};

use super::with_engine;
use crate::input;

/// Always succeeds: Claude Code takes other exit codes as a verdict on the call, and no output as "leave it".
pub fn run() -> ExitCode {
    if let Ok(Err(error)) = panic::catch_unwind(answer) {
        let _ = writeln!(io::stderr(), "shadowshield: the hook changed nothing: {error:#}");
    }
    ExitCode::SUCCESS
}

fn answer() -> anyhow::Result<()> {
    with_engine(|engine| {
        let input = input::read_text(None, MAX_MESSAGE_BYTES).and_then(|text| Ok(json::parse(&text)?));
        let input = input.inspect_err(|_| hook::unreadable(engine))?;
        if let Some(output) = hook::answer(engine, &input, now()) {
            writeln!(io::stdout(), "{output}")?;
        }
        Ok(())
    })
}
