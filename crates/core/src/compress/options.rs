use std::str::FromStr;

use schemars::JsonSchema;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

use super::Kind;
use crate::{Handle, shell};

/// How much may be left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Nothing changes.
    Off,
    /// Only the layout changes.
    Lossless,
    /// Nulls, plumbing and noise are left out.
    #[default]
    Balanced,
    /// Texts are cut harder, and nested records shrink to what identifies them.
    Aggressive,
}

impl FromStr for Level {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(name.into_deserializer())
    }
}

/// How shortened JSON is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Tables and bare words, for a model.
    #[default]
    Compact,
    /// Valid JSON, for readers that may be programs.
    Json,
    /// The same JSON without whitespace; nothing is left out.
    Minified,
}

impl FromStr for Format {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(name.into_deserializer())
    }
}

/// Where a text came from, which limits what may be done to it.
#[derive(Clone, Copy, Debug, Default)]
pub enum Source<'a> {
    #[default]
    Unknown,
    /// A search tool's answer. It may be regrouped, and loses no line.
    Search,
    /// A tool's answer to arguments that may have chosen its entries, or a document that holds some.
    Lookup,
    /// A command's output. What each part of the command prints decides what is done to its stretch.
    Command(&'a shell::Command),
}

impl Source<'_> {
    /// Whether the entries of a log in it may be just those that were asked for, so that none is routine.
    pub(super) fn may_choose_entries(self) -> bool {
        match self {
            Self::Unknown => false,
            Self::Search | Self::Lookup => true,
            Self::Command(command) => command.parts().iter().any(|part| part.may_choose),
        }
    }
}

/// How a text is to be shortened.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub level: Level,
    pub format: Format,
    pub kinds: &'a [Kind],
    pub source: Source<'a>,
    /// JSON keys to keep. When there are any, records lose their other keys.
    pub keep: &'a [String],
    /// JSON keys to leave out at any depth.
    pub drop: &'a [String],
    /// Someone asked for this text to be shortened, so empty fields go everywhere.
    pub explicit: bool,
    /// Texts in a list of records are cut at about this many characters.
    pub cut_chars: usize,
    /// Texts are cut only in lists of at least this many records.
    pub cut_from_records: usize,
    /// The original's handle, for cut marks.
    pub handle: Handle,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            level: Level::default(),
            format: Format::default(),
            kinds: Kind::ALL,
            source: Source::default(),
            keep: &[],
            drop: &[],
            explicit: false,
            cut_chars: 1000,
            cut_from_records: 5,
            handle: Handle::default(),
        }
    }
}
