//! A tool call under way, with everything that was decided when it went out.

use shadowshield_core::compress::Format;
use shadowshield_core::json::Value;
use shadowshield_core::{digest, fingerprint};

use super::Session;
use super::catalog::Tool;
use crate::dedup::{Key, Replay, Turn};
use crate::engine::lock;
use crate::profile::{Cap, Profile, Reader};
use crate::writes::Stamp;
use crate::{Origin, Rules, conversations};

/// Where clients put a conversation's id, in a request's `_meta`.
const CONVERSATION_KEYS: &[&str] = &["shadowshield/conversation", "vscode.conversationId", "threadId"];

pub(super) struct Call {
    pub id: Value,
    pub origin: Origin,
    pub profile: Profile,
    pub tool: Tool,
    pub arguments: Value,
    /// The rules, or why the result must pass unchanged.
    pub rules: Result<Rules, &'static str>,
    pub writes: bool,
    pub turn: Turn,
    pub started: u64,
    pub stamp: Option<Stamp>,
    /// It continues an earlier call or asks for a task, so its answer is its own.
    pub unique: bool,
}

impl Session {
    /// Also returns the earlier answer to the same call, which is used now or never.
    pub(super) fn begin_call(&self, id: &Value, name: &str, params: &Value, now: u64) -> (Call, Option<Replay>) {
        let (origin, tool, list_untouched) = {
            let state = lock(&self.state);
            let origin = Origin { tool: name.into(), ..state.origin.clone() };
            (origin, state.catalog.get(name).unwrap_or_default(), state.catalog.untouched)
        };
        let mut profile = Profile::of(&origin.client);
        if let Some(chars) = tool.max_chars.filter(|_| origin.client == Profile::CLAUDE_CODE) {
            profile.cap = Cap::chars(chars.clamp(profile.cap.chars, Cap::NONE.chars));
        }

        let mut rules = self.engine.rules(&origin, &self.options.overrides);
        let writes = !tool.read_only && !rules.as_ref().is_ok_and(|rules| rules.declared_read_only);
        let stamp = self.engine.stamp(writes);
        if stamp.is_none() {
            rules = Err("no data folder");
        } else if list_untouched {
            rules = Err("tool list untouched");
        } else if tool.is_app {
            rules = Err("app");
        } else if name.starts_with("shadowshield_") {
            rules = Err("own tool");
        }
        if let Ok(rules) = &mut rules {
            rules.format = rules.format.or(match profile.reader {
                Reader::Script => Some(Format::Minified),
                Reader::Unknown if self.options.programs_may_read => Some(Format::Json),
                _ => None,
            });
        }

        let arguments = params.get("arguments").cloned().unwrap_or_default();
        let key = Key { conversation: self.conversation(params), call: fingerprint(&origin.server, name, &arguments) };
        let unique = ["inputResponses", "requestState", "task"].iter().any(|key| params.get(key).is_some());
        let mut state = lock(&self.state);
        let (turn, earlier) = (state.memory.begin(key), state.replays.take(key.call));
        (
            Call { id: id.clone(), origin, profile, tool, arguments, rules, writes, turn, started: now, stamp, unique },
            earlier,
        )
    }

    fn conversation(&self, params: &Value) -> Option<u128> {
        let meta = params.get("_meta")?;
        let announced = meta.text("claudecode/toolUseId").and_then(|id| conversations::claim(self.engine.home(), id));
        let stated = CONVERSATION_KEYS.iter().filter_map(|key| meta.get(key)).find_map(|id| match id {
            Value::String(id) | Value::Number(id) => Some(id.as_str()).filter(|id| !id.is_empty()),
            _ => None,
        });
        stated.or(announced.as_deref()).map(|id| digest(id.as_bytes()))
    }
}
