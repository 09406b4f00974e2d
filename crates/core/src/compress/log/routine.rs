//! Leaves out what only says that all is well: passing tests, progress and repeats.

use std::collections::HashSet;

use super::line::{Line, Omission, Role, Treatment, is_number};
use super::odd;
use super::severity::Severity;
use crate::compress::Level;

const FEWEST_REPEATS: usize = 3;
/// A short build or install costs little, and its steps name the versions and files that it used.
const FEWEST_STEPS_TO_COUNT: usize = 20;

/// Counts identical lines in a row.
pub fn count_repeats(lines: &mut [Line], level: Level) {
    let same =
        |a: &Line, b: &Line| (a.text, a.stamp, a.colours, a.number + 1) == (b.text, b.stamp, b.colours, b.number);
    for run in lines.chunk_by_mut(same).filter(|run| run.len() >= FEWEST_REPEATS) {
        let countable = match run[0].role {
            Role::Blank | Role::Exact | Role::Table | Role::Detail | Role::FrameRest => false,
            // Indented, it may be source code.
            Role::Unknown => run[0].indent() == 0,
            role => level == Level::Lossless || omission(role, level).is_none(),
        };
        if countable {
            run[1..].iter_mut().for_each(|line| line.treatment = Treatment::Omit(Omission::Repeat));
        }
    }
}

pub fn omit(lines: &mut [Line], level: Level) {
    let steps = lines.iter().filter(|line| line.role == Role::Progress).count();
    let keeps_steps = level < Level::Aggressive && steps < FEWEST_STEPS_TO_COUNT;
    for at in 0..lines.len() {
        let follows_omitted = at > 0 && lines[at - 1].is_left_out();
        let line = &mut lines[at];
        if line.severity == Severity::Alarming || !line.is_kept() || (keeps_steps && line.role == Role::Progress) {
            continue;
        }
        if let Some(omission) = omission(line.role, level) {
            line.treatment = Treatment::Omit(omission);
        } else if line.role == Role::Scaffold && follows_omitted && line.severity == Severity::Normal {
            line.treatment = Treatment::Follow;
        }
    }
    omit_announcements(lines);
    mark_suite_headings(lines);
    uncount_suite_results(lines);
    odd::keep_tests(lines);
    keep_context(lines, level);
    keep_results(lines);
}

fn omission(role: Role, level: Level) -> Option<Omission> {
    match role {
        Role::Passed => Some(Omission::Passed),
        Role::PassedFile => Some(Omission::PassedFile),
        Role::Skipped if level == Level::Aggressive => Some(Omission::Skipped),
        Role::Progress => Some(Omission::Progress),
        _ => None,
    }
}

/// An announcement goes only if a result names the test: without one, it hangs, crashed or was merely listed.
fn omit_announcements(lines: &mut [Line]) {
    let Some(first) = lines.iter().position(|line| line.role == Role::Start) else { return };
    let mut reported = HashSet::new();
    for line in lines[first..].iter_mut().rev() {
        let name = line.template.map_or("", |template| template.name);
        match line.role {
            Role::Passed | Role::PassedFile | Role::Skipped => _ = reported.insert(name),
            Role::Alert => {
                reported.extend(line.text.split_ascii_whitespace());
                reported.extend(line.text.split_once(" - ").map(|(_, title)| title));
            }
            Role::Start if line.severity != Severity::Alarming && reported.contains(name) => {
                line.treatment = Treatment::Follow
            }
            _ => {}
        }
    }
}

/// Finds the lines above tests that all passed. They stay, but do not split the count. Runners indent by two.
fn mark_suite_headings(lines: &mut [Line]) {
    // The indentation of the lines below that have no heading yet, and whether all of each passed.
    let mut below: Vec<(usize, bool)> = Vec::new();
    for line in lines.iter_mut().rev().filter(|line| line.role != Role::Blank) {
        let indent = line.indent();
        let children = below.iter().rev().take_while(|(child, _)| *child > indent).count();
        let mut children = below.drain(below.len() - children..).peekable();
        let all_passed = children.peek().is_some() && children.all(|child| child == (indent + 2, true));
        drop(children);
        let may_be_heading = line.role == Role::Unknown && (indent >= 2 || line.text.starts_with("▶ "));
        if all_passed && may_be_heading && line.is_kept() {
            line.role = Role::Heading;
        }
        let has_passed = line.is_left_out() && matches!(line.role, Role::Passed | Role::Skipped);
        below.push((indent, has_passed || line.role == Role::Heading));
    }
}

/// `node:test` and TAP report a suite after its tests, in the same form. Counting it would contradict the verdict.
fn uncount_suite_results(lines: &mut [Line]) {
    let mut open_suites: Vec<&str> = Vec::new();
    for at in 0..lines.len() {
        let text = lines[at].text.trim();
        if let Some(name) = text.strip_prefix("▶ ") {
            open_suites.push(name);
        }
        let closes = |name: &mut &str| text.split_once(' ').is_some_and(|(_, rest)| rest.starts_with(*name));
        let ends_spec_suite = text.starts_with(['✔', '✖']) && open_suites.pop_if(closes).is_some();
        let is_inner_plan = |line: &Line| line.indent() > lines[at].indent() && line.text.trim().starts_with("1..");
        let ends_tap_suite = text.starts_with("ok ") && at > 0 && is_inner_plan(&lines[at - 1]);
        if lines[at].treatment == Treatment::Omit(Omission::Passed) && (ends_spec_suite || ends_tap_suite) {
            lines[at].treatment = Treatment::Follow;
            if ends_tap_suite && is_number(&lines[at - 1].text.trim()[3..]) {
                lines[at - 1].treatment = Treatment::Follow;
            }
        }
    }
}

/// A test that is shown to start is shown to end, or it would seem to hang.
fn keep_results(lines: &mut [Line]) {
    let mut started = HashSet::new();
    for line in lines {
        let Some(template) = line.template else { continue };
        if line.role == Role::Start && line.is_kept() {
            started.insert(template.name);
        } else if matches!(line.treatment, Treatment::Omit(_)) && !started.is_empty() && started.remove(template.name) {
            line.treatment = Treatment::Keep;
        }
    }
}

/// Keeps the line that says whose output follows or which step went wrong, and the first step as an example.
fn keep_context(lines: &mut [Line], level: Level) {
    let mut next: Option<(Role, Severity, bool)> = None;
    for line in lines.iter_mut().rev().filter(|line| line.role != Role::Blank) {
        let explains_next = match (line.role, next) {
            // The step at which the log ends may be the one that hangs.
            (Role::Progress, None) => true,
            // A line that nothing explains may be this step's result, in any language.
            (Role::Progress, Some((Role::Unknown, _, _))) => true,
            (Role::Progress, Some((role, severity, _))) => severity != Severity::Normal || role == Role::Diagnostic,
            (Role::PassedFile, Some((role, _, shown))) => shown && role == Role::Unknown && line.text.contains("PASS "),
            (Role::Start, Some((role, _, shown))) => {
                shown && matches!(role, Role::Unknown | Role::Record | Role::Detail | Role::Diagnostic)
            }
            _ => false,
        };
        let severity = if line.is_left_out() { Severity::Normal } else { line.severity };
        next = Some((line.role, severity, !line.is_left_out()));
        if explains_next {
            line.treatment = Treatment::Keep;
        }
    }
    if let Some(first) = lines.iter_mut().find(|line| line.role == Role::Progress).filter(|_| level < Level::Aggressive)
    {
        first.treatment = Treatment::Keep;
    }
}
