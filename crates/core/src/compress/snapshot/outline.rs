//! Writes a snapshot's tree as Markdown with refs.
//!
//! A line depends on its own nodes and on the roles above them, never on a counter, a column width or a state such as
//! focus. That keeps the line diff of a small change small.

use super::line::Lines;
use super::node::{Layout, Node, TEXT};
use crate::compress::Level;

/// A lone text up to this long may be the label of a scripted control, which a snapshot does not always give away.
const LABEL_CHARS: usize = 40;

pub fn write(nodes: &[Node], level: Level) -> String {
    let mut outline = Outline { lines: Lines::default(), link_targets: level < Level::Aggressive };
    outline.blocks(nodes, false);
    outline.lines.finish()
}

struct Outline {
    lines: Lines,
    link_targets: bool,
}

/// What a node on a shared line is inside of.
#[derive(Clone, Copy, Default)]
struct Within {
    row: bool,
    code: bool,
    /// A sentence, or something whose own ref serves for a click.
    covered: bool,
    /// A link or control, whose own name says what an image in it could.
    control: bool,
}

impl Outline {
    fn blocks(&mut self, nodes: &[Node], prose: bool) {
        for node in without_repeated_labels(nodes) {
            if prose && flows(node) {
                self.inline(node, Within { covered: true, ..Within::default() });
            } else {
                self.lines.end_line();
                self.block(node);
                self.lines.end_line();
            }
        }
    }

    fn block(&mut self, node: &Node) {
        match node.layout() {
            Layout::Heading => {
                self.lines.word(&"#".repeat(node.level.unwrap_or(2).clamp(1, 6).into()));
                self.inline(node, Within { covered: true, ..Within::default() });
            }
            Layout::Item if !node.children.is_empty() => {
                self.lines.open("- ");
                self.lines.indent += 2;
                self.wrapper(node);
                self.lines.indent -= 2;
                self.lines.close("");
            }
            Layout::Row if is_table_row(node) => self.row(node),
            Layout::Wrapper | Layout::Row => {
                let first_line = self.lines.count;
                self.wrapper(node);
                if self.lines.count > first_line + 1 && node.role != "list" && node.role != "rowgroup" {
                    self.lines.end_group();
                }
            }
            Layout::Labelled => self.labelled(node),
            _ => self.inline(node, Within::default()),
        }
    }

    fn wrapper(&mut self, node: &Node) {
        if node.children.is_empty() || node.only_text().is_some() {
            return self.inline(node, Within::default());
        }
        // Tags go on a line of their own, so that gaining or losing the focus moves no other line.
        if has_tags(node, Within::default()) || !(node.name.is_empty() || node.content_repeats_name()) {
            self.label(node, Within::default());
            self.lines.end_line();
        }
        self.blocks(&node.children, node.is_prose());
    }

    fn labelled(&mut self, node: &Node) {
        self.label(node, Within::default());
        if !has_content(node) {
            return;
        }
        self.lines.close(":");
        self.lines.indent += 1;
        if let Some(text) = node.only_text().filter(|text| text.trim() != *text || text.contains('\n')) {
            self.lines.quoted(text);
        } else if node.only_text().is_some() || (is_clickable(node) && node.children.iter().all(flows)) {
            self.content(node, Within { covered: true, control: true, ..Within::default() });
        } else {
            self.lines.end_line();
            self.blocks(&node.children, node.is_prose());
        }
        self.lines.indent -= 1;
    }

    fn row(&mut self, row: &Node) {
        let within = Within { row: true, ..Within::default() };
        self.lines.word("|");
        for cell in &row.children {
            self.inline(cell, within);
            self.lines.word("|");
        }
        if !row.content_repeats_name() {
            self.lines.text(&row.name, true);
        }
        self.tags(row, within);
    }

    /// Writes a node and all below it on the current line.
    fn inline(&mut self, node: &Node, within: Within) {
        let covered = Within { covered: true, ..within };
        match node.layout() {
            Layout::Text => self.lines.text(&node.name, within.row),
            Layout::Phrase(open, close)
                if !(open.is_empty() || node.children.is_empty() || within.code && node.role == "code") =>
            {
                let code = node.role == "code";
                let ticks = code && node.any_descendant(&|inner| inner.name.contains('`'));
                self.lines.open(if ticks { "`` " } else { open });
                self.content(node, Within { code: code || within.code, ..covered });
                self.lines.close(if ticks { " ``" } else { close });
                self.tags(node, within);
            }
            Layout::Link => {
                self.lines.open("[");
                self.name_and_content(node, Within { control: true, ..covered });
                self.lines.close("](");
                self.lines.verbatim(self.target(node).unwrap_or_default());
                self.lines.join(")");
                self.tags(node, within);
                self.lines.close("");
            }
            Layout::Labelled if within.control && is_decoration(node) => {}
            Layout::Labelled => {
                self.label(node, within);
                if has_content(node) {
                    self.lines.open("{");
                    let control = is_clickable(node);
                    self.content(node, Within { covered: control, control, ..within });
                    self.lines.close("}");
                }
            }
            _ if node.children.is_empty() && node.name.is_empty() && !node.is_cell() => {
                if has_tags(node, within) {
                    self.label(node, within);
                }
            }
            _ => {
                self.name_and_content(node, Within { covered: within.covered || node.pointer, ..within });
                self.tags(node, within);
            }
        }
    }

    fn name_and_content(&mut self, node: &Node, within: Within) {
        if !node.content_repeats_name() {
            self.lines.text(&node.name, within.row);
        }
        self.content(node, within);
    }

    fn content(&mut self, node: &Node, within: Within) {
        let prose = node.is_prose();
        let mut after_block = false;
        for child in without_repeated_labels(&node.children) {
            let is_block = matches!(child.layout(), Layout::Wrapper | Layout::Heading | Layout::Item | Layout::Row)
                && !(prose || within.code || (child.children.is_empty() && child.name.is_empty()));
            if is_block && after_block {
                self.lines.word("·");
            }
            after_block = is_block;
            self.inline(child, Within { covered: within.covered || prose, ..within });
        }
    }

    /// `role "name" [state] [ref]`
    fn label(&mut self, node: &Node, within: Within) {
        self.lines.word(if node.role == "generic" && node.pointer { "clickable" } else { node.role });
        if !node.name.is_empty() {
            self.lines.quoted(&node.name);
        }
        self.tags(node, within);
    }

    fn tags(&mut self, node: &Node, within: Within) {
        for state in &node.states {
            self.lines.tag(state);
        }
        if let Some(url) = self.target(node).filter(|_| node.layout() != Layout::Link) {
            self.lines.tag(&format!("url={url}"));
        }
        if let Some(reference) = node.reference.filter(|_| keeps_reference(node, within)) {
            self.lines.tag(reference);
        }
    }

    fn target<'a>(&self, node: &'a Node) -> Option<&'a str> {
        let url = node.url.as_deref().filter(|_| self.link_targets || node.role == "RootWebArea")?;
        Some(if url.starts_with("data:") { "data:…" } else { url })
    }
}

fn keeps_reference(node: &Node, within: Within) -> bool {
    if node.pointer || !node.states.is_empty() || node.role == "gridcell" {
        return true;
    }
    match node.layout() {
        Layout::Link | Layout::Labelled => true,
        Layout::Text | Layout::Phrase(..) | Layout::Heading | Layout::Row => false,
        _ if within.covered || node.is_cell() => false,
        // An icon, or the edge of a snapshot that was limited in depth.
        _ if node.children.is_empty() => node.name.is_empty() && node.role != "paragraph",
        _ => {
            let short = |text: &str| text.chars().nth(LABEL_CHARS).is_none();
            matches!(node.role, "generic" | "listitem") && node.only_text().is_some_and(short)
        }
    }
}

fn has_tags(node: &Node, within: Within) -> bool {
    !node.states.is_empty() || node.url.is_some() || (node.reference.is_some() && keeps_reference(node, within))
}

/// Whether it can be part of a sentence. Controls cannot: their states change, and they read better one to a line.
fn flows(node: &Node) -> bool {
    match node.layout() {
        Layout::Text | Layout::Phrase(..) | Layout::Link => true,
        Layout::Wrapper => node.role == "generic" && node.children.iter().all(flows),
        _ => is_decoration(node),
    }
}

fn is_clickable(node: &Node) -> bool {
    node.pointer || matches!(node.role, "button" | "tab" | "menuitem" | "option")
}

/// An image that has no name and does nothing. Outside a control its being there may still be the point, as a tick's is.
fn is_decoration(node: &Node) -> bool {
    matches!(node.role, "img" | "image")
        && node.name.is_empty()
        && node.children.is_empty()
        && node.states.is_empty()
        && node.url.is_none()
        && !node.pointer
}

/// Whether its children add to its label. A field's value always does, even if it equals the name.
fn has_content(node: &Node) -> bool {
    let repeats = |child: &Node| is_decoration(child) || plain_text(child) == Some(node.name.trim());
    !(node.children.is_empty() || (is_clickable(node) && !is_field(node) && node.children.iter().all(repeats)))
}

/// The text of a node that is nothing more than a text.
fn plain_text<'n>(node: &'n Node) -> Option<&'n str> {
    let is_plain = node.role == "generic" && node.name.is_empty() && node.states.is_empty() && !node.pointer;
    if node.role == TEXT { Some(&*node.name) } else { node.only_text().filter(|_| is_plain) }.map(str::trim)
}

fn is_field(node: &Node) -> bool {
    matches!(
        node.role,
        "textbox" | "searchbox" | "combobox" | "listbox" | "spinbutton" | "slider" | "checkbox" | "radio" | "switch"
    )
}

/// Rows that hold tables or headings lay out a page, and would make one huge line.
fn is_table_row(row: &Node) -> bool {
    !row.children.is_empty()
        && row.children.iter().all(Node::is_cell)
        && !row.any_descendant(&|node| matches!(node.role, "row" | "heading" | "main" | "navigation"))
}

/// Skips a text that is just the name of the field beside it.
fn without_repeated_labels<'n, 'a>(nodes: &'n [Node<'a>]) -> impl Iterator<Item = &'n Node<'a>> {
    let is_label = |at: usize| {
        let neighbours = &nodes[at.saturating_sub(1)..nodes.len().min(at + 2)];
        plain_text(&nodes[at])
            .is_some_and(|text| neighbours.iter().any(|field| is_field(field) && field.name.trim() == text))
    };
    (0..nodes.len()).filter(move |at| !is_label(*at)).map(|at| &nodes[at])
}
