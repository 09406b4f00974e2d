//! The executable: flags and glue around the library crates.

mod child;
mod commands;
mod http;
mod input;
mod memory;
mod relay;
mod serve;
mod supervise;
mod variables;

use std::process::ExitCode;

fn main() -> ExitCode {
    commands::run()
}
