//! Claude Code's hooks.

mod outputs;
mod transcript;

use std::path::Path;

use outputs::{Fields, FileRead};
use shadowshield_core::json::Value;
use shadowshield_engine::{Access, Call, Cap, MAX_MESSAGE_BYTES, Origin, Profile, SkipReason};
pub(super) use transcript::TranscriptFile;
pub use transcript::{LONGEST_PAUSE, SHRINKING_TOKENS};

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
            handoff::announce(
                host,
                id,
                &Announcement { caller: caller(input)?, has_other_hook: has_other_hook(hook, input) },
            )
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
fn has_other_hook(hook: &Hook, input: &Value) -> bool {
    let [folder, tool] = ["cwd", "tool_name"].map(|key| input.text(key).unwrap_or_default());
    hook.may_be_redacted_by(&(hook.other_hooks)(Path::new(folder), tool))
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
    let folder = input.text("cwd").unwrap_or_default().into();
    let mut call =
        Call::new(Origin { folder, client: Profile::CLAUDE_CODE.into(), server: server.into(), tool: tool.into() });
    call.id = input.text("tool_use_id").map(Into::into);
    call.arguments = input.get("tool_input").cloned().unwrap_or_default();
    call.is_shell = SHELLS.contains(&name);
    if READ_ONLY_TOOLS.split(' ').any(|tool| tool == name) {
        call.access = Access::ReadOnly;
    }
    // A subagent may have no MCP tools, but one that has run a command can run another. A read it can repeat.
    if call.is_shell && input.get("agent_id").is_some() {
        call.profile.way_back = hook.expand_command;
    }
    Some(call)
}

fn after_call(hook: &Hook, input: &Value, response: Option<&Value>) -> Option<Value> {
    let (Hook { engine, now, .. }, mut call) = (hook, call(hook, input)?);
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
    call.skip = has_other_hook(hook, input).then_some(SkipReason::OtherHook);
    call.conversation = caller(input).map(|caller| caller.conversation(engine.host(), hook.transcript.as_ref()));
    match response {
        Some(response) if is_mcp => mcp_result(hook, call, response),
        Some(response) if call.origin.tool == "Read" => {
            // The client has cut the file already.
            call.profile.cap = Cap::NONE;
            engine.process(call, &FileRead::new(response)?, *now).replacement()
        }
        _ => match response.and_then(|response| built_in_output(hook, &call, response)) {
            Some((output, cap)) => {
                call.profile.cap = cap;
                engine.process(call, &output, *now).replacement()
            }
            None => {
                engine.observe(call, *now);
                None
            }
        },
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
    if blocks.iter().any(|block| block.text("text").is_some_and(|text| text.starts_with("[Resource from "))) {
        hook.engine.observe(call, hook.now);
        return None;
    }
    let result = ToolResult::new(Value::object([("content", Value::Array(blocks))]), call.profile, Tool::default());
    let content = hook.engine.process(call, &result, hook.now).replacement()?.remove("content")?;
    match content.items() {
        [only] if response.as_str().is_some() => only.get("text").cloned(),
        _ => Some(content),
    }
}
