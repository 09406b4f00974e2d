//! The forecast: a conversation's results go through the real engine again, in memory, the way its client would
//! have handed them over.

mod claude_code;
mod speaker;

use std::path::Path;
use std::sync::Arc;

use shadowshield_adapters::hooks::{self, Hook};
use shadowshield_core::json::{self, Value};
use shadowshield_engine::{Call, Conversation, Engine, Exchange, InMemory, Origin, Profile, Settings, Text};
use shadowshield_ledger::Mechanism;
pub use speaker::Speaker;

use crate::transcript::{Client, Tool, ToolResult};

/// After this many bytes of results the engine is replaced, since it keeps their originals. No context is as long.
const ENGINE_BYTES: usize = 16 << 20;
const EXPAND_COMMAND: &str = "~/.shadowshield/bin/shadowshield-mcp expand";

/// The replay of one transcript.
pub struct Replay<'a> {
    client: Client,
    settings: &'a Arc<Settings>,
    transcript: &'a Path,
    host: InMemory,
    engine: Arc<Engine>,
    bytes: usize,
}

/// A call with its result.
struct Finished<'a> {
    folder: &'a str,
    tool: &'a Tool,
    arguments: Value,
    result: &'a ToolResult<'a>,
}

/// What the model would have got in place of a result.
pub struct Shortened {
    pub text: String,
    pub saved: i64,
}

impl<'a> Replay<'a> {
    pub fn new(client: Client, settings: &'a Arc<Settings>, transcript: &'a Path) -> Self {
        let host = InMemory::new(settings.clone());
        Self { client, settings, transcript, engine: Engine::new(host.clone()), host, bytes: 0 }
    }

    /// `None` for a result that would have passed as it came, or that ShadowShield cannot reach in this client.
    pub fn result(
        &mut self,
        speaker: &mut Speaker,
        folder: &str,
        (tool, arguments): (&Tool, &str),
        result: &ToolResult,
    ) -> Option<Shortened> {
        if self.bytes > ENGINE_BYTES {
            *self = Self::new(self.client, self.settings, self.transcript);
        }
        self.bytes += result.text.len();
        let call = Finished { folder, tool, arguments: json::parse(arguments).unwrap_or_default(), result };
        match (self.client, &tool.server) {
            (Client::ClaudeCode, _) => self.claude_code_hook(speaker, &call),
            (Client::Copilot, None) => self.copilot_hook(speaker, &call),
            (_, Some(server)) if !result.failed => self.proxy(speaker, server, &call),
            _ => {}
        }
        let record = self.host.take_records().pop().filter(|record| record.event.mechanism != Mechanism::Untouched);
        let shortened =
            record.and_then(|record| Some(Shortened { text: record.after.clone()?, saved: record.count().saved() }));
        if self.client == Client::ClaudeCode {
            speaker.seen.push(Exchange {
                id: result.call.to_string(),
                tool: tool.qualified(),
                arguments: call.arguments,
                shown: shortened.as_ref().map_or(&*result.text, |shortened| &shortened.text).into(),
                failed: result.failed,
            });
        }
        shortened
    }

    fn proxy(&self, speaker: &Speaker, server: &str, finished: &Finished) {
        let text = &*finished.result.text;
        let (client, wrapper) = match self.client {
            Client::Codex => {
                ("codex-mcp-client", text.split_once("\nOutput:\n").filter(|_| text.starts_with("Wall time: ")))
            }
            Client::Gemini => {
                ("gemini-cli-mcp-client", text.split_once('\n').filter(|(tag, _)| *tag == "<untrusted_context>"))
            }
            _ => (Profile::COPILOT_CLI, None),
        };
        let text = wrapper.map_or(text, |(_, inside)| inside.trim_end_matches("\n</untrusted_context>"));
        let (folder, tool) = (finished.folder.into(), finished.tool.name.clone());
        let mut call = Call::new(Origin { folder, client: client.into(), server: server.into(), tool });
        call.arguments = finished.arguments.clone();
        // Only the calls that a model made itself are in a transcript, not those of its scripts.
        call.profile = call.profile.for_call(&Value::object([("callId", "call".into())]));
        // Only Codex tells a server which conversation a call is from.
        call.conversation = (self.client == Client::Codex).then(|| Conversation::new(&speaker.resets.to_string()));
        self.engine.process(call, &Text::new([text]), speaker.now);
    }

    fn claude_code_hook(&self, speaker: &Speaker, call: &Finished) {
        let mut input = claude_code::hook_input(call, self.transcript);
        input.set("session_id", speaker.resets.to_string().into());
        input.set("prompt_id", speaker.prompts.to_string().into());
        if let Some(subagent) = speaker.subagent {
            input.set("agent_id", subagent.to_string().into());
        }
        hooks::claude_code::answer(&self.hook(speaker), &input);
    }

    fn copilot_hook(&self, speaker: &Speaker, Finished { folder, tool, arguments, result }: &Finished) {
        let outcome = if result.failed { "failure" } else { "success" };
        let result = Value::object([("resultType", outcome.into()), ("textResultForLlm", (&*result.text).into())]);
        let mut input = Value::object([
            ("cwd", (*folder).into()),
            ("toolName", tool.name.as_str().into()),
            ("toolArgs", arguments.clone()),
            ("toolResult", result),
        ]);
        if let Some(subagent) = speaker.subagent {
            input.set("agentId", subagent.to_string().into());
        }
        hooks::copilot::answer(&self.hook(speaker), &input);
    }

    fn hook(&self, speaker: &Speaker) -> Hook<'_> {
        let alone = Hook::new(&self.engine, speaker.now);
        Hook { expand_command: EXPAND_COMMAND, transcript: Some(Arc::new(speaker.clone())), ..alone }
    }
}
