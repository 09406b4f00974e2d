//! Lays records out as a table: which fields become columns, and which are said once or only where they occur.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::names;
use super::tree::{Id, Tree};

/// Sizes are in bytes, and a separator costs a token, which is about this many.
const SEPARATOR: usize = 3;
const REFERENCE: usize = 14;
/// Paths are repeated for each field below them, so their length is bounded.
const DEEPEST_PATH: usize = 6;
const LONGEST_STEP: usize = 64;
/// A table that is wider, with all the fields that were tried for it, would be unreadable and large in memory.
const MOST_FIELDS: usize = 2048;
/// Cells of this size make it hard to count the columns after them.
const LONG_CELL: usize = 120;
/// Nested lists of this size read better as tables of their own.
const LONG_LIST: usize = 150;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step<'a> {
    Key(&'a str),
    /// Into a list that has one item in every row.
    OnlyItem,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// The same in all rows.
    Constant(Id),
    /// This value, except in rows that name another.
    Usual(Id),
    /// Always equal to the field with this index.
    Copy(usize),
    Column,
    /// Named at the end of the rows that have it.
    Rare,
    /// On lines of its own below each row that has it.
    Below,
}

/// A row's index and its value, in ascending order of rows.
type Cells = Vec<(u32, Id)>;

pub struct Field<'a> {
    pub path: Vec<Step<'a>>,
    pub cells: Cells,
    pub placement: Placement,
}

impl<'a> Field<'a> {
    /// The last key of the path.
    pub fn key(&self) -> &'a str {
        self.path.iter().rev().find_map(|step| if let Step::Key(key) = step { Some(*key) } else { None }).unwrap_or("")
    }

    fn name_size(&self) -> usize {
        self.path.iter().map(|step| if let Step::Key(key) = step { key.len() + 1 } else { SEPARATOR }).sum()
    }
}

pub struct Table<'a> {
    /// In the order of the records' keys.
    pub fields: Vec<Field<'a>>,
    /// Indexes of the fields that are columns, with the long ones last.
    pub columns: Vec<usize>,
}

pub struct Planner<'a> {
    tree: &'a Tree,
    /// By each value's number.
    occurrences: &'a [u32],
    rows: usize,
    /// The records' keys must agree on an order.
    keeps_order: bool,
    fields_tried: Cell<usize>,
}

impl<'a> Planner<'a> {
    pub fn new(tree: &'a Tree, occurrences: &'a [u32], rows: usize, keeps_order: bool) -> Self {
        Self { tree, occurrences, rows, keeps_order, fields_tried: Cell::new(0) }
    }

    /// The table for `records`, if they are alike enough.
    pub fn of_records(&self, records: &[Id]) -> Option<Table<'a>> {
        if records.len() < 2 || !records.iter().all(|&record| self.tree.is_map(record)) {
            return None;
        }
        self.table(self.split((0..).zip(records.iter().copied()))?)
    }

    /// The table for `lists`, each of which has an item for each of the `names`.
    pub fn of_lists(&self, lists: &[Id], names: &[Id]) -> Option<Table<'a>> {
        if lists.len() < 2 || names.len() > MOST_FIELDS {
            return None;
        }
        let column = |(at, &name): (usize, &Id)| {
            let cells = (0..).zip(lists.iter().map(|&list| self.tree.items(list)[at]));
            (Step::Key(self.tree.spelling(name)), cells.collect())
        };
        self.table(names.iter().enumerate().map(column).collect())
    }

    fn table(&self, groups: Vec<(Step<'a>, Cells)>) -> Option<Table<'a>> {
        let mut fields = self.fields_of(&[], groups).0;
        self.undo_small_gains(&mut fields);
        self.find_copies(&mut fields);
        // Every row needs a cell to stand on its line.
        let is_full_column = |field: &Field| field.placement == Placement::Column && field.cells.len() == self.rows;
        if !fields.iter().any(is_full_column)
            && fields.iter().filter(|field| field.placement == Placement::Column).count() < 2
        {
            let can_stand =
                |field: &&mut Field| matches!(field.placement, Placement::Usual(_)) && field.cells.len() == self.rows;
            fields.iter_mut().find(can_stand)?.placement = Placement::Column;
        }
        let cells_that = |wanted: fn(Placement) -> bool| -> usize {
            fields.iter().filter(|field| wanted(field.placement)).map(|field| field.cells.len()).sum()
        };
        if cells_that(|placement| placement == Placement::Rare) > cells_that(|placement| placement != Placement::Rare) {
            return None;
        }
        let mut columns: Vec<usize> =
            (0..fields.len()).filter(|&at| fields[at].placement == Placement::Column).collect();
        columns.sort_by_cached_key(|&at| self.length_rank(&fields[at]));
        Some(Table { fields, columns })
    }

    /// The members of the maps in `cells`, by key, in an order that all maps agree with if there is one.
    fn split(&self, cells: impl Iterator<Item = (u32, Id)>) -> Option<Vec<(Step<'a>, Cells)>> {
        let mut index: FxHashMap<Id, usize> = FxHashMap::default();
        let mut groups: Vec<(Id, Cells)> = Vec::new();
        let mut followers: Vec<Vec<u16>> = Vec::new();
        for (row, map) in cells {
            let mut previous: Option<usize> = None;
            for &[key, value] in self.tree.members(map) {
                let expected = previous.map_or(0, |previous| previous + 1);
                let at = match groups.get(expected) {
                    Some(&(known, _)) if known == key => expected,
                    _ => *index.entry(key).or_insert(groups.len()),
                };
                if at == groups.len() {
                    if self.fields_tried.replace(self.fields_tried.get() + 1) >= MOST_FIELDS {
                        return None;
                    }
                    groups.push((key, Vec::new()));
                    followers.push(Vec::new());
                }
                groups[at].1.push((row, value));
                if let Some(previous) = previous.filter(|&previous| followers[previous].last() != Some(&(at as u16))) {
                    followers[previous].push(at as u16);
                }
                previous = Some(at);
            }
        }
        let order = agreed_order(&followers).or_else(|| (!self.keeps_order).then(|| (0..groups.len()).collect()))?;
        let group = |at: usize| (Step::Key(self.tree.spelling(groups[at].0)), std::mem::take(&mut groups[at].1));
        Some(order.into_iter().map(group).collect())
    }

    /// The fields for `groups`, and about how many bytes they take.
    fn fields_of(&self, path: &[Step<'a>], groups: Vec<(Step<'a>, Cells)>) -> (Vec<Field<'a>>, usize) {
        let (mut fields, mut total) = (Vec::new(), 0);
        for (step, cells) in groups {
            let mut field = Field { path: [path, &[step]].concat(), cells, placement: Placement::Column };
            let cost;
            (field.placement, cost) = self.cheapest_placement(&field);
            // Plain columns are easier to read than references, so they may cost a little more.
            match self.opened(&field).filter(|(_, opened_cost)| opened_cost * 4 <= cost * 5) {
                Some((opened, opened_cost)) => {
                    fields.extend(opened);
                    total += opened_cost;
                }
                None => {
                    fields.push(field);
                    total += cost;
                }
            }
        }
        (fields, total)
    }

    /// The field spread over the fields inside it. That is done for all rows or none.
    fn opened(&self, field: &Field<'a>) -> Option<(Vec<Field<'a>>, usize)> {
        let (tree, cells) = (self.tree, &field.cells);
        let is_shallow = field.path.len() < DEEPEST_PATH && field.key().len() <= LONGEST_STEP;
        if !is_shallow || cells.len() < 2 || matches!(field.placement, Placement::Constant(_)) {
            return None;
        }
        let only_record =
            |id| matches!(tree.items(id), &[item] if tree.is_record(item)) && tree.full_length(id).is_none();
        let groups = if cells.iter().all(|&(_, id)| tree.is_record(id)) {
            self.split(cells.iter().copied())?
        } else if cells.len() == self.rows && cells.iter().all(|&(_, id)| only_record(id)) {
            vec![(Step::OnlyItem, cells.iter().map(|&(row, id)| (row, tree.items(id)[0])).collect())]
        } else {
            return None;
        };
        Some(self.fields_of(&field.path, groups))
    }

    fn cell_cost(&self, id: Id) -> usize {
        let (size, occurrences) = (self.tree.size(id), self.occurrences[id as usize]);
        let is_named = names::is_worth_a_name(self.tree, id, occurrences);
        SEPARATOR + if is_named { REFERENCE + size / occurrences as usize } else { size }
    }

    fn cheapest_placement(&self, field: &Field) -> (Placement, usize) {
        let (tree, cells, name) = (self.tree, &field.cells, field.name_size() + SEPARATOR);
        let absent = self.rows - cells.len();
        let common = majority(cells);
        let exceptions = absent + cells.iter().filter(|&&(_, id)| id != common).count();
        if exceptions == 0 {
            return (Placement::Constant(common), name + tree.size(common));
        }
        let (mut values, mut other_values, mut in_long_lists) = (0, 0, 0);
        for &(_, id) in cells {
            let cost = self.cell_cost(id);
            let is_long_list = cost >= LONG_LIST && tree.items(id).first().is_some_and(|&item| tree.is_record(item));
            values += cost;
            other_values += if id == common { 0 } else { cost };
            in_long_lists += if is_long_list { cost } else { 0 };
        }
        let named = values + cells.len() * name;
        let as_column = name + values + absent;
        let as_usual = name * (exceptions + 1) + tree.size(common) + other_values;
        if in_long_lists * 2 > values {
            (Placement::Below, named)
        } else if exceptions * 6 <= self.rows && as_usual * 3 < as_column * 2 {
            (Placement::Usual(common), as_usual)
        } else if cells.len() * 5 < self.rows * 2 || cells.len() == 1 {
            // Runs of empty cells are hard to count, so this is worth some bytes.
            (Placement::Rare, named)
        } else {
            (Placement::Column, as_column)
        }
    }

    /// A few rows often agree by chance. Stating that saves nothing, and gives sibling tables different columns.
    fn undo_small_gains(&self, fields: &mut [Field]) {
        const WORTH_A_LINE: usize = 40;
        let gain = |field: &Field| match field.placement {
            Placement::Constant(id) => (self.rows - 1) * (self.tree.size(id) + SEPARATOR),
            _ => 0,
        };
        if fields.iter().map(gain).sum::<usize>() < WORTH_A_LINE {
            for field in fields.iter_mut().filter(|field| matches!(field.placement, Placement::Constant(_))) {
                field.placement = Placement::Column;
            }
        }
    }

    fn find_copies(&self, fields: &mut [Field]) {
        let mut first_with: FxHashMap<&Cells, usize> = FxHashMap::default();
        let mut copies = Vec::new();
        for (at, field) in fields.iter().enumerate().filter(|(_, field)| field.placement == Placement::Column) {
            let first = *first_with.entry(&field.cells).or_insert(at);
            let size = || field.cells.iter().map(|&(_, id)| self.cell_cost(id)).sum::<usize>();
            if first != at && size() > 2 * (fields[first].name_size() + REFERENCE) {
                copies.push((at, first));
            }
        }
        for (at, first) in copies {
            fields[at].placement = Placement::Copy(first);
        }
    }

    /// Zero for a column of short cells; otherwise it grows with their size, in steps so that the order is stable.
    fn length_rank(&self, field: &Field) -> u32 {
        let longest = field.cells.iter().map(|&(_, id)| self.cell_cost(id)).max().unwrap_or(0);
        let is_link =
            field.cells.iter().find_map(|cell| self.tree.text(cell.1)).is_some_and(|text| text.starts_with("http"));
        if longest < LONG_CELL || is_link { 0 } else { longest.ilog2() }
    }
}

/// The value that more than half of the cells hold, if there is one (Boyer–Moore); otherwise any of them.
fn majority(cells: &Cells) -> Id {
    let vote = |(leader, lead): (Id, usize), &(_, id): &(u32, Id)| match lead {
        0 => (id, 1),
        _ if id == leader => (leader, lead + 1),
        _ => (leader, lead - 1),
    };
    cells.iter().fold((0, 0), vote).0
}

/// An order in which each index comes before its `followers`, and otherwise as early as it was first seen.
fn agreed_order(followers: &[Vec<u16>]) -> Option<Vec<usize>> {
    let mut waits_for = vec![0_usize; followers.len()];
    for &follower in followers.iter().flatten() {
        waits_for[usize::from(follower)] += 1;
    }
    let mut ready: BinaryHeap<_> = (0..followers.len()).filter(|&at| waits_for[at] == 0).map(Reverse).collect();
    let mut order = Vec::with_capacity(followers.len());
    while let Some(Reverse(at)) = ready.pop() {
        order.push(at);
        for follower in followers[at].iter().copied().map(usize::from) {
            waits_for[follower] -= 1;
            if waits_for[follower] == 0 {
                ready.push(Reverse(follower));
            }
        }
    }
    (order.len() == followers.len()).then_some(order)
}
