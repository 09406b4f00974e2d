//! Writes the lines that stay, counts the others where they stood, and states shared prefixes once.

use std::borrow::Cow;

use super::copies::{self, Shown};
use super::line::{Line, Omission, Role, Treatment, starts_like};
use super::notes::Notes;
use super::severity::Severity;
use super::{prefix, record};
use crate::compress::Level;
use crate::compress::outline::AS_BELOW_FIRST_COPY;
use crate::marker;

/// A line of the result.
struct Row<'a> {
    /// `None` for a count of lines from several streams.
    label: Option<&'a str>,
    stamp: &'a str,
    text: Cow<'a, str>,
    /// Starts with a time that belongs to the log, not to data within it.
    is_entry: bool,
    /// May be left out where it repeats an earlier row.
    may_go: bool,
}

struct Renderer<'a> {
    rows: Vec<Row<'a>>,
    notes: &'a mut Notes,
    keeps_stamps: bool,
}

pub fn render<'a>(lines: &'a [Line], level: Level, notes: &'a mut Notes) -> String {
    let keeps_stamps = level == Level::Lossless || !prefix::has_runner_stamps(lines);
    let mut renderer = Renderer { rows: Vec::new(), notes, keeps_stamps };
    let mut rest = lines;
    while !rest.is_empty() {
        let gap = gap_length(rest);
        if gap == 0 || !renderer.count(&rest[..gap]) {
            for line in rest[..gap.max(1)].iter().filter(|line| line.treatment != Treatment::Merged) {
                renderer.show(line, line.number == 0 || line.number + 1 == lines.len());
            }
        }
        rest = &rest[gap.max(1)..];
    }
    let with_headings = renderer.headings_pay();
    if level > Level::Lossless {
        renderer.count_copies(with_headings);
    }
    renderer.write(with_headings)
}

/// How many lines in a row are left out, with the blank ones and the suites' headings between them.
fn gap_length(lines: &[Line]) -> usize {
    if !lines[0].is_left_out() {
        return 0;
    }
    let joins = |line: &Line| line.treatment == Treatment::Follow || is_nested(line) == is_nested(&lines[0]);
    let is_between = |line: &Line| {
        (line.is_kept() && matches!(line.role, Role::Blank | Role::Heading)) || line.treatment == Treatment::Merged
    };
    let length = lines.iter().take_while(|line| (line.is_left_out() && joins(line)) || is_between(line)).count();
    lines[..length].iter().rposition(Line::is_left_out).map_or(0, |last| last + 1)
}

/// Whether the line is counted within its trace or excerpt, rather than with its neighbours.
fn is_nested(line: &Line) -> bool {
    matches!(line.treatment, Treatment::Omit(Omission::LibraryFrame | Omission::SeenFrame | Omission::SeenSource))
}

impl Omission {
    /// What a count of one and of several says, and what the marker says. Identical lines lose nothing.
    fn words(self) -> [&'static str; 3] {
        match self {
            Self::Passed => ["passed", "passed", "passing tests"],
            Self::PassedFile => ["test file passed", "test files passed", "passing tests"],
            Self::Skipped => ["skipped", "skipped", "skipped tests"],
            Self::Progress => ["progress line", "progress lines", "progress"],
            Self::Similar => ["similar entry", "similar entries", "entries like those shown"],
            Self::LibraryFrame => ["library frame", "library frames", "library frames"],
            Self::SeenFrame => ["frame as before", "frames as before", "repeats"],
            Self::SeenSource => ["source line as before", "source lines as before", "repeats"],
            Self::SeenWarning => ["warning as before", "warnings as before", "repeats"],
            Self::Repeat => ["more of the same line", "more of the same line", ""],
        }
    }
}

impl<'a> Renderer<'a> {
    fn show(&mut self, line: &'a Line, is_edge: bool) {
        let is_event = line.severity != Severity::Normal
            || matches!(line.role, Role::Alert | Role::Diagnostic | Role::Summary | Role::Record)
            || line.text.starts_with("##[group]")
            || line.text.starts_with("E  ");
        let mut stamp = if self.keeps_stamps || is_edge || is_event { line.stamp } else { "" };
        if stamp != line.stamp {
            self.notes.left_out("the times of ordinary lines");
        }
        let text = if let Treatment::Replace(text) = &line.treatment { text } else { line.text };
        let may_go = copies::may_go(line);
        for text in text.split('\n') {
            let is_entry = line.role == Role::Record || (line.role == Role::Detail && record::continues_error(text));
            let is_entry = is_entry || !stamp.is_empty();
            self.rows.push(Row { label: Some(line.label), stamp, text: text.into(), is_entry, may_go });
            stamp = "";
        }
    }

    /// Puts a count in the place of `gap`, unless that saves too little.
    fn count(&mut self, gap: &'a [Line]) -> bool {
        let mut counts: Vec<(Omission, usize)> = Vec::new();
        for line in gap {
            let Treatment::Omit(omission) = line.treatment else { continue };
            match counts.iter_mut().find(|(counted, _)| *counted == omission) {
                Some((_, count)) => *count += 1,
                None => counts.push((omission, 1)),
            }
        }
        if counts.is_empty() {
            self.notes.left_out("test announcements");
            gap.iter().filter(|line| line.role == Role::Heading).for_each(|heading| self.show(heading, false));
            return true;
        }
        let label = gap.iter().all(|line| line.label == gap[0].label).then_some(gap[0].label);
        let parts: Vec<_> =
            counts.iter().map(|&(omission, n)| format!("{n} {}", omission.words()[usize::from(n > 1)])).collect();

        let indent = if is_nested(&gap[0]) { &gap[0].text[..gap[0].indent()] } else { "" };
        let sources = if label.is_none() { ", from several sources" } else { "" };
        let (headings, others): (Vec<_>, Vec<_>) = gap.iter().partition(|line| line.role == Role::Heading);
        let suites = if headings.is_empty() { "" } else { "; the headings among them follow" };
        let text = format!("{indent}{}", marker::fold(format!("{}{sources}{suites}", parts.join(", "))));
        if text.len() * 2 >= others.iter().map(|line| line.stamp.len() + line.text.len() + 1).sum() {
            return false;
        }
        let missing = counts.iter().map(|(omission, _)| omission.words()[2]).filter(|what| !what.is_empty());
        missing.for_each(|what| self.notes.left_out(what));
        self.rows.push(Row { label, stamp: "", text: text.into(), is_entry: false, may_go: false });
        headings.into_iter().for_each(|heading| self.show(heading, false));
        true
    }

    fn count_copies(&mut self, with_headings: bool) {
        // What goes into the heading, and what stays on the line.
        let split = |row: &Row<'a>| {
            row.label.map(|label| if with_headings { prefix::without_gutter(label) } else { (label, label) }).unzip()
        };
        let shown = self.rows.iter().enumerate().map(|(at, row)| Shown {
            text: (split(row).1.unwrap_or_default(), &row.text),
            follows_on: !row.is_entry && at > 0 && split(row).0 == split(&self.rows[at - 1]).0,
            may_go: row.may_go,
        });
        let mut stays = vec![true; self.rows.len()];
        for run in copies::runs(&shown.collect::<Vec<_>>()) {
            let mark = marker::fold(format!("{}{AS_BELOW_FIRST_COPY}", run.len()));
            self.rows[run.start].text = mark.into();
            stays[run.start + 1..run.end].fill(false);
            self.notes.left_out("repeats");
        }
        let mut stays = stays.into_iter();
        self.rows.retain(|_| stays.next().unwrap_or(true));
    }

    /// Whether a heading at each change of label is shorter than a label on each line.
    fn headings_pay(&self) -> bool {
        const FRAME: usize = "==>  <==\n".len();
        let labels: Vec<_> = self.rows.iter().filter_map(|row| row.label).collect();
        let same_job = |a: &&str, b: &&str| prefix::without_gutter(a).0 == prefix::without_gutter(b).0;
        let headings: usize = labels.chunk_by(same_job).map(|run| run[0].len() + FRAME).sum();
        headings * 5 < labels.iter().map(|label| label.len()).sum::<usize>() * 4
    }

    fn write(self, with_headings: bool) -> String {
        let (mut text, mut heading, mut dates) = (String::new(), "", Dates::default());
        for row in &self.rows {
            match row.label {
                Some(label) if !with_headings => text.push_str(label),
                Some(label) => {
                    let (job, gutter) = prefix::without_gutter(label);
                    if std::mem::replace(&mut heading, job) != job {
                        text.extend(["==> ", if job.is_empty() { "no prefix" } else { job }, " <==\n"]);
                    }
                    text.push_str(gutter);
                }
                None => {}
            }
            let (opening, rest) = if row.stamp.is_empty() { (&*row.text, "") } else { (row.stamp, &*row.text) };
            text.extend([if row.is_entry { dates.shorten(opening) } else { opening }, rest, "\n"]);
        }
        text.truncate(text.trim_end_matches('\n').len());
        if with_headings {
            self.notes.explain("==> x <== is the prefix of the lines below it");
        }
        if dates.any_dropped {
            self.notes.explain("dates shown only when the date or hour changes");
        }
        text
    }
}

/// Shows the date once an hour, so that it is never far away.
#[derive(Default)]
struct Dates<'a> {
    hour: &'a str,
    any_dropped: bool,
}

impl<'a> Dates<'a> {
    fn shorten(&mut self, text: &'a str) -> &'a str {
        const DATE: usize = "9999-99-99 ".len();
        if !["9999-99-99 99:", "9999-99-99T99:", "9999/99/99 99:"].iter().any(|shape| starts_like(text, shape)) {
            return text;
        }
        let hour = &text[..DATE + 2];
        if std::mem::replace(&mut self.hour, hour) != hour {
            return text;
        }
        self.any_dropped = true;
        &text[DATE..]
    }
}
