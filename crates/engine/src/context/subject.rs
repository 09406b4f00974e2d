//! What a call is about, in words by which a model finds it among its earlier calls.

use shadowshield_core::json::Value;
use shadowshield_core::shell::Command;

use crate::content::command_in;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    File(String),
    Command(String),
    Arguments(String),
}

impl Subject {
    pub fn of(arguments: &Value) -> Self {
        const PATH_KEYS: &[&str] = &["file_path", "filePath", "notebook_path", "path", "filename", "file"];
        let is_search = ["pattern", "query"].iter().any(|key| arguments.get(key).is_some());
        match (PATH_KEYS.iter().find_map(|key| arguments.text(key)), command_in(arguments)) {
            (Some(path), _) if !is_search => Self::File(path.into()),
            (_, Some(command)) => Self::Command(command),
            _ => Self::Arguments(arguments.to_string()),
        }
    }

    /// `Read of src/main.rs`, a command in backticks, or a tool with its arguments.
    pub fn name(&self, tool: &str) -> String {
        let tool = without_server(tool);
        match self {
            Self::File(path) => format!("{tool} of {}", last_components(path, 3)),
            Self::Command(command) => format!("`{}`", abridged(command)),
            Self::Arguments(arguments) => format!("{tool} {}", abridged(arguments)),
        }
    }

    pub fn text(&self) -> &str {
        let (Self::File(text) | Self::Command(text) | Self::Arguments(text)) = self;
        text
    }

    /// Whether one is a file and the other a command that prints it.
    pub fn is_printed_by(&self, other: &Self) -> bool {
        matches!((self, other), (Self::File(path), Self::Command(command)) | (Self::Command(command), Self::File(path))
            if command.contains(last_components(path, 1)) && Command::parse(command).prints_only_files())
    }
}

/// Claude Code puts the server before a tool's name.
pub(super) fn without_server(tool: &str) -> &str {
    tool.rsplit("__").next().unwrap_or(tool)
}

fn last_components(path: &str, count: usize) -> &str {
    path.rmatch_indices(['/', '\\']).nth(count - 1).map_or(path, |(at, _)| &path[at + 1..])
}

/// On one line, and without the middle of a long one, since commands often begin alike.
fn abridged(text: &str) -> String {
    const END_BYTES: usize = 40;
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    if text.len() <= 2 * END_BYTES + 10 {
        return one_line(text);
    }
    let (head, tail) = (text.floor_char_boundary(END_BYTES), text.ceil_char_boundary(text.len() - END_BYTES));
    format!("{}…{}", one_line(&text[..head]), one_line(&text[tail..]))
}
