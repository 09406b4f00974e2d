//! A result as Claude Code gives it to its hook.

use std::fs;
use std::path::{Path, PathBuf};

use shadowshield_core::json::{self, Value};

use super::{ENGINE_BYTES, Finished};

/// The members of the hook's input that describe the call. `transcript` is the file that it was read from.
pub fn hook_input(call: &Finished, transcript: &Path) -> Value {
    Value::object([
        ("hook_event_name", if call.result.failed { "PostToolUseFailure" } else { "PostToolUse" }.into()),
        ("cwd", call.folder.into()),
        ("tool_use_id", call.result.call.to_string().into()),
        ("tool_name", call.tool.qualified().into()),
        ("tool_input", call.arguments.clone()),
        ("tool_response", tool_response(call, transcript)),
    ])
}

/// Subagents' transcripts often keep only a result's text.
fn tool_response(Finished { tool, arguments, result, .. }: &Finished, transcript: &Path) -> Value {
    let text = || Value::from(&*result.text);
    let recorded = || json::parse(result.response).ok().filter(|response| !response.members().is_empty());
    match &*tool.name {
        _ if tool.server.is_some() => Value::Array(vec![Value::object([("type", "text".into()), ("text", text())])]),
        "Bash" | "PowerShell" => {
            let response = recorded().unwrap_or_else(|| Value::object([("stdout", text())]));
            let spilled = response.text("persistedOutputPath").and_then(|path| spilled_file(transcript, path));
            match spilled.and_then(|path| fs::read_to_string(path).ok()) {
                Some(whole) => Value::object([("stdout", whole.into())]),
                None => response,
            }
        }
        "Grep" => recorded().unwrap_or_else(|| {
            Value::object([("mode", arguments.get("output_mode").cloned().unwrap_or_default()), ("content", text())])
        }),
        "Read" => file_read(arguments, &result.text).unwrap_or_default(),
        _ => Value::Object(Vec::new()),
    }
}

/// Where the client saved an output that was over its cap. Only the transcript's own folder is looked in.
fn spilled_file(transcript: &Path, recorded: &str) -> Option<PathBuf> {
    let session = match transcript.parent()? {
        folder if folder.ends_with("subagents") => folder.parent()?.to_owned(),
        _ => transcript.with_extension(""),
    };
    let path = session.join("tool-results").join(recorded.rsplit(['/', '\\']).next()?);
    path.metadata().is_ok_and(|file| file.is_file() && file.len() <= ENGINE_BYTES as u64).then_some(path)
}

/// The response of `Read`, from the numbered lines that the model got.
fn file_read(arguments: &Value, text: &str) -> Option<Value> {
    let numbered = |line| {
        let (number, line) = str::split_once(line, ['\t', '→'])?;
        Some((number.trim_start().parse::<usize>().ok()?, line))
    };
    let (numbers, lines): (Vec<_>, Vec<_>) = text.split('\n').map_while(numbered).unzip();
    let number = |count: usize| json::parse(&count.to_string()).unwrap_or_default();
    let file = Value::object([
        ("filePath", arguments.get("file_path").cloned().unwrap_or_default()),
        ("content", lines.join("\n").into()),
        ("numLines", number(lines.len())),
        ("startLine", number(*numbers.first()?)),
        ("totalLines", number(*numbers.last()?)),
    ]);
    Some(Value::object([("type", "text".into()), ("file", file)]))
}
