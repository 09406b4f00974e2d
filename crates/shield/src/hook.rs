//! Claude Code's hooks. They only ever replace a result: never a command, and never a permission.

use std::fs;
use std::path::Path;

use shadowshield_core::compress::Kind;
use shadowshield_core::json::Value;
use shadowshield_core::marker::EXPAND_TOOL;

use crate::output::{Output, SHELL_KINDS};
use crate::profile::{Cap, Profile};
use crate::shield::project_name;
use crate::shorten::Text;
use crate::{MAX_MESSAGE_BYTES, Origin, Overrides, Shield, conversations, verbatim};

/// The server name that built-in tools have in the settings and the ledger.
const BUILT_IN: &str = "built-in";
const READ_ONLY_TOOLS: &[&str] = &["Read", "Grep", "Glob", "LS", "WebFetch", "WebSearch", "TodoWrite", "ToolSearch"];
const BASH_CAP: Cap = Cap::chars(30_000);
const GREP_CAP: Cap = Cap::chars(20_000);
/// What the model gets of an output that is over its cap.
const PREVIEW: Cap = Cap::chars(2000);

/// Takes a hook's input, and returns its output if there is any.
pub fn answer(shield: &Shield, input: &Value, now: u64) -> Option<Value> {
    let home = shield.home();
    let session = input.text("session_id");
    let noted = match input.text("hook_event_name")? {
        "PreToolUse" if input.text("tool_name")?.starts_with("mcp__") => conversations::announce(
            home,
            input.text("tool_use_id")?,
            session?,
            input.text("agent_id").unwrap_or_default(),
        ),
        "PreCompact" | "PostCompact" | "SessionStart" => {
            conversations::sweep(home);
            conversations::empty_context(home, session?).map(drop)
        }
        event @ ("PostToolUse" | "PostToolUseFailure") => {
            let output = after_call(shield, input, event == "PostToolUse", now)?;
            let output = Value::object([("hookEventName", event.into()), ("updatedToolOutput", output)]);
            return Some(Value::object([("hookSpecificOutput", output)]));
        }
        _ => Ok(()),
    };
    if let Err(error) = noted {
        shield.warnings.say(format!("cannot write to {}: {error}", home.path().display()));
    }
    None
}

/// For an input that cannot be read: it may have told of a write.
pub fn unreadable(shield: &Shield) {
    shield.stamp(true);
}

fn after_call(shield: &Shield, input: &Value, succeeded: bool, now: u64) -> Option<Value> {
    let name = input.text("tool_name")?;
    let mcp = name.strip_prefix("mcp__").and_then(|name| name.split_once("__"));
    let proxied = || input.text("tool_use_id").is_some_and(|id| conversations::finish(shield.home(), id));
    if mcp.is_some_and(|(server, tool)| proxied() || server == "shadowshield" || tool.starts_with("shadowshield_")) {
        return None;
    }
    if !READ_ONLY_TOOLS.contains(&name) {
        shield.stamp(true)?;
    }

    let (server, tool) = mcp.unwrap_or((BUILT_IN, name));
    let origin = Origin {
        project: project_name(Path::new(input.text("cwd").unwrap_or_default())),
        client: Profile::CLAUDE_CODE.into(),
        server: input.get("mcp_server").and_then(|server| server.text("name")).unwrap_or(server).into(),
        tool: tool.into(),
    };
    let shorten = |output: Output| shield.shorten_output(&output, &Overrides::default(), &origin, now);
    let arguments = input.get("tool_input").unwrap_or(&Value::Null);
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
    let preview = persisted.is_some().then(|| PREVIEW.head(stdout));
    let short_stdout = shorten(Output { preview, ..stream(persisted.as_deref().unwrap_or(stdout), room) });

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
