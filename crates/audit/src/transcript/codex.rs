//! Codex writes a request's usage after the answer, and older versions even after the results of its calls.

use std::borrow::Cow;

use super::json::{Json, Object};
use super::{Format, Key, Line, Preamble, Record, Tool, Unreadable, ignore, key};
use crate::Usage;

const INSTRUCTIONS_HEADING: &str = "# AGENTS.md instructions for ";

#[derive(Default)]
pub struct Codex {
    /// The thread that this one was first forked from, whose records it repeats with new times.
    family: Key,
    model: String,
    /// Where there are `token_usage_record`s, the `token_count` events only repeat them.
    has_usage_records: bool,
    last_total: Usage,
}

impl Format for Codex {
    fn read<'a>(&mut self, line: &Object<'a>, out: &mut Line<'a>) -> Result<(), Unreadable> {
        let (payload, records) = (line.object("payload"), &mut out.records);
        match (line.word("type"), payload.word("type")) {
            ("session_meta", _) => {
                let origin = if payload.has("forked_from_id") { "forked_from_id" } else { "id" };
                self.family = key(payload.word(origin));
                records.push(Record::Folder(payload.get("cwd").text()));
            }
            ("turn_context", _) => self.model = payload.get("model").text().into(),
            ("token_usage_record", _) => {
                self.has_usage_records = true;
                let model = if payload.has("model") { payload.get("model").text() } else { self.model.clone().into() };
                let usage = usage(payload.get("usage"));
                let total = self::usage(payload.get("thread_token_usage"));
                let key = key((self.family, payload.word("response_id"), total, usage));
                records.push(Record::Request { key, model, usage });
            }
            ("event_msg", "token_count") | ("token_count", _) => records.extend(self.count(&payload.object("info"))),
            ("event_msg", "mcp_tool_call_end") => records.extend(server_used(&payload.object("invocation"))),
            ("event_msg", "item_completed") => records.extend(server_used(&payload.object("item"))),
            ("compacted", _) | ("event_msg", "thread_rolled_back") | ("response_item", "compaction") => {
                records.push(Record::Reset);
            }
            ("response_item", kind) => self.item(kind, &payload, records)?,
            (other, _) => ignore(other, "event_msg inter_agent_communication_metadata world_state")?,
        }
        Ok(())
    }
}

impl Codex {
    /// `None` for an event that repeats the last one, as it does whenever the rate limits change.
    fn count<'a>(&mut self, info: &Object) -> Option<Record<'a>> {
        let (total, last) = (usage(info.get("total_token_usage")), info.get("last_token_usage"));
        if self.has_usage_records || total == self.last_total || total.is_empty() {
            return None;
        }
        let usage = if last.is_present() { usage(last) } else { total.beyond(self.last_total) };
        self.last_total = total;
        Some(Record::Request { key: key((self.family, total)), model: self.model.clone().into(), usage })
    }

    fn item<'a>(&self, kind: &str, item: &Object<'a>, records: &mut Vec<Record<'a>>) -> Result<(), Unreadable> {
        let id = key(item.word("call_id"));
        match (kind, item.word("role")) {
            ("reasoning" | "web_search_call", _) | ("message", "assistant") => records.push(Record::AnswerBegan),
            ("message", role) => {
                let texts = item.get("content").items().map(|part| part.object().get("text").text());
                records.extend(texts.map(|text| message(role, text)));
            }
            ("function_call" | "custom_tool_call" | "local_shell_call" | "tool_search_call", _) => {
                let name = if item.has("name") { item.word("name") } else { kind.trim_end_matches("_call") };
                let tool = match item.word("namespace").strip_prefix("mcp__") {
                    Some(server) => Tool { server: Some(server.trim_end_matches("__").into()), name: name.into() },
                    None => Tool::from_qualified(name),
                };
                let arguments = item.get(if item.has("input") { "input" } else { "arguments" }).text();
                records.extend([Record::AnswerBegan, Record::Call { id, tool, arguments }]);
            }
            ("function_call_output" | "custom_tool_call_output" | "tool_search_output", _) => {
                let text =
                    if item.has("tools") { item.get("tools").source().into() } else { item.get("output").content() };
                records.push(Record::result(key((self.family, id)), id, text, false));
            }
            _ => ignore(kind, "additional_tools agent_message configuration_update ghost_snapshot")?,
        }
        Ok(())
    }
}

/// The client's own texts have the user's role too, and are wrapped in a tag.
fn message<'a>(role: &str, text: Cow<'a, str>) -> Record<'a> {
    if let Some(folder) = text.strip_prefix(INSTRUCTIONS_HEADING).and_then(|rest| rest.lines().next()) {
        Record::Preamble(Preamble::Instructions(format!("{folder}/AGENTS.md")), text)
    } else if role == "user" && !text.starts_with('<') {
        Record::Prompt(text)
    } else {
        Record::System(text)
    }
}

fn server_used<'a>(call: &Object<'a>) -> Option<Record<'a>> {
    call.has("server").then(|| Record::ServerUsed(call.get("server").text()))
}

fn usage(counts: Json) -> Usage {
    let counts = counts.object();
    let [all_input, read, written, output] =
        ["input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens"].map(|n| counts.count(n));
    Usage::from_whole_input(all_input, read, written, output)
}
