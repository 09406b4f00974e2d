//! Texts that must not be taken for logs.

use super::{lines, passing, rewrite_at, time};
use crate::compress::Level;

#[track_caller]
fn assert_unchanged(text: &str) {
    for level in [Level::Lossless, Level::Balanced, Level::Aggressive] {
        assert_eq!(rewrite_at(level, text), None);
        assert_eq!(rewrite_at(level, &text.replace('\n', "\r\n")), None);
    }
}

#[test]
fn source_code_even_if_it_quotes_logs() {
    assert_unchanged(include_str!("mechanisms.rs"));
    assert_unchanged(include_str!("../runners.rs"));
    assert_unchanged(&format!("import re\n\nSAMPLE = '''\n{}=== 20 passed in 1s ===\n'''\n", passing(20)));
    assert_unchanged(&lines(30, |at| format!("    loading = step({at});\nDEBUG = {at}")));
}

#[test]
fn diffs_and_numbered_views_of_logs() {
    let log = passing(30);
    let prefixed = |prefix: fn(usize) -> String| -> String {
        log.lines().enumerate().map(|(at, line)| format!("{}{line}\n", prefix(at + 1))).collect()
    };
    assert_unchanged(&format!("--- a/run.log\n+++ b/run.log\n@@ -0,0 +1,30 @@\n{}", prefixed(|_| "+".into())));
    assert_unchanged(&prefixed(|at| format!("{at:6}\t")));
    assert_unchanged(&prefixed(|at| format!("{at:6}→")));
    assert_unchanged(&prefixed(|at| format!("{at}:")));
}

#[test]
fn prose_markdown_and_checklists() {
    assert_unchanged(&"The build failed twice, and an ERROR line said why.\nLoading it again helped.\n\n".repeat(3));
    assert_unchanged(&format!("# Results\n\n{}", passing(30)));
    assert_unchanged(&format!("The run printed:\n\n```\n{}```\n", passing(30)));
    assert_unchanged(&lines(30, |at| format!("  ✓ feature {at} is done")));
}

#[test]
fn rows_of_data() {
    for separator in [",", "\t", ";", " | "] {
        let rows = lines(40, |at| [&time(at), "INFO", &format!("user {at} signed in")].join(separator));
        for title in ["", "Export of 1 March\n\n"] {
            assert_unchanged(&format!("{title}{}\n{rows}", ["time", "level", "message"].join(separator)));
        }
    }
    assert_unchanged(&lines(40, |at| format!("{},INFO,user {at} signed in", time(at))));
    assert_unchanged(&lines(40, |at| format!("{}\tINFO\tuser {at} signed in\t{at}", time(at))));
    assert_unchanged(&lines(40, |at| format!("{} | INFO | {at} | paid | {at}", time(at))));
    assert_unchanged(&lines(40, |at| format!("{} 21.{at} 48", time(at))));
    assert_unchanged(&lines(40, |at| format!("{{\"time\":\"{}\",\"level\":\"INFO\"}}", time(at))));
}

#[test]
fn listings_of_files_processes_commits_and_tests() {
    assert_unchanged(&lines(40, |at| format!("-rw-r--r-- 1 app app 512 {}000000 +0000 part{at}.log", time(at))));
    let processes = lines(40, |at| format!("app  {at}  1  0 10:00:00 ?  00:00:01 worker --level INFO"));
    assert_unchanged(&format!("UID  PID  PPID  C STIME TTY  TIME CMD\n{processes}"));
    assert_unchanged(&lines(40, |at| format!("2026-03-01 10:00:00 +0100 Bump the parser to 1.{at}")));
    assert_unchanged(&lines(40, |at| format!("tests/test_cart.py::test_case_{at}")));
    assert_unchanged(&lines(40, |at| format!("Removing build/part{at}.o")));
}

#[test]
fn dated_records_and_titles() {
    assert_unchanged(&lines(40, |at| format!("[2026-03-01 10:00:{at:02}] transfer to account {at} amount {at} EUR")));
    assert_unchanged(&lines(40, |at| format!("2026-03-01T10:00:{at:02}.1234567Z transfer to account {at}")));
    assert_unchanged(&format!("40 rows:\n{}", lines(40, |at| format!("2026/03/01 10:00:{at:02},{at} High street"))));
    let rows = lines(40, |at| format!("{} INFO user {at} signed in", time(at)));
    assert_unchanged(&format!("time level message\n---- ----- -------\n{rows}"));
    assert_unchanged(&format!("{rows}(40 rows)\n"));
    assert_unchanged(&lines(40, |at| format!("Building a Compiler, Part {at}")));
    assert_unchanged(&lines(40, |at| format!("Processing account {} balance {}", 1000 + at, at * 37)));
    assert_unchanged(&lines(40, |at| format!("Scanning uploads/part{at}.zip")));
    assert_unchanged(&lines(60, |at| format!("Loading {} is slow", ["avatars", "the map", "invoices"][at % 3])));
}

#[test]
fn lines_that_end_in_a_carriage_return() {
    let shapes: [fn(usize) -> String; 3] = [
        |at| format!("OBX|{at}|NM|Monocytes||{at}.2|%"),
        |at| format!("sensor {at} moisture {}%", 20 + at),
        |at| format!("{at},Widget {at},{at}/4"),
    ];
    for shape in shapes {
        assert_unchanged(&lines(30, shape).replace('\n', "\r"));
    }
}
