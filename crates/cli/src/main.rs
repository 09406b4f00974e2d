//! The executable: flags and glue around the library crates.

mod child;
mod commands;
mod http;
mod input;
mod relay;
mod serve;
mod supervise;
mod sync;
mod variables;

use std::process::ExitCode;

use shadowshield_adapters::jsonrpc as raw;

fn main() -> ExitCode {
    commands::run()
}
