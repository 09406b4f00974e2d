use std::path::{Path, PathBuf};
use std::sync::Arc;

use shadowshield_core::compress::Level;
use shadowshield_core::tokens;

use crate::edit::{self, Edit};
use crate::input::{Input, check_input};
use crate::model::{Model, files};
use crate::verifier::Verifier;
use crate::{Error, Language, Optimized, Options, Progress, Rejection, Settings, Verification, code, endpoint, prose};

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
        let mut verifier = Verifier::new(&input.text, language, &model, threshold);
        let (mut rejected, mut notes) = (Vec::new(), Vec::new());
        let (rewritten, similarity) = match &candidate {
            Some(candidate) => {
                let checked = verifier.check(&candidate.text)?;
                rejected = checked.rejected;
                if rejected.is_empty() {
                    (candidate.text.clone(), checked.similarity)
                } else {
                    let mut edits = checked.passing_edits;
                    edits.retain(|edit| !edit::overlaps(&edit.range, &checked.ranges));
                    verifier.apply_passing(edits, &mut Vec::new())?
                }
            }
            None => {
                let edits = self.propose(&input.text, options.level, &mut verifier, &mut rejected, &mut notes)?;
                verifier.apply_passing(edits, &mut rejected)?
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
        Ok(Optimized { text, language, tokens_before, tokens_after, similarity, accepted, rejected, notes })
    }

    /// The rules' edits, and the endpoint's in their place wherever those pass and are shorter.
    fn propose(
        &self,
        text: &str,
        level: Level,
        verifier: &mut Verifier,
        rejected: &mut Vec<Rejection>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Edit>, Error> {
        let mut edits = match &verifier.source {
            _ if level == Level::Off => Vec::new(),
            None => prose::edits(text, level),
            Some(Ok(source)) => code::edits(source, level),
            Some(Err(cause)) => {
                notes.push(format!("unchanged: the text {cause}"));
                Vec::new()
            }
        };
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
        let checked = Verifier::new(&original, language, &model, threshold).check(&candidate)?;
        let reasons: Vec<_> = checked.rejected.iter().map(|it| format!("line {}: {}", it.line, it.reason)).collect();
        Ok(Verification { accepted: reasons.is_empty(), similarity: checked.similarity, reasons })
    }

    /// The model's cosine for two texts, with no other check.
    pub fn similarity(&self, a: &str, b: &str) -> Result<f64, Error> {
        check_input(a)?;
        check_input(b)?;
        self.model()?.similarity(a, b)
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
