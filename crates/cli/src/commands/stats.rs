use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::Timestamp;
use shadowshield_engine::Home;
use shadowshield_ledger::{Ledger, Table};

#[derive(clap::Args)]
pub struct Args {
    /// Show one table in full
    #[arg(long, value_name = "TABLE", value_parser = table())]
    by: Option<Table>,
    /// Dollars per million tokens, for the estimate of money saved
    #[arg(long, value_name = "DOLLARS", default_value = "3", value_parser = price)]
    price: f64,
    /// Print the totals and every table as JSON
    #[arg(long)]
    json: bool,
}

fn table() -> impl TypedValueParser<Value = Table> {
    let names = PossibleValuesParser::new(Table::BY_NAME.map(|(name, _)| name));
    names.try_map(|chosen| {
        Table::BY_NAME.into_iter().find(|(name, _)| *name == chosen).map(|(_, table)| table).ok_or("no such table")
    })
}

fn price(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|price| (0.0..=1e6).contains(price)).ok_or("expected a number from 0 to 1000000")
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let home = Home::locate()?;
    let report = Ledger::at(home.path())
        .report(Timestamp::now().as_millisecond().try_into()?)
        .with_context(|| format!("cannot read the savings log in {}", home.path().display()))?;
    let text = match args.by {
        _ if args.json => serde_json::to_string_pretty(&report)? + "\n",
        None => report.summary(args.price),
        Some(table) => report.table(table),
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

pub fn open_dashboard() -> anyhow::Result<ExitCode> {
    let ledger = Ledger::at(Home::locate()?.path());
    let page = ledger.dashboard();
    ledger.publish().with_context(|| format!("cannot write {}", page.display()))?;
    writeln!(io::stdout(), "{}", page.display())?;
    if open::that_detached(&page).is_err() {
        eprintln!("shadowshield: could not start a browser; open that file in one");
    }
    Ok(ExitCode::SUCCESS)
}
