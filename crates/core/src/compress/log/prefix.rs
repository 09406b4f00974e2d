//! Peels off what a CI runner or a multiplexer put before each line, so that the tool's own output can be recognised.

use std::collections::HashSet;

use super::line::{Line, after_number, is_number, starts_like, starts_with_any};
use super::record;

/// Gives the length of a line's label.
type Style = fn(&str) -> Option<usize>;

const STYLES: [Style; 5] = [github_step, compose_service, bracketed_job, workspace_task, buildkit_step];
const LONGEST_LABEL: usize = 160;
const SAMPLED_LINES: usize = 400;

pub fn split(text: &str) -> Vec<Line<'_>> {
    let sample: Vec<_> = text.lines().filter(|line| !line.is_empty()).take(SAMPLED_LINES).collect();
    let style = STYLES.into_iter().find(|&style| is_used(style, &sample));
    let lines = text.lines().enumerate().map(|(number, line)| {
        let (label, rest) = line.split_at(style.and_then(|style| style(opening(line))).unwrap_or(0));
        let stamp = if label.starts_with('#') { elapsed_seconds(rest) } else { runner_stamp(rest) };
        let (stamp, text) = rest.split_at(stamp.unwrap_or(0));
        Line { number, label, stamp, text, ..Line::default() }
    });
    lines.collect()
}

/// Whether the stamps are proved to be a CI runner's or BuildKit's. Other times may be part of the data.
pub fn has_runner_stamps(lines: &[Line]) -> bool {
    let is_runners = |line: &Line| {
        line.label.starts_with('#') || line.label.ends_with('\t') || starts_with_any(line.text, &["##[", "[Pipeline]"])
    };
    lines.iter().any(is_runners)
}

/// The job that a label names, and the bar that `act` puts before the job's own output.
pub fn without_gutter(label: &str) -> (&str, &str) {
    let label = label.trim_end();
    label.strip_suffix("   |").filter(|job| job.ends_with(']')).map_or((label, ""), |job| (job, "| "))
}

fn opening(line: &str) -> &str {
    &line[..line.floor_char_boundary(LONGEST_LABEL)]
}

/// Labels are on most lines, and each is on several.
fn is_used(style: Style, sample: &[&str]) -> bool {
    let mut unlabelled = 0;
    let labels = sample.iter().map(|line| Some(&line[..style(opening(line))?])).take_while(|label| {
        unlabelled += usize::from(label.is_none());
        unlabelled * 2 < sample.len()
    });
    let labels: Vec<_> = labels.flatten().collect();
    labels.len() * 2 > sample.len() && labels.iter().collect::<HashSet<_>>().len() * 3 <= labels.len()
}

fn with_space(line: &str, end: usize) -> Option<usize> {
    match line.as_bytes().get(end) {
        None => Some(end),
        Some(b' ') => Some(end + 1),
        Some(_) => None,
    }
}

/// `job<tab>step<tab>`, from `gh run view --log`.
fn github_step(line: &str) -> Option<usize> {
    let end = line.match_indices('\t').nth(1)?.0 + 1;
    runner_stamp(&line[end..]).map(|_| end)
}

/// `web-1  | `
fn compose_service(line: &str) -> Option<usize> {
    let bar = line.find('|')?;
    let name = line[..bar].strip_suffix(' ')?.trim_end();
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    let starts_well = name.starts_with(|first: char| first.is_ascii_lowercase());
    with_space(line, bar + 1).filter(|_| is_name && starts_well)
}

/// `[build] `, with the gutter of `act` if there is one.
fn bracketed_job(line: &str) -> Option<usize> {
    let (name, rest) = line.strip_prefix('[')?.split_once(']')?;
    // `[test:unit]` is a task, and `[error:db]` and `[Mon 10:00]` are not.
    let is_task = !name.contains(':') || !name.contains(|sign: char| sign == ' ' || sign.is_uppercase());
    let has_level = name.split(':').any(|part| record::level(part.trim()).is_some());
    let is_name = name.starts_with(char::is_alphabetic) && is_task && !has_level;
    let gutter = if rest.starts_with("   |") { 4 } else { 0 };
    with_space(line, name.len() + 2 + gutter).filter(|_| is_name || (name.len() == 1 && is_number(name)))
}

/// `web:test: `, from Turborepo.
fn workspace_task(line: &str) -> Option<usize> {
    let label = line.split(' ').next()?;
    let (package, task) = label.strip_suffix(':')?.split_once(':')?;
    let is_name = |name: &str| name.starts_with(|first: char| first.is_ascii_lowercase() || first == '@');
    with_space(line, label.len()).filter(|_| is_name(package) && is_name(task) && !package.contains('.'))
}

/// `#12 `
fn buildkit_step(line: &str) -> Option<usize> {
    with_space(line, line.len() - after_number(line.strip_prefix('#')?)?.len())
}

fn elapsed_seconds(text: &str) -> Option<usize> {
    with_space(text, text.len() - after_number(after_number(text)?.strip_prefix('.')?)?.len())
}

/// The forms of GitHub Actions and Azure, of Docker and Kubernetes, and of Jenkins. A program's own have fewer digits.
fn runner_stamp(text: &str) -> Option<usize> {
    const SHAPES: [&str; 3] =
        ["9999-99-99T99:99:99.9999999Z", "9999-99-99T99:99:99.999999999Z", "[9999-99-99T99:99:99.999Z]"];
    with_space(text, SHAPES.iter().find(|shape| starts_like(text, shape))?.len())
}
