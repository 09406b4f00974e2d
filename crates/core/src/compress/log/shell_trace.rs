//! The commands that `set -x` echoes. Those of the script itself (`+ `) stay; nested ones (`++ `) are noise.

use super::line::{Line, Role};

/// An echoed argument that is still open after this many lines was no argument.
const LONGEST_ARGUMENT: usize = 100;

/// How many lines the nested command at the start of `lines` takes, if there is one.
pub fn nested_command(lines: &[Line]) -> Option<usize> {
    let command = lines[0].text.strip_prefix("++")?.trim_start_matches('+').strip_prefix(' ')?;
    if !ends_quoted(command, false) {
        return Some(1);
    }
    let mut rest = lines[1..].iter().take(LONGEST_ARGUMENT).take_while(|line| !line.text.starts_with("++"));
    Some(rest.position(|line| !ends_quoted(line.text, true)).map_or(1, |last| last + 2))
}

/// Whether any line is a command of the script itself, without which `++ ` means something else.
pub fn is_on(lines: &[Line]) -> bool {
    let is_command = |line: &Line| line.text.strip_prefix("+ ").is_some_and(|command| !command.starts_with(' '));
    lines.iter().any(|line| line.role != Role::Exact && is_command(line))
}

fn ends_quoted(text: &str, mut quoted: bool) -> bool {
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\'' => quoted = !quoted,
            b'\\' if !quoted => _ = bytes.next(),
            _ => {}
        }
    }
    quoted
}
