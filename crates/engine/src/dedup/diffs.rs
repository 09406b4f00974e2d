//! The runs of a diff's lines that the context holds without their signs.

use crate::arguments::{has_word, strings};
use crate::context::{Context, Lines, Run};

/// How the lines that a pointer stands for follow from its source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    Same,
    /// Each has this sign before it.
    Signed(char),
    /// They are the diff from an edit's old text to this many lines of its new one.
    Change(usize),
}

/// Runs apart from the lines that are `taken`, to which they are added. Each leaves a line in view at either end.
pub(super) fn runs<'a>(
    context: &'a Context,
    lines: &[&str],
    taken: &mut [bool],
    suits: impl Fn(&Run) -> bool + Copy,
) -> Vec<(Run<'a>, Likeness)> {
    let mut runs = changes(context, lines, taken, suits);
    for sign in ['+', '-'] {
        let unsigned = Lines::unsigned(lines.iter().copied(), &[sign]);
        runs.extend(context.runs(&unsigned, taken, suits).into_iter().map(|run| {
            let ends_both = run.lines.end == lines.len() && run.source_end() == run.passage.lines.len();
            (run.narrowed(run.lines.start + 1..run.lines.end - usize::from(!ends_both)), Likeness::Signed(sign))
        }));
    }
    runs
}

/// The stretches of mixed signs whose old side is in the old text of one edit, and whose new side is in its new text.
fn changes<'a>(
    context: &'a Context,
    lines: &[&str],
    taken: &mut [bool],
    suits: impl Fn(&Run) -> bool,
) -> Vec<(Run<'a>, Likeness)> {
    let new_side: Vec<_> = (0..lines.len()).filter(|&at| !lines[at].starts_with('-')).collect();
    let in_diff = |run: &Run| new_side[run.lines.start]..new_side[run.lines.end - 1] + 1;
    let has_old_side = |run: &Run| {
        let old_side: Vec<_> = lines[in_diff(run)].iter().filter_map(|line| line.strip_prefix([' ', '-'])).collect();
        let arguments = strings(&run.source.exchange.arguments);
        let old_texts: Vec<_> = arguments.into_iter().filter(|it| has_word(it.0, &["old"])).collect();
        let holds_it = |old: &str| format!("\n{old}\n").contains(&format!("\n{}\n", old_side.join("\n")));
        matches!(old_texts[..], [(_, old)] if !old_side.is_empty() && holds_it(old))
    };
    let is_change = |run: &Run| {
        !run.source.exchange.failed
            && run.passage.argument.as_ref().is_some_and(|key| has_word(key, &["new"]))
            && has_old_side(run)
            && !taken[in_diff(run)].contains(&true)
            && suits(run)
    };
    let unsigned = Lines::unsigned(new_side.iter().map(|&at| lines[at]), &[' ', '+']);
    let found = context.runs(&unsigned, &mut Vec::from_iter(new_side.iter().map(|&at| taken[at])), is_change);
    let change = |run: Run<'a>| {
        taken[in_diff(&run)].fill(true);
        let inner = run.narrowed(run.lines.start + 1..run.lines.end - 1);
        let only_adds = lines[in_diff(&inner)].iter().all(|line| line.starts_with('+'));
        let likeness = if only_adds { Likeness::Signed('+') } else { Likeness::Change(inner.lines.len()) };
        (Run { lines: in_diff(&inner), ..inner }, likeness)
    };
    found.into_iter().map(change).collect()
}
