//! Tables of data become Markdown tables. Tables that lay out a page become its blocks.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::dom::Node;
use super::icon::{self, Context};
use super::render::Renderer;
use super::writer::CELL_BREAK;

/// The most that the HTML standard lets a cell span.
const MAX_SPAN: usize = 1000;
const MOST_CLASSES: usize = 20_000;

impl<'a> Renderer<'a> {
    pub fn table(&mut self, table: Node<'a>) -> Option<()> {
        if self.writer.is_flat() || is_layout(table) {
            return self.block(table, 2);
        }
        self.writer.gap(2);
        let mut is_first = true;
        let common = LazyCell::new(|| {
            let filled = table.descendants().filter(|cell| is_cell(cell) && cell.has_content());
            filled.flat_map(Node::classes).take(MOST_CLASSES).collect::<HashSet<_>>()
        });
        let context = Context::Cell(&|class| common.contains(class));
        for part in table.children() {
            if !matches!(part.tag(), "thead" | "tbody" | "tfoot") {
                self.node(part)?;
                continue;
            }
            // For each column, how many more rows a cell above still covers.
            let (mut covered, shared) = (Vec::new(), icon::shared_classes(part, "tr"));
            self.guarded(part, |this, part| {
                part.children().filter(|row| row.tag() == "tr").try_for_each(|row| {
                    let is_first = std::mem::take(&mut is_first);
                    this.guarded(row, |this, row| this.row(row, &mut covered, is_first, context))?;
                    if row.has_content() && !(is_first && has_headings(row)) {
                        this.icons.distinction(row, &shared).inspect(|mark| this.writer.attach(mark));
                    }
                    Some(())
                })
            })?;
        }
        self.writer.gap(2);
        Some(())
    }

    fn row(&mut self, row: Node<'a>, covered: &mut Vec<usize>, is_first: bool, context: Context) -> Option<()> {
        if covered.is_empty() && !row.children().any(|cell| is_cell(&cell)) {
            return Some(());
        }
        self.writer.gap(1);
        self.writer.put("|");
        let mut column = 0;
        for cell in row.children().filter(is_cell) {
            while covered.get(column).is_some_and(|rows| *rows > 0) {
                self.spanned_cell(&mut covered[column]);
                column += 1;
            }
            let outer = self.writer.flatten(CELL_BREAK);
            self.writer.space();
            let start = self.writer.written();
            self.guarded(cell, |this, cell| {
                if cell.has_content() {
                    return this.content(cell);
                }
                this.icons.mark(cell, context).inspect(|mark| this.writer.text(mark));
                if icon::is_row(cell) { this.children(cell) } else { Some(()) }
            })?;
            let is_filled = self.writer.written() > start;
            self.writer.unflatten(outer);
            let span = |name| {
                cell.attribute(name)
                    .and_then(|value| value.parse().ok())
                    .map_or(1, |span: usize| span.clamp(1, MAX_SPAN))
            };
            let columns = column..column + span("colspan");
            self.writer.attach(" |");
            self.merged_columns |= is_filled && columns.len() > 1;
            self.writer.attach(&if is_filled { " < |" } else { " |" }.repeat(columns.len() - 1));
            column = columns.end;
            covered.resize(covered.len().max(column), 0);
            covered[columns].fill(span("rowspan") - 1);
        }
        covered.truncate(covered.iter().rposition(|rows| *rows > 0).map_or(0, |last| last + 1));
        covered.iter_mut().skip(column).for_each(|rows| self.spanned_cell(rows));
        if is_first && has_headings(row) {
            self.writer.gap(1);
            self.writer.put(&format!("|{}", "---|".repeat(column)));
        }
        Some(())
    }

    fn spanned_cell(&mut self, rows_left: &mut usize) {
        self.merged_rows |= *rows_left > 0;
        self.writer.attach(if *rows_left > 0 { " ^ |" } else { " |" });
        *rows_left = rows_left.saturating_sub(1);
    }
}

fn is_cell(node: &Node) -> bool {
    matches!(node.tag(), "td" | "th")
}

fn has_headings(row: Node) -> bool {
    row.children().any(|cell| cell.tag() == "th")
}

/// A table with headings holds data, even if some of that is a table.
fn is_layout(table: Node) -> bool {
    let is_data = table.descendants().find(|node| node.tag() == "tr").is_some_and(has_headings);
    table.attribute("role") == Some("presentation")
        || table
            .descendants()
            .any(|node| matches!(node.tag(), "pre" | "h1" | "h2") || node.tag() == "table" && !is_data)
}
