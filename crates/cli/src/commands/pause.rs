use std::io::{self, Write};

use anyhow::Context;
use shadowshield_engine::{Home, pause};

#[derive(clap::Args)]
pub struct Args {
    /// Only this server, by its name in the client's config
    #[arg(long, value_name = "NAME")]
    server: Option<String>,
}

pub fn pause(Args { server }: Args) -> anyhow::Result<()> {
    let home = Home::locate()?;
    pause::pause(&home, server.as_deref()).with_context(|| format!("cannot write to {}", home.path().display()))?;
    let whose = server.map(|server| format!(" of {server}")).unwrap_or_default();
    Ok(writeln!(
        io::stdout(),
        "Paused: results{whose} pass unchanged from the next call, until `shadowshield-mcp resume`."
    )?)
}

pub fn resume(Args { server }: Args) -> anyhow::Result<()> {
    let home = Home::locate()?;
    pause::resume(&home, server.as_deref()).with_context(|| format!("cannot write to {}", home.path().display()))?;
    anyhow::ensure!(!pause::everything_is_paused(&home), "everything is still paused; run resume without --server");
    Ok(writeln!(io::stdout(), "Resumed{}.", server.map(|server| format!(" {server}")).unwrap_or_default())?)
}
