use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use shadowshield_engine::{Home, pause};

#[derive(clap::Args)]
pub struct Args {
    /// Only this server, by its name in the client's config
    #[arg(long, value_name = "NAME")]
    server: Option<String>,
}

pub fn pause(Args { server }: Args) -> anyhow::Result<ExitCode> {
    let home = Home::locate()?;
    pause::pause(&home, server.as_deref()).with_context(|| format!("cannot write to {}", home.path().display()))?;
    let whose = server.map(|server| format!(" of {server}")).unwrap_or_default();
    writeln!(
        io::stdout(),
        "Paused: results{whose} pass unchanged from the next call, until `shadowshield-mcp resume`."
    )?;
    Ok(ExitCode::SUCCESS)
}

pub fn resume(Args { server }: Args) -> anyhow::Result<ExitCode> {
    let home = Home::locate()?;
    pause::resume(&home, server.as_deref()).with_context(|| format!("cannot write to {}", home.path().display()))?;
    anyhow::ensure!(!pause::everything_is_paused(&home), "everything is still paused; run resume without --server");
    writeln!(io::stdout(), "Resumed{}.", server.map(|server| format!(" {server}")).unwrap_or_default())?;
    Ok(ExitCode::SUCCESS)
}
