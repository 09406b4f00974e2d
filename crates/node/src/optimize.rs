//! The optimiser's promises. Their work runs on Node's thread pool.

use std::path::Path;

use napi::Env;
use napi::bindgen_prelude::{AsyncTask, Unknown};
use napi_derive::napi;
use serde::Deserialize;
use shadowshield_engine::{Engine, Timestamp};
use shadowshield_optimize::{self as optimizer, Language, Optimizer, Options};

use crate::error::{BAD_SETTINGS, DATA_FOLDER, Error, INVALID_ARGUMENT, Result, coded};
use crate::host;
use crate::job::Job;

const NO_MODEL: &str = "SHADOWSHIELD_NO_MODEL";
const NO_RUNTIME: &str = "SHADOWSHIELD_NO_RUNTIME";

/// Tells the addon which folder it is in, because ONNX Runtime lies beside it. Nothing is loaded yet.
#[napi(catch_unwind, skip_typescript)]
pub fn set_native_folder(folder: String) {
    optimizer::set_runtime_folder(Path::new(&folder));
}

#[napi(object)]
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OptimizeOptions {
    /// `lossless` changes only layout; `aggressive` also removes comments from code. The default is `balanced`.
    #[napi(ts_type = "Level")]
    pub level: Option<String>,
    /// `prose`, `javascript`, `typescript`, `tsx`, `python`, `rust` or `go`; any other is left unchanged. It is guessed
    /// when absent.
    pub language: Option<String>,
    /// A rewrite to check in place of the rules' own. The sentences of it that pass are used, unless most fail.
    pub candidate: Option<String>,
    /// The lowest cosine that a changed chunk may have, from 0 to 1. The default comes from the settings.
    pub threshold: Option<f64>,
}

#[napi(object)]
pub struct Optimized {
    /// The shorter text, or the original if nothing was gained. Every change in it is verified.
    pub text: String,
    /// What the text was taken for.
    pub language: String,
    pub tokens_before: i64,
    pub tokens_after: i64,
    /// What the candidate has, if there was one.
    pub candidate_tokens: Option<i64>,
    /// The cosine of the lowest changed chunk; 1 if no word changed.
    pub similarity: f64,
    /// False if there was a candidate and any part of it was rejected.
    pub accepted: bool,
    /// The changes that were left out.
    pub rejected: Vec<Rejection>,
    /// Of a rejected rewrite of prose: the original's sentences whose demand is gone.
    pub missing: Vec<String>,
    /// The sentences that are still there but may ask for something else.
    pub changed: Vec<ChangedStatement>,
    /// The rewrite's sentences that say something new.
    pub added: Vec<String>,
    /// Why the text is unchanged, or why the endpoint was not used.
    pub notes: Vec<String>,
}

/// A change that failed a check.
#[napi(object)]
pub struct Rejection {
    /// The line in the original, from 1.
    pub line: i64,
    /// The start of the chunk as it was.
    pub original: String,
    /// The start of the chunk as it would have been.
    pub candidate: String,
    pub reason: String,
}

/// A sentence of a rewrite that may ask for something else than its original did.
#[napi(object)]
pub struct ChangedStatement {
    /// The line in the original, from 1.
    pub line: i64,
    pub original: String,
    pub candidate: String,
    /// The first of the differences.
    #[napi(ts_type = "'negation' | 'number' | 'name' | 'condition' | 'strength' | 'order' | 'wording'")]
    pub kind: String,
    /// All the differences, in words.
    pub reason: String,
}

impl From<optimizer::ChangedStatement> for ChangedStatement {
    fn from(
        optimizer::ChangedStatement { line, original, candidate, kind, reason }: optimizer::ChangedStatement,
    ) -> Self {
        Self { line: line as i64, original, candidate, kind: kind.name().into(), reason }
    }
}

/// Removes redundancy from a prompt or source file of up to 2 MB. The first use downloads the model.
#[napi(catch_unwind, ts_args_type = "text: string, options?: OptimizeOptions", ts_return_type = "Promise<Optimized>")]
pub fn optimize(env: &Env, text: Unknown, options: Option<Unknown>) -> AsyncTask<Job<Optimized>> {
    Job::start(|| {
        let text = host::exact_string("text", text)?;
        let OptimizeOptions { level, language, candidate, threshold } = host::options(env, options)?;
        let level = level.as_deref().map_or(Ok(Default::default()), str::parse).map_err(coded(INVALID_ARGUMENT))?;
        let (engine, origin) = (host::engine(env)?, host::origin("optimize"));
        Ok(move || {
            let language = language.as_deref().map(Language::named);
            let options = Options { language, level, candidate: candidate.as_deref() };
            let result = open(&engine, threshold)?.optimize(&text, &options).map_err(with_code)?;
            engine.record_rewrite(&result, &origin, Timestamp::now());
            let rejection = |optimizer::Rejection { line, original, candidate, reason }| Rejection {
                line: line as i64,
                original,
                candidate,
                reason,
            };
            Ok(Optimized {
                text: result.text,
                language: result.language.into(),
                tokens_before: result.tokens_before as i64,
                tokens_after: result.tokens_after as i64,
                similarity: result.similarity,
                accepted: result.accepted,
                rejected: result.rejected.into_iter().map(rejection).collect(),
                candidate_tokens: result.candidate_tokens.map(|tokens| tokens as i64),
                missing: result.review.missing,
                changed: result.review.changed.into_iter().map(Into::into).collect(),
                added: result.review.added,
                notes: result.notes,
            })
        })
    })
}

#[napi(object)]
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VerifyOptions {
    /// As for `optimize`. It is guessed from the original when absent.
    pub language: Option<String>,
    /// The lowest cosine that a changed chunk may have, from 0 to 1. The default comes from the settings.
    pub threshold: Option<f64>,
}

#[napi(object)]
pub struct Verdict {
    /// Every change passed both the exact checks and the model.
    pub accepted: bool,
    /// The cosine of the lowest changed chunk; 1 if no word changed.
    pub similarity: f64,
    /// One for each rejected change.
    pub reasons: Vec<String>,
    /// Of a rejected rewrite of prose: the original's sentences whose demand is gone.
    pub missing: Vec<String>,
    /// The sentences that are still there but may ask for something else.
    pub changed: Vec<ChangedStatement>,
    /// The rewrite's sentences that say something new.
    pub added: Vec<String>,
}

/// Checks that `candidate` says and does what `original` did. A difference that is not known to be harmless is refused.
#[napi(
    catch_unwind,
    ts_args_type = "original: string, candidate: string, options?: VerifyOptions",
    ts_return_type = "Promise<Verdict>"
)]
pub fn verify(env: &Env, original: Unknown, candidate: Unknown, options: Option<Unknown>) -> AsyncTask<Job<Verdict>> {
    Job::start(|| {
        let (original, candidate) = (host::string("original", original)?, host::string("candidate", candidate)?);
        let VerifyOptions { language, threshold } = host::options(env, options)?;
        let engine = host::engine(env)?;
        Ok(move || {
            let language = language.as_deref().map(Language::named);
            let optimizer::Verification { accepted, similarity, reasons, review } =
                open(&engine, threshold)?.verify(&original, &candidate, language).map_err(with_code)?;
            let changed = review.changed.into_iter().map(Into::into).collect();
            Ok(Verdict { accepted, similarity, reasons, missing: review.missing, changed, added: review.added })
        })
    })
}

/// The all-MiniLM-L6-v2 cosine of two texts. It hardly notices a dropped "not": use `verify` to compare meaning.
#[napi(catch_unwind, ts_args_type = "a: string, b: string", ts_return_type = "Promise<number>")]
pub fn similarity(env: &Env, a: Unknown, b: Unknown) -> AsyncTask<Job<f64>> {
    Job::start(|| {
        let (a, b, engine) = (host::string("a", a)?, host::string("b", b)?, host::engine(env)?);
        Ok(move || open(&engine, None)?.similarity(&a, &b).map_err(with_code))
    })
}

fn open(engine: &Engine, threshold: Option<f64>) -> Result<Optimizer> {
    let mut settings = engine.settings().map_err(coded(BAD_SETTINGS))?.optimize.clone();
    settings.threshold = threshold.unwrap_or(settings.threshold);
    let optimizer = Optimizer::new(&settings, engine.home().path());
    // The download would otherwise make the data folder without its dashboard.
    if !optimizer.has_model() {
        engine.home().ensure().map_err(coded(DATA_FOLDER))?;
    }
    Ok(optimizer)
}

fn with_code(error: optimizer::Error) -> Error {
    let code = match error {
        optimizer::Error::TooLarge | optimizer::Error::Binary | optimizer::Error::Invalid(_) => INVALID_ARGUMENT,
        optimizer::Error::Model(_) => NO_MODEL,
        optimizer::Error::Runtime(_) => NO_RUNTIME,
    };
    Error::new(code, error)
}
