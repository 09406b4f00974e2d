//! Prose: rules that shorten it, and the exact check on any rewrite of it.
//!
//! A text is cut into [`blocks`], those into sentences of [`tokens`], and each sentence is reduced to its [`terms`]:
//! what is left once the harmless differences in [`phrases`] are taken out. [`document`] adds where each sentence
//! stands and which ones repeat another. [`align`] walks two documents together and accepts only what
//! [`equivalence`] finds equal in one of a few [`shapes`], so an edit that nobody foresaw is refused.

mod align;
mod blocks;
mod document;
mod equivalence;
mod layout;
mod outline;
mod phrases;
mod reasons;
mod repeats;
mod review;
mod rules;
mod shapes;
mod terms;
mod tokens;
mod vocabulary;

pub use align::compare;
pub use blocks::sections;
pub use outline::{Reference, ReferenceKind, Rule, Section, editable_spans, outline, paragraphs, references, rules};
pub use review::{ChangedStatement, DifferenceKind, MAX_STATEMENTS, MAX_WORDS, Review, review};
pub use rules::edits;

#[cfg(test)]
mod tests {
    use shadowshield_core::compress::Level;

    use crate::edit;

    /// The rules for phrases and shapes look ahead and behind, so they are tried on every short run of their own words.
    #[test]
    fn no_run_of_known_words_panics() {
        let listed = include_str!("phrases.txt").split(|c: char| !c.is_ascii_lowercase() && c != '\'');
        let listed: Vec<_> = listed.filter(|word| !word.is_empty()).collect();
        let common =
            "the of that is and must be not do now if then they only kept quickly `x` file é , . : ; ? ( ) \n ** A";
        let common: Vec<_> = common.split(' ').collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut words = Vec::new();
            for _ in 0..random.usize(1..10) {
                words.extend(if random.bool() { random.choice(&listed) } else { random.choice(&common) }.copied());
            }
            let join = |words: &[&str]| words.join(" ").replace(" .", ".").replace(" ,", ",").replace(" :", ":");
            let original = join(&words);
            let (a, b) = (random.usize(..words.len()), random.usize(..words.len()));
            words.swap(a, b);
            words.truncate(words.len() - random.usize(..2));
            let run = || {
                super::compare(&original, &join(&words));
                let mut edits = super::edits(&original, Level::Aggressive);
                edit::sort_and_dedup(&mut edits);
                super::compare(&original, &edit::apply(&original, &edits));
                super::compare(&original, &original).changes
            };
            assert!(std::panic::catch_unwind(run).is_ok_and(|changes| changes.is_empty()), "{original:?} {words:?}");
        }
    }
}
