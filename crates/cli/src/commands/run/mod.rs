//! `run`: a command's output, shortened once it has ended.

mod capture;
#[cfg(unix)]
mod signals;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use capture::Capture;
use jiff::Timestamp;
use shadowshield_adapters::command;
use shadowshield_core::compress::Level;
use shadowshield_engine::{MAX_MESSAGE_BYTES, Overrides, expand_command};

use super::with_engine;
use crate::child;

/// What a shell answers when it cannot find a command.
const NOT_STARTED: u8 = 127;

#[derive(clap::Args)]
pub struct Args {
    /// Also write the full output to this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// off, lossless, balanced or aggressive [default: from the settings]
    #[arg(long)]
    level: Option<Level>,
    /// The command and its arguments
    #[arg(trailing_var_arg = true, required = true)]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (program, arguments) = args.command.split_first().context("give a command after --")?;
    let create = |path: &Path| File::create(path).with_context(|| format!("cannot write {}", path.display()));
    let mut saved = args.save.as_deref().map(create).transpose()?;

    let mut command = child::command(program);
    command.args(arguments);
    let cannot_start = child::cannot_start(&command);
    let capture = match Capture::start(command) {
        Ok(capture) => capture,
        Err(error) => {
            eprintln!("shadowshield: {cannot_start}: {error}");
            return Ok(ExitCode::from(NOT_STARTED));
        }
    };

    // The exit code is the command's, even if nobody reads the output.
    let print = |bytes: &[u8]| _ = io::stdout().write_all(bytes).and_then(|()| io::stdout().flush());
    let (mut output, mut streams) = (Vec::new(), stdout_is_saved());
    let status = capture.read_to_end(|piece| {
        if let Some(Err(error)) = saved.as_mut().map(|file| file.write_all(piece)) {
            eprintln!("shadowshield: the output is not being saved, so it passes unchanged: {error}");
            (saved, streams) = (None, true);
        }
        output.extend(piece);
        streams |= output.len() > MAX_MESSAGE_BYTES;
        if streams {
            print(&std::mem::take(&mut output));
        }
    })?;
    if streams {
        return Ok(child::exit_with(child::exit_code(status)));
    }

    let words: Vec<_> = args.command.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    with_engine(|engine| {
        let shorten = |text| {
            command::shorten(engine, &words, text, Overrides::level(args.level), expand_command(), Timestamp::now())
        };
        match str::from_utf8(&output).ok().and_then(shorten) {
            Some(shortened) => print((shortened + "\n").as_bytes()),
            None => print(&output),
        }
        Ok(())
    })
    .unwrap_or_else(|_| print(&output));
    Ok(child::exit_with(child::exit_code(status)))
}

/// Whether stdout alone goes to a file, which a program will read. Claude Code sends both streams to one file.
fn stdout_is_saved() -> bool {
    let (Ok(stdout), stderr) = (same_file::Handle::stdout(), same_file::Handle::stderr()) else { return false };
    stdout.as_file().metadata().is_ok_and(|file| file.is_file()) && stderr.is_ok_and(|stderr| stderr != stdout)
}
