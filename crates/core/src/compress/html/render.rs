//! Walks a page and writes what a reader would see. Every step returns `None` once a limit is passed.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::dom::{Dom, MAX_DEPTH, Node};
use super::icon::{self, Icons, Setting};
use super::style::{self, Styles};
use super::writer::Writer;
use crate::compress::Level;
use crate::digest;

/// A page that shows less text than this is a shell for its scripts, which are then what the reader came for.
const MIN_BODY_BYTES: usize = 64;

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
    targets: HashMap<u64, u64>,
    repeated_targets: bool,
}

/// The Markdown and its notes for the marker.
pub fn markdown(dom: &Dom, level: Level, limit: usize) -> Option<(String, Vec<String>)> {
    let mut renderer = Renderer {
        writer: Writer::default(),
        limit,
        link_targets: level < Level::Aggressive,
        in_link: false,
        in_control: false,
        merged_rows: false,
        merged_columns: false,
        styles: Styles::of(dom),
        icons: Icons::default(),
        in_label: false,
        in_struck: false,
        in_code: false,
        depth: 0,
        targets: HashMap::new(),
        repeated_targets: false,
    };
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
    let targets = match (renderer.link_targets, renderer.repeated_targets) {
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
            "div" | "p" if !node.has_content() && icon::is_row(node) => {
                self.writer.gap(1);
                self.icon(node)?;
                self.writer.gap(1);
            }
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
            "fieldset" if node.has("disabled") => {
                self.writer.gap(2);
                self.span(node, "(disabled: ", ")")?;
                self.writer.gap(2);
            }
            "p" | "section" | "article" | "main" | "header" | "footer" | "nav" | "aside" | "figure" | "form" | "dl"
            | "fieldset" | "details" | "dialog" => self.block(node, 2)?,
            "div" | "dt" | "li" | "summary" | "figcaption" | "caption" | "legend" | "address" | "center" | "hgroup"
            | "tr" | "text" | "noscript" => self.block(node, 1)?,
            "br" => self.writer.gap(1),
            "hr" => self.writer.gap(2),
            "ul" | "ol" | "menu" => self.list(node)?,
            "dd" => self.indented(node, ": ", "  ")?,
            "blockquote" => {
                self.writer.gap(2);
                self.indented(node, "> ", "> ")?;
                self.writer.gap(2);
            }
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
                self.icons.mark(node, Setting::Lamp).inspect(|mark| self.writer.attach(mark));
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
        let setting = if self.in_control { Setting::Control } else { Setting::Text };
        let mark = if self.in_label || self.in_code { None } else { self.icons.mark(node, setting) };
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

    pub fn block(&mut self, node: Node<'a>, breaks: usize) -> Option<()> {
        self.writer.gap(breaks);
        let is_picture = node.attribute("role") == Some("img") || node.tag() == "div" && node.has("aria-label");
        if is_picture || icon::is_lamp(node) { self.content(node) } else { self.children(node) }?;
        self.writer.gap(breaks);
        Some(())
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

    fn indented(&mut self, node: Node<'a>, first: &str, rest: &str) -> Option<()> {
        if self.writer.is_flat() {
            self.writer.gap(1);
            self.span(node, first, "")?;
        } else {
            self.writer.gap(1);
            let opened = self.writer.indent(first, rest);
            self.children(node)?;
            self.writer.outdent(opened);
        }
        self.writer.gap(1);
        Some(())
    }

    fn list(&mut self, list: Node<'a>) -> Option<()> {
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

    fn link(&mut self, node: Node<'a>) -> Option<()> {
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

/// The sign beside a heading that links to the heading.
fn is_permalink(link: Node) -> bool {
    link.attribute("href").is_some_and(|url| url.starts_with('#') && url.len() > 1)
        && link.descendants().nth(4).is_none()
        && !link.descendants().any(|node| node.has("alt"))
        && matches!(&*link.words(), "" | "#" | "¶" | "§" | "🔗" | "\u{200b}")
}
