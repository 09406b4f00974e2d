//! Elements with nothing in them, which styles or paths may draw as a tick, a cross or a coloured dot.
//!
//! Such an element is shown by whatever tells it from others. Only what is known to be size or layout is left out.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::dom::Node;
use super::style;

const MOST_PARTS: usize = 12;
const LONGEST_NAME: usize = 60;
const MOST_DRAWINGS: usize = 4096;

/// What icon sets put before an icon's name.
#[rustfmt::skip]
const SET_PREFIXES: &[&str] = &[
    "fa-", "bi-", "icon-", "ico-", "glyphicon-", "octicon-", "mdi-", "ti-", "ri-", "la-", "bx-", "ph-", "pi-", "ion-",
    "lucide-", "feather-", "dashicons-", "codicon-",
];

/// Names of sets and of their styles and sizes, and classes for layout.
#[rustfmt::skip]
const IDLE: &[&str] = &[
    "fa", "fas",  "fab", "fal", "bi", "icon", "ico", "glyphicon", "octicon", "mdi", "ti", "la", "las", "bx", "ph", "pi",
    "lucide", "feather", "dashicons", "codicon", "svg", "svg-icon", "svg-inline--fa", "solid",  "light", "brands",
    "fw", "li", "xs", "sm", "md", "lg", "xl", "2x", "3x", "flex", "block", "inline", "inline-block", "inline-flex",
    "absolute", "relative", "clear", "clearfix", "spacer", "grow", "anchor", "text-center", "center",
];
#[rustfmt::skip]
const IDLE_KINDS: &[&str] = &[
    "m", "mt", "mr", "mb", "ml", "mx", "my", "ms", "me", "p", "pt", "pr", "pb", "pl", "px", "py", "h", "size", "d", "flex",
    "shrink", "rounded", "align", "v", "float", "pull", "inset", "js", "items", "justify",
];

/// Where an empty element stands.
#[derive(Clone, Copy)]
pub enum Context<'s> {
    Text,
    /// In a link or button, where a drawing without a name is an ornament.
    Control,
    /// It holds a dot or a star, whose colour is what it says.
    Lamp,
    /// It is a table's cell, whose being empty would be a statement. These classes are also on cells with content.
    Cell(&'s dyn Fn(&str) -> bool),
}

#[derive(Default)]
pub struct Icons {
    /// The number of each drawing among those of the same name.
    numbers: HashMap<u64, usize>,
    counts: HashMap<String, usize>,
    pub has_shown_classes: bool,
}

impl Icons {
    /// The mark for `node`, which has no words, or `None` if nothing suggests that it is drawn.
    pub fn mark(&mut self, node: Node, context: Context) -> Option<String> {
        let is_row = is_row(node);
        let parts = || std::iter::once(node).chain(node.descendants()).take(if is_row { 1 } else { MOST_PARTS });
        let (mut words, mut drawing, mut is_icon, mut is_drawn) = (Vec::new(), DefaultHasher::new(), false, false);
        for (at, part) in parts().enumerate().filter(|(_, part)| part.is_element()) {
            let is_routine = |class: &&str| matches!(context, Context::Cell(is_common) if at == 0 && is_common(class));
            for class in part.classes().filter(|class| !is_routine(class)) {
                let name = SET_PREFIXES.iter().find_map(|prefix| class.strip_prefix(prefix));
                is_icon |= name.is_some() || class.contains("icon");
                words.extend(Some(name.unwrap_or(class)).filter(|word| !is_idle(word)));
            }
            let name = own_name(part);
            is_icon |= name.is_some() || part.tag() == "i";
            is_drawn |= matches!(part.tag(), "svg" | "img");
            words.extend(name.into_iter().chain(colours(part)).chain(readings(part)));
            [&["d", "points", "x1", "src"][..], &["fill"], &["stroke"]]
                .map(|names| part.first_of(names))
                .hash(&mut drawing);
        }
        let may_be_drawn = match context {
            Context::Cell(_) | Context::Lamp => true,
            _ if is_icon || is_drawn || is_row => true,
            _ if node.tag() == "div" => colours(node).chain(readings(node)).next().is_some() || is_beside_words(node),
            // A space in a span is how highlighters write a space.
            _ => !parts().any(|part| part.text().is_some()),
        };
        if !may_be_drawn || words.is_empty() && (!is_drawn || matches!(context, Context::Control)) {
            return None;
        }
        let mut name = String::new();
        for (at, word) in words.iter().enumerate().take(LONGEST_NAME) {
            if name.len() + word.len() <= LONGEST_NAME && !words[..at].contains(word) {
                name.extend([" ", word]);
            }
        }
        self.has_shown_classes |= !is_icon && !is_drawn;
        Some(match is_drawn.then(|| self.number(&name, drawing)) {
            Some(number) if number > 1 || name.is_empty() => format!("[icon{name} #{number}]"),
            _ => format!("[{}{name}]", if is_icon || is_drawn { "icon" } else { "class" }),
        })
    }

    /// The mark for the classes that set a list's item or a table's row apart from those with only the `shared` ones.
    pub fn distinction(&mut self, node: Node, shared: &[&str]) -> Option<String> {
        let tells_place = |class: &str| {
            class.contains(|sign: char| sign.is_ascii_digit())
                || ["odd", "even", "first", "last", "head"].iter().any(|place| class.contains(place))
        };
        let own = node.classes().filter(|class| !shared.contains(class) && !is_idle(class) && !tells_place(class));
        let name = Some(own.collect::<Vec<_>>().join(" ")).filter(|name| !name.is_empty())?;
        self.has_shown_classes = true;
        Some(format!(" [class {}]", &name[..name.floor_char_boundary(LONGEST_NAME)]))
    }

    fn number(&mut self, name: &str, mut drawing: DefaultHasher) -> usize {
        name.hash(&mut drawing);
        let drawing = drawing.finish();
        if self.numbers.len() >= MOST_DRAWINGS && !self.numbers.contains_key(&drawing) {
            return MOST_DRAWINGS + drawing as usize % 1_000_000;
        }
        *self.numbers.entry(drawing).or_insert_with(|| {
            let count = self.counts.entry(name.to_owned()).or_default();
            *count += 1;
            *count
        })
    }
}

/// The classes that all children with this tag have.
pub fn shared_classes<'a>(parent: Node<'a>, tag: &str) -> Vec<&'a str> {
    let mut children = parent.children().filter(|child| child.tag() == tag);
    let mut shared: Vec<_> = children.next().into_iter().flat_map(Node::classes).take(MOST_PARTS).collect();
    children.for_each(|child| shared.retain(|class| child.classes().any(|own| own == *class)));
    shared
}

/// Whether an element with this tag could be an icon as a whole.
pub fn may_be_icon(tag: &str) -> bool {
    matches!(tag, "i" | "span" | "svg" | "em" | "b") || tag.contains('-')
}

/// Whether an element without content holds several icons, each of which counts, as the stars of a rating do.
pub fn is_row(node: Node) -> bool {
    node.tag() != "svg" && node.children().filter(|child| may_be_icon(child.tag())).nth(1).is_some()
}

/// Whether an image stands where a list's tick or cross would.
pub fn is_bullet(image: Node) -> bool {
    let is_first =
        |parent: Node| parent.children().find(|child| child.is_element() || child.has_content()) == Some(image);
    image.parent().is_some_and(|parent| matches!(parent.tag(), "li" | "td" | "dd") && is_first(parent))
}

/// Whether all that it holds is dots, squares or stars, which look the same whatever they stand for.
pub fn is_lamp(node: Node) -> bool {
    let text = node.last_child().and_then(Node::text).unwrap_or_default().trim();
    !text.is_empty() && text.chars().all(|c| "●⬤◉■◼◆★".contains(c)) && node.children().nth(1).is_none()
}

/// Whether a block stands where a status dot would, and not among the blocks that lay out a page.
fn is_beside_words(node: Node) -> bool {
    let is_words = |node: Node| node.has_content() && matches!(node.tag(), "" | "span" | "b" | "strong" | "label");
    node.parent().is_some_and(|parent| {
        matches!(parent.tag(), "li" | "td" | "th" | "dd") || parent.children().take(MOST_PARTS).any(is_words)
    })
}

/// The values that its styles may draw, as `data-rating="4"` or `--rating: 4`.
fn readings(node: Node<'_>) -> impl Iterator<Item = &str> {
    const LONGEST_READING: usize = 16;
    let is_reading =
        |name: &str| ["value", "rating", "score", "state", "status", "level"].iter().any(|end| name.ends_with(end));
    let attributes = node.attributes().filter(move |(name, _)| name.starts_with("data-") && is_reading(name));
    let variables =
        style::declarations(node.attribute("style").unwrap_or_default()).filter(|(name, _)| name.starts_with("--"));
    attributes.chain(variables).map(|(_, value)| value).filter(|value| (1..=LONGEST_READING).contains(&value.len()))
}

fn own_name(node: Node<'_>) -> Option<&str> {
    let name = match node.tag() {
        "use" => node.attribute("href")?.rsplit('#').next(),
        "img" => node.attribute("src").filter(|url| !url.starts_with("data:"))?.rsplit('/').next(),
        tag if tag.contains("icon") => node.first_of(&["name", "icon"]),
        _ => node.first_of(&["data-icon", "data-lucide", "data-feather"]),
    }?;
    Some(SET_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name))
}

/// Its inline colours, and the share that a bar fills.
fn colours(node: Node<'_>) -> impl Iterator<Item = &str> {
    let is_telling = |(property, value): &(&str, &str)| match *property {
        "color" | "background" | "background-color" | "fill" => !value.starts_with("url("),
        "width" => value.ends_with('%') && *value != "100%",
        _ => false,
    };
    let fill = node.attribute("fill").filter(|fill| {
        matches!(node.tag(), "svg" | "circle" | "rect") && *fill != "none" && !fill.eq_ignore_ascii_case("currentColor")
    });
    style::declarations(node.attribute("style").unwrap_or_default())
        .filter(is_telling)
        .map(|(_, value)| value)
        .chain(fill)
        .chain(node.first_of(&["bgcolor", "color"]))
}

fn is_idle(class: &str) -> bool {
    let (kind, size) = class.split_once('-').unwrap_or_default();
    IDLE.contains(&class) || IDLE_KINDS.contains(&kind) || kind == "w" && !size.contains('/') || class.contains(':')
}
