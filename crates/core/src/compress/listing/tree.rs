//! Drawn trees (`tree`, `npm ls`, `cargo tree`, Gradle), with indentation in place of the drawing.

use super::{Regrouped, is_listing};
use crate::compress::work;

const BRANCHES: [&str; 13] =
    ["├── ", "└── ", "├─┬ ", "└─┬ ", "├─ ", "└─ ", "|-- ", "`-- ", "+-- ", "+--- ", "\\--- ", "+- ", "\\- "];

struct TreeLine<'a> {
    /// Zero for the roots and for lines around the tree.
    depth: usize,
    label: &'a str,
}

pub fn regroup(lines: &[&str]) -> Option<Regrouped> {
    let nodes = parse(lines)?;
    let has_children = |at: usize| nodes.get(at + 1).is_some_and(|next| next.depth > nodes[at].depth);
    if !is_listing(lines, (0..nodes.len()).filter(|&at| nodes[at].depth > 0 || has_children(at)).count()) {
        return None;
    }
    let can_join =
        nodes.iter().all(|node| node.depth == 0 || !(node.label.contains(", ") || node.label.contains(": ")));
    let leaves_from = |from: usize| {
        (from..nodes.len())
            .inspect(|_| work::step())
            .take_while(|&at| nodes[at].depth == nodes[from].depth && !has_children(at))
            .count()
    };
    let (mut text, mut at) = (String::new(), 0);
    while let Some(node) = nodes.get(at) {
        text.extend(std::iter::repeat_n("  ", node.depth));
        let mut joined = 1;
        if can_join && node.depth > 0 {
            if !has_children(at) {
                joined = leaves_from(at);
            } else if nodes.get(at + 1 + leaves_from(at + 1)).is_none_or(|next| next.depth <= node.depth) {
                text.extend([node.label, ": "]);
                at += 1;
                joined = leaves_from(at);
            }
        }
        text.push_str(&nodes[at..at + joined].iter().map(|node| node.label).collect::<Vec<_>>().join(", "));
        text.push('\n');
        at += joined;
    }
    Some((
        text,
        if can_join { "tree by indentation, \"a: b, c\" means a holds b and c" } else { "tree by indentation" },
    ))
}

fn parse<'a>(lines: &[&'a str]) -> Option<Vec<TreeLine<'a>>> {
    // The column at which each open level draws its branches.
    let mut columns: Vec<usize> = Vec::new();
    let nodes = lines.iter().map(|&line| {
        let (column, label) = branch(line);
        let Some(label) = label else {
            columns.clear();
            // Any other indented line would pass for a node.
            return (column == 0).then_some(TreeLine { depth: 0, label: line });
        };
        while columns.pop_if(|open| *open > column).is_some() {}
        if columns.last() != Some(&column) {
            columns.push(column);
        }
        (!label.is_empty() && !label.starts_with(' ')).then_some(TreeLine { depth: columns.len(), label })
    });
    nodes.collect()
}

/// How many guides the line starts with, and its label if a branch follows them.
fn branch(line: &str) -> (usize, Option<&str>) {
    let (mut rest, mut column) = (line, 0);
    loop {
        if let Some(label) = BRANCHES.iter().find_map(|branch| rest.strip_prefix(branch)) {
            return (column, Some(label));
        }
        let Some(after_guide) = rest.strip_prefix([' ', '\u{a0}', '│', '|']) else {
            // Cargo puts `[build-dependencies]` where a branch would be.
            return (column, Some(rest).filter(|rest| column > 0 && rest.starts_with('[') && rest.ends_with(']')));
        };
        (rest, column) = (after_guide, column + 1);
    }
}
