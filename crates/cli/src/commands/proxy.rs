//! `proxy`: one server behind the engine, for as long as both it and the client are there.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, io};

use anyhow::Context;
use shadowshield_core::compress::Level;
use shadowshield_shield::{Overrides, Session, SessionOptions};

use super::with_shield;
use crate::child::{self, SIGTERM, Server};
use crate::http;
use crate::relay::{Closed, Pipes, Relay};

/// How long a server may go on after the client has closed, and how long if it still owes an answer.
const GRACE: Duration = Duration::from_secs(2);
const GRACE_FOR_ANSWERS: Duration = Duration::from_secs(5);
/// How long a client may take to read an ended server's last lines.
const GRACE_FOR_READING: Duration = Duration::from_secs(10);
/// A server's children can hold its pipe open, so its own end has to be looked for.
const TICK: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Args {
    /// The server's name in the settings and the savings [default: the name that it gives itself]
    #[arg(long, allow_hyphen_values = true)]
    name: Option<String>,
    /// off, lossless, balanced or aggressive [default: from the settings]
    #[arg(long)]
    level: Option<Level>,
    /// A Streamable HTTP server, in place of a command
    #[arg(long, conflicts_with = "command")]
    url: Option<String>,
    /// Send a header whose value is in an environment variable
    #[arg(long, value_name = "HEADER=VARIABLE", requires = "url", conflicts_with = "command")]
    header_env: Vec<String>,
    /// The server's command and its arguments
    #[arg(trailing_var_arg = true, required_unless_present = "url")]
    command: Vec<OsString>,
}

enum Event {
    Closed(Closed),
    Signal(i32),
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (notify, events) = mpsc::channel();
    let on_signal = notify.clone();
    child::on_signal(move |signal| _ = on_signal.send(Event::Signal(signal)))?;

    with_shield(|shield| {
        let (server, pipes, guessed_name) = connect(&args)?;
        let options = SessionOptions {
            adopt_server_name: args.name.is_none(),
            server: args.name.unwrap_or(guessed_name),
            overrides: Overrides::level(args.level),
            remote: args.url.is_some(),
            ..SessionOptions::default()
        };
        let session = Arc::new(Session::new(Arc::clone(shield), options));
        let client = Pipes { reader: Box::new(io::stdin()), writer: Box::new(io::stdout()) };
        let relay =
            Relay::start(Arc::clone(&session), client, pipes, move |side| _ = notify.send(Event::Closed(side)))?;
        Ok(supervise(server, &session, &relay, &events))
    })
}

fn connect(args: &Args) -> anyhow::Result<(Option<Server>, Pipes, String)> {
    if let Some(url) = &args.url {
        let headers = args.header_env.iter().map(|flag| header(flag)).collect::<anyhow::Result<_>>()?;
        let (writer, reader) = http::connect(url, headers)?;
        let host = url::Url::parse(url)?.host_str().unwrap_or_default().to_owned();
        return Ok((None, Pipes { reader, writer }, host));
    }
    let (program, arguments) = args.command.split_first().context("give a command after --")?;
    let mut command = child::command(program);
    command.args(arguments);
    let (server, pipes) = Server::start(command)?;
    Ok((Some(server), pipes, Path::new(program).file_stem().unwrap_or_default().to_string_lossy().into_owned()))
}

/// No error repeats the flag's value, which may be a secret given by mistake.
fn header(flag: &str) -> anyhow::Result<(String, String)> {
    let (name, variable) = flag.split_once('=').context("--header-env takes HEADER=VARIABLE")?;
    let is_name = variable.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
    let value = env::var(variable).ok().with_context(|| {
        let variable = if is_name { variable } else { "that --header-env names" };
        format!("the variable {variable} is not set, so there is no value for the header {name}")
    })?;
    Ok((name.into(), value))
}

/// Waits for either side to end, then ends the other.
fn supervise(mut server: Option<Server>, session: &Session, relay: &Relay, events: &Receiver<Event>) -> ExitCode {
    let (mut client_closed, mut delivered, mut signal) = (None, false, None);
    while !delivered && signal.is_none() {
        match events.recv_timeout(TICK) {
            Ok(Event::Closed(Closed::Client)) => _ = client_closed.get_or_insert_with(Instant::now),
            Ok(Event::Closed(Closed::Server)) => delivered = true,
            Ok(Event::Signal(number)) => signal = Some(number),
            Err(_) => {
                let grace = if session.is_waiting() || server.is_none() { GRACE_FOR_ANSWERS } else { GRACE };
                let exited = server.as_mut().is_some_and(|server| server.wait(Duration::ZERO).is_some());
                if exited || client_closed.is_some_and(|time| time.elapsed() > grace) {
                    break;
                }
            }
        }
    }
    let Some(mut server) = server else {
        return signal.map_or(ExitCode::SUCCESS, |signal| ExitCode::from(128 + signal as u8));
    };
    if delivered {
        server.wait(GRACE);
    }
    let status = server.end(signal.unwrap_or(SIGTERM));

    let deadline = Instant::now() + if signal.is_some() { TICK } else { GRACE_FOR_READING };
    while !delivered && Instant::now() < deadline {
        delivered = match events.recv_timeout(TICK) {
            Ok(Event::Closed(side)) => side == Closed::Server,
            Ok(Event::Signal(_)) => true,
            Err(_) => !relay.is_delivering(),
        };
    }
    status.map_or(ExitCode::FAILURE, child::exit_code)
}
