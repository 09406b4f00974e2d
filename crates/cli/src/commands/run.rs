//! `run`: a command's output, shortened once it has ended.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use shadowshield_core::compress::Level;
use shadowshield_engine::{MAX_MESSAGE_BYTES, Origin, Overrides, expand_command, now};

use super::{COMMAND_LINE, with_engine};
use crate::child;

/// What a shell answers when it cannot find a command.
const NOT_STARTED: u8 = 127;
/// A command can leave a daemon behind that holds the pipe open, so its own end has to be looked for.
const TICK: Duration = Duration::from_millis(100);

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

enum Event {
    Output(Vec<u8>),
    OutputEnded,
    Signal(i32),
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (program, arguments) = args.command.split_first().context("give a command after --")?;
    let create = |path: &Path| File::create(path).with_context(|| format!("cannot write {}", path.display()));
    let mut saved = args.save.as_deref().map(create).transpose()?;

    // One pipe for both streams keeps their lines in order.
    let (reader, writer) = io::pipe()?;
    let mut command = child::command(program);
    command.args(arguments).stdout(writer.try_clone()?).stderr(writer);
    let events = watch(reader)?;
    let mut process = match command.spawn() {
        Ok(process) => process,
        Err(error) => {
            eprintln!("shadowshield: {}: {error}", child::cannot_start(&command));
            return Ok(ExitCode::from(NOT_STARTED));
        }
    };
    drop(command);

    // The exit code is the command's, even if nobody reads the output.
    let print = |bytes: &[u8]| _ = io::stdout().write_all(bytes).and_then(|()| io::stdout().flush());
    let (mut output, mut streams, mut ended) = (Vec::new(), false, false);
    let status = loop {
        match events.recv_timeout(if ended { Duration::from_millis(2) } else { TICK }) {
            Ok(Event::Output(piece)) => {
                if let Some(Err(error)) = saved.as_mut().map(|file| file.write_all(&piece)) {
                    eprintln!("shadowshield: the output is not being saved, so it passes unchanged: {error}");
                    (saved, streams) = (None, true);
                }
                output.extend(piece);
                streams |= output.len() > MAX_MESSAGE_BYTES;
                if streams {
                    print(&std::mem::take(&mut output));
                }
            }
            Ok(Event::OutputEnded) => ended = true,
            Ok(Event::Signal(signal)) => child::forward(&mut process, signal),
            Err(_) => {
                if let Some(status) = process.try_wait()? {
                    break status;
                }
            }
        }
    };

    let command_line = args.command.join(" ".as_ref());
    let tool = Path::new(program).file_name().unwrap_or_default().to_string_lossy();
    with_engine(|engine| {
        let (overrides, origin) = (Overrides::level(args.level), Origin::new(COMMAND_LINE, "run", &tool));
        let shorten = |text| {
            engine.shorten_command_output(
                &command_line.to_string_lossy(),
                text,
                expand_command(),
                &overrides,
                &origin,
                now(),
            )
        };
        match str::from_utf8(&output).ok().and_then(shorten) {
            Some(shortened) => print((shortened + "\n").as_bytes()),
            None => print(&output),
        }
        Ok(())
    })
    .unwrap_or_else(|_| print(&output));
    Ok(child::exit_code(status))
}

fn watch(mut output: impl Read + Send + 'static) -> io::Result<Receiver<Event>> {
    let (notify, events) = mpsc::sync_channel(16);
    let on_signal = notify.clone();
    child::on_signal(move |signal| _ = on_signal.send(Event::Signal(signal)))?;
    thread::Builder::new().spawn(move || {
        let mut piece = vec![0; 64 << 10];
        while let Ok(length @ 1..) = output.read(&mut piece) {
            let _ = notify.send(Event::Output(piece[..length].to_vec()));
        }
        let _ = notify.send(Event::OutputEnded);
    })?;
    Ok(events)
}
