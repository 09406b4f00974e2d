//! Cuts a result that is still too large, at record or line boundaries.

mod lines;
mod notable;

use serde::de::IgnoredAny;

use self::lines::Cutter;
pub(super) use self::lines::{line_end_before, line_start_after};
use super::json::trim::Trimmable;
use super::{Format, Kind, Level, Options, Rewrite};
use crate::{marker, tokens};

/// Room for what joins the marker to the text, and for a longer way back than the tool's name.
const MARKER_SLACK: Budget = Budget { tokens: 12, chars: 40 };

/// How large a result may be, its marker included.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub tokens: usize,
    /// In UTF-16 units, as clients measure.
    pub chars: usize,
}

/// A result that fits its budget.
#[derive(Clone, Debug)]
pub struct Fitted {
    pub text: String,
    /// All clauses for the marker: the rewrite's own, then what is missing and how to get it.
    pub notes: Vec<String>,
}

/// Cuts `rewrite`, or `original` where there is none, to `budget`. `None` if it fits already or cannot be cut.
pub fn fit(original: &str, rewrite: Option<&Rewrite>, options: &Options, budget: Budget) -> Option<Fitted> {
    let text = rewrite.map_or(original, |rewrite| &rewrite.text);
    let notes = rewrite.map_or(&[][..], |rewrite| &rewrite.notes);
    let has_marker = rewrite.is_some_and(|rewrite| !rewrite.only_minified);
    if !(if has_marker { budget.less_marker(notes, options) } else { budget }).is_exceeded_by(text) {
        return None;
    }
    let kind = rewrite.map(|rewrite| rewrite.kind);
    let cut_lines = |text, source, notes| {
        let cutter = Cutter::new(text, source, options.handle);
        search(budget, notes, options, |allowance| cutter.cut(allowance))
    };
    if let Some(kind) = kind.filter(|&kind| kind != Kind::Json) {
        return cut_lines(text, Some((kind, original)), notes);
    }
    // JSON is cut as data and written again, so that it stays well-formed and its counts stay true.
    let has_selection = !options.keep.is_empty() || !options.drop.is_empty();
    let as_it_came = Options { level: Level::Lossless, format: Format::Minified, explicit: false, ..*options };
    let json = Trimmable::read(original.trim_start_matches('\u{feff}'), if has_marker { options } else { &as_it_came });
    if options.format == Format::Compact && !has_selection && json.as_ref().is_some_and(Trimmable::is_log) {
        return cut_lines(original, Some((Kind::Log, original)), &[]);
    }
    let fitted = json.and_then(|mut json| search(budget, notes, options, |allowance| json.cut(allowance)));
    let must_stay_json = || options.format != Format::Compact && serde_json::from_str::<IgnoredAny>(original).is_ok();
    if fitted.is_some() || must_stay_json() {
        return fitted;
    }
    cut_lines(original, None, &[])
}

/// Finds an allowance of bytes for which `cut` nearly fills the budget.
fn search(budget: Budget, notes: &[String], options: &Options, mut cut: impl FnMut(usize) -> Fitted) -> Option<Fitted> {
    const ATTEMPTS: usize = 10;
    const FULL_ENOUGH: f64 = 0.9;
    const AIM: f64 = 0.97;
    let mut allowance = budget.chars.min(budget.tokens.saturating_mul(3));
    let (mut fits, mut too_much, mut best) = (0, usize::MAX, None);
    for _ in 0..ATTEMPTS {
        let mut fitted = cut(allowance);
        let is_whole = fitted.notes.is_empty();
        fitted.notes.splice(0..0, notes.iter().cloned());
        let load = budget.less_marker(&fitted.notes, options).load(&fitted.text);
        if load > 1.0 {
            too_much = allowance;
        } else if load >= FULL_ENOUGH || is_whole {
            return Some(fitted);
        } else {
            (fits, best) = (allowance, Some(fitted));
        }
        let guess = (allowance as f64 * (AIM / load).clamp(0.1, 8.0)) as usize;
        allowance = if fits < guess && guess < too_much { guess } else { fits.midpoint(too_much) };
    }
    best
}

impl Budget {
    fn less_marker(self, notes: &[String], options: &Options) -> Self {
        let marker = marker::line(notes, marker::EXPAND_TOOL, options.handle);
        Self {
            tokens: self.tokens.saturating_sub(tokens::estimate(&marker) * 5 / 4 + MARKER_SLACK.tokens),
            chars: self.chars.saturating_sub(marker.len() + MARKER_SLACK.chars),
        }
    }

    fn is_exceeded_by(self, text: &str) -> bool {
        text.len() > self.chars && text.encode_utf16().nth(self.chars).is_some() || tokens::exceeds(text, self.tokens)
    }

    /// The share of the budget that `text` takes, by the tighter of its two measures.
    fn load(self, text: &str) -> f64 {
        let share = |used: usize, room: usize| (used + 1) as f64 / room as f64;
        let by_chars = share(text.encode_utf16().count(), self.chars);
        by_chars.max(share(tokens::count(text), self.tokens))
    }
}
