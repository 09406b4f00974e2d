//! Writes values on one line, and gives those that recur a name and a single definition.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::conventions::{IDS, NAMES, Word};
use super::syntax;
use super::tree::{Id, Node, Tree, separated};

pub const EMBEDDED: &str = "(JSON string)";
const LONGEST_NAME: usize = 32;
/// A look-up is only worth the reader's trouble for values of this size, or more where the name can tell little.
pub const SMALLEST_NAMED: usize = 48;
const SMALLEST_ANONYMOUS: usize = 100;

pub fn is_worth_a_name(tree: &Tree, id: Id, uses: usize) -> bool {
    let size = tree.size(id);
    uses > 1
        && size >= SMALLEST_NAMED
        && (uses - 1) * size >= SMALLEST_ANONYMOUS
        && (size >= SMALLEST_ANONYMOUS || own_name(tree, id).is_some())
}

/// What a record calls itself, if that is short. A list of one record goes by the same.
fn own_name(tree: &Tree, id: Id) -> Option<&str> {
    const MEMBERS_SEARCHED: usize = 24;
    let record = if let &[only] = tree.items(id) { only } else { id };
    let ranked = tree.members(record).iter().take(MEMBERS_SEARCHED).filter_map(|(key, value)| {
        let (Node::Text(name) | Node::Literal(name)) = tree.node(*value) else { return None };
        let word = (name.len() <= LONGEST_NAME && name.starts_with(char::is_alphabetic)).then(|| Word::of(key))?;
        Some((NAMES.iter().chain(IDS).position(|candidate| word.is(&[candidate]))?, name.as_str()))
    });
    ranked.min().map(|(_, name)| name)
}

fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"_./".contains(c)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-")
}

pub struct Names<'a> {
    tree: &'a Tree,
    uses: HashMap<Id, usize>,
    /// Values with the key that each was first seen under, inner ones before those that hold them.
    seen: Vec<(Id, &'a str)>,
    names: HashMap<Id, String>,
}

impl<'a> Names<'a> {
    /// Chooses names, given every value that will be written and its key.
    pub fn choose(tree: &'a Tree, values: impl Iterator<Item = (Id, &'a str)>) -> Self {
        let mut names = Self { tree, uses: HashMap::new(), seen: Vec::new(), names: HashMap::new() };
        for (id, key) in values {
            names.count(id, key);
        }
        names.seen.retain(|(id, _)| is_worth_a_name(tree, *id, names.uses[id]));
        let kind_of = |key: &str| {
            let kind = Some(key).filter(|key| key.len() <= LONGEST_NAME).map(slug).filter(|kind| !kind.is_empty());
            kind.unwrap_or_else(|| "value".into())
        };
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        for &(id, key) in &names.seen {
            *namesakes.entry(own_name(tree, id).map_or_else(|| kind_of(key), slug)).or_default() += 1;
        }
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

    fn count(&mut self, id: Id, key: &'a str) {
        let tree = self.tree;
        if tree.size(id) < SMALLEST_NAMED {
            return;
        }
        let uses = self.uses.entry(id).or_default();
        *uses += 1;
        // A value's definition is written once, however often it is used.
        if *uses > 1 {
            return;
        }
        match tree.node(id) {
            Node::List(items) => items.iter().for_each(|&item| self.count(item, key)),
            Node::Map(members) => members.iter().for_each(|(key, member)| self.count(*member, key)),
            Node::Embedded(inner) => self.count(*inner, key),
            Node::Literal(_) | Node::Text(_) => {}
        }
        self.seen.push((id, key));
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

/// Writes a value that is too small to hold anything named.
pub fn write_small(tree: &Tree, id: Id, out: &mut String) {
    write_in_full(tree, &HashMap::new(), id, out);
}

fn write(tree: &Tree, names: &HashMap<Id, String>, id: Id, out: &mut String) {
    match (tree.size(id) >= SMALLEST_NAMED).then(|| names.get(&id)).flatten() {
        Some(name) => out.extend(["@", name]),
        None => write_in_full(tree, names, id, out),
    }
}

fn write_in_full(tree: &Tree, names: &HashMap<Id, String>, id: Id, out: &mut String) {
    if let Some(full_length) = tree.full_length(id) {
        _ = write!(out, "({} of {full_length})", tree.items(id).len() + tree.members(id).len());
    }
    match tree.node(id) {
        Node::Literal(text) => out.push_str(text),
        Node::Text(text) => syntax::write_text(out, text),
        Node::List(items) => {
            out.push('[');
            separated(out, items, |out, &item| write(tree, names, item, out));
            out.push(']');
        }
        Node::Map(members) => {
            out.push('{');
            separated(out, members, |out, (key, member)| {
                syntax::write_key(out, key);
                out.push(':');
                write(tree, names, *member, out);
            });
            out.push('}');
        }
        Node::Embedded(inner) => {
            out.push_str(EMBEDDED);
            write(tree, names, *inner, out);
        }
    }
}
