//! Finds the values that stand out among lines of one shape.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::Ipv4Addr;

use itertools::Itertools;

use super::group::grouped;
use super::shape::{DAY, Field};

/// A field with no more values than this is a state, such as a host or a queue.
const MOST_STATES: usize = 8;
/// Chance seldom gives so many lines in a row a value that is not the commonest.
const SHORTEST_EPISODE: usize = 8;

/// How often the entries of a log name each value.
pub struct Mentions<'a>(HashMap<(&'a str, &'a str), usize>);

impl<'a> Mentions<'a> {
    pub fn of(fields: impl Iterator<Item = &'a Field<'a>>) -> Self {
        Self(fields.filter(|field| !field.is_time).counts_by(Self::key))
    }

    /// Short numbers meet by chance, so they are the same only under the same name.
    fn key(field: &Field<'a>) -> (&'a str, &'a str) {
        (if field.text.len() < 4 { field.label() } else { "" }, field.text)
    }

    /// The ids that are named less often than is usual, as a job that never finishes is, or more often, as an order
    /// that is charged twice is.
    fn irregular(&self, ids: &[Field<'a>]) -> Vec<usize> {
        let counts: Vec<_> = ids.iter().map(|id| self.0.get(&Self::key(id)).map_or(0.0, |&n| n as f64)).collect();
        let (usual, all) = (median(&counts), counts.len());
        let (fewer, more): (Vec<_>, Vec<_>) =
            (0..all).filter(|&at| counts[at] != usual).partition(|&at| counts[at] < usual);
        if (fewer.len() + more.len()) * 4 > all {
            return Vec::new();
        }
        // Amounts also repeat by chance.
        if more.len() > (all / 20).max(4) { fewer } else { [fewer, more].concat() }
    }
}

/// The positions in `column` whose lines must stay.
pub fn positions<'a>(column: &[Field<'a>], mentions: &Mentions<'a>) -> Vec<usize> {
    if column.iter().all(|field| field.is_time) {
        return pauses(column);
    }
    let mut found = exceptions(column, |field| field.text);
    let values = grouped(0..column.len(), |at| column[at].text);
    if values.len() * 2 > column.len() && column[0].unit().is_none() {
        found.extend(mentions.irregular(column));
    } else if values.len() <= MOST_STATES && !column[0].is_duration() {
        found.extend(episodes(column, |field| field.text));
    }
    // No range will state these.
    if values.len() <= MOST_STATES && values.len() * 4 <= column.len() && column[0].number().is_none() {
        found.extend(values.iter().map(|same| same[0]));
    }
    if column.iter().all(|field| field.text.parse::<Ipv4Addr>().is_ok()) {
        for shift in [8, 16, 24] {
            found.extend(exceptions(column, |field| address(field).to_bits() >> shift));
        }
        found.extend(exceptions(column, |field| address(field).is_private()));
    } else if let Some(numbers) = column.iter().map(Field::number).collect::<Option<Vec<_>>>() {
        found.extend(exceptions(&numbers, |number| number.partial_cmp(&0.0)));
        found.extend(changes_of_level(&column[0], &numbers));
        let median = median(&numbers);
        // Times scatter widely in any log.
        let is_far = |&at: &usize| numbers[at] >= 4.0 * median || numbers[at] * 10.0 <= median;
        found.extend(outliers(&numbers).into_iter().filter(|at| !column[0].is_duration() || is_far(at)));
        if column[0].unit().is_none() {
            found.extend(failing_codes(&numbers, values.len()));
        }
    }
    found
}

/// Whether two neighbours among the sorted values of `field` lie in different bands. Times scatter widely in any log.
pub fn is_leap(field: &Field, [low, high]: [f64; 2], spread: f64) -> bool {
    let ratio = high / if low > 0.0 { low } else { 1.0 };
    ratio > 4.0 || (high - low > spread / 3.0 && (ratio > 2.0 || !field.is_duration()))
}

/// Where the numbers enter and leave another band for a while, and the top and bottom of a gauge that moves gradually.
fn changes_of_level(field: &Field, numbers: &[f64]) -> Vec<usize> {
    let mut sorted = numbers.to_vec();
    sorted.sort_by(f64::total_cmp);
    let (low, high) = (sorted[0], sorted[sorted.len() - 1]);
    let leaps = sorted.windows(2).filter(|pair| is_leap(field, [pair[0], pair[1]], high - low));
    let floors: Vec<_> = leaps.map(|pair| pair[1]).collect();
    let mut found = episodes(numbers, |number| floors.partition_point(|floor| floor <= number));
    let steps: Vec<_> = numbers.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
    let tenth = sorted.len() / 10;
    if median(&steps) * 8.0 < sorted[sorted.len() - 1 - tenth] - sorted[tenth] {
        found.extend([low, high].iter().filter_map(|end| numbers.iter().position(|number| number == end)));
    }
    found
}

/// Both sides of the start and of the end of each long run outside the commonest class.
fn episodes<'a, T, K: Hash + Eq>(values: &'a [T], class: impl Fn(&'a T) -> K) -> Vec<usize> {
    let classes = grouped(0..values.len(), |at| class(&values[at]));
    let commonest = classes.iter().max_by_key(|class| class.len());
    let others = classes.iter().filter(|class| Some(*class) != commonest);
    let runs = others.flat_map(|class| class.chunk_by(|a, b| a + 1 == *b));
    let long = runs.filter(|run| run.len() >= SHORTEST_EPISODE.min(values.len() / 4 + 1));
    let sides = long.flat_map(|run| [run[0].saturating_sub(1), run[0], run[run.len() - 1], run[run.len() - 1] + 1]);
    sides.filter(|&at| at < values.len()).collect()
}

/// Both sides of a rare, long jump between times: a service that fell silent, or a date far from the others.
fn pauses(column: &[Field]) -> Vec<usize> {
    let Some(seconds) = column.iter().map(Field::seconds).collect::<Option<Vec<_>>>() else { return Vec::new() };
    let is_date = column[0].is_date();
    let round_midnight = |jump: f64| if is_date { jump } else { jump.min(DAY - jump) };
    let jumps: Vec<_> = seconds.windows(2).map(|pair| round_midnight((pair[1] - pair[0]).abs())).collect();
    let long = (10.0 * median(&jumps)).max(if is_date { 5.0 * DAY } else { 30.0 });
    sides_if_rare((0..jumps.len()).filter(|&at| jumps[at] > long).collect(), jumps.len())
}

/// Both sides of a number that a counter skips or repeats, unless `is_named_after` finds the next number in a line of
/// another shape.
pub fn breaks_in_count(column: &[Field], is_named_after: impl Fn(usize, f64) -> bool) -> Vec<usize> {
    let Some(numbers) = column.iter().map(Field::number).collect::<Option<Vec<_>>>() else { return Vec::new() };
    let steps: Vec<_> = numbers.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let usual = median(&steps);
    if usual == 0.0 || usual.fract() != 0.0 {
        return Vec::new();
    }
    let is_break = |&at: &usize| steps[at] != usual && !is_named_after(at, numbers[at] + usual);
    sides_if_rare((0..steps.len()).filter(is_break).collect(), steps.len())
}

fn sides_if_rare(jumps: Vec<usize>, of: usize) -> Vec<usize> {
    let is_rare = jumps.len() <= (of / 10).max(2);
    jumps.into_iter().filter(|_| is_rare).flat_map(|at| [at, at + 1]).collect()
}

pub fn median(numbers: &[f64]) -> f64 {
    *numbers.to_vec().select_nth_unstable_by(numbers.len() / 2, f64::total_cmp).1
}

fn address(field: &Field) -> Ipv4Addr {
    field.text.parse().unwrap_or(Ipv4Addr::UNSPECIFIED)
}

/// The members of classes that hold a tenth or less, where the larger classes hold most; and all but a class that
/// holds three quarters.
fn exceptions<'a, T, K: Hash + Eq>(values: &'a [T], class: impl Fn(&'a T) -> K) -> Vec<usize> {
    let classes = grouped(0..values.len(), |at| class(&values[at]));
    let has_rule = classes.iter().any(|class| class.len() * 4 >= values.len() * 3);
    let share = if has_rule { 4 } else { 10 };
    let rare: Vec<_> = classes.into_iter().filter(|class| class.len() * share <= values.len()).flatten().collect();
    if rare.len() * 4 <= values.len() { rare } else { Vec::new() }
}

/// The values beyond a gap that parts the highest or lowest fifth, or some of it, from the rest.
fn outliers(numbers: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..numbers.len()).collect();
    order.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
    let (value, tail, last) = (|rank: usize| numbers[order[rank]], numbers.len() / 5, numbers.len() - 1);
    let is_gap = |rank: usize, spread: f64| {
        let (low, high) = (value(rank), value(rank + 1));
        high - low > spread / 3.0 || (low > 0.0 && high > 10.0 * low)
    };
    let high = (last - tail..last).find(|&rank| is_gap(rank, value(rank) - value(tail)));
    let low = (0..tail).rev().find(|&rank| is_gap(rank, value(last - tail) - value(rank + 1)));
    let ranks = low.into_iter().flat_map(|rank| 0..=rank).chain(high.into_iter().flat_map(|rank| rank + 1..=last));
    ranks.map(|rank| order[rank]).collect()
}

/// Whatever a field is called, it may be an HTTP status if it looks so, or an exit code if it is often 0. Of a flag
/// that is often set and often not, either value may be the failure.
fn failing_codes(numbers: &[f64], values: usize) -> Vec<usize> {
    let (zeros, all) = (numbers.iter().filter(|number| **number == 0.0).count(), numbers.len());
    let is_state = values <= MOST_STATES;
    let is_status = |&number: &f64| {
        let is_assigned = matches!(number as u32, 101 | 200..=208 | 300..=308 | 400..=431 | 499..=511);
        number.fract() == 0.0 && (is_assigned || (is_state && (100.0..600.0).contains(&number)))
    };
    let are_statuses = numbers.iter().all(is_status);
    let is_flag = values == 2 && zeros * 10 > all && zeros * 4 < all * 3;
    let are_exit_codes = is_state && zeros * 5 >= all * 2;
    let fails = |number: f64| is_flag || (are_statuses && number >= 400.0) || (are_exit_codes && number != 0.0);
    (0..all).filter(|&at| fails(numbers[at])).collect()
}

/// Where two neighbouring fields nearly always agree, as in `40 of 40`, the lines in which they do not.
pub fn shortfalls(done: &[Field], wanted: &[Field]) -> Vec<usize> {
    let differing: Vec<_> = (0..done.len()).filter(|&at| done[at].text != wanted[at].text).collect();
    if differing.len() * 4 <= done.len() { differing } else { Vec::new() }
}
