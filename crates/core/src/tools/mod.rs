//! Tool lists: slimming the definitions, and finding a tool by plain words.

mod search;
mod slim;
#[cfg(test)]
mod tests;
mod words;

pub use search::search;
pub use slim::slim;
