//! Recognises calls that return a file's contents, which a model edits by exact match.
//!
//! A wrong yes only costs savings, so every rule leans that way.

use shadowshield_core::json::Value;

use crate::arguments::{has_word, names_path, strings};

const READS: &[&str] = &["read", "view", "cat", "open", "head", "tail", "readfile", "edit", "editor"];
const GETS: &[&str] = &["get", "fetch", "show", "download", "load", "retrieve", "print", "display", "getfile"];
const CONTENTS: &[&str] =
    &["file", "files", "content", "contents", "text", "source", "code", "blob", "raw", "lines", "document", "getfile"];
const ABOUT_FILES: &[&str] = &["info", "metadata", "stat", "stats", "tree", "directory", "dir", "list", "history"];
const PRINTERS: &[&str] = &[
    "cat",
    "bat",
    "batcat",
    "zcat",
    "tac",
    "head",
    "tail",
    "sed",
    "awk",
    "nl",
    "less",
    "more",
    "type",
    "get-content",
    "gc",
    "jq",
    "yq",
    "cut",
    "xxd",
    "od",
    "hexdump",
    "diff",
    "cat-file",
    "blame",
    "json.tool",
    // Also ShadowShield's own command, whose output must never be shortened again.
    "expand",
];

pub(crate) fn returns_file(tool: &str, arguments: &Value) -> bool {
    let (reads, contents) = (has_word(tool, READS), has_word(tool, CONTENTS));
    let by_name = if names_path(arguments) {
        reads || (contents && has_word(tool, GETS)) || arguments.text("command") == Some("view")
    } else {
        reads && has_word(tool, &["file", "readfile"])
    };
    let only_about_files = has_word(tool, ABOUT_FILES) && !has_word(tool, &["content", "contents"]);
    (by_name && !only_about_files) || command_in(arguments).is_some_and(|command| prints_file(&command))
}

/// The shell command among the arguments, whether it is one string or a list of words.
fn command_in(arguments: &Value) -> Option<String> {
    let is_command = |key: &str| has_word(key, &["command", "commands", "cmd", "script", "argv", "args"]);
    let parts: Vec<_> =
        strings(arguments).into_iter().filter(|(key, _)| is_command(key)).map(|(_, text)| text).collect();
    (!parts.is_empty()).then(|| parts.join(" "))
}

/// Whether any part of a shell command prints a file. `tests | tail` does not; `ssh host cat file` does.
pub(crate) fn prints_file(command: &str) -> bool {
    let command = command.to_ascii_lowercase().replace("||", ";").replace("2>&1", "").replace("|&", "|");
    command.split([';', '&', '\n', '(', '`']).any(|pipeline| {
        pipeline.split('|').enumerate().any(|(position, stage)| {
            let words: Vec<_> = stage.split_whitespace().map(program_name).collect();
            let has = |word: &str| words.contains(&word);
            let prints =
                PRINTERS.iter().any(|printer| has(printer)) || (has("show") && (has("git") || has("shadowshield-mcp")));
            let writes = stage.contains("<<") || (has("sed") && has("-i"));
            (position == 0 || has("xargs")) && prints && !writes
        })
    })
}

fn program_name(word: &str) -> &str {
    let word = word.trim_matches(['"', '\'', ')']);
    word.rsplit(['/', '\\']).next().unwrap_or(word).trim_end_matches(".exe")
}

#[cfg(test)]
mod tests {
    use shadowshield_core::json::parse;

    use super::*;

    #[test]
    fn tools_that_return_a_file_are_told_from_those_about_files() {
        for (tool, arguments, expected) in [
            ("read_text_file", r#"{"path": "a.json"}"#, true),
            ("read_multiple_files", r#"{"paths": ["a.json"]}"#, true),
            ("get_file_contents", r#"{"repo": "r", "path": "package.json"}"#, true),
            ("getFileText", r#"{"pathInProject": "a.json"}"#, true),
            ("Read", r#"{"file_path": "a.json"}"#, true),
            ("view", r#"{"target": "C:\\a.json"}"#, true),
            ("str_replace_based_tool", r#"{"command": "view", "path": "/a.json"}"#, true),
            ("drive_read_file", r#"{"id": "1"}"#, true),
            ("run", r#"{"command": "cat", "args": ["a.json"]}"#, true),
            ("get_file_info", r#"{"path": "a.json"}"#, false),
            ("directory_tree", r#"{"path": "/src"}"#, false),
            ("search_files", r#"{"path": "/src", "pattern": "cat"}"#, false),
            ("get_pull_request_files", r#"{"number": 1}"#, false),
            ("read_graph", "{}", false),
        ] {
            assert_eq!(returns_file(tool, &parse(arguments).unwrap()), expected, "{tool}");
        }
    }

    #[test]
    fn commands_that_print_a_file_are_told_from_filters() {
        for command in [
            "cat a.log",
            "cd x && /bin/sed -n 1,9p a.log",
            "bash -c 'head a.log'",
            "docker exec c cat a.json | jq .",
            "find . -name '*.log' | xargs cat",
            "git -C x show HEAD:a.json",
            "npx shadowshield-mcp expand ss:3f9a1c0b77de",
            "~/.shadowshield/bin/shadowshield-mcp show ss:3f9a1c0b77de",
            "false || Get-Content a.log",
        ] {
            assert!(prints_file(command), "{command}");
        }
        for command in ["npm test 2>&1 | tail -80", "find . -type f", "cat > t.py <<EOF\nx\nEOF\npytest", "pip show x"]
        {
            assert!(!prints_file(command), "{command}");
        }
    }
}
