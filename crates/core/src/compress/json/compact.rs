//! Writes the compact form: a member or a record on each line, indented by one space for each level.

use std::fmt::Write;

use super::names::{self, EMBEDDED, Names, SMALLEST_NAMED};
use super::table::{Field, Placement, Planner, Step, Table};
use super::tree::{Id, Member, Node, Tree};
use super::{shape, syntax};
use crate::json::separated;

/// Lists and maps up to these sizes stay on their key's line.
const SHORT_LIST: usize = 100;
const SHORT_MAP: usize = 240;
/// Deeper values go on one line, so that indentation cannot outgrow the input.
const DEEPEST_INDENT: usize = 16;

/// A field's path, and its value where it has one.
type Assignment<'t, 'a> = (&'t Field<'a>, Option<Id>);

pub struct Writer<'a> {
    tree: &'a Tree,
    /// By each value's number.
    occurrences: &'a [u32],
    keeps_order: bool,
    /// Writing stops at this many bytes.
    limit: usize,
    out: String,
    /// Places in `out` for values that may get a name, which is known only once all are counted.
    slots: Vec<(usize, Id, &'a str)>,
    definitions_at: Option<usize>,
}

impl<'a> Writer<'a> {
    pub fn new(tree: &'a Tree, occurrences: &'a [u32], keeps_order: bool, limit: usize) -> Self {
        Self { tree, occurrences, keeps_order, limit, out: String::new(), slots: Vec::new(), definitions_at: None }
    }

    pub fn part(&mut self, prose: &str, value: Id) {
        self.out.push_str(prose);
        if !prose.is_empty() && !prose.ends_with('\n') {
            self.out.push('\n');
        }
        self.definitions_at.get_or_insert(self.out.len());
        self.block(value, "", 0);
    }

    /// The text, unless it passed the limit.
    pub fn finish(self) -> Option<String> {
        if self.is_over_limit() {
            return None;
        }
        let names = Names::choose(self.tree, self.occurrences, self.slots.iter().map(|&(_, id, key)| (id, key)));
        let mut copied = self.definitions_at.unwrap_or(0);
        let mut out = self.out[..copied].to_owned();
        names.write_definitions(&mut out);
        for &(at, id, _) in &self.slots {
            out.push_str(&self.out[copied..at]);
            names.write(id, &mut out);
            copied = at;
        }
        Some(out + &self.out[copied..])
    }

    fn is_over_limit(&self) -> bool {
        self.out.len() > self.limit
    }

    fn planner(&self, rows: usize) -> Planner<'a> {
        Planner::new(self.tree, self.occurrences, rows, self.keeps_order)
    }

    /// Whether the value goes on one line whatever it is.
    fn stays_inline(&self, id: Id, depth: usize) -> bool {
        depth > DEEPEST_INDENT || depth > 0 && names::is_worth_a_name(self.tree, id, self.occurrences[id as usize])
    }

    fn inline(&mut self, id: Id, key: &'a str) {
        if self.tree.size(id) < SMALLEST_NAMED {
            names::write_small(self.tree, id, &mut self.out);
        } else {
            self.slots.push((self.out.len(), id, key));
        }
    }

    fn new_line(&mut self, depth: usize) {
        if !self.is_over_limit() {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n(' ', depth));
        }
    }

    /// Writes a value from the current place on; further lines get `depth` spaces.
    fn block(&mut self, id: Id, key: &'a str, depth: usize) {
        let tree = self.tree;
        if self.is_over_limit() {
            return;
        }
        if self.stays_inline(id, depth) {
            return self.inline(id, key);
        }
        match tree.node(id) {
            Node::Embedded(inner) => {
                self.out.push_str(EMBEDDED);
                self.block(inner, key, depth);
            }
            Node::List(items) if tree.size(id) > SHORT_LIST => self.list(id, items, key, depth),
            Node::Map(members) if tree.size(id) > SHORT_MAP || depth == 0 && !members.is_empty() => {
                self.map(id, members, depth);
            }
            _ => self.inline(id, key),
        }
    }

    fn list(&mut self, id: Id, items: &[Id], key: &'a str, depth: usize) {
        let tree = self.tree;
        if let Some(table) = self.planner(items.len()).of_records(items) {
            self.count(id, items.len(), "rows");
            return self.table(id, &table, depth);
        }
        let are_short = tree.size(id) < items.len() * SMALLEST_NAMED;
        if are_short && items.iter().all(|&item| tree.is_scalar(item)) || tree.size(id) <= SHORT_MAP {
            return self.inline(id, key);
        }
        let is_flat_list = |&item: &Id| {
            let cells = tree.items(item);
            !cells.is_empty() && cells.iter().all(|&cell| tree.is_scalar(cell)) && tree.full_length(item).is_none()
        };
        if items.len() > 1 && items.iter().all(is_flat_list) {
            return self.flat_lists(id, key, depth);
        }
        self.count(id, items.len(), if tree.full_length(id).unwrap_or(items.len()) == 1 { "item" } else { "items" });
        for &item in items {
            self.new_line(depth);
            self.out.push('-');
            // Without the space a number would read as negative.
            if !tree.is_record(item) {
                self.out.push(' ');
            }
            self.block(item, key, depth + 1);
        }
        self.end_collection(id, depth);
    }

    fn flat_lists(&mut self, id: Id, key: &'a str, depth: usize) {
        let tree = self.tree;
        self.count(id, tree.items(id).len(), "lists");
        for &list in tree.items(id) {
            self.new_line(depth);
            for (at, &cell) in tree.items(list).iter().enumerate() {
                self.out.push_str(if at > 0 { "," } else { "" });
                self.inline(cell, key);
            }
        }
        self.end_collection(id, depth);
    }

    fn map(&mut self, id: Id, members: &[Member], depth: usize) {
        if let Some(table) = self.keyed_table(members) {
            self.count(id, members.len(), "rows by key");
            return self.table(id, &table, depth);
        }
        if self.tree.full_length(id).is_some() {
            self.count(id, members.len(), "keys");
        }
        let starts_line = self.slots.last().is_none_or(|slot| slot.0 < self.out.len())
            && (self.out.is_empty() || self.out.ends_with('\n'));
        for (at, &[key, value]) in members.iter().enumerate() {
            if at > 0 || !starts_line {
                self.new_line(depth);
            }
            let name = self.tree.spelling(key);
            syntax::write_key(&mut self.out, name);
            self.out.push(':');
            match self.query_table(id, [key, value], depth + 1) {
                Some(table) => {
                    self.count(value, self.tree.items(value).len(), "rows, each a list");
                    self.table(value, &table, depth + 1);
                }
                None => self.block(value, name, depth + 1),
            }
        }
        self.end_collection(id, depth);
    }

    /// The table for rows that are lists, whose columns `envelope` names.
    fn query_table(&self, envelope: Id, [key, rows]: Member, depth: usize) -> Option<Table<'a>> {
        if self.tree.size(rows) <= SHORT_MAP || self.stays_inline(rows, depth) {
            return None;
        }
        let names = shape::column_names(self.tree, envelope, [key, rows])?;
        let rows = self.tree.items(rows);
        self.planner(rows.len()).of_lists(rows, &names)
    }

    /// The table for a map from ids to records. Sections of a config are records too, but share few keys.
    fn keyed_table(&self, members: &[Member]) -> Option<Table<'a>> {
        let records: Option<Vec<Id>> = members.iter().map(|&[_, id]| self.tree.is_record(id).then_some(id)).collect();
        let table = self.planner(members.len()).of_records(&records.filter(|records| records.len() >= 3)?)?;
        let is_well_filled = |&at: &usize| table.fields[at].cells.len() * 4 >= members.len() * 3;
        (table.columns.iter().filter(|at| is_well_filled(at)).count() * 2 >= table.columns.len()).then_some(table)
    }

    fn end_collection(&mut self, id: Id, depth: usize) {
        if let Some(fold) = names::missing(self.tree, id) {
            self.new_line(depth);
            self.out.push_str(&fold);
        }
    }

    fn count(&mut self, id: Id, shown: usize, unit: &str) {
        _ = match self.tree.full_length(id) {
            Some(full_length) => write!(self.out, "({shown} of {full_length} {unit})"),
            None => write!(self.out, "({shown} {unit})"),
        };
    }

    /// Writes `table`, which was planned for the list or map `id`.
    fn table(&mut self, id: Id, table: &Table<'a>, depth: usize) {
        let tree = self.tree;
        self.heading(table, tree.full_length(id).is_some(), depth);
        let rows = (tree.items(id).len() + tree.members(id).len()) as u32;
        let named = named_cells(table, rows);
        let mut named = named.iter().peekable();
        let mut columns: Vec<_> = table
            .columns
            .iter()
            .map(|&at| (table.fields[at].key(), table.fields[at].cells.iter().peekable()))
            .collect();
        let (mut beside, mut below) = (Vec::new(), Vec::new());
        for row in 0..rows {
            if self.is_over_limit() {
                return;
            }
            self.new_line(depth);
            if let Some(&[key, _]) = tree.members(id).get(row as usize) {
                syntax::write_key(&mut self.out, tree.spelling(key));
                self.out.push(':');
            }
            for (at, (key, cells)) in columns.iter_mut().enumerate() {
                if at > 0 {
                    self.out.push(',');
                }
                if let Some(&(_, id)) = cells.next_if(|cell| cell.0 == row) {
                    self.inline(id, key);
                }
            }
            while let Some(&(_, at, value)) = named.next_if(|cell| cell.0 == row) {
                let field = &table.fields[at as usize];
                match value.filter(|_| field.placement == Placement::Below) {
                    Some(id) => below.push((field, id)),
                    None => beside.push((field, value)),
                }
            }
            if !beside.is_empty() {
                self.out.push(',');
                self.assignments(&beside, 0);
                beside.clear();
            }
            for (field, id) in below.drain(..) {
                self.new_line(depth + 1);
                write_path(&mut self.out, &field.path);
                self.out.push(':');
                self.block(id, field.key(), depth + 2);
            }
        }
        self.end_collection(id, depth);
    }

    fn heading(&mut self, table: &Table<'a>, is_partial: bool, depth: usize) {
        let fields = &table.fields;
        self.out.push(' ');
        separated(&mut self.out, &table.columns, |out, &at| write_path(out, &fields[at].path));
        let (mut constant, mut usual, mut copies) = (Vec::new(), Vec::new(), Vec::new());
        for field in fields {
            match field.placement {
                Placement::Constant(id) => constant.push((field, Some(id))),
                Placement::Usual(id) => usual.push((field, Some(id))),
                Placement::Copy(of) => copies.push((field, &fields[of])),
                _ => {}
            }
        }
        let all_rows = if is_partial { "all rows shown: " } else { "all rows: " };
        for (label, assignments) in [(all_rows, constant), ("unless a row says otherwise: ", usual)] {
            if !assignments.is_empty() {
                self.new_line(depth);
                self.out.push_str(label);
                self.assignments(&assignments, 0);
            }
        }
        if !copies.is_empty() {
            self.new_line(depth);
            self.out.push_str(if is_partial { "copies in the rows shown: " } else { "copies of other columns: " });
            separated(&mut self.out, copies, |out, (copy, column)| {
                write_path(out, &copy.path);
                out.push('=');
                write_path(out, &column.path);
            });
        }
        if self.keeps_order {
            self.key_order(table, depth);
        }
    }

    /// Says where each field stood, unless reading the table from top to bottom gives that order.
    ///
    /// Fields of the heading go by their number in it; those that only rows name go by their path.
    fn key_order(&mut self, table: &Table, depth: usize) {
        let fields = &table.fields;
        let placed = |wanted: fn(Placement) -> bool| (0..fields.len()).filter(move |&at| wanted(fields[at].placement));
        let listed: Vec<usize> = (table.columns.iter().copied())
            .chain(placed(|placement| matches!(placement, Placement::Constant(_))))
            .chain(placed(|placement| matches!(placement, Placement::Usual(_))))
            .chain(placed(|placement| matches!(placement, Placement::Copy(_))))
            .collect();
        let as_read = (listed.iter().copied())
            .chain(placed(|placement| placement == Placement::Rare))
            .chain(placed(|placement| placement == Placement::Below));
        if as_read.eq(0..fields.len()) {
            return;
        }
        let mut numbers = vec![None; fields.len()];
        for (number, &at) in listed.iter().enumerate() {
            numbers[at] = Some(number + 1);
        }
        let numbered: Vec<_> = fields.iter().zip(numbers).collect();
        self.new_line(depth);
        self.out.push_str("key order: ");
        let runs = numbered.chunk_by(|left, right| left.1.is_some_and(|number| right.1 == Some(number + 1)));
        separated(&mut self.out, runs, |out, run| match run {
            [(_, Some(only))] => _ = write!(out, "{only}"),
            [(_, Some(first)), .., (_, Some(last))] => _ = write!(out, "{first}-{last}"),
            _ => {
                out.push('.');
                write_path(out, &run[0].0.path);
            }
        });
    }

    /// Writes `a=1,b.{c=2,d=3}`, leaving out the first `skip` steps of each path.
    fn assignments(&mut self, assignments: &[Assignment<'_, 'a>], skip: usize) {
        let groups = assignments.chunk_by(|left, right| left.0.path[skip] == right.0.path[skip]);
        for (at, group) in groups.enumerate() {
            self.out.push_str(if at > 0 { "," } else { "" });
            let ((first, value), (last, _)) = (group[0], group[group.len() - 1]);
            let shared = first.path.iter().zip(&last.path).take_while(|(left, right)| left == right).count();
            write_path(&mut self.out, &first.path[skip..shared]);
            if group.len() > 1 {
                self.out.push_str(".{");
                self.assignments(group, shared);
                self.out.push('}');
            } else {
                self.out.push('=');
                if let Some(id) = value {
                    self.inline(id, first.key());
                }
            }
        }
    }
}

/// The cells that their rows name: the row, the field's index and its value if it has one, in that order.
fn named_cells(table: &Table, rows: u32) -> Vec<(u32, u32, Option<Id>)> {
    let mut named = Vec::new();
    for (at, field) in (0..).zip(&table.fields) {
        match field.placement {
            Placement::Rare | Placement::Below => {
                named.extend(field.cells.iter().map(|&(row, id)| (row, at, Some(id))))
            }
            Placement::Usual(usual) => {
                let mut cells = field.cells.iter().peekable();
                let values = (0..rows).map(|row| (row, at, cells.next_if(|cell| cell.0 == row).map(|cell| cell.1)));
                named.extend(values.filter(|&(.., value)| value != Some(usual)));
            }
            _ => {}
        }
    }
    named.sort_unstable();
    named
}

fn write_path(out: &mut String, path: &[Step]) {
    for (at, step) in path.iter().enumerate() {
        match step {
            Step::OnlyItem => out.push_str("[0]"),
            Step::Key(key) => {
                out.push_str(if at > 0 { "." } else { "" });
                syntax::write_step(out, key);
            }
        }
    }
}
