//! Shortens JSON to a size by leaving out the ends of its largest lists, maps and texts.

use super::conventions::{LOG_KEYS, Word};
use super::source::{self, Notation, Part};
use super::tree::{Id, Node, Tree};
use super::{Document, prose};
use crate::compress::budget::Fitted;
use crate::compress::{Format, Options};
use crate::{Handle, marker};

/// A map with more members than this is a collection; one with fewer keeps all of its keys.
const MOST_FIELDS: usize = 64;
/// Values this small stay whole, since saying what is missing would take as much.
const SMALLEST_CUT: usize = 200;
const MOST_GAPS_NAMED: usize = 3;

pub struct Trimmable<'a> {
    document: Document<'a>,
    format: Format,
    handle: Handle,
    /// JSON Pointers work on the original: it holds one value or sequence, and nothing else that could pass for JSON.
    has_pointers: bool,
    /// The original has one value on each line, from the first on.
    has_lines: bool,
}

impl<'a> Trimmable<'a> {
    pub fn read(original: &'a str, options: &Options) -> Option<Self> {
        let document = Document::new(source::read(original, options)?, options);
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
        Some(Self { document, format: options.format, handle: options.handle, has_pointers, has_lines })
    }

    /// Whether the lines are a structured log, whose failures and end matter more than its first records.
    pub fn is_log(&self) -> bool {
        let Document { tree, parts, .. } = &self.document;
        let is_event = |&id: &Id| tree.members(id).iter().any(|(key, _)| Word::of(key).is(LOG_KEYS));
        self.has_lines && tree.items(parts[0].value).iter().all(is_event)
    }

    /// The text with about `allowance` bytes of its values, and notes on the rest.
    pub fn cut(&mut self, allowance: usize) -> Fitted {
        let Document { tree, parts, .. } = &mut self.document;
        let share = fair_share(parts.iter().map(|part| tree.size(part.value)).collect(), allowance);
        let mut trimmer = Trimmer { tree, handle: self.handle, gaps: Vec::new() };
        let root = self.has_pointers.then_some("");
        let parts: Vec<Part<Id>> = parts.iter().map(|part| part.map(|id| trimmer.trim(id, share, root))).collect();
        let gaps = trimmer.gaps;
        let mut notes: Vec<String> = gaps.iter().take(MOST_GAPS_NAMED).map(|gap| self.describe(gap, &parts)).collect();
        if gaps.len() > MOST_GAPS_NAMED {
            notes.push(format!("{} more values cut likewise", gaps.len() - MOST_GAPS_NAMED));
        }
        Fitted { text: self.document.write(&parts, self.format), notes }
    }

    fn describe(&self, gap: &Gap, parts: &[Part<Id>]) -> String {
        let Gap { shown, total, unit, .. } = *gap;
        let way = match gap.pointer.as_deref() {
            _ if self.has_lines && gap.id == parts[0].value => format!("lines \"{}-{total}\"", shown + 1),
            Some(pointer) if unit == "items" => format!("path \"{pointer}/{shown}-{}\"", total - 1),
            Some(pointer) if !pointer.is_empty() => format!("path \"{pointer}\""),
            _ => "grep or offset".into(),
        };
        format!("only {shown} of {total} {unit} fit, for the rest use {way}")
    }
}

struct Gap {
    id: Id,
    pointer: Option<String>,
    shown: usize,
    total: usize,
    unit: &'static str,
}

struct Trimmer<'a> {
    tree: &'a mut Tree,
    handle: Handle,
    gaps: Vec<Gap>,
}

impl Trimmer<'_> {
    fn trim(&mut self, id: Id, allowance: usize, pointer: Option<&str>) -> Id {
        if self.tree.size(id) <= allowance.max(SMALLEST_CUT) {
            return id;
        }
        let (node, shown, total, unit) = match self.tree.node(id) {
            Node::Literal(_) => return id,
            // A second mark would miscount what is missing.
            Node::Text(text) if text.ends_with(']') && marker::handles_in(text).any(|mark| mark == self.handle) => {
                return id;
            }
            Node::Text(text) => {
                let end = text.floor_char_boundary(allowance);
                let end =
                    text[..end].rfind('\n').filter(|line_end| line_end * 2 > end).map_or(end, |line_end| line_end + 1);
                let node = Node::Text(prose::cut_at(text, end, self.handle));
                (node, text[..end].chars().count(), text.chars().count(), "characters")
            }
            &Node::Embedded(inner) => {
                let inner = self.trim(inner, allowance, pointer);
                return self.tree.add_unshared(Node::Embedded(inner));
            }
            Node::List(items) => {
                let (total, sizes) = (items.len(), items.iter().map(|&item| self.tree.size(item) + 1));
                let (count, spare) = leading(sizes, allowance);
                let mut kept = items[..count].to_vec();
                if let Some((last, spare)) = kept.last_mut().zip(spare) {
                    *last = self.trim(*last, spare, step(pointer, &(count - 1).to_string()).as_deref());
                }
                (Node::List(kept), count, total, "items")
            }
            Node::Map(members) => {
                let total = members.len();
                let kept = self.members(id, allowance, pointer);
                let shown = kept.len();
                (Node::Map(kept), shown, total, "keys")
            }
        };
        let is_collection = !matches!(node, Node::Text(_));
        let id = if is_collection && shown < total {
            self.tree.add_partial(node, total)
        } else {
            self.tree.add_unshared(node)
        };
        if shown < total {
            self.gaps.push(Gap { id, pointer: pointer.map(str::to_owned), shown, total, unit });
        }
        id
    }

    fn members(&mut self, map: Id, allowance: usize, pointer: Option<&str>) -> Vec<(String, Id)> {
        let members = self.tree.members(map);
        let sizes = || members.iter().map(|(key, id)| key.len() + self.tree.size(*id) + 2);
        let share = fair_share(sizes().collect(), allowance);
        let (mut kept, share) = if members.len() <= MOST_FIELDS || share > allowance / 8 {
            (members.to_vec(), share)
        } else {
            let (count, spare) = leading(sizes(), allowance);
            let paging = members[count..].iter().filter(|(key, _)| Word::of(key).is_paging()).take(MOST_FIELDS / 8);
            (members[..count].iter().chain(paging).cloned().collect(), spare.unwrap_or(allowance))
        };
        for (key, id) in &mut kept {
            // A cursor is useless unless whole.
            let is_cursor = self.tree.is_scalar(*id) && Word::of(key).is_paging();
            if self.tree.size(*id) > share && !is_cursor {
                *id = self.trim(*id, share, step(pointer, key).as_deref());
            }
        }
        kept
    }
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
