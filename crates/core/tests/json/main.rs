//! JSON compression and the budget, through the crate's public functions.

mod budget;
mod decoder;
mod forms;
mod inputs;
mod properties;
mod rules;
mod samples;

use shadowshield_core::compress::{Kind, Level, Options, Rewrite, compress};

fn at(level: Level) -> Options<'static> {
    Options { level, kinds: &[Kind::Json], ..Options::default() }
}

fn balanced() -> Options<'static> {
    at(Level::Balanced)
}

/// As someone asks for it, so that small inputs are rewritten too.
fn explicit(level: Level) -> Options<'static> {
    Options { explicit: true, ..at(level) }
}

fn pretty(value: &serde_json::Value) -> String {
    serde_json::to_string_pretty(value).unwrap()
}

fn shorten(value: &serde_json::Value, options: &Options) -> Rewrite {
    compress(&pretty(value), options).expect("indented JSON always shrinks")
}

/// What a reader makes of the short form.
fn read_back(rewrite: &Rewrite) -> serde_json::Value {
    let json = if rewrite.only_minified { rewrite.text.clone() } else { decoder::decode(&rewrite.text).to_string() };
    serde_json::from_str(&json).unwrap()
}
