//! Takes out of a document. Each removal is the inverse of an insertion, and leaves the comments around it.

use super::{Document, KeyPath, Kind, Node, Span};
use crate::Error;

impl Document {
    pub fn remove(&mut self, path: &KeyPath) -> Result<(), Error> {
        let (parent, key) = path.split()?;
        let container = self.node(&parent)?;
        let index = container.position(key).ok_or(Error::Layout)?;
        if !matches!(container.kind, Kind::Braces | Kind::List) {
            return self.remove_lines(&container.children[index].clone());
        }
        let member = &container.children[index];
        let own_comma = self.format.comma_after(&self.text, member.span.end);
        let mut span = member.start()..member.span.end;
        let mut cuts = Vec::new();
        match (own_comma, index.checked_sub(1)) {
            (Some(comma), _) if comma.start == span.end => span.end = comma.end,
            (Some(comma), _) => cuts.push(comma),
            (None, Some(previous)) => {
                cuts.extend(self.format.comma_after(&self.text, container.children[previous].span.end));
            }
            (None, None) => {}
        }
        // The line break before it may end a comment, which must not swallow what follows.
        let space = self.space_before(span.start);
        let ends_line = self.text[span.end..self.line_end(span.end)].trim().is_empty();
        let previous_end = index.checked_sub(1).map(|previous| container.children[previous].span.end);
        let follows_comma = previous_end.is_some_and(|end| &self.text[end..space.start] == ",");
        if !self.starts_line(span.start) || ends_line || follows_comma {
            span.start = space.start;
        }
        cuts.push(span);
        self.cut(cuts)?;
        self.close_up(&parent)
    }

    pub fn remove_if_present(&mut self, path: &KeyPath) -> Result<(), Error> {
        if self.get(path).is_some() { self.remove(path) } else { Ok(()) }
    }

    /// Removes the first `count` elements of a list.
    pub fn remove_first(&mut self, path: &KeyPath, count: usize) -> Result<(), Error> {
        let elements = &self.node(path)?.children;
        let removed = elements.get(..count).filter(|removed| !removed.is_empty()).ok_or(Error::Layout)?;
        let mut cuts = Vec::new();
        for element in removed {
            cuts.push(element.span.clone());
            if let Some(comma) = self.format.comma_after(&self.text, element.span.end) {
                cuts.push(comma.start..self.text.len() - self.text[comma.end..].trim_start().len());
            }
        }
        self.cut(cuts)?;
        self.close_up(path)
    }

    /// Turns brackets with nothing but whitespace between them into `{}` or `[]`.
    fn close_up(&mut self, path: &KeyPath) -> Result<(), Error> {
        let span = &self.node(path)?.span;
        let inside = span.start + 1..span.end - 1;
        if self.text[inside.clone()].trim().is_empty() { self.cut(vec![inside]) } else { Ok(()) }
    }

    /// Removes a TOML member: its line, or those of its header and members.
    fn remove_lines(&mut self, node: &Node) -> Result<(), Error> {
        let mut cuts = Vec::new();
        self.collect_lines(node, &mut cuts);
        if cuts.iter().any(|cut| cut.start == 0) && self.text.ends_with('\n') {
            // The first line has no break before it to take, so each line takes the one after it.
            let past_break = |offset: usize| self.text[offset..].find('\n').map_or(offset, |at| offset + at + 1);
            let shift = |cut: &Span| (if cut.start == 0 { 0 } else { past_break(cut.start) })..past_break(cut.end);
            cuts = cuts.iter().map(shift).collect();
        }
        self.cut(cuts)
    }

    fn collect_lines(&self, node: &Node, cuts: &mut Vec<Span>) {
        let with_break = |start: usize| {
            let before = &self.text[..start];
            before.strip_suffix("\r\n").or(before.strip_suffix('\n')).unwrap_or(before).len()
        };
        let line = |start: usize| with_break(self.line_start(start))..self.line_end(node.span.end);
        match node.kind {
            Kind::Implied => {}
            // With the blank line above the header.
            Kind::Section => cuts.push(with_break(line(node.span.start).start)..self.line_end(node.span.start)),
            _ => return cuts.push(line(node.start())),
        }
        for child in &node.children {
            self.collect_lines(child, cuts);
        }
    }

    fn cut(&mut self, mut spans: Vec<Span>) -> Result<(), Error> {
        spans.sort_by_key(|span| span.start);
        self.splice(spans.into_iter().map(|span| (span, String::new())).collect())
    }
}
