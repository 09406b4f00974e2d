//! The rules that hold in any language: spacing, table padding and decoration.

use std::collections::HashSet;
use std::ops::Range;

use shadowshield_core::compress::Level;

use super::blocks::{self, Block, BlockKind};
use super::document::{Document, Unit};
use super::tokens::{self, Token, TokenKind, is_banner, is_ornament};
use super::vocabulary::Class::*;
use super::vocabulary::is;
use crate::edit::{Edit, tidy_lines};

pub fn edits(text: &str, document: &Document, level: Level) -> Vec<Edit> {
    let (mut edits, mut at) = (Vec::new(), 0);
    // An emoji that the text itself uses may be a key to something.
    let sentences = document.units.iter().flat_map(|unit| &unit.tokens);
    let in_use: HashSet<_> = sentences.filter(|token| is_ornament(token)).map(|token| &token.text).collect();
    for (index, block) in document.blocks.iter().enumerate() {
        tidy_lines(text, at..block.range.start, &mut edits);
        at = block.range.end;
        let next = document.blocks.get(index + 1);
        match block.kind {
            BlockKind::Row => table_row(text, block, next, &mut edits),
            BlockKind::Rule if level >= Level::Balanced && index > 0 => edits.push(rule(text, block, next)),
            BlockKind::Heading(_) if level >= Level::Balanced => {
                let tokens = tokens::tokenize(text, block);
                if let [first, _, ..] = &tokens[..]
                    && is_ornament(first)
                    && !in_use.contains(&first.text)
                    && text[first.range.end..].starts_with(' ')
                {
                    edits.push(Edit::new(first.range.start..first.range.end + 1, ""));
                }
            }
            _ => {}
        }
    }
    tidy_lines(text, at..text.len(), &mut edits);
    for units in document.units.chunk_by(|a, b| a.block == b.block).filter(|units| !units[0].verbatim) {
        let block = &document.blocks[units[0].block];
        spacing(text, block, units, level, &mut edits);
        if level >= Level::Balanced {
            decoration(text, block, units, level, &mut edits);
        }
    }
    edits
}

fn table_row(text: &str, row: &Block, next: Option<&Block>, edits: &mut Vec<Edit>) {
    let source = &text[row.range.clone()];
    let start = row.range.end - source.trim_start().len();
    edits.push(Edit::new(start..row.range.end, format!("| {} |", blocks::cells(source).join(" | "))));
    // The line of dashes is no block of its own.
    let below = &text[row.range.end..next.map_or(text.len(), |next| next.range.start)];
    let dashes = below.lines().nth(1).map(str::trim).filter(|line| line.contains('|') && line.contains('-'));
    if let Some((dashes, offset)) = dashes.and_then(|dashes| Some((dashes, below.find(dashes)?))) {
        let colon = |present: bool| if present { ":" } else { "" };
        let short = |cell: &str| format!("{}---{}", colon(cell.starts_with(':')), colon(cell.ends_with(':')));
        let cells: Vec<_> = blocks::cells(dashes).into_iter().map(short).collect();
        let start = row.range.end + offset;
        edits.push(Edit::new(start..start + dashes.len(), format!("|{}|", cells.join("|"))));
    }
}

/// A heading divides the text by itself. Elsewhere a rule may be all that parts instructions from data.
fn rule(text: &str, rule: &Block, next: Option<&Block>) -> Edit {
    let rest = &text[rule.range.end..];
    if rule.item.is_none() && next.is_some_and(|next| matches!(next.kind, BlockKind::Heading(_))) {
        return Edit::new(rule.range.start..text.len() - rest.trim_start().len(), "");
    }
    let sign = text[rule.range.clone()].trim_start().get(..1).unwrap_or("-");
    Edit::new(rule.range.clone(), sign.repeat(3))
}

fn spacing(text: &str, block: &Block, units: &[Unit], level: Level, edits: &mut Vec<Edit>) {
    // Over several lines, runs of spaces may be columns or a drawing.
    let is_one_line = !text[block.range.clone()].contains('\n');
    let tokens: Vec<_> = units.iter().take_while(|unit| !unit.verbatim).flat_map(|unit| &unit.tokens).collect();
    for pair in tokens.windows(2) {
        let gap = pair[0].range.end..pair[1].range.start;
        let is_run = is_one_line && gap.len() > 1 && text[gap.clone()].bytes().all(|byte| byte == b' ');
        if is_run || (level == Level::Aggressive && is_wrap(text, &gap, pair[1])) {
            edits.push(Edit::new(gap, " "));
        } else {
            tidy_lines(text, gap, edits);
        }
    }
}

/// Whether a line ends at `gap` only because it was full.
fn is_wrap(text: &str, gap: &Range<usize>, next: &Token) -> bool {
    const FULL: usize = 60;
    let is_full = || text[..gap.start].bytes().rev().take(FULL).take_while(|&byte| byte != b'\n').count() == FULL;
    let continues = next.kind == TokenKind::Word && next.capitalised.is_none();
    text[gap.clone()].trim_end_matches(' ') == "\n" && continues && is_full()
}

fn decoration(text: &str, block: &Block, units: &[Unit], level: Level, edits: &mut Vec<Edit>) {
    for token in units.iter().flat_map(|unit| &unit.tokens).filter(|token| is_banner(token)) {
        // Four signs are still a banner to the check, and to a reader.
        edits.push(Edit::new(token.range.clone(), token.text.chars().take(4).collect::<String>()));
    }
    if units.iter().any(|unit| unit.verbatim) {
        return;
    }
    for (span, width) in &block.emphasis {
        let inner = &text[span.start + width..span.end - width];
        let after = &text[span.end..block.range.end];
        let is_label = span.start == block.range.start
            && (inner.ends_with(':')
                || after.starts_with(':')
                || [" - ", " — ", " – "].iter().any(|d| after.starts_with(d)));
        let is_spare =
            level == Level::Aggressive || matches!(block.kind, BlockKind::Heading(_)) || (is_label && !warns(inner));
        // Without its marks, "**1. Build**" would start a list, and a bold line would no longer be a title.
        let starts_plain = inner.starts_with(|c: char| c.is_alphabetic() || c == '`');
        let is_title = *span == block.range && block.kind == BlockKind::Paragraph && !is_label;
        if is_spare && starts_plain && !is_title {
            edits.push(Edit::new(span.start..span.start + width, ""));
            edits.push(Edit::new(span.end - width..span.end, ""));
        }
    }
}

fn warns(label: &str) -> bool {
    label.to_lowercase().split(|c: char| !c.is_alphabetic() && c != '\'').any(|word| {
        is(word, &[Negation, Modal]) || matches!(word, "important" | "critical" | "warning" | "caution" | "always")
    })
}
