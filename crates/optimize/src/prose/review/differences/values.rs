//! Numbers, units, names and code that differ.

use super::{Pair, quoted};
use crate::prose::review::DifferenceKind::{self, Name, Number};
use crate::prose::review::alignment::LinkKind;
use crate::prose::review::lexicon;
use crate::prose::review::statements::{Polarity, Role, Text, Word, WordKind};

fn describe(kind: WordKind) -> (DifferenceKind, &'static str) {
    if kind == WordKind::Number { (Number, "number") } else { (Name, "name") }
}

/// The stemmer leaves the plural of an acronym alone.
fn is_same_name(a: &Word, b: &Word) -> bool {
    a.text.trim_end_matches('s') == b.text.trim_end_matches('s')
}

/// Whether `text` has `part`, other than inside a longer name.
pub(super) fn mentions(text: &str, part: &str) -> bool {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").replace(['“', '”'], "\"").replace('’', "'");
    let continues = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(part).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + part.len()..]);
        let runs_in = part.starts_with(continues) && before.ends_with(continues);
        let runs_on = part.ends_with(continues) && after.starts_with(continues);
        !runs_in && !runs_on
    })
}

impl<'a> Pair<'a> {
    /// Numbers, names and code that went, came or were replaced.
    pub(super) fn values(&mut self) {
        let region = &self.alignment.matches[self.at].region;
        let is_lost = |&at: &usize| {
            let word = &self.original.words[at];
            let is_near = || region.iter().any(|&near| mentions(self.candidate.wording(near), &word.text));
            match word.kind {
                WordKind::Plain => false,
                WordKind::Number => self.alignment.links[at]
                    .is_none_or(|link| !self.homes.contains(&self.candidate.statement_of(link.word))),
                WordKind::Name => self.alignment.links[at]
                    .is_none_or(|link| !matches!(link.kind, LinkKind::Same | LinkKind::Borrowed)),
                WordKind::Exact if self.statement.is_code => !mentions(self.candidate.source, &word.text),
                WordKind::Exact => !is_near(),
            }
        };
        let lost: Vec<_> = self.words().filter(is_lost).collect();
        for (at, other) in self
            .words()
            .filter(|at| !lost.contains(at))
            .filter_map(|at| Some((at, self.displaced(at)?)))
            .collect::<Vec<_>>()
        {
            let (kind, noun) = describe(self.original.words[at].kind);
            let [old, new] =
                [&self.original.words[at].text, &self.candidate.words[other].text].map(|text| quoted(text));
            self.found.push((kind, format!("the {noun} {old} became {new}")));
        }
        let mut gained = self.new_words();
        // A number that the original has only in a title is new to a rule.
        let is_from_title = |&at: &usize| {
            let source = self.alignment.sources[at].map(|source| self.original.statement_of(source));
            self.candidate.words[at].kind == WordKind::Number
                && source.is_some_and(|source| !self.original.statements[source].makes_demand)
                && self.candidate.statements[self.candidate.statement_of(at)].makes_demand
        };
        gained.extend(self.new_clauses().flat_map(|clause| clause.words.clone()).filter(is_from_title));
        gained.retain(|&at| {
            let word = &self.candidate.words[at];
            word.kind != WordKind::Plain
                && (word.kind == WordKind::Number || !mentions(self.original.source, &word.text))
        });
        for at in lost {
            let word = &self.original.words[at];
            let (kind, noun) = describe(word.kind);
            let similar =
                self.alignment.links[at].filter(|link| matches!(link.kind, LinkKind::Similar(_))).map(|link| link.word);
            let similar = similar.filter(|&other| self.candidate.words[other].kind == WordKind::Name);
            let position = gained.iter().position(|&other| describe(self.candidate.words[other].kind).0 == kind);
            match similar.or_else(|| position.map(|position| gained.remove(position))) {
                Some(other) if word.kind == WordKind::Name && is_same_name(word, &self.candidate.words[other]) => {}
                Some(other) => {
                    self.explained.insert(other);
                    let [old, new] = [&word.text, &self.candidate.words[other].text].map(|text| quoted(text));
                    self.found.push((kind, format!("the {noun} {old} became {new}")));
                }
                None if self.original.clause_of(at).role == Role::Aside => {}
                None if word.kind == WordKind::Name && self.is_implied(at) => {}
                None => self.found.push((kind, format!("the {noun} {} is gone", quoted(&word.text)))),
            }
        }
        for other in gained.into_iter().filter(|&other| self.candidate.words[other].kind != WordKind::Name) {
            let (kind, noun) = describe(self.candidate.words[other].kind);
            self.explained.insert(other);
            self.found.push((kind, format!("the {noun} {} is new", quoted(&self.candidate.words[other].text))));
        }
    }

    /// "30 seconds" as "30 minutes", which the model takes for synonyms.
    pub(super) fn units(&mut self) {
        let unit_after = |text: &'a Text, at: usize| {
            let next = text.words.get(at + 1).filter(|next| next.clause == text.words[at].clause)?;
            Some((lexicon::unit(&next.text)?, quoted(&next.text)))
        };
        for at in self.words().filter(|&at| self.original.words[at].kind == WordKind::Number) {
            if let Some(other) = self.same(at)
                && let Some(((unit, old), (new_unit, new))) =
                    unit_after(self.original, at).zip(unit_after(self.candidate, other))
                && unit != new_unit
            {
                self.explained.insert(other + 1);
                self.found.push((Number, format!("the unit {old} became {new}")));
            }
        }
    }

    /// "At most 5" as "at least 5".
    pub(super) fn bounds(&mut self) {
        let bound_of = |text: &'a Text, at: usize| {
            let words = &text.statements[text.statement_of(at)].words;
            let near = [at.wrapping_sub(1), at + 1, at + 2].into_iter().filter(|near| words.contains(near));
            // "No more than" is too easily misread.
            let mut near = near.map(|near| &text.words[near]).filter(|word| word.polarity == Polarity::Affirmed);
            near.find_map(|word| Some((lexicon::bound(&word.text)?, quoted(&word.text))))
        };
        for at in self.words().filter(|&at| self.original.words[at].kind == WordKind::Number) {
            if let Some(other) = self.same(at)
                && let Some(((bound, old), (new_bound, new))) =
                    bound_of(self.original, at).zip(bound_of(self.candidate, other))
                && bound != new_bound
            {
                self.found.push((Number, format!("{old} became {new} beside {}", self.original.words[at].text)));
            }
        }
    }

    /// Whether a lost name is one that a short rewrite may leave to be understood.
    fn is_implied(&self, word: usize) -> bool {
        let name = &self.original.words[word];
        self.alignment.credit(word) > 0.5
            || self.original.clause_of(word).is_minor
            || self.candidate.has(&name.stem)
            // A capital on an everyday word comes from a title.
            || (lexicon::is_common(&name.text.to_lowercase()) && !name.text.chars().all(char::is_uppercase))
            || self.original.context(self.at).any(|title| self.original.statements[title].says(&[&name.text]))
    }

    /// The value from another statement that stands in this one's clauses, if the value `word` has left them.
    fn displaced(&self, word: usize) -> Option<usize> {
        let (old, link) = (&self.original.words[word], self.alignment.links[word]?);
        if old.kind == WordKind::Plain || self.clauses.contains(&self.candidate.words[link.word].clause) {
            return None;
        }
        let is_foreign = |new: &Word| new.kind == old.kind && !mentions(self.original.wording(self.at), &new.text);
        let mut own = self.new_clauses().flat_map(|clause| clause.words.clone());
        own.find(|&other| self.alignment.sources[other].is_some() && is_foreign(&self.candidate.words[other]))
    }
}
