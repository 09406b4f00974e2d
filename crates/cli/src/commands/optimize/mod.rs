mod files;
mod project;

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use serde::Serialize;
use shadowshield_core::compress::Level;
use shadowshield_engine::{Home, Origin, Settings, Timestamp};
use shadowshield_ledger::{Event, Ledger, Mechanism, grouped};
use shadowshield_optimize::{Language, Optimized, Optimizer, Options, diff};

const REJECTED: u8 = 1;
const FAILED: u8 = 2;
const STDIO: &str = "-";

#[derive(clap::Args)]
pub struct Args {
    /// Prompts or source files; - is stdin. Without any: this project's CLAUDE.md, AGENTS.md and rule files
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where the result goes, in place of NAME.optimized.EXT; - is stdout
    #[arg(long, value_name = "FILE", conflicts_with = "write")]
    out: Option<PathBuf>,
    /// Replace each file, after a backup
    #[arg(long)]
    write: bool,
    /// Check this rewrite in place of the rules' own; exit 1 if any of it is rejected
    #[arg(long, value_name = "FILE")]
    candidate: Option<PathBuf>,
    /// lossless (layout only), balanced, or aggressive (also comments and bold)
    #[arg(long, value_name = "L", default_value = "balanced")]
    level: Level,
    /// prose, javascript, typescript, tsx, python, rust or go, where the file's name does not say
    #[arg(long, value_name = "NAME")]
    language: Option<Language>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Report {
    files: Vec<FileReport>,
    errors: Vec<String>,
}

#[derive(Serialize)]
struct FileReport {
    path: String,
    /// Where the result was written, if it was.
    output: Option<String>,
    backup: Option<String>,
    #[serde(flatten)]
    result: Optimized,
    diff: String,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut report = Report::default();
    if let Err(error) = optimize_all(&args, &mut report) {
        report.errors.push(format!("{error:#}"));
    }
    let printed = print(&args, &report);
    report.errors.iter().for_each(|error| eprintln!("shadowshield: {error}"));
    // A reader that stops early must not turn a rejection into a success.
    printed.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })?;
    let rejected = report.files.iter().any(|file| !file.result.accepted);
    Ok(ExitCode::from(if report.errors.is_empty() { u8::from(rejected) * REJECTED } else { FAILED }))
}

fn optimize_all(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    ensure!(args.files.len() == 1 || args.out.is_none(), "--out needs exactly one FILE");
    ensure!(args.files.len() == 1 || args.candidate.is_none(), "--candidate needs exactly one FILE");
    ensure!(!args.write || !args.files.iter().any(|path| path == STDIO), "--write needs a file, not stdin");
    let paths = if args.files.is_empty() { project::instruction_files() } else { args.files.clone() };
    ensure!(!paths.is_empty(), "there is no CLAUDE.md, AGENTS.md or rule file in this folder; name a FILE");

    // Everything is read first, so that bad input is refused before any download.
    let candidate = args.candidate.as_deref().map(files::read).transpose()?;
    let mut inputs = Vec::new();
    for path in &paths {
        match files::read(path) {
            Ok(text) => inputs.push((path, text)),
            Err(error) => report.errors.push(format!("{error:#}")),
        }
    }
    if inputs.is_empty() {
        return Ok(());
    }
    let home = Home::locate()?;
    home.ensure().with_context(|| format!("cannot create {}", home.path().display()))?;
    let optimizer = Optimizer::new(&Settings::load(&home)?.optimize, home.path());
    download_model(&optimizer)?;

    for (path, text) in inputs {
        let named = if args.files.is_empty() { Some(Language::Prose) } else { Language::of_file(path) };
        let options = Options { language: args.language.or(named), level: args.level, candidate: candidate.as_deref() };
        match deliver(args, &home, path, &text, optimizer.optimize(&text, &options)?) {
            Ok(file) => report.files.push(file),
            Err(error) => report.errors.push(format!("{error:#}")),
        }
    }
    if let Err(error) = record(&home, &report.files) {
        eprintln!("shadowshield: the savings were not recorded: {error}");
    }
    Ok(())
}

pub(super) fn download_model(optimizer: &Optimizer) -> anyhow::Result<()> {
    if optimizer.has_model() {
        return Ok(());
    }
    let mut shown = None;
    optimizer.fetch_model(|progress| {
        let quarter = progress.bytes * 4 / progress.total;
        if shown.replace(quarter) != Some(quarter) {
            let megabytes = progress.total.div_ceil(1_000_000);
            eprintln!("shadowshield: downloading all-MiniLM-L6-v2 ({megabytes} MB, once): {}%", quarter * 25);
        }
    })?;
    Ok(())
}

fn deliver(args: &Args, home: &Home, path: &Path, original: &str, result: Optimized) -> anyhow::Result<FileReport> {
    let changed = result.text != original;
    let (mut output, mut backup) = (None, None);
    if args.write {
        if changed && result.accepted {
            backup = Some(files::replace(path, original, &result.text, &home.path().join("backups"))?);
            output = Some(path.to_owned());
        }
    } else if args.out.as_deref().unwrap_or(path) == STDIO {
        output = Some(STDIO.into());
    } else if changed || !args.files.is_empty() {
        let target = args.out.clone().unwrap_or_else(|| project::review_copy(path, args.files.is_empty()));
        ensure!(!files::are_same(&target, path), "{} is the original; use --write to replace it", target.display());
        // Someone who has edited the review copy and passes it back must not lose it.
        if !args.candidate.as_deref().is_some_and(|candidate| files::are_same(&target, candidate)) {
            files::save(&target, &result.text, path)?;
            output = Some(target);
        }
    }
    let name = |path: &Path| path.display().to_string();
    let diff = diff(original, &result.text, &name(path), &name(output.as_deref().unwrap_or(path)));
    Ok(FileReport {
        path: name(path),
        output: output.as_deref().map(name),
        backup: backup.as_deref().map(name),
        result,
        diff,
    })
}

fn record(home: &Home, files: &[FileReport]) -> io::Result<()> {
    let origin = Origin::new(super::COMMAND_LINE, "shadowshield", "optimize");
    let event = |FileReport { result, .. }: &FileReport| Event {
        mechanism: Mechanism::Optimization,
        before: result.tokens_before as u64,
        after: result.tokens_after as u64,
        requested: true,
        ..origin.event(result.language, Timestamp::now())
    };
    let events: Vec<_> = files.iter().filter(|file| file.output.is_some()).map(event).collect();
    let ledger = Ledger::at(home.path());
    ledger.append(&events)?;
    ledger.publish()
}

fn print(args: &Args, report: &Report) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    if args.json {
        return writeln!(stdout, "{}", serde_json::to_string_pretty(report)?);
    }
    for file in &report.files {
        if file.output.as_deref() == Some(STDIO) {
            eprint!("{}", summary(file));
            stdout.write_all(file.result.text.as_bytes())?;
        } else {
            write!(stdout, "{}{}", file.diff, summary(file))?;
        }
    }
    stdout.flush()
}

fn summary(FileReport { path, output, backup, result, .. }: &FileReport) -> String {
    let mut text = String::new();
    for change in &result.rejected {
        let _ = writeln!(text, "Rejected at {path}:{}: {}", change.line, change.reason);
        for (sign, wording) in [('-', &change.original), ('+', &change.candidate)] {
            text.extend((!wording.is_empty()).then(|| format!("  {sign} {wording}\n")));
        }
    }
    let [before, after] = [result.tokens_before, result.tokens_after].map(|tokens| grouped(tokens as u64));
    let saved = 100.0 * (result.tokens_before - result.tokens_after) as f64 / result.tokens_before.max(1) as f64;
    let _ =
        writeln!(text, "{path}: {before} → {after} tokens ({saved:.1}% saved), similarity {:.3}", result.similarity);
    let verdict = (!result.accepted).then(|| "the candidate was rejected".into());
    let written = output.iter().filter(|output| *output != STDIO).map(|output| format!("written to {output}"));
    let kept = backup.iter().map(|backup| format!("the original is in {backup}"));
    for note in result.notes.iter().cloned().chain(verdict).chain(written).chain(kept) {
        let _ = writeln!(text, "  {note}");
    }
    text
}
