//! The language of a text that comes without a name.

use serde::de::IgnoredAny;

use super::Source;
use crate::Language::{self, *};

const KEYWORDS: &str = "import |from |export |const |let |var |function |async |def |class |return |if |for |while |fn |\
    pub |use |impl |struct |package |func |type |interface |print(|//|/*|#!|#[|#include";

/// Code that no grammar parses is [`Language::Other`], so that the rules for prose never touch it.
pub fn guess(text: &str) -> Language {
    if is_yaml(text) || (text.starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok()) {
        return Other;
    }
    let (code, prose) = count_lines(text);
    let unparsed = if code > prose || text.starts_with("#!") { Other } else { Prose };
    // Long comments and docstrings can outnumber the code, but prose does not parse.
    if unparsed == Prose && code < 2 {
        return Prose;
    }
    let has_line = |start: &str| text.lines().any(|line| line.trim_start().starts_with(start));
    // Short snippets parse in several languages, so the likeliest is tried first.
    let hints = [(Go, "package "), (Go, "func "), (Python, "def "), (Rust, "fn "), (Rust, "pub "), (Rust, "use ")];
    let hinted = hints.into_iter().find(|(_, start)| has_line(start)).map(|(language, _)| language);
    let mut languages = hinted.into_iter().chain([JavaScript, TypeScript, Tsx, Python, Rust, Go]);
    languages.find(|&language| Source::parse(text, language).is_ok()).unwrap_or(unparsed)
}

/// How many lines look like code, and how many like prose.
fn count_lines(text: &str) -> (usize, usize) {
    let (mut code, mut prose, mut fenced) = (0, 0, false);
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let bare = line.trim();
        if line.starts_with("```") || line.starts_with("~~~") {
            fenced = !fenced;
            prose += 1;
        } else if !fenced && is_statement(bare) {
            code += 1;
        } else if !fenced && !line.starts_with([' ', '\t', '#']) {
            prose += 1;
        }
    }
    (code, prose)
}

fn is_statement(line: &str) -> bool {
    let words = line.split(' ').filter(|word| word.bytes().all(|byte| byte.is_ascii_alphabetic())).count();
    let is_sentence = words > 6 || (words > 2 && line.starts_with(char::is_uppercase)) || line.starts_with("- ");
    let has_keyword = KEYWORDS.split('|').any(|keyword| line.starts_with(keyword));
    let has_syntax = line.ends_with([';', '{', '(', '[']) || line.starts_with(['}', ')', ']']) || line.contains(" = ");
    let is_call = line.ends_with(')') && line.split('(').next().is_some_and(|name| !name.contains(' '));
    let is_data = line.starts_with(['{', '[']) && line.contains('"');
    line.starts_with("//")
        || (!is_sentence && (has_syntax || is_call || is_data || (has_keyword && !line.ends_with('.'))))
}

/// Nested `key: value` lines, whose indentation is content.
fn is_yaml(text: &str) -> bool {
    let is_entry = |line: &&str| {
        let key = line.trim_start().trim_start_matches("- ").split_once(':').map(|(key, _)| key);
        key.is_some_and(|key| key.starts_with(char::is_lowercase) && !key.contains([' ', '(']))
    };
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')).collect();
    let is_nested = lines.iter().any(|line| line.starts_with(' ') && is_entry(line));
    is_nested && lines.iter().filter(|line| is_entry(line)).count() * 3 > lines.len() * 2
}
