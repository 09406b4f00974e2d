use std::io::{self, Write};
use std::time::Duration;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::Timestamp;
use shadowshield_engine::Home;
use shadowshield_ledger::{Ledger, Table};
use strum::VariantNames;

use super::audit::audit_for_dashboard;

const AUDIT_LIFETIME: Duration = Duration::from_hours(24);

#[derive(clap::Args)]
pub struct Args {
    /// Show one table in full
    #[arg(long, value_name = "TABLE", value_parser = table())]
    by: Option<Table>,
    /// Dollars per million tokens, for the price of what was saved
    #[arg(long, value_name = "DOLLARS", default_value = "3", value_parser = price)]
    price: f64,
    /// Print the totals and every table as JSON
    #[arg(long)]
    json: bool,
}

fn table() -> impl TypedValueParser<Value = Table> {
    PossibleValuesParser::new(Table::VARIANTS).try_map(|name| name.parse())
}

fn price(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|price| (0.0..=1e6).contains(price)).ok_or("expected a number from 0 to 1000000")
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let home = Home::locate()?;
    let report = Ledger::at(home.path())
        .report(Timestamp::now())
        .with_context(|| format!("cannot read the savings log in {}", home.path().display()))?;
    let warnings: String = home.status().warnings().into_iter().map(|warning| warning + "\n\n").collect();
    if home.path().is_dir() {
        // Like the report, this must work on a folder that cannot be written.
        let _ = home.publish_status();
    }
    if args.json || args.by.is_some() {
        write!(io::stderr(), "{warnings}")?;
    }
    let text = match args.by {
        _ if args.json => serde_json::to_string_pretty(&report)? + "\n",
        None => warnings + &report.summary(args.price),
        Some(table) => report.table(table),
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

pub fn open_dashboard() -> anyhow::Result<()> {
    let home = Home::locate()?;
    let ledger = Ledger::at(home.path());
    let page = ledger.dashboard();
    ledger
        .publish()
        .and_then(|()| home.publish_status())
        .with_context(|| format!("cannot write {}", page.display()))?;
    writeln!(io::stdout(), "{}", page.display())?;
    if open::that_detached(&page).is_err() {
        eprintln!("shadowshield: could not start a browser; open that file in one");
    }
    // Last, since it can take a while. The open page shows it when it is done.
    if ledger.audit_age().is_none_or(|age| age > AUDIT_LIFETIME) {
        audit_for_dashboard(&Default::default(), &home)?;
    }
    Ok(())
}
