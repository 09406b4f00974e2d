//! Images, media, formulas and form controls, whose meaning is in their attributes.

use super::dom::{self, Node};
use super::link::encode;
use super::render::{Renderer, has_lines};
use super::{icon, math};

impl<'a> Renderer<'a> {
    /// Any other element is just its content.
    pub fn embedded(&mut self, node: Node<'a>) -> Option<()> {
        match node.tag() {
            "img" => self.image(node)?,
            "iframe" | "frame" | "embed" | "object" | "video" | "audio" | "source" | "area" => self.media(node)?,
            "math" => self.writer.text(&format!("${}$", math::tex(node)?)),
            "input" => self.input(node),
            "select" => self.select(node),
            "textarea" if has_lines(node) && !self.writer.is_flat() => {
                self.control("textarea", node, "");
                self.code_block(node)?;
            }
            "textarea" => self.control("textarea", node, &node.words()),
            "progress" | "meter" => {
                let value = node.attribute("value").unwrap_or_default();
                let share = node.first_of(&["max"]).map(|max| format!("{value} of {max}"));
                self.control(node.tag(), node, share.as_deref().unwrap_or(value));
            }
            "button" if !self.in_link => {
                let outer = self.writer.flatten(" ");
                let in_control = std::mem::replace(&mut self.in_control, true);
                self.span(node, "[", if node.has("disabled") { " (disabled)]" } else { "]" })?;
                self.in_control = in_control;
                self.writer.unflatten(outer);
            }
            _ => self.content(node)?,
        }
        Some(())
    }

    fn source_of(&self, node: Node<'a>) -> Option<&'a str> {
        let sources = ["data-src", "src", "data", "href"].into_iter().filter_map(|name| node.attribute(name));
        sources
            .filter(|_| self.link_targets)
            .find(|url| !(url.is_empty() || url.starts_with("data:") || url.starts_with("about:")))
    }

    fn image(&mut self, image: Node<'a>) -> Option<()> {
        let text = image.first_of(&["alt", "aria-label", "title"]);
        // An empty `alt` is how a page says that an image is decoration.
        let source = self.source_of(image).filter(|_| text.is_some() || !image.has("alt"));
        match (text, source) {
            (Some(text), _) if self.in_link => {
                self.writer.seam();
                self.writer.text(text);
                self.writer.seam();
            }
            (text, Some(url)) => self.writer.text(&format!("![{}]({})", text.unwrap_or_default(), encode(url))),
            (Some(text), None) => self.writer.text(&format!("![{text}]")),
            (None, None) if !image.has("alt") || icon::is_bullet(image) => self.icon(image)?,
            (None, None) => {}
        }
        Some(())
    }

    fn media(&mut self, node: Node<'a>) -> Option<()> {
        if let Some(url) = self.source_of(node) {
            let text = node.first_of(&["title", "alt"]).map(|text| format!(": {text}")).unwrap_or_default();
            self.writer.text(&format!(" [{}{text}]({}) ", node.tag(), encode(url)));
        }
        if let Some(page) = node.first_of(&["srcdoc"]) {
            let page = dom::parse(page)?;
            let shown = |node: &Node| node.parent().is_some_and(|parent| !matches!(parent.tag(), "script" | "style"));
            for text in page.root().descendants().filter(shown).filter_map(Node::text) {
                self.writer.seam();
                self.writer.text(text);
            }
        }
        // What a frame holds is markup that was never parsed, and is never shown.
        if node.tag() == "iframe" { Some(()) } else { self.children(node) }
    }

    fn input(&mut self, input: Node) {
        let value = input.attribute("value").unwrap_or_default();
        match &*input.attribute("type").unwrap_or_default().to_ascii_lowercase() {
            "hidden" => {}
            "checkbox" | "radio" => {
                self.writer.text(if input.has("checked") { " [x] " } else { " [ ] " });
                // Markdown's task lists are disabled checkboxes too.
                if input.has("disabled") && input.parent().is_some_and(|parent| parent.tag() != "li") {
                    self.writer.text("(disabled) ");
                }
            }
            kind @ ("submit" | "button" | "reset" | "image") => {
                let label = input.first_of(&["value", "alt", "aria-label"]).unwrap_or(kind);
                self.writer.text(&format!(" [{label}{}] ", if input.has("disabled") { " (disabled)" } else { "" }));
            }
            "" | "text" => self.control("input", input, value),
            kind => self.control(&format!("{kind} input"), input, value),
        }
    }

    fn select(&mut self, select: Node) {
        let mut options = String::new();
        for node in select.descendants() {
            if matches!(node.tag(), "option" | "optgroup") {
                options.truncate(options.trim_end().len());
                options.extend((!options.is_empty()).then_some("; "));
                options.extend(node.first_of(&["label"]).map(|label| format!("({label}) ")));
                options.extend(node.has("selected").then_some("(selected) "));
                options.extend(node.has("disabled").then_some("(disabled) "));
            }
            options.extend(node.text());
        }
        self.control("select", select, options.trim());
    }

    /// `[kind name "hint": value]`
    fn control(&mut self, kind: &str, node: Node, value: &str) {
        let mut text = format!(" [{kind}");
        text.extend(node.first_of(&["name"]).map(|name| format!(" {name}")));
        text.extend(node.first_of(&["aria-label", "placeholder"]).map(|hint| format!(" \"{hint}\"")));
        text.extend(node.has("disabled").then_some(" (disabled)"));
        text.extend(node.has("readonly").then_some(" (read-only)"));
        text.extend([if value.is_empty() { "" } else { ": " }, value, "] "]);
        self.writer.text(&text);
    }
}
