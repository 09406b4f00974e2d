//! Tells prose from code, and cuts prose.

use crate::{Handle, marker};

/// Whether `text` reads as source code, markup, a config file or a patch. Prose that quotes some in fences does not.
pub fn is_code(text: &str) -> bool {
    #[rustfmt::skip]
    const OPENINGS: &[&str] = &[
        "def ", "class ", "import ", "from ", "return ", "fn ", "func ", "let ", "const ", "var ", "#include", "//",
        "SELECT ", "FROM ", "WHERE ", "CREATE ", "export ",
    ];
    if ["#!", "<?xml", "<!DOCTYPE", "-----BEGIN", "{\"", "[{"].iter().any(|start| text.starts_with(start)) {
        return true;
    }
    let (mut lines, mut code_lines, mut fenced) = (0, 0, false);
    for line in text.lines() {
        let words = line.trim();
        if words.starts_with("```") {
            fenced = !fenced;
        } else if line.starts_with("@@ -") || line.starts_with("diff --git ") {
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

/// `text` cut near `limit` characters, with a mark. `None` if it is no prose, or too little would go to pay for the mark.
pub fn cut(text: &str, limit: usize, handle: Handle) -> Option<String> {
    const WORTH_A_MARK: usize = 150;
    const LONGEST_WORD: usize = 60;
    let (end, _) = text.char_indices().nth(limit)?;
    let is_one_token = text.is_ascii() && !text.contains(' ');
    if text.len() - end < WORTH_A_MARK || is_one_token || is_code(text) {
        return None;
    }
    let word_end = text[end..].bytes().take(LONGEST_WORD).position(|byte| byte.is_ascii_whitespace());
    Some(cut_at(text, end + word_end.unwrap_or(0), handle))
}

pub fn cut_at(text: &str, end: usize, handle: Handle) -> String {
    text[..end].to_owned() + &marker::cut(text[end..].chars().count(), handle)
}
