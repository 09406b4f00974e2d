//! Logs, test runs and build output.
//!
//! Every line gets a [`Role`](line::Role); each pass then decides the [`Fate`](line::Fate) of the lines whose role it
//! knows, and [`render`] counts what is left out where it stood. A line that nothing recognises is never left out.

mod classify;
mod detect;
mod diagnostics;
mod excerpts;
mod frames;
mod group;
mod line;
mod prefix;
mod progress;
mod record;
mod render;
mod routine;
mod runners;
mod shell_trace;
mod templates;
mod terminal;
#[cfg(test)]
mod tests;
mod tone;
mod warnings;

pub(super) use diagnostics::is_diagnostic;

use self::line::Line;
use super::{Kind, Level, Options, Rewrite};

pub(super) fn rewrite(text: &str, options: &Options) -> Option<Rewrite> {
    if !detect::worth_reading(text) {
        return None;
    }
    let screen = terminal::read(text, options.level);
    let mut lines = classified(&screen.text);
    if !detect::is_log(&lines, screen.redraws) {
        return None;
    }
    for stream in streams(&mut lines) {
        shorten(stream, options.level);
    }
    lines.sort_by_key(|line| line.number);

    let (shown, mut notes) = render::render(&lines, options.level, screen.redraws > 0);
    notes.extend(diagnostics::note(&lines));
    let is_shorter = shown.len() < screen.text.trim_end_matches('\n').len() || screen.had_codes || screen.redraws > 0;
    is_shorter.then_some(Rewrite { kind: Kind::Log, text: shown, notes, only_minified: false })
}

/// The lines with their roles, ordered by stream: parallel jobs interleave, and each makes sense only by itself.
fn classified(text: &str) -> Vec<Line<'_>> {
    let mut lines = prefix::split(text);
    lines.sort_by_key(|line| line.label);
    streams(&mut lines).for_each(classify::assign_roles);
    lines
}

fn streams<'a, 'b>(lines: &'a mut [Line<'b>]) -> impl Iterator<Item = &'a mut [Line<'b>]> {
    lines.chunk_by_mut(|a, b| a.label == b.label)
}

/// A pass leaves alone what an earlier one has decided, so whole entries are merged before their frames are folded.
fn shorten(stream: &mut [Line], level: Level) {
    routine::count_repeats(stream, level);
    if level > Level::Lossless {
        routine::omit(stream, level);
        templates::fold(stream, level);
        frames::fold(stream, level);
        excerpts::fold(stream);
        diagnostics::group(stream);
        warnings::fold(stream);
    }
}
