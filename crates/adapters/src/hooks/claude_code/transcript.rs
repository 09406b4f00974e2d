//! Reads from Claude Code's transcript what its model still has.
//!
//! The file only grows. Each row names its parent, so a rewind leaves a dead branch, and a compaction or a clearing of
//! results leaves a row. It is read from its end, and only as far as a pointer may reach.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::value::RawValue;
use shadowshield_core::json::{self, Value};
use shadowshield_core::tokens;
use shadowshield_engine::{Context, Exchange, Host, Transcript};

use crate::hooks::IMAGE_TOKENS;

/// Enough for the reach of a pointer in all but the most compressible text.
const MOST_CONTENT_BYTES: usize = 5 * Context::REACH_TOKENS;
const MOST_FILE_BYTES: usize = 16 << 20;

/// After a long pause the client's prompt cache is cold, and it may clear old results without leaving a row.
pub fn is_long_pause(from: Timestamp, to: Timestamp) -> bool {
    to.duration_since(from) > SignedDuration::from_mins(30)
}

/// Whether a context has lost something between two requests of these sizes in tokens.
pub fn has_shrunk(earlier: u64, later: u64) -> bool {
    earlier.saturating_sub(later) > 2000
}

/// The transcript of one session or subagent.
#[derive(Debug)]
pub(crate) struct TranscriptFile {
    pub path: PathBuf,
    pub is_subagent: bool,
    /// The prompt that is being worked on.
    pub prompt: Option<String>,
    /// When a hook last said that the context was emptied.
    pub emptied: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row {
    r#type: String,
    subtype: String,
    uuid: Option<String>,
    parent_uuid: Option<String>,
    prompt_id: Option<String>,
    is_sidechain: bool,
    timestamp: Option<Timestamp>,
    message: Message,
    attachment: Option<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    id: Option<String>,
    content: Option<Box<RawValue>>,
    usage: Option<Usage>,
    context_management: Option<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Usage {
    input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
}

impl Row {
    fn drops_results(&self, line: &str) -> bool {
        const SERVER_SIDE: &str = "clear_tool_uses";
        self.subtype.ends_with("compact_boundary")
            || self.r#type == "content-replacement"
            || (self.r#type == "api-request" && line.contains(SERVER_SIDE))
            || self.message.context_management.as_ref().is_some_and(|edits| edits.get().contains(SERVER_SIDE))
    }

    fn context_tokens(&self) -> Option<u64> {
        let usage = self.message.usage.as_ref()?;
        let parts = [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens];
        Some(parts.into_iter().flatten().fold(0, u64::saturating_add)).filter(|tokens| *tokens > 0)
    }
}

/// The latest rows since anything was dropped, oldest first, each with whether it leads to the last.
struct Tail {
    rows: Vec<(Row, bool)>,
    as_of: Option<Timestamp>,
}

impl TranscriptFile {
    fn tail(&self, lines: impl Iterator<Item = String>, now: Timestamp) -> Tail {
        let (mut rows, mut as_of, mut file_bytes, mut content_bytes) = (Vec::new(), None, 0, 0);
        let (mut parent, mut later_time, mut later_tokens) = (None, now, None::<u64>);
        for line in lines {
            file_bytes += line.len() + 1;
            if file_bytes > MOST_FILE_BYTES || content_bytes > MOST_CONTENT_BYTES {
                break;
            }
            // The client may be writing the last line. A bad line further back breaks the chain of parents.
            let Ok(row) = serde_json::from_str::<Row>(&line) else { continue };
            if row.is_sidechain && !self.is_subagent {
                continue;
            } else if row.drops_results(&line) {
                as_of = Some(now);
                break;
            } else if row.uuid.is_none() {
                continue;
            }
            as_of = as_of.max(row.timestamp);
            let is_ancestor = rows.is_empty() || row.uuid == parent;
            if is_ancestor {
                let (time, tokens) = (row.timestamp.unwrap_or(later_time), row.context_tokens());
                let has_lost = tokens.zip(later_tokens).is_some_and(|(earlier, later)| has_shrunk(earlier, later));
                if has_lost || Some(time) < self.emptied || is_long_pause(time, later_time) {
                    break;
                }
                (parent, later_time, later_tokens) = (row.parent_uuid.clone(), time, tokens.or(later_tokens));
                content_bytes +=
                    row.message.content.as_ref().map_or(0, |it| it.get().len().min(MOST_CONTENT_BYTES / 4));
            }
            rows.push((row, is_ancestor));
        }
        rows.reverse();
        Tail { rows, as_of }
    }
}

impl Transcript for TranscriptFile {
    fn name(&self) -> String {
        self.path.to_string_lossy().into()
    }

    fn context(&self, host: &dyn Host, call_id: Option<&str>, now: Timestamp) -> Context {
        let Tail { rows, as_of } = self.tail(host.read_backwards(&self.path).into_iter().flatten(), now);
        let parse =
            |row: &Row| row.message.content.as_ref().and_then(|it| json::parse(it.get()).ok()).unwrap_or_default();
        let contents: Vec<_> = rows.iter().map(|(row, _)| parse(row)).collect();
        let results = contents.iter().flat_map(Value::items).filter_map(|it| Some((it.text("tool_use_id")?, it)));
        let results: HashMap<_, _> = results.collect();
        // The calls of one message, and their results, lie on branches of their own.
        let ancestors = rows.iter().filter(|(_, is_ancestor)| *is_ancestor).map(|(row, _)| row);
        let messages: HashSet<_> = ancestors.clone().filter_map(|row| row.message.id.as_ref()).collect();

        let (mut context, mut has_call) = (Context::default(), false);
        'rows: for ((row, is_ancestor), content) in rows.iter().zip(&contents) {
            if !is_ancestor && row.message.id.as_ref().is_none_or(|id| !messages.contains(id)) {
                continue;
            }
            context.pass(tokens::estimate(
                row.attachment.as_ref().map_or(content.as_str().unwrap_or_default(), |it| it.get()),
            ));
            for block in content.items() {
                match (block.text("type"), block.text("id")) {
                    (Some("tool_use"), id) if id == call_id => {
                        has_call = true;
                        break 'rows;
                    }
                    (Some("tool_use"), Some(id)) => context.push(exchange(id, block, results.get(id).copied())),
                    (Some("tool_result"), _) => {
                        context.pass(block.get("content").into_iter().flat_map(Value::items).map(media_tokens).sum());
                    }
                    (Some("image" | "document"), _) => context.pass(media_tokens(block)),
                    _ => context.pass(block.text("text").or(block.text("thinking")).map_or(0, tokens::estimate)),
                }
            }
        }
        // Without the call's own row, the last row may be of a branch that the user has left since.
        let latest_prompt = ancestors.rev().find_map(|row| row.prompt_id.as_ref());
        if !(has_call || self.is_subagent || (self.prompt.is_some() && latest_prompt == self.prompt.as_ref())) {
            context = Context::default();
        }
        context.as_of = as_of;
        context
    }
}

fn exchange(id: &str, call: &Value, result: Option<&Value>) -> Exchange {
    let content = result.and_then(|result| result.get("content"));
    let texts = content
        .into_iter()
        .flat_map(|it| it.as_str().into_iter().chain(it.items().iter().filter_map(|block| block.text("text"))));
    Exchange {
        id: id.into(),
        tool: call.text("name").unwrap_or_default().into(),
        arguments: call.get("input").cloned().unwrap_or_default(),
        shown: texts.collect::<Vec<_>>().join("\n"),
        failed: result.is_some_and(|result| result.flag("is_error")),
    }
}

/// A document may have any number of pages, so it is taken to put everything before it out of reach.
fn media_tokens(block: &Value) -> usize {
    match block.text("type") {
        Some("image") => IMAGE_TOKENS,
        Some("document") => Context::REACH_TOKENS,
        _ => 0,
    }
}
