//! Decides whether a text is a log at all.

use super::line::{Line, Role, after_number, starts_like, starts_with_any};
use super::terminal;
use crate::compress::Level;

const WINDOW_BYTES: usize = 8 * 1024;
const FEWEST_SIGNS: usize = 4;

/// A cheap look: the opening is not that of a file or a table, and some part of a long text looks like a log.
pub fn worth_reading(text: &str) -> bool {
    let window = |from: usize| &text[text.floor_char_boundary(from)..text.floor_char_boundary(from + WINDOW_BYTES)];
    let opening = terminal::read(window(0), Level::Lossless).text;
    let first_lines: Vec<_> = opening.lines().filter(|line| !line.trim().is_empty()).take(6).collect();
    if first_lines.first().is_none_or(|first| opens_file(first)) || is_table(&first_lines) {
        return false;
    }
    if first_lines.iter().filter(|line| is_numbered(line)).count() >= 3 {
        return false;
    }
    let has_signs = |from: usize| {
        let screen = terminal::read(window(from), Level::Balanced);
        screen.redraws + super::classified(&screen.text).iter().filter(|line| is_sign(line)).count() >= FEWEST_SIGNS
    };
    text.len() <= 8 * WINDOW_BYTES || (0..=4).any(|quarter| has_signs((text.len() - WINDOW_BYTES) * quarter / 4))
}

/// Enough lines are recognised; fewer will do beside a verdict or a CI runner's stamps.
pub fn is_log(lines: &[Line], redraws: usize) -> bool {
    let count = |counts: fn(&Line) -> bool| lines.iter().filter(|line| counts(line)).count();
    let signs = redraws + count(is_sign);
    let others = count(|line| matches!(line.role, Role::Unknown | Role::Exact) && !is_sign(line));
    let is_document = count(|line| line.text.starts_with("```") && line.stamp.is_empty()) >= 2;
    let others_per_sign = if count(|line| line.role == Role::Verdict) > 0 && !is_document { 9 } else { 2 };
    signs >= FEWEST_SIGNS && others <= signs * others_per_sign
}

fn is_sign(line: &Line) -> bool {
    let from_runner = line.stamp.contains('T') && line.text.contains(char::is_alphabetic);
    from_runner || !matches!(line.role, Role::Blank | Role::Unknown | Role::Exact | Role::Detail)
}

/// Source code, a diff, a commit, JSON or Markdown.
fn opens_file(line: &str) -> bool {
    const OPENINGS: &[&str] = &[
        "#!",
        "#include",
        "//",
        "/*",
        "<",
        "{",
        "[{",
        "\"\"\"",
        "'use ",
        "\"use ",
        "import ",
        "from ",
        "package ",
        "use ",
        "def ",
        "class ",
        "fn ",
        "pub ",
        "const ",
        "let ",
        "var ",
        "function ",
        "export ",
        "diff ",
        "--- a/",
        "@@",
        "commit ",
        "From ",
        "```",
        "## ",
    ];
    // TAP's comments and the package names of `go build` start like a heading.
    let is_heading = line.strip_prefix("# ").is_some_and(|title| !title.starts_with("Subtest") && !title.contains('/'));
    starts_with_any(line, OPENINGS) || is_heading || line.trim() == "["
}

/// A line of `cat -n` or `grep -n`.
fn is_numbered(line: &str) -> bool {
    let is_time = |rest: &str| starts_like(rest, ":99:99") || starts_with_any(rest, &[":M ", ":C ", ":S "]);
    after_number(line.trim_start()).is_some_and(|rest| rest.starts_with(['\t', '→', ':']) && !is_time(rest))
        && !super::is_diagnostic(line)
}

/// Rows under a heading of column names.
fn is_table(lines: &[&str]) -> bool {
    let [heading, rows @ ..] = lines else { return false };
    if rows.len() < 2 || heading.contains(|sign: char| sign.is_ascii_digit()) {
        return false;
    }
    let delimited = [',', '\t', ';', '|'].into_iter().any(|delimiter| {
        let columns = |line: &str| line.matches(delimiter).count();
        let is_rule = |line: &str| line.contains("---");
        let are_names = heading.split(delimiter).all(|name| name.split_whitespace().count() <= 3);
        columns(heading) > 0 && are_names && rows.iter().all(|row| columns(row) >= columns(heading) || is_rule(row))
    });
    let is_name = |word: &str| word.chars().all(|sign| sign.is_alphabetic() || "_%-/()".contains(sign));
    let aligned = heading.trim().contains("  ") && heading.split_whitespace().all(is_name);
    delimited || (aligned && heading.split_whitespace().count() >= 3)
}
