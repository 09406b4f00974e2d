//! The lines that test runners print. Unless it says otherwise, a function takes a line without its indentation.

use super::line::{after_number, contains_any, is_number, starts_with_any};
use super::severity::{self, Severity, is_normal};
use super::terminal;
use crate::compress::Level;

const MAVEN_CLASS_PASSED: &str = "Failures: 0, Errors: 0, Skipped: 0, Time elapsed";

/// A tick also marks the items of a checklist and the steps of a build. It means a passing test only beside a
/// runner's verdict, and only if the line, taken with its indentation, is laid out as runners do.
pub fn is_other_tick(line: &str, has_summary: bool) -> bool {
    let is_test = line.starts_with("  ") || line.ends_with("ms)") || contains_any(line, &[" > ", " › ", " test"]);
    line.trim_start().starts_with(['✓', '✔', '√']) && !(has_summary && is_test)
}

/// Whether something follows the title of a passing test: a comment in TAP, or words after its time, as in
/// `✓ adds 2ms (retry x2)`.
pub fn has_remark(text: &str) -> bool {
    if text.starts_with("ok ") {
        return text.split_once(" # ").is_some_and(|(_, comment)| !comment.starts_with("time="));
    }
    let after_time =
        text.rsplit_once("ms").filter(|(before, _)| before.trim_end().ends_with(|end: char| end.is_ascii_digit()));
    text.starts_with(['✓', '✔', '√', '(']) && after_time.is_some_and(|(_, after)| !matches!(after, "" | ")" | "]"))
}

/// Whether a file or class that is reported to pass holds no test.
pub fn ran_no_test(text: &str) -> bool {
    contains_any(text, &["Tests run: 0,", "(0 test"])
}

/// Whether the line is the first that a runner prints.
pub fn opens_run(text: &str) -> bool {
    let counts_tests = || after_number(text.strip_prefix("running ")?)?.strip_prefix(" test");
    (text.starts_with("==") && text.contains(" test session starts "))
        || starts_with_any(text, &["RUN  v", "TAP version ", "bun test v", "Test project "])
        || starts_script(text)
        || counts_tests().is_some()
}

/// npm's `> shop@1.0.0 test`.
fn starts_script(text: &str) -> bool {
    text.strip_prefix("> ").and_then(|rest| rest.split(' ').next()).is_some_and(|package| package.contains('@'))
}

/// Whether a program's output suggests that it failed, which a pipe hides from its exit code: by an error or a failing
/// verdict anywhere, or by any word of trouble near its end. What tests print does not count if their runner then says
/// that none failed.
pub fn ends_in_trouble(output: &str) -> bool {
    const LAST_LINES: usize = 10;
    let screen = terminal::read(output, Level::Lossless);
    let lines: Vec<_> = screen.text.lines().map(str::trim).collect();
    let opening = lines.iter().rposition(|line| opens_run(line) && !starts_script(line));
    let tests = opening.and_then(|start| Some(start..start + lines[start..].iter().position(|line| is_summary(line))?));
    let counts_no_failure = |line: &&str| is_summary(line) && line.contains("fail") && is_normal(line);
    let tests = tests.filter(|tests| lines[tests.end..].iter().any(counts_no_failure)).unwrap_or_default();
    let is_trouble =
        |at: usize| reports_failure(lines[at]) || (at + LAST_LINES >= lines.len() && !is_normal(lines[at]));
    (0..lines.len()).rev().any(|at| !tests.contains(&at) && is_trouble(at))
}

pub fn reports_failure(text: &str) -> bool {
    if is_summary(text) {
        return !is_normal(text) && !text.ends_with("fail 0") && !text.contains("Failures: 0, Errors: 0");
    }
    // Source code quotes such words.
    let unquoted = text.split('"').next().unwrap_or(text);
    let is_warning = || {
        let lower = text.to_ascii_lowercase();
        lower.find("warn").is_some_and(|at| is_normal(&text[..at]))
    };
    starts_with_any(text, &["not ok ", "× ", "✖ ", "✗ ", "✘ ", "✕ ", "(fail) ", "Failed", "error["])
        || opens_failure(text)
        || contains_any(text, &[": *** ", "): error "])
        || (severity::of(unquoted) == Severity::Alarming && !is_warning())
}

/// Whether the line sums up a run of tests.
pub fn is_summary(text: &str) -> bool {
    const COUNTS: [&str; 6] = [" passed", " failed", " passing", " failing", " pass", " fail"];
    const OPENINGS: [&str; 8] =
        ["test result: ", "Tests run: ", "[  PASSED  ] ", "ok  \t", "?   \t", "FAIL\t", "BUILD SUCCESS", "BUILD FAIL"];
    const BEFORE_COUNTS: [&str; 5] = ["=", "Tests:", "Test Suites:", "Tests  ", "Test Files "];
    if text.starts_with('[') && contains_any(text, &["] Tests run: ", "] BUILD "]) {
        return !text.contains(MAVEN_CLASS_PASSED) || ran_no_test(text);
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

/// Whether the line is one that only TAP has.
pub fn is_from_tap(text: &str) -> bool {
    starts_with_any(text, &["TAP version ", "# Subtest: "]) || text.strip_prefix("1..").is_some_and(is_number)
}

/// Whether `| tail` has cut off the opening of pytest's failures. Takes the lines with their indentation.
pub fn starts_in_failure<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let mut signs = lines.filter(|line| starts_with_any(line, &["E   ", "==="]));
    signs.next().is_some_and(|line| line.starts_with('E')) && signs.any(|line| line.contains(" short test summary "))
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
    const SECTIONS: [&str; 5] =
        [" short test summary ", " warnings summary ", " PASSES ", " test session starts ", " tests coverage "];
    starts_script(line)
        || starts_with_any(line, &["PASS ", " PASS ", "##["])
        || (line.starts_with('=') && contains_any(line, &SECTIONS))
        || (line.len() - line.trim_start().len() <= 6 && is_summary(line.trim_start()))
}
