//! OpenCode's hooks, as the plugin that `install` writes passes them on.

mod parts;
mod read;

use std::sync::Arc;

use parts::Parts;
use read::FileRead;
use shadowshield_core::json::Value;
use shadowshield_engine::{Call, Cap, Conversation, Profile};

use super::Hook;
use super::built_in::{Output, Role};

/// What OpenCode adds after a command that was stopped.
const STATUS: &str = "\n\n<shell_metadata>\n";

/// The [`Adapter`](super::Adapter) for OpenCode.
pub fn answer(hook: &Hook, input: &Value) -> Option<Value> {
    let tool = input.text("tool")?;
    let role = match tool {
        "bash" => Role::Shell,
        "glob" | "grep" => Role::Search,
        "read" => Role::Read,
        _ => Role::Other,
    };
    let call = hook.call(Profile::OPENCODE, input, tool, role, input.flag("inSubagent"));
    let mut call = Call { arguments: input.get("args")?.clone(), ..call };
    if input.text("event")? == "before" {
        return Some(Value::object([("deny", hook.engine.refusal(&call)?.to_string().into())]));
    }
    call.conversation = input.text("sessionID").zip(input.get("parts")).map(|(session, parts)| {
        Conversation::transcribed(session, Arc::new(Parts { session: session.into(), parts: parts.clone() }))
    });
    let (shown, metadata) = (input.text("output"), input.get("metadata").unwrap_or(&Value::Null));
    // Plugins run in turn. What an earlier one redacted is gone from the output, but not from the saved file.
    let plugins = |key| input.get(key).into_iter().flat_map(Value::items).filter_map(Value::as_str).map(String::from);
    let earlier = plugins("earlierPlugins").filter(|_| metadata.get("outputPath").is_some());
    call.skip = hook.give_way_to(&earlier.chain(plugins("laterPlugins")).collect::<Vec<_>>());
    let text = if role == Role::Read {
        hook.shorten(call, shown.and_then(FileRead::new).map(|file| (file, Cap::NONE)))
    } else {
        hook.shorten(call, shown.and_then(|shown| output(hook, shown, metadata, role)))
    };
    Some(Value::object([("output", text?.into())]))
}

/// `None` for what an edit says, and for an output that was cut, unless it is a command's and its file can be had.
fn output<'a>(hook: &Hook, shown: &'a str, metadata: &Value, role: Role) -> Option<(Output<'a>, Cap)> {
    let exit = metadata.get("exit").filter(|_| role == Role::Shell);
    let status_at = shown.rfind(STATUS).filter(|_| exit == Some(&Value::Null));
    let (text, status) = shown.split_at(status_at.unwrap_or(shown.len()));
    let output = Output::new(text, status, exit.is_some_and(|code| code.to_string() != "0"));
    if !metadata.flag("truncated") {
        return (role != Role::Other).then_some((output, Cap::NONE));
    }
    let path = metadata.text("outputPath").filter(|_| role == Role::Shell)?;
    let (_, tail) = text.split_once(&format!("{path}\n\n"))?;
    output.saved_at(hook, path, |whole| whole.ends_with(tail).then(|| Cap::opencode_tail(tail.len())))
}
