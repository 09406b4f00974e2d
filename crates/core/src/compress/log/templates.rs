//! Entries of a service's log that differ only in their numbers and ids.
//!
//! Of routine entries the first, the last and the unusual stay. Warnings and errors all stay, but those that repeat
//! are listed by what differs.

use std::borrow::Cow;
use std::collections::HashMap;

use super::group::grouped;
use super::line::{Fate, Line, Noise, Role, after_number, contains_any};
use super::record;
use super::tone::Tone;
use crate::compress::Level;

const FEWEST_ALIKE: usize = 5;
/// A field with no more values than this is a state, such as a status or a host, and each value is shown once.
const MOST_STATES: usize = 8;
const MOST_OUTLIERS: usize = 3;
const LISTED_PER_LINE: usize = 20;
/// Only so many fields of an entry are searched for unusual values; further ones count as part of its template.
const MOST_FIELDS: usize = 32;
const UNITS: [&str; 12] = ["ns", "us", "µs", "ms", "s", "m", "h", "B", "kB", "KB", "MB", "GB"];

pub fn fold(lines: &mut [Line], level: Level) {
    let entries = (0..lines.len()).filter(|&at| lines[at].role == Role::Record && lines[at].is_kept());
    let groups = grouped(entries, |at| {
        let details: Vec<_> = details(&lines[at + 1..]).iter().map(|line| line.text).collect();
        (template(&essence(lines[at].text)), lines[at].tone, details)
    });
    let mut leads_to_trouble = vec![false; lines.len()];
    for group in groups.iter().filter(|group| lines[group[0]].tone != Tone::Calm) {
        leads_to_trouble[group[0].saturating_sub(1)] = true;
    }
    for group in groups.iter().filter(|group| group.len() >= FEWEST_ALIKE) {
        if lines[group[0]].tone == Tone::Calm || level == Level::Aggressive {
            count(lines, group, &leads_to_trouble, level);
        } else {
            list(lines, group);
        }
    }
}

/// The lines that continue an entry.
fn details<'a, 'b>(following: &'a [Line<'b>]) -> &'a [Line<'b>] {
    use Role::{Alert, Detail, Exact, Frame, FrameRest, Unknown};
    let continues = |line: &&Line| matches!(line.role, Unknown | Exact | Detail | Alert | Frame | FrameRest);
    &following[..following.iter().take_while(continues).count()]
}

fn set_entry_fate(lines: &mut [Line], at: usize, first: Fate, rest: &Fate) {
    let length = details(&lines[at + 1..]).len();
    lines[at].fate = first;
    lines[at + 1..=at + length].iter_mut().for_each(|line| line.fate = rest.clone());
}

fn count(lines: &mut [Line], group: &[usize], leads_to_trouble: &[bool], level: Level) {
    let first = &lines[group[0]];
    let is_alarming = details(&lines[group[0] + 1..]).iter().any(|line| line.tone == Tone::Alarmed);
    if is_layout(first.text) || (level < Level::Aggressive && (is_alarming || is_measurement(first.text))) {
        return;
    }
    let mut stays = unusual(&group.iter().map(|&at| essence(lines[at].text)).collect::<Vec<_>>());
    (stays[0], stays[group.len() - 1]) = (true, true);
    let omitted: Vec<_> = group.iter().zip(stays).filter(|&(&at, stays)| !stays && !leads_to_trouble[at]).collect();
    if omitted.len() > 1 {
        lines[group[0]].fate = Fate::Replace(format!("{} [{} like this in all]", first.text, group.len()).into());
        for (&at, _) in omitted {
            set_entry_fate(lines, at, Fate::Omit(Noise::Similar), &Fate::Follow);
        }
    }
}

/// States the later entries by the words in which they differ, which include their times.
fn list(lines: &mut [Line], group: &[usize]) {
    let words = |at: usize| lines[at].stamp.split_ascii_whitespace().chain(lines[at].text.split_ascii_whitespace());
    let first: Vec<_> = words(group[0]).collect();
    let mut varies = vec![false; first.len()];
    for &at in group {
        if words(at).count() != first.len() {
            return;
        }
        words(at).zip(&first).zip(&mut varies).for_each(|((word, first), varies)| *varies |= word != *first);
    }
    let differing = |at: usize| {
        let words = words(at).zip(&varies).filter(|(_, varies)| **varies).map(|(word, _)| word);
        words.collect::<Vec<_>>().join(" ")
    };
    let (line, own) = (&lines[group[0]], differing(group[0]));
    let size = line.text.len() + details(&lines[group[0] + 1..]).iter().map(|line| line.text.len()).sum::<usize>();
    if own.len() * 2 > size || !(record::has_time(line.stamp) || record::has_time(line.text)) {
        return;
    }
    let row = |row: &[usize]| row.iter().map(|&at| differing(at)).collect::<Vec<_>>().join("; ");
    let others = group[1..].chunks(LISTED_PER_LINE).map(row).collect::<Vec<_>>().join(";\n");
    let instead = if own.is_empty() { String::new() } else { format!(", with \"{own}\" as: {others}") };
    let text = format!("{} [{} more times{instead}]", line.text, group.len() - 1);
    lines[group[0]].fate = Fate::Replace(text.into());
    for &at in &group[1..] {
        set_entry_fate(lines, at, Fate::Merged, &Fate::Merged);
    }
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '\t', '=', ',', ';', '(', ')', '[', ']', '"', '\'', '|']).filter(|piece| !piece.is_empty())
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// What is compared of an entry. Requests that succeeded are alike whatever their query, referrer and browser.
fn essence(text: &str) -> Cow<'_, str> {
    if record::http_status(text).is_none_or(|status| status >= 400) {
        return text.into();
    }
    let in_combined_format = text.contains(" HTTP/") && text.contains("\" \"");
    let end = text.match_indices('"').nth(2).filter(|_| in_combined_format).map_or(text.len(), |(at, _)| at);
    let words = text[..end].split(' ').map(|word| {
        let mut ends = word.match_indices(['/', '?']).enumerate().filter(|(nth, (_, sign))| *nth > 1 || *sign == "?");
        let is_target = word.trim_start_matches('"').starts_with('/');
        ends.next().filter(|_| is_target).map_or(word, |(_, (end, _))| &word[..end])
    });
    words.collect::<Vec<_>>().join(" ").into()
}

/// A rule or a tree that is printed through the logger, as Maven does.
fn is_layout(text: &str) -> bool {
    !text.contains(char::is_lowercase) && record::http_status(text).is_none()
        || contains_any(text, &["+- ", "\\- ", "── "])
}

/// The text without its numbers and ids. Units and the status of a request stay.
fn template(text: &str) -> String {
    let status = record::http_status(text);
    let mut template = status.map_or_else(String::new, |status| status.to_string());
    let mut fields = 0;
    for piece in pieces(text) {
        template.push(' ');
        if !has_digit(piece) || fields >= MOST_FIELDS {
            template.push_str(piece);
            continue;
        }
        fields += 1;
        for part in piece.trim_start_matches('-').split(|sign: char| !sign.is_alphanumeric()) {
            let unit = after_number(part).filter(|unit| UNITS.contains(unit));
            template.push_str(unit.unwrap_or(if has_digit(part) { "" } else { part }));
            template.push('#');
        }
    }
    template
}

/// Whether the entry reports a decimal other than a duration or size, such as a loss or a price. The series is data.
fn is_measurement(text: &str) -> bool {
    let is_decimal = |piece: &str| piece.contains('.') && piece.trim_end_matches('%').parse::<f64>().is_ok();
    let is_unit = |piece: &str| UNITS.contains(&piece) || piece.starts_with("sec");
    let following = pieces(text).skip(1).chain([""]);
    record::http_status(text).is_none() && pieces(text).zip(following).any(|(a, b)| is_decimal(a) && !is_unit(b))
}

/// For each of the entries of one template, whether one of its fields has a value worth seeing.
fn unusual(entries: &[Cow<str>]) -> Vec<bool> {
    let mut columns: Vec<Vec<&str>> = Vec::new();
    for entry in entries {
        for (at, field) in pieces(entry).filter(|piece| has_digit(piece)).take(MOST_FIELDS).enumerate() {
            if at == columns.len() {
                columns.push(Vec::new());
            }
            columns[at].push(field);
        }
    }
    let mut unusual = vec![false; entries.len()];
    for column in columns.iter().filter(|column| !record::has_time(column[0])) {
        new_states(column).into_iter().chain(outliers(column)).for_each(|at| unusual[at] = true);
    }
    unusual
}

/// Where each value first appears, if there are few, or if one is the rule and the others are exceptions.
fn new_states(column: &[&str]) -> Vec<usize> {
    let mut values: HashMap<&str, (usize, usize)> = HashMap::new();
    for (at, value) in column.iter().enumerate() {
        values.entry(value).or_insert((at, 0)).1 += 1;
    }
    let are_few = values.len() <= MOST_STATES && values.len() * 4 <= column.len();
    let has_rule = values.values().any(|(_, count)| count * 5 >= column.len() * 4);
    values.into_values().map(|(first, _)| first).filter(|_| are_few || has_rule).collect()
}

/// The largest numbers, where they are over ten times the median.
fn outliers(column: &[&str]) -> Vec<usize> {
    let number = |field: &&str| field.trim_end_matches(char::is_alphabetic).parse::<f64>().ok().map(f64::abs);
    let Some(numbers) = column.iter().map(number).collect::<Option<Vec<_>>>() else { return Vec::new() };
    let mut order: Vec<_> = (0..numbers.len()).collect();
    order.sort_by(|&a, &b| numbers[b].total_cmp(&numbers[a]));
    let median = numbers[order[order.len() / 2]];
    order.into_iter().take(MOST_OUTLIERS).filter(|&at| numbers[at] > 10.0 * median).collect()
}
