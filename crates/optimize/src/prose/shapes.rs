//! The other shapes that a sentence may take without saying something else.

use super::terms::{Gap, Term, is_small};
use super::vocabulary::Class::*;
use super::vocabulary::is;

/// It bears on the whole of its sentence.
pub fn limits(term: &Term) -> bool {
    is(&term.text, &[Condition])
        || matches!(&*term.text, "or" | "only" | "either")
        || (term.gap == Gap::Stop && is(&term.text, &[Preposition]))
        || term.gap == Gap::Colon
}

/// It bears on the rest of its sentence.
pub fn covers(term: &Term) -> bool {
    is(&term.text, &[Negation, Modal])
        || matches!(&*term.text, "that" | "which" | "who")
        || term.force == Some("should")
        || term.gap == Gap::Relative
}

/// "Before X, do Y" as "do Y before X", and "do Y always" as "always do Y", where that cannot change what covers what.
pub fn reordered(terms: &[Term]) -> Option<Vec<Term>> {
    let (first, last) = (terms.first()?, terms.last()?);
    let mut pauses = (1..terms.len()).filter(|&at| matches!(terms[at].gap, Gap::Comma | Gap::Colon | Gap::Stop));
    let cut = match (pauses.next(), pauses.next()) {
        (None, _) if terms.len() > 1 && is_manner(last) && is_simple(terms) && !terms.iter().any(covers) => {
            terms.len() - 1
        }
        (Some(cut), None) if terms[cut].gap == Gap::Comma && is(&first.text, &[Condition, Preposition]) => {
            let main = &terms[cut..];
            let compound = main
                .iter()
                .any(|term| term.gap == Gap::And || is(&term.text, &[Condition, Conjunction]) || term.text == "only");
            // "To save time, do not test" is not "do not test to save time".
            let gives_reason = matches!(first.text.as_str(), "to" | "because" | "since" | "for" | "without");
            if compound || (gives_reason && main.iter().any(|term| is(&term.text, &[Negation]))) {
                return None;
            }
            cut
        }
        _ => return None,
    };
    let mut turned = [&terms[cut..], &terms[..cut]].concat();
    turned[0].gap = Gap::Stop;
    turned[terms.len() - cut].gap = Gap::Space;
    Some(turned)
}

fn is_manner(term: &Term) -> bool {
    term.text == "always" || (term.is_word && term.text.ends_with("ly") && term.article.is_none())
}

/// One clause with one verb, as far as can be told.
fn is_one_clause(terms: &[Term]) -> bool {
    let is_plain = |term: &Term| matches!(term.gap, Gap::Space | Gap::Of) && !matches!(&*term.text, "to" | "that");
    terms.iter().skip(1).all(is_plain)
}

fn is_simple(terms: &[Term]) -> bool {
    is_one_clause(terms) && !terms.iter().any(limits)
}

/// A simple sentence without its "now", which means the same wherever it stands.
pub fn timeless(terms: &[Term]) -> Option<Vec<Term>> {
    let mut rest = terms.to_vec();
    rest.remove(terms.iter().position(|term| term.text == "now")?);
    rest.first_mut()?.gap = Gap::Stop;
    rest.iter().all(|term| term.text == "only" || !limits(term)).then_some(rest).filter(|rest| is_one_clause(rest))
}

/// Verbs whose passive gives an order. Others, such as "must be approved", state a condition.
const PARTICIPLES: &str = "added=add avoided=avoid committed=commit deleted=delete documented=document edited=edit \
    changed=change modified=change formatted=format handled=handle included=include kept=keep logged=log named=name \
    placed=place prefixed=prefix put=put removed=remove run=run saved=save shared=share stored=store tested=test \
    updated=update used=use validated=validate wrapped=wrap written=write";

/// "Secrets must never be committed" as "never commit secrets".
pub fn active(terms: &[Term]) -> Option<Vec<Term>> {
    let modal = terms.iter().take(6).position(|term| matches!(&*term.text, "must" | "should") && !term.has_capital)?;
    let (subject, rest) = (&terms[..modal], &terms[modal + 1..]);
    let (adverb, [be, participle, rest @ ..]) = rest.split_at(usize::from(rest.first()?.text != "be")) else {
        return None;
    };
    let verb = PARTICIPLES.split(' ').find_map(|pair| pair.strip_prefix(&participle.text)?.strip_prefix('='))?;
    let opening: &[&str] = match adverb.first().map(|adverb| &*adverb.text) {
        None => &[],
        Some("always") => &["always"],
        Some("never") => &["never"],
        Some("not") => &["do", "not"],
        Some(_) => return None,
    };
    let is_noun = |term: &Term| !is_small(&term.text) || (opening.is_empty() && matches!(&*term.text, "all" | "every"));
    let is_plain = is_simple(subject) && subject.iter().all(is_noun) && be.text == "be";
    if !is_plain || rest.iter().any(|term| term.text == "by" || !matches!(term.gap, Gap::Space | Gap::Of)) {
        return None;
    }
    let word = |text: &&str| Term { text: (*text).into(), is_word: true, ..Term::default() };
    let mut turned: Vec<_> = opening.iter().chain([&verb]).map(word).collect();
    turned[0].gap = Gap::Stop;
    turned.push(Term { gap: Gap::Space, ..subject.first()?.clone() });
    turned.extend(subject[1..].iter().chain(rest).cloned());
    Some(turned)
}

/// "Use A. Use B." as "use A and B", and "Do not use A. Do not use B." as "do not use A or B".
pub fn factored(terms: &[Term]) -> Vec<Vec<Term>> {
    let parts: Vec<_> = terms.chunk_by(|_, next| !matches!(next.gap, Gap::Stop | Gap::And)).collect();
    let [first, others @ .., last] = &parts[..] else { return Vec::new() };
    // In "use A and B in tests", the place would seem to hold for A as well.
    let has_place = |part: &&[Term]| part.iter().any(|term| is(&term.text, &[Preposition]));
    if !parts.iter().all(|part| is_simple(part)) || (has_place(last) && !parts.iter().all(has_place)) {
        return Vec::new();
    }
    let shares = |width: &usize| {
        let same = |(a, b): (&Term, &Term)| a.text == b.text && a.force == b.force;
        parts.iter().all(|part| part.len() > *width && part.iter().zip(&first[..*width]).all(same))
    };
    let factor = |width: usize| {
        let negated = first[..width].iter().any(|term| is(&term.text, &[Negation]));
        let mut joined = first.to_vec();
        for (at, part) in others.iter().chain([last]).enumerate() {
            let mut gap = if at < others.len() { Gap::Comma } else { Gap::And };
            if negated && gap == Gap::And {
                joined.push(Term { text: "or".into(), is_word: true, ..Term::default() });
                gap = Gap::Space;
            }
            joined.push(Term { gap, ..part[width].clone() });
            joined.extend_from_slice(&part[width + 1..]);
        }
        joined
    };
    let is_whole =
        |width: &usize| parts.iter().all(|part| !part[*width..].iter().any(covers) && part[*width].gap == Gap::Space);
    (1..first.len().min(8)).take_while(shares).filter(is_whole).map(factor).collect()
}
