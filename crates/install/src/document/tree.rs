//! One tree for JSON and TOML, in which every key and value knows its place in the text.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::{ParseOptions, ast};
use serde_json::Value;
use toml_edit::{Item, TableLike};

use crate::Error;

pub type Span = Range<usize>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    String,
    /// A number, boolean, date or null.
    Word,
    List,
    /// A JSON object or a TOML inline table.
    Braces,
    /// A TOML table under a `[header]`, which is its span.
    Section,
    /// A table with no text of its own: implied by dotted keys, or the root of a TOML or an empty JSON file.
    #[default]
    Implied,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
    pub key: String,
    /// Absent for the root and for the elements of a list.
    pub key_span: Option<Span>,
    /// The content of a string, or the spelling of a word.
    pub text: String,
    pub children: Vec<Node>,
}

impl Node {
    pub fn is_map(&self) -> bool {
        matches!(self.kind, Kind::Braces | Kind::Section | Kind::Implied)
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self.kind, Kind::String | Kind::Word)
    }

    /// Of duplicate keys the last counts, as it does for the clients. In a list, the key is an index.
    pub fn position(&self, key: &str) -> Option<usize> {
        match self.kind {
            Kind::List => key.parse().ok().filter(|&index| index < self.children.len()),
            _ => self.children.iter().rposition(|child| child.key == key),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.position(key).map(|index| &self.children[index])
    }

    pub fn items(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], |node| &node.children)
    }

    pub fn string(&self, key: &str) -> Option<&str> {
        self.get(key).filter(|node| node.kind == Kind::String).map(|node| node.text.as_str())
    }

    pub fn says(&self, key: &str, word: &str) -> bool {
        self.get(key).is_some_and(|node| node.text == word)
    }

    /// Where the member begins, its key included.
    pub fn start(&self) -> usize {
        self.key_span.as_ref().unwrap_or(&self.span).start
    }

    pub fn to_value(&self) -> Value {
        match self.kind {
            Kind::String => self.text.as_str().into(),
            Kind::Word => self.text.parse().unwrap_or_else(|_| self.text.as_str().into()),
            Kind::List => self.children.iter().map(Self::to_value).collect(),
            _ => self.children.iter().map(|child| (child.key.as_str(), child.to_value())).collect(),
        }
    }

    /// What the node means to a client, or nothing if it holds only empty containers.
    pub fn meaning(&self) -> Option<Value> {
        if self.is_scalar() {
            return Some(self.text.as_str().into());
        }
        let filled: Vec<_> =
            self.children.iter().filter_map(|node| Some((node.key.clone(), node.meaning()?))).collect();
        match self.kind {
            _ if filled.is_empty() => None,
            Kind::List => Some(filled.into_iter().map(|(_, value)| value).collect()),
            _ => Some(filled.into_iter().collect()),
        }
    }
}

pub fn parse_json(text: &str) -> Result<Node, Error> {
    // Clients take comments and trailing commas. Anything looser is a mistake that the user should hear about.
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &options)
        .map_err(|error| Error::at(text, error.range().start, error.kind()))?;
    let root = parsed.value.map(|value| from_json(value, text)).unwrap_or_default();
    if root.is_map() { Ok(root) } else { Err(Error::at(text, root.span.start, "the top level is not an object")) }
}

fn from_json(value: ast::Value, source: &str) -> Node {
    let span = value.start()..value.end();
    let member = |member: ast::ObjectProp| Node {
        key_span: Some(member.name.start()..member.name.end()),
        key: member.name.into_string(),
        ..from_json(member.value, source)
    };
    let (kind, text, children) = match value {
        ast::Value::StringLit(string) => (Kind::String, string.value.into_owned(), Vec::new()),
        ast::Value::Array(list) => {
            (Kind::List, String::new(), list.elements.into_iter().map(|item| from_json(item, source)).collect())
        }
        ast::Value::Object(object) => {
            (Kind::Braces, String::new(), object.properties.into_iter().map(member).collect())
        }
        _ => (Kind::Word, source[span.clone()].to_owned(), Vec::new()),
    };
    Node { kind, span, text, children, ..Node::default() }
}

pub fn parse_toml(text: &str) -> Result<Node, Error> {
    let document = toml_edit::Document::parse(text)
        .map_err(|error| Error::at(text, error.span().unwrap_or_default().start, error.message()))?;
    Ok(Node { children: toml_members(document.as_table(), text), ..Node::default() })
}

fn toml_members(table: &dyn TableLike, source: &str) -> Vec<Node> {
    let member = |(key, item): (&str, &Item)| {
        let node = match item {
            Item::Value(value) => from_toml(value, source),
            Item::Table(table) => toml_section(table, source),
            Item::ArrayOfTables(tables) => {
                let children = tables.iter().map(|table| toml_section(table, source)).collect();
                Node { kind: Kind::List, children, ..Node::default() }
            }
            Item::None => Node::default(),
        };
        Node { key: key.to_owned(), key_span: table.key(key).and_then(|key| key.span()), ..node }
    };
    table.iter().map(member).collect()
}

fn toml_section(table: &toml_edit::Table, source: &str) -> Node {
    let kind = if table.is_implicit() || table.is_dotted() { Kind::Implied } else { Kind::Section };
    Node { kind, span: table.span().unwrap_or_default(), children: toml_members(table, source), ..Node::default() }
}

fn from_toml(value: &toml_edit::Value, source: &str) -> Node {
    let span = value.span().unwrap_or_default();
    let (kind, text, children) = match value {
        toml_edit::Value::String(string) => (Kind::String, string.value().clone(), Vec::new()),
        toml_edit::Value::Array(list) => {
            (Kind::List, String::new(), list.iter().map(|item| from_toml(item, source)).collect())
        }
        toml_edit::Value::InlineTable(table) => {
            (if table.is_dotted() { Kind::Implied } else { Kind::Braces }, String::new(), toml_members(table, source))
        }
        _ => (Kind::Word, source[span.clone()].to_owned(), Vec::new()),
    };
    Node { kind, span, text, children, ..Node::default() }
}
