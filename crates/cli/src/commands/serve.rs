use std::path::PathBuf;
use std::time::Duration;

use super::with_engine;
use crate::memory;
use crate::serve::{self, Downstream};

const DEFAULT_WAIT: u16 = 5;

#[derive(clap::Args, Default)]
pub struct Args {
    /// The servers to offer as a gateway [default: downstream.json in the data folder]
    #[arg(long, value_name = "FILE")]
    downstream: Option<PathBuf>,
    /// How long a list waits for a slow server, which is added later [default: 5]
    #[arg(long, value_name = "SECONDS")]
    wait: Option<u16>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    memory::return_large_blocks();
    let list_timeout = Duration::from_secs(args.wait.unwrap_or(DEFAULT_WAIT).into());
    with_engine(|engine| {
        let usual = engine.home().path().join("downstream.json");
        let downstream = match args.downstream {
            Some(file) => Downstream::read(&file, list_timeout)?,
            // Retrieval must keep working for the proxies, whatever is wrong with this file.
            None if usual.exists() => Downstream::read(&usual, list_timeout).unwrap_or_else(|error| {
                eprintln!("shadowshield: {error:#}. Only ShadowShield's own tools are offered");
                Downstream::default()
            }),
            None => Downstream::default(),
        };
        serve::run(engine, downstream)
    })
}
