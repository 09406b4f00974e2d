//! What the optimiser is asked, and what it answers.

use serde::Serialize;
use shadowshield_core::compress::Level;

use crate::Language;

/// What to do with a text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Guessed from the text when absent.
    pub language: Option<Language>,
    /// `Lossless` changes only layout; `Aggressive` also removes comments from code.
    pub level: Level,
    /// A rewrite to check in place of the rules' own. The parts of it that pass are used.
    pub candidate: Option<&'a str>,
}

/// A text in which every change has passed both the exact checks and the model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Optimized {
    pub text: String,
    pub language: &'static str,
    pub tokens_before: usize,
    pub tokens_after: usize,
    /// The cosine of the lowest changed chunk; 1 if nothing changed.
    pub similarity: f64,
    /// False if there was a candidate and any part of it was rejected.
    pub accepted: bool,
    /// The changes that were left out.
    pub rejected: Vec<Rejection>,
    /// Why a text came back unchanged, or why the endpoint was not used.
    pub notes: Vec<String>,
}

/// A change that failed a check.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rejection {
    /// The line in the original, from 1.
    pub line: usize,
    pub original: String,
    pub candidate: String,
    pub reason: String,
}

/// Whether a rewrite says and does what its original did.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verification {
    pub accepted: bool,
    /// The cosine of the lowest changed chunk; 1 if nothing changed.
    pub similarity: f64,
    /// One for each rejected change.
    pub reasons: Vec<String>,
}

/// A unified diff from `before` to `after`; empty if they are equal.
pub fn diff(before: &str, after: &str, before_name: &str, after_name: &str) -> String {
    let lines = similar::TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(before, after);
    lines.unified_diff().context_radius(1).header(before_name, after_name).to_string()
}
