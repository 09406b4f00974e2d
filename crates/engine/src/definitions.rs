//! What tool definitions cost a model, with and without ShadowShield.

use std::collections::HashSet;
use std::mem;

use jiff::Timestamp;
use shadowshield_core::digest;
use shadowshield_core::json::Value;
use shadowshield_ledger::{Event, Mechanism};

use crate::{Cap, Definitions, Engine, Origin, Record};

/// Tools as a model is sent them.
#[derive(Default)]
pub struct SentTools {
    texts: Vec<String>,
    extra_tokens: u64,
}

impl SentTools {
    pub fn new(server: &str, tools: &[Value], definitions: Definitions) -> Self {
        let text = |tool: &Value| {
            let name = format!("mcp_{server}_{}", tool.text("name")?);
            let always_loads = tool.get("_meta").is_some_and(|meta| meta.flag("anthropic/alwaysLoad"));
            let member = |key| Some((key, tool.get(key)?.clone()));
            let members = ["description", "inputSchema"].into_iter().filter_map(member);
            match definitions {
                Definitions::Unseen => None,
                Definitions::Names if !always_loads => Some(name),
                _ => Some(Value::object([("name", name.into())].into_iter().chain(members)).to_string()),
            }
        };
        let extra_tokens = if let Definitions::Whole { extra_tokens } = definitions { extra_tokens } else { 0 };
        Self { texts: tools.iter().filter_map(text).collect(), extra_tokens }
    }
}

/// The definitions that this process has booked. A client may list its tools many times, and each counts once.
#[derive(Default)]
pub(crate) struct BookedDefinitions {
    digests: HashSet<u128>,
    /// Counting takes memory, so these wait for the first call or the end of the process.
    waiting: Vec<Record>,
}

impl Engine {
    /// Books the difference between a server's own tools and those that the client was offered.
    pub fn book_definitions(&self, origin: &Origin, own: &SentTools, offered: &SentTools, now: Timestamp) {
        let mut booked = self.definitions.lock();
        let mut only_in = |these: &SentTools, those: &SentTools| -> Vec<String> {
            let those: HashSet<_> = those.texts.iter().collect();
            let is_new = |text: &&String| booked.digests.insert(digest(format!("{}{text}", origin.client).as_bytes()));
            these.texts.iter().filter(|text| !those.contains(text)).filter(is_new).cloned().collect()
        };
        let (before, after) = (only_in(own, offered), only_in(offered, own));
        if before.is_empty() && after.is_empty() {
            return;
        }
        let event = Event {
            tool: String::new(),
            mechanism: Mechanism::Compression,
            before: own.extra_tokens * before.len() as u64,
            after: offered.extra_tokens * after.len() as u64,
            ..origin.event(Event::TOOL_LIST, now)
        };
        booked.waiting.push(Record { event, before: before.join("\n"), after: Some(after.join("\n")), cap: Cap::NONE });
    }

    /// Puts what has been booked into the ledger, without waiting for a call.
    pub fn record_definitions(&self) {
        let waiting = mem::take(&mut self.definitions.lock().waiting);
        waiting.into_iter().for_each(|record| self.host().record(record));
    }
}
