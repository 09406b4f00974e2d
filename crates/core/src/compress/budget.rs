//! Cuts a result that is still too large, at record or line boundaries.

use super::{Options, Rewrite};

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
pub fn fit(_original: &str, _rewrite: Option<&Rewrite>, _options: &Options, _budget: Budget) -> Option<Fitted> {
    None
}
