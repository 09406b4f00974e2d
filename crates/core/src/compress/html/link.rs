//! Links, with each target that a reader does not have already.

use super::dom::Node;
use super::render::Renderer;
use crate::digest;

impl<'a> Renderer<'a> {
    pub fn link(&mut self, node: Node<'a>) -> Option<()> {
        let Some(target) = self.target_of(node).filter(|_| !self.in_link) else {
            return if is_permalink(node) { Some(()) } else { self.content(node) };
        };
        let outer = self.writer.flatten(" ");
        let start = self.writer.written();
        self.writer.seam();
        let opened = self.writer.open("[");
        let in_control = std::mem::replace(&mut self.in_control, true);
        self.in_link = true;
        self.content(node)?;
        (self.in_link, self.in_control) = (false, in_control);
        if self.writer.written() == start {
            self.writer.put("");
        }
        let text = self.writer.since(start).split_once('[').map_or("", |(_, text)| text).to_owned();
        let length = text.len();
        if self.needs_target(&text, target) {
            self.writer.close(opened, &format!("]({})", encode(target)));
        } else {
            self.writer.remove_sign("[", length);
        }
        self.writer.unflatten(outer);
        Some(())
    }

    /// Where a link leads, if that is anywhere but this page.
    pub fn target_of(&self, link: Node<'a>) -> Option<&'a str> {
        let leads_away = |url: &&str| !["#", "javascript:", "data:"].iter().any(|start| url.starts_with(start));
        link.first_of(&["href"]).filter(leads_away).filter(|_| self.link_targets)
    }

    /// Not if the text is the target, or if the last link with this text had the same one.
    pub fn needs_target(&mut self, text: &str, target: &str) -> bool {
        if text == target {
            return false;
        }
        let [text, target] = [text, target].map(|text| digest(text.as_bytes()) as u64);
        let repeated = self.targets.insert(text, target) == Some(target);
        self.repeated_targets |= repeated;
        !repeated
    }
}

/// A URL that cannot break out of its link or its cell.
pub fn encode(url: &str) -> String {
    if !url.bytes().any(|byte| matches!(byte, 0..=b' ' | b'|' | b'(' | b')')) {
        return url.to_owned();
    }
    let url = url.replace(['\n', '\t'], "").replace(' ', "%20").replace('|', "%7C");
    let balanced = url.matches('(').count() == url.matches(')').count();
    if balanced { url } else { url.replace('(', "%28").replace(')', "%29") }
}

/// The sign beside a heading that links to the heading.
fn is_permalink(link: Node) -> bool {
    link.attribute("href").is_some_and(|url| url.starts_with('#') && url.len() > 1)
        && link.descendants().nth(4).is_none()
        && !link.descendants().any(|node| node.has("alt"))
        && matches!(&*link.words(), "" | "#" | "¶" | "§" | "🔗" | "\u{200b}")
}
