//! Reads Playwright's snapshot, a subset of YAML with one node on each line. Any other line refuses the whole tree.

use std::borrow::Cow;

use super::Parts;
use super::node::{Builder, Node, TEXT, split_indent};
use crate::json::{self, Value};

/// Finds the first tree: a YAML block under a title that ends in "snapshot".
pub fn locate(text: &str) -> Option<Parts<'_>> {
    const FENCE: &str = "\n```yaml\n";
    let titled = |at: &usize| {
        let title = text[..*at].trim_end().trim_end_matches(':');
        title.ends_with("Snapshot") || title.ends_with("Page snapshot")
    };
    let start = text.match_indices(FENCE).map(|(at, _)| at).find(titled)? + FENCE.len();
    let (before, rest) = text.split_at(start);
    let (tree, after) = rest.split_at(rest.find("\n```")?);
    tree.contains(" [ref=").then_some(Parts { before, tree, after })
}

/// Takes the whole text for a tree, as Playwright saves it to a file.
pub fn whole(text: &str) -> Option<Parts<'_>> {
    text.contains(" [ref=").then_some(Parts { before: "", tree: text.trim_end_matches('\n'), after: "" })
}

pub fn parse(tree: &str) -> Option<Vec<Node<'_>>> {
    let mut builder = Builder::default();
    for line in tree.lines() {
        let (depth, entry) = split_indent(line)?;
        let entry = entry.strip_prefix("- ")?;
        if let Some(property) = entry.strip_prefix('/') {
            let (key, value) = property.split_once(": ")?;
            let (owner, value) = (builder.parent_of(depth)?, scalar(value)?);
            match key {
                "url" if owner.url.is_none() => owner.url = Some(value),
                _ => owner.states.push(format!("{key}={}", Value::from(&*value)).into()),
            }
        } else {
            builder.push(depth, node(entry)?)?;
        }
    }
    Some(builder.finish())
}

/// Reads `role "name" [state] [ref=e1]: text`. All before the colon may be in single quotes.
fn node(entry: &str) -> Option<Node<'_>> {
    let quoted = entry.starts_with('\'');
    let key = &entry[usize::from(quoted)..];
    let (role, mut rest) =
        key.split_at(key.bytes().take_while(|byte| byte.is_ascii_lowercase() || *byte == b'-').count());
    let mut node = Node { role, ..Node::default() };
    if rest.starts_with(" \"") {
        (node.name, rest) = name(&rest[1..])?;
        if quoted {
            node.name = node.name.replace("''", "'").into();
        }
    }
    while let Some(attribute) = rest.strip_prefix(" [") {
        let (attribute, after) = attribute.split_once(']')?;
        match attribute.split_once('=') {
            Some(("ref", reference)) if node.reference.is_none() => node.reference = Some(reference),
            Some(("cursor", "pointer")) => node.pointer = true,
            Some(("level", level)) if role == "heading" && node.level.is_none() => {
                node.level = Some(level.parse().ok()?)
            }
            None if attribute == "aria-hidden" => {}
            _ => node.states.push(attribute.into()),
        }
        rest = after;
    }
    let text = match if quoted { rest.strip_prefix('\'')? } else { rest } {
        "" | ":" => None,
        rest => Some(Node::text(scalar(rest.strip_prefix(": ")?)?)),
    };
    if role == TEXT {
        return text.filter(|_| entry.starts_with("text: "));
    }
    node.children = text.map_or_else(Vec::new, |text| vec![text]);
    (!role.is_empty()).then_some(node)
}

/// The JSON string that `text` starts with, and the text after it.
fn name(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let end = 1 + memchr::memchr2(b'"', b'\\', &text.as_bytes()[1..])?;
    if text.as_bytes()[end] == b'"' {
        return Some((text[1..end].into(), &text[end + 1..]));
    }
    let (Value::String(name), after) = json::parse_prefix(text).ok()? else { return None };
    Some((name.into(), after))
}

/// A plain or double-quoted YAML string.
fn scalar(value: &str) -> Option<Cow<'_, str>> {
    let Some(quoted) = value.strip_prefix('"') else { return Some(value.into()) };
    let mut rest = quoted.strip_suffix('"')?;
    let mut text = String::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        let (character, length) = match escape.bytes().next()? {
            b'x' => (char::from(u8::from_str_radix(escape.get(1..3)?, 16).ok()?), 3),
            b'n' => ('\n', 1),
            b'r' => ('\r', 1),
            b't' => ('\t', 1),
            b'b' => ('\u{8}', 1),
            b'f' => ('\u{c}', 1),
            byte @ (b'"' | b'\\') => (char::from(byte), 1),
            _ => return None,
        };
        text.push_str(plain);
        text.push(character);
        rest = &escape[length..];
    }
    Some(if text.is_empty() { rest.into() } else { (text + rest).into() })
}
