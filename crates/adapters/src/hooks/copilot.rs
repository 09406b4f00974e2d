//! Copilot CLI's hooks.
//!
//! It writes its own record of a session too late to be read here. So the engine remembers what was shown, and
//! begins afresh at each compaction and at each prompt, since a rewind fires no hook.

use std::path::Path;

use shadowshield_core::json::{self, Value};
use shadowshield_engine::{Cap, Conversation, Profile};

use super::Hook;
use super::built_in::{Output, Role, ToolUse};

const SAVED: &str = "Output too large to read at once";
const PREVIEW_CHARS: usize = 500;
/// The kind of the note that says when a session, or a subagent, last began afresh.
const BEGAN: &str = "began";

/// The [`Adapter`](super::Adapter) for Copilot CLI, whose input does not name its event.
pub fn answer(hook: &Hook, input: &Value) -> Option<Value> {
    if input.get("toolName").is_none() {
        begin_afresh(hook, input.text("sessionId")?);
        return None;
    }
    let call = tool_use(hook, input)?;
    let other_hooks = |call: &ToolUse| (hook.other_hooks)(Path::new(call.folder), call.tool);
    if input.get("error").is_some() {
        // It is remembered all the same: after an edit that failed, the file comes whole.
        let other_hooks = other_hooks(&call);
        call.shorten(hook, Some((Output::new("", "", true), Cap::NONE)), &other_hooks);
        return None;
    }
    let Some(result) = input.get("toolResult") else {
        let reason = call.refusal(hook)?.into();
        return Some(Value::object([("permissionDecision", "deny".into()), ("permissionDecisionReason", reason)]));
    };
    let shown = result.text("textResultForLlm").filter(|_| result.text("resultType") == Some("success"));
    let output = shown.and_then(|shown| output(hook, shown, call.role));
    let other_hooks = other_hooks(&call);
    let text = call.shorten(hook, output, &other_hooks)?;
    let mut result = result.clone();
    result.set("textResultForLlm", text.into());
    Some(Value::object([("modifiedResult", result)]))
}

fn begin_afresh(hook: &Hook, session: &str) {
    let host = hook.engine.host();
    host.remove_old_notes();
    if host.set_note(session, BEGAN, Some(&hook.now.to_string())).is_err() {
        hook.engine.lose_track();
    }
}

fn tool_use<'a>(hook: &Hook, input: &'a Value) -> Option<ToolUse<'a>> {
    let tool = input.text("toolName")?;
    let role = match tool {
        "bash" | "powershell" => Role::Shell,
        "grep" | "rg" | "glob" => Role::Search,
        "view" => Role::Read,
        _ => Role::Other,
    };
    // Some versions send the arguments as a JSON string. A patch is a string too.
    let given = input.get("toolArgs")?;
    let arguments = given.as_str().and_then(|text| json::parse(text).ok()).unwrap_or_else(|| given.clone());
    let (folder, in_subagent) = (input.text("cwd").unwrap_or_default(), input.get("agentId").is_some());
    let conversation = input.text("sessionId").and_then(|session| {
        Some(Conversation::remembered(&format!("{session} {}", hook.engine.host().note(session, BEGAN)?)))
    });
    Some(ToolUse { client: Profile::COPILOT_CLI, folder, tool, role, arguments, in_subagent, conversation })
}

/// `None` for a command that is still running, and for a preview whose file cannot be had.
fn output<'a>(hook: &Hook, shown: &'a str, role: Role) -> Option<(Output<'a>, Cap)> {
    let (text, status, failed) = if role == Role::Shell {
        let (text, status) = shown.split_at(shown.rfind("\n<")?);
        let (_, code) = status.strip_suffix('>')?.rsplit_once(" with exit code ")?;
        (text, status, code.parse::<i64>().ok()? != 0)
    } else {
        (shown, "", false)
    };
    let output = Output::new(text, status, failed);
    let Some(notice) = text.strip_prefix(SAVED) else { return Some((output, Cap::NONE)) };

    // A command can print such a notice itself, so it must name one of the client's files and show how that begins.
    let (_, path) = notice.lines().next()?.split_once("Saved to: ")?;
    let (_, preview) = notice.split_once(&format!("Preview (first {PREVIEW_CHARS} chars):\n"))?;
    let is_clients = Path::new(path).file_name()?.to_str()?.contains("copilot-tool-output-");
    if !is_clients || preview.len() < PREVIEW_CHARS / 2 {
        return None;
    }
    output.saved_at(hook, path, |whole| whole.starts_with(preview).then(|| Cap::COPILOT_CLI.below(whole.len())))
}
