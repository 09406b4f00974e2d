//! JSON in fewer tokens, as docs/reference/formats/json.md describes it.
//!
//! [`source`] finds the values in a text and has them [`read`] into a [`tree`], [`prune`] decides what stays, and
//! [`compact`] or the tree itself writes that out. [`trim`] shortens the tree further when it is over the budget.

mod compact;
mod keys;
mod names;
mod omissions;
mod plumbing;
mod prose;
mod prune;
mod python;
mod read;
mod select;
mod shape;
mod source;
mod syntax;
mod table;
#[cfg(test)]
mod tests;
mod tree;
pub(super) mod trim;
mod unseen;

use self::compact::Writer;
use self::prune::Pruner;
use self::source::{Notation, ParsedText, Part};
use self::tree::Tree;
use super::{Format, Kind, Level, Options, Rewrite};
use crate::{marker, tokens};

pub(super) fn rewrite(text: &str, options: &Options) -> Option<Rewrite> {
    let mut tree = Tree::for_text(text.len());
    let source = source::find(&mut tree, text, options)?;
    let plain = |text| Rewrite { kind: Kind::Json, text, notes: Vec::new(), only_minified: true };
    let size: usize = source.parts.iter().map(|part| tree.size(part.value)).sum();
    let document = (options.format != Format::Minified).then(|| Document::new(tree, &source, options)).flatten();
    let short = document.and_then(|document| {
        let text = document.write(&document.parts, options.format, text.len())?;
        Some((Rewrite { kind: Kind::Json, text, notes: document.notes, only_minified: false }, document.has_selection))
    });
    let best = match short {
        Some((short, has_selection)) if has_selection || short.text.len() + 2000 < size * 3 / 4 => short,
        Some((short, _)) => source.minified().filter(|minified| !beats(&short, minified, options)).map_or(short, plain),
        None => plain(source.minified()?),
    };
    (best.text.len() < text.len()).then_some(best)
}

/// Whether `short` is worth its marker, given that `minified` needs none and is familiar to every reader.
fn beats(short: &Rewrite, minified: &str, options: &Options) -> bool {
    let Rewrite { text: short, notes, .. } = short;
    if short.len() > minified.len() {
        return false;
    }
    if options.explicit && !notes.is_empty() || short.len() + 2000 < minified.len() * 3 / 4 {
        return true;
    }
    let marker =
        if options.explicit { String::new() } else { marker::line(notes, marker::EXPAND_TOOL, options.handle) };
    (tokens::estimate(short) + tokens::estimate(&marker)) * 100 < tokens::estimate(minified) * 97
}

/// A text with its values pruned.
struct Document<'a> {
    tree: Tree,
    parts: Vec<Part<'a>>,
    /// The text after the last value.
    ending: &'a str,
    notes: Vec<String>,
    /// `keep` or `drop` removed something, which holds even where it saves little.
    has_selection: bool,
    keeps_order: bool,
}

impl<'a> Document<'a> {
    /// `None` if the tree has no room for the pruned values.
    fn new(mut tree: Tree, source: &ParsedText<'a>, options: &Options) -> Option<Self> {
        let mut pruner = Pruner::new(&mut tree, options);
        let parts: Vec<_> = source.parts.iter().map(|&part| Part { value: pruner.root(part.value), ..part }).collect();
        let omissions = pruner.finish()?;
        let mut notes = omissions.notes();
        if parts.iter().any(|part| part.notation == Notation::Python) {
            notes.push("Python values shown as plain data".into());
        }
        if options.format == Format::Compact && parts.iter().any(|part| part.notation == Notation::Sequence) {
            notes.push("JSON Lines shown as one list".into());
        }
        let (has_selection, keeps_order) = (omissions.has_selection(), options.level <= Level::Lossless);
        Some(Self { tree, parts, ending: source.ending, notes, has_selection, keeps_order })
    }

    /// `None` if the compact form would be over `limit` bytes.
    fn write(&self, parts: &[Part], format: Format, limit: usize) -> Option<String> {
        if format == Format::Compact {
            let occurrences = self.tree.occurrences(parts.iter().map(|part| part.value));
            let mut writer = Writer::new(&self.tree, &occurrences, self.keeps_order, limit);
            for part in parts {
                writer.part(part.prose, part.value);
            }
            return Some(writer.finish()? + self.ending);
        }
        let mut out = String::new();
        for part in parts {
            out.push_str(part.prose);
            let is_sequence = part.notation == Notation::Sequence;
            let values = if is_sequence { self.tree.items(part.value) } else { std::slice::from_ref(&part.value) };
            for (at, &value) in values.iter().enumerate() {
                out.push_str(if at > 0 { "\n" } else { "" });
                self.tree.write_json(value, &mut out);
            }
        }
        Some(out + self.ending)
    }
}
