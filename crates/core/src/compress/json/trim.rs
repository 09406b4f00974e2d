//! Shortens JSON to a size by leaving out the ends of its largest lists and maps, and the middle of its longest texts.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::keys::Meaning;
use super::source::{self, Notation, Part};
use super::tree::{Id, Member, Node, Tree};
use super::unseen::Census;
use super::{Document, prose};
use crate::Handle;
use crate::compress::budget::{Fitted, line_end_before, line_start_after};
use crate::compress::{Format, Options};

/// A map with more members than this is a collection; one with fewer keeps all of its keys.
const MOST_FIELDS: usize = 64;
/// Values this small stay whole, since saying what is missing would take as much.
const SMALLEST_CUT: usize = 200;
const MOST_CUTS_NAMED: usize = 3;

pub struct Trimmable<'a> {
    document: Document<'a>,
    format: Format,
    handle: Handle,
    /// JSON Pointers work on the original: it holds one value or sequence, and nothing else that could pass for JSON.
    has_pointers: bool,
    /// The original has one value on each line, from the first on.
    has_lines: bool,
    /// Of each list that has been cut, since the next attempt cuts it again.
    censuses: FxHashMap<Id, Census>,
}

impl<'a> Trimmable<'a> {
    pub fn read(original: &'a str, options: &Options) -> Option<Self> {
        let mut tree = Tree::for_text(original.len());
        let source = source::find(&mut tree, original, options)?;
        let document = Document::new(tree, &source, options)?;
        let only = if let [only] = document.parts[..] { Some(only) } else { None };
        let ending = document.ending.trim_start();
        let has_pointers = only.is_some_and(|part| {
            let stands_out = !part.prose.contains(['[', '{']) && (ending.is_empty() || ending.starts_with("```"));
            stands_out && part.notation != Notation::Python && !part.written.starts_with('"')
        });
        let has_lines = only.filter(|part| part.prose.is_empty() && ending.is_empty()).is_some_and(|part| {
            let values = document.tree.items(part.value).len();
            let is_whole = |line: &str| line.starts_with(['{', '[']) && line.trim_end().ends_with(['}', ']']);
            let lines = || original.trim_end().lines();
            part.notation == Notation::Sequence && lines().count() == values && lines().all(is_whole)
        });
        let censuses = FxHashMap::default();
        Some(Self { document, format: options.format, handle: options.handle, has_pointers, has_lines, censuses })
    }

    /// Whether the lines are a structured log, whose failures and end matter more than its first records.
    pub fn is_log(&self) -> bool {
        let Document { tree, parts, .. } = &self.document;
        let is_event = |&id: &Id| tree.is_map(id) && tree.meaning(id).is(Meaning::LOG);
        self.has_lines && tree.items(parts[0].value).iter().all(is_event)
    }

    /// The text with about `allowance` bytes of its values, and notes on the rest.
    pub fn cut(&mut self, allowance: usize) -> Fitted {
        let Document { tree, parts, .. } = &mut self.document;
        let share = fair_share(parts.iter().map(|part| tree.size(part.value)).collect(), allowance);
        let mut trimmer = Trimmer { tree, handle: self.handle, cuts: Vec::new() };
        let root = self.has_pointers.then_some("");
        let parts: Vec<_> =
            parts.iter().map(|&part| Part { value: trimmer.trim(part.value, share, root), ..part }).collect();
        let cuts = trimmer.cuts;
        let mut notes: Vec<String> = cuts.iter().take(MOST_CUTS_NAMED).map(|cut| self.describe(cut)).collect();
        if cuts.len() > MOST_CUTS_NAMED {
            notes.push(format!("{} more values cut likewise", cuts.len() - MOST_CUTS_NAMED));
        }
        Fitted { text: self.document.write(&parts, self.format, usize::MAX).unwrap_or_default(), notes }
    }

    fn describe(&mut self, cut: &Cut) -> String {
        let Cut { shown, total, unit, .. } = *cut;
        let Document { tree, parts, .. } = &self.document;
        let is_lines = self.has_lines && cut.id == parts[0].value;
        let way = match cut.pointer.as_deref() {
            _ if is_lines => format!("lines \"{}-{total}\"", shown + 1),
            Some(pointer) if unit == "items" => format!("path \"{pointer}/{shown}-{}\"", total - 1),
            Some(pointer) if !pointer.is_empty() => format!("path \"{pointer}\""),
            _ => "grep or offset".into(),
        };
        let census = self.censuses.entry(cut.id).or_insert_with(|| Census::of(tree, tree.items(cut.id)));
        let unseen =
            census.describe(tree, shown, |at| if is_lines { format!("line {}", at + 1) } else { format!("item {at}") });
        let unseen = unseen.map(|values| format!(" (the others also have {values})")).unwrap_or_default();
        format!("only {shown} of {total} {unit} fit{unseen}, for the rest use {way}")
    }
}

struct Cut {
    /// The value before it was cut.
    id: Id,
    pointer: Option<String>,
    shown: usize,
    total: usize,
    unit: &'static str,
}

struct Trimmer<'a> {
    tree: &'a mut Tree,
    handle: Handle,
    cuts: Vec<Cut>,
}

impl Trimmer<'_> {
    fn trim(&mut self, id: Id, allowance: usize, pointer: Option<&str>) -> Id {
        if self.tree.size(id) <= allowance.max(SMALLEST_CUT) {
            return id;
        }
        let (trimmed, shown, total, unit) = match self.tree.node(id) {
            Node::Literal(_) => return id,
            // A second mark would miscount what is missing.
            Node::Text(text) if text.contains(&format!(" chars, {}]", self.handle)) => return id,
            Node::Text(text) => {
                let gap = middle(text, allowance);
                let total = text.chars().count();
                let shown = total - text[gap.clone()].chars().count();
                let cut = prose::cut_out(text, gap, self.handle);
                (self.tree.add(Node::Text(&cut)), shown, total, "characters")
            }
            Node::Embedded(inner) => {
                let inner = self.trim(inner, allowance, pointer);
                return self.tree.add(Node::Embedded(inner));
            }
            Node::List(items) => {
                let (total, sizes) = (items.len(), items.iter().map(|&item| self.tree.size(item) + 1));
                let (count, spare) = leading(sizes, allowance);
                let mut kept = items[..count].to_vec();
                if let Some((last, spare)) = kept.last_mut().zip(spare) {
                    *last = self.trim(*last, spare, step(pointer, &(count - 1).to_string()).as_deref());
                }
                (self.add(Node::List(&kept), count, total), count, total, "items")
            }
            Node::Map(members) => {
                let total = members.len();
                let kept = self.members(id, allowance, pointer);
                (self.add(Node::Map(&kept), kept.len(), total), kept.len(), total, "keys")
            }
        };
        if shown < total {
            self.cuts.push(Cut { id, pointer: pointer.map(str::to_owned), shown, total, unit });
        }
        trimmed
    }

    fn add(&mut self, node: Node, shown: usize, total: usize) -> Id {
        if shown < total { self.tree.add_partial(node, total) } else { self.tree.add(node) }
    }

    fn members(&mut self, map: Id, allowance: usize, pointer: Option<&str>) -> Vec<Member> {
        let tree = &*self.tree;
        let members = tree.members(map);
        let sizes = || members.iter().map(|&member| tree.member_size(member));
        let share = fair_share(sizes().collect(), allowance);
        let (mut kept, share) = if members.len() <= MOST_FIELDS || share > allowance / 8 {
            (members.to_vec(), share)
        } else {
            let (count, spare) = leading(sizes(), allowance);
            let is_telling =
                |member: &&Member| tree.meaning(member[0]).is(Meaning::PAGING | Meaning::FAULT | Meaning::STATUS);
            let telling = members[count..].iter().filter(is_telling).take(MOST_FIELDS / 8);
            (members[..count].iter().chain(telling).copied().collect(), spare.unwrap_or(allowance))
        };
        for [key, value] in &mut kept {
            // A cursor is useless unless whole.
            let is_cursor = self.tree.is_scalar(*value) && self.tree.meaning(*key).is(Meaning::PAGING);
            if self.tree.size(*value) > share && !is_cursor {
                let pointer = step(pointer, self.tree.spelling(*key));
                *value = self.trim(*value, share, pointer.as_deref());
            }
        }
        kept
    }
}

/// What must go for `allowance` bytes of `text` to stay. The end does, since that is where a cause or a verdict is.
fn middle(text: &str, allowance: usize) -> Range<usize> {
    let (head, tail) = (allowance - allowance / 3, allowance / 3);
    line_end_before(text, head)..line_start_after(text, text.len() - tail, tail / 2)
}

/// How many entries to show, and the room for the last if that must be cut: better so than leaving half the room unused.
fn leading(sizes: impl Iterator<Item = usize>, allowance: usize) -> (usize, Option<usize>) {
    let (mut count, mut spare) = (0, allowance);
    for size in sizes {
        if size > spare {
            return if count == 0 || spare > allowance / 2 { (count + 1, Some(spare)) } else { (count, None) };
        }
        (count, spare) = (count + 1, spare - size);
    }
    (count, None)
}

/// The size to which the largest values must shrink for all to fit.
fn fair_share(mut sizes: Vec<usize>, allowance: usize) -> usize {
    sizes.sort_unstable();
    let mut spare = allowance;
    for (at, &size) in sizes.iter().enumerate() {
        let share = spare / (sizes.len() - at);
        if size > share {
            return share;
        }
        spare -= size;
    }
    allowance
}

/// The pointer one step further, unless it would be too long or too odd to stand in the marker.
fn step(pointer: Option<&str>, key: &str) -> Option<String> {
    const LONGEST_POINTER: usize = 160;
    let is_odd = |c: char| c.is_control() || c.is_whitespace() && c != ' ' || "[]\"\\;".contains(c);
    let pointer = pointer.filter(|pointer| pointer.len() + key.len() <= LONGEST_POINTER && !key.contains(is_odd))?;
    Some(format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")))
}
