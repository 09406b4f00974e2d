//! A command's output, shortened stretch by stretch according to what each part of the command prints.

mod stretches;
#[cfg(test)]
mod tests;

use self::stretches::{Limit, Stretch};
use super::listing::{self, Content};
use super::{Kind, Level, Options, Rewrite, log};
use crate::shell::Command;

pub(super) fn rewrite(text: &str, command: &Command, options: &Options) -> Option<Rewrite> {
    if command.prints_only_files() {
        return None;
    }
    let stretches = stretches::split(text, command.parts());
    let is_whole = stretches.iter().filter(|stretch| !stretch.text.trim().is_empty()).count() == 1;
    let mut whole = Rewrite { kind: Kind::Listing, text: String::new(), notes: Vec::new(), only_minified: true };
    let (mut is_changed, mut only_regrouped) = (false, true);
    // Where paths may be shortened in the new text.
    let (mut following, mut with_paths) = (text, Vec::new());
    for stretch in &stretches {
        following = &following[stretch.text.len()..];
        let start = whole.text.len();
        let rewrite = shorten(stretch, options);
        let is_log = rewrite.as_ref().is_some_and(|rewrite| rewrite.kind == Kind::Log);
        if let Some(mut rewrite) = rewrite {
            let separator = if is_whole { "" } else { listing::separator(&rewrite, following) };
            whole.text.extend([&rewrite.text, separator]);
            (is_changed, only_regrouped) = (true, only_regrouped && rewrite.kind == Kind::Listing);
            whole.only_minified &= rewrite.only_minified;
            rewrite.notes.retain(|note| !whole.notes.contains(note));
            whole.notes.extend(rewrite.notes);
            if is_log || is_whole {
                whole.kind = rewrite.kind;
            }
        } else if !(is_whole && is_changed) {
            whole.text.push_str(stretch.text);
        }
        if matches!(stretch.limit, Limit::Layout | Limit::Listing | Limit::Log)
            && may_regroup(stretch.text, Content::Output, options)
            && let Some(shortened) = listing::cut_repeats(&whole.text[start..])
        {
            whole.text.replace_range(start.., &shortened);
            (whole.only_minified, is_changed) = (false, true);
        }
        if is_log || (options.kinds.contains(&Kind::Listing) && is_no_file(stretch)) {
            with_paths.push(start..whole.text.len());
        }
    }
    if options.level > Level::Lossless
        && let Some((shortened, note)) = listing::state_folder_once(&whole.text, &with_paths)
    {
        (whole.text, whole.only_minified, is_changed) = (shortened, false, true);
        whole.notes.push(note);
    }
    // An exact stretch at the end keeps its line end.
    if !text.ends_with('\n') && whole.text.ends_with('\n') {
        whole.text.pop();
    }
    is_changed.then(|| listing::finish(whole, only_regrouped))
}

fn shorten(stretch: &Stretch, options: &Options) -> Option<Rewrite> {
    let as_kind = |kind: Kind, level: Level| {
        options.kinds.contains(&kind).then(|| kind.rewrite(stretch.text, &Options { level, ..*options }))?
    };
    let regrouped =
        |text: &str, content| may_regroup(text, content, options).then(|| listing::regroup(text, content))?;
    // A server's log beside a query, or a filtered one, loses no line but can do without its colours.
    let uncoloured = || {
        let Rewrite { text, mut notes, .. } =
            stretch.text.contains('\x1b').then(|| as_kind(Kind::Log, Level::Lossless))??;
        let (text, more) = regrouped(&text, Content::Output).map_or((text, Vec::new()), |it| (it.text, it.notes));
        notes.extend(more);
        Some(Rewrite { kind: Kind::Listing, text, notes, only_minified: false })
    };
    match stretch.limit {
        Limit::Exact => None,
        Limit::Matches => regrouped(stretch.text, Content::Matches),
        Limit::Layout => uncoloured().or_else(|| regrouped(stretch.text, Content::Output)),
        Limit::Listing => regrouped(stretch.text, Content::Output),
        Limit::Json => as_kind(Kind::Json, options.level),
        Limit::ChosenJson => as_kind(Kind::Json, Level::Lossless),
        Limit::Log => as_kind(Kind::Log, options.level).or_else(|| regrouped(stretch.text, Content::Output)),
    }
}

fn may_regroup(text: &str, content: Content, options: &Options) -> bool {
    // A program may print a file, although its command does not show it.
    let may_be_file = content == Content::Output && text.lines().next().is_some_and(looks_like_source);
    options.kinds.contains(&Kind::Listing) && !may_be_file
}

fn is_no_file(stretch: &Stretch) -> bool {
    stretch.limit == Limit::Listing || (stretch.limit == Limit::Log && log::is_log(stretch.text))
}

fn looks_like_source(first_line: &str) -> bool {
    // `git log` and `git status -sb` start like a patch and a heading.
    log::opens_file(first_line) && !first_line.starts_with("commit ") && !first_line.starts_with("## ")
}
