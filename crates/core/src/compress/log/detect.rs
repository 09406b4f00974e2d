//! Decides whether a text is a log at all.

use super::line::{Line, Role, after_number, starts_like, starts_with_any};
use super::{prefix, runners, terminal};
use crate::compress::{Level, Source};

const WINDOW_BYTES: usize = 8 * 1024;
const FEWEST_SIGNS: usize = 4;

/// A cheap look: the opening is not that of a file or a table, and some part of a long text looks like a log.
pub fn worth_reading(text: &str) -> bool {
    let window = |from: usize| &text[text.floor_char_boundary(from)..text.floor_char_boundary(from + WINDOW_BYTES)];
    let opening = terminal::read(window(0), Level::Lossless).text;
    let first_lines: Vec<_> = opening.lines().filter(|line| !line.trim().is_empty()).take(8).collect();
    if first_lines.first().is_none_or(|first| opens_file(first)) || opens_table(&first_lines) {
        return false;
    }
    if first_lines.iter().take(6).filter(|line| is_numbered(line)).count() >= 3 {
        return false;
    }
    let has_signs = |from: usize| {
        let screen = terminal::read(window(from), Level::Balanced);
        let signs = super::classified(&screen).iter().filter(|line| is_sign(line) || !line.stamp.is_empty()).count();
        screen.redraws + signs >= FEWEST_SIGNS
    };
    text.len() <= 8 * WINDOW_BYTES || (0..=4).any(|quarter| has_signs((text.len() - WINDOW_BYTES) * quarter / 4))
}

/// Enough lines are recognised. Fewer will do beside a verdict, or from a command that is known to print no file.
pub fn is_log(lines: &[Line], redraws: usize, source: Source) -> bool {
    let count = |counts: &dyn Fn(&Line) -> bool| lines.iter().filter(|line| counts(line)).count();
    let from_runner = prefix::has_runner_stamps(lines);
    let from_command = matches!(source, Source::Command(_));
    let may_be_data = source.may_choose_entries();
    let is_sign = |line: &Line| {
        let is_marked = (from_runner && !line.stamp.is_empty()) || (from_command && line.label.starts_with('['));
        is_marked || (is_sign(line) && !(may_be_data && line.role == Role::Record))
    };
    let signs = redraws + count(&is_sign);
    let others = count(&|line| matches!(line.role, Role::Unknown | Role::Exact | Role::Table) && !is_sign(line));
    let is_document = count(&|line| line.text.starts_with("```") && line.stamp.is_empty()) >= 2;
    let is_likely = from_command || count(&|line| line.role == Role::Summary) > 0;
    let is_query = lines.iter().rev().take(3).any(|line| counts_rows(line.text));
    signs >= FEWEST_SIGNS && others <= signs * if is_likely && !is_document { 9 } else { 2 } && !is_query
}

fn is_sign(line: &Line) -> bool {
    !matches!(line.role, Role::Blank | Role::Unknown | Role::Exact | Role::Table | Role::Detail)
}

/// `(100 rows)` or `100 rows in set`.
fn counts_rows(text: &str) -> bool {
    after_number(text.trim_start_matches('(')).is_some_and(|rest| starts_with_any(rest, &[" rows)", " rows in set"]))
}

/// Source code, a diff, a commit, JSON or Markdown.
pub fn opens_file(line: &str) -> bool {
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

/// Rows under a heading of column names, which a title may precede.
fn opens_table(lines: &[&str]) -> bool {
    const TITLE_LINES: usize = 2;
    let is_name = |word: &str| word.chars().all(|sign| sign.is_alphabetic() || "_%-/()".contains(sign));
    let is_aligned = |heading: &str| {
        heading.trim().contains("  ")
            && heading.split_whitespace().count() >= 3
            && heading.split_whitespace().all(is_name)
    };
    (lines.len() > 2 && is_aligned(lines[0]))
        || is_delimited(lines, 1)
        || (1..=TITLE_LINES).any(|title| lines.get(title..).is_some_and(|rest| is_delimited(rest, 2)))
}

fn is_delimited(lines: &[&str], fewest_delimiters: usize) -> bool {
    let [heading, rows @ ..] = lines else { return false };
    // Go separates a package's result by tabs, and indents with them.
    if runners::is_summary(heading) || heading.starts_with('\t') {
        return false;
    }
    let separates = |delimiter: char| {
        let columns = |line: &str| line.matches(delimiter).count();
        let are_names = heading.split(delimiter).all(|name| name.split_whitespace().count() <= 3);
        let is_row = |row: &&str| columns(row) >= columns(heading) || row.contains("---");
        columns(heading) >= fewest_delimiters && are_names && rows.iter().take(5).all(is_row)
    };
    rows.len() >= 2
        && !heading.contains(|sign: char| sign.is_ascii_digit())
        && [',', '\t', ';', '|'].into_iter().any(separates)
}
