//! A text as statements, each a row of content words that know what negates, limits or softens them.

use std::collections::HashMap;
use std::ops::Range;

use once_cell::sync::Lazy;
use regex::Regex;

use super::clauses;
use super::lexicon::{self, Strength};
use crate::edit::line_counter;
use crate::prose::blocks::{self, Block, BlockKind};
use crate::prose::terms::{self, Term};
use crate::prose::tokens::{self, TokenKind};
use crate::prose::vocabulary::{Class, WordCounts, is};

#[derive(Default)]
pub struct Text<'a> {
    pub source: &'a str,
    pub statements: Vec<Statement>,
    pub clauses: Vec<Clause>,
    pub words: Vec<Word>,
    /// How often each stem occurs.
    uses: HashMap<String, f32>,
}

/// A sentence, heading, table row or line of code.
#[derive(Default)]
pub struct Statement {
    pub range: Range<usize>,
    pub line: usize,
    pub terms: Vec<Term>,
    /// Equal for statements that differ only harmlessly.
    pub key: String,
    pub words: Range<usize>,
    pub clauses: Range<usize>,
    pub heading: Option<usize>,
    /// The statement that introduces its list.
    pub lead_in: Option<usize>,
    /// Its number in a numbered list.
    pub step: Option<usize>,
    /// False for a title or label, which only gives context.
    pub makes_demand: bool,
    pub is_code: bool,
    pub is_foreign: bool,
    /// It ends under a negation, which then covers a list that it introduces.
    forbids: bool,
}

impl Statement {
    pub fn says(&self, words: &[&str]) -> bool {
        self.terms.iter().any(|term| words.iter().any(|word| term.text.eq_ignore_ascii_case(word)))
    }
}

/// The words between two commas, brackets or conjunctions.
#[derive(Default)]
pub struct Clause {
    pub statement: usize,
    pub words: Range<usize>,
    /// With its small words, for the model and for messages.
    pub text: String,
    pub role: Role,
    pub joint: Option<Joint>,
    pub strengths: Vec<(Strength, String)>,
    pub has_only: bool,
    /// It is in brackets, or a short label before a colon.
    pub is_minor: bool,
    /// Only a colon or a bracket parts it from the clause before.
    pub is_attached: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Main,
    If,
    Unless,
    Before,
    After,
    /// A reason or an example, which may go.
    Aside,
}

impl Role {
    pub fn is_condition(self) -> bool {
        !matches!(self, Self::Main | Self::Aside)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    And,
    Or,
}

pub struct Word {
    pub text: String,
    pub stem: String,
    pub kind: WordKind,
    pub clause: usize,
    pub polarity: Polarity,
    /// The word before it that gives two things an order.
    pub pivot: Option<Pivot>,
    /// How much it tells its statement from the others.
    pub weight: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind {
    Plain,
    Number,
    Name,
    /// Code, a path, an address or a quotation.
    Exact,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Polarity {
    #[default]
    Affirmed,
    Negated,
    /// After "never A," the next clause may go on with the list or start afresh.
    Unclear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pivot {
    Over,
    To,
    Before,
    After,
}

impl<'a> Text<'a> {
    pub fn parse(source: &'a str) -> Self {
        let mut text = Self { source, ..Self::default() };
        // Each with its level or depth.
        let (mut headings, mut lead_ins) = (Vec::<(usize, usize)>::new(), Vec::<(usize, usize)>::new());
        let mut line_of = line_counter(source);
        for block in blocks::parse(source) {
            let depth = block.item.as_ref().map_or(0, |item| item.depth);
            lead_ins.retain(|(outer, _)| *outer < depth);
            if let BlockKind::Heading(level) = block.kind {
                headings.retain(|(outer, _)| *outer < level);
            }
            let first = text.statements.len();
            for mut statement in cut(source, &block) {
                statement.line = line_of(statement.range.start);
                statement.heading = headings.last().map(|(_, at)| *at);
                statement.lead_in = lead_ins.last().map(|(_, at)| *at);
                statement.step = block.item.as_ref().and_then(|item| item.label.parse().ok());
                text.push(statement, matches!(block.kind, BlockKind::Heading(_)));
            }
            match (text.statements.len().checked_sub(1).filter(|last| *last >= first), block.kind) {
                (Some(last), BlockKind::Heading(level)) => headings.push((level, last)),
                (Some(last), _) if text.wording(last).trim_end_matches(['*', '_']).ends_with(':') => {
                    lead_ins.push((depth, last));
                }
                _ => {}
            }
        }
        text.weigh();
        text
    }

    pub fn wording(&self, statement: usize) -> &'a str {
        &self.source[self.statements[statement].range.clone()]
    }

    pub fn has(&self, stem: &str) -> bool {
        self.uses.contains_key(stem)
    }

    pub fn clause_of(&self, word: usize) -> &Clause {
        &self.clauses[self.words[word].clause]
    }

    pub fn statement_of(&self, word: usize) -> usize {
        self.clause_of(word).statement
    }

    /// The words of a word's clause, and of the clauses that are attached to it.
    pub fn phrase_of(&self, word: usize) -> Range<usize> {
        let (own, all) = (self.words[word].clause, &self.statements[self.statement_of(word)].clauses);
        let first = (all.start..=own).rfind(|&at| !self.clauses[at].is_attached).unwrap_or(all.start);
        let last = (own + 1..all.end).take_while(|&at| self.clauses[at].is_attached).last().unwrap_or(own);
        self.clauses[first].words.start..self.clauses[last].words.end
    }

    /// Whether the next word follows this one with no small word between them.
    pub fn precedes(&self, word: usize) -> bool {
        let (clause, pair) = (self.clause_of(word), &self.words[word..]);
        clause.words.contains(&(word + 1)) && clause.text.contains(&format!("{} {}", pair[0].text, pair[1].text))
    }

    /// A statement's lead-in and heading.
    pub fn context(&self, statement: usize) -> impl Iterator<Item = usize> {
        self.statements[statement].lead_in.into_iter().chain(self.statements[statement].heading)
    }

    fn push(&mut self, mut statement: Statement, is_heading: bool) {
        let (words, clauses) = (self.words.len(), self.clauses.len());
        let forbids = |at: usize| self.statements[at].forbids;
        let bare_heading = statement.heading.filter(|&at| self.statements[at].words.is_empty() && !is_heading);
        let inherited = if statement.lead_in.or(bare_heading).is_some_and(forbids) {
            Polarity::Negated
        } else {
            Polarity::Affirmed
        };
        statement.forbids = clauses::read(self, &statement, inherited) == Polarity::Negated;
        (statement.words, statement.clauses) = (words..self.words.len(), clauses..self.clauses.len());
        let is_firm = self.clauses[clauses..].iter().any(|clause| !clause.strengths.is_empty()) || statement.forbids;
        let wording = self.source[statement.range.clone()].trim_end_matches(['*', '_']);
        // Terms are in lower case, but a name is reported as it was written.
        for name in self.words[words..].iter_mut().filter(|word| word.kind == WordKind::Name) {
            let mut written = wording.split(|c: char| !c.is_alphanumeric() && c != '\'');
            name.text = written.find(|it| it.to_lowercase() == name.text).unwrap_or(&name.text).into();
        }
        let is_label = wording.ends_with(':') && statement.words.len() <= 2;
        statement.makes_demand = !statement.words.is_empty() && (is_firm || !(is_heading || is_label));
        statement.key = terms::key(&statement.terms);
        self.statements.push(statement);
    }

    fn weigh(&mut self) {
        self.words.iter().for_each(|word| *self.uses.entry(word.stem.clone()).or_default() += 1.0);
        for word in &mut self.words {
            let own = match word.kind {
                WordKind::Plain if lexicon::is_light(&word.stem) => 0.3,
                WordKind::Plain => 1.0,
                _ => 1.5,
            };
            let aside = if self.clauses[word.clause].role == Role::Aside { 0.3 } else { 1.0 };
            word.weight = own * aside / self.uses[&word.stem].min(9.0).sqrt();
        }
    }
}

/// The statements of a block, with their ranges and terms.
fn cut(source: &str, block: &Block) -> Vec<Statement> {
    let text = &source[block.range.clone()];
    let lines = || {
        text.lines().map(|line| {
            let start = block.range.start + (line.trim_start().as_ptr().addr() - text.as_ptr().addr());
            start..start + line.trim().len()
        })
    };
    match block.kind {
        BlockKind::Rule => Vec::new(),
        BlockKind::Paragraph | BlockKind::Heading(_) => sentences(source, block),
        BlockKind::Row if is_table_head(&source[block.range.end..]) => Vec::new(),
        BlockKind::Row => {
            let cells = blocks::cells(text).join("; ");
            let terms = inline(&cells, 0..cells.len()).into_iter().flat_map(|statement| statement.terms).collect();
            vec![Statement { range: block.range.clone(), terms, ..Statement::default() }]
        }
        BlockKind::Exact if text.starts_with(['<', '>', '"']) => {
            static MARKS: Lazy<Regex> =
                Lazy::new(|| Regex::new(r"^(?:>\s*|</?[A-Za-z][^>]*>\s*)*").expect("a pattern"));
            let unmarked =
                |line: Range<usize>| line.start + MARKS.find(&source[line.clone()]).map_or(0, |it| it.end())..line.end;
            lines().flat_map(|line| inline(source, unmarked(line))).collect()
        }
        BlockKind::Exact => lines().filter_map(|line| code_line(source, line)).collect(),
    }
}

fn is_table_head(rest: &str) -> bool {
    rest.lines().nth(1).is_some_and(|line| line.contains('-') && line.chars().all(|c| "|-: ".contains(c)))
}

/// The sentences of one line that Markdown does not read as prose where it stands.
fn inline(source: &str, range: Range<usize>) -> Vec<Statement> {
    let line = &source[range.clone()];
    let prose = blocks::parse(line).into_iter().filter(|block| block.kind != BlockKind::Exact);
    let shift = |statement: Statement| Statement {
        range: range.start + statement.range.start..range.start + statement.range.end,
        ..statement
    };
    prose.flat_map(|block| sentences(line, &block)).map(shift).collect()
}

fn sentences(source: &str, block: &Block) -> Vec<Statement> {
    let statement = |mut tokens: Vec<tokens::Token>| {
        let first = tokens[0].range.clone();
        let is_numbered = tokens[0].text.parse::<u8>().is_ok() && source[first.end..].starts_with("** ");
        if is_numbered && tokens.len() > 1 {
            tokens.remove(0);
        }
        let words = tokens.iter().filter(|token| token.kind == TokenKind::Word).map(|token| token.text.as_str());
        let words: Vec<_> = words.collect();
        // One word, such as "per", proves nothing.
        let signs = words.iter().filter(|word| !word.is_ascii() || is(word, &[Class::Foreign])).count();
        let is_foreign = WordCounts::of(words.iter().copied()).looks_foreign() && signs >= words.len().min(2);
        let (start, end) = (first.start, tokens[tokens.len() - 1].range.end);
        let start = source[..start].trim_end_matches(['*', '_']).len().max(block.range.start);
        let end = (source.len() - source[end..].trim_start_matches(['*', '_']).len()).min(block.range.end);
        let terms = terms::of(&tokens, !is_foreign, matches!(block.kind, BlockKind::Heading(_)));
        Statement { range: start..end, terms, is_foreign, ..Statement::default() }
    };
    let sentences = tokens::sentences(tokens::tokenize(source, block));
    sentences.into_iter().flat_map(|sentence| unlisted(source, sentence)).map(statement).collect()
}

/// The lines of a list that has neither bullets nor full stops, or else the sentence whole.
fn unlisted(source: &str, sentence: Vec<tokens::Token>) -> Vec<Vec<tokens::Token>> {
    /// Text is not wrapped at fewer bytes.
    const SHORT_LINE: usize = 60;
    let lines: Vec<_> = sentence.chunk_by(|_, next| !next.starts_line).collect();
    let is_break = |pair: &[&[tokens::Token]]| {
        let (first, last, next) = (&pair[0][0], &pair[0][pair[0].len() - 1], &pair[1][0]);
        let is_bold = source[..next.range.start].ends_with("**");
        let opens = is_bold || source[next.range.clone()].starts_with(char::is_uppercase);
        let runs_on = last.is_pause(",") || terms::is_small(&last.text) || last.is_word(&["the", "a"]);
        opens && !runs_on && (lines.len() > 2 || is_bold || last.range.end - first.range.start < SHORT_LINE)
    };
    if lines.windows(2).all(is_break) { lines.into_iter().map(<[_]>::to_vec).collect() } else { vec![sentence] }
}

fn code_line(source: &str, range: Range<usize>) -> Option<Statement> {
    let line = &source[range.clone()];
    let code = [" # ", " // "].iter().fold(line, |code, mark| code.split(mark).next().unwrap_or(code));
    let is_content =
        code.contains(char::is_alphanumeric) && !["```", "~~~", "# ", "//"].iter().any(|it| code.starts_with(it));
    let text = code.trim_start_matches("$ ").split_whitespace().collect::<Vec<_>>().join(" ");
    let terms = vec![Term { text, ..Term::default() }];
    is_content.then(|| Statement { range, terms, is_code: true, ..Statement::default() })
}
