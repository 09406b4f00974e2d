//! Claude Code's hooks. They replace results and refuse to write cut text; they never change a command or allow one.

use std::fs;
use std::path::Path;

use shadowshield_core::compress::Kind;
use shadowshield_core::json::Value;
use shadowshield_core::marker::EXPAND_TOOL;

use crate::engine::project_name;
use crate::output::{Output, SHELL_KINDS};
use crate::profile::{Cap, Profile};
use crate::shorten::Text;
use crate::{Engine, MAX_MESSAGE_BYTES, Origin, Overrides, conversations, expand_command, verbatim};

/// The server name that built-in tools have in the settings and the ledger.
const BUILT_IN: &str = "built-in";
const READ_ONLY_TOOLS: &[&str] = &["Read", "Grep", "Glob", "LS", "WebFetch", "WebSearch", "TodoWrite", "ToolSearch"];
const EDITING_TOOLS: &[&str] = &["Write", "Edit", "MultiEdit", "NotebookEdit"];
const BASH_CAP: Cap = Cap::chars(30_000);
const GREP_CAP: Cap = Cap::chars(20_000);
/// What the model gets of an output that is over its cap.
const PREVIEW: Cap = Cap::chars(2000);
const PERSISTED_LOG_CHARS: usize = 12_000;

/// Takes a hook's input, and returns its output if there is any.
pub fn answer(engine: &Engine, input: &Value, now: u64) -> Option<Value> {
    let home = engine.home();
    let session = input.text("session_id");
    let noted = match input.text("hook_event_name")? {
        event @ "PreToolUse" => {
            let name = input.text("tool_name")?;
            let (server, tool) = mcp_tool(name).or(EDITING_TOOLS.contains(&name).then_some((BUILT_IN, name)))?;
            if let Some(reason) = engine.refusal(server_name(input, server), tool, arguments(input)) {
                return Some(reply(
                    event,
                    [("permissionDecision", "deny".into()), ("permissionDecisionReason", reason.into())],
                ));
            }
            mcp_tool(name)?;
            // A rewind drops the answers since an earlier prompt and fires no hook, so no answer outlives its prompt.
            let speaker = input.text("agent_id").or(input.text("prompt_id")).unwrap_or_default();
            conversations::announce(home, input.text("tool_use_id")?, session?, speaker)
        }
        "PreCompact" | "PostCompact" | "SessionStart" => {
            conversations::sweep(home);
            conversations::empty_context(home, session?).map(drop)
        }
        event @ ("PostToolUse" | "PostToolUseFailure") => {
            let output = after_call(engine, input, event == "PostToolUse", now)?;
            return Some(reply(event, [("updatedToolOutput", output)]));
        }
        _ => Ok(()),
    };
    if let Err(error) = noted {
        engine.warnings.say(format!("cannot write to {}: {error}", home.path().display()));
    }
    None
}

/// For an input that cannot be read: it may have told of a write.
pub fn unreadable(engine: &Engine) {
    engine.stamp(true);
}

fn reply<const N: usize>(event: &str, members: [(&str, Value); N]) -> Value {
    Value::object([("hookSpecificOutput", Value::object([("hookEventName", event.into())].into_iter().chain(members)))])
}

/// The server and the tool.
fn mcp_tool(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix("mcp__")?.split_once("__")
}

/// A tool's name holds the server's only with its signs replaced.
fn server_name<'a>(input: &'a Value, in_tool_name: &'a str) -> &'a str {
    input.get("mcp_server").and_then(|server| server.text("name")).unwrap_or(in_tool_name)
}

fn arguments(input: &Value) -> &Value {
    input.get("tool_input").unwrap_or(&Value::Null)
}

fn after_call(engine: &Engine, input: &Value, succeeded: bool, now: u64) -> Option<Value> {
    let name = input.text("tool_name")?;
    let mcp = mcp_tool(name);
    let proxied = || input.text("tool_use_id").is_some_and(|id| conversations::finish(engine.home(), id));
    if mcp.is_some_and(|(server, tool)| proxied() || server == "shadowshield" || tool.starts_with("shadowshield_")) {
        return None;
    }
    if !READ_ONLY_TOOLS.contains(&name) {
        engine.stamp(true)?;
    }

    let (server, tool) = mcp.unwrap_or((BUILT_IN, name));
    let origin = Origin {
        project: project_name(Path::new(input.text("cwd").unwrap_or_default())),
        client: Profile::CLAUDE_CODE.into(),
        server: server_name(input, server).into(),
        tool: tool.into(),
    };
    // A subagent may have no MCP tools, but one that has run a command can run another.
    let way_back = if name == "Bash" && input.get("agent_id").is_some() { expand_command() } else { EXPAND_TOOL };
    let shorten =
        |output: Output| engine.shorten_output(&Output { way_back, ..output }, &Overrides::default(), &origin, now);
    let arguments = arguments(input);
    let response = input.get("tool_response").filter(|_| succeeded)?;
    match name {
        "Bash" => bash(arguments, response, shorten),
        "Grep" => grep(response, shorten),
        _ if mcp.is_some() => mcp_result(verbatim::returns_file(tool, arguments), response, shorten),
        _ => None,
    }
}

fn output<'a>(text: Text, kinds: &'a [Kind], cap: Cap) -> Output<'a> {
    Output { text, preview: None, is_file: false, kinds, cap, cut_unrecognised: false, way_back: EXPAND_TOOL }
}

fn bash(arguments: &Value, response: &Value, shorten: impl Fn(Output) -> Option<String>) -> Option<Value> {
    let stdout = response.text("stdout").filter(|_| !response.flag("isImage"))?;
    let persisted = match response.text("persistedOutputPath") {
        Some(path) => Some(read_persisted(Path::new(path))?),
        None => None,
    };
    let is_file = verbatim::prints_file(arguments.text("command").unwrap_or_default());
    let stream =
        |text: &str, room: usize| Output { is_file, ..output(Text::new([text]), SHELL_KINDS, Cap::chars(room)) };
    // The client usually merges the two streams. What it leaves in stderr reaches the model within the same cap.
    let stderr = response.text("stderr").unwrap_or_default();
    let short_stderr = (stderr.len() > PREVIEW.chars).then(|| shorten(stream(stderr, BASH_CAP.chars / 2))).flatten();
    let room = BASH_CAP.chars.saturating_sub(short_stderr.as_deref().unwrap_or(stderr).len()).max(PREVIEW.chars);
    let short_stdout = shorten(match &persisted {
        // The form may cost more than the preview. A log's failures and verdict are worth that; more of a listing is not.
        Some(whole) => Output {
            preview: Some(PREVIEW.head(stdout)),
            kinds: &[Kind::Log],
            ..stream(whole, room.min(PERSISTED_LOG_CHARS))
        },
        None => stream(stdout, room),
    });

    let mut replacement = response.clone();
    if let Some(shown) = short_stdout {
        let members = response.members().iter().filter(|(key, _)| !key.starts_with("persisted"));
        replacement = Value::Object(members.cloned().collect());
        replacement.set("stdout", shown.into());
    }
    short_stderr.into_iter().for_each(|shown| replacement.set("stderr", shown.into()));
    (replacement != *response).then_some(replacement)
}

fn read_persisted(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_MESSAGE_BYTES as u64)?;
    fs::read_to_string(path).ok()
}

fn grep(response: &Value, shorten: impl Fn(Output) -> Option<String>) -> Option<Value> {
    let content = response.text("content").filter(|_| response.text("mode") == Some("content"))?;
    let shown = shorten(output(Text::new([content]), &[Kind::Listing], GREP_CAP))?;
    let mut replacement = response.clone();
    replacement.set("content", shown.into());
    Some(replacement)
}

/// The response is a list of blocks, or the structured result as a string.
fn mcp_result(is_file: bool, response: &Value, shorten: impl Fn(Output) -> Option<String>) -> Option<Value> {
    let (texts, others): (Vec<_>, Vec<_>) =
        response.items().iter().partition(|block| block.text("type") == Some("text"));
    let text = Text::new(response.as_str().into_iter().chain(texts.iter().filter_map(|block| block.text("text"))));
    // The client hands an embedded resource on as text under this heading.
    let is_file = is_file || text.blocks().any(|block| block.starts_with("[Resource from "));
    let cap = Profile::of(Profile::CLAUDE_CODE).cap;
    let shown = shorten(Output { is_file, cut_unrecognised: true, ..output(text, Kind::ALL, cap) })?;
    if response.as_str().is_some() {
        return Some(shown.into());
    }
    let block = Value::object([("type", "text".into()), ("text", shown.into())]);
    Some(Value::Array([block].into_iter().chain(others.into_iter().cloned()).collect()))
}
