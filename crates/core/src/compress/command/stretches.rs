//! Works out which lines of the output come from which parts of a command. A line whose origin is in doubt gets the
//! strictest limit of the parts that could have printed it.

use std::collections::HashMap;
use std::ops::Range;

use crate::compress::log;
use crate::shell::{Output, Part};

/// A runner prints its verdict within this many lines of its end.
const LINES_AFTER_SUMMARY: usize = 8;
/// With more headings than this, none is looked for.
const MOST_ECHOES: usize = 64;

/// The most that may be done to a stretch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Exact,
    /// Regrouped as a search's lines.
    Matches,
    /// Regrouped and unpadded.
    Layout,
    /// The same, and a long folder is stated once.
    Listing,
    /// Rewritten without loss.
    ChosenJson,
    Json,
    Log,
}

pub struct Stretch<'a> {
    pub text: &'a str,
    pub limit: Limit,
}

/// All of `text`, in order.
pub fn split<'a>(text: &'a str, parts: &[Part]) -> Vec<Stretch<'a>> {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let mut limits = vec![Limit::Exact; lines.len()];
    let (mut line, mut part) = (0, 0);
    for (echo_line, echo) in echoes(&lines, parts).into_iter().chain([(lines.len(), parts.len())]) {
        let printing: Vec<_> = parts[part..echo].iter().collect();
        assign(&lines[line..echo_line], &printing, &mut limits[line..echo_line]);
        (line, part) = (echo_line + 1, echo + 1);
    }
    let (mut rest, mut lines) = (text, lines.iter());
    let stretches = limits.chunk_by(|a, b| a == b).map(|same| {
        let (text, after) = rest.split_at(lines.by_ref().take(same.len()).map(|line| line.len()).sum());
        rest = after;
        Stretch { text, limit: same[0] }
    });
    stretches.collect()
}

/// The line and the part of each `echo` whose text occurs just as often as it is echoed, and in order.
fn echoes(lines: &[&str], parts: &[Part]) -> Vec<(usize, usize)> {
    let mut alike: HashMap<_, Vec<usize>> = HashMap::new();
    for (at, part) in parts.iter().enumerate() {
        if let Output::Echo { start, is_whole } = &part.output {
            alike.entry((start.trim_end(), *is_whole)).or_default().push(at);
        }
    }
    let mut found = Vec::new();
    for ((start, is_whole), echoes) in alike.iter().filter(|_| alike.len() <= MOST_ECHOES) {
        let is_echo = |line: &str| line.strip_prefix(start).is_some_and(|rest| !is_whole || rest.trim().is_empty());
        let places: Vec<_> = (0..lines.len()).filter(|&at| is_echo(lines[at])).collect();
        if places.len() == echoes.len() {
            found.extend(places.into_iter().zip(echoes.iter().copied()));
        }
    }
    found.sort_unstable();
    if found.is_sorted_by(|a, b| a.0 < b.0 && a.1 < b.1) { found } else { Vec::new() }
}

/// Raises the limits of `lines`, which `parts` printed, as far as is safe.
fn assign(lines: &[&str], parts: &[&Part], limits: &mut [Limit]) {
    let has = |output: Output| parts.iter().any(|part| part.output == output);
    let mut assign_without = |range: Range<usize>, is_settled: fn(&Output) -> bool| {
        let others: Vec<_> = parts.iter().copied().filter(|part| !is_settled(&part.output)).collect();
        assign(&lines[range.clone()], &others, &mut limits[range]);
    };
    let is_file = |output: &Output| matches!(output, Output::File | Output::Source);
    if has(Output::File) || has(Output::Source) {
        let range = beyond_bounds(lines, parts, is_file).or_else(|| beside_source(lines, parts));
        range.into_iter().for_each(|range| assign_without(range, is_file));
    } else if has(Output::Diff) {
        let is_diff = |output: &Output| *output == Output::Diff;
        match diff(lines) {
            Some(diff) => [0..diff.start, diff.end..lines.len()].into_iter().for_each(|r| assign_without(r, is_diff)),
            // In colour, a diff has no line that starts like one.
            None if lines.iter().any(|line| line.contains("@@")) => {}
            None => assign_without(0..lines.len(), is_diff),
        }
    } else if has(Output::Matches) || has(Output::Filtered) {
        let strictest = if has(Output::Matches) || has(Output::Selection) { Limit::Matches } else { Limit::Layout };
        let range =
            beyond_bounds(lines, parts, Output::is_chosen).or_else(|| test_run(lines, parts, Output::is_chosen));
        range.into_iter().for_each(|range| assign_without(range, Output::is_chosen));
        limits.iter_mut().filter(|limit| **limit == Limit::Exact).for_each(|limit| *limit = strictest);
    } else if has(Output::Query) || has(Output::Selection) {
        // A chosen field may be a document, such as a pull request's text.
        limits.fill(if has(Output::Selection) { Limit::Matches } else { Limit::Layout });
        if let Some(range) = test_run(lines, parts, |output| matches!(output, Output::Query | Output::Selection)) {
            limits[range].fill(Limit::Log);
        }
        let limit = if has(Output::Selection) { Limit::ChosenJson } else { Limit::Json };
        json(lines).into_iter().for_each(|range| limits[range].fill(limit));
    } else if has(Output::Report) {
        limits.fill(Limit::Log);
    } else if has(Output::Listing) {
        limits.fill(Limit::Listing);
    }
}

/// The parts before the first that is neither guarded nor an echo, and those after the last, unless a guarded one
/// stands between those two.
fn sides<'a, 'b>(parts: &'a [&'b Part], is_guarded: fn(&Output) -> bool) -> Option<[&'a [&'b Part]; 2]> {
    let is_free = |part: &&Part| !is_guarded(&part.output) && !matches!(part.output, Output::Echo { .. });
    let (first, last) = (parts.iter().position(is_free)?, parts.iter().rposition(is_free)?);
    let is_unbroken = !parts[first..last].iter().any(|part| is_guarded(&part.output));
    is_unbroken.then(|| [&parts[..first], &parts[last + 1..]])
}

/// The lines that no guarded part can reach, since `head -20` or `sed -n 5,9p` bounds each.
fn beyond_bounds(lines: &[&str], parts: &[&Part], is_guarded: fn(&Output) -> bool) -> Option<Range<usize>> {
    let reach = |side: &[&Part]| side.iter().try_fold(0, |sum: usize, part| sum.checked_add(part.most_lines?));
    let [before, after] = sides(parts, is_guarded)?;
    Some(reach(before)?..lines.len().saturating_sub(reach(after)?)).filter(|range| !range.is_empty())
}

/// What stands beside source files of unknown length: a test run, or a search's numbered matches.
fn beside_source(lines: &[&str], parts: &[&Part]) -> Option<Range<usize>> {
    let is_source = |output: &Output| *output == Output::Source;
    if parts.iter().any(|part| part.output == Output::File) {
        return None;
    }
    test_run(lines, parts, is_source).or_else(|| {
        let is_match = |line: &&&str| {
            let mut fields = line.splitn(3, ':');
            fields.next().is_some_and(|path| path.contains('.') && !path.contains(char::is_whitespace))
                && fields.next().is_some_and(|number| number.parse::<u32>().is_ok())
        };
        let is_search = |part: &Part| part.output.is_chosen();
        match parts {
            [first, ..] if is_search(first) => Some(0..lines.iter().take_while(is_match).count()),
            [.., last] if is_search(last) => {
                Some(lines.len() - lines.iter().rev().take_while(is_match).count()..lines.len())
            }
            _ => None,
        }
    })
}

/// A test run at the end, from its last opening line, or at the start, up to its first verdict.
fn test_run(lines: &[&str], parts: &[&Part], is_guarded: fn(&Output) -> bool) -> Option<Range<usize>> {
    let is_summary = |line: &&str| log::is_summary(line.trim());
    let [before, after] = sides(parts, is_guarded)?;
    let is_bare = |side: &[&Part]| !side.iter().any(|part| is_guarded(&part.output));
    if !parts.iter().any(|part| part.output == Output::Report) {
        None
    } else if is_bare(after) {
        let start = lines.iter().rposition(|line| log::opens_run(line.trim()))?;
        lines[start..].iter().rev().take(LINES_AFTER_SUMMARY).any(is_summary).then_some(start..lines.len())
    } else if is_bare(before) && log::opens_run(lines.iter().find(|line| !line.trim().is_empty())?.trim()) {
        Some(0..lines.iter().position(is_summary)? + 1)
    } else {
        None
    }
}

/// From the first line of the first diff to the last line of the last.
fn diff(lines: &[&str]) -> Option<Range<usize>> {
    let starts = |line: &str, starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
    let last = lines.iter().rposition(|line| starts(line, &["diff -", "@@"]))?;
    let first = lines.iter().position(|line| starts(line, &["diff -", "@@", "commit ", "--- a/"]))?;
    let continues = |line: &&&str| line.starts_with([' ', '+', '-', '\\', '\r', '\n']);
    Some(first..last + 1 + lines[last + 1..].iter().take_while(continues).count())
}

/// The JSON texts that start and end at the margin.
fn json(lines: &[&str]) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), None);
    for (at, line) in lines.iter().map(|line| line.trim_end()).enumerate() {
        let is_whole = ["{\"", "[{", "[["].iter().any(|start| line.starts_with(start)) && line.ends_with(['}', ']']);
        match line {
            "{" | "[" => start = start.or(Some(at)),
            "}" | "]" => found.extend(start.take().map(|start| start..at + 1)),
            _ if is_whole && start.is_none() => found.push(at..at + 1),
            _ => {}
        }
    }
    found
}
