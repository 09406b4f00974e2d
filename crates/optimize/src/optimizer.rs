use std::path::{Path, PathBuf};
use std::sync::Arc;

use shadowshield_core::compress::Level;
use shadowshield_core::tokens;

use crate::edit::{self, Edit};
use crate::input::{Input, check_input};
use crate::model::{Model, files};
use crate::verifier::Verifier;
use crate::{
    Error, Language, Optimized, Options, Progress, Rejection, Review, Settings, Suggestion, Verification, code,
    endpoint, prose, suggestion,
};

/// Rewrites and verifies texts. It is cheap to make: the model loads on first use, once for the process, and is
/// downloaded then if it is missing. All methods block.
#[derive(Clone, Debug)]
pub struct Optimizer {
    settings: Settings,
    data_folder: PathBuf,
}

impl Optimizer {
    pub fn new(settings: &Settings, data_folder: &Path) -> Self {
        Self { settings: settings.clone(), data_folder: data_folder.to_owned() }
    }

    /// Shortens `text`. A change that fails a check is left out and reported.
    pub fn optimize(&self, text: &str, options: &Options) -> Result<Optimized, Error> {
        let input = Input::new(text)?;
        let candidate = options.candidate.map(Input::new).transpose()?;
        let language = options.language.unwrap_or_else(|| code::guess(&input.text));
        let (threshold, model) = (self.threshold()?, self.model()?);
        let verifier = Verifier::new(&input.text, language, Some(&model), threshold);
        let (mut rejected, mut notes, mut review) = (Vec::new(), Vec::new(), Review::default());
        let apply = |(edits, similarity): (Vec<Edit>, f64)| (edit::apply(&input.text, &edits), similarity);
        let (rewritten, similarity) = match &candidate {
            Some(candidate) => {
                let mut checked = verifier.check(&candidate.text)?;
                // The odd sentence of a bold rewrite that passes was not written to stand among the original's.
                let is_usable = !checked.is_bold(input.text.len());
                rejected = checked.rejected;
                if rejected.is_empty() {
                    (candidate.text.clone(), checked.similarity)
                } else {
                    review = review_of(&input.text, &candidate.text, language, &model, &mut notes)?;
                    checked.passing_edits.retain(|edit| is_usable && !edit::overlaps(&edit.range, &checked.ranges));
                    apply(verifier.keep_passing(checked.passing_edits, &mut Vec::new())?)
                }
            }
            None => {
                let edits = self.propose(&input.text, options.level, &verifier, &mut rejected, &mut notes)?;
                apply(verifier.keep_passing(edits, &mut rejected)?)
            }
        };
        rejected.sort_by_key(|rejection| rejection.line);
        rejected.dedup();
        let rewritten = input.restore(rewritten);
        let (tokens_before, tokens_after) = (tokens::count(text), tokens::count(&rewritten));
        let accepted = candidate.is_none() || rejected.is_empty();
        let pays = tokens_after < tokens_before;
        if !pays && notes.is_empty() && rejected.is_empty() {
            notes.push("unchanged: nothing that may be changed saves a token".into());
        }
        let (text, tokens_after, similarity) =
            if pays { (rewritten, tokens_after, similarity) } else { (text.into(), tokens_before, 1.0) };
        let language = language.name();
        let candidate_tokens = options.candidate.map(tokens::count);
        Ok(Optimized {
            text,
            language,
            tokens_before,
            tokens_after,
            candidate_tokens,
            similarity,
            accepted,
            approved: false,
            rejected,
            review,
            notes,
        })
    }

    /// The rules' verified edits, for an editor. It never downloads: without the model it offers only changes of layout.
    pub fn suggest(&self, text: &str, language: Language, level: Level) -> Result<Vec<Suggestion>, Error> {
        let input = Input::new(text)?;
        let model = self.has_model().then(|| self.model()).transpose()?;
        let verifier = Verifier::new(&input.text, language, model.as_deref(), self.threshold()?);
        let (edits, _) = verifier.keep_passing(rule_edits(&input.text, level, &verifier), &mut Vec::new())?;
        Ok(input.restore_suggestions(suggestion::group(&input.text, language, &edits)))
    }

    /// The rules' edits, and the endpoint's in their place wherever those pass and are shorter.
    fn propose(
        &self,
        text: &str,
        level: Level,
        verifier: &Verifier,
        rejected: &mut Vec<Rejection>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Edit>, Error> {
        let mut edits = rule_edits(text, level, verifier);
        if let Some(Err(cause)) = &verifier.source {
            notes.push(format!("unchanged: the text {cause}"));
        }
        let wanted = verifier.source.is_none() && level >= Level::Balanced && !text.trim().is_empty();
        let Some(endpoint) = self.settings.endpoint.as_ref().filter(|_| wanted) else { return Ok(edits) };
        let (proposal, failure) = endpoint::rewrite(endpoint, text);
        notes.extend(failure.map(|cause| format!("the endpoint failed, so the rules were used: {cause}")));
        let mut checked = verifier.check(&proposal)?;
        rejected.append(&mut checked.rejected);
        edit::sort_and_dedup(&mut edits);
        let saved = |edit: &Edit| edit.range.len() as isize - edit.text.len() as isize;
        checked.passing_edits.retain(|bold| {
            let rivals = &edits[edits.partition_point(|edit| edit.range.end <= bold.range.start)..];
            let rivals = rivals.iter().take_while(|edit| edit.range.start < bold.range.end);
            !edit::overlaps(&bold.range, &checked.ranges) && saved(bold) > rivals.map(saved).sum()
        });
        let taken: Vec<_> = checked.passing_edits.iter().map(|bold| bold.range.clone()).collect();
        edits.retain(|edit| !edit::overlaps(&edit.range, &taken));
        edits.append(&mut checked.passing_edits);
        Ok(edits)
    }

    /// Checks a rewrite. The language is guessed when absent.
    pub fn verify(&self, original: &str, candidate: &str, language: Option<Language>) -> Result<Verification, Error> {
        let (original, candidate) = (Input::new(original)?.text, Input::new(candidate)?.text);
        let language = language.unwrap_or_else(|| code::guess(&original));
        let (threshold, model) = (self.threshold()?, self.model()?);
        let checked = Verifier::new(&original, language, Some(&model), threshold).check(&candidate)?;
        let mut reasons: Vec<_> =
            checked.rejected.iter().map(|it| format!("line {}: {}", it.line, it.reason)).collect();
        let accepted = reasons.is_empty();
        let review = if accepted {
            Review::default()
        } else {
            review_of(&original, &candidate, language, &model, &mut reasons)?
        };
        Ok(Verification { accepted, similarity: checked.similarity, reasons, review })
    }

    /// The model's cosine for two texts, with no other check.
    pub fn similarity(&self, a: &str, b: &str) -> Result<f64, Error> {
        check_input(a)?;
        check_input(b)?;
        Ok(self.model()?.similarities(&[[a, b]])?[0])
    }

    fn threshold(&self) -> Result<f64, Error> {
        match self.settings.threshold {
            threshold @ 0.0..=1.0 => Ok(threshold),
            other => Err(Error::Invalid(format!("the threshold must be from 0 to 1, not {other}"))),
        }
    }

    /// Whether the model's files are on disk.
    pub fn has_model(&self) -> bool {
        files::find(&self.model_folder()).is_some()
    }

    /// Downloads the model unless it is there and intact, and returns its folder.
    pub fn fetch_model(&self, mut progress: impl FnMut(Progress)) -> Result<PathBuf, Error> {
        let folder = self.model_folder();
        files::fetch(&self.settings, &folder, &mut progress)?;
        Ok(folder)
    }

    fn model_folder(&self) -> PathBuf {
        files::folder(&self.settings, &self.data_folder)
    }

    fn model(&self) -> Result<Arc<Model>, Error> {
        let folder = self.model_folder();
        let files = files::find(&folder).map_or_else(|| files::fetch(&self.settings, &folder, &mut |_| {}), Ok)?;
        Model::shared(&files, &self.data_folder)
    }
}

fn rule_edits(text: &str, level: Level, verifier: &Verifier) -> Vec<Edit> {
    match &verifier.source {
        None if level != Level::Off => prose::edits(text, level),
        Some(Ok(source)) if level != Level::Off => code::edits(source, level),
        _ => Vec::new(),
    }
}

/// The review of a rejected rewrite of prose. If there can be none, `notes` says so.
fn review_of(
    original: &str,
    candidate: &str,
    language: Language,
    model: &Model,
    notes: &mut Vec<String>,
) -> Result<Review, Error> {
    if language != Language::Prose {
        return Ok(Review::default());
    }
    Ok(prose::review(original, candidate, model)?.unwrap_or_else(|| {
        let (sentences, words) = (prose::MAX_STATEMENTS, prose::MAX_WORDS);
        notes.push(format!(
            "not reviewed: over {sentences} sentences differ, or one has over {words} words; take a part at a time"
        ));
        Review::default()
    }))
}

/// A prompt rewritten by the rules alone and verified. `None` if nothing changed or the model is not on disk.
pub fn shorten_prompt(text: &str, settings: &Settings, data_folder: &Path) -> Option<String> {
    let optimizer = Optimizer::new(&Settings { endpoint: None, ..settings.clone() }, data_folder);
    // Source code in a prompt may be there to be edited by exact match.
    if !optimizer.has_model() || check_input(text).is_err() || code::guess(text) != Language::Prose {
        return None;
    }
    let result = optimizer.optimize(text, &Options { language: Some(Language::Prose), ..Options::default() });
    let result = result.inspect_err(|cause| eprintln!("shadowshield: a prompt was not optimised: {cause}")).ok()?;
    (result.tokens_after < result.tokens_before).then_some(result.text)
}
