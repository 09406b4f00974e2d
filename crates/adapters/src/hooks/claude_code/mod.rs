//! Claude Code's hooks.

mod outputs;
mod transcript;

use std::path::Path;

use outputs::{Fields, FileRead};
use shadowshield_core::json::Value;
use shadowshield_engine::{Access, Call, Cap, MAX_MESSAGE_BYTES, Origin, Profile, SkipReason};
pub(super) use transcript::TranscriptFile;
pub use transcript::{has_shrunk, is_long_pause};

use super::built_in::Role;
use super::handoff::{self, Announcement, Caller};
use super::{BUILT_IN, Hook};
use crate::mcp::{Tool, ToolResult, text_block};

/// The tools that change nothing which a server could report on.
const READ_ONLY_TOOLS: &str = "Read Grep Glob LS LSP WebFetch WebSearch ToolSearch ListAgents CronList ReportFindings \
    ScheduleWakeup TodoWrite TaskList TaskGet TaskCreate TaskUpdate TaskOutput AskUserQuestion EnterPlanMode \
    ExitPlanMode ListMcpResourcesTool ReadMcpResourceTool";
const SHELLS: &[&str] = &["Bash", "PowerShell"];
const EDITING_TOOLS: &[&str] = &["Write", "Edit", "MultiEdit", "NotebookEdit"];
/// Unless `bashOutputMaxChars` is set, which the response shows.
const SHELL_CHARS: usize = 30_000;
const GREP_CHARS: usize = 20_000;

/// The [`Adapter`](super::Adapter) for Claude Code.
pub fn answer(hook: &Hook, input: &Value) -> Option<Value> {
    // VS Code, Cursor and Copilot CLI may run Claude Code's hooks, and would not take their answers as it does.
    if ["timestamp", "cursor_version"].iter().any(|key| input.get(key).is_some()) {
        hook.engine.invalidate_replays();
        return None;
    }
    let (host, event) = (hook.engine.host(), input.text("hook_event_name")?);
    let reply = |members: Vec<(&str, Value)>| {
        let output = Value::object([("hookEventName", event.into())].into_iter().chain(members));
        Some(Value::object([("hookSpecificOutput", output)]))
    };
    let noted = match event {
        "PreToolUse" => {
            let call = call(hook, input)?;
            let is_mcp = call.origin.server != BUILT_IN;
            if (is_mcp || call.is_shell || EDITING_TOOLS.contains(&&*call.origin.tool))
                && let Some(refusal) = hook.engine.refusal(&call)
            {
                let reason = refusal.to_string().into();
                return reply(vec![("permissionDecision", "deny".into()), ("permissionDecisionReason", reason)]);
            }
            let id = input.text("tool_use_id").filter(|_| is_mcp)?;
            let has_other_hook = give_way(hook, input, &call).is_some();
            handoff::announce(host, id, &Announcement { caller: caller(input)?, has_other_hook })
        }
        "PostToolUse" | "PostToolUseFailure" => {
            let response = input.get("tool_response").filter(|_| event == "PostToolUse");
            return reply(vec![("updatedToolOutput", after_call(hook, input, response)?)]);
        }
        "PreCompact" | "PostCompact" | "SessionStart" => {
            host.remove_old_notes();
            hook.engine.remove_expired(hook.now);
            input.text("session_id").map_or(Ok(()), |session| handoff::empty_context(host, session, hook.now))
        }
        _ => Ok(()),
    };
    if let Err(error) = noted {
        host.warn(format!("cannot write to {}: {error}", host.home().path().display()));
    }
    let error = hook.engine.settings().err().filter(|_| event == "SessionStart")?;
    Some(Value::object([("systemMessage", format!("ShadowShield is off until this is fixed: {error}").into())]))
}

/// Hooks run side by side on the original, and the last rewrite wins. Ours could put back what another redacts.
fn give_way(hook: &Hook, input: &Value, call: &Call) -> Option<SkipReason> {
    hook.give_way_on(input.text("tool_name")?, &call.origin)
}

fn caller(input: &Value) -> Option<Caller> {
    let text = |key| input.text(key).map(String::from);
    let transcript = input.text("transcript_path").filter(|path| !path.is_empty()).map(Into::into);
    Some(Caller { session: text("session_id")?, agent: text("agent_id"), prompt: text("prompt_id"), transcript })
}

fn call(hook: &Hook, input: &Value) -> Option<Call> {
    let name = input.text("tool_name")?;
    let (server, tool) = name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")).unwrap_or((BUILT_IN, name));
    // A tool's name holds the server's only with its signs replaced.
    let server = input.get("mcp_server").and_then(|server| server.text("name")).unwrap_or(server);
    let role = if SHELLS.contains(&name) { Role::Shell } else { Role::Other };
    let mut call = hook.call(Profile::CLAUDE_CODE, input, tool, role, input.get("agent_id").is_some());
    call.origin.server = server.into();
    call.id = input.text("tool_use_id").map(Into::into);
    call.arguments = input.get("tool_input").cloned().unwrap_or_default();
    call.access = if READ_ONLY_TOOLS.split(' ').any(|tool| tool == name) { Access::ReadOnly } else { Access::Unknown };
    Some(call)
}

fn after_call(hook: &Hook, input: &Value, response: Option<&Value>) -> Option<Value> {
    let (engine, mut call) = (hook.engine, call(hook, input)?);
    let Origin { server, tool, .. } = &call.origin;
    let is_mcp = server != BUILT_IN;
    let was_proxied = || input.text("tool_use_id").is_some_and(|id| handoff::finish(engine.host(), id));
    if is_mcp && (was_proxied() || server == "shadowshield" || tool.starts_with("shadowshield_")) {
        return None;
    } else if !is_mcp && !call.is_shell && tool != "Grep" && tool != "Read" {
        if call.access != Access::ReadOnly {
            engine.invalidate_replays();
        }
        return None;
    }
    call.skip = give_way(hook, input, &call);
    call.conversation = caller(input).map(|caller| caller.conversation(engine.host(), hook.transcript.as_ref()));
    match response {
        Some(response) if is_mcp => mcp_result(hook, call, response),
        // The client has cut the file already.
        Some(response) if call.origin.tool == "Read" => hook.shorten(call, Some((FileRead::new(response)?, Cap::NONE))),
        _ => {
            let output = response.and_then(|response| built_in_output(hook, &call, response));
            hook.shorten(call, output)
        }
    }
}

fn built_in_output<'a>(hook: &Hook, call: &Call, response: &'a Value) -> Option<(Fields<'a>, Cap)> {
    if !call.is_shell {
        let content = response.text("content").filter(|_| response.text("mode") == Some("content"))?;
        return Some((Fields::new(response, &["content"], [content]), Cap::spills_past(GREP_CHARS)));
    }
    let stdout = response.text("stdout").filter(|_| !response.flag("isImage"))?;
    let stderr = response.text("stderr").filter(|stderr| !stderr.is_empty());
    let fields = |stdout| Fields::new(response, &["stdout", "stderr"], [stdout].into_iter().chain(stderr));
    let chars = stdout.encode_utf16().count();
    let Some(path) = response.text("persistedOutputPath") else {
        return Some((fields(stdout), Cap::spills_past(SHELL_CHARS.max(chars + stderr.map_or(0, str::len) + 1))));
    };
    let whole = hook.engine.host().read(Path::new(path), &|size| size <= MAX_MESSAGE_BYTES)?;
    // What the response holds of a longer output is as much as the cap.
    Some((fields(&whole), Cap::spills_past(if stdout.len() < whole.trim_end().len() { chars } else { SHELL_CHARS })))
}

/// The response is a list of blocks, or the structured result as a string.
fn mcp_result(hook: &Hook, call: Call, response: &Value) -> Option<Value> {
    let blocks = response.as_str().map_or_else(|| response.items().to_vec(), |text| vec![text_block(text.into())]);
    // The client hands an embedded resource on as text under this heading.
    let has_resource = blocks.iter().filter_map(|block| block.text("text")).any(|it| it.starts_with("[Resource from "));
    let result = ToolResult::new(Value::object([("content", Value::Array(blocks))]), call.profile, Tool::default());
    let output = (!has_resource).then_some((result, call.profile.cap));
    let content = hook.shorten(call, output)?.remove("content")?;
    match content.items() {
        [only] if response.as_str().is_some() => only.get("text").cloned(),
        _ => Some(content),
    }
}
