//! Gemini CLI writes a message again whenever it changes, each time with all that it holds so far.

use std::collections::HashSet;

use super::json::{Json, Object};
use super::{Format, Key, Line, Record, Tool, Unreadable, ignore, key};
use crate::Usage;

#[derive(Default)]
pub struct Gemini {
    /// The prompts, calls and results that have been given out.
    seen: HashSet<Key>,
}

impl Format for Gemini {
    fn read<'a>(&mut self, line: &Object<'a>, out: &mut Line<'a>) -> Result<(), Unreadable> {
        let records = &mut out.records;
        if line.has("$rewindTo") || line.object("$set").has("messages") || line.object("$patch").has("removeIds") {
            // The requests that are taken back were paid for all the same.
            records.push(Record::Reset);
            return Ok(());
        }
        let id = (line.word("id"), line.word("timestamp"));
        match line.word("type") {
            "" if ["projectHash", "$set", "$patch"].iter().any(|member| line.has(member)) => {}
            "user" => {
                let text = line.get("content").content();
                if !text.is_empty() && self.seen.insert(key(id)) {
                    let by_client = text.starts_with("<session_context>");
                    records.push(if by_client { Record::System(text) } else { Record::Prompt(text) });
                }
            }
            "gemini" => {
                let counts = line.object("tokens");
                let input = counts.count("input") + counts.count("tool");
                let output = counts.count("output") + counts.count("thoughts");
                let usage = Usage::from_whole_input(input, counts.count("cached"), 0, output);
                records.push(Record::Request { key: key(id), model: line.get("model").text(), usage });
                line.get("toolCalls").items().for_each(|call| self.call(key(id), &call.object(), records));
            }
            other => ignore(other, "error info warning")?,
        }
        Ok(())
    }
}

impl Gemini {
    fn call<'a>(&mut self, message: Key, call: &Object<'a>, records: &mut Vec<Record<'a>>) {
        let id = key((message, call.word("id")));
        if self.seen.insert(id) {
            // The name itself does not show where the server's part of it ends.
            let shown = call.get("displayName").text();
            let tool = match shown.strip_suffix(" MCP Server)").and_then(|names| names.split_once(" (")) {
                Some((name, server)) => Tool { server: Some(server.into()), name: name.into() },
                None => Tool { server: None, name: call.get("name").text().into() },
            };
            records.push(Record::Call { id, tool, arguments: call.get("args").source().into() });
        }
        if call.has("result") && self.seen.insert(key(id)) {
            let texts: Vec<_> = call.get("result").items().map(|part| part_text(&part.object()).text()).collect();
            let text = if texts.is_empty() { call.get("result").text() } else { texts.join("\n").into() };
            records.push(Record::result(id, id, text, call.word("status") == "error"));
        }
    }
}

fn part_text<'a>(part: &Object<'a>) -> Json<'a> {
    let response = part.object("functionResponse").object("response");
    [response.get("output"), response.get("error")].into_iter().find(|text| text.is_text()).unwrap_or(part.get("text"))
}
