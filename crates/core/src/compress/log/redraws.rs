//! A carriage return redraws a progress display, but it also ends the lines of HL7, serial devices and old files.

use super::severity::{self, Severity};

/// For each of the `states` of one line, whether it is proved to be a progress display that was drawn over.
pub fn drawn_over(states: &[&str]) -> Vec<bool> {
    let mut drawn_over = Vec::with_capacity(states.len());
    for run in states.chunk_by(|a, b| letters(a).eq(letters(b))) {
        let next = states.get(drawn_over.len() + run.len());
        let is_display = severity::of(run[0]) == Severity::Normal && is_display(run, next.copied());
        drawn_over.extend((1..=run.len()).map(|nth| is_display && nth < run.len()));
    }
    drawn_over
}

/// A display's words stay the same, but for the multiple of a unit.
fn letters(text: &str) -> impl Iterator<Item = char> {
    let words = text.split(|sign: char| !sign.is_alphabetic());
    let is_unit = |word: &&str| matches!(*word, "B" | "kB" | "KB" | "MB" | "GB" | "KiB" | "MiB" | "GiB" | "k" | "M");
    words.filter(move |word| !is_unit(word)).flat_map(str::chars)
}

/// A spinner, or a share that only rises and either has a bar or rate beside it or reaches its end.
fn is_display(run: &[&str], next: Option<&str>) -> bool {
    if run.iter().all(|state| state.trim_start().starts_with(|sign| matches!(sign, '\u{2800}'..='\u{28ff}'))) {
        return true;
    }
    // A display may first be drawn without its figures.
    let run = &run[usize::from(run.len() > 1 && !run[0].contains(|sign: char| sign.is_ascii_digit()))..];
    let Some(shares) = run.iter().map(|state| share(state)).collect::<Option<Vec<_>>>() else { return false };
    let has_gauge = |state: &&str| ["━", "█", "=>", "##", "B/s", "it/s"].iter().any(|sign| state.contains(sign));
    let ends = shares.last() == Some(&1.0) || next.and_then(share) == Some(1.0);
    shares.is_sorted() && (run.iter().any(has_gauge) || (ends && shares[0] < 1.0))
}

/// The first `40%`, or else the first `2/5`, from 0 to 1.
fn share(state: &str) -> Option<f64> {
    let in_number = |sign: char| sign.is_ascii_digit() || sign == '.';
    let number_before = |text: &str| text[text.trim_end_matches(in_number).len()..].parse::<f64>().ok();
    if let Some((before, _)) = state.split_once('%') {
        return Some(number_before(before)? / 100.0);
    }
    let (before, after) = state.split_once('/')?;
    let all: f64 = after[..after.len() - after.trim_start_matches(in_number).len()].parse().ok()?;
    Some(number_before(before)? / all)
}
