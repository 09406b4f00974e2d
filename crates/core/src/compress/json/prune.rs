//! Decides what stays of a value. List items always do, so an index means the same here as in the original.

use std::collections::HashSet;

use super::conventions::*;
use super::omissions::Omissions;
use super::shape::{self, Envelope};
use super::tree::{Id, Node, Tree};
use super::{plumbing, prose, select};
use crate::compress::{Format, Level, Options};
use crate::json::{self, Value};

/// Shorter JSON in a string costs less than the label that would announce it.
const SMALLEST_EMBEDDED: usize = 60;

/// What the surroundings of a value allow.
#[derive(Clone, Copy, Default)]
struct Place<'a> {
    /// Only envelopes lie between here and the root.
    outermost: bool,
    /// This is a record of the list that was asked for.
    is_row: bool,
    in_record: bool,
    in_query_rows: bool,
    in_thread: bool,
    /// In a `keep` key, a paging key, a label map or a query's rows, where links are data.
    is_wanted: bool,
    in_string: bool,
    drops_empties: bool,
    cuts_at: Option<usize>,
    is_code: bool,
    in_file: bool,
    /// A string here is a tool's whole reply.
    is_wrapper: bool,
    api: Option<&'a str>,
}

pub struct Pruner<'a> {
    options: &'a Options<'a>,
    tree: Tree,
    omissions: Omissions,
    is_lossy: bool,
    keep: Vec<&'a str>,
    drop: &'a [String],
}

impl<'a> Pruner<'a> {
    pub fn new(options: &'a Options<'a>) -> Self {
        let is_lossy = options.level >= Level::Balanced;
        let (keep, drop) = if is_lossy || options.explicit { (options.keep, options.drop) } else { (&[][..], &[][..]) };
        let keep = keep.iter().map(String::as_str).collect();
        Self { options, tree: Tree::default(), omissions: Omissions::default(), is_lossy, keep, drop }
    }

    pub fn finish(self) -> (Tree, Omissions) {
        (self.tree, self.omissions)
    }

    pub fn root(&mut self, value: Value) -> Id {
        let drops_empties = self.is_lossy && (self.options.explicit || self.is_aggressive());
        self.value(value, Place { outermost: true, is_wrapper: true, drops_empties, ..Place::default() })
    }

    fn is_aggressive(&self) -> bool {
        self.options.level == Level::Aggressive
    }

    fn value(&mut self, value: Value, place: Place) -> Id {
        let node = match value {
            Value::Null => Node::Literal("null".into()),
            Value::Bool(flag) => Node::Literal(flag.to_string()),
            Value::Number(digits) => Node::Literal(digits),
            Value::String(text) => self.text(text, place),
            Value::Array(items) => self.list(items, place),
            Value::Object(members) => self.object(members, place),
        };
        self.tree.add(node)
    }

    fn text(&mut self, text: String, place: Place) -> Node {
        if place.is_code {
            return Node::Text(text);
        }
        if let Some(embedded) = self.embedded(&text, place) {
            return embedded;
        }
        let limit = place.cuts_at.filter(|&limit| text.len() > limit && !place.in_thread);
        let cut = limit.and_then(|limit| prose::cut(&text, limit, self.options.handle));
        self.omissions.cut_texts += usize::from(cut.is_some());
        Node::Text(cut.unwrap_or(text))
    }

    /// Opens a string that holds JSON. Unless it is a tool's wrapped reply, it must be possible to write it back exactly.
    fn embedded(&mut self, text: &str, place: Place) -> Option<Node> {
        let may_open = self.options.format == Format::Compact && !place.in_string && text.len() >= SMALLEST_EMBEDDED;
        let value = (may_open && text.trim_start().starts_with(['[', '{'])).then(|| json::parse(text).ok())??;
        let is_reply = place.is_wrapper && self.is_lossy;
        let is_exact = value.to_string() == text;
        if !is_exact && !is_reply {
            return None;
        }
        self.omissions.reformatted_strings |= !is_exact;
        let inner = if is_reply { self.value(value, Place { in_string: true, ..place }) } else { self.whole(value) };
        Some(Node::Embedded(inner))
    }

    fn whole(&mut self, value: Value) -> Id {
        let node = match value {
            Value::Array(items) => Node::List(items.into_iter().map(|item| self.whole(item)).collect()),
            Value::Object(members) => {
                Node::Map(members.into_iter().map(|(key, value)| (key, self.whole(value))).collect())
            }
            scalar => return self.value(scalar, Place { is_code: true, ..Place::default() }),
        };
        self.tree.add(node)
    }

    fn list(&mut self, items: Vec<Value>, outer: Place) -> Node {
        let is_row = outer.outermost && shape::are_records(&items);
        let mut place = Place { outermost: false, is_row, is_wrapper: false, ..outer };
        // A list of one is how many tools return a single object.
        if is_row && self.is_lossy && items.len() > 1 {
            place.drops_empties = true;
            place.in_query_rows |= shape::are_query_rows(&items);
            place.is_wanted |= place.in_query_rows;
            if !place.in_query_rows {
                place.cuts_at = self.cut_limit(items.len());
            }
            self.name_empty_columns(&items);
        }
        Node::List(items.into_iter().map(|item| self.value(item, place)).collect())
    }

    fn cut_limit(&self, records: usize) -> Option<usize> {
        if self.is_aggressive() {
            return Some(self.options.cut_chars / 4);
        }
        (records >= self.options.cut_from_records).then_some(self.options.cut_chars)
    }

    fn name_empty_columns(&mut self, records: &[Value]) {
        let members = || records.iter().flat_map(Value::members);
        let mut empty: HashSet<&str> =
            members().filter(|(key, value)| is_blank(key, value)).map(|(key, _)| key.as_str()).collect();
        for (key, value) in members() {
            if !empty.is_empty() && !is_blank(key, value) {
                empty.remove(key.as_str());
            }
        }
        for (key, _) in members().filter(|(key, value)| is_blank(key, value) && empty.remove(key.as_str())) {
            let is_selected = self.keep.is_empty() || self.keep.contains(&key.as_str());
            if is_selected && !self.drop.contains(key) {
                self.omissions.add_empty_column(key);
            }
        }
    }

    fn object(&mut self, mut members: Vec<(String, Value)>, outer: Place) -> Node {
        let envelope = outer.outermost.then(|| Envelope::of(&members)).flatten();
        let api = self.is_lossy.then(|| plumbing::own_api(&members).map(str::to_owned)).flatten();
        let mut place = Place { outermost: false, is_row: false, api: api.as_deref().or(outer.api), ..outer };
        let has_long_text =
            members.iter().any(|(_, value)| value.as_str().is_some_and(|text| text.len() >= SMALLEST_EMBEDDED));
        place.in_file |= (has_long_text || place.cuts_at.is_some()) && shape::describes_file(&members);
        let is_message = (place.cuts_at.is_some() || self.is_aggressive()) && shape::is_message(&members);
        place.in_thread |= is_message;
        if (outer.is_row || outer.outermost) && !self.keep.is_empty() {
            self.select(&mut members, envelope);
        }
        if self.is_aggressive() {
            let has_identity = shape::has_identity(&members);
            if has_identity && outer.in_record && !outer.is_row && !outer.is_wanted && !is_message {
                self.reduce_to_identity(&mut members, place.in_file);
            }
            place.in_record |= has_identity || outer.is_row;
        }
        let is_reply = outer.outermost || outer.is_row && is_text_block(&members);
        let stays: Vec<bool> =
            members.iter().map(|(key, value)| self.stays(key, value, &members, envelope, place)).collect();
        let mut kept = Vec::with_capacity(stays.iter().filter(|&&stays| stays).count());
        for ((key, value), _) in members.into_iter().zip(stays).filter(|(_, stays)| *stays) {
            let had_members = !value.members().is_empty();
            let inner = self.place_of(&key, &value, envelope, Place { is_wrapper: is_reply, ..place });
            let id = self.value(value, inner);
            let is_emptied = had_members && !self.tree.is_record(id);
            let held_links_only = || place.api.is_some() && !inner.is_wanted;
            if !(is_emptied && (place.drops_empties || held_links_only()) && !means_something_empty(&key)) {
                kept.push((key, id));
            }
        }
        Node::Map(kept)
    }

    fn place_of<'p>(&self, key: &str, value: &Value, envelope: Option<Envelope>, mut place: Place<'p>) -> Place<'p> {
        match value {
            Value::String(text) if text.len() >= SMALLEST_EMBEDDED.min(self.options.cut_chars / 4) => {}
            Value::Array(_) | Value::Object(_) => {}
            _ => return place,
        }
        let word = Word::of(key);
        let is_text = value.as_str().or_else(|| value.items().first()?.as_str()).is_some();
        let may_be_json_file =
            key.starts_with("content") && value.as_str().is_some_and(|text| text.starts_with(['{', '[']));
        place.is_code = is_text && shape::holds_code(key, place.in_file || may_be_json_file);
        place.in_file |= !is_text && shape::is_file_name(key);
        place.is_wrapper &= word.is(WRAPPERS);
        place.outermost = envelope.is_some_and(|envelope| envelope.may_wrap(key)) || is_text && place.is_wrapper;
        place.in_query_rows |= envelope.is_some_and(|envelope| envelope.holds_query_rows);
        if !is_text {
            let is_label_map = word.is(LABEL_MAPS) && !value.members().is_empty();
            place.drops_empties &= !is_label_map;
            place.in_record &= !word.is(SECTIONS);
            place.in_thread |= word.is(THREADS);
            place.is_wanted |= is_label_map || word.is_paging() || self.keep.contains(&key);
        }
        place
    }

    fn stays(
        &mut self,
        key: &str,
        value: &Value,
        record: &[(String, Value)],
        envelope: Option<Envelope>,
        place: Place,
    ) -> bool {
        if self.drop.iter().any(|dropped| dropped == key) {
            self.omissions.add_dropped();
            return false;
        }
        if !self.is_lossy {
            return true;
        }
        let is_null = *value == Value::Null;
        if is_blank(key, value) && (is_null || place.drops_empties) {
            let is_answer = envelope.is_some_and(|envelope| envelope.answers_with(key, value));
            if !is_answer {
                *(if is_null { &mut self.omissions.nulls } else { &mut self.omissions.empties }) = true;
            }
            return is_answer;
        }
        let is_wanted = place.is_wanted || self.keep.iter().any(|name| name.rsplit('.').next() == Some(key));
        if is_wanted {
            return true;
        }
        let minor_fields = if self.is_aggressive() { MINOR_SERVICE_FIELDS } else { &[] };
        let minor = || minor_fields.iter().find(|field| field.matches(key, record)).map(|field| field.called);
        let plumbing = plumbing::classify(key, value, record, place.api).or_else(minor);
        plumbing.inspect(|kind| self.omissions.add(kind)).is_none()
    }

    /// Applies `keep` to a record. An envelope is left alone, so that its totals and cursors stay.
    fn select(&mut self, members: &mut Vec<(String, Value)>, envelope: Option<Envelope>) {
        let wraps = |(key, value): &(String, Value)| {
            envelope.is_some_and(|envelope| envelope.is_payload(key, value)) && !self.keep.contains(&key.as_str())
        };
        if !members.iter().any(wraps) && select::keep_only(members, &self.keep) {
            self.omissions.add_unselected();
        }
    }

    fn reduce_to_identity(&mut self, members: &mut Vec<(String, Value)>, in_file: bool) {
        // A record this small, such as a name with its value, is its own identity.
        const SMALL_RECORD: usize = 3;
        let before = members.len();
        if before > SMALL_RECORD {
            members.retain(|(key, value)| {
                let word = Word::of(key);
                let is_code = value.as_str().is_some() && shape::holds_code(key, in_file);
                word.is(IDS) || word.is(NAMES) || word.is(QUALIFIERS) || word.is(THREADS) || is_code
            });
        }
        if members.len() < before {
            self.omissions.add("details of nested records");
        }
    }
}

/// Whether the object is an MCP text block, whose text may be a whole reply.
fn is_text_block(members: &[(String, Value)]) -> bool {
    members.iter().any(|(key, value)| key == "type" && value.as_str() == Some("text"))
}

fn means_something_empty(key: &str) -> bool {
    Word::of(key).ends_with(MEANINGFUL_WHEN_EMPTY)
}

fn is_blank(key: &str, value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty() && !means_something_empty(key),
        Value::Bool(_) | Value::Number(_) => false,
    }
}
