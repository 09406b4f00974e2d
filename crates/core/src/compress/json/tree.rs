//! Values stored once each, so that comparing two of them, or asking for a size, takes constant time.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use crate::json::write_string;

pub type Id = usize;

#[derive(PartialEq, Eq, Hash)]
pub enum Node {
    /// A number, `true`, `false` or `null`, as written.
    Literal(String),
    Text(String),
    List(Vec<Id>),
    Map(Vec<(String, Id)>),
    /// A string that holds this value as JSON.
    Embedded(Id),
}

struct Entry {
    node: Node,
    size: usize,
    occurrences: usize,
}

#[derive(Default)]
pub struct Tree {
    entries: Vec<Entry>,
    hasher: RandomState,
    by_hash: HashMap<u64, Id>,
    /// How long the lists and maps were that the budget has cut.
    full_lengths: HashMap<Id, usize>,
}

impl Tree {
    pub fn add(&mut self, node: Node) -> Id {
        let next = self.entries.len();
        let id = *self.by_hash.entry(self.hasher.hash_one(&node)).or_insert(next);
        match self.entries.get_mut(id) {
            Some(entry) if entry.node == node => {
                entry.occurrences += 1;
                id
            }
            _ => self.add_unshared(node),
        }
    }

    pub fn add_unshared(&mut self, node: Node) -> Id {
        let size = match &node {
            Node::Literal(text) | Node::Text(text) => text.len(),
            Node::List(items) => 2 + items.iter().map(|&item| self.size(item) + 1).sum::<usize>(),
            Node::Map(members) => 2 + members.iter().map(|(key, id)| key.len() + self.size(*id) + 2).sum::<usize>(),
            Node::Embedded(inner) => self.size(*inner),
        };
        self.entries.push(Entry { node, size, occurrences: 1 });
        self.entries.len() - 1
    }

    /// Adds what is left of a list or map that had `full_length` entries.
    pub fn add_partial(&mut self, node: Node, full_length: usize) -> Id {
        let id = self.add_unshared(node);
        self.full_lengths.insert(id, full_length);
        id
    }

    pub fn full_length(&self, id: Id) -> Option<usize> {
        self.full_lengths.get(&id).copied()
    }

    pub fn node(&self, id: Id) -> &Node {
        &self.entries[id].node
    }

    /// About how many bytes the value takes on one line.
    pub fn size(&self, id: Id) -> usize {
        self.entries[id].size
    }

    pub fn occurrences(&self, id: Id) -> usize {
        self.entries[id].occurrences
    }

    /// A list's items; none for other values.
    pub fn items(&self, id: Id) -> &[Id] {
        if let Node::List(items) = self.node(id) { items } else { &[] }
    }

    /// A map's members; none for other values.
    pub fn members(&self, id: Id) -> &[(String, Id)] {
        if let Node::Map(members) = self.node(id) { members } else { &[] }
    }

    /// Whether the value is a map with something in it.
    pub fn is_record(&self, id: Id) -> bool {
        !self.members(id).is_empty()
    }

    pub fn is_scalar(&self, id: Id) -> bool {
        matches!(self.node(id), Node::Literal(_) | Node::Text(_))
    }

    pub fn write_json(&self, id: Id, out: &mut String) {
        match self.node(id) {
            Node::Literal(text) => out.push_str(text),
            Node::Text(text) => write_string(out, text),
            Node::List(items) => {
                out.push('[');
                separated(out, items, |out, &item| self.write_json(item, out));
                out.push(']');
            }
            Node::Map(members) => {
                out.push('{');
                separated(out, members, |out, (key, member)| {
                    write_string(out, key);
                    out.push(':');
                    self.write_json(*member, out);
                });
                out.push('}');
            }
            Node::Embedded(inner) => {
                let mut json = String::new();
                self.write_json(*inner, &mut json);
                write_string(out, &json);
            }
        }
    }
}

/// Writes each item, with commas between them.
pub fn separated<T>(out: &mut String, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut String, T)) {
    for (at, item) in items.into_iter().enumerate() {
        if at > 0 {
            out.push(',');
        }
        write(out, item);
    }
}
