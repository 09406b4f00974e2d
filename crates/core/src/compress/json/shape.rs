//! Tells lists of records from single objects, and the kinds of list and record apart.

use std::collections::HashMap;

use itertools::Itertools;

use super::keys::{self, Meaning};
use super::plumbing;
use super::tree::{Id, Member, Node, Tree};

/// Whether the object stands for a thing, rather than wrapping a reply.
pub fn has_identity(tree: &Tree, map: Id) -> bool {
    let names = |map| {
        let is_name = |value| tree.is_scalar(value) && !matches!(tree.spelling(value), "" | "null" | "true" | "false");
        tree.values_that_mean(map, Meaning::ID | Meaning::NAME).any(is_name)
    };
    (names(map) || tree.get(map, "metadata").is_some_and(names)) && tree.get(map, "jsonrpc").is_none()
}

/// Whether the record has an id or link by which the whole of it can be asked for.
pub fn has_address(tree: &Tree, map: Id) -> bool {
    tree.values_that_mean(map, Meaning::ID | Meaning::OWN_LINK).any(|value| !tree.is_blank(value))
}

pub fn are_records(tree: &Tree, items: &[Id]) -> bool {
    !items.is_empty() && items.iter().all(|&item| tree.is_map(item))
}

/// What an object that is no record says about the values in it.
#[derive(Clone, Copy)]
pub struct Envelope {
    /// It tells of pages or has one member only, so any list in it is the payload.
    wraps_anything: bool,
    pub holds_query_rows: bool,
}

impl Envelope {
    pub fn of(tree: &Tree, map: Id) -> Option<Self> {
        (!has_identity(tree, map)).then(|| Self {
            wraps_anything: tree.members(map).len() == 1 || tree.meaning(map).is(Meaning::PAGING),
            holds_query_rows: tree.meaning(map).is(Meaning::QUERY),
        })
    }

    pub fn may_wrap(self, key: Meaning) -> bool {
        self.wraps_anything || key.is(Meaning::PAYLOAD)
    }

    /// Whether a blank member is news: a null cursor marks the last page, and an empty list says that nothing was found.
    pub fn answers_with(self, key: Meaning, blank: Node) -> bool {
        key.is(Meaning::PAGING) || self.may_wrap(key) && matches!(blank, Node::List(_))
    }

    /// Whether the member is what was asked for, or leads to it.
    pub fn is_payload(self, tree: &Tree, [key, value]: Member) -> bool {
        let key = tree.meaning(key);
        self.may_wrap(key)
            && match tree.node(value) {
                Node::List(items) => items.is_empty() || are_records(tree, items),
                Node::Map(members) => {
                    let leads_on = |inner: Self| members.iter().any(|&member| inner.is_payload(tree, member));
                    key.is(Meaning::PAYLOAD) || Self::of(tree, value).is_some_and(leads_on)
                }
                _ => false,
            }
    }
}

/// Whether records could be a query's rows: flat, all with the same columns, and from no known service.
pub fn are_query_rows(tree: &Tree, records: &[Id]) -> bool {
    let columns = tree.members(records[0]);
    let is_row = |&record: &Id| {
        let cells = tree.members(record);
        cells.len() == columns.len()
            && cells.iter().zip(columns).all(|(cell, column)| cell[0] == column[0] && tree.is_scalar(cell[1]))
    };
    records.iter().all(is_row) && plumbing::github_link(tree, records[0]).is_none()
}

/// Whether two of the records have descriptions that differ only after `length` bytes, where a cut would hide it.
pub fn start_alike(tree: &Tree, records: &[Id], length: usize) -> bool {
    let with_sections = |&record: &Id| tree.values_that_mean(record, Meaning::SECTION).chain([record]);
    let descriptions =
        records.iter().flat_map(with_sections).flat_map(|map| tree.values_that_mean(map, Meaning::DESCRIPTION));
    let mut first_with = HashMap::new();
    descriptions
        .filter_map(|id| Some((tree.text(id)?.as_bytes().get(..length)?, id)))
        .any(|(start, id)| *first_with.entry(start).or_insert(id) != id)
}

/// The names of the cells in `rows`, if `envelope` lists as many distinct columns as each row has cells.
pub fn column_names(tree: &Tree, envelope: Id, [key, rows]: Member) -> Option<Vec<Id>> {
    let rows = tree.items(rows);
    let width = tree.items(*rows.first().filter(|_| tree.meaning(key).is(Meaning::ROWS))?).len();
    let is_whole = |&row: &Id| tree.items(row).len() == width && tree.full_length(row).is_none();
    if width == 0 || !rows.iter().all(is_whole) {
        return None;
    }
    let name =
        |&column: &Id| Some(tree.get(column, "name").unwrap_or(column)).filter(|&name| tree.text(name).is_some());
    let columns = tree.values_that_mean(envelope, Meaning::COLUMNS).find(|&list| tree.items(list).len() == width)?;
    let names: Vec<Id> = tree.items(columns).iter().map(name).collect::<Option<_>>()?;
    names.iter().all_unique().then_some(names)
}

/// Whether the object is something that someone said: a text and an author, but no title.
pub fn is_message(keys: Meaning) -> bool {
    keys.is(Meaning::MESSAGE) && keys.is(Meaning::AUTHOR) && !keys.is(Meaning::HEADING)
}

/// Whether the text under `key` is code or a file, going by the key and by whether its record describes a file.
pub fn holds_code(key: Meaning, describes_file: bool) -> bool {
    key.is(Meaning::CODE | Meaning::FILE_NAME) || describes_file && key.is(Meaning::CONTENT)
}

/// Whether the record has a path or the like, or a name such as `main.rs`.
pub fn describes_file(tree: &Tree, map: Id) -> bool {
    let keys = tree.meaning(map);
    let name = || tree.get(map, "name").and_then(|name| tree.text(name));
    keys.is(Meaning::FILE) || keys.is(Meaning::NAME) && name().is_some_and(keys::is_file_name)
}

/// Whether the record reports no fault, and every status that it has is one that is known to be uneventful.
pub fn is_uneventful(tree: &Tree, map: Id) -> bool {
    #[rustfmt::skip]
    const UNEVENTFUL: &[&str] = &[
        "open", "opened", "closed", "merged", "draft", "published", "active", "archived", "confirmed", "new", "todo",
        "to do", "backlog", "in progress", "in review", "done", "resolved", "completed", "ready", "ok", "success",
        "true", "null",
    ];
    let is_known = |status: Id| {
        let status = tree.spelling(tree.get(status, "name").unwrap_or(status));
        UNEVENTFUL.iter().any(|known| known.eq_ignore_ascii_case(status))
    };
    let is_no_fault = |fault| tree.is_blank(fault) || matches!(tree.node(fault), Node::Literal("false" | "0"));
    tree.values_that_mean(map, Meaning::STATUS).all(is_known)
        && tree.values_that_mean(map, Meaning::FAULT).all(is_no_fault)
}
