//! Negations that came or went.

use super::{Pair, quoted};
use crate::prose::review::DifferenceKind::Negation;
use crate::prose::review::alignment::LinkKind;
use crate::prose::review::statements::{Clause, Polarity, Role};

impl Pair<'_> {
    /// Whether a word that a clause kept is negated on one side only.
    pub(super) fn negations(&mut self) {
        if self.is_turned_round() {
            return;
        }
        for clause in self.old_clauses().iter().filter(|clause| clause.role != Role::Aside) {
            let links = || clause.words.clone().filter_map(|word| Some((word, self.alignment.links[word]?)));
            let is_opposed = links().any(|(_, link)| link.kind == LinkKind::Opposite);
            let mut kept: Vec<_> = clause.words.clone().filter_map(|word| Some((word, self.same(word)?))).collect();
            kept.retain(|&(word, other)| {
                let roles = [clause.role, self.candidate.clause_of(other).role];
                // "Unless it fails" is "if it does not fail".
                let is_inverted = roles.contains(&Role::Unless) && roles[0] != roles[1];
                !is_inverted && roles[1] != Role::Aside && self.alignment.sources[other] == Some(word)
            });
            let polarities = |&(word, other): &(usize, usize)| {
                [self.original.words[word].polarity, self.candidate.words[other].polarity]
            };
            let is_flipped = |pair: &&(usize, usize)| {
                [Polarity::Affirmed, Polarity::Negated].iter().all(|polarity| polarities(pair).contains(polarity))
            };
            let Some(first) = kept.iter().find(is_flipped).or(kept.first()).filter(|_| !is_opposed) else { continue };
            let is_recast = clause.role.is_condition() && !self.candidate.clause_of(first.1).role.is_condition();
            if polarities(first) == [Polarity::Negated, Polarity::Affirmed] {
                self.found.push((Negation, format!("the negation of {} is gone", quoted(&clause.text))));
            } else if (polarities(first) == [Polarity::Affirmed, Polarity::Negated] && !is_recast)
                || self.gains_not(&kept)
            {
                self.found.push((Negation, format!("{} is now negated", quoted(&clause.text))));
            }
        }
    }

    /// A rule that denied something, in a rewrite that denies nothing, although no word of it shows the turn.
    pub(super) fn lost_negation(&mut self) {
        let denies = |clause: &&Clause| {
            clause.role == Role::Main
                && clause.text.split(' ').any(|word| matches!(word, "not" | "never" | "no"))
                && clause.words.clone().any(|at| self.survives(at))
        };
        let mut new_words = self.new_clauses().flat_map(|clause| &self.candidate.words[clause.words.clone()]);
        let is_opposed = |at: usize| self.alignment.links[at].is_some_and(|link| link.kind == LinkKind::Opposite);
        if let Some(clause) = self.old_clauses().iter().find(denies)
            && new_words.all(|word| word.polarity == Polarity::Affirmed)
            && !(self.is_turned_round() || self.new_says(&["only"]) || self.words().any(is_opposed))
            && self.found.iter().all(|(kind, _)| *kind != Negation)
        {
            self.found.push((Negation, format!("the negation of {} is gone", quoted(&clause.text))));
        }
    }

    /// Whether a negation stands between two words that were neighbours.
    fn gains_not(&self, kept: &[(usize, usize)]) -> bool {
        kept.windows(2).any(|pair| {
            let [(a, new_a), (b, new_b)] = [pair[0], pair[1]];
            (a + 1, new_a + 1) == (b, new_b)
                && self.original.words[b].polarity == Polarity::Affirmed
                && self.candidate.words[new_a].polarity != Polarity::Negated
                && self.candidate.words[new_b].polarity == Polarity::Negated
        })
    }
}
