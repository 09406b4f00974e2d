//! Claude Code's side of a conversation: its hook calls, and the transcript that it writes.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::SignedDuration;
use serde_json::{Value, json};
use shadowshield_adapters::hooks::{Hook, claude_code};
use shadowshield_engine::{Engine, Home, Timestamp};
use tempfile::TempDir;

pub struct Claude {
    pub engine: Arc<Engine>,
    pub folder: TempDir,
    pub now: Timestamp,
    pub agent: Option<&'static str>,
    /// The row that the next one follows.
    pub leaf: Option<String>,
    pub prompt: usize,
    /// While it is set, rows wait here, as they do for a moment in the real client.
    pub unwritten: Option<Vec<Value>>,
    /// The tokens of context that the model's messages report.
    pub usage: u64,
    ids: usize,
}

impl Claude {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let (engine, now) = (Engine::open(Home::at(folder.path())), Timestamp::constant(1_800_000_000, 0));
        let mut claude =
            Self { engine, folder, now, agent: None, leaf: None, prompt: 0, unwritten: None, usage: 0, ids: 0 };
        claude.say("Start.");
        claude
    }

    pub fn transcript(&self) -> PathBuf {
        self.folder.path().join("session.jsonl")
    }

    pub fn say(&mut self, text: &str) {
        self.prompt += 1;
        self.write(json!({"type": "user", "promptId": self.prompt.to_string(), "message": {"content": text}}));
    }

    pub fn write(&mut self, mut row: Value) {
        self.now += SignedDuration::from_millis(100);
        self.ids += 1;
        row["uuid"] = format!("row-{}", self.ids).into();
        row["parentUuid"] = self.leaf.replace(format!("row-{}", self.ids)).into();
        row["timestamp"] = self.now.to_string().into();
        row["isSidechain"] = self.agent.is_some().into();
        if let Some(unwritten) = &mut self.unwritten {
            return unwritten.push(row);
        }
        let of_agent = |agent| self.folder.path().join(format!("session/subagents/agent-{agent}.jsonl"));
        let path = self.agent.map_or(self.transcript(), of_agent);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        writeln!(OpenOptions::new().create(true).append(true).open(path).unwrap(), "{row}").unwrap();
    }

    pub fn hook(&mut self, event: &str, mut input: Value) -> Value {
        self.now += SignedDuration::from_millis(100);
        input["hook_event_name"] = event.into();
        input["session_id"] = "session".into();
        input["prompt_id"] = self.prompt.to_string().into();
        input["transcript_path"] = self.transcript().to_str().into();
        if let Some(agent) = self.agent {
            input["agent_id"] = agent.into();
        }
        let input = shadowshield_core::json::parse(&input.to_string()).unwrap();
        let output = claude_code::answer(&Hook::new(&self.engine, self.now), &input);
        output.map_or(Value::Null, |it| {
            serde_json::from_str::<Value>(&it.to_string()).unwrap()["hookSpecificOutput"].take()
        })
    }

    /// What the model gets of a call. Without a `response` it fails.
    pub fn call(&mut self, tool: &str, input: Value, response: Option<Value>, show: fn(&Value) -> String) -> String {
        let id = format!("call-{}", self.ids);
        let content = json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]);
        let usage = json!({"input_tokens": 0, "cache_read_input_tokens": self.usage});
        self.write(json!({"type": "assistant", "message": {"id": id, "content": content, "usage": usage}}));
        let event = if response.is_some() { "PostToolUse" } else { "PostToolUseFailure" };
        let fields = json!({"tool_name": tool, "tool_input": input, "tool_use_id": id, "tool_response": response});
        let replaced = self.hook(event, fields).get("updatedToolOutput").cloned();
        let content = replaced.as_ref().or(response.as_ref()).map_or("It failed.".into(), show);
        let result =
            json!([{"type": "tool_result", "tool_use_id": id, "content": content, "is_error": response.is_none()}]);
        self.write(json!({"type": "user", "promptId": self.prompt.to_string(), "message": {"content": result}}));
        content
    }

    pub fn read_with(&mut self, input: Value, content: &str, start_line: usize) -> String {
        let file = json!({"filePath": input["file_path"], "content": content, "startLine": start_line});
        self.call("Read", input, Some(json!({"type": "text", "file": file})), |response| {
            let lines = response["file"]["content"].as_str().unwrap().split('\n');
            let numbered = lines.zip(response["file"]["startLine"].as_u64().unwrap()..);
            numbered.map(|(line, number)| format!("{number}\t{line}")).collect::<Vec<_>>().join("\n")
        })
    }

    pub fn read(&mut self, path: &str, content: &str) -> String {
        self.read_with(json!({"file_path": path}), content, 1)
    }

    pub fn bash(&mut self, command: &str, stdout: &str) -> String {
        let response = json!({"stdout": stdout, "stderr": ""});
        self.call("Bash", json!({"command": command}), Some(response), |it| it["stdout"].as_str().unwrap().into())
    }

    pub fn save(&mut self, path: &str, content: &str) {
        self.call("Write", json!({"file_path": path, "content": content}), Some(json!({})), |_| "Saved.".into());
    }
}

impl Drop for Claude {
    fn drop(&mut self) {
        self.engine.flush();
    }
}
