//! Stack traces: the place of the throw and the frames that could be the project's stay, the rest is counted.

use std::collections::HashSet;

use super::libraries::Checkout;
use super::line::{Line, Omission, Role, Treatment, after_number};
use super::severity::Severity;
use crate::compress::Level;

/// How many lines the frame at the start of `lines` takes, if there is one.
pub fn length(lines: &[Line]) -> Option<usize> {
    let first = lines.first()?;
    let (text, indent) = (first.text.trim(), first.indent());
    let next = lines.get(1).map_or("", |line| line.text);
    if indent == 0 && is_from_pytest(text) {
        return Some(1 + lines[1..].iter().take_while(|line| line.text.starts_with("    ")).count());
    }
    if indent == 0 {
        let from_go = next.starts_with('\t') && next.contains(".go:") && !next.contains(": ");
        return (from_go && (text.ends_with(')') || text.starts_with("created by "))).then_some(2);
    }
    if text.starts_with("File \"") && text.contains("\", line ") {
        let is_source = |line: &&Line| line.indent() > indent && !line.text.trim_start().starts_with("File \"");
        return Some(1 + lines[1..].iter().take_while(is_source).count());
    }
    if after_number(text).and_then(|rest| rest.strip_prefix(": ")).is_some_and(|name| name.contains("::")) {
        return Some(if next.trim_start().starts_with("at ") { 2 } else { 1 });
    }
    // JavaScript, the JVM and .NET.
    let from_tap = Some(text).filter(|text| text.ends_with(')') && text.contains(" (node:"));
    let place = text.strip_prefix("at ").or(text.strip_prefix("❯ ")).or(from_tap)?;
    let ends_in_line = place.rsplit_once(':').and_then(|(_, line)| after_number(line)) == Some("");
    let jar = place.rsplit_once('[').filter(|(_, jar)| jar.contains(':') && jar.ends_with(']') && !jar.contains(' '));
    let call = jar.map_or(place, |(call, _)| call.trim_end_matches([' ', '~']));
    // Anything after the first closing bracket is a remark.
    (ends_in_line || (call.ends_with(')') && call.contains('(') && !call.contains(") "))).then_some(1)
}

/// `a.py:3: in total`, from `pytest --tb=short`.
fn is_from_pytest(text: &str) -> bool {
    if !text.contains(": in ") {
        return false;
    }
    let name = text.split_once(".py:").and_then(|(_, rest)| after_number(rest)?.strip_prefix(": in "));
    name.is_some_and(|name| !name.contains(' '))
}

pub fn fold(lines: &mut [Line], level: Level) {
    let (mut seen, checkout) = (HashSet::new(), Checkout::of(lines));
    let in_trace = |line: &Line| matches!(line.role, Role::Frame | Role::FrameRest) && line.is_kept();
    for trace in lines.chunk_by_mut(|a, b| in_trace(a) && in_trace(b)).filter(|trace| trace.len() > 2) {
        let is_new = seen.insert(trace.iter().map(|line| line.text).collect::<Vec<_>>());
        let is_python = trace[0].text.trim_start().starts_with("File \"") || is_from_pytest(trace[0].text);
        let mut frames: Vec<_> = trace.chunk_by_mut(|_, next| next.role == Role::FrameRest).collect();
        if is_python {
            // Python puts the innermost frame last.
            frames.reverse();
        }
        // A Python frame's second line is source, which may name any place.
        let names_library = |line: &Line| checkout.excludes(line.text) && (line.role == Role::Frame || !is_python);
        let is_library: Vec<_> =
            frames.iter().map(|frame| frame.iter().any(names_library) && is_plain(frame)).collect();
        let first_own = is_library.iter().position(|library| !library);
        for (depth, frame) in frames.into_iter().enumerate().skip(1) {
            // The call that the project made says what it asked of the library.
            let explains = level < Level::Aggressive && first_own.map_or(depth < 3, |own| depth + 1 == own);
            if is_library[depth] && !explains {
                omit(frame, Omission::LibraryFrame);
            } else if !is_new && first_own.is_some_and(|own| depth > own) {
                omit(frame, Omission::SeenFrame);
            }
        }
    }
}

fn omit(frame: &mut [Line], omission: Omission) {
    if frame[0].severity != Severity::Alarming && frame[1..].iter().all(|line| line.severity == Severity::Normal) {
        frame.iter_mut().for_each(|line| line.treatment = Treatment::Follow);
        frame[0].treatment = Treatment::Omit(omission);
    }
}

/// Whether the frame has its runtime's form and nothing more.
fn is_plain(frame: &[Line]) -> bool {
    let is_word = |text: &str| !text.trim().contains(' ');
    let is_carets = |line: &Line| line.text.chars().all(|sign| " ^~".contains(sign));
    match frame {
        [first, rest @ ..] if first.text.trim_start().starts_with("File \"") => {
            first.text.rsplit_once(", in ").is_some_and(|(_, name)| is_word(name)) && rest.iter().skip(1).all(is_carets)
        }
        [first, ..] if is_from_pytest(first.text) => true,
        [call, place] => {
            // A Rust function's name has spaces only within its angle brackets.
            let name = call.text.split_once(": ").map_or("", |(_, name)| name.rsplit('>').next().unwrap_or(name));
            let place = place.text.trim().trim_start_matches("at ");
            is_word(place.split_once(" +0x").map_or(place, |(_, offset)| offset))
                && !name.contains(' ')
                && !call.text.contains(") (")
        }
        _ => true,
    }
}
