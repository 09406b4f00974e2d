//! The entries of a service's log that differ only in their numbers and ids.
//!
//! Of routine lines the first, the last and the unusual stay. All other entries stay, but those that repeat are listed
//! by what differs.

use super::colour;
use super::group::grouped;
use super::line::{Line, Omission, Role, Treatment, contains_any};
use super::notes::Notes;
use super::record;
use super::severity::Severity;
use super::shape::{self, Field, Shape};
use super::unusual::{self, Mentions};
use crate::compress::Level;
use crate::marker;

const FEWEST_TO_COUNT: usize = 10;
const FEWEST_TO_LIST: usize = 5;
const MOST_VALUES_NAMED: usize = 4;
/// A number that a counter skips is looked for in this many lines.
const NEARBY_LINES: usize = 8;
const LISTED_PER_LINE: usize = 20;

pub fn fold(lines: &mut [Line], level: Level, notes: &mut Notes) {
    let shapes: Vec<_> = lines.iter().map(shape_of).collect();
    let is_routine = |lines: &[Line], (at, shape): (usize, &Shape)| {
        lines[at].severity == Severity::Normal
            && details(&lines[at..]).is_empty()
            && !shape.fields.iter().any(Field::reports_failure)
    };
    let shaped = (0..lines.len()).filter_map(|at| Some((at, shapes[at].as_ref()?)));
    let groups = grouped(shaped, |(at, shape)| {
        let details: Vec<_> = details(&lines[at..]).iter().map(|line| line.text).collect();
        (&shape.outline, lines[at].severity, is_routine(lines, (at, shape)), details)
    });
    let mut leads_to_trouble = vec![false; lines.len()];
    for group in groups.iter().filter(|group| lines[group[0].0].severity == Severity::Alarming) {
        leads_to_trouble[group[0].0.saturating_sub(1)] = true;
    }
    let mentions = Mentions::of(shapes.iter().flatten().flat_map(|shape| &shape.fields));
    for group in &groups {
        if is_routine(lines, group[0]) {
            count(lines, group, &leads_to_trouble, &mentions, level);
        } else if list(lines, &group.iter().map(|(at, _)| *at).collect::<Vec<_>>()) {
            notes.left_out("the shared words of repeated entries");
        }
    }
}

fn shape_of<'a>(line: &Line<'a>) -> Option<Shape<'a>> {
    (line.role == Role::Record && line.is_kept()).then(|| shape::of(line.text))
}

/// The lines that continue the entry at the start of `lines`.
fn details<'a, 'b>(lines: &'a [Line<'b>]) -> &'a [Line<'b>] {
    use Role::{Alert, Detail, Exact, Frame, FrameRest, Table, Unknown};
    let continues = |line: &&Line| {
        matches!(line.role, Exact | Table | Detail | Frame | FrameRest)
            || (matches!(line.role, Unknown | Alert) && !record::has_time(line.text))
    };
    &lines[1..1 + lines[1..].iter().take_while(continues).count()]
}

fn count(lines: &mut [Line], group: &[(usize, &Shape)], leads_to_trouble: &[bool], mentions: &Mentions, level: Level) {
    let (first, shape) = group[0];
    let is_data = level < Level::Aggressive && shape.fields.iter().any(is_measurement);
    if group.len() < FEWEST_TO_COUNT || is_layout(lines[first].text) || is_data {
        return;
    }
    let column = |field: usize| group.iter().map(|(_, shape)| shape.fields.get(field).copied()).collect();
    let columns: Vec<Vec<_>> = (0..shape.fields.len()).filter_map(column).collect();

    let mut stays: Vec<_> = group.iter().map(|&(at, _)| leads_to_trouble[at]).collect();
    let colours: Vec<_> = group.iter().map(|&(at, _)| lines[at].colours).collect();
    let unusual =
        columns.iter().flat_map(|column| unusual::positions(column, mentions)).chain(colour::odd_ones(&colours));
    let is_named_after = |position: usize, number: f64| {
        let (between, number) = (&lines[group[position].0 + 1..group[position + 1].0], number.to_string());
        between
            .iter()
            .take(NEARBY_LINES)
            .any(|line| line.text.split(|c: char| !c.is_ascii_digit()).any(|it| it == number))
    };
    let breaks = columns.iter().flat_map(|column| unusual::breaks_in_count(column, is_named_after));
    let shortfalls = columns.windows(2).flat_map(|pair| unusual::shortfalls(&pair[0], &pair[1]));
    unusual.chain(breaks).chain(shortfalls).chain([0, group.len() - 1]).for_each(|position| stays[position] = true);
    if stays.iter().filter(|stays| !**stays).count() < group.len() / 3 {
        return;
    }
    let ranges: Vec<_> = columns.iter().filter_map(|column| range(column)).collect();
    let separator = if ranges.is_empty() { "" } else { ": " };
    let total = marker::fold(format!("{} like this in all{separator}{}", group.len(), ranges.join(", ")));
    lines[first].treatment = Treatment::Replace(format!("{} {total}", lines[first].text).into());
    for (&(at, _), _) in group.iter().zip(stays).filter(|(_, stays)| !stays) {
        lines[at].treatment = Treatment::Omit(Omission::Similar);
    }
}

/// `order 1000–1149`, `20–28 ms ×60 or 4000 ms ×30` or `status 200 ×70 or 302 ×30`, for numbers that vary.
fn range(column: &[Field]) -> Option<String> {
    let mut numbers: Vec<_> = column.iter().map(|field| Some((field.number()?, field.text))).collect::<Option<_>>()?;
    numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (low, high) = (numbers[0].0, numbers[numbers.len() - 1].0);
    let ends = |numbers: &[(f64, &str)]| match (numbers[0], numbers[numbers.len() - 1]) {
        ((low, text), (high, _)) if low == high => text.to_owned(),
        ((low, from), (_, to)) => format!("{from}{}{to}", if low < 0.0 { " to " } else { "–" }),
    };
    // One range would hide a state between its ends, and how common each is.
    let (unit, mut parts) = (column[0].unit(), numbers.chunk_by(|a, b| a.0 == b.0).collect::<Vec<_>>());
    if parts.len() > MOST_VALUES_NAMED || unit.is_some() {
        parts = numbers.chunk_by(|a, b| !unusual::is_leap(&column[0], [a.0, b.0], high - low)).collect();
        // The lines of a small band are shown.
        if parts.iter().filter(|band| band.len() * 10 > numbers.len()).count() < 2 {
            parts.clear();
        }
    }
    let unit_text = unit.unwrap_or_default();
    let span = if (2..=MOST_VALUES_NAMED).contains(&parts.len()) {
        parts.iter().map(|part| format!("{}{unit_text} ×{}", ends(part), part.len())).collect::<Vec<_>>().join(" or ")
    } else {
        ends(&numbers) + unit_text
    };
    let (field, is_preposition) = (column[0], |word: &str| "in with of to at took wrote".split(' ').any(|w| w == word));
    let noun = field.after.strip_prefix(' ').and_then(|rest| rest.split(|sign: char| !sign.is_alphabetic()).next());
    (low < high).then(|| match (unit, field.label(), noun) {
        (Some(_), _, _) => span,
        (_, label, Some(noun)) if is_preposition(label) && !noun.is_empty() => format!("{span} {noun}"),
        (_, label, _) if !label.contains(char::is_lowercase) || record::level(label).is_some() => span,
        (_, label, _) => format!("{label} {span}"),
    })
}

/// States the later entries by the words in which they differ, which include their times.
fn list(lines: &mut [Line], group: &[usize]) -> bool {
    let words = |at: usize| lines[at].stamp.split_ascii_whitespace().chain(lines[at].text.split_ascii_whitespace());
    let (line, first) = (&lines[group[0]], words(group[0]).collect::<Vec<_>>());
    let is_alike = |&at: &usize| words(at).count() == first.len() && lines[at].colours == line.colours;
    let is_timed = record::has_time(line.stamp) || record::has_time(line.text);
    if group.len() < FEWEST_TO_LIST || !is_timed || !group.iter().all(is_alike) {
        return false;
    }
    let mut varies = vec![false; first.len()];
    for &at in group {
        words(at).zip(&first).zip(&mut varies).for_each(|((word, first), varies)| *varies |= word != *first);
    }
    // `user 7057` reads better than `7057`.
    for at in 1..first.len() {
        let is_label = first[at - 1].chars().all(char::is_lowercase) && first[at].parse::<u64>().is_ok();
        varies[at - 1] |= varies[at] && is_label;
    }
    let differing = |at: usize| {
        let words = words(at).zip(&varies).filter(|(_, varies)| **varies).map(|(word, _)| word);
        words.collect::<Vec<_>>().join(" ")
    };
    let own = differing(group[0]);
    if own.len() * 2 > line.text.len() + details(&lines[group[0]..]).iter().map(|line| line.text.len()).sum::<usize>() {
        return false;
    }
    let row = |row: &[usize]| row.iter().map(|&at| differing(at)).collect::<Vec<_>>().join("; ");
    let (count, others) = (group.len() - 1, group[1..].chunks(LISTED_PER_LINE).map(row).collect::<Vec<_>>());
    let instead = if own.is_empty() { String::new() } else { format!(" with \"{own}\" as: {}", others.join(";\n")) };
    let more = marker::fold(format!("{count} more times"));
    lines[group[0]].treatment = Treatment::Replace(format!("{} {more}{instead}", line.text).into());
    for &at in &group[1..] {
        let length = details(&lines[at..]).len();
        lines[at..=at + length].iter_mut().for_each(|line| line.treatment = Treatment::Merged);
    }
    true
}

/// A rule or a tree that is printed through the logger, as Maven does.
fn is_layout(text: &str) -> bool {
    !text.contains(char::is_lowercase) && record::http_status(text).is_none()
        || contains_any(text, &["+- ", "\\- ", "── "])
}

/// A decimal other than a duration or size, such as a loss or a price. The series is data.
fn is_measurement(field: &Field) -> bool {
    let stands_alone = field.before.ends_with([' ', '=', ':', '$', '€', '£']);
    stands_alone && field.text.contains('.') && field.number().is_some() && field.unit().is_none_or(|unit| unit == "%")
}
