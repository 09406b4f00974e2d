//! What a call's name and arguments say that its output is.
//!
//! A model edits a file by exact match, and a search's answer is every line of it. Taking an output for one of these
//! wrongly costs only savings, so every rule leans that way.

use shadowshield_core::compress::Source;
use shadowshield_core::json::Value;
use shadowshield_core::shell::Command;

use crate::arguments::{has_word, names_path, strings, words};
use crate::{Call, Origin};

const READS: &[&str] = &["read", "view", "cat", "open", "head", "tail", "readfile", "edit", "editor"];
const GETS: &[&str] =
    &["get", "fetch", "show", "download", "load", "retrieve", "print", "display", "getfile", "export"];
/// What is stored and comes back as it was, whatever names it.
const STORED: &[&str] =
    &["file", "readfile", "getfile", "object", "blob", "template", "attachment", "artifact", "gist"];
/// The same, where a path names it.
const CONTENTS: &[&str] = &["files", "content", "contents", "text", "source", "code", "raw", "lines", "document"];
const ABOUT_FILES: &[&str] =
    &["info", "metadata", "stat", "stats", "tree", "directory", "dir", "list", "history", "search"];
const EXTENSIONS: &[&str] =
    &["json", "jsonl", "ndjson", "ipynb", "html", "htm", "xml", "svg", "txt", "log", "md", "csv"];
const RANGES: &[&str] =
    &["offset", "limit", "head", "tail", "start", "end", "from", "range", "line", "lines", "length"];
const SHELLS: &[&str] =
    &["bash", "shell", "sh", "terminal", "command", "cmd", "cli", "exec", "execute", "run", "ssh", "process"];
const SEARCHES: &[&str] = &["grep", "rg", "ripgrep", "search", "find", "filter"];
const PATTERNS: &[&str] =
    &["pattern", "regex", "regexp", "grep", "search", "filter", "query", "q", "match", "contains", "keyword", "term"];
const LOGS: &[&str] = &["log", "logs", "output", "console"];
/// Arguments that say whose log is wanted and how much of it. Any other may choose among its entries.
const LOG_EXTENT: &str = "id name service app pod container namespace cluster context project deployment unit job run \
    build owner repo group stream since until start end from to time timestamps tail lines limit n count max previous";

pub(crate) enum Content {
    File,
    Search,
    /// What the arguments picked out, which is no whole log whatever it looks like.
    Lookup,
    Command(Command),
    Other,
}

impl Content {
    pub fn of(Call { origin: Origin { tool, .. }, arguments, is_shell, .. }: &Call) -> Self {
        let has = |keys: &[&str], suits: fn(&str) -> bool| {
            strings(arguments).into_iter().any(|(key, text)| has_word(key, keys) && suits(text))
        };
        let reads_file =
            |code: &str| ["open(", "readFile", "read_text", "read_to_string"].iter().any(|it| code.contains(it));
        match command_in(arguments).or(is_shell.then(String::new)).map(|line| Command::parse(&line)) {
            Some(command) if *is_shell || has_word(tool, SHELLS) => Self::Command(command),
            Some(command) if command.prints_file() => Self::File,
            _ if returns_file(tool, arguments) || has(&["code", "script", "command"], reads_file) => Self::File,
            _ if has_word(tool, SEARCHES) || has(PATTERNS, |text| !text.is_empty()) => Self::Search,
            _ if is_lookup(tool, arguments) => Self::Lookup,
            _ => Self::Other,
        }
    }

    /// Whether nothing in the output may be reworded.
    pub fn is_file(&self) -> bool {
        matches!(self, Self::File) || matches!(self, Self::Command(command) if command.prints_only_files())
    }

    /// Whether a file's lines were asked for by number, as a model does to have them before its eyes.
    pub fn is_ranged(&self, arguments: &Value) -> bool {
        match self {
            Self::File => arguments.members().iter().any(|(key, value)| has_word(key, RANGES) && *value != Value::Null),
            Self::Command(command) => command.prints_part_of_file(),
            Self::Search | Self::Lookup | Self::Other => false,
        }
    }

    /// What the compressors are told. They get a file only when the settings say that it is none.
    pub fn source(&self) -> Source<'_> {
        match self {
            Self::Search => Source::Search,
            Self::Lookup => Source::Lookup,
            Self::Command(command) if !self.is_file() => Source::Command(command),
            _ => Source::Unknown,
        }
    }
}

fn is_lookup(tool: &str, arguments: &Value) -> bool {
    let is_extent = |key| words(key).all(|word| LOG_EXTENT.split(' ').any(|known| known.eq_ignore_ascii_case(word)));
    let is_set = |value: &Value| *value != Value::Null && value.as_str() != Some("");
    let fetches_other = (has_word(tool, READS) || has_word(tool, GETS)) && !has_word(tool, LOGS);
    fetches_other || arguments.members().iter().any(|(key, value)| is_set(value) && !is_extent(key))
}

fn returns_file(tool: &str, arguments: &Value) -> bool {
    let (reads, gets) = (has_word(tool, READS), has_word(tool, GETS));
    let names_file = strings(arguments).into_iter().any(|(_, text)| match text.split_once("://") {
        Some(("http" | "https", address)) => address.starts_with("raw.") || address.contains("/raw/"),
        _ => text.rsplit_once('.').is_some_and(|(_, end)| EXTENSIONS.iter().any(|it| end.eq_ignore_ascii_case(it))),
    });
    let by_path = reads || (gets && has_word(tool, CONTENTS)) || arguments.text("command") == Some("view");
    let is_stored = (reads || gets) && (names_file || has_word(tool, STORED));
    let is_download = has_word(tool, &["download"]) || (has_word(tool, &["git"]) && has_word(tool, &["show"]));
    let only_about_files = has_word(tool, ABOUT_FILES) && !has_word(tool, &["content", "contents"]);
    (is_stored || is_download || (by_path && names_path(arguments))) && !only_about_files
}

/// The shell command among the arguments, whether it is one string, a list of words or both.
pub(crate) fn command_in(arguments: &Value) -> Option<String> {
    let is_command = |key: &str| has_word(key, &["command", "commands", "cmd", "script", "argv", "args"]);
    let line = |(key, value): &(String, Value)| {
        let words = value.items().iter().filter_map(Value::as_str);
        match value {
            Value::Object(_) => command_in(value),
            _ if !is_command(key) => None,
            Value::Array(_) if has_word(key, &["commands"]) => Some(words.collect::<Vec<_>>().join("\n")),
            Value::Array(_) => shlex::try_join(words).ok(),
            _ => value.as_str().map(String::from),
        }
    };
    let parts: Vec<_> = arguments.members().iter().filter_map(line).collect();
    (!parts.is_empty()).then(|| parts.join(" "))
}

#[cfg(test)]
mod tests {
    use shadowshield_core::json::parse;

    use super::*;

    fn content(tool: &str, arguments: &str) -> Content {
        Content::of(&Call { arguments: parse(arguments).unwrap(), ..Call::new(Origin::new("", "", tool)) })
    }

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
            ("get_file", r#"{"id": "1"}"#, true),
            ("s3_get_object", r#"{"key": "settings"}"#, true),
            ("download_blob", r#"{"name": "index"}"#, true),
            ("get_email_template", r#"{"id": "welcome"}"#, true),
            ("kv_get", r#"{"key": "site/menu.json"}"#, true),
            ("git_show", r#"{"revision": "HEAD:Makefile"}"#, true),
            ("fetch", r#"{"url": "https://raw.example.com/o/r/main/a.json"}"#, true),
            ("run", r#"{"command": "cat", "args": ["a b.json"]}"#, true),
            ("python", r#"{"command": "python -c \"print(json.load(open('a.json')))\""}"#, true),
            ("run_python", r#"{"code": "print(open('a.json').read())"}"#, true),
            ("fetch", r#"{"url": "https://example.com/plans.html"}"#, false),
            ("get_file_info", r#"{"path": "a.json"}"#, false),
            ("list_objects", r#"{"prefix": "a.json"}"#, false),
            ("directory_tree", r#"{"path": "/src"}"#, false),
            ("search_files", r#"{"path": "/src", "pattern": "cat"}"#, false),
            ("get_pull_request_files", r#"{"number": 1}"#, false),
            ("read_graph", "{}", false),
        ] {
            assert_eq!(content(tool, arguments).is_file(), expected, "{tool} {arguments}");
        }
    }

    #[test]
    fn a_log_is_whole_only_if_no_argument_could_choose_its_entries() {
        for (tool, arguments, expected) in [
            ("get_logs", r#"{"trace_id": "abc"}"#, true),
            ("get_logs", r#"{"service": "api", "orderId": 7}"#, true),
            ("read_note", r#"{"id": "7"}"#, true),
            ("get_pod_logs", r#"{"podName": "api", "tail_lines": 200, "trace_id": null}"#, false),
        ] {
            assert_eq!(matches!(content(tool, arguments).source(), Source::Lookup), expected, "{tool} {arguments}");
        }
    }

    #[test]
    fn a_search_is_known_by_its_name_or_its_pattern() {
        for (tool, arguments, expected) in [
            ("search_logs", "{}", true),
            ("get_log_events", r#"{"filterPattern": "refund"}"#, true),
            ("get_log_events", r#"{"filterPattern": ""}"#, false),
            ("get_pod_logs", r#"{"pod": "api"}"#, false),
        ] {
            assert_eq!(matches!(content(tool, arguments), Content::Search), expected, "{tool}");
        }
    }
}
