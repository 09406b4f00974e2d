use std::io::{self, Write};
use std::path::PathBuf;

use shadowshield_core::compress::{Format, Level};
use shadowshield_engine::{MAX_MESSAGE_BYTES, Origin, Request, Timestamp, expand_command};

use super::{COMMAND_LINE, with_engine};
use crate::input;

#[derive(clap::Args)]
pub struct Args {
    /// [default: standard input]
    file: Option<PathBuf>,
    /// off, lossless, balanced or aggressive [default: from the settings]
    #[arg(long)]
    level: Option<Level>,
    /// How JSON is written: compact, json or minified [default: from the settings]
    #[arg(long)]
    format: Option<Format>,
    /// Keep only these keys of JSON records
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    keep: Option<Vec<String>>,
    /// Leave these JSON keys out
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    drop: Option<Vec<String>>,
    /// Cut the result to this many tokens
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    /// Print {text, tokensBefore, tokensAfter, handle, marker}
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { file, level, format, keep, drop, max_tokens, json } = args;
    let original = input::read_text(file.as_deref(), MAX_MESSAGE_BYTES)?;
    let request = Request { level, format, keep, drop, max_tokens, for_model: false, way_back: Some(expand_command()) };
    with_engine(|engine| {
        let origin = Origin::new(COMMAND_LINE, "shadowshield", "compress");
        let short = engine.compress(&original, request, &origin, Timestamp::now())?;
        let mut stdout = io::stdout().lock();
        if json {
            writeln!(stdout, "{}", serde_json::to_string(&short)?)?;
        } else {
            // Text that is unchanged keeps its bytes.
            let end = if short.text == original || short.text.ends_with('\n') { "" } else { "\n" };
            write!(stdout, "{}{end}", short.text)?;
            stdout.flush()?;
            short.marker.inspect(|marker| eprintln!("{marker}"));
        }
        Ok(())
    })
}
