//! Starts a server as its client would, and asks for its tools.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, PipeReader};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, thread};

use rayon::prelude::*;
use rmcp::model::{ClientConfig, ErrorData, Implementation, ProtocolVersion, Tool};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, ServiceError};
use shadowshield_install::{ServerCommand, mask_secrets};
use shadowshield_signin::NEEDED_KEY;
use tokio::process::{ChildStdin, ChildStdout};

use super::{REINSTALL, variables};
use crate::child::{SIGTERM, Server};

const LOG_LINES: usize = 8;
const LOG_LINE_CHARS: usize = 300;
/// Shorter values, such as `1` or `true`, are no secrets, and masking them would garble the log.
const SHORTEST_SECRET: usize = 6;
const GRACE: Duration = Duration::from_secs(2);
/// Servers are started a few at a time: some are heavy, and a long list would time itself out.
const AT_ONCE: usize = 4;

/// Why there is no list of tools.
pub enum Failure {
    /// The entry needs this variable, which has no value here.
    UnknownVariable(String),
    NeedsSignIn,
    Broken {
        what: String,
        fix: &'static str,
    },
}

/// What went wrong between the start of a server and its list.
enum SessionError {
    Exited,
    Silent,
    NeedsSignIn,
    HandshakeRefused(ErrorData),
    Refused(ErrorData),
    Other(String),
}

type Listed = Result<Vec<Tool>, SessionError>;

pub fn list_tools(command: &ServerCommand, timeout: Duration) -> Result<Vec<Tool>, Failure> {
    let command = variables::expand(command).map_err(Failure::UnknownVariable)?;
    let folder = folder(&command)?;
    let program = find(&command, 0, &folder)?;
    if let Some(original) = command.original {
        find(&command, original, &folder)?;
    }
    let attempt = |lifecycle| {
        let mut process = Command::new(&program);
        process.args(&command.words[1..]).envs(command.env.iter().cloned()).current_dir(&folder);
        run(process, lifecycle, timeout).map_err(|error| Failure::Broken { what: format!("{error:#}"), fix: REINSTALL })
    };
    // In this order, because some older servers exit when they are asked to describe themselves.
    let (mut listed, mut log) = attempt(ClientLifecycleMode::Initialize)?;
    if matches!(listed, Err(SessionError::HandshakeRefused(_))) {
        let stateless = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
        if let second @ (Ok(_) | Err(SessionError::NeedsSignIn), _) = attempt(stateless)? {
            (listed, log) = second;
        }
    }
    listed.map_err(|error| explain(error, &last_lines(&log), &command, timeout))
}

/// Applies `probe` to each item, and keeps their order.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], probe: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(AT_ONCE).build().expect("threads can be started");
    pool.install(|| items.par_iter().with_max_len(1).map(&probe).collect())
}

/// One life of the server: its list, and the lines of its log.
fn run(
    mut process: Command,
    lifecycle: ClientLifecycleMode,
    timeout: Duration,
) -> anyhow::Result<(Listed, Receiver<String>)> {
    let (log, stderr) = io::pipe()?;
    process.stderr(stderr);
    let (mut server, stdin, stdout) = Server::spawn(process)?;
    let log = lines(log);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listed = runtime.block_on(async {
        let pipes = (ChildStdout::from_std(stdout)?, ChildStdin::from_std(stdin)?);
        io::Result::Ok(tokio::time::timeout(timeout, ask(pipes, lifecycle)).await.unwrap_or(Err(SessionError::Silent)))
    })?;
    // This closes the server's input, which is how a client asks it to stop.
    runtime.shutdown_background();
    if server.wait(GRACE).is_none() {
        server.end(SIGTERM);
    }
    Ok((listed, log))
}

async fn ask(pipes: (ChildStdout, ChildStdin), lifecycle: ClientLifecycleMode) -> Listed {
    let needs_sign_in = |error: &ErrorData| error.data.as_ref().is_some_and(|data| data.get(NEEDED_KEY).is_some());
    let identity = Implementation::new("shadowshield-doctor", env!("CARGO_PKG_VERSION"));
    let config = ClientConfig::new(Default::default(), identity).with_protocol_version(ProtocolVersion::V_2025_11_25);
    let client = config.serve_with_lifecycle(pipes, lifecycle).await.map_err(|error| match error {
        ClientInitializeError::JsonRpcError(error) if needs_sign_in(&error) => SessionError::NeedsSignIn,
        ClientInitializeError::JsonRpcError(error) => SessionError::HandshakeRefused(error),
        ClientInitializeError::ConnectionClosed(_) | ClientInitializeError::TransportError { .. } => {
            SessionError::Exited
        }
        other => SessionError::Other(other.to_string()),
    })?;
    match client.peer_info() {
        // The proxy answers in the server's place, so that the client stays connected.
        Some(server) if server.meta.as_ref().is_some_and(|meta| meta.contains_key(NEEDED_KEY)) => {
            Err(SessionError::NeedsSignIn)
        }
        Some(server) if server.capabilities.tools.is_none() => Ok(Vec::new()),
        _ => client.list_all_tools().await.map_err(|error| match error {
            ServiceError::McpError(error) if needs_sign_in(&error) => SessionError::NeedsSignIn,
            ServiceError::McpError(error) => SessionError::Refused(error),
            ServiceError::TransportClosed | ServiceError::TransportSend(_) => SessionError::Exited,
            other => SessionError::Other(other.to_string()),
        }),
    }
}

fn folder(command: &ServerCommand) -> Result<PathBuf, Failure> {
    let project = command.project.as_ref().map_or_else(|| env::current_dir().unwrap_or_default(), PathBuf::from);
    let folder = project.join(command.cwd.as_deref().unwrap_or_default());
    let what = format!("its working folder {} does not exist", folder.display());
    if folder.is_dir() { Ok(folder) } else { Err(Failure::Broken { what, fix: "correct \"cwd\" in the entry" }) }
}

fn find(command: &ServerCommand, index: usize, folder: &Path) -> Result<PathBuf, Failure> {
    let own_path = command.env.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH")).map(|(_, path)| path.into());
    let program = &command.words[index];
    which::which_in(program, own_path.or_else(|| env::var_os("PATH")), folder).map_err(|_| Failure::Broken {
        what: format!("{program} was not found, or is not executable"),
        fix: if index == 0 && program != "npx" { REINSTALL } else { "install it, or give its full path in the entry" },
    })
}

fn explain(error: SessionError, log: &str, command: &ServerCommand, timeout: Duration) -> Failure {
    let check = "correct the server's command, arguments or \"env\" in the entry";
    let (what, fix) = match error {
        SessionError::NeedsSignIn => return Failure::NeedsSignIn,
        SessionError::Exited => ("it exited without answering".to_owned(), check),
        SessionError::HandshakeRefused(error) | SessionError::Refused(error) => {
            (format!("it answered with an error: {}", error.message), check)
        }
        SessionError::Other(cause) => (format!("its answer is not valid MCP: {cause}"), check),
        SessionError::Silent => (
            format!("no answer in {} s", timeout.as_secs()),
            "check that the command starts an MCP server on stdio; if it is still downloading, raise --timeout",
        ),
    };
    // A server may echo a key with nothing round it to show what it is.
    let shown = mask_secrets(&command.words.join(" "));
    let in_words = command.words.iter().map(String::as_str).filter(|word| !shown.contains(word));
    let in_env = command.env.iter().flat_map(|(_, value)| [value.as_str(), value.trim_start_matches("Bearer ")]);
    let secrets = in_env.chain(in_words).filter(|value| value.len() >= SHORTEST_SECRET);
    let masked = mask_secrets(&secrets.fold(what + log, |text, secret| text.replace(secret, "***")));
    let lines: Vec<String> = masked.lines().map(|line| line.chars().take(LOG_LINE_CHARS).collect()).collect();
    Failure::Broken { what: lines.join("\n"), fix }
}

fn lines(pipe: PipeReader) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut lines = BufReader::new(pipe).split(b'\n').map_while(Result::ok);
        lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
    });
    receiver
}

/// Waits a little for the log to end, which it does when the server has stopped.
fn last_lines(log: &Receiver<String>) -> String {
    let (deadline, mut last) = (Instant::now() + GRACE, VecDeque::new());
    while let Some(Ok(line)) = deadline.checked_duration_since(Instant::now()).map(|left| log.recv_timeout(left)) {
        // Blank lines and stack frames would crowd out the message.
        if !line.trim().is_empty() && !line.starts_with("    at ") {
            last.push_back(format!("\n{}", line.trim_end()));
            last.drain(..last.len().saturating_sub(LOG_LINES));
        }
    }
    last.into_iter().collect()
}
