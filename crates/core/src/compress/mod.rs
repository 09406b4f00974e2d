//! Recognises what a text is and rewrites it in fewer tokens. Text that no kind is sure of stays as it is.

pub mod budget;
mod command;
mod html;
mod json;
mod listing;
mod log;
mod options;
mod outline;
mod snapshot;
mod work;

pub use log::ends_in_trouble;
pub use options::{Format, Level, Options, Source};
pub use outline::{BackReference, counted_lines, heading_of};

/// Declares [`Kind`], with each format's module. The module's name is the kind's.
macro_rules! formats {
    ($($kind:ident => $module:ident,)*) => {
        /// What a text was recognised as.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            $($kind,)*
        }

        impl Kind {
            /// In the order they are tried.
            pub const ALL: &[Kind] = &[$(Self::$kind,)*];

            /// What the ledger calls it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => stringify!($module),)*
                }
            }

            fn rewrite(self, text: &str, options: &Options) -> Option<Rewrite> {
                match self {
                    $(Self::$kind => $module::rewrite(text, options),)*
                }
            }
        }
    };
}

// The surest signature comes first: a page or a listing may hold lines that look like a log.
formats! {
    Json => json,
    Snapshot => snapshot,
    Html => html,
    Listing => listing,
    Log => log,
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
    match options.source {
        Source::Command(command) => command::rewrite(text, command, options),
        Source::Unknown | Source::Search | Source::Lookup => {
            options.kinds.iter().find_map(|kind| kind.rewrite(text, options))
        }
    }
}
