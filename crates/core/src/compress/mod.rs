//! Recognises what a text is and rewrites it in fewer tokens. Text that no kind is sure of stays as it is.

pub mod budget;
mod html;
mod json;
mod listing;
mod log;
mod options;
mod snapshot;

pub use options::{Format, Level, Options, Source};

use crate::shell::Output;

/// What a text was recognised as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Json,
    Snapshot,
    Html,
    Listing,
    Log,
}

impl Kind {
    /// In the order they are tried, the surest signature first: a page or a listing may hold lines that look like a log.
    pub const ALL: &[Kind] = &[Self::Json, Self::Snapshot, Self::Html, Self::Listing, Self::Log];

    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Snapshot => "snapshot",
            Self::Html => "html",
            Self::Listing => "listing",
            Self::Log => "log",
        }
    }

    fn rewrite(self, text: &str, options: &Options) -> Option<Rewrite> {
        match self {
            Self::Json => json::rewrite(text, options),
            Self::Snapshot => snapshot::rewrite(text, options),
            Self::Html => html::rewrite(text, options),
            Self::Listing => listing::rewrite(text, options),
            Self::Log => log::rewrite(text, options),
        }
    }
}

/// A shorter form, without its marker. The caller judges whether it saves enough.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rewrite {
    pub kind: Kind,
    pub text: String,
    /// Clauses for the marker, each on one line: what is left out, and how to read the form where that is not obvious.
    pub notes: Vec<String>,
    /// Only whitespace was removed from JSON, which needs neither marker nor handle.
    pub only_minified: bool,
}

/// The shorter form of `text`, or `None` if it is to stay as it is.
pub fn compress(text: &str, options: &Options) -> Option<Rewrite> {
    if options.level == Level::Off {
        return None;
    }
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let allows = |kind: Kind| match options.source {
        Source::Unknown => true,
        Source::Search => kind != Kind::Log,
        Source::Command(command) => command.outputs().iter().all(|output| match output {
            Output::Echo { .. } => true,
            Output::File => false,
            Output::Answer | Output::Selection => kind == Kind::Listing,
            Output::Query => matches!(kind, Kind::Json | Kind::Listing),
            Output::Report => matches!(kind, Kind::Listing | Kind::Log),
        }),
    };
    options.kinds.iter().filter(|kind| allows(**kind)).find_map(|kind| kind.rewrite(text, options))
}
