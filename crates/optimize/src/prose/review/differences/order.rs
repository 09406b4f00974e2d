//! Rules, steps and words that changed places.

use super::{Pair, quoted};
use crate::prose::review::DifferenceKind::{Condition, Order};
use crate::prose::review::statements::{Pivot, Polarity, Role, Text, WordKind};

/// How many words on each side of "to" or "over" it orders.
const PIVOT_REACH: usize = 4;

impl<'a> Pair<'a> {
    /// A rule under another of the original's headings, or a step before the one that it followed.
    pub(super) fn context(&mut self) {
        let Some(home) = self.alignment.best_home(self.at).map(|home| &self.candidate.statements[home]) else { return };
        let twin =
            |heading: usize| self.alignment.best_home(heading).filter(|_| self.alignment.matches[heading].is_twin);
        if let (Some(old), Some(new)) = (self.statement.heading, home.heading)
            && twin(old).is_some_and(|kept| kept != new && self.candidate.statements[new].heading != Some(kept))
            && (0..self.original.statements.len()).any(|other| twin(other) == Some(new))
        {
            let [old, new] = [self.original.wording(old), self.candidate.wording(new)].map(quoted);
            self.found.push((Condition, format!("it moved from under {old} to under {new}")));
        }
        let earlier = self.at.checked_sub(1).filter(|&at| !self.alignment.is_missing(at));
        if let Some(earlier) = earlier
            && let (Some(step), Some(new_step)) = (self.statement.step, home.step)
            && self.original.statements[earlier].step.is_some_and(|earlier| earlier + 1 == step)
            && let Some(other) = self.alignment.best_home(earlier).map(|at| &self.candidate.statements[at])
            && other.heading == home.heading
            && other.step.is_some_and(|other| other > new_step)
        {
            self.found.push((Order, format!("steps {} and {step} changed places", step - 1)));
        }
    }

    /// Neighbours that changed places in a sentence which speaks of their order.
    pub(super) fn sequence(&mut self) {
        if !self.statement.says(&["first", "then", "order", "ordered", "last", "→"]) {
            return;
        }
        let kept = self.words().filter(|&at| self.alignment.owns(at)).filter_map(|at| Some((at, self.same(at)?)));
        let kept: Vec<_> = kept.collect();
        let is_swap = |pair: &&[(usize, usize)]| {
            let [(a, new_a), (b, new_b)] = [pair[0], pair[1]];
            let (old, new) = (&self.original.words, &self.candidate.words);
            let is_apart = old[a].clause != old[b].clause && new[new_a].clause != new[new_b].clause;
            is_apart && new_b < new_a && self.candidate.statement_of(new_a) == self.candidate.statement_of(new_b)
        };
        if let Some(pair) = kept.windows(2).find(is_swap) {
            self.report_swap(pair[0].0, pair[1].0);
        }
    }

    /// "`a` for reads, `b` for writes" with a word that now goes with the other value.
    pub(super) fn pairings(&mut self) {
        let value_beside = |text: &'a Text, word: usize| {
            let mut values = text.words[text.phrase_of(word)].iter().filter(|it| it.kind != WordKind::Plain);
            values.next().filter(|_| values.next().is_none())
        };
        let count = |stem: &str| self.original.words[self.words()].iter().filter(|it| it.stem == stem).count();
        let moved = self.words().find_map(|at| {
            let (word, other) =
                (&self.original.words[at], self.alignment.links[at].filter(|_| self.survives(at))?.word);
            let (old, new) = (value_beside(self.original, at)?, value_beside(self.candidate, other)?);
            let is_moved = word.kind == WordKind::Plain && count(&word.stem) == 1 && old.stem != new.stem;
            (is_moved && count(&new.stem) > 0).then(|| [word, new, old].map(|it| quoted(&it.text)))
        });
        if let Some([word, new, old]) = moved {
            self.found.push((Order, format!("{word} now goes with {new}, not {old}")));
        }
    }

    /// "A over B" as "A and B".
    pub(super) fn preference(&mut self) {
        if !self.statement.says(&["over", "than"]) || self.new_says(&["over", "than", ">"]) {
            return;
        }
        for at in self.words().filter(|&at| self.original.words[at].pivot == Some(Pivot::Over)) {
            let (word, clause) = (&self.original.words[at], self.original.clause_of(at));
            let kept = (at..clause.words.end).filter(|&at| self.alignment.owns(at)).filter_map(|at| self.same(at));
            let polarities: Vec<_> = kept.map(|other| self.candidate.words[other].polarity).collect();
            let is_affirmed = !polarities.is_empty() && polarities.iter().all(|it| *it == Polarity::Affirmed);
            if word.polarity == Polarity::Unclear && clause.role != Role::Aside && is_affirmed {
                self.found.push((Order, format!("the preference in {} is gone", quoted(&clause.text))));
            }
        }
    }

    /// "A to B" as "B to A", and "A for reads and B for writes" with A and B exchanged.
    pub(super) fn order(&mut self) {
        let is_unique = |&at: &usize| {
            let (words, clause) = (&self.original.words, self.original.clause_of(at));
            let among = if clause.is_minor || words[at].clause == self.statement.clauses.start {
                clause.words.clone()
            } else {
                self.words()
            };
            among.filter(|&other| words[other].stem == words[at].stem).count() == 1
        };
        let kept: Vec<_> = self.words().filter(is_unique).filter_map(|at| Some((at, self.same(at)?))).collect();
        let pivots = |text: &'a Text, a: usize, b: usize| {
            let is_near = move |at: &usize| at - a <= PIVOT_REACH && b - at < PIVOT_REACH;
            (a + 1..=b).filter(is_near).filter_map(move |at| text.words[at].pivot)
        };
        let is_swap = |(a, new_a): (usize, usize), (b, new_b): (usize, usize)| {
            if new_b >= new_a || self.candidate.statement_of(new_a) != self.candidate.statement_of(new_b) {
                return false;
            }
            let turned =
                pivots(self.original, a, b).any(|old| pivots(self.candidate, new_b, new_a).any(|new| new == old));
            let (old_a, old_b) = (&self.original.words[a], &self.original.words[b]);
            let stays = |from: usize, to: usize, step: isize| {
                let neighbour = from.checked_add_signed(step).and_then(|at| kept.iter().find(|(word, _)| *word == at));
                neighbour
                    .is_some_and(|&(word, other)| word != a && word != b && Some(other) == to.checked_add_signed(step))
            };
            let exchanged = [-1, 1].into_iter().any(|step| stays(a, new_b, step) && stays(b, new_a, step));
            let framed = (a + 1..b).any(|at| self.same(at).is_some_and(|other| new_b < other && other < new_a))
                && [-1, 1].into_iter().any(|step| stays(a, new_b, step) || stays(b, new_a, step));
            turned || (old_a.kind == old_b.kind && (exchanged || (framed && old_a.kind != WordKind::Plain)))
        };
        let mut pairs =
            kept.iter().enumerate().flat_map(|(at, a)| kept[at + 1..].iter().take(12).map(move |b| (*a, *b)));
        if let Some(((a, _), (b, _))) = pairs.find(|&(a, b)| is_swap(a, b)) {
            self.report_swap(a, b);
        }
    }

    fn report_swap(&mut self, a: usize, b: usize) {
        let [a, b] = [a, b].map(|at| quoted(&self.original.words[at].text));
        self.found.push((Order, format!("{a} and {b} changed places")));
    }
}
