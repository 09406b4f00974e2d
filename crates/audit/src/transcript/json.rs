//! JSON that is opened one level at a time. Most of a transcript's bytes are never needed, and are only skipped.

use std::borrow::Cow;
use std::fmt;

use jiff::Timestamp;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// A value that has not been read yet. One that is missing or of another type reads as empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct Json<'a>(&'a str);

/// An object's members.
#[derive(Default)]
pub struct Object<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Json<'a> {
    pub fn source(self) -> &'a str {
        self.0
    }

    pub fn is_present(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn is_text(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn object(self) -> Object<'a> {
        self.0.starts_with('{').then(|| Object::parse(self.0)).flatten().unwrap_or_default()
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        let items = self.0.starts_with('[').then(|| serde_json::from_str::<Vec<&RawValue>>(self.0).ok());
        items.flatten().into_iter().flatten().map(|item| Self(item.get()))
    }

    /// A count of tokens, also as a gateway or an export may write it: `12.0` or `"12"`.
    pub fn count(self) -> u64 {
        // No real one is larger, so sums cannot overflow.
        let plausible = |count: &f64| (0.0..=f64::from(u32::MAX)).contains(count);
        self.0.trim_matches('"').parse().ok().filter(plausible).map_or(0, |count| count as u64)
    }

    /// A string as it is written between its quotes, which is enough for types and ids.
    pub fn word(self) -> &'a str {
        self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default()
    }

    pub fn time(self) -> Option<Timestamp> {
        self.word().parse().ok()
    }

    /// A string's text. It is read as bytes, because clients cut strings inside surrogate pairs.
    pub fn text(self) -> Cow<'a, str> {
        struct Lossy;
        impl Visitor<'_> for Lossy {
            type Value = String;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
                Ok(super::lossy(bytes).into_owned())
            }
        }
        match self.word() {
            plain if !plain.contains('\\') => plain.into(),
            _ => serde_json::Deserializer::from_str(self.0).deserialize_bytes(Lossy).unwrap_or_default().into(),
        }
    }

    /// The text of a message's content, which is a string or a list of blocks.
    pub fn content(self) -> Cow<'a, str> {
        if self.is_text() {
            return self.text();
        }
        let blocks = self.items().map(|block| block.object().get("text")).filter(|text| text.is_text());
        blocks.map(Self::text).reduce(|all, next| (all.into_owned() + "\n" + &next).into()).unwrap_or_default()
    }
}

impl<'a> Object<'a> {
    /// `None` unless the text is one whole object.
    pub fn parse(text: &'a str) -> Option<Self> {
        struct Members;
        impl<'a> Visitor<'a> for Members {
            type Value = Object<'a>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Object<'a>, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Object)
            }
        }
        let mut parser = serde_json::Deserializer::from_str(text);
        parser.deserialize_map(Members).ok().filter(|_| parser.end().is_ok())
    }

    pub fn members(&self) -> impl Iterator<Item = (&'a str, Json<'a>)> {
        self.0.iter().map(|(key, value)| (Json(key.get()).word(), Json(value.get())))
    }

    pub fn get(&self, name: &str) -> Json<'a> {
        self.members().find(|(key, _)| *key == name).map(|(_, value)| value).unwrap_or_default()
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_present()
    }

    pub fn word(&self, name: &str) -> &'a str {
        self.get(name).word()
    }

    pub fn count(&self, name: &str) -> u64 {
        self.get(name).count()
    }

    pub fn object(&self, name: &str) -> Self {
        self.get(name).object()
    }
}

impl<'a> From<&'a RawValue> for Json<'a> {
    fn from(value: &'a RawValue) -> Self {
        Self(value.get())
    }
}
