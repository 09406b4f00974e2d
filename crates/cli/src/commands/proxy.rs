//! `proxy`: one server behind the engine, for as long as both it and the client are there.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::mpsc;
use std::{env, io};

use anyhow::Context;
use shadowshield_core::compress::Level;
use shadowshield_engine::{Overrides, Session, SessionOptions};

use super::with_engine;
use crate::child::{self, Server};
use crate::http;
use crate::relay::{Pipes, Relay};
use crate::supervise::{Event, supervise};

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

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (notify, events) = mpsc::channel();
    let on_signal = notify.clone();
    child::on_signal(move |signal| _ = on_signal.send(Event::Signal(signal)))?;

    with_engine(|engine| {
        let (server, pipes, guessed_name) = connect(&args)?;
        let options = SessionOptions {
            adopt_server_name: args.name.is_none(),
            server: args.name.unwrap_or(guessed_name),
            overrides: Overrides::level(args.level),
            remote: args.url.is_some(),
            ..SessionOptions::default()
        };
        let session = Arc::new(Session::new(Arc::clone(engine), options));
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
