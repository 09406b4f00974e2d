//! JSON in fewer tokens, as docs/reference/formats/json.md describes it.
//!
//! [`source`] finds the values in a text, [`prune`] decides what stays and puts it in a [`tree`], and [`compact`] or
//! the tree itself writes that out. [`trim`] shortens the tree further when it is over the budget.

mod compact;
mod conventions;
mod names;
mod omissions;
mod plumbing;
mod prose;
mod prune;
mod python;
mod select;
mod shape;
mod source;
mod syntax;
mod table;
mod tree;
pub(super) mod trim;

use self::compact::Writer;
use self::prune::Pruner;
use self::source::{Notation, Part, Source};
use self::tree::{Id, Tree};
use super::{Format, Kind, Level, Options, Rewrite};
use crate::{marker, tokens};

pub(super) fn rewrite(text: &str, options: &Options) -> Option<Rewrite> {
    let source = source::read(text, options)?;
    let minified = source.minified();
    let plain = |text| Rewrite { kind: Kind::Json, text, notes: Vec::new(), only_minified: true };
    let best = if options.format == Format::Minified {
        plain(minified?)
    } else {
        let document = Document::new(source, options);
        let short = document.write(&document.parts, options.format);
        match minified {
            Some(minified) if !document.has_selection && !beats(&short, &document.notes, &minified, options) => {
                plain(minified)
            }
            _ => Rewrite { kind: Kind::Json, text: short, notes: document.notes, only_minified: false },
        }
    };
    (best.text.len() < text.len()).then_some(best)
}

/// Whether `short` is worth its marker, given that `minified` needs none and is familiar to every reader.
fn beats(short: &str, notes: &[String], minified: &str, options: &Options) -> bool {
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
    parts: Vec<Part<'a, Id>>,
    /// The text after the last value.
    ending: &'a str,
    notes: Vec<String>,
    /// `keep` or `drop` removed something, which holds even where it saves little.
    has_selection: bool,
    keeps_order: bool,
}

impl<'a> Document<'a> {
    fn new(source: Source<'a>, options: &Options) -> Self {
        let mut pruner = Pruner::new(options);
        let parts: Vec<_> = source.parts.into_iter().map(|part| part.map(|value| pruner.root(value))).collect();
        let (tree, omissions) = pruner.finish();
        let mut notes = omissions.notes();
        if parts.iter().any(|part| part.notation == Notation::Python) {
            notes.push("Python values shown as plain data".into());
        }
        if options.format == Format::Compact && parts.iter().any(|part| part.notation == Notation::Sequence) {
            notes.push("JSON Lines shown as one list".into());
        }
        let (has_selection, keeps_order) = (omissions.has_selection(), options.level <= Level::Lossless);
        Self { tree, parts, ending: source.ending, notes, has_selection, keeps_order }
    }

    fn write(&self, parts: &[Part<Id>], format: Format) -> String {
        if format == Format::Compact {
            let mut writer = Writer::new(&self.tree, self.keeps_order);
            for part in parts {
                writer.part(part.prose, part.value);
            }
            return writer.finish() + self.ending;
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
        out + self.ending
    }
}
