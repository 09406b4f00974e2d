//! Copilot CLI writes each request's usage. Older versions write only its output, and the totals when they exit.

use std::collections::HashMap;

use super::json::{Json, Object};
use super::{Format, Line, Record, Tool, Unreadable, ignore, key};
use crate::Usage;

/// A type is one of these, or starts with one and a dot.
const FAMILIES: &str = "abort assistant external_tool hook human_response mcp permission session skill subagent system \
    tool tool_search";

#[derive(Default)]
pub struct Copilot {
    model: String,
    has_usage_records: bool,
    by_model: HashMap<String, Counted>,
}

/// What the file has told of one model's requests.
#[derive(Default)]
struct Counted {
    /// The requests and usage in the last totals.
    reported: (u64, Usage),
    /// The requests and their output since.
    since: (u64, u64),
}

impl Format for Copilot {
    fn read<'a>(&mut self, line: &Object<'a>, out: &mut Line<'a>) -> Result<(), Unreadable> {
        let (data, records) = (line.object("data"), &mut out.records);
        out.agent =
            [line.word("agentId"), data.word("parentToolCallId")].into_iter().find(|id| !id.is_empty()).map(key);
        let event = key((line.word("id"), line.word("timestamp")));
        match line.word("type") {
            "session.start" => {
                self.model = data.get("selectedModel").text().into();
                records.push(Record::Folder(data.object("context").get("cwd").text()));
            }
            "session.model_change" => self.model = data.get("newModel").text().into(),
            "system.message" => records.push(Record::System(data.get("content").text())),
            "user.message" => records.push(Record::Prompt(data.get("content").text())),
            "session.usage_record" => {
                self.has_usage_records = true;
                let counts = data.object("usage");
                records.push(Record::Request { key: event, model: counts.get("model").text(), usage: usage(&counts) });
            }
            "assistant.message" if !self.has_usage_records => {
                let model = if data.has("model") { data.get("model").text() } else { self.model.clone().into() };
                let output = data.count("outputTokens");
                let (requests, all_output) = &mut self.by_model.entry(model.to_string()).or_default().since;
                (*requests, *all_output) = (*requests + 1, *all_output + output);
                records.push(Record::Request { key: event, model, usage: Usage { output, ..Usage::default() } });
            }
            "session.shutdown" if !self.has_usage_records => {
                for (model, metrics) in data.object("modelMetrics").members() {
                    let usage = self.not_yet_counted(model, metrics);
                    records.push(Record::Totals { key: key((event, model)), model: model.into(), usage });
                }
            }
            "tool.execution_start" => {
                let server = data.has("mcpServerName").then(|| data.get("mcpServerName").text().into());
                let name = data.get(if data.has("mcpToolName") { "mcpToolName" } else { "toolName" }).text().into();
                let (id, arguments) = (key(data.word("toolCallId")), data.get("arguments").source().into());
                records.push(Record::Call { id, tool: Tool { server, name }, arguments });
            }
            "tool.execution_complete" => {
                let failed = data.get("success").source() == "false";
                let text =
                    if failed { data.object("error").get("message") } else { data.object("result").get("content") };
                records.push(Record::result(event, key(data.word("toolCallId")), text.text(), failed));
            }
            "session.compaction_complete" if !data.get("success").is_true() => {}
            "session.compaction_complete" | "session.context_cleared" => records.push(Record::Reset),
            other => ignore(other.split('.').next().unwrap_or_default(), FAMILIES)?,
        }
        Ok(())
    }
}

impl Copilot {
    /// After a resume, the totals may or may not include the earlier ones. The number of requests tells.
    fn not_yet_counted(&mut self, model: &str, metrics: Json) -> Usage {
        let metrics = metrics.object();
        let reported = (metrics.object("requests").count("count"), usage(&metrics.object("usage")));
        let earlier = self.by_model.insert(model.into(), Counted { reported, since: (0, 0) }).unwrap_or_default();
        let (requests, output) = earlier.since;
        let includes_earlier = reported.0 >= earlier.reported.0 + requests;
        let new = if includes_earlier { reported.1.beyond(earlier.reported.1) } else { reported.1 };
        new.beyond(Usage { output, ..Usage::default() })
    }
}

fn usage(counts: &Object) -> Usage {
    let [all_input, read, written, output] =
        ["inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"].map(|name| counts.count(name));
    Usage::from_whole_input(all_input, read, written, output)
}
