//! Copilot CLI's hooks.
//!
//! It writes its own record of a session too late to be read here. So the engine remembers what was shown, and
//! begins afresh at each compaction and at each prompt, since a rewind fires no hook.

use std::path::Path;

use shadowshield_core::json::{self, Value};
use shadowshield_engine::{Call, Cap, Conversation, Profile};

use super::Hook;
use super::built_in::{Output, Role};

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
    let mut call = call(hook, input)?;
    let (result, failed) = (input.get("toolResult"), input.get("error").is_some());
    if result.is_none() && !failed {
        let reason = hook.engine.refusal(&call)?.to_string().into();
        return Some(Value::object([("permissionDecision", "deny".into()), ("permissionDecisionReason", reason)]));
    }
    call.skip = hook.give_way_on(&call.origin.tool, &call.origin);
    let Some(result) = result.filter(|_| !failed) else {
        // It is remembered all the same: after an edit that failed, the file comes whole.
        hook.shorten(call, Some((Output::new("", "", true), Cap::NONE)));
        return None;
    };
    let shown = result.text("textResultForLlm").filter(|_| result.text("resultType") == Some("success"));
    let output = shown.and_then(|shown| output(hook, shown, call.is_shell));
    let text = hook.shorten(call, output)?;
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

fn call(hook: &Hook, input: &Value) -> Option<Call> {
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
    let conversation = input.text("sessionId").and_then(|session| {
        Some(Conversation::remembered(&format!("{session} {}", hook.engine.host().note(session, BEGAN)?)))
    });
    let call = hook.call(Profile::COPILOT_CLI, input, tool, role, input.get("agentId").is_some());
    Some(Call { arguments, conversation, ..call })
}

/// `None` for a command that is still running, and for a preview whose file cannot be had.
fn output<'a>(hook: &Hook, shown: &'a str, is_shell: bool) -> Option<(Output<'a>, Cap)> {
    let (text, status, failed) = if is_shell {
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
