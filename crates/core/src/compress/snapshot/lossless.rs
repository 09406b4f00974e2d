//! Playwright's tree with every node and attribute, in a tighter layout.

use super::node::{split_indent, starts_like_reference};

pub const NOTE: &str = "snapshot reformatted, nothing left out: [e1] is ref e1, * a pointer cursor";

/// `None` if the page's own text could be taken for a short ref.
pub fn write(tree: &str) -> Option<String> {
    if tree.split('[').any(starts_like_reference) {
        return None;
    }
    let mut out = String::with_capacity(tree.len());
    for line in tree.lines() {
        let (depth, entry) = split_indent(line)?;
        let mut rest = entry.strip_prefix("- ")?;
        out.extend(std::iter::repeat_n(' ', depth));
        while let Some((before, tail)) = rest.split_once("[ref=") {
            let (reference, after) = tail.split_once(']').filter(|_| starts_like_reference(tail))?;
            if reference.contains('*') {
                return None;
            }
            let after_pointer = after.strip_prefix(" [cursor=pointer]");
            out.extend([before, "[", reference, if after_pointer.is_some() { "*]" } else { "]" }]);
            rest = after_pointer.unwrap_or(after);
        }
        out.extend([rest, "\n"]);
    }
    out.pop();
    Some(out)
}
