//! `proxy`: one server behind the engine, for as long as both it and the client are there.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc;
use std::{env, io};

use anyhow::Context;
use shadowshield_adapters::mcp::{Session, SessionOptions};
use shadowshield_core::compress::Level;
use shadowshield_engine::{Home, Overrides};

use super::with_engine;
use crate::child::{self, Server};
use crate::http::{self, Address, Transport};
use crate::memory;
use crate::relay::{Pipes, Relay};
use crate::supervise::{Event, supervise};
use crate::variables::required;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("remote").conflicts_with("command")))]
pub struct Args {
    /// The server's name in the settings and the savings [default: the name that it gives itself]
    #[arg(long, allow_hyphen_values = true)]
    name: Option<String>,
    /// off, lossless, balanced or aggressive [default: from the settings]
    #[arg(long)]
    level: Option<Level>,
    /// A remote server, in place of a command
    #[arg(long, group = "remote")]
    url: Option<String>,
    /// The same, with the URL in an environment variable
    #[arg(long, value_name = "VARIABLE", group = "remote")]
    url_env: Option<String>,
    /// The remote server's transport [default: http, and then sse]
    #[arg(long, requires = "remote", conflicts_with = "command")]
    transport: Option<Transport>,
    /// Send a header whose value is in an environment variable
    #[arg(long, value_name = "HEADER=VARIABLE", requires = "remote", conflicts_with = "command")]
    header_env: Vec<String>,
    /// The same, but only if the variable has a value
    #[arg(long, value_name = "HEADER=VARIABLE", requires = "remote", conflicts_with = "command")]
    optional_header_env: Vec<String>,
    /// Send the bearer token in an environment variable
    #[arg(long, value_name = "VARIABLE", requires = "remote", conflicts_with = "command")]
    bearer_env: Option<String>,
    /// The server's command and its arguments
    #[arg(trailing_var_arg = true, required_unless_present = "remote")]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    memory::return_large_blocks();
    let (notify, events) = mpsc::channel();
    let on_signal = notify.clone();
    child::on_signal(move |signal| _ = on_signal.send(Event::Signal(signal)))?;

    with_engine(|engine| {
        let (server, pipes, guessed_name) = connect(&args, engine.home())?;
        let options = SessionOptions {
            adopt_server_name: args.name.is_none(),
            server: args.name.unwrap_or(guessed_name),
            overrides: Overrides::level(args.level),
            remote: server.is_none(),
            ..SessionOptions::default()
        };
        let session = Session::new(engine.clone(), options);
        let on_close = move |side| _ = notify.send(Event::Closed(side));
        memory::release_start_up_pages();
        let relay = Relay::start(session, Box::new(io::stdout()), pipes, on_close)?;
        relay.read_client(io::stdin())?;
        Ok(supervise(server, &relay, &events))
    })
    .map(child::exit_with)
}

fn connect(args: &Args, home: &Home) -> anyhow::Result<(Option<Server>, Pipes, String)> {
    if let Some(address) = address(args)? {
        let pipes = http::connect(&address, args.name.as_deref(), home)?;
        let host = url::Url::parse(address.url.trim())?.host_str().unwrap_or_default().to_owned();
        return Ok((None, pipes, host));
    }
    let (program, arguments) = args.command.split_first().context("give a command after --")?;
    let mut command = child::command(program);
    command.args(arguments);
    let (server, pipes) = Server::start(command)?;
    Ok((Some(server), pipes, Path::new(program).file_stem().unwrap_or_default().to_string_lossy().into_owned()))
}

fn address(args: &Args) -> anyhow::Result<Option<Address>> {
    let from_variable =
        args.url_env.as_deref().map(|variable| required(variable, "--url-env", "the URL")).transpose()?;
    let Some(url) = args.url.clone().or(from_variable) else { return Ok(None) };
    let mut headers = Vec::new();
    for flag in &args.header_env {
        let (name, variable) = flag.split_once('=').context("--header-env takes HEADER=VARIABLE")?;
        headers.push((name.into(), required(variable, "--header-env", &format!("the header {name}"))?));
    }
    for flag in &args.optional_header_env {
        let (name, variable) = flag.split_once('=').context("--optional-header-env takes HEADER=VARIABLE")?;
        if let Some(value) = env::var(variable).ok().filter(|value| !value.trim().is_empty()) {
            headers.retain(|(earlier, _): &(String, _)| !earlier.eq_ignore_ascii_case(name));
            headers.push((name.into(), value));
        }
    }
    if let Some(variable) = &args.bearer_env {
        let token = required(variable, "--bearer-env", "the bearer token")?;
        headers.retain(|(earlier, _)| !earlier.eq_ignore_ascii_case("authorization"));
        headers.push(("Authorization".into(), format!("Bearer {}", token.trim())));
    }
    Ok(Some(Address { url, headers, transport: args.transport }))
}
