//! `git log`, and the Git MCP server's log, with one line of facts above each message.

use super::blocks::{Block, scan};

const HOW_TO_READ: &str = "each commit has its Date, and its Author when that changes";

struct Commit<'a> {
    /// With the branches and tags that point at it.
    hash: &'a str,
    parents: Option<&'a str>,
    author: &'a str,
    date: &'a str,
    message: Vec<&'a str>,
    length: usize,
}

pub fn find(lines: &[&str]) -> Vec<Block> {
    let mut author = "";
    scan(lines, |lines| {
        let Some(commit) = from_git(lines).or_else(|| from_server(lines)) else { return (0, None) };
        let mut text = format!("commit {} {}", commit.hash, commit.date);
        if std::mem::replace(&mut author, commit.author) != commit.author {
            text.extend([" ", author]);
        }
        text.extend(commit.parents.into_iter().flat_map(|parents| [" Merge: ", parents]));
        text.extend(commit.message.iter().filter(|line| !line.trim().is_empty()).flat_map(|line| ["\n ", line]));
        (commit.length, Some((text + "\n", HOW_TO_READ)))
    })
}

fn hash_after<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    line.strip_prefix(label).filter(|hash| hash.bytes().take_while(u8::is_ascii_hexdigit).count() >= 7)
}

fn from_git<'a>(lines: &[&'a str]) -> Option<Commit<'a>> {
    let hash = hash_after(lines[0], "commit ")?;
    let parents = lines.get(1)?.strip_prefix("Merge: ");
    let at = 1 + usize::from(parents.is_some());
    let (author, date) = (lines.get(at)?.strip_prefix("Author: ")?, lines.get(at + 1)?.strip_prefix("Date:")?.trim());
    let message = lines[at + 2..].iter().map_while(|line| line.strip_prefix("    ").or(line.is_empty().then_some("")));
    let message: Vec<_> = message.collect();
    Some(Commit { hash, parents, author, date, length: at + 2 + message.len(), message })
}

fn from_server<'a>(lines: &[&'a str]) -> Option<Commit<'a>> {
    let [hash, author, date, subject, rest @ ..] = lines else { return None };
    let (hash, author) = (hash_after(hash, "Commit: ")?, author.strip_prefix("Author: ")?);
    let (date, subject) = (date.strip_prefix("Date: ")?, subject.strip_prefix("Message: ")?);
    let body = rest.iter().copied().take_while(|line| hash_after(line, "Commit: ").is_none());
    let message: Vec<_> = [subject].into_iter().chain(body).collect();
    Some(Commit { hash, parents: None, author, date, length: 3 + message.len(), message })
}
