//! What the optimiser is asked, and what it answers.

use serde::Serialize;
use shadowshield_core::compress::Level;
use shadowshield_core::tokens;
use shadowshield_ledger::{Event, Mechanism};

use crate::input::Input;
use crate::{Error, Language, Review};

/// What to do with a text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Guessed from the text when absent.
    pub language: Option<Language>,
    /// `Lossless` changes only layout; `Aggressive` also removes comments from code.
    pub level: Level,
    /// A rewrite to check in place of the rules' own. The sentences of it that pass are used, unless most fail.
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
    /// What the candidate has, if there was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub candidate_tokens: Option<usize>,
    /// The cosine of the lowest changed chunk; 1 if nothing changed.
    pub similarity: f64,
    /// False if there was a candidate and any part of it was rejected.
    pub accepted: bool,
    /// `text` is a rejected candidate that a person took, and is not verified.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub approved: bool,
    /// The changes that were left out.
    pub rejected: Vec<Rejection>,
    /// Of a rejected candidate in prose; otherwise empty.
    #[serde(flatten)]
    pub review: Review,
    /// Why a text came back unchanged, or why the endpoint was not used.
    pub notes: Vec<String>,
}

impl Optimized {
    /// Takes a rejected `candidate` on a person's word, saved as `original` was.
    pub fn approve(&mut self, original: &str, candidate: &str) -> Result<(), Error> {
        if !self.accepted {
            self.text = Input::new(original)?.restore(Input::new(candidate)?.text);
            self.tokens_after = tokens::count(&self.text);
            self.approved = true;
        }
        Ok(())
    }

    /// Whether `text` is all that was asked for: the rules' result, or a candidate that passed or was approved.
    pub fn stands(&self) -> bool {
        self.accepted || self.approved
    }

    /// This result as an event in the ledger, given one that names the call. A rejected candidate has none: a rewrite
    /// that is repaired and sent again would be counted each time.
    pub fn event(&self, call: Event) -> Option<Event> {
        self.stands().then(|| Event {
            mechanism: Mechanism::Optimization,
            reason: self.language.into(),
            before: self.tokens_before as u64,
            after: self.tokens_after as u64,
            requested: true,
            ..call
        })
    }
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
    /// Of rejected prose; otherwise empty.
    #[serde(flatten)]
    pub review: Review,
}

/// A unified diff from `before` to `after`; empty if they are equal.
pub fn diff(before: &str, after: &str, before_name: &str, after_name: &str) -> String {
    let lines = similar::TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(before, after);
    lines.unified_diff().context_radius(1).header(before_name, after_name).to_string()
}
