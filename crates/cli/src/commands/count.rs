use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use serde::Serialize;
use shadowshield_core::tokens;
use shadowshield_engine::MAX_MESSAGE_BYTES;
use shadowshield_ledger::grouped;

use crate::input::read_text;

const OVER_BUDGET: u8 = 1;
const UNREADABLE: u8 = 2;

#[derive(clap::Args)]
pub struct Args {
    /// Text files; - is stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The most tokens that each file may have; exit 1 if one has more
    #[arg(long, value_name = "N")]
    max: Option<u64>,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Counts {
    files: Vec<Counted>,
    total: u64,
    max: Option<u64>,
    errors: Vec<String>,
}

#[derive(Serialize)]
struct Counted {
    path: String,
    tokens: u64,
    over: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut counts = Counts { files: Vec::new(), total: 0, max: args.max, errors: Vec::new() };
    for path in &args.files {
        match count(path) {
            Ok(tokens) => {
                let over = args.max.is_some_and(|max| tokens > max);
                counts.files.push(Counted { path: path.display().to_string(), tokens, over });
                counts.total += tokens;
            }
            Err(error) => counts.errors.push(format!("{error:#}")),
        }
    }

    let text = if args.json { serde_json::to_string_pretty(&counts)? + "\n" } else { listing(&counts) };
    match io::stdout().write_all(text.as_bytes()) {
        // A reader that stops early must not turn a broken budget into a success.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        written => written?,
    }
    Ok(ExitCode::from(complain(&counts)))
}

/// CRLF counts as LF, so that a budget holds on a Windows checkout too.
fn count(path: &Path) -> anyhow::Result<u64> {
    let text = read_text(Some(path), MAX_MESSAGE_BYTES)?;
    ensure!(!text.contains('\0'), "{} is binary, or text in another encoding than UTF-8", path.display());
    Ok(tokens::count(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n")) as u64)
}

fn listing(counts: &Counts) -> String {
    let width = grouped(counts.total).len();
    let files = counts.files.iter().map(|file| (file.tokens, file.path.as_str()));
    let total = (counts.files.len() > 1).then_some((counts.total, "total"));
    files.chain(total).map(|(tokens, name)| format!("{:>width$}  {name}\n", grouped(tokens))).collect()
}

/// Names each fault on stderr, and returns the exit code.
fn complain(counts: &Counts) -> u8 {
    let mut code = 0;
    for (file, max) in counts.files.iter().filter(|file| file.over).filter_map(|file| Some((file, counts.max?))) {
        let (tokens, excess, max) = (grouped(file.tokens), grouped(file.tokens - max), grouped(max));
        eprintln!("shadowshield: {} has {tokens} tokens, {excess} over the budget of {max}", file.path);
        code = OVER_BUDGET;
    }
    for error in &counts.errors {
        eprintln!("shadowshield: {error}");
        code = UNREADABLE;
    }
    code
}
