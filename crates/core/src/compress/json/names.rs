//! Writes values on one line, and gives those that recur a name and a single definition.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::keys::{self, Meaning};
use super::syntax;
use super::tree::{Id, Node, Tree};
use crate::json::separated;
use crate::marker;

pub const EMBEDDED: &str = "(JSON string)";
const LONGEST_NAME: usize = 32;
/// A look-up is only worth the reader's trouble for values of this size, or more where the name can tell little.
pub const SMALLEST_NAMED: usize = 48;
const SMALLEST_ANONYMOUS: usize = 100;

pub fn is_worth_a_name(tree: &Tree, id: Id, uses: u32) -> bool {
    let (size, uses) = (tree.size(id), uses as usize);
    uses > 1
        && size >= SMALLEST_NAMED
        && (uses - 1) * size >= SMALLEST_ANONYMOUS
        && (size >= SMALLEST_ANONYMOUS || own_name(tree, id).is_some())
}

/// What a record calls itself, if that is short. A list of one record goes by the same.
fn own_name(tree: &Tree, id: Id) -> Option<&str> {
    const MEMBERS_SEARCHED: usize = 24;
    let record = if let &[only] = tree.items(id) { only } else { id };
    let ranked = tree.members(record).iter().take(MEMBERS_SEARCHED).filter_map(|&[key, value]| {
        let name = tree.meaning(key).is(Meaning::NAME | Meaning::ID).then(|| tree.spelling(value))?;
        let is_short_word =
            name.len() <= LONGEST_NAME && name.starts_with(char::is_alphabetic) && !tree.is_blank(value);
        Some((keys::naming_rank(tree.spelling(key)).filter(|_| is_short_word)?, name))
    });
    ranked.min().map(|(_, name)| name)
}

fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"_./".contains(c)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-")
}

pub struct Names<'a> {
    tree: &'a Tree,
    /// By each value's number.
    uses: Vec<u32>,
    /// Values with the key that each was first seen under, inner ones before those that hold them.
    seen: Vec<(Id, &'a str)>,
    names: FxHashMap<Id, String>,
}

impl<'a> Names<'a> {
    /// Chooses names, given every value that will be written and its key.
    pub fn choose(tree: &'a Tree, occurrences: &[u32], values: impl Iterator<Item = (Id, &'a str)>) -> Self {
        let mut names = Self { tree, uses: vec![0; tree.len()], seen: Vec::new(), names: FxHashMap::default() };
        for (id, key) in values {
            names.count(id, key, occurrences);
        }
        names.seen.retain(|&(id, _)| is_worth_a_name(tree, id, names.uses[id as usize]));
        let kind_of = |key: &str| {
            let kind = Some(key).filter(|key| key.len() <= LONGEST_NAME).map(slug).filter(|kind| !kind.is_empty());
            kind.unwrap_or_else(|| "value".into())
        };
        let namesakes = names.seen.iter().counts_by(|&(id, key)| own_name(tree, id).map_or_else(|| kind_of(key), slug));
        let (mut taken, mut numbers) = (HashSet::new(), HashMap::<String, usize>::new());
        for &(id, key) in &names.seen {
            let kind = kind_of(key);
            let mut name = match own_name(tree, id).map(slug) {
                Some(own) if namesakes[&own] == 1 => Some(own),
                Some(own) => Some(format!("{kind}-{own}")),
                None => (namesakes[&kind] == 1).then(|| kind.clone()),
            };
            while !name.as_ref().is_some_and(|name| taken.insert(name.clone())) {
                let number = numbers.entry(kind.clone()).or_default();
                *number += 1;
                name = Some(format!("{kind}{number}"));
            }
            names.names.extend(name.map(|name| (id, name)));
        }
        names
    }

    fn count(&mut self, id: Id, key: &'a str, occurrences: &[u32]) {
        let tree = self.tree;
        if tree.size(id) < SMALLEST_NAMED {
            return;
        }
        self.uses[id as usize] += 1;
        // A value's definition is written once, however often it is used.
        if self.uses[id as usize] > 1 {
            return;
        }
        match tree.node(id) {
            Node::List(items) => items.iter().for_each(|&item| self.count(item, key, occurrences)),
            Node::Map(members) => {
                members.iter().for_each(|&[key, value]| self.count(value, tree.spelling(key), occurrences));
            }
            Node::Embedded(inner) => self.count(inner, key, occurrences),
            Node::Literal(_) | Node::Text(_) => {}
        }
        if occurrences[id as usize] > 1 {
            self.seen.push((id, key));
        }
    }

    pub fn write_definitions(&self, out: &mut String) {
        for (id, _) in &self.seen {
            _ = write!(out, "@{} = ", self.names[id]);
            write_in_full(self.tree, &self.names, *id, out);
            out.push('\n');
        }
    }

    pub fn write(&self, id: Id, out: &mut String) {
        write(self.tree, &self.names, id, out);
    }
}

/// The mark that ends a list or map which the budget has cut.
pub fn missing(tree: &Tree, id: Id) -> Option<String> {
    let count = tree.full_length(id)? - tree.items(id).len() - tree.members(id).len();
    Some(marker::fold(format_args!("{count} more did not fit")))
}

/// Writes a value that is too small to hold anything named.
pub fn write_small(tree: &Tree, id: Id, out: &mut String) {
    write_in_full(tree, &FxHashMap::default(), id, out);
}

fn write(tree: &Tree, names: &FxHashMap<Id, String>, id: Id, out: &mut String) {
    match (tree.size(id) >= SMALLEST_NAMED).then(|| names.get(&id)).flatten() {
        Some(name) => out.extend(["@", name]),
        None => write_in_full(tree, names, id, out),
    }
}

fn write_in_full(tree: &Tree, names: &FxHashMap<Id, String>, id: Id, out: &mut String) {
    match tree.node(id) {
        Node::Literal(text) => out.push_str(text),
        Node::Text(text) => syntax::write_text(out, text),
        Node::List(items) => {
            out.push('[');
            separated(out, items, |out, &item| write(tree, names, item, out));
            out.extend(missing(tree, id).map(|fold| format!(",{fold}")));
            out.push(']');
        }
        Node::Map(members) => {
            out.push('{');
            separated(out, members, |out, &[key, value]| {
                syntax::write_key(out, tree.spelling(key));
                out.push(':');
                write(tree, names, value, out);
            });
            out.extend(missing(tree, id).map(|fold| format!(",{fold}")));
            out.push('}');
        }
        Node::Embedded(inner) => {
            out.push_str(EMBEDDED);
            write(tree, names, inner, out);
        }
    }
}
