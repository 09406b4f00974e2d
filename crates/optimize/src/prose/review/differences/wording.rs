//! Other words that went or were replaced.

use super::{MIN_CLAUSE_COVERAGE, Pair, quoted};
use crate::prose::review::DifferenceKind::Wording;
use crate::prose::review::alignment::LinkKind;
use crate::prose::review::lexicon::{self, Relation};
use crate::prose::review::statements::{Polarity, Role, Text, WordKind};

/// Two words in the same spot with a lower cosine are not synonyms.
const MIN_SWAP_COSINE: f32 = 0.45;
/// The same when nothing else in the clause changed. Two names of one kind, such as two weekdays, score about 0.7.
const MIN_LONE_SWAP_COSINE: f32 = 0.75;

impl Pair<'_> {
    /// Opposites, words replaced by unrelated ones, and clauses that are gone.
    pub(super) fn wording(&mut self) {
        for at in self.words().filter(|&at| self.original.clause_of(at).role != Role::Aside) {
            if let Some(other) = self.replacement(at) {
                self.explained.insert(other);
                let [old, new] =
                    [&self.original.words[at].text, &self.candidate.words[other].text].map(|text| quoted(text));
                self.found.push((Wording, format!("{old} became {new}")));
            }
        }
        if self.found.is_empty() {
            self.qualifiers();
        }
        if !self.found.is_empty() {
            return;
        }
        if self.words().all(|at| {
            self.alignment.credit(at) < 1.0
                && self.alignment.links[at].is_none_or(|link| link.kind != LinkKind::Borrowed)
        }) {
            return self.found.push((Wording, "none of its words is left".into()));
        }
        // A restatement has all its words in the rule that it repeats.
        let restates = self.words().all(|at| self.alignment.links[at].is_some() || !self.is_telling(at));
        if self.clauses.is_empty() && !restates && self.words().all(|at| self.same(at).is_none()) {
            return self.found.push((Wording, "what is left of it is in other rules".into()));
        }
        for clause in self.old_clauses().iter().filter(|clause| clause.role == Role::Main && !clause.is_minor) {
            if clause.words.clone().any(|at| self.is_telling(at))
                && self.alignment.coverage(clause.words.clone()) < MIN_CLAUSE_COVERAGE
            {
                self.found.push((Wording, format!("{} is gone or reworded", quoted(&clause.text))));
            }
        }
    }

    /// A word that went and one that came, in a rule that shows no other difference.
    pub(super) fn exchange(&mut self) {
        let is_lost =
            |&at: &usize| self.is_telling(at) && self.original.clause_of(at).role != Role::Aside && !self.survives(at);
        let new = self.new_clauses().flat_map(|clause| clause.words.clone()).find(|&other| self.is_new(other));
        if let Some((at, other)) = self.words().find(is_lost).zip(new).filter(|_| self.found.is_empty()) {
            let [old, new] = [&self.original.words[at], &self.candidate.words[other]].map(|it| quoted(&it.text));
            self.found.push((Wording, format!("{old} is gone, and {new} is new")));
        }
    }

    /// "File scope" as "block scope": a kept word that a new one now qualifies. The model cannot clear such a pair,
    /// since it scores two of a kind as high as synonyms.
    fn qualifiers(&mut self) {
        for at in self.words().skip(1) {
            let Some(other) = self.same(at).filter(|&other| other > 0 && self.alignment.owns(at)) else { continue };
            let (old, new) = (&self.original.words[at - 1], &self.candidate.words[other - 1]);
            let qualifies = |text: &Text, at: usize| {
                text.precedes(at - 1)
                    && text.words[at - 1].kind == WordKind::Plain
                    && text.clause_of(at).role != Role::Aside
            };
            let is_new = self.alignment.sources[other - 1]
                .is_none_or(|source| self.same(source) != Some(other - 1) || !self.words().contains(&source));
            // In "keep the changelog", the first word is a verb that says little.
            let is_light_verb = at - 1 == self.statement.words.start && lexicon::is_light(&old.stem);
            if qualifies(self.original, at)
                && !is_light_verb
                && qualifies(self.candidate, other)
                && self.same(at - 1).is_none()
                && is_new
                && old.polarity == new.polarity
                && !lexicon::is_light(&new.stem)
                && !self.explained.contains(&(other - 1))
                && lexicon::relation(&old.stem, &new.stem) != Some(Relation::Same)
            {
                let [old, new] =
                    [old, new].map(|word| quoted(&format!("{} {}", word.text, self.original.words[at].text)));
                self.found.push((Wording, format!("{old} became {new}")));
            }
        }
    }

    /// The candidate's word that stands where `word` did and means something else.
    fn replacement(&self, word: usize) -> Option<usize> {
        let (old, link) = (&self.original.words[word], self.alignment.links[word]);
        let cosine = match link.map(|link| (link.word, link.kind)) {
            Some((other, LinkKind::Opposite)) => {
                let negated = [old.polarity, self.candidate.words[other].polarity].map(|it| it == Polarity::Negated);
                return (negated[0] == negated[1]).then_some(other);
            }
            Some((_, LinkKind::Same)) => return None,
            Some((_, LinkKind::Similar(cosine))) => cosine,
            _ => 0.0,
        };
        if old.kind != WordKind::Plain || lexicon::is_light(&old.stem) || self.original.clause_of(word).is_minor {
            return None;
        }
        let neighbour = |step: isize| {
            let kept =
                word.checked_add_signed(step).filter(|at| self.words().contains(at)).and_then(|at| self.same(at))?;
            kept.checked_add_signed(-step).filter(|&other| {
                let is_new =
                    |other: usize| self.alignment.sources[other].is_none_or(|source| self.same(source) != Some(other));
                other < self.candidate.words.len()
                    && self.candidate.statement_of(other) == self.candidate.statement_of(kept)
                    && is_new(other)
                    && !self.explained.contains(&other)
            })
        };
        let (from_left, from_right) = (neighbour(-1), neighbour(1));
        let other = from_left.or(from_right)?;
        let (old_clause, new_clause) = (&self.original.clause_of(word).words, &self.candidate.clause_of(other).words);
        let opens = word == old_clause.start && other == new_clause.start;
        let closes = word + 1 == old_clause.end && other + 1 == new_clause.end;
        let is_framed = (opens || from_left.is_some()) && (closes || from_right.is_some());
        let is_lone = self.words().all(|at| at == word || self.same(at).is_some()) && self.words().len() > 2;
        let is_telling = opens || !lexicon::is_light(&self.candidate.words[other].stem);
        (is_telling && if is_lone { cosine < MIN_LONE_SWAP_COSINE } else { is_framed && cosine < MIN_SWAP_COSINE })
            .then_some(other)
    }
}
