//! Puts a rewrite through both checks.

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
    /// Without it, only changes that leave the words as they are can pass.
    model: Option<&'a Model>,
    threshold: f64,
}

pub struct CheckResult {
    /// The lowest score of any changed chunk.
    pub similarity: f64,
    pub rejected: Vec<Rejection>,
    /// Where the rejected changes are in the original, in order.
    pub ranges: Vec<Range<usize>>,
    pub passing_edits: Vec<Edit>,
}

impl CheckResult {
    /// Whether most of an original of `bytes` was rewritten beyond what the checks know, and not just a sentence or two.
    pub fn is_bold(&self, bytes: usize) -> bool {
        let sentences: usize = self.rejected.iter().map(|it| it.original.split_inclusive(". ").count().max(1)).sum();
        sentences > 1 && self.ranges.iter().map(Range::len).sum::<usize>() * 2 > bytes
    }
}

impl<'a> Verifier<'a> {
    pub fn new(original: &'a str, language: Language, model: Option<&'a Model>, threshold: f64) -> Self {
        let source = (language != Language::Prose).then(|| Source::parse(original, language));
        Self { original, language, source, model, threshold }
    }

    pub fn check(&self, candidate: &str) -> Result<CheckResult, Error> {
        let Comparison { changes, passing_edits } = self.compare(candidate);
        let scores = self.score(&changes)?;
        let mut checked = CheckResult { similarity: 1.0, rejected: Vec::new(), ranges: Vec::new(), passing_edits };
        let mut line_of = edit::line_counter(self.original);
        for (Change { range, before, after, failure }, score) in changes.into_iter().zip(scores) {
            let [original, candidate] = [&before, &after].map(|text| excerpt(text, EXCERPT_CHARS));
            checked.similarity = checked.similarity.min(score);
            let threshold = self.threshold;
            let too_far = || format!("the similarity {score:.3} is under the threshold {threshold}");
            let Some(reason) = failure.or_else(|| (score < threshold).then(too_far)) else { continue };
            let start = self.original.len() - self.original[range.start..].trim_start().len();
            checked.rejected.push(Rejection { line: line_of(start), original, candidate, reason });
            let covered = checked.ranges.last().map_or(0, |last| last.end);
            checked.ranges.push(range.start..range.end.max(covered));
        }
        Ok(checked)
    }

    /// Those of `edits` that pass together, in order, and their similarity. The others go to `rejected`.
    pub fn keep_passing(&self, mut edits: Vec<Edit>, rejected: &mut Vec<Rejection>) -> Result<(Vec<Edit>, f64), Error> {
        edit::sort_and_dedup(&mut edits);
        for _ in 0..ROUNDS {
            let text = edit::apply(self.original, &edits);
            let checked = self.check(&text)?;
            if checked.rejected.is_empty() {
                return Ok((edits, checked.similarity));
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
        Ok((Vec::new(), 1.0))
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

    /// The cosine of each change. They go to the model all at once, which can use several cores.
    fn score(&self, changes: &[Change]) -> Result<Vec<f64>, Error> {
        let Some(model) = self.model else { return Ok(vec![f64::NEG_INFINITY; changes.len()]) };
        let mut failures = 0;
        let texts = changes.iter().map(|change| {
            failures += usize::from(change.failure.is_some());
            [&change.before, &change.after].map(|text| match change.failure {
                Some(_) if failures > FAILURES_SCORED => String::new(),
                Some(_) => excerpt(text, EXCERPT_CHARS),
                None => text.clone(),
            })
        });
        let texts: Vec<_> = texts.collect();
        model.similarities(&texts.iter().map(|[before, after]| [before.as_str(), after]).collect::<Vec<_>>())
    }
}
