//! Reads Chrome DevTools MCP's snapshot: `uid=1_2 role "name" flag key="value"`, indented.
//!
//! The server escapes nothing, so a name may hold quotes and line breaks, and ends where attributes begin.

use std::borrow::Cow;

use super::Parts;
use super::line::{CLOSERS, OPENERS};
use super::node::{Builder, Layout, Node, TEXT, split_indent};

const FLAGS: &[&str] = &[
    "atomic",
    "busy",
    "checked",
    "disableable",
    "disabled",
    "expandable",
    "expanded",
    "focusable",
    "focused",
    "modal",
    "multiline",
    "multiselectable",
    "pressed",
    "readonly",
    "required",
    "selectable",
    "selected",
    "[selected",
];

/// These speak to screen readers, or say only that another flag could be set.
const PLUMBING: &[&str] = &["atomic", "live", "relevant", "disableable", "focusable"];
const PLUMBING_VALUES: &[&str] = &["off", "polite", "assertive", "additions", "removals", "text", "all"];

/// Finds the tree: the whole text, or what follows the server's title for it.
pub fn locate(text: &str) -> Option<Parts<'_>> {
    let start = if text.starts_with("uid=") { 0 } else { text.find("\nuid=")? + 1 };
    let (before, rest) = text.split_at(start);
    let titled = before.lines().any(|line| matches!(line, "## Latest page snapshot" | "## Page content"));
    if !(titled || before.is_empty()) || !rest.lines().next()?.contains(" RootWebArea") {
        return None;
    }
    let (mut end, mut at, mut in_quotes) = (0, 0, false);
    for line in rest.split('\n') {
        let has_uid = line.trim_start_matches(' ').starts_with("uid=");
        if has_uid || (at == end + 1 && (in_quotes || line.starts_with("  "))) {
            in_quotes = (in_quotes && !has_uid) != has_odd_quotes(line);
            end = at + line.len();
        }
        at += line.len() + 1;
    }
    let tree = rest[..end].trim_end_matches('\n');
    Some(Parts { before, tree, after: rest[tree.len()..].trim_end_matches('\n') })
}

fn has_odd_quotes(line: &str) -> bool {
    line.matches('"').count() % 2 == 1
}

pub fn parse(tree: &str) -> Option<Vec<Node<'_>>> {
    let mut builder = Builder::default();
    for record in records(tree) {
        let (depth, record) = split_indent(record)?;
        builder.push(depth, node(record)?)?;
    }
    let mut roots = builder.finish();
    for root in &mut roots {
        let base = root.url.clone().unwrap_or_default();
        tidy_children(root, &BaseUrl::at(&base));
    }
    Some(roots)
}

/// The lines of each node. Verbose snapshots have some nodes without a uid.
fn records(tree: &str) -> Vec<&str> {
    let (mut records, mut start, mut at, mut in_quotes) = (Vec::new(), 0, 0, false);
    for line in tree.split('\n') {
        let content = line.trim_start_matches(' ');
        let without_uid = !in_quotes && (content == "ignored" || content.starts_with("InlineTextBox"));
        if at > 0 && (content.starts_with("uid=") || without_uid) {
            records.push(&tree[start..at - 1]);
            (start, in_quotes) = (at, false);
        }
        in_quotes ^= has_odd_quotes(line);
        at += line.len() + 1;
    }
    records.push(&tree[start..]);
    records
}

fn node(record: &str) -> Option<Node<'_>> {
    let (reference, record) = match record.strip_prefix("uid=") {
        Some(rest) => rest.split_once(' ').map_or((Some(rest), ""), |(uid, rest)| (Some(uid), rest)),
        None => (None, record),
    };
    let (role, rest) = record.split_at(record.find([' ', '"']).unwrap_or(record.len()));
    let is_text = matches!(role, "" | "StaticText");
    let role = match role {
        _ if is_text => "generic",
        "ignored" => "none",
        role => role,
    };
    let mut node = Node { role, reference, ..Node::default() };
    let mut rest = rest.trim_start_matches(' ');
    if let Some(quoted) = rest.strip_prefix('"') {
        // A text may show markup, whose attributes are not the node's.
        let length = if is_text { quoted.rfind('"') } else { quoted_length(quoted) }?;
        (node.name, rest) = (quoted[..length].into(), quoted[length + 1..].trim_start_matches(' '));
    }
    while !rest.is_empty() {
        let key = &rest[..rest.find([' ', '=']).unwrap_or(rest.len())];
        let (value, length) = match rest[key.len()..].strip_prefix("=\"") {
            Some(quoted) => quoted_length(quoted).map(|length| (&quoted[..length], key.len() + length + 3))?,
            None if key == "[selected" => ("", rest.len()),
            None if key.is_empty() => return None,
            None => ("", key.len()),
        };
        // What the browser would not write may be part of a name, so it stays as it came.
        match key {
            "url" if node.url.is_none() && role != "generic" && !value.contains('\n') => node.url = Some(value.into()),
            "level" if role == "heading" && node.level.is_none() => node.level = Some(value.parse().ok()?),
            "level" if role == "listitem" && value.parse::<u8>().is_ok() => {}
            _ if PLUMBING.contains(&key) && value.split_whitespace().all(|word| PLUMBING_VALUES.contains(&word)) => {}
            "[selected" => node.states.push(rest.trim_matches(['[', ']']).into()),
            _ => node.states.push(rest[..length].into()),
        }
        rest = rest[length..].trim_start_matches(' ');
    }
    Some(node)
}

/// The place of the first quote that the record's end or an attribute follows.
fn quoted_length(quoted: &str) -> Option<usize> {
    quoted.match_indices('"').map(|(at, _)| at).find(|at| {
        let Some(next) = quoted[at + 1..].strip_prefix(' ') else { return at + 1 == quoted.len() };
        let (word, rest) = next.split_at(next.bytes().take_while(|byte| matches!(byte, b'a'..=b'z' | b'[')).count());
        (!word.is_empty() && rest.starts_with("=\""))
            || (FLAGS.contains(&word) && (rest.is_empty() || rest.starts_with(' ')))
    })
}

/// The address that links are made relative to.
struct BaseUrl<'a> {
    origin: &'a str,
    without_fragment: &'a str,
}

impl<'a> BaseUrl<'a> {
    fn at(url: &'a str) -> Self {
        let origin = url.match_indices('/').nth(2).filter(|_| url.starts_with("http")).map_or("", |(at, _)| &url[..at]);
        Self { origin, without_fragment: url.split('#').next().unwrap_or(url) }
    }

    fn relative<'u>(&self, url: &'u str) -> &'u str {
        let fragment = url.strip_prefix(self.without_fragment).filter(|rest| rest.starts_with('#'));
        let path = url.strip_prefix(self.origin).filter(|rest| rest.starts_with('/') && !rest.starts_with("//"));
        fragment.or(path).unwrap_or(url)
    }
}

/// Gives the flat runs of text the shape that Playwright would: sentences in paragraphs, lone texts in generics.
fn tidy_children(parent: &mut Node, base: &BaseUrl) {
    let is_text = |node: &Node| node.role == "generic" && !node.name.is_empty() && node.states.is_empty();
    let mut runs: Vec<Vec<Node>> = Vec::new();
    for mut child in std::mem::take(&mut parent.children) {
        match child.role {
            // Line boxes repeat their parent's text, piece by piece.
            "InlineTextBox" => continue,
            "ListMarker" if matches!(child.name.trim(), "" | "•" | "◦" | "▪" | "■" | "‣" | "·" | "-" | "–") =>
            {
                continue;
            }
            "ListMarker" => child = Node::text(child.name),
            "LineBreak" => {
                runs.push(Vec::new());
                continue;
            }
            _ => {}
        }
        if let Some(Cow::Borrowed(url)) = child.url {
            child.url = Some(base.relative(url).into());
        }
        tidy_children(&mut child, base);
        if is_text(&child) && child.children.is_empty() {
            child.role = TEXT;
        }
        match runs.last_mut() {
            Some(run) if run.last().is_some_and(|last| continues(last, &child)) => run.push(child),
            _ => runs.push(vec![child]),
        }
    }
    parent.children.extend(runs.into_iter().filter_map(wrap));
}

fn continues(last: &Node, next: &Node) -> bool {
    let in_sentence = |node: &Node| matches!(node.layout(), Layout::Text | Layout::Link | Layout::Phrase(..));
    let left_open = last.role == TEXT && (last.name.ends_with(char::is_whitespace) || last.name.ends_with(OPENERS));
    let right_open =
        next.role == TEXT && (next.name.starts_with(char::is_whitespace) || next.name.starts_with(CLOSERS));
    in_sentence(last) && in_sentence(next) && (left_open || right_open)
}

fn wrap(mut run: Vec<Node>) -> Option<Node> {
    if run.iter().all(|node| node.role == TEXT) {
        // Nothing tells a clickable text from another here, so the outline decides by its length.
        let text: String = run.iter().map(|node| &*node.name).collect();
        let mut words = run.iter().filter(|node| !node.name.trim().is_empty()).peekable();
        words.peek()?;
        let reference = words.find_map(|node| node.reference);
        return Some(Node { role: "generic", reference, children: vec![Node::text(text)], ..Node::default() });
    }
    if run.len() == 1 { run.pop() } else { Some(Node { role: "paragraph", children: run, ..Node::default() }) }
}
