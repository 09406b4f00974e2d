//! The optimiser with the real model, which is downloaded once into the checkout's `.cache/`.

mod code;
mod generated;
mod model;
mod project;
mod prose;
mod review;

use std::path::Path;

use shadowshield_core::compress::Level;
use shadowshield_optimize::{Language, Optimized, Optimizer, Options, Settings, set_runtime_folder};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn optimizer_with(settings: &Settings) -> Optimizer {
    set_runtime_folder(&Path::new(ROOT).join("native"));
    Optimizer::new(settings, &Path::new(ROOT).join(".cache"))
}

fn optimizer() -> Optimizer {
    optimizer_with(&Settings::default())
}

fn optimize(text: &str, language: Language, level: Level) -> Optimized {
    optimizer().optimize(text, &Options { language: Some(language), level, candidate: None }).unwrap()
}

/// The lines of a case file, without its comments.
fn cases(file: &str) -> impl Iterator<Item = &str> {
    file.lines().skip_while(|line| line.starts_with("# "))
}
