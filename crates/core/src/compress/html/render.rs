//! Walks a page and writes what a reader would see. Every step returns `None` once a limit is passed.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::dom::{Dom, MAX_DEPTH, Node};
use super::icon::{self, Context, Icons};
use super::style::{self, Styles};
use super::writer::Writer;
use crate::compress::Level;

/// A page that shows less text than this is a shell for its scripts, which are then what the reader came for.
const MIN_BODY_BYTES: usize = 64;

#[derive(Default)]
pub struct Renderer<'a> {
    pub writer: Writer,
    /// The output may not grow past this.
    pub limit: usize,
    pub link_targets: bool,
    pub in_link: bool,
    /// In a link or a button.
    pub in_control: bool,
    pub merged_rows: bool,
    pub merged_columns: bool,
    pub styles: Styles<'a>,
    pub icons: Icons,
    /// In an element whose label speaks for its icons.
    in_label: bool,
    in_struck: bool,
    in_code: bool,
    depth: usize,
    /// The latest target of each link text, both as hashes.
    pub targets: HashMap<u64, u64>,
    pub repeated_targets: bool,
}

/// The Markdown and its notes for the marker.
pub fn markdown(dom: &Dom, level: Level, limit: usize) -> Option<(String, Vec<String>)> {
    let link_targets = level < Level::Aggressive;
    let mut renderer = Renderer { limit, link_targets, styles: Styles::of(dom), ..Renderer::default() };
    let html = dom.root().children().find(|node| node.tag() == "html")?;
    let mut head_bytes = 0;
    for part in html.children() {
        renderer.node(part)?;
        if part.tag() == "head" {
            head_bytes = renderer.writer.written();
        }
    }
    if renderer.writer.written() < head_bytes + MIN_BODY_BYTES {
        return None;
    }
    let targets = match (link_targets, renderer.repeated_targets) {
        (false, _) => ", link targets",
        (true, true) => ", targets of in-page and repeated links",
        (true, false) => ", targets of in-page links",
    };
    let mut notes = vec!["HTML as Markdown".to_owned(), format!("left out markup, metadata, scripts, styles{targets}")];
    notes.extend(renderer.merged_rows.then(|| "a ^ cell continues the one above".to_owned()));
    notes.extend(renderer.merged_columns.then(|| "a < cell continues the one before".to_owned()));
    notes.extend(renderer.icons.has_shown_classes.then(|| "class names stand for what styles may draw".to_owned()));
    Some((renderer.writer.finish(), notes))
}

impl<'a> Renderer<'a> {
    pub fn children(&mut self, parent: Node<'a>) -> Option<()> {
        let is_running_text = LazyCell::new(|| {
            matches!(parent.tag(), "p" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6")
                || parent.children().any(|child| child.text().is_some() && child.has_content())
        });
        let mut previous = None;
        for child in parent.children().filter(|child| child.is_element() || child.text().is_some()) {
            if let Some(left) = previous.replace(child).filter(|_| !self.in_code && self.writer.ends_in_word())
                && self.styles.sets_apart(left, child, || *is_running_text)
            {
                self.writer.seam();
            }
            self.node(child)?;
        }
        Some(())
    }

    pub fn node(&mut self, node: Node<'a>) -> Option<()> {
        if let Some(text) = node.text() {
            self.writer.text(text);
            return Some(());
        }
        self.guarded(node, Self::element)
    }

    /// Runs `write` within the limits, and shows the element's state. A hidden one may be a tab, or an error not yet shown.
    pub fn guarded(&mut self, node: Node<'a>, write: impl FnOnce(&mut Self, Node<'a>) -> Option<()>) -> Option<()> {
        if self.depth > MAX_DEPTH || self.writer.written() > self.limit {
            return None;
        }
        self.depth += 1;
        let start = self.writer.written();
        let hidden = style::is_hidden(node).then(|| self.writer.open("(hidden: "));
        let struck = (!self.in_struck && self.styles.is_struck(node)).then(|| self.writer.open("~~"));
        self.in_struck |= struck.is_some();
        let has_aria = node.attributes().any(|(name, _)| name.starts_with("aria-"));
        let signs = self.styles.signs_around(node).map(|(before, after)| (self.writer.open(&before), after));
        if has_aria && node.tag() != "input" {
            self.aria_value(node);
        }
        write(self, node)?;
        if let Some((opened, after)) = signs {
            self.writer.close(opened, &after);
        }
        if let Some(opened) = struck {
            self.writer.close(opened, "~~");
            self.in_struck = false;
        }
        if has_aria && self.writer.written() > start {
            self.writer.attach(aria_state(node));
        }
        if let Some(opened) = hidden {
            self.writer.close(opened, ")");
        }
        self.depth -= 1;
        Some(())
    }

    /// The value of a scripted checkbox, slider or bar.
    fn aria_value(&mut self, node: Node) {
        match node.attribute("aria-checked") {
            Some("true") => self.writer.text(" [x] "),
            Some("false") => self.writer.text(" [ ] "),
            Some("mixed") => self.writer.text(" [-] "),
            _ => {}
        }
        if let Some(value) = node.first_of(&["aria-valuetext", "aria-valuenow"]) {
            let max = node.first_of(&["aria-valuemax"]).filter(|_| !node.has("aria-valuetext"));
            self.writer.text(&format!(" [{value}{}] ", max.map(|max| format!(" of {max}")).unwrap_or_default()));
        }
    }

    fn element(&mut self, node: Node<'a>) -> Option<()> {
        match node.tag() {
            tag if !node.has_content() && icon::may_be_icon(tag) => self.icon(node)?,
            "div" if !node.has_content() && !node.children().any(Node::is_element) => self.icon(node)?,
            "div" | "p" if !node.has_content() && icon::is_row(node) => self.apart(1, |this| this.icon(node))?,
            "script" if node.is_formula() => self.writer.text(&format!("${}$", node.words())),
            "div" | "code" if style::keeps_spaces(node) && has_lines(node) => self.code_block(node)?,
            "meta" if node.attribute("http-equiv").is_some_and(|name| name.eq_ignore_ascii_case("refresh")) => {
                self.paragraph(&format!("Refresh: {}", node.attribute("content").unwrap_or_default()));
            }
            "" | "script" | "style" | "link" | "meta" | "datalist" | "defs" | "symbol" | "desc" | "metadata" => {}
            "template" if !node.has("shadowrootmode") => {}
            "title" if node.parent().is_some_and(|parent| matches!(parent.tag(), "head" | "body")) => {
                self.line("Title: ", node)?;
            }
            "base" => _ = node.first_of(&["href"]).map(|url| self.paragraph(&format!("Links are relative to {url}"))),
            tag @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6") => {
                self.line(&"###### "[usize::from(b'6' - tag.as_bytes()[1])..], node)?;
            }
            "fieldset" if node.has("disabled") => self.apart(2, |this| this.span(node, "(disabled: ", ")"))?,
            "p" | "section" | "article" | "main" | "header" | "footer" | "nav" | "aside" | "figure" | "form" | "dl"
            | "fieldset" | "details" | "dialog" => self.block(node, 2)?,
            "div" | "dt" | "li" | "summary" | "figcaption" | "caption" | "legend" | "address" | "center" | "hgroup"
            | "tr" | "text" | "noscript" => self.block(node, 1)?,
            "br" => self.writer.gap(1),
            "hr" => self.writer.gap(2),
            "ul" | "ol" | "menu" => self.list(node)?,
            "dd" => self.indented(node, ": ", "  ")?,
            "blockquote" => self.apart(2, |this| this.indented(node, "> ", "> "))?,
            "pre" | "listing" | "xmp" | "plaintext" => self.code_block(node)?,
            "table" => self.table(node)?,
            "td" | "th" => {
                self.writer.space();
                self.content(node)?;
            }
            "a" => self.link(node)?,
            "code" | "kbd" | "samp" | "tt" if !self.in_code => self.code_span(node)?,
            "strong" | "b" if !self.in_code => self.span(node, "**", "**")?,
            "em" if !self.in_code => self.span(node, "*", "*")?,
            "sup" => self.span(node, "^(", ")")?,
            "sub" => self.span(node, "_(", ")")?,
            "q" => self.span(node, "“", "”")?,
            "rt" => self.span(node, "(", ")")?,
            _ if style::is_overlined(node) => self.span(node, "overline(", ")")?,
            _ => self.embedded(node)?,
        }
        Some(())
    }

    /// The children, or else the label that stands for them, as an icon's does.
    pub fn content(&mut self, node: Node<'a>) -> Option<()> {
        const FEW_SIGNS: usize = 48;
        let Some(label) = node.first_of(&["aria-label", "title", "datetime"]) else {
            self.children(node)?;
            if icon::is_lamp(node) && !self.in_code {
                self.icons.mark(node, Context::Lamp).inspect(|mark| self.writer.attach(mark));
            }
            return Some(());
        };
        let (start, outer) = (self.writer.written(), self.in_label);
        self.in_label |= !node.children().any(Node::has_content);
        self.children(node)?;
        self.in_label = outer;
        let shown = self.writer.since(start);
        if shown.is_empty() {
            self.writer.seam();
            self.writer.text(label);
        } else if shown.len() <= FEW_SIGNS && !shown.contains(char::is_alphanumeric) {
            // Five stars look the same whether three or five of them are lit.
            self.writer.text(&format!(" ({label})"));
        } else if let Some(full) = in_full(node, shown) {
            self.writer.text(&format!(" ({full})"));
        }
        Some(())
    }

    /// An element with no content.
    pub fn icon(&mut self, node: Node<'a>) -> Option<()> {
        let context = if self.in_control { Context::Control } else { Context::Text };
        let mark = if self.in_label || self.in_code { None } else { self.icons.mark(node, context) };
        match (mark, node.tag()) {
            (Some(mark), "div") => self.writer.text(&format!(" {mark} ")),
            (Some(mark), _) => self.writer.text(&mark),
            (None, "div") => self.writer.gap(1),
            (None, _) => {}
        }
        if icon::is_row(node) {
            self.children(node)?;
        } else if node.tag() != "svg" && node.descendants().any(|inner| inner.text().is_some()) {
            self.writer.space();
        }
        Some(())
    }

    /// Runs `write` between line ends, or between blank lines if `breaks` is two.
    fn apart(&mut self, breaks: usize, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        self.writer.gap(breaks);
        write(self)?;
        self.writer.gap(breaks);
        Some(())
    }

    pub fn block(&mut self, node: Node<'a>, breaks: usize) -> Option<()> {
        let is_picture = node.attribute("role") == Some("img") || node.tag() == "div" && node.has("aria-label");
        self.apart(
            breaks,
            |this| if is_picture || icon::is_lamp(node) { this.content(node) } else { this.children(node) },
        )
    }

    pub fn span(&mut self, node: Node<'a>, open: &str, close: &str) -> Option<()> {
        let opened = self.writer.open(open);
        self.content(node)?;
        self.writer.close(opened, close);
        Some(())
    }

    fn code_span(&mut self, node: Node<'a>) -> Option<()> {
        let ticks = node.descendants().filter_map(Node::text).any(|text| text.contains('`'));
        self.in_code = true;
        if ticks { self.span(node, "`` ", " ``") } else { self.span(node, "`", "`") }?;
        self.in_code = false;
        Some(())
    }

    /// One line of its own that starts with `sign`.
    fn line(&mut self, sign: &str, node: Node<'a>) -> Option<()> {
        let sign = if self.writer.is_flat() { "" } else { sign };
        self.writer.gap(2);
        let outer = self.writer.flatten(" ");
        self.span(node, sign, "")?;
        self.writer.unflatten(outer);
        self.writer.gap(2);
        Some(())
    }

    fn paragraph(&mut self, text: &str) {
        self.writer.gap(2);
        self.writer.text(text);
        self.writer.gap(2);
    }

    pub fn indented(&mut self, node: Node<'a>, first: &str, rest: &str) -> Option<()> {
        self.writer.gap(1);
        if self.writer.is_flat() {
            self.span(node, first, "")?;
        } else {
            let opened = self.writer.indent(first, rest);
            self.children(node)?;
            self.writer.outdent(opened);
        }
        self.writer.gap(1);
        Some(())
    }
}

/// What an abbreviation, a shortened text or a date without its year stands for.
fn in_full<'a>(node: Node<'a>, shown: &str) -> Option<&'a str> {
    let is_shortened = node.tag() == "abbr" || shown.ends_with('…') || shown.ends_with("...");
    let date = node.attribute("datetime").filter(|date| date.get(..4).is_some_and(|year| !shown.contains(year)));
    node.first_of(&["title"]).filter(|title| is_shortened && *title != shown.trim()).or(date)
}

fn aria_state(node: Node) -> &'static str {
    if node.first_of(&["aria-selected", "aria-pressed", "aria-current"]).is_some_and(|state| state != "false") {
        " (selected)"
    } else if node.attribute("aria-disabled") == Some("true") && !node.has("disabled") {
        " (disabled)"
    } else {
        ""
    }
}

/// Whether its own text goes over several lines.
pub fn has_lines(node: Node) -> bool {
    node.children().filter_map(Node::text).any(|text| text.contains('\n'))
}
