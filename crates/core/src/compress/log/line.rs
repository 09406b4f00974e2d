//! A line of a log: what it is, and what becomes of it.

use super::colour::Colours;
use super::severity::Severity;
use super::templates::TemplateMatch;
use crate::compress::work;

#[derive(Debug, Default)]
pub struct Line<'a> {
    pub number: usize,
    /// The job or container that a multiplexer named before the line, with its padding.
    pub label: &'a str,
    /// The time that a CI runner or container engine put before the line, with its trailing space.
    pub stamp: &'a str,
    pub text: &'a str,
    pub colours: Colours,
    /// Set if a known tool's template accounts for all of the text.
    pub template: Option<TemplateMatch<'a>>,
    pub role: Role,
    pub severity: Severity,
    pub treatment: Treatment,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    Blank,
    #[default]
    Unknown,
    /// Part of a diff or a fenced block, or of a table in a failure's report.
    Exact,
    /// A row of data.
    Table,
    /// Part of a failure's report, or the continuation of an alert.
    Detail,
    /// Opens with an error or a warning.
    Alert,
    /// A message that opens with its place in a source file.
    Diagnostic,
    /// A test runner's or build tool's summary.
    Summary,
    Passed,
    PassedFile,
    Skipped,
    /// Announces a test, and matters only if output follows.
    Start,
    /// Belongs to the line before it, and goes if that does.
    Scaffold,
    /// Stands above tests that all passed. It may also be what one of them printed.
    Heading,
    /// A known tool's step.
    Progress,
    /// The first line of a stack frame.
    Frame,
    /// A further line of a stack frame.
    FrameRest,
    /// An entry of a service's log.
    Record,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Treatment {
    #[default]
    Keep,
    /// Left out and counted.
    Omit(Omission),
    /// Left out along with a counted line.
    Follow,
    /// Stated by another line's replacement.
    Merged,
    /// Shown as these lines.
    Replace(Box<str>),
}

/// The kinds of line that are counted instead of shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Omission {
    Passed,
    PassedFile,
    Skipped,
    Progress,
    Similar,
    LibraryFrame,
    SeenFrame,
    SeenSource,
    SeenWarning,
    Repeat,
}

impl Line<'_> {
    pub fn is_kept(&self) -> bool {
        work::step();
        self.treatment == Treatment::Keep
    }

    pub fn is_left_out(&self) -> bool {
        work::step();
        matches!(self.treatment, Treatment::Omit(_) | Treatment::Follow)
    }

    pub fn indent(&self) -> usize {
        indent(self.text)
    }
}

pub fn indent(text: &str) -> usize {
    work::step();
    text.len() - text.trim_ascii_start().len()
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// What follows the digits that `text` starts with, if there are any.
pub fn after_number(text: &str) -> Option<&str> {
    work::step();
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    (digits > 0).then(|| &text[digits..])
}

/// What follows the spaces and line number that a quoted line of source starts with.
pub fn after_gutter(text: &str) -> &str {
    text.trim_start_matches(|sign: char| sign == ' ' || sign.is_ascii_digit())
}

pub fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    work::step();
    let first = text.as_bytes().first();
    prefixes.iter().any(|prefix| prefix.as_bytes().first() == first && text.starts_with(prefix))
}

pub fn contains_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}

/// Whether `text` starts like `shape`, in which `9` stands for any digit.
pub fn starts_like(text: &str, shape: &str) -> bool {
    text.len() >= shape.len()
        && text.bytes().zip(shape.bytes()).all(|(byte, want)| byte == want || (want == b'9' && byte.is_ascii_digit()))
}
