//! Stack traces: the place of the throw and the project's own frames stay, the rest is counted.

use std::collections::HashSet;
use std::ops::Range;

use super::line::{Fate, Line, Noise, Role, after_number, contains_any, starts_with_any};
use super::tone::Tone;
use crate::compress::Level;

/// How many lines the frame at the start of `lines` takes, if there is one.
pub fn length(lines: &[Line]) -> Option<usize> {
    let first = lines.first()?;
    let (text, indent) = (first.text.trim(), first.indent());
    let next = lines.get(1).map_or("", |line| line.text);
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
    (ends_in_line || (place.ends_with([')', ']']) && place.contains('('))).then_some(1)
}

pub fn fold(lines: &mut [Line], level: Level) {
    let mut seen = HashSet::new();
    let in_trace = |line: &Line| matches!(line.role, Role::Frame | Role::FrameRest) && line.is_kept();
    for trace in lines.chunk_by_mut(|a, b| in_trace(a) && in_trace(b)).filter(|trace| trace.len() > 2) {
        let mut frames = frames(trace);
        if trace[0].text.trim_start().starts_with("File \"") {
            // Python puts the innermost frame last.
            frames.reverse();
        }
        let is_library: Vec<_> = frames.iter().map(|frame| trace[frame.clone()].iter().any(in_library)).collect();
        let first_own = is_library.iter().position(|library| !library);
        let is_new = seen.insert(trace.iter().map(|line| line.text).collect::<Vec<_>>());
        for (depth, frame) in frames.into_iter().enumerate().skip(1) {
            // The call that the project made says what it asked of the library.
            let explains = level < Level::Aggressive && first_own.map_or(depth < 3, |own| depth + 1 == own);
            if is_library[depth] && !explains {
                omit(&mut trace[frame], Noise::LibraryFrame);
            } else if !is_new && first_own.is_some_and(|own| depth > own) {
                omit(&mut trace[frame], Noise::SeenFrame);
            }
        }
    }
}

fn frames(trace: &[Line]) -> Vec<Range<usize>> {
    let mut start = 0;
    let ranges = trace.chunk_by(|_, next| next.role == Role::FrameRest).map(|frame| {
        start += frame.len();
        start - frame.len()..start
    });
    ranges.collect()
}

fn omit(frame: &mut [Line], noise: Noise) {
    if frame[0].tone != Tone::Alarmed && frame[1..].iter().all(|line| line.tone == Tone::Calm) {
        frame.iter_mut().for_each(|line| line.fate = Fate::Follow);
        frame[0].fate = Fate::Omit(noise);
    }
}

fn in_library(line: &Line) -> bool {
    const PLACES: &[&str] = &[
        "node_modules/",
        "node_modules\\",
        "(node:",
        " node:",
        "(<anonymous>)",
        "site-packages",
        "dist-packages",
        "/lib/python",
        "\"<frozen ",
        "/rustc/",
        "/rustlib/",
        "/.cargo/registry/",
        "/go/src/runtime/",
        "/go/src/testing/",
        "/go/src/net/",
        "/go/pkg/mod/",
    ];
    const PACKAGES: &[&str] = &[
        "java.",
        "javax.",
        "jakarta.",
        "jdk.",
        "sun.",
        "kotlin.",
        "scala.",
        "org.junit.",
        "org.gradle.",
        "org.apache.maven.",
        "org.apache.catalina.",
        "org.apache.tomcat.",
        "org.springframework.",
        "System.",
    ];
    let package = line.text.trim_start().strip_prefix("at ").map(|name| name.trim_start_matches("app//"));
    contains_any(line.text, PLACES) || package.is_some_and(|name| starts_with_any(name, PACKAGES))
}
