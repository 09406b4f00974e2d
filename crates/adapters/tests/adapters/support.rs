use std::fs;
use std::sync::Arc;

use serde_json::{Value, json};
use shadowshield_adapters::mcp::{Session, SessionOptions};
use shadowshield_engine::{Engine, Home, Timestamp};
use tempfile::TempDir;

/// A client whose model reads the text, and that has no cap.
pub const CLIENT: &str = "cursor";

pub struct Bench {
    pub session: Session,
    pub engine: Arc<Engine>,
    pub folder: Arc<TempDir>,
    pub now: Timestamp,
    /// How long the server takes over each call.
    pub latency: i64,
    pub conversation: Option<&'static str>,
    /// Where the conversation's id goes. Under the default, nothing is pointed at.
    pub conversation_key: &'static str,
    pub tools: Value,
    last_id: u64,
}

pub struct Reply {
    pub result: Value,
    pub reached_server: bool,
}

impl Reply {
    pub fn text(&self) -> String {
        let texts: Vec<_> =
            self.result["content"].as_array().unwrap().iter().filter_map(|block| block["text"].as_str()).collect();
        texts.join("\n")
    }

    pub fn handle(&self) -> String {
        let text = self.text();
        text[text.rfind("ss:").expect("a handle")..][..15].into()
    }

    pub fn is_reference(&self) -> bool {
        self.text().starts_with("[shadowshield: ")
    }

    pub fn is_delta(&self) -> bool {
        self.text().starts_with("Same as the result of ")
    }
}

impl Bench {
    pub fn new(client: &str) -> Self {
        Self::with(client, json!({}))
    }

    pub fn with(client: &str, settings: Value) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("config.json"), settings.to_string()).unwrap();
        Self::open(Arc::new(folder), client)
    }

    /// As another process on the same data folder.
    pub fn beside(&self) -> Self {
        Self::open(Arc::clone(&self.folder), CLIENT)
    }

    fn open(folder: Arc<TempDir>, client: &str) -> Self {
        let engine = Engine::open(Home::at(folder.path()));
        let session =
            Session::new(Arc::clone(&engine), SessionOptions { server: "server".into(), ..SessionOptions::default() });
        let mut bench = Self {
            session,
            engine,
            folder,
            now: Timestamp::constant(1_800_000_000, 0),
            latency: 1,
            conversation: None,
            conversation_key: "vscode.conversationId",
            tools: Value::Null,
            last_id: 0,
        };
        bench.ask("initialize", json!({"clientInfo": {"name": client}}), json!({}));
        let reading =
            |name| json!({"name": name, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}});
        let schema = |content| json!({"type": "object", "properties": {"content": content}});
        let tools = json!([
            reading("query"), reading("read_file"), reading("get_ci_status"),
            {"name": "write", "inputSchema": {"type": "object"}},
            {"name": "typed", "inputSchema": {"type": "object"}, "outputSchema": schema(json!({"type": "string"}))},
            {"name": "strict", "inputSchema": {"type": "object"}, "outputSchema": schema(json!({"pattern": "^\\["}))},
            {"name": "app", "inputSchema": {"type": "object"}, "_meta": {"ui": {"resourceUri": "ui://app"}}},
        ]);
        bench.tools = bench.ask("tools/list", json!({}), json!({"tools": tools})).result["tools"].take();
        bench
    }

    /// Sends a request. It returns its id if it goes to the server, and otherwise its result.
    pub fn send(&mut self, method: &str, params: Value) -> Result<u64, Value> {
        self.last_id += 1;
        let line = json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string();
        match self.session.from_client(line.as_bytes(), self.now).to_client {
            Some(answer) => Err(result_of(&answer)),
            None => Ok(self.last_id),
        }
    }

    pub fn start(&mut self, tool: &str, arguments: Value) -> Result<u64, Value> {
        let meta = json!({self.conversation_key: self.conversation});
        self.send("tools/call", json!({"name": tool, "arguments": arguments, "_meta": meta}))
    }

    pub fn answer(&mut self, id: u64, result: Value) -> Reply {
        self.wait(self.latency);
        Reply { result: result_of(&self.session.pass_to_client(response(id, result), self.now)), reached_server: true }
    }

    pub fn wait(&mut self, milliseconds: i64) {
        self.now += jiff::SignedDuration::from_millis(milliseconds);
    }

    pub fn cancel(&self, id: u64) {
        let line = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}});
        self.session.from_client(line.to_string().as_bytes(), self.now);
    }

    pub fn ask(&mut self, method: &str, params: Value, result: Value) -> Reply {
        let sent = self.send(method, params);
        self.finish(sent, result)
    }

    /// A call that the server, if it is asked, answers with `result`.
    pub fn call_for(&mut self, tool: &str, arguments: Value, result: Value) -> Reply {
        let sent = self.start(tool, arguments);
        self.finish(sent, result)
    }

    pub fn call(&mut self, tool: &str, arguments: Value, text: &str) -> Reply {
        self.call_for(tool, arguments, text_result(text))
    }

    pub fn query(&mut self, text: &str) -> Reply {
        self.call("query", json!({}), text)
    }

    pub fn expand(&mut self, arguments: Value) -> Reply {
        self.call_for("shadowshield_expand", arguments, Value::Null)
    }

    fn finish(&mut self, sent: Result<u64, Value>, result: Value) -> Reply {
        match sent {
            Ok(id) => self.answer(id, result),
            Err(result) => Reply { result, reached_server: false },
        }
    }
}

impl Drop for Bench {
    /// The ledger would otherwise make the folder again after it has been removed.
    fn drop(&mut self) {
        self.engine.flush();
    }
}

pub fn response(id: u64, result: Value) -> Vec<u8> {
    json!({"jsonrpc": "2.0", "id": id, "result": result}).to_string().into_bytes()
}

pub fn result_of(line: &[u8]) -> Value {
    serde_json::from_slice::<Value>(line).unwrap()["result"].take()
}

pub fn text_result(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

/// Text that no compressor recognises, and that shares no line with the text of another `topic`.
pub fn prose(topic: &str, lines: usize) -> String {
    (0..lines).map(|line| format!("Sentence {line} of the essay on {topic} says a little more about it.\n")).collect()
}

/// JSON from GitHub, which loses its `node_id`s from `balanced` on.
pub fn issues(count: usize, salt: usize) -> String {
    let issue = |id: usize| {
        let url = format!("https://api.github.com/repos/octo/shop/issues/{id}");
        json!({"id": id, "url": url, "node_id": format!("I_kwDO{:06}", id * 7919), "title": format!("Entry {id} of {salt}")})
    };
    serde_json::to_string_pretty(&(0..count).map(issue).collect::<Value>()).unwrap()
}

/// JSON that compresses well.
pub fn records(count: usize, salt: usize) -> String {
    let record = |id: usize| json!({"id": id, "title": format!("Entry {} of {salt}", id * 7), "owner": {"login": "octo"}, "closed_at": null});
    serde_json::to_string_pretty(&(0..count).map(record).collect::<Value>()).unwrap()
}
