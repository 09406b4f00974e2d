//! Finds the values that a list's first items would not lead a reader to expect of the others.
//!
//! A hundred rows that all say `ok` read as a list without failures, whatever the count of the rows that did not fit.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::tree::{Id, Node, Tree};

/// A field with more distinct values than this in the items shown is expected to have others too.
const FEW_VALUES: usize = 8;
const MOST_FIELDS: usize = 512;
const DEEPEST_FIELD: usize = 3;
const MOST_NAMED: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Selector {
    Key(Id),
    Cell(usize),
}

struct Sighting {
    value: Id,
    first_item: usize,
    count: usize,
}

/// The index of the field that holds it, and the step from there.
type FieldPath = (Option<usize>, Selector);

/// Where each field of a list's items first has each of its values.
#[derive(Default)]
pub struct Census {
    /// Each one's first values, in their order. The last also counts all that came after it.
    fields: IndexMap<FieldPath, Vec<Sighting>, FxBuildHasher>,
}

impl Census {
    pub fn of(tree: &Tree, items: &[Id]) -> Self {
        let mut census = Self::default();
        for (at, &item) in items.iter().enumerate() {
            match tree.node(item) {
                Node::List(cells) => {
                    let cells = cells.iter().take(MOST_FIELDS).enumerate();
                    cells.for_each(|(cell, &value)| census.note(tree, (None, Selector::Cell(cell)), value, at, 1));
                }
                _ => census.note_members(tree, None, item, at, 1),
            }
        }
        census
    }

    fn note_members(&mut self, tree: &Tree, parent: Option<usize>, map: Id, item: usize, depth: usize) {
        for &[key, value] in tree.members(map) {
            self.note(tree, (parent, Selector::Key(key)), value, item, depth);
        }
    }

    fn note(&mut self, tree: &Tree, path: FieldPath, value: Id, item: usize, depth: usize) {
        let at = match self.fields.get_index_of(&path) {
            Some(at) => at,
            None if self.fields.len() == MOST_FIELDS => return,
            None => self.fields.insert_full(path, Vec::new()).0,
        };
        if tree.is_record(value) && depth < DEEPEST_FIELD {
            return self.note_members(tree, Some(at), value, item, depth + 1);
        }
        let values = &mut self.fields[at];
        match values.iter().position(|seen| seen.value == value) {
            Some(known) => values[known].count += 1,
            None if values.len() > FEW_VALUES => values[FEW_VALUES].count += 1,
            None => values.push(Sighting { value, first_item: item, count: 1 }),
        }
    }

    /// The rarest surprises after the first `shown` items, for the marker. `place` words an item's index.
    pub fn describe(&self, tree: &Tree, shown: usize, place: impl Fn(usize) -> String) -> Option<String> {
        let mut surprises: Vec<_> = (self.fields.values().enumerate())
            .filter_map(|(at, values)| {
                let expected = values.iter().take_while(|seen| seen.first_item < shown).count();
                let unseen = &values[expected..];
                let rarest = unseen.iter().min_by_key(|seen| seen.count).filter(|_| expected * 4 <= shown)?;
                Some((unseen.iter().map(|seen| seen.count).sum::<usize>(), at, rarest))
            })
            .collect();
        surprises.sort_unstable_by_key(|&(count, at, _)| (count, at));
        let named = surprises.iter().filter_map(|&(_, at, seen)| {
            let (name, place) = (self.name(tree, at)?, place(seen.first_item));
            let value = Some(tree.spelling(seen.value)).filter(|value| is_plain(value));
            Some(
                value
                    .map_or_else(|| format!("another {name} at {place}"), |value| format!("{name}={value} at {place}")),
            )
        });
        Some(named.take(MOST_NAMED).collect::<Vec<_>>().join(", ")).filter(|named| !named.is_empty())
    }

    fn name(&self, tree: &Tree, at: usize) -> Option<String> {
        let (&(parent, step), _) = self.fields.get_index(at)?;
        let own = match step {
            Selector::Key(key) => Some(tree.spelling(key)).filter(|key| is_plain(key))?.to_owned(),
            Selector::Cell(cell) => format!("cell {cell}"),
        };
        let Some(parent) = parent else { return Some(own) };
        Some(format!("{}.{own}", self.name(tree, parent)?))
    }
}

/// The marker speaks for ShadowShield, so what could pass for more than a word stays out of it.
fn is_plain(word: &str) -> bool {
    (1..=24).contains(&word.len()) && word.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}
