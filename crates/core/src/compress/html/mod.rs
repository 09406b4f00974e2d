//! Whole HTML pages, as Markdown.
//!
//! [`detect`] finds the page in a result, [`dom`] parses it within limits, and [`render`] walks it into a [`writer`].
//! [`style`], [`icon`] and [`math`] keep what a browser would show by other means than words.

mod attributes;
mod code;
mod detect;
mod dom;
mod embedded;
mod icon;
mod link;
mod list;
mod math;
mod render;
mod sink;
mod style;
mod table;
#[cfg(test)]
mod tests;
mod writer;

use super::{Kind, Level, Options, Rewrite};

pub(super) fn rewrite(text: &str, options: &Options) -> Option<Rewrite> {
    if options.level < Level::Balanced {
        return None;
    }
    let found = detect::find(text)?;
    let dom = dom::parse(found.page)?;
    if detect::is_template(&dom) {
        return None;
    }
    let (markdown, notes) = render::markdown(&dom, options.level, found.page.len())?;
    let parts = [found.preamble.trim(), &markdown, found.trailer.trim()];
    let text = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n").replace("\r\n", "\n");
    Some(Rewrite { kind: Kind::Html, text, notes, only_minified: false })
}
