//! The one-line messages of compilers and linters, regrouped so that a file and a message are each stated once.

use std::borrow::Cow;

use super::group::grouped;
use super::line::{Line, Role, Treatment, after_number, starts_with_any};
use super::notes::Notes;
use crate::tokens;

const FEWEST: usize = 4;

struct Diagnostic<'a> {
    /// Empty in the line itself where a heading names the file, as ESLint prints them.
    file: &'a str,
    place: &'a str,
    message: Cow<'a, str>,
}

pub fn is_diagnostic(text: &str) -> bool {
    parse(text).is_some()
}

/// `a.c:3:7: error: …`, `a.py:3:7: E501 …`, `a.ts(3,7): error …`, `  a.py:3:7 - error: …` and `  3:7  error  …`.
fn parse(text: &str) -> Option<Diagnostic<'_>> {
    const SEVERITIES: [&str; 8] =
        ["error:", "error ", "error[", "warning:", "warning ", "warning[", "note:", "fatal error:"];
    if let Some((location, message)) = text.strip_prefix("  ").and_then(|rest| rest.split_once(" - "))
        && let Some((file, place)) =
            split_place(location).filter(|(file, _)| file.contains(".py") && !file.contains(' '))
        && after_number(place).is_some()
        && starts_with_any(message, &["error: ", "warning: ", "information: "])
    {
        return Some(Diagnostic { file, place, message: message.into() });
    }
    if text.starts_with(' ') {
        let (place, message) = text.trim_start().split_once("  ")?;
        let is_place = after_number(after_number(place)?.strip_prefix(':')?)?.is_empty();
        let message = message.trim_start();
        let unpadded = || message.split("  ").map(str::trim).filter(|part| !part.is_empty()).collect::<Vec<_>>();
        let is_diagnostic = is_place && starts_with_any(message, &SEVERITIES);
        return is_diagnostic.then(|| Diagnostic { file: "", place, message: unpadded().join("  ").into() });
    }
    let (location, message) = text.split_once(' ')?;
    let location = location.strip_suffix(':')?;
    let (file, place) = match location.strip_suffix(')') {
        Some(location) => location.rsplit_once('(')?,
        None => split_place(location)?,
    };
    after_number(place).filter(|_| file.contains('.'))?;
    let rule = message.trim_start_matches(|sign: char| sign.is_ascii_uppercase());
    let has_rule = rule.len() < message.len() && after_number(rule).is_some_and(|rest| rest.starts_with([' ', ':']));
    let from_go = file.ends_with(".go") && place.contains(':') && message.starts_with(char::is_alphabetic);
    let is_diagnostic = has_rule || from_go || starts_with_any(message, &SEVERITIES);
    is_diagnostic.then_some(Diagnostic { file, place, message: message.into() })
}

fn split_place(location: &str) -> Option<(&str, &str)> {
    let file = location.trim_end_matches(|sign: char| sign.is_ascii_digit() || sign == ':');
    Some((file, location[file.len()..].strip_prefix(':')?))
}

/// A diagnostic with the notes and indented lines that explain it.
struct Finding<'a> {
    diagnostic: Diagnostic<'a>,
    explanation: Vec<&'a str>,
}

pub fn group(lines: &mut [Line], notes: &mut Notes) {
    let mut at = 0;
    while at < lines.len() {
        let (findings, length) = read_findings(&lines[at..]);
        let run = &mut lines[at..at + length];
        at += length.max(1);
        if findings.len() < FEWEST {
            continue;
        }
        let mut grouped = by_file(&findings);
        if findings.iter().all(|finding| !finding.diagnostic.file.is_empty()) {
            grouped = std::cmp::min_by_key(grouped, by_message(&findings), |text| tokens::estimate(text));
        }
        // The familiar form is worth a fifth.
        if grouped.len() * 5 < run.iter().map(|line| line.text.len() + 1).sum::<usize>() * 4 {
            run.iter_mut().for_each(|line| line.treatment = Treatment::Merged);
            run[0].treatment = Treatment::Replace(grouped.trim_end_matches('\n').into());
            notes.explain("diagnostics grouped, with every line:column");
        }
    }
}

/// The diagnostics in a row at the start of `lines`, and how many lines they take.
fn read_findings<'a>(lines: &[Line<'a>]) -> (Vec<Finding<'a>>, usize) {
    let (mut findings, mut length, mut heading) = (Vec::<Finding>::new(), 0, "");
    for (at, line) in lines.iter().enumerate().take_while(|(_, line)| line.is_kept() && line.stamp.is_empty()) {
        let diagnostic = if line.role == Role::Diagnostic { parse(line.text) } else { None };
        let is_indented = line.indent() > 0 && matches!(line.role, Role::Unknown | Role::Detail);
        match (diagnostic, findings.last_mut()) {
            (Some(note), Some(finding)) if note.message.starts_with("note:") => finding.explanation.push(line.text),
            (Some(mut diagnostic), _) => {
                diagnostic.file = if diagnostic.file.is_empty() { heading } else { diagnostic.file };
                findings.push(Finding { diagnostic, explanation: Vec::new() });
            }
            (None, Some(finding)) if is_indented => finding.explanation.push(line.text),
            (None, _) if names_file(&lines[at..]) => heading = line.text,
            (None, Some(_)) if line.role == Role::Blank && names_file(&lines[at + 1..]) => {}
            _ => break,
        }
        length += 1;
    }
    (findings, length)
}

/// Whether `lines` start with the file that ESLint or Pyright names above its messages.
fn names_file(lines: &[Line]) -> bool {
    let [heading, first, ..] = lines else { return false };
    let is_path = heading.role == Role::Unknown && heading.indent() == 0 && heading.text.contains(['/', '\\']);
    let is_below = first.role == Role::Diagnostic && first.indent() > 0 && first.is_kept() && first.stamp.is_empty();
    is_path && is_below && parse(first.text).is_some_and(|first| first.file.is_empty() || first.file == heading.text)
}

fn by_file(findings: &[Finding]) -> String {
    let mut text = String::new();
    for in_file in findings.chunk_by(|a, b| a.diagnostic.file == b.diagnostic.file) {
        if !in_file[0].diagnostic.file.is_empty() {
            text.extend([in_file[0].diagnostic.file, "\n"]);
        }
        for same in grouped(in_file, |finding| (&finding.diagnostic.message, &finding.explanation)) {
            text.extend([&*places(&same), " ", &*same[0].diagnostic.message, "\n"]);
            text.extend(same[0].explanation.iter().flat_map(|line| [line, "\n"]));
        }
    }
    text
}

fn by_message(findings: &[Finding]) -> String {
    let mut text = String::new();
    for same in grouped(findings, |finding| (&finding.diagnostic.message, &finding.explanation)) {
        text.extend([&*same[0].diagnostic.message, "\n"]);
        text.extend(same[0].explanation.iter().flat_map(|line| [line, "\n"]));
        for in_file in same.chunk_by(|a, b| a.diagnostic.file == b.diagnostic.file) {
            text.extend(["  at ", in_file[0].diagnostic.file, ":", &places(in_file), "\n"]);
        }
    }
    text
}

fn places(findings: &[&Finding]) -> String {
    findings.iter().map(|finding| finding.diagnostic.place.replace(',', ":")).collect::<Vec<_>>().join(", ")
}
