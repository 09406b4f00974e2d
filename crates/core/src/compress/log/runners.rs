//! The lines that test runners print. Each function takes a line without its indentation.

use super::line::{Role, after_number, contains_any, is_number, starts_with_any};

const TICKS: [&str; 3] = ["✓ ", "✔ ", "√ "];

const MAVEN_CLASS_PASSED: &str = "Failures: 0, Errors: 0, Skipped: 0, Time elapsed";

/// The role of a line that announces a test or reports one that did not fail.
pub fn role(text: &str) -> Option<Role> {
    by_opening(text).or_else(|| pytest(text)).or_else(|| by_ending(text))
}

/// A tick also marks the items of a checklist and the steps of a build. It means a passing test only beside a
/// runner's verdict, and only if the line, taken with its indentation, is laid out as runners do.
pub fn is_other_tick(line: &str, has_verdict: bool) -> bool {
    let is_test = line.starts_with("  ") || line.ends_with("ms)") || contains_any(line, &[" > ", " › ", " test"]);
    starts_with_any(line.trim_start(), &TICKS) && !(has_verdict && is_test)
}

fn by_opening(text: &str) -> Option<Role> {
    if starts_with_any(text, &TICKS) {
        let counts = text.rsplit_once('(').and_then(|(_, counts)| after_number(counts));
        let whole_file = counts.is_some_and(|counts| counts.starts_with(" test"));
        let has_skips = text.contains(" skipped)");
        return Some(match (has_skips, whole_file) {
            (true, _) => Role::Skipped,
            (_, true) => Role::PassedFile,
            _ => Role::Passed,
        });
    }
    if let Some(rest) = text.strip_prefix("ok ").and_then(after_number).filter(|rest| rest.starts_with(' ')) {
        let is_skipped = contains_any(rest, &["# SKIP", "# skip", "# TODO"]);
        return Some(if is_skipped { Role::Skipped } else { Role::Passed });
    }
    if starts_with_any(text, &["--- PASS: ", "[       OK ] ", "PASS [ ", "(pass) "]) {
        return Some(Role::Passed);
    }
    if starts_with_any(text, &["--- SKIP: ", "○ skipped ", "↓ ", "[  SKIPPED ] "]) {
        return Some(Role::Skipped);
    }
    if let Some(text) = text.strip_prefix("[INFO] ") {
        let starts_class = text.strip_prefix("Running ").is_some_and(|class| !class.contains(' '));
        return if starts_class {
            Some(Role::Start)
        } else {
            text.contains(MAVEN_CLASS_PASSED).then_some(Role::PassedFile)
        };
    }
    let starts_ctest = || after_number(text.strip_prefix("Start ")?.trim_start())?.strip_prefix(": ");
    const STARTS: [&str; 6] = ["=== RUN ", "=== PAUSE ", "=== CONT ", "=== NAME ", "# Subtest: ", "[ RUN      ] "];
    if starts_with_any(text, &STARTS) || starts_ctest().is_some_and(|name| !name.contains(' ')) {
        return Some(Role::Start);
    }
    let file = text.strip_prefix("PASS ")?.trim_start();
    contains_any(file, &[".js", ".ts", ".mjs", ".cjs"]).then_some(Role::PassedFile)
}

/// `a.py::test PASSED [ 5%]`, `PASSED a.py::test`, `[gw0] [ 5%] PASSED a.py::test` and `a.py ..... [ 5%]`.
fn pytest(text: &str) -> Option<Role> {
    let with_share = text.strip_suffix("%]").and_then(|text| text.rsplit_once('['));
    let text = with_share.map_or(text, |(text, _)| text.trim_end());
    if !text.contains("::") {
        let (file, marks) = text.split_once(' ').filter(|_| with_share.is_some())?;
        return (file.ends_with(".py") && marks.bytes().all(|mark| mark == b'.')).then_some(Role::PassedFile);
    }
    let from_worker = text.starts_with("[gw");
    if text.ends_with(" PASSED") || text.starts_with("PASSED ") || (from_worker && text.contains("] PASSED ")) {
        Some(Role::Passed)
    } else if contains_any(text, &[" SKIPPED", " XFAIL"]) {
        Some(Role::Skipped)
    } else {
        (text.contains(".py::") && !text.contains(' ')).then_some(Role::Start)
    }
}

/// Cargo, unittest, Gradle and CTest.
fn by_ending(text: &str) -> Option<Role> {
    if let Some((name, outcome)) = text.rsplit_once(" ... ").filter(|(name, _)| name.starts_with("test")) {
        let is_skipped = starts_with_any(outcome, &["ignored", "skipped"]);
        let is_one_test = !name.contains(" ... ");
        return if outcome == "ok" && is_one_test { Some(Role::Passed) } else { is_skipped.then_some(Role::Skipped) };
    }
    let from_gradle = text.ends_with(" PASSED") && text.contains(" > ");
    let from_ctest = text.ends_with(" sec") && text.contains(" Test ") && text.contains("   Passed ");
    (from_gradle || from_ctest).then_some(Role::Passed)
}

/// Whether the line sums up a run of tests.
pub fn is_verdict(text: &str) -> bool {
    const COUNTS: [&str; 6] = [" passed", " failed", " passing", " failing", " pass", " fail"];
    const OPENINGS: [&str; 7] =
        ["test result: ", "Tests run: ", "[  PASSED  ] ", "ok  \t", "FAIL\t", "BUILD SUCCESS", "BUILD FAIL"];
    const BEFORE_COUNTS: [&str; 5] = ["=", "Tests:", "Test Suites:", "Tests  ", "Test Files "];
    if text.starts_with('[') && contains_any(text, &["] Tests run: ", "] BUILD "]) {
        return !text.contains(MAVEN_CLASS_PASSED);
    }
    let counted = |rest: &str| COUNTS.iter().any(|count| rest.strip_prefix(count).is_some_and(ends_count));
    let follows_number = |prefix: &&str| text.strip_prefix(*prefix).is_some_and(is_number);
    starts_with_any(text, &OPENINGS)
        || after_number(text).is_some_and(|rest| counted(rest) || rest.starts_with("% tests passed"))
        || (starts_with_any(text, &BEFORE_COUNTS) && contains_any(text, &[" passed", " failed", " error"]))
        || (text.starts_with("Summary [") && text.contains(" run: "))
        || text.strip_prefix("Ran ").and_then(after_number).is_some_and(|rest| rest.starts_with(" test"))
        || ["# pass ", "# fail ", "ℹ pass ", "ℹ fail "].iter().any(follows_number)
}

fn ends_count(rest: &str) -> bool {
    rest.is_empty() || starts_with_any(rest, &[",", " (", " in "])
}

/// Whether the report of a failure begins here. Within it, what looks like progress is the test's own output.
pub fn opens_failure(text: &str) -> bool {
    let framed = |sign: char, titles: &[&str]| text.starts_with(sign) && contains_any(text, titles);
    framed('=', &["= FAILURES =", "= ERRORS ="])
        || framed('⎯', &[" Failed ", " Unhandled "])
        || framed('-', &[" stdout ----"])
        || (starts_with_any(text, &["FAIL: ", "ERROR: "]) && text.contains(" (") && text.ends_with(')'))
        || starts_with_any(text, &["● ", "✖ failing tests:"])
        || after_number(text) == Some(" failing")
}

/// Whether the line, taken with its indentation, begins something else after such a report.
pub fn closes_failure(line: &str) -> bool {
    const SECTIONS: [&str; 4] = [" short test summary ", " warnings summary ", " PASSES ", " test session starts "];
    let starts_script =
        line.strip_prefix("> ").and_then(|rest| rest.split(' ').next()).is_some_and(|p| p.contains('@'));
    starts_script
        || starts_with_any(line, &["PASS ", " PASS ", "##["])
        || (line.starts_with('=') && contains_any(line, &SECTIONS))
        || (line.len() - line.trim_start().len() <= 6 && is_verdict(line.trim_start()))
}
