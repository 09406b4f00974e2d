//! Claude Code writes a line for each block of an answer, and repeats the request's usage on each.

use std::collections::{BTreeMap, HashMap};

use super::json::{Json, Object};
use super::{Format, Key, Line, Preamble, Record, Tool, ToolResult, Unreadable, ignore, key};
use crate::Usage;

const IGNORED: &str = "agent-color agent-name agent-setting ai-title api-request api-request-blob api-request-route \
    atis-latch attribution-snapshot bridge-session call-started cost-state custom-title file-history-delta \
    file-history-snapshot last-prompt mode permission-mode pr-link progress queue-operation summary tag tools-used \
    worktree-state";

pub fn knows(kind: &str) -> bool {
    matches!(kind, "user" | "assistant") || ignore(kind, IGNORED).is_ok()
}

#[derive(Default)]
pub struct ClaudeCode {
    /// By message id, for lines that have no request id.
    requests: HashMap<Key, Key>,
}

impl Format for ClaudeCode {
    fn read<'a>(&mut self, line: &Object<'a>, out: &mut Line<'a>) -> Result<(), Unreadable> {
        out.agent = line.get("isSidechain").is_true().then(|| key(line.word("agentId")));
        let records = &mut out.records;
        if line.has("cwd") {
            records.push(Record::Folder(line.get("cwd").text()));
        }
        match line.word("type") {
            "assistant" => self.assistant(line, records),
            "user" => user(line, records),
            "system" if line.word("subtype") == "compact_boundary" => records.push(Record::Reset),
            "system" => {}
            "attachment" => {
                records.push(Record::Prose { bytes: line.get("attachment").source().len() });
                attachment(&line.object("attachment"), records);
            }
            "api-request-shape" => tool_lists(line.object("shape").get("tools"), records),
            other => ignore(other, IGNORED)?,
        }
        Ok(())
    }
}

impl ClaudeCode {
    fn assistant<'a>(&mut self, line: &Object<'a>, records: &mut Vec<Record<'a>>) {
        let message = line.object("message");
        let (id, time, counts) = (message.word("id"), line.word("timestamp"), message.object("usage"));
        let usage = Usage {
            input: counts.count("input_tokens"),
            cache_read: counts.count("cache_read_input_tokens"),
            cache_write: counts.count("cache_creation_input_tokens"),
            cache_write_for_an_hour: counts.object("cache_creation").count("ephemeral_1h_input_tokens"),
            output: counts.count("output_tokens"),
        };
        let key = match (id, line.word("requestId")) {
            ("", _) => key((line.word("uuid"), time, usage)),
            // Behind a gateway, message ids need not be unique beyond one conversation.
            (id, "") => *self.requests.entry(key(id)).or_insert_with(|| key((id, time))),
            ids => key(ids),
        };
        records.push(Record::Request { key, model: message.get("model").text(), usage });
        for block in message.get("content").items().map(Json::object) {
            let input = block.get("input").source();
            records.push(Record::Answer { bytes: block.word("text").len() + input.len() });
            records.push(Record::Prose { bytes: block.word("text").len() + block.word("thinking").len() });
            if block.word("type") == "tool_use" {
                let tool = Tool::from_qualified(&block.get("name").text());
                records.push(Record::Call { id: super::key(block.word("id")), tool, arguments: input.into() });
            }
        }
    }
}

fn user<'a>(line: &Object<'a>, records: &mut Vec<Record<'a>>) {
    let by_client = line.get("isMeta").is_true() || line.get("isCompactSummary").is_true();
    let said = if by_client { Record::System } else { Record::Prompt };
    let content = line.object("message").get("content");
    if content.is_text() {
        records.push(said(content.text()));
    }
    for block in content.items().map(Json::object) {
        match block.word("type") {
            "text" => records.push(said(block.get("text").text())),
            "tool_result" => records.push(Record::Result(ToolResult {
                key: key((block.word("tool_use_id"), line.word("timestamp"))),
                call: key(block.word("tool_use_id")),
                text: block.get("content").content(),
                failed: block.get("is_error").is_true(),
                response: line.get("toolUseResult").source(),
            })),
            _ => {}
        }
    }
}

fn attachment<'a>(attachment: &Object<'a>, records: &mut Vec<Record<'a>>) {
    match attachment.word("type") {
        "instructions" => records.extend(attachment.get("files").items().map(Json::object).map(|file| {
            Record::Preamble(Preamble::Instructions(file.get("path").text().into()), file.get("content").text())
        })),
        // A deferred tool costs only its line, until it is loaded.
        "deferred_tools_delta" => {
            by_server(attachment.get("addedLines").items().map(|l| (l.word(), l.word())), records)
        }
        _ => {}
    }
}

fn tool_lists<'a>(tools: Json<'a>, records: &mut Vec<Record<'a>>) {
    let sent = tools.items().filter_map(|tool| {
        let members = tool.object();
        (!members.get("defer_loading").is_true()).then(|| (members.word("name"), tool.source()))
    });
    by_server(sent, records);
}

/// Takes each tool's name and what is sent for it.
fn by_server<'a>(tools: impl Iterator<Item = (&'a str, &'a str)>, records: &mut Vec<Record<'a>>) {
    let mut lists = BTreeMap::<String, String>::new();
    for (name, sent) in tools {
        if let Some(server) = Tool::from_qualified(name).server {
            lists.entry(server).or_default().extend([sent, "\n"]);
        }
    }
    records.extend(lists.into_iter().map(|(server, list)| Record::Preamble(Preamble::Tools(server), list.into())));
}
