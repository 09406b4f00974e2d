//! Gives each line of one stream its role, from its own shape and from the block it stands in.

use std::collections::HashSet;

use super::group::grouped;
use super::line::{Line, Role, after_number, starts_with_any};
use super::severity::{self, Severity};
use super::{colour, diagnostics, forms, frames, record, ruff, runners, steps};

/// Fewer lines of a form than this may be sentences that happen to fit it.
const FEWEST_OF_A_FORM: usize = 3;

pub fn assign_roles(lines: &mut [Line]) {
    mark_exact(lines);
    let has_summary = lines.iter().any(|line| line.role != Role::Exact && runners::is_summary(line.text.trim_start()));
    let is_traced = lines.iter().any(|line| line.role != Role::Exact && is_traced_command(line.text));
    let is_tap = lines.iter().any(|line| runners::is_from_tap(line.text.trim()));
    let (mut at, mut in_failure) = (0, runners::starts_in_failure(lines.iter().map(|line| line.text)));
    while at < lines.len() {
        let text = lines[at].text.trim();
        if matches!(lines[at].role, Role::Exact | Role::Table) {
            if in_failure {
                lines[at].role = Role::Exact;
            }
            at += 1;
            continue;
        }
        in_failure = runners::opens_failure(text) || (in_failure && !runners::closes_failure(lines[at].text));
        lines[at].severity = severity::of(text);

        let (role, rest, length) = if text.is_empty() {
            (Role::Blank, Role::Blank, 1)
        } else if let Some(length) = frames::length(&lines[at..]) {
            (Role::Frame, Role::FrameRest, length)
        } else if in_failure {
            (if runners::is_summary(text) { Role::Summary } else { Role::Detail }, Role::Detail, 1)
        } else if is_traced && is_nested_command(lines[at].text) {
            (Role::Trace, Role::Trace, 1)
        } else if let Some(length) = ruff::length(&lines[at..]) {
            (Role::Alert, Role::Detail, length)
        } else {
            let role = own_role(&mut lines[at..], has_summary, is_tap);
            let rest = if matches!(role, Role::Passed | Role::Skipped) { Role::Scaffold } else { Role::Detail };
            (role, rest, 1 + attached(role, &lines[at..]))
        };
        lines[at].role = role;
        for line in &mut lines[at + 1..at + length] {
            let is_frame = rest == Role::Detail && frames::length(std::slice::from_ref(line)).is_some();
            (line.role, line.severity) = (if is_frame { Role::Frame } else { rest }, severity::of(line.text));
        }
        at += length;
    }
    keep_odd_progress(lines);
    steps::mark(lines);
}

/// A command that `set -x` echoes for the script itself. Without one, `++ ` means something else.
fn is_traced_command(text: &str) -> bool {
    text.strip_prefix("+ ").is_some_and(|command| !command.starts_with(' '))
}

/// A nested command on one line. Where a quote stays open, other output may stand among the argument's lines.
fn is_nested_command(text: &str) -> bool {
    text.starts_with("++")
        && text.trim_start_matches('+').starts_with(' ')
        && text.replace("\\'", "").matches('\'').count().is_multiple_of(2)
}

/// A form that is rare in this log is news, and so are other options, another server or another colour than it
/// usually has.
fn keep_odd_progress(lines: &mut [Line]) {
    let steps = (0..lines.len()).filter(|&at| lines[at].role == Role::Progress);
    let mut seen = HashSet::new();
    for alike in grouped(steps, |at| (lines[at].form.map(|form| form.id), settings(lines[at].text))) {
        let colours: Vec<_> = alike.iter().map(|&at| lines[at].colours).collect();
        let is_variant = !seen.insert(lines[alike[0]].form.map(|form| form.id));
        let shown = if alike.len() < FEWEST_OF_A_FORM { alike.len() } else { usize::from(is_variant) };
        alike[..shown].iter().for_each(|&at| lines[at].role = Role::Unknown);
        colour::odd_ones(&colours).for_each(|position| lines[alike[position]].role = Role::Unknown);
    }
}

/// The options and servers that a step names.
fn settings(text: &str) -> Vec<&str> {
    let setting =
        |word| match Some(word).filter(|word: &&str| word.contains("://")).and_then(|word| word.split_once("://")) {
            Some((_, address)) => address.split('/').next(),
            None => Some(word).filter(|word| word.starts_with('-')),
        };
    text.split(' ').filter_map(setting).collect()
}

/// The role of the first of `lines`.
fn own_role(lines: &mut [Line], has_summary: bool, is_tap: bool) -> Role {
    let is_marks = |text: &str| !text.contains(' ');
    let marks_follow = lines.get(1).and_then(|next| forms::without_share(next.text)).is_some_and(is_marks);
    let line = &mut lines[0];
    let text = line.text.trim();
    if runners::is_summary(text) {
        return Role::Summary;
    }
    line.form = forms::of(text).filter(|form| match form.role {
        Role::Progress => line.severity == Severity::Normal,
        // pytest goes on with the same file on the next line, where a test may fail.
        Role::PassedFile if marks_follow => false,
        Role::Passed if line.colours.warning() == Some("red") => false,
        // `ok 200 /health` is no test.
        _ if text.starts_with("ok ") && !is_tap => false,
        Role::Passed if runners::has_remark(text) => false,
        _ => !runners::is_other_tick(line.text, has_summary),
    });
    if let Some(form) = line.form {
        if form.ends_in_result() {
            line.severity = line.severity.min(Severity::Suspect);
        }
        return form.role;
    }
    if diagnostics::is_diagnostic(line.text) {
        return Role::Diagnostic;
    }
    if record::continues_error(text) && record::has_time(text) {
        return Role::Detail;
    }
    if let Some(severity) = record::severity(line.text) {
        line.severity = line.severity.max(severity);
        return Role::Record;
    }
    if opens_with_trouble(line) { Role::Alert } else { Role::Unknown }
}

fn opens_with_trouble(line: &Line) -> bool {
    const OPENINGS: [&str; 6] = ["npm warn ", "npm error ", "npm ERR! ", "error[", "Caused by: ", "Exception in "];
    let first_word = line.text.split_inclusive(' ').next().filter(|word| word.len() < line.text.len());
    starts_with_any(line.text.trim_start(), &["not ok ", "--- FAIL: ", "× "])
        || starts_with_any(line.text, &OPENINGS)
        || (line.severity == Severity::Alarming
            && first_word.is_some_and(|word| severity::of(word) == Severity::Alarming))
}

/// How many of the following lines belong to the first: a TAP test's YAML, or a compiler's excerpt and notes.
fn attached(role: Role, lines: &[Line]) -> usize {
    let indent = lines[0].indent();
    let deeper = lines[1..].iter().take_while(|line| line.role != Role::Exact && line.indent() > indent);
    if lines.get(1).is_some_and(|line| line.text.trim() == "---") {
        let (length, is_routine) = (deeper.clone().count(), deeper.clone().all(|line| is_routine_yaml(line.text)));
        return match role {
            Role::Passed | Role::Skipped if is_routine => length,
            Role::Alert => length,
            _ => 0,
        };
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

/// What node:test says of every test.
fn is_routine_yaml(text: &str) -> bool {
    let fraction = text.trim().strip_prefix("duration_ms: ").and_then(after_number);
    matches!(text.trim(), "---" | "..." | "type: 'test'" | "type: 'suite'")
        || fraction.is_some_and(|rest| rest.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.')))
}

/// Diff hunks, fenced blocks and tables.
fn mark_exact(lines: &mut [Line]) {
    let mut at = 0;
    while at < lines.len() {
        let (text, rest) = (lines[at].text, lines[at + 1..].iter().map(|line| line.text));
        let (role, length) = if text.starts_with("@@") {
            (
                Role::Exact,
                1 + rest.take_while(|text| text.is_empty() || text.starts_with([' ', '+', '-', '\\'])).count(),
            )
        } else if text.starts_with("```") {
            (Role::Exact, 2 + rest.take_while(|text| !text.starts_with("```")).count())
        } else if is_table_rule(text) {
            (Role::Table, 1 + rest.take_while(|text| text.contains(['|', '│'])).count())
        } else if text.contains("- -") && text.contains("--") && text.chars().all(|sign| "- ".contains(sign)) {
            (Role::Table, 1 + rest.take_while(|text| !text.is_empty()).count())
        } else {
            (Role::Unknown, 0)
        };
        lines[at..].iter_mut().take(length).for_each(|line| line.role = role);
        at += length.max(1);
    }
}

fn is_table_rule(text: &str) -> bool {
    text.starts_with(['-', '+', '|', '├', ' '])
        && text.chars().all(|sign| "-+|: ─├┼┤".contains(sign))
        && text.contains(['+', '|', '┼'])
        && (text.contains("---") || text.contains("───"))
}
