//! The changes between two texts, as the hunks of a unified diff.

use std::collections::HashSet;
use std::fmt::Write;

use similar::{Algorithm, capture_diff_slices, group_diff_ops};

/// Diffing takes quadratic time at worst, so the stretch from the first change to the last is limited.
const MAX_CHANGED_STRETCH: usize = 5000;
const MAX_LINES: usize = 100_000;

/// `None` if the texts are equal, or if the hunks would be over `max_bytes`.
///
/// Lines end at `\n` alone, so a final line end shows as a last, empty line and no change is invisible.
pub fn between(old: &str, new: &str, context_lines: usize, max_bytes: usize) -> Option<String> {
    let line_ends = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count();
    // A list of lines would be many times the size of a text that has little in them.
    if [old, new].iter().any(|text| line_ends(text) > MAX_LINES) {
        return None;
    }
    let (old, new): (Vec<_>, Vec<_>) = (old.split('\n').collect(), new.split('\n').collect());
    let known: HashSet<_> = old.iter().collect();
    let added_bytes: usize = new.iter().filter(|line| !known.contains(line)).map(|line| line.len()).sum();
    let same = |(old, new): &(&&str, &&str)| old == new;
    let unchanged_ends =
        old.iter().zip(&new).take_while(same).count() + old.iter().rev().zip(new.iter().rev()).take_while(same).count();
    if added_bytes > max_bytes || old.len().max(new.len()) > unchanged_ends + MAX_CHANGED_STRETCH {
        return None;
    }

    let mut hunks = String::new();
    for group in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), context_lines) {
        let (first, last) = (group.first()?, group.last()?);
        let span = |start: usize, end: usize| format!("{},{}", start + 1, end - start);
        let (from, to) =
            (span(first.old_range().start, last.old_range().end), span(first.new_range().start, last.new_range().end));
        let _ = writeln!(hunks, "@@ -{from} +{to} @@");
        for change in group.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            let _ = writeln!(hunks, "{}{}", change.tag(), change.value());
        }
    }
    (!hunks.is_empty() && hunks.len() <= max_bytes).then_some(hunks)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_line_comes_with_its_place_and_neighbours() {
        let hunks = between("a\nb\nc\nd\ne\nf\ng", "a\nb\nc\nD\ne\nf\ng", 2, 100);
        assert_eq!(hunks.unwrap(), "@@ -2,5 +2,5 @@\n b\n c\n-d\n+D\n e\n f\n");
    }

    #[test]
    fn a_final_line_end_is_a_change() {
        assert_eq!(between("a", "a\n", 2, 100).unwrap(), "@@ -1,1 +1,2 @@\n a\n+\n");
    }

    #[test]
    fn equal_or_very_different_texts_have_no_delta() {
        assert_eq!(between("a\nb", "a\nb", 2, 100), None);
        assert_eq!(between("a\nb", "something\nelse", 2, 10), None);
    }
}
