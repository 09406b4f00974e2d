//! The executable: flags and glue around the library crates.

mod commands;
mod http;
mod raw;

use std::process::ExitCode;

fn main() -> ExitCode {
    commands::run()
}
