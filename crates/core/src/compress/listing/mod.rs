//! Search results, path lists and trees, regrouped without loss and in their own order.

#[cfg(test)]
mod decoder;
mod grep;
mod paths;
#[cfg(test)]
mod tests;
mod tree;

use super::{Kind, Options, Rewrite};
use crate::tokens;

/// A listing may have this many other lines, such as a heading and a total, and one more for every twenty entries.
const OTHER_LINES: usize = 4;
const FEWEST_ENTRIES: usize = 4;
/// A long text of another kind is turned down on this many lines.
const SAMPLED_LINES: usize = 60;

/// A regrouped text, and the clause that says how to read it.
type Regrouped = (String, &'static str);
type Form = dyn Fn(&[&str]) -> Option<Regrouped>;

pub(super) fn rewrite(text: &str, options: &Options) -> Option<Rewrite> {
    let level = options.level;
    let mut sample: Vec<_> = text.lines().take(SAMPLED_LINES).collect();
    if sample.len() == SAMPLED_LINES {
        // Context lines cannot be read without the match that they lead up to.
        sample.truncate(sample.iter().rposition(|line| *line == grep::GROUP_SEPARATOR).unwrap_or(SAMPLED_LINES));
    }
    let forms: [&Form; 4] =
        [&tree::regroup, &paths::regroup, &paths::regroup_folders, &move |lines| grep::regroup(lines, level)];
    let form = forms.into_iter().find(|form| form(&sample).is_some())?;

    // Where only some lines end in a carriage return, it belongs to the matched text.
    let is_crlf = text.split_inclusive('\n').all(|line| line.ends_with("\r\n") || !line.ends_with('\n'));
    let lines: Vec<_> = if is_crlf { text.lines().collect() } else { text.split_terminator('\n').collect() };
    let (mut regrouped, how_to_read) = form(&lines)?;
    regrouped.pop();
    (tokens::estimate(&regrouped) < tokens::estimate(&lines.join("\n"))).then(|| Rewrite {
        kind: Kind::Listing,
        text: regrouped,
        notes: vec![format!("nothing left out; {how_to_read}")],
        only_minified: false,
    })
}

/// Whether `entries` of the `lines` are enough to call them a listing, rather than a document or diff that quotes one.
fn is_listing(lines: &[&str], entries: usize) -> bool {
    let others = lines.iter().filter(|line| !line.trim().is_empty()).count().saturating_sub(entries);
    entries >= FEWEST_ENTRIES.max(others)
        && others <= OTHER_LINES + entries / 20
        && !lines.iter().any(|line| line.starts_with("```") || line.starts_with("@@"))
}

/// Introduces the folder that all paths share.
const ROOT_HEADING: &str = "Paths under ";

/// The folder that all `paths` share, with its last separator, if stating it once pays for the heading.
fn shared_root<'a>(paths: &[&'a str]) -> &'a str {
    let Some(first) = paths.first() else { return "" };
    // Something must remain of each path.
    let shared = |path: &&str| first.bytes().zip(path.bytes()).take_while(|(a, b)| a == b).count().min(path.len() - 1);
    let root = folder(&first[..first.floor_char_boundary(paths.iter().map(shared).min().unwrap_or(0))]);
    if root.len() >= 12 && root.len() * (paths.len() - 1) >= 60 { root } else { "" }
}

/// `path` up to and with its last separator.
fn folder(path: &str) -> &str {
    &path[..path.rfind(['/', '\\']).map_or(0, |last| last + 1)]
}

/// The length of a leading `C:`.
fn drive_length(path: &str) -> usize {
    if matches!(path.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'\\' | b'/', ..]) { 2 } else { 0 }
}

/// Whether `text` could be a file's path. With spaces it must be unmistakable, or any sentence would be one.
fn is_path(text: &str) -> bool {
    const LONGEST: usize = 1024;
    let after_drive = &text[drive_length(text)..];
    let is_odd = |byte: u8| byte.is_ascii_control() || b":\"<>|*?;`".contains(&byte);
    let is_anchored =
        || after_drive.starts_with(['/', '\\', '.']) || text.split(' ').next().is_some_and(|w| w.contains('/'));
    (1..=LONGEST).contains(&text.len())
        && !after_drive.bytes().any(is_odd)
        && !text.starts_with([' ', '-', '#'])
        && !text.starts_with("//")
        && !text.ends_with(' ')
        && (!text.contains(' ') || (is_anchored() && !text.contains("  ")))
}
