//! The exact check for code: the same tree, the same directives, and no comment that says something new.

use std::collections::HashMap;
use std::ops::Range;

use super::Source;
use super::comments::{self, Comment};
use crate::edit::{Change, Comparison, excerpt, line_start};
use crate::prose;

/// The code in one chunk for the model, which leaves room in its window for comments.
const CHUNK_BYTES: usize = 400;

pub fn compare(a: &Source, b: &Source) -> Comparison {
    let changes = match tree_failure(a, b).or_else(|| directive_failure(a, b)) {
        Some(failure) => vec![failure],
        None => comment_changes(a, b),
    };
    Comparison { changes, passing_edits: Vec::new() }
}

/// The line around a place, for a report.
fn line_at(text: &str, at: usize) -> String {
    let start = line_start(text, at).max(text.floor_char_boundary(at.saturating_sub(100)));
    excerpt(text[start..].lines().next().unwrap_or_default(), 200)
}

fn failure(a: &Source, old: Range<usize>, b: &Source, new: usize, reason: String) -> Change {
    Change { before: line_at(a.text, old.start), after: line_at(b.text, new), range: old, failure: Some(reason) }
}

/// Where the leaf at this index is. Past the last leaf is the end of the text.
fn range(side: &Source, at: usize) -> Range<usize> {
    side.leaves.get(at).map_or(side.text.len()..side.text.len(), |leaf| leaf.range.clone())
}

fn tree_failure(a: &Source, b: &Source) -> Option<Change> {
    let mut all = 0..a.leaves.len().max(b.leaves.len());
    let differs = |&at: &usize| {
        let (old, new) = (&a.text[range(a, at)], &b.text[range(b, at)]);
        old != new && !(old.starts_with('\\') && old.trim() == new.trim())
    };
    let (at, detail) = match all.clone().find(differs) {
        Some(at) => {
            let [old, new] = [a, b].map(|side| match &side.text[range(side, at)] {
                "" => "the end of the file".into(),
                token => format!("`{}`", excerpt(token, 40)),
            });
            (at, format!("{old} became {new}"))
        }
        None => (all.find(|&at| a.leaves[at].opens != b.leaves[at].opens)?, "the same tokens nest differently".into()),
    };
    Some(failure(a, range(a, at), b, range(b, at).start, format!("the syntax tree changed: {detail}")))
}

/// A directive with all that decides what it applies to.
fn directive<'a>(side: &Source<'a>, comment: &Comment) -> (Vec<&'a str>, usize, bool, usize, bool) {
    let row = if comment.trails { comment.rows.start } else { comment.rows.end };
    let leaves_above = |row: usize| side.leaves.partition_point(|leaf| leaf.row < row);
    let written = &side.text[comment.range.clone()];
    let is_shebang = comment.range.start == 0 && written.starts_with("#!");
    let reach = leaves_above(row + 1) - leaves_above(row);
    (written.lines().map(str::trim).collect(), comment.anchor, comment.trails, reach, is_shebang)
}

fn directive_failure(a: &Source, b: &Source) -> Option<Change> {
    let [old, new] = [a, b].map(|side| side.comments.iter().filter(|comment| comment.protected).collect::<Vec<_>>());
    let at = (0..old.len().max(new.len()))
        .find(|&at| old.get(at).map(|old| directive(a, old)) != new.get(at).map(|new| directive(b, new)))?;
    let (side, comment, fate) = match old.get(at).filter(|_| old.len() >= new.len()) {
        Some(comment) => (a, comment, "removed, changed or moved"),
        None => (b, new.get(at)?, "added"),
    };
    let written = excerpt(&side.text[comment.range.clone()], 60);
    let reason = format!("the directive, licence or doc comment `{written}` was {fate}");
    let place = |side: &Source| range(side, comment.anchor).start;
    let old = if fate == "added" { place(a)..place(a) } else { comment.range.clone() };
    Some(failure(a, old, b, place(b), reason))
}

/// The words of each run of comments, by the leaf that follows it.
fn remarks(side: &Source) -> HashMap<usize, Vec<String>> {
    let mut remarks = HashMap::<_, Vec<_>>::new();
    for run in side.comments.chunk_by(comments::is_continued).filter(|run| !run[0].protected) {
        let words: Vec<_> = run.iter().map(|comment| comments::words(&side.text[comment.range.clone()])).collect();
        let words = words.join(" ").split_whitespace().collect::<Vec<_>>().join(" ");
        remarks.entry(run[0].anchor).or_default().extend((!words.is_empty()).then_some(words));
    }
    remarks
}

/// A comment may go, or be reworded as prose may. A reader would believe one that said something else.
fn new_claim<'a>(old: &[String], new: &'a [String]) -> Option<&'a String> {
    let says_same = |old: &str, new: &str| {
        old == new || prose::compare(old, new).changes.iter().all(|change| change.failure.is_none())
    };
    if old == new || new.is_empty() || says_same(&old.join(" "), &new.join(" ")) {
        return None;
    }
    let mut old = old.iter();
    new.iter().find(|new| !old.any(|old| says_same(old, new)))
}

fn comment_changes(a: &Source, b: &Source) -> Vec<Change> {
    let (old_remarks, new_remarks) = (remarks(a), remarks(b));
    let empty = |at: usize| Change { range: at..at, before: String::new(), after: String::new(), failure: None };
    let (mut changes, mut chunk, mut code_bytes) = (Vec::new(), empty(0), 0);
    for at in 0..=a.leaves.len() {
        let [old, new] = [&old_remarks, &new_remarks].map(|remarks| remarks.get(&at).map_or(&[][..], Vec::as_slice));
        let leaf = range(a, at);
        if let Some(claim) = new_claim(old, new) {
            let failure = Some(format!("the comment \"{}\" is new or says something else", excerpt(claim, 60)));
            changes.push(Change { range: leaf.clone(), before: old.join(" "), after: new.join(" "), failure });
        }
        let token = excerpt(&a.text[leaf.clone()], CHUNK_BYTES);
        for (wording, remarks) in [(&mut chunk.before, old), (&mut chunk.after, new)] {
            remarks.iter().for_each(|remark| wording.extend([" ", remark, " "]));
            wording.extend([if leaf.start > chunk.range.end { " " } else { "" }, &token]);
        }
        code_bytes += token.len() + 1;
        chunk.range.end = leaf.end;
        // A short tail stays with the chunk before it.
        if at == a.leaves.len() || (code_bytes > CHUNK_BYTES && a.leaves.len() - at > 20) {
            let done = std::mem::replace(&mut chunk, empty(leaf.end));
            changes.extend((done.before != done.after).then_some(done));
            code_bytes = 0;
        }
    }
    changes.sort_by_key(|change| change.range.start);
    changes
}
