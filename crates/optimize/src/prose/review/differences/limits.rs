//! When a rule holds, and how firmly.

use super::{MIN_CLAUSE_COVERAGE, Pair, quoted};
use crate::prose::review::DifferenceKind::{Condition, Strength};
use crate::prose::review::lexicon::Strength as Force;
use crate::prose::review::statements::{Clause, Joint, Polarity, Role, Text};

impl<'a> Pair<'a> {
    pub(super) fn conditions(&mut self) {
        let is_turned = self.is_turned_round();
        for clause in self.old_clauses() {
            let is_firm = clause.role != Role::If || clause.words.clone().any(|at| self.is_telling(at));
            // A condition's words in a neighbouring rule no longer limit this one.
            let is_borrowed = |at: usize| !self.alignment.owns(at);
            let is_gone = !clause.words.is_empty()
                && (self.alignment.coverage(clause.words.clone()) < MIN_CLAUSE_COVERAGE
                    || (clause.words.clone().all(is_borrowed) && !self.new_clauses().any(|it| it.role == clause.role)));
            if clause.role.is_condition() && is_firm && is_gone {
                self.found.push((Condition, format!("the condition {} is gone", quoted(&clause.text))));
            }
            let Some((word, other)) = clause.words.clone().find_map(|word| Some((word, self.same(word)?))) else {
                continue;
            };
            let new = self.candidate.clause_of(other);
            // A word or two may have a namesake in another clause.
            let mut places: Vec<_> =
                clause.words.clone().filter_map(|word| Some(self.candidate.words[self.same(word)?].clause)).collect();
            places.sort_unstable();
            let most = places.chunk_by(|a, b| a == b).rev().max_by_key(|run| run.len());
            let moved = most.map_or(new, |run| &self.candidate.clauses[run[0]]);
            let agrees = self.original.words[word].polarity == self.candidate.words[other].polarity;
            let is_reversed = |new: &&Clause| match (clause.role, new.role) {
                (Role::Before, Role::After) | (Role::After, Role::Before) => true,
                (Role::If, Role::Unless) | (Role::Unless, Role::If) => agrees && !is_turned,
                _ => false,
            };
            if let Some(new) = [new, moved].into_iter().find(is_reversed) {
                self.found.push((Condition, format!("{} became {}", quoted(&clause.text), quoted(&new.text))));
            }
            let follows = word.checked_sub(1).and_then(|last| self.same(last)).is_some_and(|last| {
                last + 1 == other
                    || self.original.words[word].polarity == Polarity::Affirmed && last.abs_diff(other) == 1
            });
            // Two neighbours may have changed places, which puts the joint after this one.
            let next = self.candidate.clause_of((other + 1).min(self.candidate.words.len() - 1));
            if let (Some(old), Some(new)) = (clause.joint, new.joint.or(next.joint.filter(|_| follows)))
                && old != new
                && agrees
                && self.original.words[word].polarity == Polarity::Affirmed
            {
                let [old, new] = [old, new].map(|joint| if joint == Joint::And { "and" } else { "or" });
                self.found.push((
                    Condition,
                    format!("\"{old}\" became \"{new}\" beside {}", quoted(&self.original.words[word].text)),
                ));
            }
        }
        let new_words = self.new_words();
        for clause in self.new_clauses().filter(|clause| clause.role.is_condition() && !clause.words.is_empty()) {
            let had_condition = self.old_clauses().iter().any(|old| old.role.is_condition());
            if !had_condition && clause.words.clone().all(|word| new_words.contains(&word)) {
                self.explained.extend(clause.words.clone());
                self.found.push((Condition, format!("the condition {} is new", quoted(&clause.text))));
            }
        }
        let excepts = |clause: &&Clause| clause.role == Role::Unless && !clause.words.is_empty();
        if let Some(new) = self.new_clauses().find(excepts).filter(|_| self.statement.says(&["even"]))
            && !self.old_clauses().iter().any(|old| excepts(&old))
        {
            self.found.push((Condition, format!("\"even\" became {}", quoted(&new.text))));
        }
        const RESTRICTS: &[&str] = &["only", "just", "alone", "sole", "reserved", "exclusive", "limited"];
        let had_only = self.old_clauses().iter().any(|clause| clause.has_only && clause.role != Role::Aside);
        if had_only && !is_turned && !self.new_says(RESTRICTS) {
            self.found.push((Condition, "the limit \"only\" is gone".into()));
        } else if !is_turned && !self.old_says(RESTRICTS) && self.new_clauses().any(|clause| clause.has_only) {
            self.found.push((Condition, "the limit \"only\" is new".into()));
        }
    }

    pub(super) fn strength(&mut self) {
        let of = |text: &'a Text, statement: usize| text.clauses[text.statements[statement].clauses.clone()].iter();
        let marks = |clauses: Vec<&'a Clause>| {
            clauses.into_iter().filter(|it| it.role != Role::Aside).flat_map(|it| &it.strengths).collect::<Vec<_>>()
        };
        let old = marks(self.old_clauses().iter().collect());
        let old_around =
            marks(self.original.context(self.at).chain([self.at]).flat_map(|at| of(self.original, at)).collect());
        let new = marks(self.new_clauses().collect());
        let around = self.homes.iter().flat_map(|&home| self.candidate.context(home).chain([home]));
        let new_around = marks(around.flat_map(|at| of(self.candidate, at)).collect());
        let find = |marks: &[&'a (Force, String)], wanted: &[Force]| {
            marks.iter().find(|(force, _)| wanted.contains(force)).map(|(_, word)| word.as_str())
        };
        const SOFT: &[Force] = &[Force::Optional, Force::Mild];
        // A firm rule may stand under a mild heading, or beside a mild rule.
        let was_soft = find(if find(&old, &[Force::Required]).is_some() { &old } else { &old_around }, SOFT).is_some();
        let is_soft = find(if find(&new, &[Force::Required]).is_some() { &new } else { &new_around }, SOFT).is_some();
        let (was_required, was_advised) = (find(&old_around, &[Force::Required]), find(&old, &[Force::Advised]));
        let (required, advised) = (find(&new, &[Force::Required]), find(&new, &[Force::Advised]));
        let compares = self.old_says(&["over", "than", "instead"]);
        let mild = find(&new, &[Force::Mild]).filter(|word| {
            was_required.or(was_advised).is_some() || (!compares && matches!(*word, "prefer" | "preferably" | "try"))
        });
        let is_conditional = self.old_clauses().iter().any(|clause| clause.role == Role::If);
        let reason = match (
            find(&new, &[Force::Optional]).or(mild),
            find(&old, &[Force::Optional]).filter(|word| *word != "consider" || required.is_some()),
        ) {
            (Some(soft), _) if !was_soft => format!("{} makes it weaker", quoted(soft)),
            (_, Some(soft)) if !is_soft && (required.is_some() || !is_conditional) => {
                format!("{} is gone, which makes it stronger", quoted(soft))
            }
            _ => match (was_required, was_advised.or(find(&old, &[Force::Mild])), required, advised) {
                (Some(old), None, None, Some(new)) if find(&new_around, &[Force::Required]).is_none() => {
                    format!("{} became {}", quoted(old), quoted(new))
                }
                (None, Some(old @ ("can" | "fine" | "ok" | "okay")), None, Some(new)) if was_advised.is_none() => {
                    format!("{} became {}", quoted(old), quoted(new))
                }
                (None, Some(old), Some(new), None) if !is_soft && !self.old_says(&["not", "no"]) => {
                    format!("{} became {}", quoted(old), quoted(new))
                }
                _ => return,
            },
        };
        self.found.push((Strength, reason));
    }
}
