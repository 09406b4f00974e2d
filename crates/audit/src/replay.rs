//! The forecast: a conversation's results go through the real engine again, in memory, the way its client would
//! have handed them over.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use shadowshield_adapters::hooks::{Hook, claude_code};
use shadowshield_core::json::{self, Value};
use shadowshield_engine::{Call, Conversation, Engine, InMemory, Origin, Settings, Text};
use shadowshield_ledger::Mechanism;

use crate::transcript::{Client, Key, Tool, ToolResult};

/// After this many bytes of results the engine is replaced, since it keeps their originals. No context is as long.
const ENGINE_BYTES: usize = 16 << 20;
const EXPAND_COMMAND: &str = "~/.shadowshield/bin/shadowshield-mcp expand";

pub struct Replay<'a> {
    client: Client,
    settings: &'a Arc<Settings>,
    transcript: &'a Path,
    host: InMemory,
    engine: Arc<Engine>,
    bytes: usize,
    agent: Option<Key>,
    now: Timestamp,
    resets: u64,
    prompts: u64,
}

/// What the model would have got in place of a result.
pub struct Shortened {
    pub text: String,
    pub saved: i64,
}

impl<'a> Replay<'a> {
    pub fn new(client: Client, settings: &'a Arc<Settings>, transcript: &'a Path) -> Self {
        let host = InMemory::new(settings.clone());
        let (engine, (bytes, agent, now, resets, prompts)) = (Engine::new(host.clone()), Default::default());
        Self { client, settings, transcript, host, engine, bytes, agent, now, resets, prompts }
    }

    /// Says whose the next records are, and when they were written.
    pub fn speak_as(&mut self, agent: Option<Key>, time: Option<Timestamp>) {
        (self.agent, self.now) = (agent, time.unwrap_or_default());
    }

    pub fn prompt(&mut self) {
        self.prompts += 1;
    }

    pub fn reset(&mut self) {
        self.resets += 1;
    }

    /// `None` for a result that would have passed as it came, or that ShadowShield cannot reach in this client.
    pub fn result(&mut self, folder: &str, tool: &Tool, arguments: &str, result: &ToolResult) -> Option<Shortened> {
        self.bytes += result.text.len();
        if self.bytes > ENGINE_BYTES {
            *self = Self { agent: self.agent, now: self.now, ..Self::new(self.client, self.settings, self.transcript) };
        }
        match self.client {
            Client::ClaudeCode => self.claude_code_hook(folder, tool, arguments, result),
            _ => self.proxy(folder, tool.server.as_ref().filter(|_| !result.failed)?, tool, arguments, &result.text),
        }
        let record = self.host.take_records().pop().filter(|record| record.event.mechanism != Mechanism::Untouched)?;
        Some(Shortened { text: record.after.clone()?, saved: record.count().saved() })
    }

    fn proxy(&self, folder: &str, server: &str, tool: &Tool, arguments: &str, text: &str) {
        let (client, wrapper) = match self.client {
            Client::Codex => {
                ("codex-mcp-client", text.split_once("\nOutput:\n").filter(|_| text.starts_with("Wall time: ")))
            }
            Client::Gemini => {
                ("gemini-cli-mcp-client", text.split_once('\n').filter(|(tag, _)| *tag == "<untrusted_context>"))
            }
            _ => ("copilot-cli", None),
        };
        let text = wrapper.map_or(text, |(_, inside)| inside.trim_end_matches("\n</untrusted_context>"));
        let origin =
            Origin { folder: folder.into(), client: client.into(), server: server.into(), tool: tool.name.clone() };
        let mut call = Call::new(origin);
        call.arguments = json::parse(arguments).unwrap_or_default();
        // Only the calls that a model made itself are in a transcript, not those of its scripts.
        call.profile = call.profile.for_call(&Value::object([("callId", "call".into())]));
        // Only Codex tells a server which conversation a call is from.
        call.conversation = (self.client == Client::Codex).then(|| Conversation::new(&self.resets.to_string()));
        self.engine.process(call, &Text::new([text]), self.now);
    }

    fn claude_code_hook(&self, folder: &str, tool: &Tool, arguments: &str, result: &ToolResult) {
        let name = tool.server.as_ref().map_or(tool.name.clone(), |server| format!("mcp__{server}__{}", tool.name));
        let arguments = json::parse(arguments).unwrap_or_default();
        let mut input = Value::object([
            ("hook_event_name", if result.failed { "PostToolUseFailure" } else { "PostToolUse" }.into()),
            ("session_id", self.resets.to_string().into()),
            ("prompt_id", self.prompts.to_string().into()),
            ("cwd", folder.into()),
            ("tool_name", name.into()),
            ("tool_response", self.tool_response(tool, &arguments, result)),
            ("tool_input", arguments),
        ]);
        if let Some(agent) = self.agent {
            input.set("agent_id", agent.to_string().into());
        }
        claude_code::answer(&Hook { expand_command: EXPAND_COMMAND, ..Hook::new(&self.engine, self.now) }, &input);
    }

    /// A result as Claude Code gives it to a hook. Subagents' transcripts often keep only its text.
    fn tool_response(&self, tool: &Tool, arguments: &Value, result: &ToolResult) -> Value {
        let text = || Value::from(&*result.text);
        let recorded = || json::parse(result.response).ok().filter(|response| !response.members().is_empty());
        match &*tool.name {
            _ if tool.server.is_some() => {
                Value::Array(vec![Value::object([("type", "text".into()), ("text", text())])])
            }
            "Bash" | "PowerShell" => {
                let mut response = recorded().unwrap_or_else(|| Value::object([("stdout", text())]));
                let spilled = response.text("persistedOutputPath").and_then(|path| self.spilled_file(path));
                if let Some(whole) = spilled.and_then(|path| fs::read_to_string(path).ok()) {
                    response = Value::object([("stdout", whole.into())]);
                }
                response
            }
            "Grep" => recorded().unwrap_or_else(|| {
                Value::object([
                    ("mode", arguments.get("output_mode").cloned().unwrap_or_default()),
                    ("content", text()),
                ])
            }),
            "Read" => recorded().or_else(|| file_read(arguments, &result.text)).unwrap_or_default(),
            _ => Value::Object(Vec::new()),
        }
    }

    /// Where the client saved an output that was over its cap. Only the transcript's own folder is looked in.
    fn spilled_file(&self, recorded: &str) -> Option<PathBuf> {
        let session = self
            .transcript
            .parent()?
            .parent()
            .filter(|_| self.transcript.parent().is_some_and(|it| it.ends_with("subagents")));
        let session = session.map_or_else(|| self.transcript.with_extension(""), Path::to_owned);
        let path = session.join("tool-results").join(recorded.rsplit(['/', '\\']).next()?);
        path.metadata().is_ok_and(|file| file.is_file() && file.len() <= ENGINE_BYTES as u64).then_some(path)
    }
}

/// The response of `Read`, from the numbered lines that the model got.
fn file_read(arguments: &Value, text: &str) -> Option<Value> {
    let numbered = |line| {
        let (number, line) = str::split_once(line, ['\t', '→'])?;
        Some((number.trim_start().parse::<usize>().ok()?, line))
    };
    let (numbers, lines): (Vec<_>, Vec<_>) = text.split('\n').map_while(numbered).unzip();
    let number = |count: usize| json::parse(&count.to_string()).unwrap_or_default();
    let file = Value::object([
        ("filePath", arguments.get("file_path").cloned().unwrap_or_default()),
        ("content", lines.join("\n").into()),
        ("numLines", number(lines.len())),
        ("startLine", number(*numbers.first()?)),
        ("totalLines", number(*numbers.last()?)),
    ]);
    Some(Value::object([("type", "text".into()), ("file", file)]))
}
