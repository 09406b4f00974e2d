//! Finds where each of the original's statements went, and which word stands for which.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::lexicon::{self, Relation};
use super::statements::{Polarity, Role, Text, Word, WordKind};
use super::{MAX_STATEMENTS, MAX_WORDS};
use crate::Error;
use crate::model::{Embedding, Model};

/// A statement with less support than this is missing.
const MIN_SUPPORT: f32 = 0.36;
/// The part of a statement's support that comes from its words. The rest is the model's cosine.
const WORD_SHARE: f32 = 0.65;
/// Taken from the support of a statement whose words all fit other statements better.
const UNOWNED_PENALTY: f32 = 0.06;
/// A word that fits another statement this much better is only borrowed.
const BORROWED_MARGIN: f32 = 0.15;
/// The cosines of two single words between which one counts for more and more of the other.
const SYNONYM: Range<f32> = 0.3..0.6;
/// How many words on each side show which of two equal words is meant.
const NEIGHBOURS: usize = 3;
/// The most statements that one may have been split into.
const MAX_HOMES: usize = 4;

pub struct Alignment<'a> {
    pub original: &'a Text<'a>,
    pub candidate: &'a Text<'a>,
    /// For each of the original's statements.
    pub matches: Vec<Match>,
    /// For each of the original's words.
    pub links: Vec<Option<Link>>,
    /// For each of the candidate's words, the original's word that it fits best.
    pub sources: Vec<Option<usize>>,
}

#[derive(Default)]
pub struct Match {
    /// The candidate's statements that hold it, the best first, each with its score.
    homes: Vec<(usize, f32)>,
    /// Those, their neighbours and their context, and where the statement before it went.
    pub region: Vec<usize>,
    cosine: f32,
    /// The candidate has it in the same words.
    pub is_twin: bool,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub word: usize,
    pub kind: LinkKind,
    fit: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LinkKind {
    Same,
    /// The same word, which belongs to another statement.
    Borrowed,
    /// With the cosine of the two words.
    Similar(f32),
    Opposite,
}

impl<'a> Alignment<'a> {
    /// `None` if too many statements differ, or one is too long.
    pub fn new(original: &'a Text, candidate: &'a Text, model: &Model) -> Result<Option<Self>, Error> {
        let Some(matches) = match_statements(original, candidate, model)? else { return Ok(None) };
        let (links, sources) = (vec![None; original.words.len()], vec![None; candidate.words.len()]);
        let mut alignment = Self { original, candidate, matches, links, sources };
        alignment.link_same_words();
        alignment.link_other_words(model)?;
        Ok(Some(alignment))
    }

    /// The candidate's statements that hold the original's `statement`, in their order.
    pub fn homes(&self, statement: usize) -> BTreeSet<usize> {
        self.matches[statement].homes.iter().map(|(home, _)| *home).collect()
    }

    pub fn best_home(&self, statement: usize) -> Option<usize> {
        self.matches[statement].homes.first().map(|(home, _)| *home)
    }

    /// How much of an original word is still there, from 0 to 1.
    pub fn credit(&self, word: usize) -> f32 {
        match self.links[word].map(|link| link.kind) {
            None => 0.0,
            Some(LinkKind::Same | LinkKind::Opposite) => 1.0,
            Some(LinkKind::Borrowed) => 0.5,
            Some(LinkKind::Similar(cosine)) => ((cosine - SYNONYM.start) / (SYNONYM.end - SYNONYM.start)).min(1.0),
        }
    }

    /// The share of these original words that is still there, by weight.
    pub fn coverage(&self, words: Range<usize>) -> f32 {
        let weight = |at: usize| self.original.words[at].weight;
        words.clone().map(|at| weight(at) * self.credit(at)).sum::<f32>() / words.map(weight).sum::<f32>().max(0.01)
    }

    /// Whether an original word has a partner that fits no other word better.
    pub fn owns(&self, word: usize) -> bool {
        self.links[word].is_some_and(|link| self.sources[link.word] == Some(word))
    }

    pub fn is_missing(&self, statement: usize) -> bool {
        let found = &self.matches[statement];
        let coverage = self.coverage(self.original.statements[statement].words.clone());
        let owns = |at: usize| self.owns(at);
        let penalty = if self.original.statements[statement].words.clone().any(owns) { 0.0 } else { UNOWNED_PENALTY };
        !found.is_twin && WORD_SHARE * coverage + (1.0 - WORD_SHARE) * found.cosine - penalty < MIN_SUPPORT
    }

    /// Whether a statement of the candidate has a clause that nothing in the original accounts for.
    pub fn is_added(&self, statement: usize, explained: &BTreeSet<usize>) -> bool {
        let text = self.candidate;
        let own = &text.statements[statement];
        let is_new = |&at: &usize| {
            let source = self.sources[at].filter(|&source| !self.is_missing(self.original.statement_of(source)));
            source.is_none_or(|source| self.credit(source) < 0.5) && !explained.contains(&at)
        };
        let is_mostly_new = |words: Range<usize>, least: usize| {
            let telling: Vec<_> = words.filter(|&at| !lexicon::is_light(&text.words[at].stem)).collect();
            let new = telling.iter().copied().filter(is_new).count();
            new >= least && new * 4 >= telling.len() * 3
        };
        let holds = |(at, found): (usize, &Match)| self.best_home(at) == Some(statement) && found.cosine >= 0.4;
        let is_home = || self.matches.iter().enumerate().any(holds);
        let mut clauses = text.clauses[own.clauses.clone()].iter().filter(|clause| clause.role != Role::Aside);
        (is_mostly_new(own.words.clone(), 1) && !is_home())
            || clauses.any(|clause| is_mostly_new(clause.words.clone(), 3))
    }

    fn region_words(&self, statement: usize) -> impl Iterator<Item = usize> {
        self.matches[statement].region.iter().flat_map(|&at| self.candidate.statements[at].words.clone())
    }

    /// How well a candidate's word stands where an original's did.
    fn fit(&self, word: usize, other: usize) -> f32 {
        let around = |text: &Text, at: usize| {
            let words = &text.statements[text.statement_of(at)].words;
            (at.saturating_sub(NEIGHBOURS).max(words.start)..words.end.min(at + NEIGHBOURS + 1))
                .filter(move |it| *it != at)
        };
        let closeness = |near: usize| {
            let same = |it: &usize| self.candidate.words[*it].stem == self.original.words[near].stem;
            let distance = |it: usize| (it as isize - other as isize - (near as isize - word as isize)).unsigned_abs();
            let best = around(self.candidate, other).filter(same).map(distance).min();
            best.map_or(0.0, |distance| if distance == 0 { 1.0 } else { 0.7 })
        };
        let shared: f32 = around(self.original, word).map(closeness).sum();
        let homes = &self.matches[self.original.statement_of(word)].homes;
        let home = homes.iter().find(|(home, _)| *home == self.candidate.statement_of(other));
        let agrees = self.original.words[word].polarity == self.candidate.words[other].polarity;
        0.5 * home.map_or(0.0, |(_, score)| *score)
            + 0.5 * shared / around(self.original, word).count().max(1) as f32
            + if agrees { 0.1 } else { 0.0 }
    }

    fn link_same_words(&mut self) {
        for (at, word) in self.original.words.iter().enumerate() {
            let statement = self.original.statement_of(at);
            let (own, found) = (&self.original.statements[statement], &self.matches[statement]);
            let twin = found.homes.first().filter(|_| found.is_twin).map(|(home, _)| &self.candidate.statements[*home]);
            self.links[at] = match twin.filter(|twin| twin.words.len() == own.words.len()) {
                Some(twin) => {
                    Some(Link { word: twin.words.start + at - own.words.start, kind: LinkKind::Same, fit: 1.1 })
                }
                None => {
                    let same =
                        self.region_words(statement).filter(|&other| self.candidate.words[other].stem == word.stem);
                    let links = same.map(|other| Link { word: other, kind: LinkKind::Same, fit: self.fit(at, other) });
                    links.max_by(|a, b| a.fit.total_cmp(&b.fit))
                }
            };
            let Some(link) = self.links[at] else { continue };
            if self.sources[link.word].and_then(|rival| self.links[rival]).is_none_or(|rival| rival.fit < link.fit) {
                self.sources[link.word] = Some(at);
            }
        }
        for at in 0..self.links.len() {
            let Some(link) = self.links[at] else { continue };
            let Some(owner) = self.sources[link.word] else { continue };
            let is_foreign = self.original.statement_of(owner) != self.original.statement_of(at);
            if is_foreign && self.links[owner].is_some_and(|best| best.fit > link.fit + BORROWED_MARGIN) {
                self.links[at] = Some(Link { kind: LinkKind::Borrowed, ..link });
            }
        }
    }

    /// Pairs the words that are left with the candidate's new ones, by the lexicon or else by the model.
    fn link_other_words(&mut self, model: &Model) -> Result<(), Error> {
        let (original, candidate) = (self.original, self.candidate);
        let is_word = |kind: WordKind| matches!(kind, WordKind::Plain | WordKind::Name);
        let mut pairs = Vec::new();
        for at in (0..original.words.len()).filter(|&at| self.credit(at) < 1.0 && is_word(original.words[at].kind)) {
            let statement = original.statement_of(at);
            let (old, is_lost) = (&original.words[at], self.links[at].is_none());
            // A restatement, as in "Be brief. No long answers.", shares its word with the statement that it repeats.
            let restates = |new: &Word| match lexicon::relation(&old.stem, &new.stem) {
                Some(Relation::Same) => true,
                Some(Relation::Opposite) => old.polarity != new.polarity,
                None => false,
            };
            let free = |&other: &usize| {
                let new = &candidate.words[other];
                is_word(new.kind) && (self.sources[other].is_none() || (is_lost && restates(new)))
            };
            pairs.extend(self.region_words(statement).filter(free).map(|other| (at, other)));
        }
        let spellings =
            pairs.iter().flat_map(|&(at, other)| [&*original.words[at].text, &*candidate.words[other].text]);
        let spellings = Vec::from_iter(spellings.collect::<BTreeSet<_>>());
        let vectors: HashMap<_, _> = spellings.iter().copied().zip(model.embed(&spellings)?).collect();
        let mut scored = Vec::new();
        for (at, other) in pairs {
            let (old, new) = (&original.words[at], &candidate.words[other]);
            let fit = self.fit(at, other);
            let is_home = self.homes(original.statement_of(at)).contains(&candidate.statement_of(other));
            let flips = old.polarity != new.polarity;
            let cosine = match lexicon::relation(&old.stem, &new.stem) {
                Some(Relation::Same) => 1.0,
                // "Not long" is "short", wherever it stands.
                Some(Relation::Opposite) if flips || (is_home && old.polarity != Polarity::Unclear) => {
                    scored.push((at, 0.6 + fit, Link { word: other, kind: LinkKind::Opposite, fit }));
                    continue;
                }
                _ => vectors[&*old.text].cosine(&vectors[&*new.text]) - if is_home { 0.0 } else { 0.1 },
            };
            if cosine > SYNONYM.start {
                scored.push((at, cosine + fit, Link { word: other, kind: LinkKind::Similar(cosine), fit }));
            }
        }
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut linked = HashSet::new();
        for (at, _, link) in scored {
            let is_close = !matches!(link.kind, LinkKind::Similar(cosine) if cosine < SYNONYM.end);
            let is_taken = self.sources[link.word].is_some() && !is_close;
            if !is_taken && (is_close || self.links[at].is_none()) && linked.insert(at) {
                self.links[at] = Some(link);
                self.sources[link.word].get_or_insert(at);
            }
        }
        Ok(())
    }
}

fn match_statements(original: &Text, candidate: &Text, model: &Model) -> Result<Option<Vec<Match>>, Error> {
    let twins = twins(original, candidate);
    let taken: HashSet<_> = twins.iter().flatten().collect();
    let has_words = |text: &Text, at: usize| !text.statements[at].words.is_empty();
    let old: Vec<_> = (0..twins.len()).filter(|&at| twins[at].is_none() && has_words(original, at)).collect();
    let new: Vec<_> =
        (0..candidate.statements.len()).filter(|at| !taken.contains(at) && has_words(candidate, *at)).collect();
    let is_endless = |text: &Text| text.statements.iter().any(|statement| statement.words.len() > MAX_WORDS);
    if old.len().max(new.len()) > MAX_STATEMENTS || is_endless(original) || is_endless(candidate) {
        return Ok(None);
    }
    let passages: Vec<_> = new.iter().flat_map(|&at| passages(candidate, at).map(move |text| (at, text))).collect();
    let texts = old.iter().map(|&at| spoken(original, original.statements[at].clauses.clone()));
    let texts: Vec<_> = texts.chain(passages.iter().map(|(_, text)| text.clone())).collect();
    let vectors = model.embed(&texts)?;
    let (old_vectors, new_vectors) = vectors.split_at(old.len());
    let passages: Vec<_> = passages.iter().map(|(at, _)| *at).zip(new_vectors).collect();

    let mut holders = HashMap::<&str, BTreeSet<usize>>::new();
    for (at, word) in candidate.words.iter().enumerate() {
        holders.entry(&word.stem).or_default().insert(candidate.statement_of(at));
    }
    let twin = |home: usize| Match { homes: vec![(home, 1.0)], region: vec![home], cosine: 1.0, is_twin: true };
    let mut matches: Vec<_> = twins.iter().map(|home| home.map(twin).unwrap_or_default()).collect();
    for (&at, vector) in old.iter().zip(old_vectors) {
        let mut found = best_match(original, at, vector, candidate, &passages, &holders);
        let before = at.checked_sub(1).and_then(|before| matches[before].homes.first()).map(|(home, _)| *home);
        found.region.extend(before.filter(|home| !found.region.contains(home)));
        matches[at] = found;
    }
    Ok(Some(matches))
}

/// For each of the original's statements, one of the candidate's with the same terms: an unused one in the same
/// context, if there is a choice.
fn twins(original: &Text, candidate: &Text) -> Vec<Option<usize>> {
    let context =
        |text: &Text, at: usize| text.context(at).map(|it| &*text.statements[it].key).collect::<Vec<_>>().join("\n");
    let mut by_key = HashMap::<_, Vec<usize>>::new();
    for (at, statement) in candidate.statements.iter().enumerate().rev() {
        by_key.entry((&statement.key, Some(context(candidate, at)))).or_default().push(at);
        by_key.entry((&statement.key, None)).or_default().push(at);
    }
    let mut twin = |at: usize| {
        [Some(context(original, at)), None].into_iter().find_map(|context| {
            let unused = by_key.get_mut(&(&original.statements[at].key, context))?;
            if unused.len() > 1 { unused.pop() } else { unused.first().copied() }
        })
    };
    (0..original.statements.len()).map(&mut twin).collect()
}

fn spoken(text: &Text, clauses: Range<usize>) -> String {
    text.clauses[clauses].iter().map(|clause| &*clause.text).collect::<Vec<_>>().join(" ")
}

/// A statement, and each part of it that could be what is left of a whole one.
fn passages(text: &Text, statement: usize) -> impl Iterator<Item = String> {
    let clauses = text.statements[statement].clauses.clone();
    let singles = clauses.clone().filter(|&at| text.clauses[at].words.len() > 1).map(|at| at..at + 1);
    let pairs = clauses.clone().skip(1).map(|at| at - 1..at + 1);
    let parts = singles.chain(pairs).filter(move |part| part.len() < text.statements[statement].clauses.len());
    parts.chain([clauses]).map(|part| spoken(text, part))
}

fn best_match(
    original: &Text,
    statement: usize,
    vector: &Embedding,
    candidate: &Text,
    passages: &[(usize, &Embedding)],
    holders: &HashMap<&str, BTreeSet<usize>>,
) -> Match {
    let mut cosines = HashMap::<usize, f32>::new();
    for (at, passage) in passages {
        let best = cosines.entry(*at).or_default();
        *best = best.max(vector.cosine(passage));
    }
    let mut left: Vec<_> = original.words[original.statements[statement].words.clone()].iter().collect();
    let total: f32 = left.iter().map(|word| word.weight).sum();
    let mut found = Match::default();
    while found.homes.len() < MAX_HOMES {
        let mut shares = HashMap::<usize, (f32, usize)>::new();
        for (word, at) in
            left.iter().flat_map(|word| holders.get(&*word.stem).into_iter().flatten().map(move |at| (word, at)))
        {
            let (share, count) = shares.entry(*at).or_default();
            (*share, *count) = (*share + word.weight / total, *count + 1);
        }
        let shared = |at: usize| shares.get(&at).copied().unwrap_or_default();
        // A statement that the candidate kept word for word was not given to the model.
        let cosine = |at: usize| cosines.get(&at).copied().unwrap_or(0.7 * shared(at).0);
        let is_part = |&at: &usize| {
            let is_near = found.homes.iter().any(|(home, _)| home.abs_diff(at) <= 2);
            let (share, count) = shared(at);
            found.homes.is_empty() || (count >= 2 && (is_near || (share >= 0.2 && cosine(at) >= 0.4)))
        };
        let score = |at: usize| (shared(at).0 + cosine(at)) / 2.0;
        let options: BTreeSet<_> = shares.keys().chain(cosines.keys()).copied().filter(is_part).collect();
        let Some(home) = options.into_iter().max_by(|a, b| score(*a).total_cmp(&score(*b))) else { break };
        found.cosine = found.cosine.max(cosine(home));
        found.homes.push((home, score(home)));
        left.retain(|word| !holders.get(&*word.stem).is_some_and(|holders| holders.contains(&home)));
    }
    let around = |&(home, _): &(usize, f32)| {
        (home.saturating_sub(1)..candidate.statements.len().min(home + 2)).chain(candidate.context(home))
    };
    found.region = Vec::from_iter(found.homes.iter().flat_map(around).collect::<BTreeSet<_>>());
    found
}
