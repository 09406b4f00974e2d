//! A known template has parts that may be anything. These find the steps and passing tests that are unlike the others.

use std::collections::HashSet;

use super::colour;
use super::group::grouped;
use super::line::{Line, Omission, Role, Treatment};
use super::shape::{self, Field};
use super::unusual::median;

/// Fewer lines of a template than this may be sentences that happen to fit it.
const FEWEST_OF_A_TEMPLATE: usize = 3;
/// A test or package that took this long keeps its time.
pub const SLOW_SECONDS: f64 = 10.0;
/// Less than these is no news, however small the rest are.
const NOTABLE_SECONDS: f64 = 1.0;
const NOTABLE_BYTES: f64 = 1e7;

/// A template that is rare in this log is news, and so are another wording, option, place or colour than it usually
/// has, and a time or size far above the rest.
pub fn keep_steps(lines: &mut [Line]) {
    let steps = (0..lines.len()).filter(|&at| lines[at].role == Role::Progress);
    let mut seen = HashSet::new();
    for alike in grouped(steps, |at| {
        (lines[at].template.map(|template| (template.id, template.choice)), settings(lines[at].text))
    }) {
        let colours: Vec<_> = alike.iter().map(|&at| lines[at].colours).collect();
        let is_variant = !seen.insert(lines[alike[0]].template.map(|template| template.id));
        let shown = if alike.len() < FEWEST_OF_A_TEMPLATE { alike.len() } else { usize::from(is_variant) };
        let shapes: Vec<_> = alike.iter().map(|&at| shape::of(lines[at].text)).collect();
        let far_above = |measure: fn(&Field) -> Option<f64>, notable: f64| {
            let values: Vec<_> = shapes.iter().map(|it| it.fields.iter().find_map(measure).unwrap_or(0.0)).collect();
            let least = notable.max(100.0 * median(&values));
            (0..values.len()).filter(move |&position| values[position] >= least)
        };
        let large = far_above(duration, NOTABLE_SECONDS).chain(far_above(|field| field.bytes(), NOTABLE_BYTES));
        for position in (0..shown).chain(colour::odd_ones(&colours)).chain(large) {
            lines[alike[position]].role = Role::Unknown;
        }
    }
}

/// The options, servers and top two folders that a step names.
fn settings(text: &str) -> Vec<&str> {
    let setting = |word| match str::split_once(word, "://") {
        Some((_, address)) => address.split('/').next(),
        None if word.starts_with('/') => word.match_indices('/').take(3).last().map(|(end, _)| &word[..end]),
        None => Some(word).filter(|word| word.starts_with('-')),
    };
    text.split([' ', '(']).filter_map(setting).collect()
}

fn duration(field: &Field) -> Option<f64> {
    field.seconds().filter(|_| !field.is_time)
}

/// Keeps the counted tests that are slow or say more than a title, where few are or do.
pub fn keep_tests(lines: &mut [Line]) {
    let mut tests: Vec<_> = lines.iter_mut().filter(|it| it.treatment == Treatment::Omit(Omission::Passed)).collect();
    if tests.is_empty() {
        return;
    }
    let all = 0..tests.len();
    let rare = |is_odd: &dyn Fn(usize) -> bool| {
        Some(all.clone().filter(|&at| is_odd(at)).collect::<Vec<_>>()).filter(|odd| odd.len() * 10 <= all.len())
    };
    let seconds: Vec<_> = tests.iter().map(|test| seconds(test.text).unwrap_or(0.0)).collect();
    let long = (10.0 * median(&seconds)).clamp(NOTABLE_SECONDS, SLOW_SECONDS);
    let slow = rare(&|at| seconds[at] >= long).or_else(|| rare(&|at| seconds[at] >= SLOW_SECONDS));

    let titles: Vec<_> = tests.iter().map(|test| free_title(test)).collect();
    let remarked = [" (", ": "].map(|sign| rare(&|at| titles[at].contains(sign)));
    // Where titles differ only in their numbers, any other word is a remark.
    let alike = grouped(all.clone(), |at| shape::of(titles[at]).outline);
    let usual = alike.iter().max_by_key(|alike| alike.len()).filter(|usual| !titles[usual[0]].is_empty());
    let reworded = usual.and_then(|usual| rare(&|at| usual.binary_search(&at).is_err()));
    for at in [slow, reworded].into_iter().chain(remarked).flatten().flatten() {
        tests[at].treatment = Treatment::Keep;
    }
}

fn seconds(text: &str) -> Option<f64> {
    let has_time = text.ends_with(['s', ')', ']', 'c']) || text.contains("s] ");
    has_time.then(|| shape::of(text).fields.iter().rev().find_map(duration))?
}

/// What follows a tick or TAP's `ok`, up to the test's time. Other templates name a test by an identifier, and
/// give `""`.
fn free_title<'a>(test: &Line<'a>) -> &'a str {
    let is_free = test.text.trim_start().starts_with(['✓', '✔', '√', '(', 'o']);
    let title = test.template.filter(|_| is_free).map_or("", |template| template.name);
    let is_time = |word: &str| {
        let word = word.trim_matches(['(', ')', '[', ']']);
        word.strip_suffix('s').is_some_and(|number| number.trim_end_matches('m').parse::<f64>().is_ok())
    };
    title.rsplit_once(' ').filter(|(_, last)| is_time(last)).map_or(title, |(title, _)| title)
}
