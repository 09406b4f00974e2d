//! all-MiniLM-L6-v2 on ONNX Runtime. Nothing is loaded before the first comparison.

pub mod files;

use std::collections::HashMap;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{panic, thread};

use itertools::Itertools;
use once_cell::sync::OnceCell;
use ort::environment::Environment;
use ort::session::Session;
use ort::value::Tensor;
use parking_lot::Mutex;
use tokenizers::Tokenizer;

use crate::Error;
pub use files::{DEFAULT_URL, Files, Progress};

/// The word pieces that the model reads at once, besides its two markers.
const WINDOW: usize = 254;
const MAX_THREADS: usize = 4;
/// Fewer word pieces than this take less time than loading a session for them.
const MIN_PIECES_PER_THREAD: usize = 1000;
/// The most embeddings that are kept, at 1.5 KB each. An editor or a repaired rewrite asks for the same texts again.
const CACHED: usize = 8000;
const START: i64 = 101;
const END: i64 = 102;

static RUNTIME_FOLDER: OnceCell<PathBuf> = OnceCell::new();
static RUNTIME: OnceCell<Environment> = OnceCell::new();
static LOADED: Mutex<Option<Arc<Model>>> = Mutex::new(None);

/// Names a folder to search first for the ONNX Runtime library, such as the addon's. Only the first call counts.
pub fn set_runtime_folder(folder: &Path) {
    RUNTIME_FOLDER.get_or_init(|| folder.to_owned());
}

/// The library is never looked up by bare name: Windows would find an old copy of its own.
fn runtime(data_folder: &Path) -> Result<&'static Environment, Error> {
    RUNTIME.get_or_try_init(|| {
        let name = format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}");
        let beside_executable = std::env::current_exe().ok().and_then(|path| Some(path.parent()?.to_owned()));
        let folders = [RUNTIME_FOLDER.get().cloned(), beside_executable, Some(data_folder.join("bin"))];
        let paths: Vec<_> = folders.into_iter().flatten().map(|folder| folder.join(&name)).collect();
        let advice = "Reinstall shadowshield-mcp, or run \"npm run build\" in a checkout";
        let path = paths.iter().find(|path| path.is_file()).ok_or_else(|| {
            let tried: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
            Error::Runtime(format!("the ONNX Runtime library is missing (tried {}). {advice}", tried.join(", ")))
        })?;
        let needs = match std::env::consts::OS {
            "windows" => {
                "It needs the Microsoft Visual C++ Redistributable: https://aka.ms/vs/17/release/vc_redist.x64.exe"
            }
            "macos" => "It needs macOS 13.4 or later",
            _ => advice,
        };
        let failed = |cause: &dyn Display| Error::Runtime(format!("ONNX Runtime did not load: {cause}. {needs}"));
        let builder = ort::init_from(path).map_err(|cause| failed(&cause))?;
        builder.with_telemetry(false).build().map_err(|cause| failed(&cause))
    })
}

/// A text's meaning as a vector of length 1.
#[derive(Clone)]
pub struct Embedding(Arc<[f32]>);

impl Embedding {
    pub fn cosine(&self, other: &Self) -> f32 {
        self.0.iter().zip(other.0.iter()).map(|(a, b)| a * b).sum()
    }
}

pub struct Model {
    cache: Mutex<HashMap<Vec<u32>, Embedding>>,
    tokenizer: Tokenizer,
    session: Mutex<Session>,
    weights: PathBuf,
    runtime: &'static Environment,
}

impl Model {
    /// The model in these files, loaded once for the whole process.
    pub fn shared(files: &Files, data_folder: &Path) -> Result<Arc<Self>, Error> {
        let mut loaded = LOADED.lock();
        if let Some(model) = loaded.as_ref().filter(|model| model.weights == files.weights) {
            return Ok(model.clone());
        }
        let model = Arc::new(Self::load(files, runtime(data_folder)?)?);
        *loaded = Some(model.clone());
        Ok(model)
    }

    fn load(files: &Files, runtime: &'static Environment) -> Result<Self, Error> {
        let mut tokenizer = Tokenizer::from_file(&files.tokenizer).map_err(|e| unusable(&files.tokenizer, &e))?;
        tokenizer.with_padding(None).with_truncation(None).map_err(|e| unusable(&files.tokenizer, &e))?;
        let session = Mutex::new(open_session(runtime, &files.weights)?);
        Ok(Self { cache: Mutex::default(), tokenizer, session, weights: files.weights.clone(), runtime })
    }

    /// The cosine of each pair. Texts that the model cannot tell apart score exactly 1.
    pub fn similarities(&self, pairs: &[[&str; 2]]) -> Result<Vec<f64>, Error> {
        let pieces = pairs.iter().flatten().map(|text| self.pieces(text)).collect::<Result<Vec<_>, _>>()?;
        let differing: Vec<_> = pieces.chunks(2).filter(|pair| pair[0] != pair[1]).flatten().cloned().collect();
        let vectors = self.embed_pieces(&differing)?;
        let mut cosines = vectors.chunks(2).map(|pair| f64::from(pair[0].cosine(&pair[1])).min(1.0));
        Ok(pieces.chunks(2).map(|pair| if pair[0] == pair[1] { 1.0 } else { cosines.next().unwrap_or(0.0) }).collect())
    }

    /// The embedding of each text. One that is longer than the window is read in parts and averaged, not cut off.
    pub fn embed(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Embedding>, Error> {
        self.embed_pieces(&texts.iter().map(|text| self.pieces(text.as_ref())).collect::<Result<Vec<_>, _>>()?)
    }

    fn embed_pieces(&self, texts: &[Vec<u32>]) -> Result<Vec<Embedding>, Error> {
        let (mut known, mut unknown) = (HashMap::new(), Vec::new());
        for text in texts.iter().unique() {
            match self.cache.lock().get(text) {
                Some(vector) => _ = known.insert(text, vector.clone()),
                None => unknown.push(text),
            }
        }
        for (text, vector) in unknown.iter().zip(self.run(&unknown)?) {
            let mut cache = self.cache.lock();
            if cache.len() >= CACHED {
                cache.clear();
            }
            cache.insert(text.to_vec(), vector.clone());
            known.insert(text, vector);
        }
        Ok(texts.iter().map(|text| known[text].clone()).collect())
    }

    /// Extra threads get sessions of their own, which end with the call.
    fn run(&self, texts: &[&Vec<u32>]) -> Result<Vec<Embedding>, Error> {
        let cores = thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
        let threads = (texts.iter().map(|text| text.len()).sum::<usize>() / MIN_PIECES_PER_THREAD).clamp(1, cores);
        let (own, rest) = texts.split_at(texts.len().div_ceil(threads));
        let run_apart = |share: &[&Vec<u32>]| -> Result<Vec<Embedding>, Error> {
            let mut session = open_session(self.runtime, &self.weights)?;
            share.iter().map(|text| embed(&mut session, text)).collect()
        };
        thread::scope(|scope| {
            let others: Vec<_> = rest.chunks(own.len().max(1)).map(|share| scope.spawn(|| run_apart(share))).collect();
            let mut vectors: Vec<_> = own.iter().map(|text| embed(&mut self.session.lock(), text)).try_collect()?;
            for other in others {
                vectors.extend(other.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?);
            }
            Ok(vectors)
        })
    }

    fn pieces(&self, text: &str) -> Result<Vec<u32>, Error> {
        Ok(self.tokenizer.encode_fast(text, false).map_err(failed)?.get_ids().to_vec())
    }
}

/// One thread each: a chunk is too short for ONNX Runtime's own threads to speed it up.
fn open_session(runtime: &Environment, weights: &Path) -> Result<Session, Error> {
    let open =
        || -> ort::Result<Session> { Session::builder(runtime)?.with_intra_threads(1)?.commit_from_file(weights) };
    open().map_err(|cause| unusable(weights, &cause))
}

fn embed(session: &mut Session, pieces: &[u32]) -> Result<Embedding, Error> {
    let (first, rest) = pieces.split_at(pieces.len().min(WINDOW));
    let mut sum = sum_window(session, first)?;
    for window in rest.chunks(WINDOW) {
        sum.iter_mut().zip(sum_window(session, window)?).for_each(|(sum, value)| *sum += value);
    }
    // The floor makes an empty vector score 0 rather than NaN, which no threshold would reject.
    let length = sum.iter().map(|value| value * value).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
    Ok(Embedding(sum.iter().map(|value| (value / length) as f32).collect()))
}

/// The sum of the pieces' vectors, which points where their mean does.
fn sum_window(session: &mut Session, pieces: &[u32]) -> Result<Vec<f64>, Error> {
    let ids: Vec<i64> = [START].into_iter().chain(pieces.iter().map(|&id| id.into())).chain([END]).collect();
    let length = ids.len();
    let row = |values: Vec<i64>| Tensor::from_array(([1, length], values)).map_err(failed);
    let inputs = ort::inputs![
        "input_ids" => row(ids)?,
        "attention_mask" => row(vec![1; length])?,
        "token_type_ids" => row(vec![0; length])?,
    ];
    let outputs = session.run(inputs).map_err(failed)?;
    let (_, states) = outputs[0].try_extract_tensor::<f32>().map_err(failed)?;
    let width = states.len() / length;
    let mut sum = vec![0.0; width];
    for state in states.chunks_exact(width.max(1)) {
        sum.iter_mut().zip(state).for_each(|(sum, &value)| *sum += f64::from(value));
    }
    Ok(sum)
}

fn unusable(path: &Path, cause: &dyn Display) -> Error {
    Error::Model(format!("the model file {} is unusable ({cause}); replace it", path.display()))
}

fn failed(cause: impl Display) -> Error {
    Error::Model(format!("the model failed: {cause}"))
}
