//! Search results, path lists, trees, tables and programs' reports, regrouped without loss and in their own order.

mod announced;
mod blocks;
mod columns;
mod commits;
#[cfg(test)]
pub(super) mod decoder;
mod equal;
mod files;
mod folder;
mod grep;
mod labelled;
mod paths;
mod prefixes;
mod repeats;
mod table;
#[cfg(test)]
mod tests;
mod tree;
mod words;

pub(super) use blocks::{Content, blocks};
pub(super) use folder::state_once as state_folder_once;
pub(super) use prefixes::lines_below;
pub(super) use repeats::cut as cut_repeats;

use self::blocks::{Block, Finder};
use super::{Kind, Level, Options, Rewrite, Source, log, work};
use crate::{marker, tokens};

/// A listing may have this many other lines, such as a heading and a total, and one more for every twenty entries.
const OTHER_LINES: usize = 4;
const FEWEST_ENTRIES: usize = 4;
/// A long text of another kind is turned down on this many lines.
const SAMPLED_LINES: usize = 60;

/// A regrouped text, and the clause that says how to read it.
type Regrouped = (String, &'static str);

/// Regroups a text of unknown origin, if nearly all of it is listings.
pub(super) fn rewrite(text: &str, options: &Options) -> Option<Rewrite> {
    let is_search = matches!(options.source, Source::Search);
    if is_search && let Some(folder) = grep::working_folder(text) {
        let relative: String =
            text.split_inclusive('\n').map(|line| line.strip_prefix(folder).unwrap_or(line)).collect();
        let mut rewrite = regroup_all(&relative, options)?;
        rewrite.notes.push(format!("paths start at {folder}"));
        return Some(rewrite);
    }
    regroup_all(text, options)
}

fn regroup_all(text: &str, options: &Options) -> Option<Rewrite> {
    let is_search = matches!(options.source, Source::Search);
    let mut sample: Vec<_> = text.lines().take(SAMPLED_LINES).collect();
    if sample.len() == SAMPLED_LINES {
        // Context lines cannot be read without the match that they lead up to.
        sample.truncate(sample.iter().rposition(|line| *line == grep::GROUP_SEPARATOR).unwrap_or(SAMPLED_LINES));
    }
    // A compiler's messages look like matches, and the log rules do more for them.
    let diagnostics = sample.iter().filter(|line| log::is_diagnostic(line)).count();
    if !is_search && options.level > Level::Lossless && diagnostics * 3 > sample.len() {
        return None;
    }
    let forms = [tree::regroup, paths::regroup, paths::regroup_folders, grep::regroup];
    let whole = forms.into_iter().find(|form| form(&sample).is_some()).and_then(|form| {
        let lines = lines_of(text);
        let (regrouped, note) = form(&lines)?;
        let pays = tokens::estimate(&regrouped) < tokens::estimate(&lines.join("\n"));
        assemble(&lines, vec![Block { lines: 0..lines.len(), text: pays.then_some(regrouped), note }])
    });
    let in_blocks = || {
        let content = if is_search { Content::Matches } else { Content::Unknown };
        // The sample may end within a block, so half of it will do.
        if covered(&sample, &blocks(&sample, content)) * 2 < sample.iter().filter(|line| !line.is_empty()).count() {
            return None;
        }
        // The lines of a test run share their paths too, and the log rules do more for them.
        if !is_search && options.kinds.contains(&Kind::Log) && log::is_log(text) {
            return None;
        }
        let lines = lines_of(text);
        let blocks = blocks(&lines, content);
        is_listing(&lines, covered(&lines, &blocks)).then(|| assemble(&lines, blocks))?
    };
    whole.or_else(in_blocks).map(|rewrite| finish(rewrite, true))
}

/// Regroups whatever listings there are in a stretch of a command's output. [`finish`] completes the result.
pub(super) fn regroup(text: &str, content: Content) -> Option<Rewrite> {
    let lines = lines_of(text);
    assemble(&lines, blocks(&lines, content))
}

/// `lines` with their line ends, and with one form applied where that pays.
fn rewritten(lines: &[&str], find: Finder) -> String {
    let paying = |block: Block| Block {
        text: block.text.and_then(|text| blocks::paying(&lines[block.lines.clone()], text)),
        ..block
    };
    assemble(lines, find(lines).into_iter().map(paying).collect()).map_or_else(|| lines.join("\n"), |it| it.text) + "\n"
}

/// What must stand between a regrouped stretch and the text after it, whose lines could pass for the last file's.
pub(super) fn separator(rewrite: &Rewrite, following: &str) -> &'static str {
    if !rewrite.notes.iter().any(|note| grep::NOTES.contains(&note.as_str())) || following.is_empty() {
        return "\n";
    }
    let is_numbered =
        |line: &str| line.starts_with(|first: char| first.is_ascii_digit()) && grep::looks_like_entry(line);
    if following.lines().take(3).any(is_numbered) { "\n(end of lines in that file)\n" } else { "\n\n" }
}

/// Completes a text in which listings were regrouped, once it is known what else was done to it.
pub(super) fn finish(mut rewrite: Rewrite, only_regrouped: bool) -> Rewrite {
    if let Some(open) = rewrite.text.trim_end().strip_suffix(blocks::ROOT_END.trim_end()) {
        rewrite.text.truncate(open.len().saturating_sub(1));
    }
    if only_regrouped {
        rewrite.notes.insert(0, marker::NOTHING_LEFT_OUT.into());
    }
    rewrite
}

/// Where only some lines end in a carriage return, it belongs to the matched text.
fn lines_of(text: &str) -> Vec<&str> {
    let is_crlf = text.split_inclusive('\n').all(|line| line.ends_with("\r\n") || !line.ends_with('\n'));
    if is_crlf { text.lines().collect() } else { text.split_terminator('\n').collect() }
}

fn covered(lines: &[&str], blocks: &[Block]) -> usize {
    blocks.iter().flat_map(|block| &lines[block.lines.clone()]).filter(|line| !line.trim().is_empty()).count()
}

fn assemble(lines: &[&str], blocks: Vec<Block>) -> Option<Rewrite> {
    let (mut text, mut notes, mut at) = (String::new(), Vec::<String>::new(), 0);
    for block in blocks {
        let Some(regrouped) = block.text else { continue };
        text.extend(lines[at..block.lines.start].iter().flat_map(|line| [line, "\n"]));
        text.push_str(&regrouped);
        at = block.lines.end;
        if !block.note.is_empty() && !notes.iter().any(|note| note == block.note) {
            notes.push(block.note.into());
        }
    }
    text.extend(lines[at..].iter().flat_map(|line| [line, "\n"]));
    text.pop();
    (at > 0).then_some(Rewrite { kind: Kind::Listing, text, notes, only_minified: false })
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
    work::step();
    let after_drive = &text[drive_length(text)..];
    let is_odd = |byte: u8| {
        byte.is_ascii_control() || matches!(byte, b':' | b'"' | b'<' | b'>' | b'|' | b'*' | b'?' | b';' | b'`')
    };
    let is_anchored =
        || after_drive.starts_with(['/', '\\', '.']) || text.split(' ').next().is_some_and(|w| w.contains('/'));
    (1..=LONGEST).contains(&text.len())
        && !after_drive.bytes().any(is_odd)
        && !text.starts_with([' ', '-', '#'])
        && !text.starts_with("//")
        && !text.ends_with(' ')
        && (!text.contains(' ') || (is_anchored() && !text.contains("  ")))
}
