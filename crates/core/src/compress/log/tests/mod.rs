mod captures;
mod mechanisms;
mod needles;
mod properties;
mod unchanged;

use crate::compress::{Level, Options, Rewrite};

fn rewrite_at(level: Level, text: &str) -> Option<Rewrite> {
    super::rewrite(text, &Options { level, ..Options::default() })
}

#[track_caller]
fn shorten(text: &str) -> String {
    rewrite_at(Level::Balanced, text).expect("recognised as a log").text
}

/// One line for each number below `count`.
fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

fn passing(count: usize) -> String {
    lines(count, |at| format!("tests/test_cart.py::test_case_{at} PASSED                [ 50%]"))
}

fn time(second: usize) -> String {
    format!("2026-03-01 10:{:02}:{:02}.000", second / 60, second % 60)
}
