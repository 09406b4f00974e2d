//! Finds the sentences that only repeat an earlier one.
//!
//! The same words are not always a repeat. "Run the tests" may be due twice, and "Never force-push" under "Staging"
//! says nothing about "Production". So a repeat must be a standing rule, and the earlier one must hold wherever the
//! later one does.

use std::collections::HashMap;

use super::blocks::BlockKind;
use super::document::{Document, Unit};
use super::phrases::{self, Slot};
use super::terms::{self, Gap, Term};
use super::vocabulary::Class::*;
use super::vocabulary::is;

/// Where each heading, lead-in, item and sentence that limits a unit starts, outermost first.
type Scope = Vec<usize>;

/// A lead-in or a divider limits what follows as a heading below the sixth level would.
const BELOW_HEADINGS: usize = 7;

pub fn mark(document: &mut Document) {
    let Document { blocks, units, .. } = document;
    let mut found = Vec::new();
    let mut seen = HashMap::<(Scope, String), usize>::new();
    let mut outline = Vec::<(usize, usize)>::new();
    let mut main_clauses = HashMap::<(Scope, String), usize>::new();
    let mut first = 0;
    for own in units.chunk_by(|a, b| a.block == b.block) {
        let block = &blocks[own[0].block];
        let after_rule = own[0].block.checked_sub(1).is_some_and(|last| blocks[last].kind == BlockKind::Rule);
        let is_title = own.len() == 1 && !own[0].tokens.last().is_some_and(|last| last.ends_sentence());
        let level = match block.kind {
            BlockKind::Heading(level) => Some(level),
            _ if block.item.is_some() => None,
            _ => (after_rule || is_title || own.iter().any(divides)).then_some(BELOW_HEADINGS),
        };
        if let Some(level) = level {
            outline.retain(|(outer, _)| *outer < level);
            if !own[own.len() - 1].terms.iter().all(|term| is(&term.text, &[Generic])) {
                outline.push((level, block.range.start));
            }
        }
        let mut scope: Scope = outline.iter().map(|(_, start)| *start).collect();
        if let Some(item) = &block.item {
            let continues = first > 0 && units[first - 1].range.start >= item.range.start;
            scope.extend(if continues || !item.label.is_empty() { Some(item.range.start) } else { item.parent });
        }
        let mut look_up = |scope: &Scope, key: String, at: usize| {
            let earlier =
                (0..=scope.len()).find_map(|outer| seen.get(&(scope[..outer].to_vec(), key.clone())).copied());
            seen.insert((scope.clone(), key), earlier.unwrap_or(at));
            earlier
        };
        let is_free = |at: usize| block.kind == BlockKind::Paragraph && can_go(&units[at], units.get(at + 1));

        if own.len() > 1 && !own.iter().any(|unit| unit.verbatim || divides(unit)) {
            let key = own.iter().map(full_key).collect::<Vec<_>>().join("\n");
            let earlier = look_up(&scope, key, first);
            let stands = own.iter().any(is_standing) && !leans_back(&own[0]);
            if let Some(earlier) = earlier.filter(|at| stands || at + own.len() == first)
                && is_free(first + own.len() - 1)
            {
                found.extend((0..own.len()).map(|offset| (first + offset, earlier + offset)));
            }
        }
        let outer = scope.len();
        let mut holds_throughout = block.kind == BlockKind::Paragraph;
        for (at, unit) in (first..).zip(own).filter(|(_, unit)| !unit.verbatim && !unit.terms.is_empty()) {
            let key = full_key(unit);
            let neighbour = at.checked_sub(1).filter(|&last| {
                let is_sentence = block.item.is_some() || unit.tokens.last().is_some_and(|last| last.ends_sentence());
                // The end of a longer paragraph may hold only under a condition at its start.
                let holds_here =
                    units[last].block == unit.block || last == 0 || units[last - 1].block != units[last].block;
                is_sentence
                    && holds_here
                    && unit.tokens.len() > 4
                    && units[last].position == unit.position
                    && full_key(&units[last]) == key
            });
            let stands = is_standing(unit) && !unit.terms.iter().any(|term| is(&term.text, &[Link]));
            let earlier = if stands && block.kind == BlockKind::Paragraph { look_up(&scope, key, at) } else { None };
            // A sentence that calls itself a reminder may repeat a rule from the middle of a paragraph, without its reason.
            let reminded = || {
                let key = terms::key(&unit.terms);
                let earlier =
                    (0..=outer).find_map(|depth| main_clauses.get(&(scope[..depth].to_vec(), key.clone())))?;
                let is_no_stronger = |(own, old): (&Term, &Term)| own.force != Some("must") || old.force == own.force;
                unit.terms.iter().zip(&units[*earlier].terms).all(is_no_stronger).then_some(*earlier)
            };
            let earlier = earlier.or_else(|| (stands && is_reminder(unit)).then(reminded).flatten());
            holds_throughout &= is_plain_command(unit);
            if holds_throughout {
                main_clauses.entry((scope[..outer].to_vec(), terms::key(main_clause(unit)))).or_insert(at);
            }
            found.extend(earlier.or(neighbour).filter(|_| is_free(at)).map(|earlier| (at, earlier)));
            if !sets_no_scene(unit) && neighbour.is_none() {
                scope.truncate(outer);
                scope.push(unit.range.start + 1);
            }
        }
        first += own.len();
    }
    for (at, earlier) in found {
        units[at].repeats.get_or_insert(earlier);
    }
}

/// Everything that a unit says, so that only a true twin has the same key.
fn full_key(unit: &Unit) -> String {
    let small = unit.terms.iter().map(|term| {
        let article = term.article.filter(|article| *article != "the");
        format!("{:?}", (term.gap, article, term.force, term.classifier, term.is_name))
    });
    terms::key(&unit.terms) + &small.collect::<String>()
}

fn is_reminder(unit: &Unit) -> bool {
    phrases::find(&unit.tokens, false).iter().any(|(_, phrase)| phrase.slot == Slot::Reminder)
}

/// The terms before a ", because".
fn main_clause(unit: &Unit) -> &[Term] {
    let reason = unit.terms.iter().position(|term| term.gap == Gap::Comma && term.text == "because");
    &unit.terms[..reason.unwrap_or(unit.terms.len())]
}

/// An order with no condition, which cannot narrow the sentences after it as "Staging is shared" may.
fn is_plain_command(unit: &Unit) -> bool {
    let terms = main_clause(unit);
    let is_framed = phrases::find(&unit.tokens, false).iter().any(|(_, phrase)| phrase.slot == Slot::Command);
    let is_limited = terms.iter().any(|term| is(&term.text, &[Condition]) || term.gap == Gap::Colon)
        || terms.first().is_some_and(|first| is(&first.text, &[Preposition]));
    (is_framed || sets_no_scene(unit)) && !is_limited
}

/// A lead-in, a tag or a branch of a template.
fn divides(unit: &Unit) -> bool {
    let branches = |text: &str| ["{%", "{{#", "{{/", "{{else", "<"].iter().any(|mark| text.starts_with(mark));
    unit.leads_in() || unit.terms.iter().any(|term| branches(&term.text))
}

fn can_go(unit: &Unit, next: Option<&Unit>) -> bool {
    let is_needed = |next: &Unit| {
        let introduced = matches!(next.position.kind, BlockKind::Exact | BlockKind::Row)
            || next.position.depth > unit.position.depth;
        introduced || (leans_back(next) && full_key(next) != full_key(unit))
    };
    !divides(unit) && !next.is_some_and(is_needed)
}

fn leans_back(unit: &Unit) -> bool {
    unit.terms.iter().take(3).any(|term| is(&term.text, &[Link]))
}

fn is_standing(unit: &Unit) -> bool {
    let says = |words: &[&str]| unit.terms.iter().any(|term| words.contains(&term.text.as_str()));
    let opens_rule = unit.terms.first().is_some_and(|first| is(&first.text, &[Habit]) || first.force.is_some());
    unit.english && (opens_rule || says(&["always", "never", "must", "should", "not", "every", "before", "when"]))
}

/// Whether the sentences after it in its paragraph hold as widely as it does.
fn sets_no_scene(unit: &Unit) -> bool {
    let opens_rule = unit.terms.first().is_some_and(|first| is(&first.text, &[Habit]) || first.text == "do");
    opens_rule && !unit.terms.iter().any(|term| term.gap == Gap::Colon)
}
