//! Parts of a rule that went or came while the rest stayed: members of a list, qualifiers, endings, new matter.

use super::{Pair, quoted};
use crate::prose::review::DifferenceKind::Wording;
use crate::prose::review::lexicon;
use crate::prose::review::statements::{Clause, Joint, Role, WordKind};

/// A longer clause is no mere member of a list.
const MAX_MEMBER_WORDS: usize = 3;

impl Pair<'_> {
    /// Members of a list that went while a neighbour stayed.
    pub(super) fn lost_members(&mut self) {
        let clauses: Vec<_> = self.old_clauses().iter().filter(|clause| !clause.words.is_empty()).collect();
        for (position, clause) in clauses.iter().enumerate() {
            let (first, last) = (clause.words.start, clause.words.end - 1);
            // Examples may all go, but one that goes alone may have been the point.
            let is_peer = |at: usize| clause.role != Role::Aside || self.original.clause_of(at).role == Role::Aside;
            let stays = |at: usize| self.words().contains(&at) && self.is_kept(at) && is_peer(at);
            let is_lost = |at: usize| !self.survives(at);
            let is_listed = (position > 0 && clauses.len() > 2)
                || clauses[position.max(1)..].iter().take(4).any(|later| later.joint.is_some());
            let joint_after = clauses.get(position + 1).and_then(|next| next.joint);
            // A word that it shares with another member does not keep it.
            let is_gone = clause.words.clone().all(|at| is_lost(at) || !self.alignment.owns(at));
            let lost = if clause.words.len() <= MAX_MEMBER_WORDS && is_gone {
                let has_neighbour = stays(first.wrapping_sub(1)) || stays(last + 1);
                clause
                    .words
                    .clone()
                    .find(|&at| is_listed && has_neighbour && is_lost(at) && (first == last || self.is_telling(at)))
            } else if clause.joint.is_some() && is_lost(first) && stays(first.wrapping_sub(1)) {
                Some(first).filter(|&at| self.is_telling(at))
            } else {
                // In "pure functions and classes", a short rewrite may keep "pure" for the whole member.
                let is_described = joint_after == Some(Joint::And) && self.is_qualifier(last.wrapping_sub(1));
                let has_partner = joint_after.is_some() && (stays(last + 1) || stays(last + 2));
                (has_partner && is_lost(last) && !(is_described && stays(last - 1))).then_some(last)
            };
            if let Some(word) = lost.map(|at| &self.original.words[at].text).filter(|word| !self.has_said(word)) {
                self.found.push((Wording, format!("{} is gone from its list", quoted(word))));
            }
        }
    }

    /// Words that narrowed a rule, or made it wait for a person.
    pub(super) fn lost_limits(&mut self) {
        for at in self.words().filter(|&at| !self.survives(at)).collect::<Vec<_>>() {
            let (word, clause) = (&self.original.words[at], self.original.clause_of(at));
            if clause.role == Role::Aside || word.kind != WordKind::Plain || self.has_said(&word.text) {
                continue;
            }
            // In "when making changes", the verb says little.
            let is_light_verb = at == clause.words.start && word.text.ends_with("ing");
            let limits_condition = clause.role.is_condition() && self.is_telling(at) && !is_light_verb;
            let narrows = || at > self.words().start && self.is_qualifier(at) && self.survives(at + 1);
            if narrows() && !clause.is_minor && lexicon::narrows(&word.text.to_lowercase()) {
                let head = &self.original.words[at + 1].text;
                self.found.push((Wording, format!("{} is gone before {}", quoted(&word.text), quoted(head))));
            } else if lexicon::asks(&word.stem) && !self.new_clauses().any(|it| self.asks(it)) {
                self.found.push((Wording, format!("{} is gone", quoted(&word.text))));
            } else if limits_condition && !self.candidate.has(&word.stem) && !self.has_said(&clause.text) {
                self.found.push((Wording, format!("{} is gone from {}", quoted(&word.text), quoted(&clause.text))));
            }
        }
    }

    /// The end of a clause, such as "with a comment that says why", where its start stayed.
    pub(super) fn lost_endings(&mut self) {
        for clause in self.old_clauses().iter().filter(|clause| clause.role == Role::Main && !clause.is_minor) {
            let Some(kept) = clause.words.clone().rfind(|&at| self.survives(at)) else { continue };
            let lost = kept + 1..clause.words.end;
            let words: Vec<_> = self.original.words[lost.clone()].iter().map(|word| &*word.text).collect();
            if lost.filter(|&at| self.is_telling(at)).count() > 1 && !words.iter().any(|word| self.has_said(word)) {
                let [ending, before] = [&words.join(" "), &self.original.words[kept].text].map(|text| quoted(text));
                self.found.push((Wording, format!("{ending} is gone after {before}")));
            }
        }
    }

    /// Words that the rule did not have. A clause's first is mostly a verb, which a rewrite picks freely.
    pub(super) fn new_matter(&mut self) {
        for clause in self.new_clauses() {
            for other in clause.words.clone() {
                let word = &self.candidate.words[other];
                let is_matter = match other == clause.words.start {
                    _ if lexicon::is_amount(&word.text.to_lowercase()) => !self.old_says(lexicon::WHOLES),
                    true => clause.joint.is_some() || word.kind == WordKind::Exact,
                    false => !lexicon::is_light(&word.stem),
                };
                if is_matter && self.is_new(other) && !self.explained.contains(&other) && !self.has_said(&word.text) {
                    self.found.push((Wording, format!("{} is new", quoted(&word.text))));
                }
            }
        }
    }

    fn asks(&self, clause: &Clause) -> bool {
        self.candidate.words[clause.words.clone()].iter().any(|word| lexicon::asks(&word.stem))
    }

    /// Whether an original word stands right before the next one of its clause.
    fn is_qualifier(&self, at: usize) -> bool {
        self.words().contains(&at) && self.original.precedes(at)
    }
}
