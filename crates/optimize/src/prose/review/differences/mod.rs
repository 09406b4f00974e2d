//! Compares a statement with what it became, word by aligned word.

mod limits;
mod negations;
mod order;
mod parts;
mod small_words;
mod values;
mod wording;

use std::collections::BTreeSet;
use std::ops::Range;

use super::DifferenceKind::{self, Wording};
use super::alignment::{Alignment, LinkKind};
use super::statements::{Clause, Statement, Text, WordKind};
use super::{lexicon, near_copy};
use crate::edit::excerpt;
use crate::prose::equivalence::equivalent;

/// A clause with less of its words left than this is gone.
const MIN_CLAUSE_COVERAGE: f32 = 0.35;
/// A word lives on in another that is this close to it.
const MIN_SYNONYM_COSINE: f32 = 0.5;

struct Pair<'a> {
    alignment: &'a Alignment<'a>,
    original: &'a Text<'a>,
    candidate: &'a Text<'a>,
    at: usize,
    statement: &'a Statement,
    homes: BTreeSet<usize>,
    /// The candidate's clauses that came from this statement.
    clauses: BTreeSet<usize>,
    /// The candidate's new words that a difference already names.
    explained: &'a mut BTreeSet<usize>,
    found: Vec<(DifferenceKind, String)>,
}

/// The differences between the original's statement `at` and its place in the candidate.
pub fn between(alignment: &Alignment, at: usize, explained: &mut BTreeSet<usize>) -> Vec<(DifferenceKind, String)> {
    let (original, candidate, homes) = (alignment.original, alignment.candidate, alignment.homes(at));
    let statement = &original.statements[at];
    let clauses = own_clauses(alignment, at, &homes);
    let mut pair = Pair { alignment, original, candidate, at, statement, homes, clauses, explained, found: Vec::new() };
    pair.context();
    let home = alignment.best_home(at).map(|home| &candidate.statements[home]);
    let is_equivalent = home.is_some_and(|home| equivalent(&statement.terms, &home.terms));
    if !is_equivalent || home.is_some_and(|home| home.lead_in.is_some() || statement.lead_in.is_some()) {
        pair.negations();
    }
    if is_equivalent {
        return pair.found;
    }
    if statement.is_foreign {
        pair.found.push((Wording, "it is reworded, and only English can be compared".into()));
    }
    pair.values();
    pair.units();
    pair.bounds();
    pair.conditions();
    pair.strength();
    pair.order();
    pair.preference();
    pair.wording();
    pair.lost_members();
    pair.lost_limits();
    pair.lost_endings();
    pair.small_words();
    pair.sequence();
    pair.pairings();
    pair.lost_negation();
    pair.new_matter();
    pair.exchange();
    if pair.found.is_empty() {
        pair.found.extend(home.and_then(|home| near_copy::difference(&statement.terms, &home.terms)));
    }
    pair.found
}

/// The clauses with most of their words from the statement, and the ones after them that came from nowhere.
fn own_clauses(alignment: &Alignment, statement: usize, homes: &BTreeSet<usize>) -> BTreeSet<usize> {
    let mut own = BTreeSet::new();
    for &home in homes {
        let clauses = alignment.candidate.statements[home].clauses.clone();
        let share = |clause: usize| {
            // Values may have changed places, so they decide only where there are no other words.
            let words =
                alignment.candidate.clauses[clause].words.clone().filter(|&word| alignment.sources[word].is_some());
            let is_plain = |word: usize| alignment.candidate.words[word].kind == WordKind::Plain;
            let has_plain = words.clone().any(is_plain);
            let sources = words.filter(|&word| is_plain(word) || !has_plain).filter_map(|word| alignment.sources[word]);
            let sources: Vec<_> = sources.map(|source| alignment.original.statement_of(source)).collect();
            let count = sources.iter().filter(|source| **source == statement).count();
            (!sources.is_empty()).then_some(count * 2 >= sources.len())
        };
        let first = clauses.clone().find_map(share);
        let mut is_own = first.unwrap_or(alignment.best_home(statement) == Some(home));
        for clause in clauses {
            is_own = share(clause).unwrap_or(is_own);
            own.extend(is_own.then_some(clause));
        }
    }
    own
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", excerpt(text, 80))
}

impl<'a> Pair<'a> {
    fn words(&self) -> Range<usize> {
        self.statement.words.clone()
    }

    fn old_clauses(&self) -> &'a [Clause] {
        &self.original.clauses[self.statement.clauses.clone()]
    }

    fn new_clauses(&self) -> impl Iterator<Item = &'a Clause> + use<'a> {
        let candidate = self.candidate;
        self.clauses.clone().into_iter().map(|at| &candidate.clauses[at])
    }

    /// The candidate's word for an original one, if it is the same word and not borrowed.
    fn same(&self, word: usize) -> Option<usize> {
        self.alignment.links.get(word)?.filter(|link| link.kind == LinkKind::Same).map(|link| link.word)
    }

    /// Whether the candidate has an original word itself, and not only in another rule.
    fn is_kept(&self, word: usize) -> bool {
        let is_own = |other: usize| self.clauses.contains(&self.candidate.words[other].clause);
        let link = self.alignment.links[word];
        link.is_some_and(|link| link.kind == LinkKind::Same || (link.kind == LinkKind::Borrowed && is_own(link.word)))
    }

    /// Whether it has the word, a synonym or an opposite.
    fn survives(&self, word: usize) -> bool {
        let Some(link) = self.alignment.links.get(word).copied().flatten() else { return false };
        let is_own = self.alignment.owns(word) && self.clauses.contains(&self.candidate.words[link.word].clause);
        match link.kind {
            LinkKind::Similar(cosine) => is_own && cosine >= MIN_SYNONYM_COSINE,
            LinkKind::Opposite => true,
            LinkKind::Same | LinkKind::Borrowed => self.is_kept(word),
        }
    }

    /// Whether a candidate's word stands for none of this statement's. The model takes a name or a unit for its kind.
    fn is_new(&self, other: usize) -> bool {
        let new = &self.candidate.words[other];
        let stands_for = |at: usize| {
            let old = &self.original.words[at];
            let is_of_kind = (old.kind, new.kind) == (WordKind::Plain, WordKind::Name)
                || lexicon::unit(&old.text).zip(lexicon::unit(&new.text)).is_some_and(|(old, new)| old != new);
            self.words().contains(&at) && self.survives(at) && !is_of_kind
        };
        !self.alignment.sources[other].is_some_and(stands_for)
            && self.words().all(|at| self.original.words[at].stem != new.stem)
    }

    fn is_telling(&self, word: usize) -> bool {
        !lexicon::is_light(&self.original.words[word].stem)
    }

    /// Whether a difference already speaks of these words, or there are so many that one more would tell nothing.
    fn has_said(&self, words: &str) -> bool {
        const ENOUGH: usize = 12;
        self.found.len() >= ENOUGH || self.found.iter().any(|(_, reason)| values::mentions(reason, words))
    }

    fn new_words(&self) -> Vec<usize> {
        let words = self.new_clauses().flat_map(|clause| clause.words.clone());
        words.filter(|&word| self.alignment.sources[word].is_none() && !self.explained.contains(&word)).collect()
    }

    fn new_says(&self, words: &[&str]) -> bool {
        let context = self.homes.iter().flat_map(|&home| self.candidate.context(home));
        self.homes.iter().copied().chain(context).any(|at| self.candidate.statements[at].says(words))
    }

    fn old_says(&self, words: &[&str]) -> bool {
        self.original.context(self.at).chain([self.at]).any(|at| self.original.statements[at].says(words))
    }

    /// "Never X unless Y" and "X only if Y" say the same with other negations and conditions.
    fn is_turned_round(&self) -> bool {
        const EXCEPT: &[&str] = &["unless", "except", "until", "without", "not", "never", "no", "forbidden"];
        let (old_only, new_only) = (self.old_says(&["only"]), self.new_clauses().any(|clause| clause.has_only));
        let home = self.alignment.best_home(self.at).map(|home| &self.candidate.statements[home]);
        let new_excepts = home.is_some_and(|home| home.says(EXCEPT));
        // So do "never X without asking" and "ask before X" or "X needs approval".
        let asks_first = self.statement.says(&["without", "until"])
            && self.statement.says(&["not", "never", "no"])
            && home.is_some_and(|home| home.says(&["before", "first", "need", "needs", "require", "requires"]));
        let loses_only = old_only && !new_only && new_excepts && !self.statement.says(EXCEPT);
        asks_first || loses_only || (new_only && !old_only && self.old_says(EXCEPT))
    }
}
