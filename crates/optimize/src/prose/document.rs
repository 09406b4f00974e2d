//! A text as a row of sentences, each with its place in the outline.

use std::ops::Range;

use super::blocks::{self, Block, BlockKind};
use super::phrases::{self, Slot};
use super::repeats;
use super::terms::{self, Gap, Term};
use super::tokens::{self, Token, TokenKind, is_ornament};
use super::vocabulary::Class::*;
use super::vocabulary::{WordCounts, is};

pub struct Document {
    pub blocks: Vec<Block>,
    pub units: Vec<Unit>,
    pub english: bool,
}

/// A sentence, heading, table row or exact block.
pub struct Unit {
    pub block: usize,
    pub range: Range<usize>,
    pub tokens: Vec<Token>,
    pub terms: Vec<Term>,
    pub position: Position,
    pub english: bool,
    /// It is material to work on or to repeat, so not a word of it may change.
    pub verbatim: bool,
    /// The earlier unit that makes this one needless.
    pub repeats: Option<usize>,
}

/// What a rewrite must keep of a unit's position. Bullets and paragraphs are otherwise the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub kind: BlockKind,
    /// How many lead-ins and list items it hangs from.
    pub depth: usize,
    pub label: String,
}

impl Unit {
    pub fn leads_in(&self) -> bool {
        self.tokens.last().is_some_and(|last| last.text == ":")
    }
}

/// How far material reaches once something has announced it.
#[derive(Clone, Copy, PartialEq)]
enum MaterialScope {
    None,
    NextBlock,
    List(usize),
    Heading(usize),
}

impl Document {
    /// `english` is the original's language when this is a rewrite, which may have lost the words that showed it.
    pub fn parse(text: &str, english: Option<bool>) -> Self {
        let blocks = blocks::parse(text);
        let is_prose = |block: &Block| matches!(block.kind, BlockKind::Paragraph | BlockKind::Heading(_));
        let tokens: Vec<_> =
            blocks.iter().map(|block| if is_prose(block) { tokens::tokenize(text, block) } else { vec![] }).collect();
        let english = english.unwrap_or_else(|| count_words(tokens.iter().flatten()).looks_english());
        let (mut units, mut has_begun) = (Vec::<Unit>::new(), false);
        let (mut reach, mut led_in) = (MaterialScope::None, false);
        for (index, (block, mut tokens)) in blocks.iter().zip(tokens).enumerate() {
            let nesting = block.item.as_ref().map_or(0, |item| item.depth);
            let follows_colon = units.last().is_some_and(|unit| unit.leads_in() && blocks[unit.block].item.is_none());
            led_in = follows_colon || (led_in && nesting > 0 && blocks[index - 1].item.is_some());
            let position = Position {
                kind: block.kind,
                depth: nesting.saturating_sub(1) + usize::from(led_in && block.kind == BlockKind::Paragraph),
                label: block.item.as_ref().map(|item| item.label.clone()).unwrap_or_default(),
            };
            let after_item = index.checked_sub(1).and_then(|last| blocks[last].item.as_ref());
            reach = reach.at(block, nesting, after_item.map_or(0, |item| item.depth));
            if !is_prose(block) {
                units.extend(whole(text, index, block, position));
                continue;
            }
            let is_heading = matches!(block.kind, BlockKind::Heading(_));
            if is_heading {
                tokens.retain(|token| !is_ornament(token));
            }
            let mut verbatim = reach != MaterialScope::None;
            for mut tokens in tokens::sentences(tokens) {
                let range = tokens[0].range.start..tokens[tokens.len() - 1].range.end;
                let mut english = english && !count_words(tokens.iter()).looks_foreign();
                let was_verbatim = verbatim;
                verbatim |= mark_verbatim(text, &mut tokens, verbatim);
                let mut terms = terms::of(&tokens, english, is_heading);
                // In a list, "Thank you" is an entry and not a courtesy.
                // So is a greeting once the text has begun: it may be one to use.
                let is_late = || {
                    has_begun && phrases::find(&tokens, false).iter().any(|(_, phrase)| phrase.slot == Slot::Greeting)
                };
                if (terms.is_empty() && (nesting > 0 || led_in)) || (english && is_late()) {
                    english = english && !is_late();
                    terms = terms::of(&tokens, false, is_heading);
                }
                has_begun |= !terms.is_empty() && !is_heading;
                let (block, position, verbatim) = (index, position.clone(), was_verbatim);
                units.push(Unit { block, range, tokens, terms, position, english, verbatim, repeats: None });
            }
            let last = units.last().filter(|last| last.block == index && reach == MaterialScope::None);
            reach = match (last, block.kind) {
                (Some(last), BlockKind::Heading(level)) if last.tokens.iter().any(names_samples) => {
                    MaterialScope::Heading(level)
                }
                (Some(last), BlockKind::Paragraph) if verbatim && last.leads_in() => MaterialScope::NextBlock,
                _ => reach,
            };
        }
        let mut document = Self { blocks, units, english };
        repeats::mark(&mut document);
        document
    }
}

impl MaterialScope {
    fn at(self, block: &Block, nesting: usize, last_nesting: usize) -> Self {
        match (self, block.kind) {
            (Self::Heading(outer), BlockKind::Heading(level)) if level > outer => self,
            (_, BlockKind::Heading(_)) => Self::None,
            (Self::NextBlock, _) if nesting > last_nesting => Self::List(nesting),
            // Nothing marks the end of quoted paragraphs but the next heading.
            (Self::NextBlock, BlockKind::Paragraph | BlockKind::Rule) if last_nesting == 0 => Self::Heading(6),
            (Self::NextBlock, _) => Self::None,
            (Self::List(depth), _) if nesting < depth => Self::None,
            _ => self,
        }
    }
}

fn count_words<'a>(tokens: impl Iterator<Item = &'a Token>) -> WordCounts {
    WordCounts::of(tokens.filter(|token| token.kind == TokenKind::Word).map(|token| token.text.as_str()))
}

fn names_samples(token: &Token) -> bool {
    token.is_word(&["example", "examples", "template", "templates", "sample", "samples"])
}

/// Turns what a sentence mentions or quotes without marks into literals. True if that runs on past the sentence.
fn mark_verbatim(text: &str, tokens: &mut [Token], from_start: bool) -> bool {
    let is_cue = |at: usize| {
        let counted = at > 0 && tokens[at - 1].kind == TokenKind::Literal;
        let is_idiom = at > 1 && tokens[at - 2].is_word(&["goes", "needless"]);
        let reports = tokens[at].text == "say" && tokens.get(at + 1).is_some_and(|next| next.is_word(&["that", "you"]));
        is(&tokens[at].text, &[Mention]) && !counted && !is_idiom && !reports
    };
    let announces = |colon: &usize| {
        let label = tokens[..*colon].iter().rposition(|token| token.starts_line || token.is_pause(":")).unwrap_or(0);
        let words = &tokens[label..*colon];
        let names_material = |token: &Token| is(&token.text, &[Material]);
        let points_ahead = words.iter().any(|token| token.is_word(&["following", "this", "below", "with", "here"]));
        let lists_rules = words.iter().any(|token| token.is_word(&["rules", "guidelines", "steps", "instructions"]));
        (label..*colon).any(is_cue)
            || (!lists_rules && (words.len() <= 2 || points_ahead) && words.iter().any(names_material))
    };
    let colon = (0..tokens.len()).filter(|&at| tokens[at].is_pause(":")).find(announces);
    let cue = (0..tokens.len()).find(|&at| is_cue(at));
    let start = if from_start { Some(0) } else { colon.into_iter().chain(cue).min().map(|at| at + 1) };
    let whole = from_start || colon.is_some();
    for token in tokens.iter_mut().skip(start.unwrap_or(usize::MAX)) {
        if token.kind == TokenKind::Word || (whole && token.kind == TokenKind::Pause) {
            (token.kind, token.text, token.capitalised) = (TokenKind::Literal, text[token.range.clone()].into(), None);
        }
    }
    colon.is_some()
}

fn whole(text: &str, index: usize, block: &Block, position: Position) -> Option<Unit> {
    let source = &text[block.range.clone()];
    let content = match block.kind {
        BlockKind::Row => blocks::cells(source).join(" | "),
        BlockKind::Exact => source.trim_end().replace("\r\n", "\n"),
        _ => return None,
    };
    let terms = vec![Term { text: content, gap: Gap::Stop, ..Term::default() }];
    let range = block.range.clone();
    Some(Unit { block: index, range, tokens: vec![], terms, position, english: false, verbatim: true, repeats: None })
}
