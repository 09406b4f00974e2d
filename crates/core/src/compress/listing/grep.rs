//! `path:12:text` and its kin, with each file named once above its lines, as ripgrep prints them on a terminal.

use std::ops::Range;

use super::blocks::{Block, runs};
use super::{ROOT_HEADING, Regrouped, drive_length, equal, is_listing, is_path, rewritten, shared_root};

pub const GROUP_SEPARATOR: &str = "--";
pub const NOTES: [&str; 2] = ["grouped by file", "under each file, : starts a match and | a context line"];

pub fn find(lines: &[&str]) -> Vec<Block> {
    find_where(lines, |_| true)
}

/// In a program's output, `a.b: text` without a line number is more often a message than a match.
pub fn find_numbered(lines: &[&str]) -> Vec<Block> {
    find_where(lines, is_numbered)
}

fn find_where(lines: &[&str], accepts: fn(&str) -> bool) -> Vec<Block> {
    let is_part =
        |(line, file): (&&str, Option<&str>)| file.map_or(*line == GROUP_SEPARATOR, |f| accepts(&line[f.len()..]));
    let parts: Vec<_> = lines.iter().zip(files(lines)).map(is_part).collect();
    let block = |mut run: Range<usize>| {
        // The lines of a search in one file would pass for the last file's, unless a whole match stands between.
        let next = lines[run.end..].iter().find(|line| !line.is_empty());
        let needs_break = next.is_some_and(|next| looks_like_entry(next));
        run.end -= usize::from(needs_break);
        let (text, note) = regroup(&lines[run.clone()])?;
        let is_followed = lines.get(run.end).is_some_and(|next| !next.is_empty());
        Some(Block::new(run, if is_followed { text + "\n" } else { text }, note))
    };
    runs(&parts, |is_part| *is_part).into_iter().filter_map(block).collect()
}

pub fn looks_like_entry(line: &str) -> bool {
    line.trim_start_matches(|sign: char| sign.is_ascii_digit()).starts_with([':', '-', '|'])
}

pub fn regroup(lines: &[&str]) -> Option<Regrouped> {
    let files = files(lines);
    let separators = lines.iter().filter(|line| **line == GROUP_SEPARATOR).count();
    if !is_listing(lines, files.iter().flatten().count() + separators) {
        return None;
    }
    let mut headings: Vec<_> = files.iter().flatten().copied().collect();
    headings.dedup();
    let root = Some(shared_root(&headings)).filter(|root| headings.iter().all(|file| is_path(&file[root.len()..])));
    let root = root.unwrap_or_default();

    let mut has_bare_context = false;
    let (mut text, mut current, mut root_is_due) = (String::new(), None, !root.is_empty());
    for (at, (line, file)) in lines.iter().zip(files).enumerate() {
        let Some(file) = file else {
            if *line != GROUP_SEPARATOR {
                // It must not pass for a match of the file above, or for our own heading.
                if looks_like_entry(line) || line.starts_with(ROOT_HEADING) {
                    return None;
                }
                current = None;
            }
            text.extend([line, "\n"]);
            continue;
        };
        if current != Some(file) {
            text.push_str(if at > 0 { "\n" } else { "" });
            if std::mem::take(&mut root_is_due) {
                text.extend([ROOT_HEADING, root, "\n"]);
            }
            text.extend([&file[root.len()..], "\n"]);
            current = Some(file);
        }
        let rest = &line[file.len()..];
        let (mark, shown) = match rest.strip_prefix('-') {
            _ if is_numbered(rest) => ("", &rest[1..]),
            // A bare hyphen would read as a line that a diff removes.
            Some(context) => ("|", context),
            None => ("", rest),
        };
        has_bare_context |= !mark.is_empty();
        text.extend([mark, shown, "\n"]);
    }
    let lines: Vec<_> = text.split_terminator('\n').collect();
    Some((rewritten(&lines, equal::find), NOTES[usize::from(has_bare_context)]))
}

/// Claude Code takes its working folder off only the lines that hold a colon, so one file has two names. This is that
/// folder, as shown by a match and the context line beside it.
pub fn working_folder(text: &str) -> Option<&str> {
    let is_absolute = |path: &str| path.starts_with('/') || drive_length(path) > 0;
    let mut pairs = text.lines().zip(text.lines().skip(1)).flat_map(|(a, b)| [(a, b), (b, a)]);
    pairs.find_map(|(matched, context)| {
        let file = Some(matched).filter(|_| is_absolute(context) && !is_absolute(matched)).and_then(matched_file)?;
        let folder = &context[..context.find(&format!("{file}-"))?];
        (folder.ends_with(['/', '\\']) && is_path(folder)).then_some(folder)
    })
}

/// Whether `rest` starts with `:12:` or `-12-`.
fn is_numbered(rest: &str) -> bool {
    let digits = rest.bytes().skip(1).take_while(u8::is_ascii_digit).count();
    digits > 0 && rest.as_bytes().get(digits + 1) == rest.as_bytes().first()
}

/// The file of each line. A context line's path ends at a hyphen, as parts of names do, so a match nearby must name it.
fn files<'a>(lines: &[&'a str]) -> Vec<Option<&'a str>> {
    let own_file = |at: usize| {
        // `bin/run:a.rs:4:` may also be a match in a script, which the lines beside it then show.
        let agree = |&(revision, file): &(&str, &str)| {
            let mut beside = lines[at.saturating_sub(1)..].iter().take(3).filter(|line| line.starts_with(revision));
            beside.all(|line| line.starts_with(file) || in_revision(line).is_some())
        };
        in_revision(lines[at]).filter(agree).map(|(_, file)| file).or_else(|| matched_file(lines[at]))
    };
    let own: Vec<_> = (0..lines.len()).map(own_file).collect();
    let mut files = vec![None; lines.len()];
    let in_context = |line: &str, file: &str| line.strip_prefix(file).is_some_and(|rest| rest.starts_with('-'));
    // A context line may hold a colon, and so look like a match in a file named `a.css-12-color`.
    let mut spread = |order: &mut dyn Iterator<Item = usize>| {
        let mut nearby: Option<&str> = None;
        for at in order {
            let is_context =
                |file: &&str| in_context(lines[at], file) && own[at].is_none_or(|own| is_cut_short(own, file));
            nearby = nearby.filter(is_context).or(files[at]).or(own[at]);
            files[at] = nearby;
        }
    };
    spread(&mut (0..lines.len()));
    spread(&mut (0..lines.len()).rev());
    files
}

/// Whether `name` is `file` and the start of a context line, rather than a neighbour such as `bin/run-tests`.
fn is_cut_short(name: &str, file: &str) -> bool {
    let rest = &name[file.len().min(name.len())..];
    is_numbered(rest) || (has_extension(file) && !rest.is_empty())
}

fn has_extension(path: &str) -> bool {
    let is_extension = |end: &str| end.starts_with(char::is_alphabetic) && end.chars().all(char::is_alphanumeric);
    path.rsplit_once('.').is_some_and(|(_, end)| is_extension(end))
}

/// The revision that `git grep` puts before a match's file, and the two together.
fn in_revision(line: &str) -> Option<(&str, &str)> {
    let (revision, rest) = line.split_once(':').filter(|(name, _)| !has_extension(name) && !name.contains(' '))?;
    let file = matched_file(rest).filter(|file| has_extension(file) && is_numbered(&rest[file.len()..]))?;
    is_path(revision).then(|| (revision, &line[..revision.len() + 1 + file.len()]))
}

fn matched_file(line: &str) -> Option<&str> {
    let drive = drive_length(line);
    let (file, rest) = line.split_at(drive + line[drive..].find(':')?);
    let is_time =
        rest.as_bytes().get(1).is_some_and(u8::is_ascii_digit) && file.ends_with(|end: char| end.is_ascii_digit());
    let is_bare_name = is_numbered(rest) && file.chars().all(char::is_alphabetic);
    let is_file = has_extension(file) || (file.contains(['/', '\\']) && !is_time) || is_bare_name;
    let is_test_id = rest.starts_with("::") && file.ends_with(".py");
    (is_file && !is_test_id && is_path(file)).then_some(file)
}
