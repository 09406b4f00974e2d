//! The output of a command that `run` has started.

use std::path::Path;

use jiff::Timestamp;
use shadowshield_core::json::Value;
use shadowshield_engine::{Call, Cap, Engine, Origin, Overrides, Profile, Reader, Shortened, Text};

/// The client's name in the ledger, for what is asked for on the command line.
pub const COMMAND_LINE: &str = "command line";

/// The shortened `output` of the command `words`, with a marker that names `way_back`. `None` if it stays as it is.
pub fn shorten(
    engine: &Engine,
    words: &[String],
    output: &str,
    overrides: Overrides,
    way_back: &'static str,
    now: Timestamp,
) -> Option<String> {
    let program = Path::new(words.first()?).file_name()?.to_string_lossy();
    let call = Call {
        arguments: Value::object([("command", Value::Array(words.iter().map(|word| word.as_str().into()).collect()))]),
        profile: Profile { reader: Reader::Pipe, cap: Cap::NONE, way_back, ..Profile::of("") },
        is_shell: true,
        overrides,
        ..Call::new(Origin::new(COMMAND_LINE, "run", &program))
    };
    engine.process(call, &Text::new([output]), now).replacement().map(Shortened::joined)
}
