use std::process::ExitCode;

use shadowshield_engine::{Engine, Home};

#[derive(clap::Args)]
pub struct Args {
    /// Some editors add this; there is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    let was_shut_down = shadowshield_lsp::serve(Engine::open(Home::locate()?))?;
    Ok(if was_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
