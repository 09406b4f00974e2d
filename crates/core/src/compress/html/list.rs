//! Lists, numbered as a browser numbers them.

use super::dom::Node;
use super::icon;
use super::render::Renderer;

impl<'a> Renderer<'a> {
    pub fn list(&mut self, list: Node<'a>) -> Option<()> {
        let number_in =
            |node: Node, name| node.attribute(name).and_then(|value| value.parse::<i32>().ok()).map(i64::from);
        let is_item = |node: &Node| node.tag() == "li";
        let (first, step) =
            if list.has("reversed") { (list.children().filter(is_item).count() as i64, -1) } else { (1, 1) };
        let mut number = number_in(list, "start").unwrap_or(first);
        let nested = list.parent().is_some_and(|parent| is_item(&parent));
        let (start, shared) = (self.writer.written(), icon::shared_classes(list, "li"));
        self.writer.gap(if nested { 1 } else { 2 });
        for child in list.children() {
            if !is_item(&child) {
                self.node(child)?;
                continue;
            }
            number = number_in(child, "value").unwrap_or(number);
            let bullet = if list.tag() == "ol" { numbered(number, list.attribute("type")) } else { "- ".to_owned() };
            number += step;
            if nested || self.writer.written() > start {
                self.writer.tighten();
            }
            self.guarded(child, |this, item| this.indented(item, &bullet, &" ".repeat(bullet.len())))?;
            // The classes of a menu's entries and of cards are their layout.
            let is_plain = || child.descendants().take(16).all(|inner| !matches!(inner.tag(), "a" | "div" | "li"));
            if child.has("class") && child.has_content() && is_plain() && self.styles.signs_around(child).is_none() {
                self.icons.distinction(child, &shared).inspect(|mark| self.writer.attach(mark));
            }
        }
        self.writer.gap(if nested { 1 } else { 2 });
        Some(())
    }
}

/// A list item's number as the list's `type` has it, since the text may refer to "(b)" or "iv".
fn numbered(number: i64, kind: Option<&str>) -> String {
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let label = match (kind, number) {
        (Some("a" | "A"), 1..=26) => char::from(b'`' + number as u8).to_string(),
        (Some("i" | "I"), 1..=39) => "x".repeat(number as usize / 10) + UNITS[number as usize % 10],
        _ => number.to_string(),
    };
    format!("{}. ", if matches!(kind, Some("A" | "I")) { label.to_uppercase() } else { label })
}
