//! Decides whether two runs of terms say the same.

use super::shapes::{active, covers, factored, limits, reordered, timeless};
use super::terms::{Gap, Term, is_small};
use super::vocabulary::Class::*;
use super::vocabulary::is;

pub fn equivalent(original: &[Term], candidate: &[Term]) -> bool {
    let turned = |original: &[Term], candidate: &[Term]| {
        in_step(original, candidate)
            || reordered(original).is_some_and(|original| in_step(&original, candidate))
            || (!has_second_verb(original) && reordered(candidate).is_some_and(|it| in_step(original, &it)))
    };
    turned(original, candidate)
        || active(original).is_some_and(|original| turned(&original, candidate))
        || factored(original).iter().any(|original| in_step(original, candidate))
        || timeless(original).zip(timeless(candidate)).is_some_and(|(a, b)| turned(&a, &b))
}

/// "Tell them to restart after the update" is not "after the update, tell them to restart".
fn has_second_verb(terms: &[Term]) -> bool {
    let main = &terms[..terms.iter().position(|term| is(&term.text, &[Condition])).unwrap_or(0)];
    let asks = main.last().is_some_and(|last| matches!(&*last.text, "check" | "see" | "know" | "decide"));
    asks || main.iter().any(|term| matches!(&*term.text, "to" | "that") || term.gap == Gap::Relative)
}

fn in_step(original: &[Term], candidate: &[Term]) -> bool {
    if original.len() != candidate.len() {
        return false;
    }
    // Joining or splitting clauses changes what a "not" before the joint covers, and an "if" on either side of it.
    let both = || original.iter().chain(candidate);
    let is_limited = both().any(limits);
    let is_causative =
        both().any(|term| matches!(&*term.text, "keep" | "make" | "leave" | "get" | "mark" | "consider"));
    let (mut at, mut is_covered) = (0, false);
    while let (Some(a), Some(b)) = (original.get(at), candidate.get(at)) {
        let stands_alone = matches!(&*a.text, "never" | "always") || (a.text == "do" && a.article.is_none());
        let loose = !is_limited && (!is_covered || stands_alone);
        let length = if same_term(a, b) { Some(1) } else { compound(&original[at..], &candidate[at..]) };
        let Some(length) = length.filter(|_| same_gap(a, b, loose, is_causative)) else { return false };
        is_covered |= original[at..at + length].iter().any(covers);
        at += length;
    }
    true
}

/// The length of "size of the bundle" or "code that is clean", if the candidate has "bundle size" or "clean code".
fn compound(original: &[Term], candidate: &[Term]) -> Option<usize> {
    let joint = (1..original.len().min(3)).find(|&at| original[at].gap != Gap::Space)?;
    let (head, rest) = original.split_at(joint);
    if !matches!(rest[0].gap, Gap::Of | Gap::Relative) || candidate[0].force.is_some() {
        return None;
    }
    // With a head of two words, the first could be the verb, unless an article shows otherwise.
    if head.len() > 1 && (head[0].article.is_none() || is_small(&head[0].text)) {
        return None;
    }
    let is_modifier = |(a, b): (&Term, &Term)| {
        let [long, short] = [a, b].map(|term| term.text.trim_end_matches("'s"));
        !is_small(&a.text) && (long == short || (a.is_word && a.text.strip_suffix('s') == Some(&b.text)))
    };
    (1..=rest.len().min(3)).find_map(|width| {
        let unbroken = rest[1..width].iter().chain(&candidate[1..width + joint]).all(|term| term.gap == Gap::Space);
        // The whole of the modifier must have moved.
        let ends = rest.get(width).is_none_or(|next| next.gap != Gap::Space || !next.is_word || is_small(&next.text));
        let moved = rest.iter().zip(&candidate[..width]).all(is_modifier);
        let same_head = head.iter().zip(&candidate[width..]).all(|(a, b)| a.text == b.text);
        (unbroken && ends && moved && same_head).then_some(width + joint)
    })
}

pub fn same_term(a: &Term, b: &Term) -> bool {
    let same_word = a.text == b.text
        || (a.text == "following" && a.article.is_some() && matches!(&*b.text, "this" | "these"))
        || (a.text == "using" && !a.is_gerund && b.text == "with")
        || (a.is_gerund && b.article.is_none() && is_gerund_of(&a.text, &b.text))
        || (b.is_gerund && a.article.is_none() && is_gerund_of(&b.text, &a.text));
    let same_case = a.has_capital == b.has_capital || !(a.is_name || b.is_name) || a.gap != b.gap;
    let same_article = match (a.article, b.article) {
        (Some(a), Some(b)) => a == b || (a != "a" && b == "the"),
        (_, added) => matches!(added, None | Some("the" | "a")),
    };
    let kept = |a: Option<&str>, b: Option<&str>| b.is_none() || a == b;
    same_word && same_case && same_article && kept(a.force, b.force) && kept(a.classifier, b.classifier)
}

fn is_gerund_of(gerund: &str, verb: &str) -> bool {
    let stem = gerund.strip_suffix("ing").unwrap_or(gerund);
    let doubled = stem.strip_prefix(verb).is_some_and(|extra| extra.len() == 1 && verb.ends_with(extra));
    stem == verb || verb.strip_suffix('e') == Some(stem) || doubled
}

fn same_gap(a: &Term, b: &Term, loose: bool, is_causative: bool) -> bool {
    use Gap::*;
    match (a.gap, b.gap) {
        // "Keep files that are open" is not "keep files open".
        (Relative, Space) => {
            !is_causative
                && (is(&a.text, &[Preposition]) || ["ed", "ing", "tten"].iter().any(|end| a.text.ends_with(end)))
        }
        (a, b) if a == b => true,
        (Line, Space | Stop) | (Space | Stop, Line) | (Comma, Colon) | (Colon, Comma) => true,
        (Space, Comma) | (Comma, Space) => is(&a.text, &[Conjunction, Condition]) || a.text == "e.g.",
        (Space | Comma | And, Space | Comma | And) if a.text == "then" => true,
        (And, Comma) if a.text == "not" => true,
        (Comma | And | Stop, Comma | And | Stop) => loose,
        _ => false,
    }
}
