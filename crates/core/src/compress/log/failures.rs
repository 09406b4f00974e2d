//! Failures with one cause. The first is shown whole; the others follow it by name, with the lines that differ.

use std::ops::Range;

use super::group::grouped;
use super::line::{Line, Role, Treatment, after_number, indent, starts_with_any};
use super::notes::Notes;
use super::runners;
use super::severity::{self, Severity};
use crate::marker;

const FEWEST_OTHERS: usize = 2;
const LONGEST_HEADING: usize = 8;
const MOST_DIFFERENCES: usize = 16;

struct Failure<'a> {
    lines: Range<usize>,
    /// Names the test, or several.
    heading: Vec<&'a str>,
    /// Without blank lines.
    body: Vec<&'a str>,
}

pub fn fold(lines: &mut [Line], notes: &mut Notes) {
    drop_dividers(lines);
    let mut at = 0;
    while at < lines.len() {
        // Failures move only within a run of them, so that none leaves its file's or package's heading.
        let mut run = Vec::new();
        while let Some(failure) = read(lines, at) {
            let is_unseen =
                |line: &&Line| line.role == Role::Blank || line.is_left_out() || line.treatment == Treatment::Merged;
            at = failure.lines.end + lines[failure.lines.end..].iter().take_while(is_unseen).count();
            run.push(failure);
        }
        at += usize::from(run.is_empty());
        // A list of differences cannot say that a line is missing, so only reports of one length are compared.
        let reports = run.iter().filter(|failure| !failure.body.is_empty());
        for alike in grouped(reports, |failure| (failure.cause(), failure.body.len())) {
            if merge(lines, alike[0], &alike[1..]) {
                notes.left_out("lines that failures have in common");
            }
        }
    }
}

/// Vitest's `⎯⎯⎯[3/96]⎯` and pytest's `_ _ _` cost dozens of tokens each.
fn drop_dividers(lines: &mut [Line]) {
    for line in lines.iter_mut().filter(|line| line.role == Role::Detail) {
        if line.text.starts_with('⎯') && line.text.chars().all(|sign| "⎯[/]0123456789".contains(sign)) {
            line.treatment = Treatment::Merged;
        } else if line.text.starts_with("_ _ _ _") && line.text.chars().all(|sign| "_ ".contains(sign)) {
            line.text = "_ _ _";
        }
    }
}

fn read<'a>(lines: &[Line<'a>], at: usize) -> Option<Failure<'a>> {
    let first = lines.get(at).filter(|line| line.is_kept() && line.stamp.is_empty())?;
    // pytest's summary has the message on the same line.
    if let Some((name, message)) = first.text.split_once(" - ")
        && starts_with_any(name, &["FAILED ", "ERROR "])
        && name.contains("::")
    {
        return Some(Failure { lines: at..at + 1, heading: vec![name], body: vec![message] });
    }
    let start = at + heading_length(&lines[at..])?;
    let is_nested = starts_with_any(first.text.trim_start(), &["× ", "✖ ", "--- FAIL: ", "not ok "]);
    let belongs = |&at: &usize| {
        let line = &lines[at];
        let is_inside = if is_nested { line.indent() > first.indent() } else { is_in_report(&lines[at..]) };
        is_inside && line.is_kept() && heading_length(&lines[at..]).is_none()
    };
    let end = start + (start..lines.len()).take_while(belongs).count();
    let texts = |range: Range<usize>| lines[range].iter().filter(|line| line.role != Role::Blank).map(|line| line.text);
    let heading = texts(at..start).filter(|text| !text.starts_with("=====")).collect();
    Some(Failure { lines: at..end, heading, body: texts(start..end).collect() })
}

/// How many lines name a failed test at the start of `lines`.
fn heading_length(lines: &[Line]) -> Option<usize> {
    let text = |at: usize| lines.get(at).map_or("", |line| line.text.trim());
    let (first, in_report) = (text(0), lines[0].role == Role::Detail);
    let is_framed =
        |start, end| first.starts_with(start) && first.ends_with(end) && first.contains(char::is_alphabetic);
    if first.starts_with("FAIL ") && text(1) == "● Test suite failed to run" {
        Some(2)
    } else if starts_with_any(first, &["× ", "--- FAIL: ", "not ok ", "● "]) || is_from_node(first) {
        Some(1)
    } else if first.starts_with("=====") && starts_with_any(text(1), &["FAIL: ", "ERROR: "]) {
        Some(2)
    } else if !in_report {
        None
    } else if lines[0].text.starts_with(" FAIL  ") {
        Some(lines.iter().take_while(|line| line.text.starts_with(" FAIL  ")).count())
    } else if is_framed("_", "_") && first.contains("_ ") || is_framed("---- ", " stdout ----") {
        Some(1)
    } else if first.starts_with("test at ") && text(1).starts_with("✖ ") {
        Some(2)
    } else {
        after_number(first)?.strip_prefix(") ").filter(|_| lines[0].indent() == 2)?;
        (0..LONGEST_HEADING).find(|&at| text(at).ends_with(':')).map(|last| last + 1)
    }
}

fn is_from_node(text: &str) -> bool {
    text.starts_with("✖ ") && text.ends_with("ms)")
}

fn is_in_report(lines: &[Line]) -> bool {
    let line = &lines[0];
    let precedes_summary =
        line.text.starts_with("-----") && lines.get(1).is_some_and(|next| next.role == Role::Summary);
    matches!(line.role, Role::Detail | Role::Blank | Role::Frame | Role::FrameRest | Role::Exact)
        && !starts_with_any(line.text, &["=====", "⎯", "FAIL ", " FAIL ", "failures:"])
        && !runners::closes_failure(line.text)
        && !precedes_summary
}

impl<'a> Failure<'a> {
    /// The line that says what went wrong.
    fn cause(&self) -> &'a str {
        let find = |is_cause: fn(&str) -> bool| self.body.iter().position(|text| is_cause(text));
        let after_panic = find(|text| text.contains(" panicked at ")).map(|at| at + 1);
        let at = find(|text| text.starts_with("E  "))
            .or(after_panic)
            .or_else(|| find(|t| severity::of(t) == Severity::Alarming));
        split_place(self.body.get(at.unwrap_or(0)).unwrap_or(&self.body[0])).1
    }

    /// Its lines that `first` lacks in the same place, unless they are most of it or that place would be unclear.
    fn differences(&self, first: &Self) -> Option<Vec<&'a str>> {
        let (own, other) = (&self.body, &first.body);
        let places: Vec<_> = (0..own.len()).filter(|&at| own[at] != other[at]).collect();
        // A reader takes a line to replace the one that it is most like.
        let is_evident = |&at: &usize| {
            let meant = likeness(own[at], other[at]);
            meant > indent(own[at]) && other.iter().filter(|line| likeness(own[at], line) >= meant).count() == 1
        };
        if places.len() > MOST_DIFFERENCES || !places.iter().all(is_evident) {
            return None;
        }
        let shown = |&at: &usize| match (split_place(own[at]), split_place(other[at])) {
            ((place, message), (_, same)) if message == same => place,
            _ => own[at],
        };
        let differing: Vec<_> = places.iter().map(shown).collect();
        (bytes(&differing) * 3 <= bytes(own) * 2).then_some(differing)
    }
}

/// How many bytes two lines share at their start and at their end.
fn likeness(a: &str, b: &str) -> usize {
    let start = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    start + a.bytes().skip(start).rev().zip(b.bytes().skip(start).rev()).take_while(|(a, b)| a == b).count()
}

/// Splits off the `cart_test.go:12:` that a message starts with.
fn split_place(text: &str) -> (&str, &str) {
    let is_place = |place: &str| place.contains(".go:") && !place.trim_start().contains(' ');
    text.find(": ").filter(|&colon| is_place(&text[..colon])).map_or(("", text), |colon| text.split_at(colon))
}

fn bytes(texts: &[&str]) -> usize {
    texts.iter().map(|text| text.len() + 1).sum()
}

fn merge(lines: &mut [Line], first: &Failure, others: &[&Failure]) -> bool {
    let others: Vec<_> = others.iter().filter_map(|other| Some((other, other.differences(first)?))).collect();
    let how = if others.iter().all(|(_, differing)| differing.is_empty()) {
        "failed in the same way:"
    } else {
        "failed like that, each shown only where it differs:"
    };
    let tests = |failure: &Failure| failure.heading.iter().filter(|text| text.starts_with(" FAIL  ")).count().max(1);
    let mark = marker::fold(format!("{} more {how}", others.iter().map(|(other, _)| tests(other)).sum::<usize>()));
    let saved: usize = others.iter().map(|(other, differing)| bytes(&other.body) - bytes(differing)).sum();
    if others.len() < FEWEST_OTHERS || saved < 2 * mark.len() {
        return false;
    }
    let Some(last) = first.lines.clone().rfind(|&at| lines[at].role != Role::Blank) else { return false };
    let mut text = format!("{}\n{mark}\n", lines[last].text);
    for (other, differing) in others {
        text.extend(other.heading.iter().chain(&differing).flat_map(|line| [line, "\n"]));
        lines[other.lines.clone()].iter_mut().for_each(|line| line.treatment = Treatment::Merged);
    }
    // The blank line that ends the text also ends the list.
    lines[last].treatment = Treatment::Replace(text.into());
    true
}
