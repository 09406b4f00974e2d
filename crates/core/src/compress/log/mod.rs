//! Logs, test runs and build output.
//!
//! A line is left out only when all of it is accounted for: by one of the [`templates`] for a known tool's success or
//! progress, by a shape that is common in this log ([`similar`]), or by an equal line that is shown. Every line gets a
//! [`Role`](line::Role); each pass then decides the [`Treatment`](line::Treatment) of the lines whose role it knows, and
//! [`render`] counts what is left out where it stood.

mod classify;
mod colour;
mod copies;
mod detect;
mod diagnostics;
mod excerpts;
mod failures;
mod frames;
mod group;
mod layout;
mod libraries;
mod line;
mod notes;
mod odd;
mod packages;
mod pattern;
mod prefix;
mod record;
mod redraws;
mod render;
mod routine;
mod ruff;
mod runners;
mod severity;
mod shape;
mod similar;
mod templates;
mod terminal;
#[cfg(test)]
mod tests;
mod unusual;
mod warnings;

pub(super) use detect::opens_file;
pub(super) use diagnostics::is_diagnostic;
pub use runners::ends_in_trouble;
pub(super) use runners::{is_summary, opens_run};
pub(super) use severity::is_normal;

use self::line::Line;
use self::notes::Notes;
use self::terminal::Screen;
use super::{Kind, Level, Options, Rewrite, Source, listing};

pub(super) fn rewrite(text: &str, options: &Options) -> Option<Rewrite> {
    if matches!(options.source, Source::Search) || !detect::worth_reading(text) {
        return None;
    }
    let screen = terminal::read(text, options.level);
    let mut lines = classified(&screen);
    if !detect::is_log(&lines, screen.redraws, options.source) {
        return None;
    }
    let mut notes = Notes::default();
    if screen.redraws > 0 {
        notes.left_out("progress");
    }
    for stream in streams(&mut lines) {
        shorten(stream, options, &mut notes);
    }
    lines.sort_by_key(|line| line.number);

    let mut shown = render::render(&lines, options.level, &mut notes);
    // A command's stretches share one folder, which is chosen when they are joined.
    if options.level > Level::Lossless
        && !matches!(options.source, Source::Command(_))
        && let Some((shortened, note)) = listing::state_folder_once(&shown, std::slice::from_ref(&(0..shown.len())))
    {
        shown = shortened;
        notes.explain(&note);
    }
    let is_shorter = shown.len() < screen.text.trim_end_matches('\n').len() || screen.had_codes || screen.redraws > 0;
    is_shorter.then(|| Rewrite { kind: Kind::Log, text: shown, notes: notes.into_clauses(), only_minified: false })
}

/// Whether the rules for logs apply to a text of unknown origin.
pub(super) fn is_log(text: &str) -> bool {
    detect::worth_reading(text) && {
        let screen = terminal::read(text, Level::Balanced);
        detect::is_log(&classified(&screen), screen.redraws, Source::Unknown)
    }
}

/// The lines with their roles, ordered by stream: parallel jobs interleave, and each makes sense only by itself.
fn classified<'a>(screen: &'a Screen) -> Vec<Line<'a>> {
    let mut lines = prefix::split(&screen.text);
    lines.iter_mut().zip(&screen.colours).for_each(|(line, colours)| line.colours = *colours);
    lines.sort_by_key(|line| line.label);
    streams(&mut lines).for_each(classify::assign_roles);
    lines
}

fn streams<'a, 'b>(lines: &'a mut [Line<'b>]) -> impl Iterator<Item = &'a mut [Line<'b>]> {
    lines.chunk_by_mut(|a, b| a.label == b.label)
}

/// A pass leaves alone what an earlier one has decided, so whole entries are merged before their frames are folded.
fn shorten(stream: &mut [Line], &Options { level, source, .. }: &Options, notes: &mut Notes) {
    routine::count_repeats(stream, level);
    if level > Level::Lossless {
        routine::omit(stream, level);
        packages::fold(stream, notes);
        if !source.may_choose_entries() {
            similar::fold(stream, level, notes);
        }
        failures::fold(stream, notes);
        frames::fold(stream, level);
        excerpts::fold(stream);
        excerpts::trim_passing(stream, notes);
        ruff::fold(stream, notes);
        diagnostics::group(stream, notes);
        warnings::fold(stream);
    }
    colour::name_warnings(stream);
    if level > Level::Lossless {
        layout::regroup(stream, notes);
    }
}
