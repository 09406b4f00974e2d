//! Tool lists: slimming the definitions, and finding a tool by plain words.

use crate::json::Value;

/// Removes from a tool's definition what carries no meaning. Returns whether anything changed.
pub fn slim(_tool: &mut Value) -> bool {
    false
}

/// The indices of the tools that best match `query`, best first, `limit` at most.
pub fn search(_tools: &[Value], _query: &str, _limit: usize) -> Vec<usize> {
    Vec::new()
}
