//! The rewrites that need no model: filler, wordy phrases and repeats.

use std::ops::Range;

use shadowshield_core::compress::Level;

use super::blocks::{Block, BlockKind};
use super::document::{Document, Unit};
use super::layout;
use super::phrases::{self, Phrase, Slot};
use super::terms;
use super::tokens::{Token, TokenKind};
use crate::edit::{self, Edit};

pub fn edits(text: &str, level: Level) -> Vec<Edit> {
    let document = Document::parse(text, None);
    let mut edits = layout::edits(text, &document, level);
    if level < Level::Balanced {
        return edits;
    }
    for units in document.units.chunk_by(|a, b| a.block == b.block) {
        let block = &document.blocks[units[0].block];
        if block.kind != BlockKind::Paragraph {
            continue;
        }
        let needless: Vec<_> = units.iter().map(is_needless).collect();
        if !needless.contains(&false) {
            edits.extend(remove_block(text, &document, units[0].block));
            continue;
        }
        for (at, unit) in units.iter().enumerate().filter(|(_, unit)| !unit.verbatim) {
            if needless[at] {
                // The space goes from the side where a sentence stays.
                let range = match needless.iter().position(|needless| !needless) {
                    Some(stays) if stays < at => units[at - 1].range.end..unit.range.end,
                    _ => unit.range.start..units[at + 1].range.start,
                };
                let after_semicolon = text[..range.start].ends_with(';') || text[..unit.range.end].ends_with(';');
                edits.extend((!after_semicolon && !block.cuts_markup(&range)).then(|| Edit::new(range, "")));
            } else if unit.english {
                reword(text, block, unit, &mut edits);
                if level == Level::Aggressive {
                    drop_articles(text, unit, &mut edits);
                }
            }
        }
    }
    edits
}

fn is_needless(unit: &Unit) -> bool {
    let is_courtesy = || phrases::find(&unit.tokens, true).iter().any(|(_, phrase)| phrase.slot.is_courtesy());
    unit.repeats.is_some() || (unit.english && !unit.verbatim && unit.terms.is_empty() && is_courtesy())
}

/// Removes a paragraph or list item with its lines, unless that would leave a heading or lead-in with nothing under it.
fn remove_block(text: &str, document: &Document, index: usize) -> Option<Edit> {
    let block = &document.blocks[index];
    let next = document.blocks.get(index + 1);
    let Some(previous) = index.checked_sub(1).map(|previous| &document.blocks[previous]) else {
        let end = text[..next?.range.start].rfind('\n')? + 1;
        return block.item.is_none().then(|| Edit::new(0..end, ""));
    };
    let is_first = matches!(previous.kind, BlockKind::Heading(_)) || text[previous.range.clone()].ends_with(':');
    let has_sibling =
        next.is_some_and(|next| next.kind == BlockKind::Paragraph && next.item.is_some() == block.item.is_some());
    let shares_item = block
        .item
        .as_ref()
        .is_some_and(|item| !item.label.is_empty() || next.is_some_and(|next| next.range.start < item.range.end));
    if (is_first && !has_sibling) || shares_item {
        return None;
    }
    let line_start = |at: usize| edit::line_start(text, at);
    let line_end = |at: usize| text[at..].find('\n').map_or(text.len(), |end| at + end + 1);
    let (start, end) = (line_start(block.range.start), line_end(block.range.end));
    let blank_above = start > 0 && text[line_start(start - 1)..start].trim().is_empty();
    let blank_below = text[end..line_end(end)].trim().is_empty();
    Some(Edit::new(if blank_above && blank_below { line_start(start - 1)..end } else { start..end }, ""))
}

fn reword(text: &str, block: &Block, unit: &Unit, edits: &mut Vec<Edit>) {
    let tokens = &unit.tokens;
    let edit_of = |words: &Range<usize>, phrase: &Phrase| {
        let end = match tokens.get(words.end) {
            Some(next) if phrase.replacement.is_empty() => next.range.start,
            _ => tokens[words.end - 1].range.end,
        };
        Edit::new(tokens[words.start].range.start..end, phrase.replacement)
    };
    let mut found = phrases::find(tokens, true);
    // Capitals and bold are the author's emphasis.
    found.retain(|(words, phrase)| {
        let range = edit_of(words, phrase).range;
        let is_shouted = |word: &str| word.chars().skip(1).any(char::is_uppercase);
        !text[range.clone()].contains(['*', '_'])
            && !text[range.clone()].split_whitespace().any(is_shouted)
            && !block.cuts_markup(&range)
    });
    // A dropped opener hands its capital on to the next word that stays.
    let mut owed_capital = false;
    for (index, (words, phrase)) in found.iter().enumerate() {
        let first = &tokens[words.start];
        // "I" has its capital anywhere.
        let is_pronoun = first.text.split('\'').next() == Some("i");
        let opens = words.start == 0 && !text[block.range.start..first.range.start].trim_end().ends_with(';');
        let capital = std::mem::take(&mut owed_capital) || (first.capitalised.is_some() && (opens || !is_pronoun));
        let next = tokens.get(words.end);
        let mut edit = edit_of(words, phrase);
        let end = edit.range.end;
        if phrase.slot == Slot::Request {
            edits.extend(tokens.last().filter(|last| last.text == "?").map(|last| Edit::new(last.range.clone(), ".")));
        }
        if capital && edit.text.is_empty() {
            if found.get(index + 1).is_some_and(|(following, _)| following.start == words.end) {
                owed_capital = true;
            } else if next.is_some_and(may_be_capitalised) {
                edit.text = text[end..end + 1].into();
                edit.range.end += 1;
            }
        }
        if let Some(initial) = edit.text.get_mut(..1).filter(|_| capital) {
            initial.make_ascii_uppercase();
        }
        edits.push(edit);
    }
}

fn drop_articles(text: &str, unit: &Unit, edits: &mut Vec<Edit>) {
    let phrases: Vec<_> = phrases::find(&unit.tokens, false).into_iter().map(|(words, _)| words).collect();
    for (at, pair) in unit.tokens.windows(2).enumerate().skip(1) {
        let range = pair[0].range.start..pair[1].range.start;
        // "The following" and "the same" need theirs to be read at all.
        let is_needed = !terms::takes_article(&pair[1]) || pair[1].is_word(&["following", "same", "one", "other"]);
        let near_phrase = edit::overlaps(&(at - 1..at + 1), &phrases);
        if pair[0].is_word(&["the"])
            && text[range.clone()] == *"the "
            && !pair[0].starts_line
            && !is_needed
            && !near_phrase
        {
            edits.push(Edit::new(range, ""));
        }
    }
}

/// A subject such as "npm" keeps its spelling; only plain English gets a capital.
fn may_be_capitalised(token: &Token) -> bool {
    token.kind == TokenKind::Word && token.text.is_ascii() && token.text.contains(['a', 'e', 'i', 'o', 'u', 'y'])
}
