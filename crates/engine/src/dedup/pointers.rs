//! Writes a text with pointers in place of the runs of lines that the context holds.

use std::ops::RangeInclusive;

use shadowshield_core::compress::{self, BackReference};
use shadowshield_core::{marker, tokens};

use super::diffs::{self, Likeness};
use crate::context::{Context, Indexed, Lines, Run, Subject, is_diff};
use crate::secrets;

/// How many lines stay beside a difference from the source, and beside a change in a file, which may be edited next.
const MARGIN: usize = 2;
const FILE_MARGIN: usize = 3;
/// Where a numbered line stays, so that the lines of an unnumbered source can be given their numbers.
const LANDMARK_EVERY: usize = 16;
/// What the client's number on a blank line costs.
const BLANK_LINE_TOKENS: usize = 2;
/// A pointer that saves less is not worth the reader's trouble.
const LEAST_SAVING_TOKENS: usize = 25;

/// A text that may get pointers.
pub(crate) struct Target<'a> {
    pub text: &'a str,
    pub subject: &'a Subject,
    /// Where the client numbers the lines, the number of the first.
    pub first_number: Option<usize>,
    pub is_file: bool,
    /// It is a program's report, whose last lines stay.
    pub has_verdict: bool,
}

/// A text with pointers.
pub(crate) struct Pointed<'a> {
    pub text: String,
    /// The marker's first clause. A later call knows it in the context by its first word.
    pub note: String,
    pub sources: Vec<&'a Indexed>,
}

impl Target<'_> {
    pub fn point_at<'a>(&self, context: &'a Context) -> Option<Pointed<'a>> {
        let body = self.text.trim_end_matches('\n');
        let lines: Vec<_> = body.split('\n').collect();
        let digests = Lines::new(lines.iter().copied());
        let can_be_named = |source: &Indexed| !secrets::holds_secret(source.subject.text());
        let mut taken = context.lines_wanted_again(self.subject, self.text, &lines);
        let write = context.latest_write_of(self.subject);
        let may_go_at_once = self.first_number.is_none() && write.is_none();
        if let Some(source) = context.result_equal_to(&digests).filter(|it| may_go_at_once && can_be_named(it)) {
            let note = format!("repeats {} exactly", self.name(context, source, None));
            return Some(Pointed { text: String::new(), note, sources: vec![source] });
        }

        keep_dependent_lines(context, &lines, &digests, &mut taken);
        let suits = |run: &Run| can_be_named(run.source);
        let same = context.runs(&digests, &mut taken, suits);
        let mut runs: Vec<_> = same.into_iter().map(|run| (run, Likeness::Same)).collect();
        if self.first_number.is_none() && is_diff(body) {
            runs.extend(diffs::runs(context, &lines, &mut taken, |run| suits(run) && !run.passage.is_signed));
        }
        runs.sort_by_key(|(run, _)| run.lines.start);

        let (mut kept, mut sources, mut next) = (Vec::<String>::new(), Vec::new(), 0);
        let mut named = None;
        for (at, (run, likeness)) in runs.iter().enumerate() {
            let (before, after) = (at.checked_sub(1).map(|at| &runs[at].0), runs.get(at + 1).map(|next| &next.0));
            let is_same = *likeness == Likeness::Same;
            let run = if is_same { self.without_margins(run, [before, after], lines.len()) } else { run.clone() };
            let is_named =
                named.is_some_and(|passage| std::ptr::eq(passage, run.passage)) && !self.is_about(run.source);
            let source =
                if is_named { again(&run) } else { self.name(context, run.source, run.passage.argument.as_deref()) };
            let Some(stand_in) = self.stand_in(&source, &run, *likeness, &lines) else { continue };
            named = Some(run.passage);
            kept.extend(lines[next..run.lines.start].iter().map(|line| line.to_string()).chain(stand_in));
            sources.push(run.source);
            next = run.lines.end;
        }
        // A file that the model has written to, and that is all as it was before, has lost that change.
        if write.is_some_and(|write| !sources.iter().any(|it| std::ptr::eq(*it, write)))
            && matches!(&runs[..], [(run, _)] if run.lines.len() == lines.len())
        {
            return None;
        }
        kept.extend(lines[next..].iter().map(|line| line.to_string()));
        let text = kept.join("\n") + &self.text[body.len()..];
        (!sources.is_empty()).then(|| Pointed { text, note: "repeated lines left out".into(), sources })
    }

    /// Where a run ends before the text or its source does, something differs, and the lines beside it stay.
    fn without_margins<'a>(&self, run: &Run<'a>, beside: [Option<&Run>; 2], length: usize) -> Run<'a> {
        let starts_both = run.lines.start == 0 && run.source_start == 0 && run.passage.first_number <= Some(1);
        let ends_both = run.lines.end == length && run.source_end() == run.passage.lines.len() && !self.has_verdict;
        // Where another source takes over, the model has seen the change, and one line shows the seam.
        let takes_over = |other: &Run| {
            let touches = other.lines.end == run.lines.start || other.lines.start == run.lines.end;
            touches && !std::ptr::eq(other.passage, run.passage)
        };
        let is_same_file = run.source.subject == *self.subject || run.source.subject.is_printed_by(self.subject);
        let margin = |is_edge, other: Option<&Run>| match is_edge {
            true => 0,
            false if other.is_some_and(takes_over) => 1,
            false if self.is_file && is_same_file => FILE_MARGIN,
            false => MARGIN,
        };
        run.narrowed(run.lines.start + margin(starts_both, beside[0])..run.lines.end - margin(ends_both, beside[1]))
    }

    /// The lines that take a run's place, if they are enough shorter.
    fn stand_in(&self, source: &str, run: &Run, likeness: Likeness, lines: &[&str]) -> Option<Vec<String>> {
        let hidden = &lines[run.lines.clone()];
        let from = run.source_start + run.passage.first_number.unwrap_or(1);
        let place = |count: usize| format!("lines {from}-{} of {source}", from + count - 1);
        let same = match likeness {
            Likeness::Same if run.passage.is_signed => {
                format!("same as {}, less the diff's signs", place(hidden.len()))
            }
            Likeness::Same => format!("same as {}", place(hidden.len())),
            Likeness::Signed(sign) => format!("each with a leading {sign}, same as {}", place(hidden.len())),
            Likeness::Change(count) => format!("your own change: the diff from the old text to {}", place(count)),
        };
        let (stand_in, blanks) = match self.first_number {
            None => {
                // The lines that follow would seem to belong to the last heading in view.
                let heading = lines.get(run.lines.end).and_then(|next| compress::heading_of(hidden, next));
                let pointer = marker::fold(format!("{} lines omitted, {same}", hidden.len()));
                (vec![heading.map_or(pointer.clone(), |heading| format!("{pointer} Now under: {heading}"))], 0)
            }
            Some(first) => {
                let first = first + run.lines.start;
                let pointer =
                    |fate: &str| marker::fold(format!("lines {first}-{} {fate}, {same}", first + hidden.len() - 1));
                padded(pointer, run, hidden, run.lines.end == lines.len())
            }
        };
        let cost = |lines: &mut dyn Iterator<Item = &str>| -> usize {
            let number_tokens = if self.first_number.is_some() { BLANK_LINE_TOKENS } else { 0 };
            lines.filter(|line| !line.is_empty()).map(|line| tokens::estimate(line) + number_tokens).sum()
        };
        let after = cost(&mut stand_in.iter().map(String::as_str)) + blanks * BLANK_LINE_TOKENS;
        (after + LEAST_SAVING_TOKENS <= cost(&mut hidden.iter().copied())).then_some(stand_in)
    }

    /// Whether a source is about the very file that this text is.
    fn is_about(&self, source: &Indexed) -> bool {
        matches!(source.subject, Subject::File(_)) && source.subject == *self.subject
    }

    fn name(&self, context: &Context, source: &Indexed, argument: Option<&str>) -> String {
        let is_this_file = self.is_about(source);
        // Files in other folders may have the same short name.
        let later = context.namesakes_after(source).filter(|it| !is_this_file || it.subject == source.subject);
        let which = match later.count() + 1 {
            1 => "last".into(),
            2 => "2nd-last".into(),
            3 => "3rd-last".into(),
            nth @ 4..=20 => format!("{nth}th-last"),
            _ => "earlier".into(),
        };
        let name = if is_this_file { format!("{} of this file", source.tool()) } else { source.name() };
        match (argument, &source.subject) {
            (Some(argument), _) => format!("the {argument} of your {which} {name}"),
            (None, Subject::File(_)) => format!("your {which} {name}"),
            (None, _) => format!("the output of your {which} {name}"),
        }
    }
}

/// What a pointer calls the source of the pointer before it.
fn again(run: &Run) -> String {
    match (&run.passage.argument, &run.source.subject) {
        (Some(argument), _) => format!("that same {argument}"),
        (None, Subject::File(_)) => format!("that same {}", run.source.tool()),
        (None, _) => "that same output".into(),
    }
}

/// Takes the lines of a rewritten text that would mean something else in the source of a pointer.
fn keep_dependent_lines(context: &Context, lines: &[&str], digests: &Lines, taken: &mut [bool]) {
    /// Each is a search through the text. Any further ones stay in view.
    const MOST_FOLLOWED: usize = 50;
    let references = lines.iter().enumerate().filter_map(|(at, line)| Some((at, BackReference::parse(line)?)));
    for (count, (at, reference)) in references.enumerate() {
        let referents = (count < MOST_FOLLOWED).then(|| reference.resolve(&lines[..at])).flatten();
        taken[at] |= referents.is_none_or(|referents| !context.holds_together(digests, at, referents));
    }
    taken.iter_mut().zip(compress::counted_lines(lines)).for_each(|(is_taken, is_counted)| *is_taken |= is_counted);
}

/// A pointer with the blank lines that keep the client's numbers true, and how many of those the model gets.
fn padded(pointer: impl Fn(&str) -> String, run: &Run, hidden: &[&str], ends_text: bool) -> (Vec<String>, usize) {
    let mut lines = vec![String::new(); hidden.len()];
    let needs_landmarks = run.passage.first_number.is_none() && hidden.len() > LANDMARK_EVERY;
    if run.lines.start == 0 && !needs_landmarks && !ends_text {
        // The adapter starts the numbers here.
        lines[hidden.len() - 1] = pointer("omitted");
        return (lines, 0);
    }
    lines[0] = pointer(match (needs_landmarks, ends_text) {
        (true, _) => "blanked here but for a few",
        (false, false) => "blanked here",
        (false, true) => "omitted",
    });
    for start in (LANDMARK_EVERY..hidden.len()).step_by(LANDMARK_EVERY).filter(|_| needs_landmarks) {
        let at = (start..hidden.len()).take(LANDMARK_EVERY / 4).find(|at| is_telling(hidden[*at])).unwrap_or(start);
        lines[at] = hidden[at].into();
    }
    while ends_text && !needs_landmarks && lines.pop_if(|line| line.is_empty()).is_some() {}
    let blanks = lines.iter().filter(|line| line.is_empty()).count();
    (lines, blanks)
}

/// Whether a line says enough to mark a place, as a closing bracket does not.
pub(crate) fn is_telling(line: &str) -> bool {
    line.chars().filter(|character| character.is_alphanumeric()).count() >= 10
}

/// The numbers of the lines that a pointer among numbered lines stands for. `None` for any other line.
pub fn pointer_lines(pointer: &str) -> Option<RangeInclusive<usize>> {
    let (range, _) = pointer.strip_prefix("[… lines ")?.split_once(' ')?;
    let (first, last) = range.split_once('-')?;
    Some(first.parse().ok()?..=last.parse().ok()?)
}
