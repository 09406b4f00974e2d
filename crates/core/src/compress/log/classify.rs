//! Gives each line of one stream its role, from its own shape and from the block it stands in.

use super::group::grouped;
use super::line::{Line, Role, starts_with_any};
use super::tone::{self, Tone};
use super::{diagnostics, frames, progress, record, runners, shell_trace};

/// Fewer steps than this are no flood, and may be sentences that happen to start with "Loading".
const FEWEST_STEPS: usize = 5;
const FEWEST_OF_A_KIND: usize = 3;

pub fn assign_roles(lines: &mut [Line]) {
    mark_exact(lines);
    let has_verdict = lines.iter().any(|line| line.role != Role::Exact && runners::is_verdict(line.text.trim_start()));
    let traced = shell_trace::is_on(lines);
    let (mut at, mut in_failure) = (0, false);
    while at < lines.len() {
        let text = lines[at].text.trim();
        if lines[at].role == Role::Exact {
            at += 1;
            continue;
        }
        in_failure = runners::opens_failure(text) || (in_failure && !runners::closes_failure(lines[at].text));
        lines[at].tone = tone::of(text);

        let (role, rest, length) = if text.is_empty() {
            (Role::Blank, Role::Blank, 1)
        } else if let Some(length) = frames::length(&lines[at..]) {
            (Role::Frame, Role::FrameRest, length)
        } else if in_failure {
            (if runners::is_verdict(text) { Role::Verdict } else { Role::Detail }, Role::Detail, 1)
        } else if let Some(length) = shell_trace::nested_command(&lines[at..]).filter(|_| traced) {
            (Role::Trace, Role::Trace, length)
        } else {
            let role = own_role(&mut lines[at], has_verdict);
            let rest = if matches!(role, Role::Passed | Role::Skipped) { Role::Scaffold } else { Role::Detail };
            (role, rest, 1 + attached(role, &lines[at..]))
        };
        lines[at].role = role;
        for line in &mut lines[at + 1..at + length] {
            let is_frame = rest == Role::Detail && frames::length(std::slice::from_ref(line)).is_some();
            (line.role, line.tone) = (if is_frame { Role::Frame } else { rest }, tone::of(line.text));
        }
        at += length;
    }
    keep_rare_steps(lines);
}

/// The one "Waiting" among a hundred "Compiling" is news.
fn keep_rare_steps(lines: &mut [Line]) {
    let steps: Vec<_> = (0..lines.len()).filter(|&at| lines[at].role == Role::Progress).collect();
    for kind in grouped(steps.iter().copied(), |at| progress::verb(lines[at].text.trim())) {
        if steps.len() < FEWEST_STEPS || kind.len() < FEWEST_OF_A_KIND {
            kind.into_iter().for_each(|at| lines[at].role = Role::Unknown);
        }
    }
}

fn own_role(line: &mut Line, has_verdict: bool) -> Role {
    let text = line.text.trim();
    if runners::is_verdict(text) {
        return Role::Verdict;
    }
    if let Some(role) = runners::role(text).filter(|_| !runners::is_other_tick(line.text, has_verdict)) {
        return role;
    }
    if diagnostics::is_diagnostic(line.text) {
        return Role::Diagnostic;
    }
    if line.tone == Tone::Calm && progress::matches(text) {
        return Role::Progress;
    }
    if let Some(tone) = record::tone(line.text) {
        line.tone = line.tone.max(tone);
        return if record::continues_error(text) { Role::Detail } else { Role::Record };
    }
    if opens_with_trouble(line) { Role::Alert } else { Role::Unknown }
}

fn opens_with_trouble(line: &Line) -> bool {
    const OPENINGS: [&str; 6] = ["npm warn ", "npm error ", "npm ERR! ", "error[", "Caused by: ", "Exception in "];
    let first_word = line.text.split_inclusive(' ').next().filter(|word| word.len() < line.text.len());
    starts_with_any(line.text.trim_start(), &["not ok ", "--- FAIL: "])
        || starts_with_any(line.text, &OPENINGS)
        || (line.tone == Tone::Alarmed && first_word.is_some_and(|word| tone::of(word) == Tone::Alarmed))
}

/// How many of the following lines belong to the first: a TAP test's YAML, or a compiler's excerpt and notes.
fn attached(role: Role, lines: &[Line]) -> usize {
    let indent = lines[0].indent();
    let deeper = lines[1..].iter().take_while(|line| line.role != Role::Exact && line.indent() > indent);
    if lines.get(1).is_some_and(|line| line.text.trim() == "---") {
        return if matches!(role, Role::Passed | Role::Skipped | Role::Alert) { deeper.count() } else { 0 };
    }
    if !matches!(role, Role::Alert | Role::Diagnostic) {
        return 0;
    }
    let is_excerpt = |line: &&Line| {
        let text = line.text.trim_start_matches(|sign: char| sign == ' ' || sign.is_ascii_digit());
        line.role != Role::Exact && starts_with_any(text, &["|", "--> ", "= ", "::: "])
    };
    lines[1..].iter().take_while(is_excerpt).count()
}

/// Diff hunks, fenced blocks and tables.
fn mark_exact(lines: &mut [Line]) {
    let mut at = 0;
    while at < lines.len() {
        let (text, rest) = (lines[at].text, lines[at + 1..].iter().map(|line| line.text));
        let length = if text.starts_with("@@") {
            1 + rest.take_while(|text| text.is_empty() || text.starts_with([' ', '+', '-', '\\'])).count()
        } else if text.starts_with("```") {
            2 + rest.take_while(|text| !text.starts_with("```")).count()
        } else if is_table_rule(text) {
            1 + rest.take_while(|text| text.contains(['|', '│'])).count()
        } else {
            0
        };
        lines[at..].iter_mut().take(length).for_each(|line| line.role = Role::Exact);
        at += length.max(1);
    }
}

fn is_table_rule(text: &str) -> bool {
    text.starts_with(['-', '+', '|', '├', ' '])
        && text.chars().all(|sign| "-+|: ─├┼┤".contains(sign))
        && text.contains(['+', '|', '┼'])
        && (text.contains("---") || text.contains("───"))
}
