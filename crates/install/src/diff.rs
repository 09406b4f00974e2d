//! A diff that is safe to paste. Secrets have no telling shape, so every value is masked unless it is known to be harmless.

use similar::TextDiff;

use crate::document::{Document, Kind, Node, Span};
use crate::edit::entry::original_start;
use crate::edit::remote::ORIGIN;
use crate::launcher;
use crate::secrets::MASK;

const HARMLESS_KEYS: [&str; 4] = ["type", "transport", "matcher", ORIGIN];

pub fn masked(before: &Document, after: &Document) -> String {
    let (before, after) = (mask(before), mask(after));
    TextDiff::from_lines(&before, &after).unified_diff().context_radius(2).missing_newline_hint(false).to_string()
}

fn mask(document: &Document) -> String {
    let mut pieces = Vec::new();
    collect(document.root(), &mut pieces);
    let spans = pieces.into_iter().map(|(span, shown)| (span, (!shown).then(|| MASK.to_owned()))).collect();
    // A comment may hold an old secret.
    document.rewritten(spans, |comment| match comment.as_bytes() {
        [b'/', b'*', ..] => format!("/* {MASK} */"),
        [b'#', ..] => format!("# {MASK}"),
        _ => format!("// {MASK}"),
    })
}

/// Lists every key and scalar, and whether it may be shown.
fn collect(node: &Node, pieces: &mut Vec<(Span, bool)>) {
    let command = node.string("command").or(node.string("path"));
    for child in &node.children {
        pieces.extend(child.key_span.clone().map(|span| (span, true)));
        let is_words = child.kind == Kind::List && child.children.iter().all(Node::is_scalar);
        if child.is_scalar() {
            let is_command = Some(child.text.as_str()) == command && is_plain_command(&child.text);
            let is_switch = child.kind == Kind::Word && matches!(child.text.as_str(), "true" | "false" | "null");
            let is_harmless = HARMLESS_KEYS.contains(&child.key.as_str()) || node.key == "env_vars";
            pieces.push((child.span.clone(), is_command || is_switch || is_harmless));
        } else if is_words && (child.key == "command" || (child.key == "args" && command.is_some())) {
            let listed = child.children.iter().map(|word| word.text.clone());
            let words: Vec<_> = command.map(str::to_owned).into_iter().chain(listed).collect();
            let indexes = words.len() - child.children.len()..;
            let shown = |(word, index): (&Node, usize)| (word.span.clone(), is_harmless_word(&words, index));
            pieces.extend(child.children.iter().zip(indexes).map(shown));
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
    if index == 0 {
        return is_plain_command(word);
    }
    let own_end = launcher::length(words).map(|length| original_start(words, length).unwrap_or(words.len()));
    let is_long_flag = word.starts_with("--") && word.bytes().all(|byte| byte == b'-' || byte.is_ascii_lowercase());
    is_long_flag
        || (word.starts_with('-') && word.len() == 2)
        || own_end.is_some_and(|end| index <= end && words[index - 1] != "--url" && !word.contains("://"))
}
