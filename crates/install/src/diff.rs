//! A diff that is safe to paste. Secrets have no telling shape, so every value is masked unless it is known to be harmless.

use similar::TextDiff;

use crate::document::{Document, Kind, Node, Span};
use crate::edit::entry::original_start;
use crate::edit::remote::ORIGIN;
use crate::launcher;

const MASK: &str = "***";
const HARMLESS_KEYS: [&str; 4] = ["type", "transport", "matcher", ORIGIN];

pub fn masked(before: &Document, after: &Document) -> String {
    let (before, after) = (mask(before), mask(after));
    TextDiff::from_lines(&before, &after).unified_diff().context_radius(2).missing_newline_hint(false).to_string()
}

fn mask(document: &Document) -> String {
    let mut pieces = Vec::new();
    collect(document.root(), &mut pieces);
    pieces.sort_by_key(|(span, _)| span.start);
    let text = document.text();
    let (mut masked, mut done) = (String::new(), 0);
    for (span, shown) in pieces.into_iter().chain([(text.len()..text.len(), true)]) {
        // Between keys and values are only punctuation and comments, and a comment may hold an old secret.
        let mut gap = &text[done.min(span.start)..span.start];
        while let Some(next) = gap.chars().next() {
            let comment = document.format.comment(gap);
            match comment {
                Some(_) if gap.starts_with("/*") => masked += &format!("/* {MASK} */"),
                Some(_) => masked += &format!("{} {MASK}", if next == '#' { "#" } else { "//" }),
                None => masked.push(next),
            }
            gap = &gap[comment.unwrap_or(next.len_utf8())..];
        }
        masked += &if shown { text[span.clone()].to_owned() } else { format!("\"{MASK}\"") };
        done = span.end;
    }
    masked
}

/// Lists every key and scalar, and whether it may be shown.
fn collect(node: &Node, pieces: &mut Vec<(Span, bool)>) {
    let is_scalar = |node: &Node| matches!(node.kind, Kind::String | Kind::Word);
    let command = node.string("command").or(node.string("path"));
    for child in &node.children {
        pieces.extend(child.key_span.clone().map(|span| (span, true)));
        if is_scalar(child) {
            let is_command = Some(child.text.as_str()) == command && is_plain_command(&child.text);
            let is_switch = child.kind == Kind::Word && matches!(child.text.as_str(), "true" | "false" | "null");
            pieces.push((child.span.clone(), is_command || is_switch || HARMLESS_KEYS.contains(&child.key.as_str())));
        } else if let Some(command) = command.filter(|_| child.key == "args" && child.children.iter().all(is_scalar)) {
            let args = child.children.iter().map(|arg| arg.text.clone());
            let words: Vec<_> = [command.to_owned()].into_iter().chain(args).collect();
            let shown = |(index, arg): (usize, &Node)| (arg.span.clone(), is_harmless_word(&words, index + 1));
            pieces.extend(child.children.iter().enumerate().map(shown));
        } else {
            collect(child, pieces);
        }
    }
}

/// A program alone, or ShadowShield's hook.
fn is_plain_command(command: &str) -> bool {
    let is_hook = |words: Vec<String>| words.len() == 2 && launcher::length(&words) == Some(1);
    !command.contains(char::is_whitespace)
        || launcher::length(&[command.to_owned()]).is_some()
        || shlex::split(command).is_some_and(is_hook)
}

/// ShadowShield's own arguments other than the URL, the wrapped program, and the names of flags.
fn is_harmless_word(words: &[String], index: usize) -> bool {
    let word = &words[index];
    let own_end = launcher::length(words).map(|length| original_start(words, length).unwrap_or(words.len()));
    let is_long_flag = word.starts_with("--") && word.bytes().all(|byte| byte == b'-' || byte.is_ascii_lowercase());
    is_long_flag
        || (word.starts_with('-') && word.len() == 2)
        || own_end.is_some_and(|end| index <= end && words[index - 1] != "--url" && !word.contains("://"))
}
