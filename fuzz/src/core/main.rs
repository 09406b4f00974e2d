//! The core crate's parsers and encoders. `FUZZ_TARGET` names one; without it, each input goes through all.
//!
//! An input is a text and then one byte that picks the options, so any captured result is a seed.

#![no_main]

mod data;
mod growth;
#[path = "../mutate.rs"]
mod mutate;
mod pieces;
mod texts;

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use shadowshield_core::compress::{Format, Kind, Level, Options, Rewrite, compress};
use shadowshield_core::marker;

type Check = fn(&str, u8);

const TARGETS: &[(&str, Check)] = &[
    ("parse", data::parse),
    ("json", data::shorten),
    ("python", data::python),
    ("slim", data::slim),
    ("log", texts::log),
    ("listing", texts::listing),
    ("html", texts::html),
    ("snapshot", texts::snapshot),
    ("budget", pieces::budget),
    ("delta", pieces::delta),
    ("tokens", pieces::count),
    ("marker", pieces::markers),
    ("growth", growth::check),
];

static CHOSEN: LazyLock<Vec<Check>> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_TARGET").ok();
    let chosen = TARGETS.iter().filter(|(name, _)| wanted.as_ref().is_none_or(|wanted| wanted == name));
    let checks: Vec<_> = chosen.map(|(_, check)| *check).collect();
    assert!(!checks.is_empty(), "FUZZ_TARGET is not in the list in fuzz/src/core/main.rs");
    checks
});

fuzz_target!(|input: &[u8]| {
    if let Some((&choice, text)) = input.split_last() {
        let text = String::from_utf8_lossy(text);
        CHOSEN.iter().for_each(|check| check(&text, choice));
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate::input(data, size, max_size, seed) });

fn options(choice: u8) -> Options<'static> {
    static KEYS: LazyLock<[String; 2]> = LazyLock::new(|| ["name".into(), "id".into()]);
    let choice = usize::from(choice);
    Options {
        level: [Level::Lossless, Level::Balanced, Level::Aggressive][choice % 3],
        format: [Format::Compact, Format::Json, Format::Minified][choice / 3 % 3],
        explicit: choice / 9 % 2 == 1,
        keep: if choice / 18 == 12 { &*KEYS } else { &[] },
        drop: if choice / 18 == 13 { &*KEYS } else { &[] },
        cut_chars: [1000, 40][choice / 18 % 2],
        cut_from_records: 2,
        ..Options::default()
    }
}

/// Compresses, and checks what holds for every kind.
fn rewrite(text: &str, kinds: &[Kind], options: &Options) -> Option<Rewrite> {
    let rewrite = compress(text, &Options { kinds, ..*options })?;
    assert_one_line(&rewrite.notes, options);
    assert!(!rewrite.only_minified || rewrite.notes.is_empty());
    Some(rewrite)
}

fn assert_one_line(notes: &[String], options: &Options) {
    let line = marker::line(notes, marker::EXPAND_TOOL, options.handle);
    assert!(!line.contains(|sign: char| sign.is_control() || matches!(sign, '\u{2028}' | '\u{2029}')), "{line:?}");
    assert!(line.len() < 3000 && marker::ends(&line), "{line}");
    assert_eq!(marker::handles_in(&line).collect::<Vec<_>>(), [options.handle], "{line}");
}
