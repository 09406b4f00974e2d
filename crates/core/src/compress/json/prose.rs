//! Tells prose from code, and cuts prose.

use std::ops::Range;

use crate::{Handle, marker};

/// Whether `text` reads as source code, markup, a template, a config file or a patch. Prose that quotes some in fences does not.
pub fn is_code(text: &str) -> bool {
    #[rustfmt::skip]
    const OPENINGS: &[&str] = &[
        "def ", "class ", "import ", "from ", "return ", "fn ", "func ", "let ", "const ", "var ", "#include", "//",
        "SELECT ", "FROM ", "WHERE ", "CREATE ", "export ",
    ];
    const STARTS: &[&str] = &["#!", "<?xml", "<!DOCTYPE", "<!doctype", "<html", "-----BEGIN", "{\"", "[{"];
    if STARTS.iter().any(|start| text.starts_with(start)) {
        return true;
    }
    let (mut lines, mut code_lines, mut fenced) = (0, 0, false);
    for line in text.lines() {
        let words = line.trim();
        if words.starts_with("```") {
            fenced = !fenced;
        } else if line.starts_with("@@ -") || line.starts_with("diff --git ") || !fenced && has_placeholder(line) {
            return true;
        } else if !fenced && !words.is_empty() {
            let is_indented = line.starts_with(['\t', ' ']) && !words.starts_with(['-', '*', '<']);
            let is_code = is_indented
                || words.ends_with([';', '{', '}', '(', '[', '='])
                || words.contains(" = ")
                || OPENINGS.iter().any(|opening| words.starts_with(opening));
            lines += 1;
            code_lines += usize::from(is_code);
        }
    }
    code_lines * 5 > lines * 2
}

fn has_placeholder(line: &str) -> bool {
    memchr::memchr_iter(b'{', line.as_bytes()).any(|at| line[at + 1..].starts_with(['{', '%']))
}

/// About `limit` characters of `text`, a mark and its last sentence or two. `None` if it is no prose, if what would go quotes
/// an error, or if too little would go to pay for the mark.
pub fn cut(text: &str, limit: usize, handle: Handle) -> Option<String> {
    const WORTH_A_MARK: usize = 150;
    const LONGEST_WORD: usize = 60;
    if text.len() < limit + WORTH_A_MARK || text.is_ascii() && !text.contains(' ') {
        return None;
    }
    let (start, _) = text.char_indices().nth(limit)?;
    let (end, _) = text.char_indices().nth_back(limit / 6)?;
    let start = start + text[start..].bytes().take(LONGEST_WORD).position(|c| c.is_ascii_whitespace()).unwrap_or(0);
    let end = end - text[..end].bytes().rev().take(LONGEST_WORD).position(|c| c.is_ascii_whitespace()).unwrap_or(0);
    let may_go = end >= start + WORTH_A_MARK && !quotes_error(&text[..end], start) && !is_code(text);
    may_go.then(|| cut_out(text, start..end, handle))
}

pub fn cut_out(text: &str, gap: Range<usize>, handle: Handle) -> String {
    [&text[..gap.start], &marker::cut(text[gap.clone()].chars().count(), handle), &text[gap.end..]].concat()
}

/// Whether a label such as `TypeError: ` or `Caused by: ` ends after `from`.
fn quotes_error(text: &str, from: usize) -> bool {
    const LABELS: &[&str] =
        &["error", "exception", "fatal", "panic", "cause", "caused by", "reason", "failed", "failure"];
    memchr::memchr_iter(b':', &text.as_bytes()[from..]).any(|at| {
        let before = &text.as_bytes()[..from + at];
        let ends_with =
            |label: &&str| before[before.len().saturating_sub(label.len())..].eq_ignore_ascii_case(label.as_bytes());
        LABELS.iter().any(ends_with)
    })
}
