//! Small words that turn a rule, and that no content word stands for.

use super::{Pair, quoted};
use crate::prose::review::DifferenceKind::Condition;

/// Words that a rewrite must not bring in, each group with what in the original accounts for it.
const BROUGHT_IN: [(&str, &str); 6] = [
    ("even", "even regardless matter though although despite"),
    ("any", "any all every each no not never if when anything"),
    ("if when", "if when where unless until for while after once"),
    ("unless except", "unless except exception only without until if but"),
    ("after", "after once when following"),
    ("too also", "too also and plus well besides both"),
];

/// Words that a rewrite must not lose, each group with what may take its place.
const KEPT: [(&str, &str); 6] = [
    ("both", "both and each all"),
    ("otherwise else", "otherwise else or if unless"),
    ("first", "first before then after start begin top"),
    ("even regardless", "even regardless however too including any always"),
    ("until unless except", "until unless except only before if but without"),
    ("default", "default defaults"),
];

fn find<'a>(text: &str, words: &'a str) -> Option<&'a str> {
    words.split(' ').find(|word| text.split(' ').any(|known| known.eq_ignore_ascii_case(word)))
}

impl Pair<'_> {
    pub(super) fn small_words(&mut self) {
        let old_says = |words: &str| self.old_says(&Vec::from_iter(words.split(' ')));
        let new_says = |words: &str| self.new_says(&Vec::from_iter(words.split(' ')));
        let brought_in = BROUGHT_IN.iter().filter(|(_, sources)| !old_says(sources));
        let new = brought_in.filter_map(|(words, _)| self.new_clauses().find_map(|clause| find(&clause.text, words)));
        let unreplaced = KEPT.iter().filter(|(_, stand_ins)| !new_says(stand_ins));
        let gone = unreplaced.filter_map(|(words, _)| self.old_clauses().iter().find_map(|it| find(&it.text, words)));
        let is_pair = self.statement.terms.windows(2).any(|pair| pair[0].text == "before" && pair[1].text == "after");
        let lost_time = ["before", "after"].into_iter().filter(|time| is_pair && !new_says(time));
        let fates = new.map(|word| (word, "new")).chain(gone.chain(lost_time).map(|word| (word, "gone")));
        let fates: Vec<_> = fates.filter(|(word, _)| !self.has_said(word)).collect();
        self.found.extend(fates.into_iter().map(|(word, fate)| (Condition, format!("{} is {fate}", quoted(word)))));
    }
}
