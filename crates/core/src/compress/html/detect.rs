//! Tells a page from source code and prose that hold tags.

use super::dom::{Dom, Node};

/// Room for a fetch tool's words or HTTP headers before the page, and for its notices after it.
const MAX_SURROUNDING_BYTES: usize = 4096;

const TEXT_BYTES_PER_STRAY_SIGN: usize = 4096;

pub struct Found<'a> {
    pub preamble: &'a str,
    pub page: &'a str,
    pub trailer: &'a str,
}

pub fn find(text: &str) -> Option<Found<'_>> {
    let window = &text.as_bytes()[..text.len().min(MAX_SURROUNDING_BYTES)];
    let start = memchr::memchr_iter(b'<', window).find(|at| {
        let before = &text[..*at];
        before.trim_start().is_empty() || before.ends_with('\n') || (before.ends_with(": ") && opens_page(&text[*at..]))
    })?;
    let (preamble, rest) = text.split_at(start);
    if !opens_page(rest) || is_source(preamble) {
        return None;
    }
    let (page, trailer) = rest.split_at(page_length(rest));
    let ends_literal = trailer.trim_start().starts_with(['`', '"', '\'', ')', ';', '}']);
    (!ends_literal && trailer.len() <= MAX_SURROUNDING_BYTES).then_some(Found { preamble, page, trailer })
}

fn starts_with_any_case(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// Whether a doctype or a document's own tag comes first, after a few comments or an XML declaration.
fn opens_page(mut text: &str) -> bool {
    text = &text[..text.floor_char_boundary(MAX_SURROUNDING_BYTES)];
    while let Some((_, end)) = [("<!--", "-->"), ("<?xml", "?>")].iter().find(|(start, _)| text.starts_with(start)) {
        text = text.split_once(end).map_or("", |(_, rest)| rest.trim_start());
    }
    // `<Html>` and `<Head>` are components.
    let tag = ["<html", "<HTML", "<head", "<HEAD", "<body", "<BODY"].iter().find_map(|tag| text.strip_prefix(tag));
    starts_with_any_case(text, "<!doctype html")
        || tag.is_some_and(|rest| rest.starts_with(['>', ' ', '\t', '\r', '\n']))
}

/// Whether the page is a literal in a program, an example in Markdown, or a template under its directives.
fn is_source(preamble: &str) -> bool {
    const OPENINGS: &[&str] =
        &["---", "+++", "#!", "@", "//", "/*", "import ", "from ", "export ", "package ", "def ", "function ", "diff "];
    let last_line = preamble.lines().next_back().unwrap_or_default().trim_end();
    last_line.ends_with(['`', '"', '\'', '(', '[', '{', '=', '\\'])
        || ["```", "~~~", "<<", "<?", "<%", "{%", "{{", "\"\"\""].iter().any(|sign| preamble.contains(sign))
        || preamble.lines().any(|line| OPENINGS.iter().any(|opening| line.starts_with(opening)))
}

/// Up to `</html>` and the markup that servers append to it. A page that was cut off may end inside a script or a tag,
/// where the parser would swallow the notice that says so.
fn page_length(text: &str) -> usize {
    const CLOSE: &str = "</html>";
    let close = memchr::memmem::rfind_iter(text.as_bytes(), b"</").find(|at| starts_with_any_case(&text[*at..], CLOSE));
    if let Some(end) = close.map(|at| at + CLOSE.len()) {
        let rest = text[end..].trim_start();
        if !rest.starts_with('<') || rest.starts_with("<error>") {
            return end;
        }
    }
    let Some((page, last_line)) = text.trim_end().rsplit_once('\n') else { return text.len() };
    let is_notice = last_line.len() < 400
        && (last_line.starts_with("<error>") || !last_line.contains('<'))
        && (page.trim_end_matches('\r').ends_with('\n') || last_line.to_ascii_lowercase().contains("truncated"));
    if is_notice { page.len() } else { text.len() }
}

/// Whether the page still holds a template language or JSX. Code samples and scripts may hold anything, and a long
/// article may have a stray `{{`.
pub fn is_template(dom: &Dom) -> bool {
    let has_placeholder = |text: &str| {
        memchr::memchr2(b'{', b'<', text.as_bytes()).is_some()
            && ["{{", "{%", "{#", "<%", "<?php", "<?="].iter().any(|sign| text.contains(sign))
    };
    let is_directive = |element: Node| {
        element.attributes().any(|(name, value)| match name {
            "href" | "src" | "lang" => has_placeholder(value) || value.starts_with('{'),
            _ => name == "classname" || name.starts_with("th:") || name.starts_with("asp-"),
        })
    };
    let (mut open, mut signs, mut text_bytes) = (vec![dom.root().children()], 0, 0);
    while let Some(children) = open.last_mut() {
        let Some(node) = children.next() else {
            open.pop();
            continue;
        };
        if matches!(node.tag(), "script" | "style" | "pre" | "code" | "textarea" | "template" | "math" | "iframe") {
            continue;
        }
        if node.is_server_code() {
            return true;
        }
        signs += usize::from(node.text().is_some_and(has_placeholder) || is_directive(node));
        text_bytes += node.text().map_or(0, |text| text.trim().len());
        open.push(node.children());
    }
    signs * TEXT_BYTES_PER_STRAY_SIGN > text_bytes
}
