//! Source code: rules for layout and comments, and the check that a rewrite has the same syntax tree.

mod comments;
mod compare;
mod guess;
mod rules;
mod syntax;

pub use compare::compare;
pub use guess::guess;
pub use rules::edits;
pub use syntax::Source;
