//! Gives each line of one stream its role, from its own shape and from the block it stands in.

use super::line::{Line, Role, after_gutter, after_number, starts_with_any};
use super::severity::{self, Severity};
use super::{diagnostics, frames, odd, record, ruff, runners, templates};

pub fn assign_roles(lines: &mut [Line]) {
    mark_exact(lines);
    let has_summary = lines.iter().any(|line| line.role != Role::Exact && runners::is_summary(line.text.trim_start()));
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
    odd::keep_steps(lines);
}

/// The role of the first of `lines`.
fn own_role(lines: &mut [Line], has_summary: bool, is_tap: bool) -> Role {
    let is_marks = |text: &str| !text.contains(' ');
    let marks_follow = lines.get(1).and_then(|next| templates::without_share(next.text)).is_some_and(is_marks);
    let line = &mut lines[0];
    let text = line.text.trim();
    if runners::is_summary(text) {
        return Role::Summary;
    }
    line.template = templates::of(text).filter(|template| match template.role {
        Role::Progress => line.severity == Severity::Normal,
        // pytest goes on with the same file on the next line, where a test may fail.
        Role::PassedFile if marks_follow => false,
        Role::Passed | Role::PassedFile if runners::ran_no_test(text) => false,
        Role::Passed if line.colours.warning() == Some("red") => false,
        // `ok 200 /health` is no test.
        _ if text.starts_with("ok ") && !is_tap => false,
        Role::Passed if runners::has_remark(text) => false,
        _ => !runners::is_other_tick(line.text, has_summary),
    });
    if let Some(template) = line.template {
        if template.ends_in_result() {
            line.severity = line.severity.min(Severity::Suspect);
        }
        return template.role;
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
        line.role != Role::Exact && starts_with_any(after_gutter(line.text), &["|", "--> ", "= ", "::: "])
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
