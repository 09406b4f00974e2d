//! The executable: flags and glue around the library crates.

mod commands;

use std::process::ExitCode;

fn main() -> ExitCode {
    commands::run()
}
