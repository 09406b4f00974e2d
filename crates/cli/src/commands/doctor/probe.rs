//! Starts a server as its client would, and asks for its tools.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde_json::{Value, json};
use shadowshield_install::ServerCommand;

use crate::child::{SIGTERM, Server};
use crate::raw::METHOD_NOT_FOUND;
use crate::relay::Pipes;

const LOG_LINES: usize = 8;
const LOG_LINE_CHARS: usize = 300;
/// Shorter values, such as `1` or `true`, are no secrets, and masking them would garble the log.
const SHORTEST_SECRET: usize = 6;
const GRACE: Duration = Duration::from_secs(2);

pub struct Failure {
    pub what: String,
    pub fix: String,
}

enum Fault {
    Exited,
    Silent,
    Refused(Value),
}

/// The number of tools on the first page of the server's list.
pub fn tools(start: &ServerCommand, timeout: Duration) -> Result<usize, Failure> {
    let folder = folder(start)?;
    let program = find(start, 0, &folder)?;
    if let Some(original) = start.original {
        find(start, original, &folder)?;
    }
    let mut command = Command::new(program);
    command.args(&start.words[1..]).envs(start.env.iter().cloned()).current_dir(folder);
    let (mut server, pipes, log) =
        launch(command).map_err(|error| Failure { what: format!("{error:#}"), fix: super::REINSTALL.into() })?;

    let deadline = Instant::now() + timeout;
    let answer = Session { input: pipes.writer, output: lines(pipes.reader), deadline, asked: 0 }.count_tools();
    // The session has closed the server's input, which is how a client asks it to stop.
    if server.wait(GRACE).is_none() {
        server.end(SIGTERM);
    }
    answer.map_err(|fault| explain(fault, &last_lines(&log), start, timeout))
}

fn launch(mut command: Command) -> anyhow::Result<(Server, Pipes, Receiver<String>)> {
    let (log, stderr) = std::io::pipe()?;
    command.stderr(stderr);
    let (server, pipes) = Server::start(command)?;
    Ok((server, pipes, lines(log)))
}

fn folder(start: &ServerCommand) -> Result<PathBuf, Failure> {
    let project = start.project.as_ref().map_or_else(|| env::current_dir().unwrap_or_default(), PathBuf::from);
    let folder = project.join(start.cwd.as_deref().unwrap_or_default());
    let what = format!("its working folder {} does not exist", folder.display());
    if folder.is_dir() { Ok(folder) } else { Err(Failure { what, fix: "correct \"cwd\" in the entry".into() }) }
}

fn find(start: &ServerCommand, index: usize, folder: &Path) -> Result<PathBuf, Failure> {
    let own_path = start.env.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH")).map(|(_, path)| path.into());
    let program = &start.words[index];
    which::which_in(program, own_path.or_else(|| env::var_os("PATH")), folder).map_err(|_| Failure {
        what: format!("{program} was not found, or is not executable"),
        fix: if index == 0 && program != "npx" {
            super::REINSTALL
        } else {
            "install it, or give its full path in the entry"
        }
        .into(),
    })
}

fn explain(fault: Fault, log: &str, start: &ServerCommand, timeout: Duration) -> Failure {
    let check = "correct the server's command, arguments or \"env\" in the entry";
    let (what, fix) = match fault {
        Fault::Exited => ("it exited without answering".to_owned(), check),
        Fault::Refused(error) => {
            (format!("it answered with an error: {}", error["message"].as_str().unwrap_or("?")), check)
        }
        Fault::Silent => (
            format!("no answer in {} s", timeout.as_secs()),
            "check that the command starts an MCP server on stdio; if it is still downloading, raise --timeout",
        ),
    };
    let secrets = start.env.iter().map(|(_, value)| value).filter(|value| value.len() >= SHORTEST_SECRET);
    let masked = secrets.fold(what + log, |text, secret| text.replace(secret, "***"));
    let lines: Vec<String> = masked.lines().map(|line| line.chars().take(LOG_LINE_CHARS).collect()).collect();
    Failure { what: lines.join("\n"), fix: fix.into() }
}

fn lines(pipe: impl Read + Send + 'static) -> Receiver<String> {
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

struct Session {
    input: Box<dyn Write + Send>,
    output: Receiver<String>,
    deadline: Instant,
    asked: u32,
}

impl Session {
    fn count_tools(&mut self) -> Result<usize, Fault> {
        let client = json!({ "name": "shadowshield-doctor", "version": env!("CARGO_PKG_VERSION") });
        let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        let listed = match self.ask("initialize", hello) {
            Ok(result) if result["capabilities"]["tools"].is_null() => return Ok(0),
            Ok(_) => {
                self.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
                self.ask("tools/list", json!({}))?
            }
            // A server of the stateless revision has no handshake.
            Err(Fault::Refused(first)) => {
                let meta = json!({
                    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                    "io.modelcontextprotocol/clientCapabilities": {},
                    "io.modelcontextprotocol/clientInfo": client,
                });
                let listed = self.ask("tools/list", json!({ "_meta": meta }));
                listed
                    .map_err(|second| if first["code"] == METHOD_NOT_FOUND { second } else { Fault::Refused(first) })?
            }
            Err(fault) => return Err(fault),
        };
        Ok(listed["tools"].as_array().map_or(0, Vec::len))
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value, Fault> {
        self.asked += 1;
        self.send(&json!({ "jsonrpc": "2.0", "id": self.asked, "method": method, "params": params }));
        loop {
            let left = self.deadline.checked_duration_since(Instant::now()).ok_or(Fault::Silent)?;
            let line = self.output.recv_timeout(left).map_err(|error| match error {
                RecvTimeoutError::Timeout => Fault::Silent,
                RecvTimeoutError::Disconnected => Fault::Exited,
            })?;
            let mut message: Value = serde_json::from_str(&line).unwrap_or_default();
            if message["id"] == self.asked && message["method"].is_null() {
                let error = message["error"].take();
                return if error.is_null() { Ok(message["result"].take()) } else { Err(Fault::Refused(error)) };
            }
        }
    }

    /// A server that has exited shows as the end of its output.
    fn send(&mut self, message: &Value) {
        let _ = self.input.write_all(format!("{message}\n").as_bytes());
    }
}
