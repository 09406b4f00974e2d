//! Prose: rules that shorten it, and the exact check on any rewrite of it.
//!
//! A text is cut into [`blocks`], those into sentences of [`tokens`], and each sentence is reduced to its [`terms`]:
//! what is left once the harmless differences in [`phrases`] are taken out. [`document`] adds where each sentence
//! stands and which ones repeat another. [`align`] walks two documents together and accepts only what
//! [`equivalence`] finds equal in one of a few [`shapes`], so an edit that nobody foresaw is refused.

mod align;
mod blocks;
mod document;
mod equivalence;
mod layout;
mod phrases;
mod reasons;
mod repeats;
mod rules;
mod shapes;
mod terms;
mod tokens;
mod vocabulary;

pub use align::compare;
pub use blocks::sections;
pub use rules::edits;
