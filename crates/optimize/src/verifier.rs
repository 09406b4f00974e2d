//! Puts a rewrite through both checks.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use crate::code::{self, Source};
use crate::edit::{self, Change, Comparison, Edit, excerpt};
use crate::model::Model;
use crate::{Error, Language, Rejection, prose};

/// Chunks that an exact check has refused are scored only for the report, so a few are enough.
const FAILURES_SCORED: usize = 10;
/// Taking an edit back can expose a failure beside it, but not for ever.
const ROUNDS: usize = 4;
const EXCERPT_CHARS: usize = 300;

pub struct Verifier<'a> {
    original: &'a str,
    language: Language,
    /// The original's syntax, or why it has none. `None` for prose.
    pub source: Option<Result<Source<'a>, String>>,
    model: &'a Model,
    threshold: f64,
    scores: HashMap<(String, String), f64>,
}

pub struct CheckResult {
    /// The lowest score of any changed chunk.
    pub similarity: f64,
    pub rejected: Vec<Rejection>,
    /// Where the rejected changes are in the original, in order.
    pub ranges: Vec<Range<usize>>,
    pub passing_edits: Vec<Edit>,
}

impl<'a> Verifier<'a> {
    pub fn new(original: &'a str, language: Language, model: &'a Model, threshold: f64) -> Self {
        let source = (language != Language::Prose).then(|| Source::parse(original, language));
        Self { original, language, source, model, threshold, scores: HashMap::new() }
    }

    pub fn check(&mut self, candidate: &str) -> Result<CheckResult, Error> {
        let Comparison { changes, passing_edits } = self.compare(candidate);
        self.score_ahead(&changes)?;
        let mut checked = CheckResult { similarity: 1.0, rejected: Vec::new(), ranges: Vec::new(), passing_edits };
        let (mut line, mut counted) = (1, 0);
        for Change { range, before, after, failure } in changes {
            let [original, candidate] = [&before, &after].map(|text| excerpt(text, EXCERPT_CHARS));
            let score = match failure {
                Some(_) if checked.rejected.len() >= FAILURES_SCORED => 1.0,
                Some(_) => self.score(original.clone(), candidate.clone())?,
                None => self.score(before, after)?,
            };
            checked.similarity = checked.similarity.min(score);
            let threshold = self.threshold;
            let too_far = || format!("the similarity {score:.3} is under the threshold {threshold}");
            let Some(reason) = failure.or_else(|| (score < threshold).then(too_far)) else { continue };
            let start = self.original.len() - self.original[range.start..].trim_start().len();
            line += self.original[counted..start.max(counted)].matches('\n').count();
            counted = start.max(counted);
            checked.rejected.push(Rejection { line, original, candidate, reason });
            let covered = checked.ranges.last().map_or(0, |last| last.end);
            checked.ranges.push(range.start..range.end.max(covered));
        }
        Ok(checked)
    }

    /// Applies those of `edits` that pass, and returns the text with its similarity. The others go to `rejected`.
    pub fn apply_passing(
        &mut self,
        mut edits: Vec<Edit>,
        rejected: &mut Vec<Rejection>,
    ) -> Result<(String, f64), Error> {
        edit::sort_and_dedup(&mut edits);
        for _ in 0..ROUNDS {
            let text = edit::apply(self.original, &edits);
            let checked = self.check(&text)?;
            if checked.rejected.is_empty() {
                return Ok((text, checked.similarity));
            }
            rejected.extend(checked.rejected);
            // A failure can lie just beside its cause: an edit to the marks around a sentence.
            let count = edits.len();
            let near = |edit: &Edit| edit.range.start.saturating_sub(1)..edit.range.end + 1;
            edits.retain(|edit| !edit::overlaps(&near(edit), &checked.ranges));
            if edits.len() == count {
                break;
            }
        }
        Ok((self.original.into(), 1.0))
    }

    fn compare(&self, candidate: &str) -> Comparison {
        let failure = match &self.source {
            _ if candidate == self.original => return Comparison::default(),
            None => return prose::compare(self.original, candidate),
            Some(Err(cause)) => format!("no change can be checked, because the original {cause}"),
            Some(Ok(original)) => match Source::parse(candidate, self.language) {
                Ok(candidate) => return code::compare(original, &candidate),
                Err(cause) => format!("the rewrite {cause}"),
            },
        };
        let (before, after) = (self.original.into(), candidate.into());
        let whole = Change { range: 0..self.original.len(), before, after, failure: Some(failure) };
        Comparison { changes: vec![whole], passing_edits: Vec::new() }
    }

    /// Scores the changes that passed the exact checks all at once, which can use several cores.
    fn score_ahead(&mut self, changes: &[Change]) -> Result<(), Error> {
        let passed = changes.iter().filter(|change| change.failure.is_none());
        let pairs = passed.map(|change| (change.before.clone(), change.after.clone()));
        let unscored = Vec::from_iter(pairs.filter(|pair| !self.scores.contains_key(pair)).collect::<BTreeSet<_>>());
        let scores = self.model.similarities(&unscored)?;
        self.scores.extend(unscored.into_iter().zip(scores));
        Ok(())
    }

    fn score(&mut self, before: String, after: String) -> Result<f64, Error> {
        let pair = (before, after);
        if let Some(&score) = self.scores.get(&pair) {
            return Ok(score);
        }
        let score = self.model.similarity(&pair.0, &pair.1)?;
        self.scores.insert(pair, score);
        Ok(score)
    }
}
