//! What a page's own styles say that changes its meaning: what is hidden, struck out or given a sign, and what stands
//! apart.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use html5ever::local_name;
use memchr::memmem;

use super::dom::{Dom, Node};

const MOST_STRIKING_SELECTORS: usize = 32;
const MOST_SIGNS_PER_CLASS: usize = 8;
const MOST_CLASSES: usize = 20_000;

#[derive(Default)]
pub struct Styles<'a> {
    sheets: Vec<&'a str>,
    /// The page links to sheets, which could say anything.
    has_unseen_sheets: bool,
    striking: Vec<&'a str>,
    /// By the last class of their selectors.
    signs: HashMap<&'a str, Vec<Sign<'a>>>,
    spacing: OnceCell<Spacing<'a>>,
}

/// What a `::before` or `::after` rule writes, such as the tick of `li.included`.
struct Sign<'a> {
    selector: &'a str,
    is_after: bool,
    text: String,
}

#[derive(Default)]
struct Spacing<'a> {
    /// Classes that set their element apart from its neighbours.
    boxes: HashSet<&'a str>,
    /// Classes that set their element's children apart.
    containers: HashSet<&'a str>,
}

impl<'a> Styles<'a> {
    pub fn of(dom: &'a Dom) -> Self {
        let sheets: Vec<_> =
            dom.elements(local_name!("style")).flat_map(Node::children).filter_map(Node::text).collect();
        let has_unseen_sheets =
            dom.elements(local_name!("link")).any(|link| link.attribute("rel") == Some("stylesheet"));
        let may_strike = sheets.iter().filter(|sheet| memmem::find(sheet.as_bytes(), b"line-through").is_some());
        let striking = (may_strike.flat_map(|sheet| rules(sheet)))
            .filter(|(selector, style)| strikes(style) && is_simple(selector))
            .map(|(selector, _)| selector)
            .take(MOST_STRIKING_SELECTORS);
        let mut signs = HashMap::<_, Vec<_>>::new();
        let may_write = sheets.iter().filter(|sheet| memmem::find(sheet.as_bytes(), b"content").is_some());
        for (class, sign) in may_write.flat_map(|sheet| rules(sheet)).filter_map(Sign::of).take(MOST_CLASSES) {
            let known = signs.entry(class).or_default();
            known.extend((known.len() < MOST_SIGNS_PER_CLASS).then_some(sign));
        }
        Self { striking: striking.collect(), signs, sheets, has_unseen_sheets, spacing: OnceCell::new() }
    }

    /// What the styles write before and after the element's content, if anything.
    pub fn signs_around(&self, node: Node) -> Option<(String, String)> {
        if self.signs.is_empty() {
            return None;
        }
        let [before, after] = [false, true].map(|is_after| {
            let signs = node.classes().filter_map(|class| self.signs.get(class)).flatten();
            let matching = signs.filter(|sign| sign.is_after == is_after && selects(sign.selector, node));
            matching.max_by_key(|sign| sign.selector.matches('.').count()).map(|sign| &sign.text)
        });
        before.or(after)?;
        let (before, after) = (before.map(|text| format!("{text} ")), after.map(|text| format!(" {text}")));
        Some((before.unwrap_or_default(), after.unwrap_or_default()))
    }

    pub fn is_struck(&self, node: Node) -> bool {
        let is_striking = |class: &str| {
            ["line-through", "strike", "strikethrough"].iter().any(|end| class.ends_with(end))
                || class == "remove" && node.classes().any(|other| other == "diff")
        };
        matches!(node.tag(), "del" | "s" | "strike")
            || node.attributes().any(|(name, value)| {
                if name == "style" { strikes(value) } else { value == "true" && name.ends_with("-strike") }
            })
            || node.classes().any(is_striking)
            || self.striking.iter().any(|selector| selects(selector, node))
    }

    /// Whether a reader would see a gap between two nodes that the markup has side by side.
    ///
    /// Plain inline elements touch, so they may be the halves of a word or a number, unless a style parts them. Where
    /// that style cannot be seen, running text is taken to touch, but not styled numbers or pieces that stand alone.
    pub fn sets_apart(&self, left: Node<'a>, right: Node<'a>, in_running_text: impl Fn() -> bool) -> bool {
        let left_edge = std::iter::successors(Some(left), |node| node.last_child());
        let right_edge = std::iter::successors(Some(right), |node| node.children().next());
        let [last, first] = [left_edge.clone().last(), right_edge.clone().last()].map(|end| end.and_then(Node::text));
        if first.is_some_and(|text| !text.starts_with(char::is_alphanumeric)) {
            return false;
        }
        let spacing = self.spacing.get_or_init(|| Spacing::of(&self.sheets));
        let are_elements = left.is_element() && right.is_element();
        let is_digit = |sign: char| sign.is_ascii_digit();
        let are_numbers =
            last.zip(first).is_some_and(|(last, first)| last.ends_with(is_digit) && first.starts_with(is_digit));
        let is_styled = |node: Node| node.classes().next().is_some();
        let (parent, are_styled) = (left.parent().unwrap_or(left), is_styled(left) && is_styled(right));
        let may_be_parted = || are_styled && are_numbers || (are_styled || is_styled(parent)) && !in_running_text();
        let mut edges = left_edge.chain(right_edge).filter(|node| node.is_element());
        edges.any(|node| spacing.is_box(node) || are_elements && !is_plain_inline(node))
            || spacing.is_container(parent) && (left.is_element() || right.is_element())
            || self.has_unseen_sheets && are_elements && may_be_parted()
    }
}

impl<'a> Sign<'a> {
    /// The sign that a rule gives a class. Punctuation is layout, and an icon font's glyphs go by their class.
    fn of((selector, style): (&'a str, &str)) -> Option<(&'a str, Self)> {
        const LONGEST_SIGN: usize = 24;
        let (selector, side) = selector.rsplit_once(':').filter(|(_, side)| matches!(*side, "before" | "after"))?;
        let selector = Some(selector.trim_end_matches(':')).filter(|selector| is_simple(selector))?;
        let (_, class) = selector.rsplit([' ', '>']).next()?.rsplit_once('.')?;
        let (_, value) = declarations(style).find(|(property, _)| *property == "content")?;
        let written = value.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?.trim();
        let text = match written.strip_prefix('\\') {
            Some(digits) => char::from_u32(u32::from_str_radix(digits, 16).ok()?)?.to_string(),
            None => written.to_owned(),
        };
        let says_something =
            |c: char| c.is_alphabetic() || matches!(c, '×' | '\u{2190}'..='\u{2bff}' | '\u{1f300}'..='\u{1faff}');
        let is_plain = text.len() <= LONGEST_SIGN && !text.contains(|c: char| c.is_control() || "\"'\\|[".contains(c));
        (is_plain && text.contains(says_something))
            .then_some((class, Self { selector, is_after: side == "after", text }))
    }
}

impl<'a> Spacing<'a> {
    fn of(sheets: &[&'a str]) -> Self {
        let mut spacing = Self::default();
        let last_class = |selector: &'a str| selector.rsplit_once('.')?.1.split([' ', '>', ':', '[']).next();
        for (selector, style) in sheets.iter().flat_map(|sheet| rules(sheet)) {
            let Some(class) = last_class(selector) else { continue };
            let is_subject = selector.rsplit([' ', '>']).next().is_some_and(|subject| subject.contains('.'));
            if spaces_itself(style) {
                if is_subject { &mut spacing.boxes } else { &mut spacing.containers }.insert(class);
            }
            if is_subject && spaces_children(style) {
                spacing.containers.insert(class);
            }
            if spacing.boxes.len() + spacing.containers.len() > MOST_CLASSES {
                break;
            }
        }
        spacing
    }

    fn is_box(&self, node: Node) -> bool {
        let is_spacing = |class: &str| {
            let (kind, _) = class.split_once('-').unwrap_or((class, ""));
            matches!(kind, "m" | "ml" | "mr" | "mx" | "ms" | "me" | "p" | "pl" | "pr" | "px" | "ps" | "pe")
                && kind != class
                || matches!(kind, "badge" | "tag" | "chip" | "pill" | "label" | "btn")
                || ["block", "fraction", "cents"].iter().any(|end| class.ends_with(end))
        };
        node.attribute("style").is_some_and(spaces_itself)
            || node.classes().any(|class| is_spacing(class) || self.boxes.contains(class))
    }

    fn is_container(&self, node: Node) -> bool {
        let is_layout =
            |class: &str| class.ends_with("flex") || class.ends_with("grid") || class.starts_with("space-x-");
        node.attribute("style").is_some_and(spaces_children)
            || node.classes().any(|class| is_layout(class) || self.containers.contains(class))
    }
}

#[rustfmt::skip]
fn is_plain_inline(node: Node) -> bool {
    matches!(
        node.tag(),
        "span" | "b" | "strong" | "i" | "em" | "u" | "mark" | "font" | "bdi" | "bdo" | "ins" | "abbr" | "wbr" | "nobr"
    )
}

pub fn is_overlined(node: Node) -> bool {
    node.attribute("style").is_some_and(|style| value_in(style, "text-decoration", &["overline"]))
}

pub fn is_hidden(node: Node) -> bool {
    let hides = |style| value_in(style, "display", &["none"]) || value_in(style, "visibility", &["hidden"]);
    // A class such as `md:block` or `d-lg-flex` shows the element again on wider screens.
    let may_show = |class: &str| class.contains(':') || class.starts_with("d-") && class != "d-none";
    node.has("hidden")
        || node.attribute("style").is_some_and(hides)
        || node.classes().any(|class| matches!(class, "hidden" | "d-none" | "is-hidden"))
            && !node.classes().any(may_show)
        || node.tag() == "dialog" && !node.has("open")
}

/// Whether its inline style keeps line breaks and indentation, as `<pre>` does.
pub fn keeps_spaces(node: Node) -> bool {
    node.attribute("style").is_some_and(|style| value_in(style, "white-space", &["pre", "pre-wrap", "break-spaces"]))
}

/// The properties and values of an inline style or of a rule's body.
pub fn declarations(style: &str) -> impl Iterator<Item = (&str, &str)> {
    style.split(';').filter_map(|entry| entry.split_once(':')).map(|(property, value)| (property.trim(), value.trim()))
}

/// Whether a property that starts with `property` has one of `words` in its value.
fn value_in(style: &str, property: &str, words: &[&str]) -> bool {
    let starts = |name: &str| name.get(..property.len()).is_some_and(|start| start.eq_ignore_ascii_case(property));
    let is_wanted = |word: &str| words.iter().any(|wanted| wanted.eq_ignore_ascii_case(word));
    declarations(style).any(|(name, value)| starts(name) && value.split([' ', '!']).any(is_wanted))
}

fn strikes(style: &str) -> bool {
    value_in(style, "text-decoration", &["line-through"])
}

fn spaces_children(style: &str) -> bool {
    value_in(style, "display", &["flex", "inline-flex", "grid", "inline-grid"])
}

fn spaces_itself(style: &str) -> bool {
    let is_gap = |(name, value): (&str, &str)| {
        (name.starts_with("margin") || name.starts_with("padding")) && value.contains(|c| matches!(c, '1'..='9'))
    };
    declarations(style).any(is_gap)
        || value_in(style, "display", &["block", "flex", "grid", "table-cell", "list-item"])
        || value_in(style, "float", &["left", "right"])
        || value_in(style, "position", &["absolute"])
        || value_in(style, "vertical-align", &["super", "sub", "top"])
}

/// Each selector of a sheet, with its rule's body.
fn rules(sheet: &str) -> impl Iterator<Item = (&str, &str)> {
    sheet.split('}').filter_map(|rule| rule.rsplit_once('{')).flat_map(|(before, style)| {
        let selectors = before.rsplit(['{', '/', ';']).next().unwrap_or(before);
        selectors.split(',').take(32).map(move |selector| (selector.trim(), style))
    })
}

/// Whether [`selects`] can judge it.
fn is_simple(selector: &str) -> bool {
    selector.len() < 100 && !selector.contains([':', '[', '+', '~'])
}

/// Matches tags, classes and ids, with `>` read as any depth.
fn selects(selector: &str, node: Node) -> bool {
    let matches = |compound: &str, node: Node| {
        let mut classes = compound.split('.');
        let first = classes.next().unwrap_or_default();
        let (tag, id) = first.split_once('#').map_or((first, None), |(tag, id)| (tag, Some(id)));
        (tag.is_empty() || tag == node.tag())
            && id.is_none_or(|id| node.attribute("id") == Some(id))
            && classes.all(|wanted| node.classes().any(|class| class == wanted))
    };
    let mut compounds = selector.rsplit([' ', '>', '\n']).filter(|compound| !compound.is_empty());
    let mut ancestors = std::iter::successors(node.parent(), |node| node.parent()).take(16);
    compounds.next().is_some_and(|subject| matches(subject, node))
        && compounds.all(|compound| ancestors.any(|ancestor| matches(compound, ancestor)))
}
