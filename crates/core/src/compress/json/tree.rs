//! Values stored once each in a few flat vectors, so that comparing two of them, or asking for a size, takes constant
//! time, and a document takes little more memory than its text.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use rustc_hash::FxHashMap;

use super::keys::Meaning;
use crate::json::{separated, write_string};

/// A value's number. It is higher than those of the values in it.
pub type Id = u32;
/// A key, which is a text, and its value.
pub type Member = [Id; 2];

/// A tree is full at this many times the size of its text, plus [`SPARE_BYTES`].
const MOST_GROWTH: usize = 7;
const SPARE_BYTES: usize = 1 << 20;
/// What the index takes for each node while it grows.
const INDEX_BYTES: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumDiscriminants)]
#[strum_discriminants(name(Tag))]
pub enum Node<'t> {
    /// A number, `true`, `false` or `null`, as written.
    Literal(&'t str),
    Text(&'t str),
    List(&'t [Id]),
    Map(&'t [Member]),
    /// A string that holds this value as JSON.
    Embedded(Id),
}

struct StoredNode {
    tag: Tag,
    /// Its place in `texts` or in `links`.
    start: u32,
    end: u32,
    size: u32,
    hash: u32,
    /// Of a text that is used as a key, what it means. Of a map, all that its keys mean.
    meaning: Option<Meaning>,
}

#[derive(Default)]
pub struct Tree {
    nodes: Vec<StoredNode>,
    texts: String,
    links: Vec<Id>,
    hasher: RandomState,
    index: HashTable<Id>,
    /// How long the lists and maps were that the budget has cut.
    full_lengths: FxHashMap<Id, usize>,
    room: usize,
}

impl Tree {
    /// An empty tree for the values in a text of `length` bytes. It allocates nothing yet.
    pub fn for_text(length: usize) -> Self {
        let room = length.saturating_mul(MOST_GROWTH).saturating_add(SPARE_BYTES).min(u32::MAX as usize / 2);
        Self { room, ..Self::default() }
    }

    /// Whether the tree takes more memory than its text justifies. Whoever adds to it must then give up.
    pub fn is_full(&self) -> bool {
        let nodes = self.nodes.len() * (size_of::<StoredNode>() + INDEX_BYTES);
        nodes + self.texts.len() + self.links.len() * size_of::<Id>() > self.room
    }

    #[inline]
    pub fn add(&mut self, node: Node) -> Id {
        let hash = self.hash(node);
        let is_same = |&id: &Id| self.stored(id).hash == hash && self.node(id) == node;
        match self.index.find(widen(hash), is_same) {
            Some(&id) => id,
            None => self.add_new(node, hash),
        }
    }

    #[inline]
    pub fn add_key(&mut self, key: &str) -> Id {
        let id = self.add(Node::Text(key));
        self.nodes[id as usize].meaning.get_or_insert_with(|| Meaning::of(key));
        id
    }

    /// Adds what is left of a list or map that had `full_length` entries.
    pub fn add_partial(&mut self, node: Node, full_length: usize) -> Id {
        let id = self.push(node, 0);
        self.full_lengths.insert(id, full_length);
        id
    }

    #[inline]
    fn hash(&self, node: Node) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        match node {
            Node::Literal(text) | Node::Text(text) => hasher.write(text.as_bytes()),
            Node::List(items) => std::hash::Hash::hash_slice(items, &mut hasher),
            Node::Map(members) => std::hash::Hash::hash_slice(members.as_flattened(), &mut hasher),
            Node::Embedded(inner) => hasher.write_u32(inner),
        }
        let hash = hasher.finish();
        (hash ^ hash >> 32) as u32
    }

    fn add_new(&mut self, node: Node, hash: u32) -> Id {
        let id = self.push(node, hash);
        self.index.insert_unique(widen(hash), id, |&id| widen(self.nodes[id as usize].hash));
        id
    }

    fn push(&mut self, node: Node, hash: u32) -> Id {
        let (tag, mut meaning) = (Tag::from(node), None);
        let size = match node {
            Node::Literal(text) | Node::Text(text) => text.len(),
            Node::List(items) => 2 + items.iter().map(|&item| self.size(item) + 1).sum::<usize>(),
            Node::Map(members) => {
                meaning = Some(members.iter().fold(Meaning::NONE, |all, &[key, _]| all | self.meaning(key)));
                2 + members.iter().map(|&member| self.member_size(member)).sum::<usize>()
            }
            Node::Embedded(inner) => self.size(inner),
        };
        let (start, end) = match node {
            Node::Literal(text) | Node::Text(text) => {
                self.texts.push_str(text);
                (self.texts.len() - text.len(), self.texts.len())
            }
            Node::List(items) => self.push_links(items),
            Node::Map(members) => self.push_links(members.as_flattened()),
            Node::Embedded(inner) => self.push_links(&[inner]),
        };
        make_room(&mut self.nodes, 1);
        self.nodes.push(StoredNode { tag, start: start as u32, end: end as u32, size: size as u32, hash, meaning });
        self.nodes.len() as Id - 1
    }

    fn push_links(&mut self, links: &[Id]) -> (usize, usize) {
        make_room(&mut self.links, links.len());
        self.links.extend_from_slice(links);
        (self.links.len() - links.len(), self.links.len())
    }

    #[inline]
    fn stored(&self, id: Id) -> &StoredNode {
        #[cfg(test)]
        super::tests::STEPS.set(super::tests::STEPS.get() + 1);
        &self.nodes[id as usize]
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn full_length(&self, id: Id) -> Option<usize> {
        self.full_lengths.get(&id).copied()
    }

    #[inline]
    pub fn node(&self, id: Id) -> Node<'_> {
        let stored = self.stored(id);
        let range = stored.start as usize..stored.end as usize;
        match stored.tag {
            Tag::Literal => Node::Literal(&self.texts[range]),
            Tag::Text => Node::Text(&self.texts[range]),
            Tag::List => Node::List(&self.links[range]),
            Tag::Map => Node::Map(self.links[range].as_chunks().0),
            Tag::Embedded => Node::Embedded(self.links[range.start]),
        }
    }

    /// About how many bytes the value takes on one line.
    pub fn size(&self, id: Id) -> usize {
        self.stored(id).size as usize
    }

    pub fn member_size(&self, [key, value]: Member) -> usize {
        self.size(key) + self.size(value) + 2
    }

    /// What a key means, or all that the keys of a map mean.
    pub fn meaning(&self, id: Id) -> Meaning {
        self.stored(id).meaning.unwrap_or(Meaning::NONE)
    }

    /// How often each value occurs in `roots`, by its number.
    pub fn occurrences(&self, roots: impl Iterator<Item = Id>) -> Vec<u32> {
        let mut counts = vec![0; self.nodes.len()];
        roots.for_each(|root| counts[root as usize] += 1);
        for (id, stored) in self.nodes.iter().enumerate().rev() {
            let count = counts[id];
            if count > 0 && !matches!(stored.tag, Tag::Literal | Tag::Text) {
                let is_map = usize::from(stored.tag == Tag::Map);
                let links = &self.links[stored.start as usize..stored.end as usize];
                links.iter().skip(is_map).step_by(1 + is_map).for_each(|&inner| counts[inner as usize] += count);
            }
        }
        counts
    }

    pub fn text(&self, id: Id) -> Option<&str> {
        if let Node::Text(text) = self.node(id) { Some(text) } else { None }
    }

    /// A text, or a literal as it is written; nothing for other values.
    pub fn spelling(&self, id: Id) -> &str {
        if let Node::Text(text) | Node::Literal(text) = self.node(id) { text } else { "" }
    }

    /// A list's items; none for other values.
    pub fn items(&self, id: Id) -> &[Id] {
        if let Node::List(items) = self.node(id) { items } else { &[] }
    }

    /// A map's members; none for other values.
    pub fn members(&self, id: Id) -> &[Member] {
        if let Node::Map(members) = self.node(id) { members } else { &[] }
    }

    /// The value under `key` in a map.
    pub fn get(&self, map: Id, key: &str) -> Option<Id> {
        let is_key = |name: Id| self.size(name) == key.len() && self.spelling(name) == key;
        self.members(map).iter().find(|member| is_key(member[0])).map(|member| member[1])
    }

    /// The values in a map whose keys have any of this meaning.
    pub fn values_that_mean(&self, map: Id, meaning: Meaning) -> impl Iterator<Item = Id> {
        let members = if self.meaning(map).is(meaning) { self.members(map) } else { &[] };
        members.iter().filter(move |member| self.meaning(member[0]).is(meaning)).map(|member| member[1])
    }

    pub fn is_map(&self, id: Id) -> bool {
        self.stored(id).tag == Tag::Map
    }

    /// Whether the value is a map with something in it.
    pub fn is_record(&self, id: Id) -> bool {
        self.is_map(id) && self.size(id) > 2
    }

    pub fn is_scalar(&self, id: Id) -> bool {
        matches!(self.stored(id).tag, Tag::Literal | Tag::Text)
    }

    /// Whether the value is `null`, `""`, `[]` or `{}`.
    pub fn is_blank(&self, id: Id) -> bool {
        matches!(self.node(id), Node::Literal("null") | Node::Text("") | Node::List([]) | Node::Map([]))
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
                separated(out, members, |out, &[key, value]| {
                    self.write_json(key, out);
                    out.push(':');
                    self.write_json(value, out);
                });
                out.push('}');
            }
            Node::Embedded(inner) => {
                let mut json = String::new();
                self.write_json(inner, &mut json);
                write_string(out, &json);
            }
        }
    }
}

/// The index wants its bits at both ends.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Grows a large vector by a quarter, since doubling it would take most of the room that a tree has.
pub fn make_room<T>(vector: &mut Vec<T>, more: usize) {
    if vector.capacity() - vector.len() < more {
        vector.reserve_exact(more.max(vector.len() / 4).max(vector.len().clamp(256, 8192)));
    }
}
