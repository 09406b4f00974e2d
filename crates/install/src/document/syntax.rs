//! How the two formats spell keys, values and comments.

use std::path::Path;

use serde_json::Value;

use super::tree::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Json,
    Toml,
}

impl Format {
    pub fn of(path: &Path) -> Self {
        if path.extension().is_some_and(|extension| extension == "toml") { Self::Toml } else { Self::Json }
    }

    pub fn key(self, key: &str) -> String {
        match self {
            Self::Json => Value::from(key).to_string(),
            Self::Toml => toml_edit::Key::new(key).to_string(),
        }
    }

    pub fn member(self, key: &str, value: &str) -> String {
        format!("{}{} {value}", self.key(key), if self == Self::Json { ":" } else { " =" })
    }

    /// The value on one line.
    pub fn inline(self, value: &Value) -> String {
        match value {
            Value::Array(items) => {
                format!("[{}]", items.iter().map(|item| self.inline(item)).collect::<Vec<_>>().join(", "))
            }
            Value::Object(members) if !members.is_empty() => {
                let members: Vec<_> =
                    members.iter().map(|(key, value)| self.member(key, &self.inline(value))).collect();
                format!("{{ {} }}", members.join(", "))
            }
            // A JSON string is a valid TOML string too.
            scalar => scalar.to_string(),
        }
    }

    /// The length of the comment that `text` starts with.
    pub fn comment(self, text: &str) -> Option<usize> {
        if self == Self::Json && text.starts_with("/*") {
            return Some(text[2..].find("*/").map_or(text.len(), |end| end + 4));
        }
        let opener = if self == Self::Json { "//" } else { "#" };
        text.starts_with(opener).then(|| text.find(['\r', '\n']).unwrap_or(text.len()))
    }

    /// The comma after the value that ends at `offset`.
    pub fn comma_after(self, text: &str, offset: usize) -> Option<Span> {
        let mut rest = text[offset..].trim_start();
        while let Some(length) = self.comment(rest) {
            rest = rest[length..].trim_start();
        }
        let start = text.len() - rest.len();
        rest.starts_with(',').then_some(start..start + 1)
    }
}

/// JSON with a line for each member. `line` is the line break and indent of the line that the value starts on.
pub fn block(value: &Value, line: &str, step: &str) -> String {
    let inner = format!("{line}{step}");
    let (open, items, close): (_, Vec<_>, _) = match value {
        Value::Object(members) if !members.is_empty() => (
            '{',
            members.iter().map(|(key, value)| Format::Json.member(key, &block(value, &inner, step))).collect(),
            '}',
        ),
        Value::Array(items) if items.iter().any(Value::is_object) => {
            ('[', items.iter().map(|item| block(item, &inner, step)).collect(), ']')
        }
        _ => return Format::Json.inline(value),
    };
    format!("{open}{inner}{}{line}{close}", items.join(&format!(",{inner}")))
}
