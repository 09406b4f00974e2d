//! The notices that tell a model what is missing and how to get it.

use std::fmt::Display;

use once_cell::sync::Lazy;
use regex::Regex;

use crate::Handle;

/// The tool that returns an original.
pub const EXPAND_TOOL: &str = "shadowshield_expand";

/// The clause of a result that was only regrouped.
pub const NOTHING_LEFT_OUT: &str = "nothing left out";

const FOLD_OPENING: &str = "[… ";

static MARK: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"\[(?:shadowshield: [^\n]*?|cut [0-9]+ chars, )(ss:[0-9a-f]{12})").expect("the pattern is valid")
});

/// The line that ends a rewritten result. `way_back` is [`EXPAND_TOOL`], or a command where there is no such tool.
pub fn line(notes: &[String], way_back: &str, handle: Handle) -> String {
    format!("[shadowshield: {}. Original: {way_back} {handle}]", clauses(notes))
}

/// A marker line with no original behind it.
pub fn note(notes: &[String]) -> String {
    format!("[shadowshield: {}]", clauses(notes))
}

fn clauses(notes: &[String]) -> String {
    if notes.is_empty() { "reformatted, nothing left out".into() } else { notes.join("; ") }
}

/// `text` with `marker` as its last line.
pub fn append(mut text: String, marker: &str) -> String {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text + marker
}

/// Marks the place where a text was cut. It holds the handle so that a write which carries it can be traced.
pub fn cut(chars: usize, handle: Handle) -> String {
    format!("…[cut {chars} chars, {handle}]")
}

/// Stands in place of lines or items, or ends the line that stands for them: `[… 40 passed]`.
///
/// `what` is one line. Every format writes its folds through this, so that [`folds_in`] finds them.
pub fn fold(what: impl Display) -> String {
    format!("{FOLD_OPENING}{what}]")
}

/// Every [`fold`] mark in `text`, up to its first closing bracket.
pub fn folds_in(text: &str) -> impl Iterator<Item = &str> {
    let mut starts = memchr::memmem::find_iter(text.as_bytes(), FOLD_OPENING).peekable();
    std::iter::from_fn(move || Some(&text[starts.next()?..starts.peek().copied().unwrap_or(text.len())])).filter_map(
        |rest| {
            let end = memchr::memchr2(b']', b'\n', rest.as_bytes())?;
            Some(&rest[..=end]).filter(|fold| fold.ends_with(']'))
        },
    )
}

/// The handles of all marker lines and cut marks in `text`.
pub fn handles_in(text: &str) -> impl Iterator<Item = Handle> {
    // The cheap test spares nearly every process the cost of compiling the pattern.
    let marks = (text.contains("[shadowshield: ") || text.contains(" chars, ss:")).then(|| MARK.captures_iter(text));
    marks.into_iter().flatten().filter_map(|mark| Handle::parse(&mark[1]))
}

/// Whether `text` ends in a marker line, as the result of another ShadowShield does.
pub fn ends(text: &str) -> bool {
    let last_line = text.trim_end().rsplit('\n').next().unwrap_or_default();
    last_line.starts_with("[shadowshield: ") && last_line.ends_with(']')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_are_found_wherever_they_stand() {
        let (passed, more) = (fold("40 passed"), fold("4 more times"));
        let text = format!("a[0]\n{passed}\n[… not closed\n] [WARN] slow {more} [… nor this");
        assert_eq!(folds_in(&text).collect::<Vec<_>>(), [passed, more]);
    }
}
