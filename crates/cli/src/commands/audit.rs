use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use jiff::civil::Date;
use shadowshield_audit::{Options, Price, Progress, Report, audit};
use shadowshield_engine::Home;
use shadowshield_ledger::{Ledger, grouped};

/// How often progress gets a line of its own, where stderr is no terminal.
const LOG_EVERY: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// Transcripts, or folders of them. Without any: those of Claude Code, Codex, Gemini CLI and Copilot CLI
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only from this day on, as YYYY-MM-DD
    #[arg(long, value_name = "DATE", value_parser = date)]
    since: Option<Date>,
    /// Only the conversations that began in this folder or below it
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// A model's dollars per million tokens; may be repeated
    #[arg(long, value_name = "MODEL=INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]]", value_parser = price)]
    price: Vec<(String, Price)>,
    /// Print everything as JSON
    #[arg(long)]
    json: bool,
}

fn date(text: &str) -> Result<Date, &'static str> {
    text.parse().map_err(|_| "expected a date such as 2026-12-01")
}

fn price(text: &str) -> Result<(String, Price), &'static str> {
    let (model, price) = text.rsplit_once('=').ok_or("expected MODEL=INPUT,OUTPUT, such as my-model=2.5,15")?;
    Ok((model.into(), price.parse()?))
}

pub fn run(Args { paths, since, project, price, json }: Args) -> anyhow::Result<()> {
    let options = Options { paths, since, project, prices: price.into_iter().collect() };
    let report = audit_for_dashboard(&options, &Home::locate()?)?;
    let text = if json { serde_json::to_string_pretty(&report)? + "\n" } else { report.summary() };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

/// Audits with progress on stderr, and gives the figures to the dashboard if there is one. It makes no data folder.
pub fn audit_for_dashboard(options: &Options, home: &Home) -> anyhow::Result<Report> {
    let (on_terminal, mut logged, mut width) = (io::stderr().is_terminal(), Instant::now(), 0);
    let report = audit(options, home, |Progress { done, total }| {
        let line =
            format!("Reading transcripts: {} of {} MB", grouped(done / 1_000_000), grouped(total.div_ceil(1_000_000)));
        if on_terminal {
            width = line.len();
            let _ = write!(io::stderr(), "{line}\r");
        } else if logged.elapsed() >= LOG_EVERY {
            logged = Instant::now();
            let _ = writeln!(io::stderr(), "{line}");
        }
    });
    if width > 0 {
        let _ = write!(io::stderr(), "{:width$}\r", "");
    }
    let report = report?;
    if report.conversations > 0
        && home.path().is_dir()
        && let Err(error) = Ledger::at(home.path()).publish_audit(&report)
    {
        eprintln!("shadowshield: the dashboard keeps its earlier audit: {error}");
    }
    Ok(report)
}
