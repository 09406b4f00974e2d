use std::path::{Path, PathBuf};
use std::sync::Arc;

use shadowshield_core::tokens;

use crate::model::{Model, files};
use crate::{Error, Language, Optimized, Progress, Request, Settings, Verdict};

/// The largest input, in bytes.
pub const MAX_BYTES: usize = 2_000_000;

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
    pub fn optimize(&self, text: &str, request: &Request) -> Result<Optimized, Error> {
        let count = tokens::count(text);
        Ok(Optimized {
            text: text.into(),
            language: request.language.unwrap_or(Language::Prose).name(),
            tokens_before: count,
            tokens_after: count,
            similarity: 1.0,
            accepted: request.candidate.is_none(),
            rejected: Vec::new(),
            notes: vec!["there are no rules yet".into()],
        })
    }

    /// Checks a rewrite. The language is guessed when absent.
    pub fn verify(&self, original: &str, candidate: &str, _language: Option<Language>) -> Result<Verdict, Error> {
        let reasons = Vec::from_iter((original != candidate).then(|| "the texts differ".into()));
        Ok(Verdict { accepted: reasons.is_empty(), similarity: self.similarity(original, candidate)?, reasons })
    }

    /// The model's cosine for two texts, with no other check.
    pub fn similarity(&self, a: &str, b: &str) -> Result<f64, Error> {
        self.model()?.similarity(a, b)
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
    let result = optimizer.has_model().then(|| optimizer.optimize(text, &Request::default()))?.ok()?;
    (result.tokens_after < result.tokens_before).then_some(result.text)
}
