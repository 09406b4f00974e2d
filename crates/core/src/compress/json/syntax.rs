//! When strings and keys can go without quotes. Whatever could be read as anything else is a JSON string.

use crate::json::write_string;

fn is_plain(text: &str) -> bool {
    let breaks_out = |c: char| {
        matches!(c, ',' | '[' | ']' | '{' | '}' | '"' | '\\') || c.is_control() || c.is_whitespace() && c != ' '
    };
    !text.is_empty() && !text.starts_with([' ', '@', '(']) && !text.ends_with(' ') && !text.contains(breaks_out)
}

/// Also true of `True`, `007` and `1e5`, which a reader might write back as a boolean or a number.
fn looks_like_literal(text: &str) -> bool {
    ["true", "false", "null"].iter().any(|literal| text.eq_ignore_ascii_case(literal))
        || text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) && text.parse::<f64>().is_ok()
}

/// Whether `text` starts like the `field=value` that may end a row.
fn looks_like_named_cell(text: &str) -> bool {
    text.split_once('=').is_some_and(|(name, _)| !name.contains([':', '?']))
}

fn write(out: &mut String, text: &str, bare: bool) {
    if bare { out.push_str(text) } else { write_string(out, text) }
}

pub fn write_text(out: &mut String, text: &str) {
    let bare = is_plain(text) && !looks_like_literal(text) && !looks_like_named_cell(text) && !text.contains(": ");
    write(out, text, bare);
}

pub fn write_key(out: &mut String, key: &str) {
    write(out, key, is_plain(key) && !key.contains([':', '=']));
}

/// Writes a key as a step in a dotted path.
pub fn write_step(out: &mut String, key: &str) {
    write(out, key, is_plain(key) && !key.contains([':', '=', '.']));
}
