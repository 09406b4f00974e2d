//! Decides what stays of a value.
//!
//! Everything does, unless someone asked for it to go, a service's rule in [`plumbing`] proves it needless, or it is the
//! middle of a description in a listing. List items always stay, so an index means the same as in the original.

use rustc_hash::FxHashSet;

use super::keys::Meaning;
use super::omissions::{DROPPED, Omissions, UNSELECTED};
use super::plumbing::{self, Record, Standing};
use super::shape::{self, Envelope};
use super::tree::{Id, Member, Node, Tree, make_room};
use super::{prose, read, select};
use crate::compress::{Format, Level, Options, Source};

/// Shorter JSON in a string costs less than the label that would announce it.
const SMALLEST_EMBEDDED: usize = 60;

/// What the surroundings of a value allow.
#[derive(Clone, Copy, Default)]
struct Place {
    /// Only envelopes lie between here and the root.
    outermost: bool,
    /// This is a record of the list that was asked for.
    is_row: bool,
    in_list: bool,
    in_record: bool,
    in_query_rows: bool,
    /// In a `keep` key, a paging key, a label map or a query's rows, where links are data.
    is_wanted: bool,
    in_string: bool,
    drops_empties: bool,
    /// The length for descriptions, in a listing of which nothing so far asks to be read whole.
    cuts_at: Option<u32>,
    /// The record, or one around it, can be asked for alone.
    has_address: bool,
    is_description: bool,
    is_read_whole: bool,
    is_code: bool,
    in_file: bool,
    /// A string here is a tool's whole reply.
    is_wrapper: bool,
    /// The `url` of the nearest GitHub record.
    github_link: Option<Id>,
}

pub struct Pruner<'a> {
    options: &'a Options<'a>,
    tree: &'a mut Tree,
    omissions: Omissions,
    is_lossy: bool,
    keep: Vec<&'a str>,
    drop: &'a [String],
    /// What stays of the lists and maps that are being pruned.
    open: Vec<Id>,
}

impl<'a> Pruner<'a> {
    pub fn new(tree: &'a mut Tree, options: &'a Options<'a>) -> Self {
        let is_lossy = options.level >= Level::Balanced;
        let (keep, drop) = if is_lossy || options.explicit { (options.keep, options.drop) } else { (&[][..], &[][..]) };
        let keep = keep.iter().map(String::as_str).collect();
        Self { options, tree, omissions: Omissions::default(), is_lossy, keep, drop, open: Vec::new() }
    }

    /// What was left out. `None` if the tree ran out of room before all was pruned.
    pub fn finish(self) -> Option<Omissions> {
        (!self.tree.is_full()).then_some(self.omissions)
    }

    pub fn root(&mut self, value: Id) -> Id {
        let drops_empties = self.is_lossy && self.options.explicit;
        self.value(value, Place { outermost: true, is_wrapper: true, drops_empties, ..Place::default() })
    }

    fn is_aggressive(&self) -> bool {
        self.options.level == Level::Aggressive
    }

    /// Whether no rule could change the value, wherever it stands.
    fn is_settled(&self, value: Id) -> bool {
        self.tree.is_scalar(value) && self.tree.size(value) < SMALLEST_EMBEDDED
    }

    fn value(&mut self, value: Id, place: Place) -> Id {
        match self.tree.node(value) {
            _ if self.tree.is_full() => value,
            Node::Text(_) if !place.is_code => self.text(value, place),
            Node::List(_) => self.list(value, place),
            Node::Map(_) => self.object(value, place),
            _ => value,
        }
    }

    fn text(&mut self, id: Id, place: Place) -> Id {
        if let Some(embedded) = self.embedded(id, place) {
            return embedded;
        }
        let limit = place.cuts_at.filter(|_| place.is_description);
        let cut = limit.and_then(|limit| prose::cut(self.tree.spelling(id), limit as usize, self.options.handle));
        self.omissions.cut_texts += usize::from(cut.is_some());
        cut.map_or(id, |cut| self.tree.add(Node::Text(&cut)))
    }

    /// Opens a string that holds JSON. Unless it is a tool's wrapped reply, it must be possible to write it back exactly.
    fn embedded(&mut self, id: Id, place: Place) -> Option<Id> {
        let text = self.tree.spelling(id);
        let may_open = self.options.format == Format::Compact && !place.in_string && text.len() >= SMALLEST_EMBEDDED;
        let is_reply = place.is_wrapper && self.is_lossy;
        if !may_open || !text.trim_start().starts_with(['[', '{']) || !is_reply && !text.ends_with([']', '}']) {
            return None;
        }
        let text = text.to_owned();
        let value = read::whole(self.tree, &text)?;
        let mut written = String::with_capacity(text.len());
        self.tree.write_json(value, &mut written);
        let is_exact = written == text;
        drop((written, text));
        if !is_exact && !is_reply {
            return None;
        }
        self.omissions.reformatted_strings |= !is_exact;
        let inner = if is_reply { self.value(value, Place { in_string: true, ..place }) } else { value };
        Some(self.tree.add(Node::Embedded(inner)))
    }

    fn list(&mut self, list: Id, outer: Place) -> Id {
        let items = self.tree.items(list);
        let (count, is_row) = (items.len(), outer.outermost && shape::are_records(self.tree, items));
        let mut place = Place { outermost: false, is_row, is_wrapper: false, is_description: false, ..outer };
        // A list of one is how many tools return a single object.
        if is_row && self.is_lossy && count > 1 {
            place.in_list = true;
            place.is_wanted |= place.in_query_rows;
            if !place.in_query_rows && !shape::are_query_rows(self.tree, items) {
                place.cuts_at =
                    self.cut_limit(count).filter(|&limit| !shape::start_alike(self.tree, items, limit as usize));
            }
            if place.drops_empties {
                self.name_empty_columns(list);
            }
        }
        // The list is copied only from its first change on.
        let start = self.open.len();
        for at in 0..count {
            let item = self.tree.items(list)[at];
            let pruned = if self.is_settled(item) { item } else { self.value(item, place) };
            if pruned != item && self.open.len() == start {
                make_room(&mut self.open, count);
                self.open.extend_from_slice(self.tree.items(list));
            }
            if pruned != item {
                self.open[start + at] = pruned;
            }
        }
        let pruned = if self.open.len() == start { list } else { self.tree.add(Node::List(&self.open[start..])) };
        self.open.truncate(start);
        pruned
    }

    fn cut_limit(&self, records: usize) -> Option<u32> {
        // What was searched for may be in any part of a text.
        let chars =
            u32::try_from(self.options.cut_chars).ok().filter(|_| !matches!(self.options.source, Source::Search))?;
        if self.is_aggressive() {
            return Some(chars / 4);
        }
        (records >= self.options.cut_from_records).then_some(chars)
    }

    fn name_empty_columns(&mut self, list: Id) {
        let tree = &*self.tree;
        let members = || tree.items(list).iter().flat_map(|&record| tree.members(record));
        let mut settled: FxHashSet<Id> =
            members().filter(|member| !is_idle(tree, **member)).map(|[key, _]| *key).collect();
        for key in members().filter(|[key, _]| settled.insert(*key)).map(|[key, _]| tree.spelling(*key)) {
            if (self.keep.is_empty() || self.keep.contains(&key)) && !self.drop.iter().any(|dropped| dropped == key) {
                self.omissions.add_empty_column(key);
            }
        }
    }

    fn object(&mut self, original: Id, outer: Place) -> Id {
        let (tree, keys) = (&*self.tree, self.tree.meaning(original));
        let envelope = outer.outermost.then(|| Envelope::of(tree, original)).flatten();
        let mut place = Place { outermost: false, is_row: false, ..outer };
        if self.is_lossy && keys.is(Meaning::MAYBE_PLUMBING) {
            place.github_link = plumbing::github_link(tree, original).or(outer.github_link);
        }
        place.in_file = outer.in_file || shape::describes_file(tree, original);
        if place.cuts_at.is_some() {
            place.has_address = outer.has_address || shape::has_address(tree, original);
            place.cuts_at = place.cuts_at.filter(|_| shape::is_uneventful(tree, original));
        }
        place.is_description = place.has_address && keys.is(Meaning::HEADING) && !place.is_read_whole;
        let is_text_block = || tree.get(original, "type").and_then(|kind| tree.text(kind)) == Some("text");
        place.is_wrapper = outer.outermost || outer.is_row && keys.is(Meaning::WRAPPER) && is_text_block();

        let mut map = original;
        if (outer.is_row || outer.outermost) && !self.keep.is_empty() {
            map = self.select(map, envelope);
        }
        if self.is_aggressive() {
            let has_identity = shape::has_identity(self.tree, map);
            if has_identity && outer.in_record && !outer.is_row && !outer.is_wanted && !shape::is_message(keys) {
                map = self.reduce_to_identity(map, place.in_file);
            }
            place.in_record |= has_identity || outer.is_row;
        }
        let standing = match outer.is_row || outer.outermost {
            true if outer.in_list => Standing::Listed,
            true => Standing::Alone,
            false => Standing::Nested,
        };
        let start = self.open.len();
        self.open_members(map, standing, envelope, place);
        let mut end = start;
        for at in (start..self.open.len()).step_by(2) {
            let (key, value) = (self.open[at], self.open[at + 1]);
            let mut pruned = value;
            if !self.is_settled(value) {
                pruned = self.value(value, self.place_of([key, value], envelope, place));
            }
            let is_emptied = place.drops_empties && pruned != value && is_idle(self.tree, [key, pruned]);
            if !is_emptied {
                (self.open[end], self.open[end + 1]) = (key, pruned);
                end += 2;
            }
        }
        let members = self.open[start..end].as_chunks().0;
        let pruned = if members == self.tree.members(map) { map } else { self.tree.add(Node::Map(members)) };
        self.open.truncate(start);
        pruned
    }

    /// Puts the members that stay on the stack.
    fn open_members(&mut self, map: Id, standing: Standing, envelope: Option<Envelope>, place: Place) {
        let (tree, is_aggressive) = (&*self.tree, self.is_aggressive());
        let may_be_plumbing = self.is_lossy && !place.is_wanted && tree.meaning(map).is(Meaning::MAYBE_PLUMBING);
        let record = may_be_plumbing.then(|| Record::new(tree, map, standing, place.github_link));
        for &[key, value] in tree.members(map) {
            let meaning = tree.meaning(key);
            if self.drop.iter().any(|dropped| dropped == tree.spelling(key)) {
                self.omissions.add(DROPPED);
                continue;
            }
            let is_null = || tree.node(value) == Node::Literal("null");
            let asks_for_no_blanks = self.is_lossy && self.options.explicit && (place.drops_empties || is_null());
            if asks_for_no_blanks && is_idle(tree, [key, value]) {
                if !envelope.is_some_and(|envelope| envelope.answers_with(meaning, tree.node(value))) {
                    *(if is_null() { &mut self.omissions.nulls } else { &mut self.omissions.empties }) = true;
                    continue;
                }
            } else if let Some(record) = record.as_ref().filter(|_| meaning.is(Meaning::MAYBE_PLUMBING))
                && !self.keep.iter().any(|name| name.rsplit('.').next() == Some(tree.spelling(key)))
                && let Some(called) = record.classify([key, value], is_aggressive)
            {
                self.omissions.add(called);
                continue;
            }
            self.open.extend([key, value]);
        }
    }

    /// The place of a member's value, given that of its record.
    fn place_of(&self, [key, value]: Member, envelope: Option<Envelope>, mut place: Place) -> Place {
        let tree = &*self.tree;
        let (name, key) = (tree.spelling(key), tree.meaning(key));
        let text = tree.text(tree.items(value).first().copied().unwrap_or(value));
        let may_be_json_file = name.starts_with("content") && text.is_some_and(|text| text.starts_with(['{', '[']));
        place.is_code = text.is_some() && shape::holds_code(key, place.in_file || may_be_json_file);
        place.is_description &= key.is(Meaning::DESCRIPTION);
        place.is_wrapper &= key.is(Meaning::WRAPPER);
        place.outermost = envelope.is_some_and(|envelope| envelope.may_wrap(key)) || text.is_some() && place.is_wrapper;
        place.in_query_rows |= envelope.is_some_and(|envelope| envelope.holds_query_rows);
        if text.is_none() {
            let is_label_map = key.is(Meaning::LABEL_MAP) && tree.is_record(value);
            place.in_file |= key.is(Meaning::FILE_NAME);
            place.drops_empties &= !is_label_map;
            place.in_record &= !key.is(Meaning::SECTION);
            place.is_wanted |= is_label_map || key.is(Meaning::PAGING) || self.keep.contains(&name);
            // These hold what was said or what went wrong, whatever the keys in them are called.
            place.is_read_whole |= key.is(Meaning::THREAD | Meaning::FAULT);
            place.github_link = place.github_link.filter(|_| !key.is(Meaning::USER_DATA));
        }
        place
    }

    /// Applies `keep` to a record. An envelope is left alone, so that its totals and cursors stay.
    fn select(&mut self, map: Id, envelope: Option<Envelope>) -> Id {
        let wraps = |&member: &Member| {
            envelope.is_some_and(|envelope| envelope.is_payload(self.tree, member))
                && !self.keep.contains(&self.tree.spelling(member[0]))
        };
        if self.tree.members(map).iter().any(wraps) {
            return map;
        }
        let selected = select::keep_only(self.tree, map, &self.keep);
        if selected != map {
            self.omissions.add(UNSELECTED);
        }
        selected
    }

    fn reduce_to_identity(&mut self, map: Id, in_file: bool) -> Id {
        // A record this small, such as a name with its value, is its own identity.
        const SMALL_RECORD: usize = 3;
        let tree = &*self.tree;
        let mut members = tree.members(map).to_vec();
        let count = members.len();
        if count <= SMALL_RECORD || !shape::is_uneventful(tree, map) {
            return map;
        }
        members.retain(|&[key, value]| {
            let key = tree.meaning(key);
            key.is(Meaning::ID | Meaning::NAME | Meaning::QUALIFIER | Meaning::THREAD)
                || tree.text(value).is_some() && shape::holds_code(key, in_file)
        });
        if members.len() < count {
            self.omissions.add("details of nested records");
        }
        self.tree.add(Node::Map(&members))
    }
}

/// Whether a request for no blanks drops this member.
fn is_idle(tree: &Tree, [key, value]: Member) -> bool {
    tree.is_blank(value) && !(tree.is_map(value) && tree.meaning(key).is(Meaning::TELLING_WHEN_EMPTY))
}
