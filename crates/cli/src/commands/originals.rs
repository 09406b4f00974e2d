//! `expand`, `show` and `cache`: the stored originals, and what was done with them.

use std::io::{self, Write};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use shadowshield_core::tokens;
use shadowshield_engine::{Engine, Origin, Selection};
use shadowshield_ledger::{Event, Ledger};

use super::{COMMAND_LINE, with_engine};

#[derive(clap::Args)]
pub struct ExpandArgs {
    /// As in a marker: ss: and 12 hex digits
    handle: String,
    /// Only the value at this JSON Pointer, such as /items/3 or /items/20-39
    #[arg(long)]
    path: Option<String>,
    /// Only these lines, such as 10-40
    #[arg(long)]
    lines: Option<String>,
    /// Only the lines that match this text or regular expression
    #[arg(long, allow_hyphen_values = true)]
    grep: Option<String>,
    /// Skip this many characters
    #[arg(long, default_value_t = 0)]
    offset: usize,
}

#[derive(clap::Args)]
pub struct ShowArgs {
    handle: Option<String>,
    /// How many calls to list
    #[arg(long, default_value_t = 20, conflicts_with = "handle")]
    last: usize,
}

#[derive(clap::Subcommand)]
pub enum CacheCommand {
    /// Forget all originals; handles that models still hold stop working
    Clear,
}

pub fn expand(ExpandArgs { handle, path, lines, grep, offset }: ExpandArgs) -> anyhow::Result<()> {
    with_engine(|engine| {
        let selection = Selection { path, lines, grep, offset };
        let text = engine.expand(&handle, &selection, &Origin::new(COMMAND_LINE, "", ""), Timestamp::now())?;
        io::stdout().write_all(text.as_bytes())?;
        Ok(io::stdout().flush()?)
    })
}

pub fn show(args: ShowArgs) -> anyhow::Result<()> {
    with_engine(|engine| {
        if let Err(error) = engine.settings() {
            writeln!(io::stdout(), "Results pass unchanged until this is fixed: {error}\n")?;
        }
        let text = match args.handle {
            Some(handle) => comparison(engine, &handle)?,
            None => listing(&Ledger::at(engine.home().path()).recent(args.last)?),
        };
        // Names and results come from servers, which must not get to steer the terminal.
        let printable =
            text.replace(|character: char| character.is_control() && !"\n\r\t".contains(character), "\u{fffd}");
        Ok(writeln!(io::stdout(), "{printable}")?)
    })
}

pub fn cache(CacheCommand::Clear: CacheCommand) -> anyhow::Result<()> {
    with_engine(|engine| {
        let count = engine.clear()?.map_or("all".into(), |count| count.to_string());
        Ok(writeln!(io::stdout(), "Forgot {count} original{}.", if count == "1" { "" } else { "s" })?)
    })
}

fn comparison(engine: &Engine, handle: &str) -> anyhow::Result<String> {
    let (handle, original) = engine.find(handle, Timestamp::now())?;
    let section = |title: &str, text: &str| format!("=== {title}: {} tokens ===\n{text}", tokens::count(text));
    let (came, sent) = (section("As it came", &original.text), section("As the model got it", &original.shown));
    Ok(format!("{handle}, from {} {}\n\n{came}\n\n{sent}", original.server, original.tool))
}

fn listing(events: &[Event]) -> String {
    if events.is_empty() {
        return "No calls yet. Run `shadowshield-mcp install`, restart your client and use a tool.".into();
    }
    let zone = TimeZone::system();
    let call = |event: &Event| format!("{} {}", event.server, event.tool).replace(char::is_control, " ");
    let width = events.iter().map(|event| call(event).chars().count()).max().unwrap_or_default();
    let row = |event: &Event| {
        let time = zone.to_datetime(event.time);
        let Event { before, after, mechanism, reason, .. } = event;
        let (time, handle) = (time.strftime("%m-%d %H:%M:%S"), event.handle.as_deref().unwrap_or_default());
        format!("{time}  {:width$}  {before:>7}  {after:>7}  {handle:15}  {mechanism}: {reason}", call(event))
    };
    let heading = format!(
        "{:14}  {:width$}  {:>7}  {:>7}  {:15}  What was done, and why",
        "Time", "Call", "Before", "After", "Handle"
    );
    [heading].into_iter().chain(events.iter().map(row)).collect::<Vec<_>>().join("\n")
}
