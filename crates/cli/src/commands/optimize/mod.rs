mod copies;
mod display;
mod files;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use serde::Serialize;
use shadowshield_core::compress::Level;
use shadowshield_engine::{Home, Origin, Timestamp};
use shadowshield_optimize::{
    FileReport, Language, Optimized, Optimizer, Options, Project, diff, instruction_files, is_instruction_file,
    project_root,
};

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
    /// Check and review this rewrite in place of the rules' own; exit 1 if any of it is rejected
    #[arg(long, value_name = "FILE")]
    candidate: Option<PathBuf>,
    /// Take the candidate as it is, once you have read its review
    #[arg(long, requires = "candidate")]
    approve: bool,
    /// Only show what each section costs, and what is repeated or stale; needs no model
    #[arg(long, conflicts_with_all = ["out", "write", "candidate"])]
    report: bool,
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
    files: Vec<FileResult>,
    /// The instruction files among them, as they were.
    project: Vec<FileReport>,
    errors: Vec<String>,
}

#[derive(Serialize)]
struct FileResult {
    path: String,
    /// Where the result was written, if it was.
    output: Option<String>,
    backup: Option<String>,
    #[serde(flatten)]
    result: Optimized,
    diff: String,
    /// From the original to a rejected candidate, for whoever is to approve it.
    #[serde(rename = "candidateDiff", skip_serializing_if = "String::is_empty")]
    candidate_diff: String,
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
    let rejected = report.files.iter().any(|file| !file.result.stands());
    Ok(ExitCode::from(if report.errors.is_empty() { u8::from(rejected) * REJECTED } else { FAILED }))
}

fn optimize_all(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    ensure!(args.files.len() == 1 || args.out.is_none(), "--out needs exactly one FILE");
    ensure!(args.files.len() == 1 || args.candidate.is_none(), "--candidate needs exactly one FILE");
    ensure!(!args.write || !args.files.iter().any(|path| path == STDIO), "--write needs a file, not stdin");
    let paths = if args.files.is_empty() { instruction_files(Path::new(".")) } else { args.files.clone() };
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
    if candidate.is_none() {
        report.project = project_reports(args, &inputs)?;
    }
    if inputs.is_empty() || args.report {
        return Ok(());
    }
    super::with_engine(|engine| {
        let home = engine.home();
        home.ensure().with_context(|| format!("cannot create {}", home.path().display()))?;
        let (optimizer, origin) = (engine.optimizer()?, Origin::new(super::COMMAND_LINE, "shadowshield", "optimize"));
        download_model(&optimizer)?;
        for (path, text) in inputs {
            let named = if args.files.is_empty() { Some(Language::Prose) } else { Language::of_file(path) };
            let options =
                Options { language: args.language.or(named), level: args.level, candidate: candidate.as_deref() };
            let mut result = optimizer.optimize(&text, &options)?;
            if let Some(candidate) = options.candidate.filter(|_| args.approve) {
                result.approve(&text, candidate)?;
            }
            match deliver(args, home, path, &text, result) {
                Ok(mut file) => {
                    if let Some((name, candidate)) =
                        args.candidate.as_ref().zip(options.candidate).filter(|_| !file.result.stands())
                    {
                        file.candidate_diff = diff(&text, candidate, &file.path, &name.display().to_string());
                    }
                    engine.record_rewrite(&file.result, &origin, Timestamp::now());
                    report.files.push(file);
                }
                Err(error) => report.errors.push(format!("{error:#}")),
            }
        }
        Ok(())
    })
}

/// The reports on the whole project, or on the named files that a client loads. `--report` takes any file.
fn project_reports(args: &Args, inputs: &[(&PathBuf, String)]) -> io::Result<Vec<FileReport>> {
    if args.files.is_empty() {
        let root = project_root(&std::env::current_dir()?).to_owned();
        let here = std::env::current_dir()?.strip_prefix(&root).map(Path::to_owned).unwrap_or_default();
        let from_here =
            |report: FileReport| Some(FileReport { path: report.path.strip_prefix(&here).ok()?.into(), ..report });
        return Ok(Project::scan(&root).reports().into_iter().filter_map(from_here).collect());
    }
    let (mut reports, mut scanned) = (Vec::new(), None::<(PathBuf, Project)>);
    for (path, text) in inputs {
        let folder = dunce::canonicalize(std::path::absolute(path)?.parent().unwrap_or(path))?;
        let full = folder.join(path.file_name().unwrap_or_default());
        if !args.report && !is_instruction_file(&full) {
            continue;
        }
        let working = dunce::canonicalize(".")?;
        let root = project_root(if full.starts_with(&working) { &working } else { &folder });
        let (_, project) = match &mut scanned {
            Some(known) if known.0 == root => known,
            other => other.insert((root.to_owned(), Project::scan(root))),
        };
        reports.push(FileReport { path: path.into(), ..project.report(full.strip_prefix(root).unwrap_or(path), text) });
    }
    Ok(reports)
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

fn deliver(args: &Args, home: &Home, path: &Path, original: &str, result: Optimized) -> anyhow::Result<FileResult> {
    let changed = result.text != original;
    let (mut output, mut backup) = (None, None);
    if args.write {
        if changed && result.stands() {
            let folder = copies::backup_folder(home, path, original)?;
            backup = Some(files::replace(path, original, &result.text, &folder)?);
            output = Some(path.to_owned());
        }
    } else if args.out.as_deref().unwrap_or(path) == STDIO {
        output = Some(STDIO.into());
    } else if changed || !args.files.is_empty() {
        let target = args.out.clone().unwrap_or_else(|| copies::review_copy(path, args.files.is_empty()));
        ensure!(!files::are_same(&target, path), "{} is the original; use --write to replace it", target.display());
        // Someone who has edited the review copy and passes it back must not lose it.
        if !args.candidate.as_deref().is_some_and(|candidate| files::are_same(&target, candidate)) {
            files::save(&target, &result.text, path)?;
            output = Some(target);
        }
    }
    let name = |path: &Path| path.display().to_string();
    let diff = diff(original, &result.text, &name(path), &name(output.as_deref().unwrap_or(path)));
    Ok(FileResult {
        path: name(path),
        output: output.as_deref().map(name),
        backup: backup.as_deref().map(name),
        result,
        diff,
        candidate_diff: String::new(),
    })
}

fn print(args: &Args, report: &Report) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    if args.json {
        return writeln!(stdout, "{}", serde_json::to_string_pretty(report)?);
    }
    let project = display::project(&report.project);
    if let Some(piped) = report.files.iter().find(|file| file.output.as_deref() == Some(STDIO)) {
        // Then stdout carries the text alone.
        report.files.iter().for_each(|file| eprint!("{}", display::summary(file)));
        eprint!("{project}");
        stdout.write_all(piped.result.text.as_bytes())?;
        return stdout.flush();
    }
    for file in &report.files {
        let diff = if file.diff.is_empty() { &file.candidate_diff } else { &file.diff };
        write!(stdout, "{diff}{}", display::summary(file))?;
    }
    stdout.write_all(if args.report { project.trim_start() } else { &project }.as_bytes())?;
    stdout.flush()
}
