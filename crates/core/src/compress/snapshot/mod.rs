//! Accessibility snapshots of Playwright MCP and Chrome DevTools MCP.
//!
//! [`playwright`] and [`devtools`] read their server's tree into [`node::Node`]s, and [`outline`] writes those as
//! Markdown with refs. What surrounds the tree (code, page URL, console lines) stays as it is.

mod devtools;
mod line;
mod lossless;
mod node;
mod outline;
mod playwright;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use memchr::memmem;

use super::{Kind, Level, Options, Rewrite};

/// A result, split around its tree.
struct Parts<'a> {
    before: &'a str,
    tree: &'a str,
    after: &'a str,
}

pub(super) fn rewrite(text: &str, options: &Options) -> Option<Rewrite> {
    let holds = |needle: &str| memmem::find(text.as_bytes(), needle.as_bytes()).is_some();
    if !holds(" [ref=") && !holds(" RootWebArea") || node::is_too_dense(text) {
        return None;
    }
    let text = if holds("\r\n") { text.replace("\r\n", "\n").into() } else { Cow::from(text) };
    let (text, notes) = from_playwright(&text, options.level).or_else(|| from_devtools(&text, options.level))?;
    Some(Rewrite { kind: Kind::Snapshot, text, notes, only_minified: false })
}

/// A tool that runs several steps answers with a tree for each.
fn from_playwright(text: &str, level: Level) -> Option<(String, Vec<String>)> {
    let (mut out, mut rest) = (String::new(), text);
    let mut next = Some(playwright::locate(text).or_else(|| playwright::whole(text))?);
    while let Some(Parts { before, tree, after }) = next {
        let nodes = playwright::parse(tree)?;
        // The fence stays, to set the page's headings apart from the server's, but it no longer holds YAML.
        out.extend(before.strip_suffix("yaml\n").map(|before| format!("{before}\n")));
        out += &if level == Level::Lossless { lossless::write(tree)? } else { outline::write(&nodes, level) };
        (rest, next) = (after, playwright::locate(after));
    }
    let notes = if level == Level::Lossless { vec![lossless::NOTE.to_owned()] } else { notes("ref", level) };
    Some((out + rest, notes))
}

fn from_devtools(text: &str, level: Level) -> Option<(String, Vec<String>)> {
    if level == Level::Lossless {
        return None;
    }
    let Parts { before, tree, after } = devtools::locate(text)?;
    let tree = outline::write(&devtools::parse(tree)?, level);
    Some((format!("{before}```\n{tree}\n```{after}"), notes("uid", level)))
}

fn notes(reference: &str, level: Level) -> Vec<String> {
    let targets = if level == Level::Aggressive { ", link targets" } else { "" };
    vec![
        format!("snapshot as Markdown, each link or control followed by its [{reference}]"),
        format!("left out wrappers, most {reference}s of plain text{targets}"),
    ]
}
