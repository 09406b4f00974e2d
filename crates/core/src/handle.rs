use derive_more::Display;

use crate::digest;

/// Names an original by its content: `ss:` and 12 hex digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display)]
#[display("ss:{_0:012x}")]
pub struct Handle(u64);

impl Handle {
    /// The handle of `original`. Two texts can share one, so a store must refuse the second.
    pub fn of(original: &str) -> Self {
        Self((digest(original.as_bytes()) >> 80) as u64)
    }

    /// Reads a handle as a model or a person copies it: the prefix is optional, and so is the marker's bracket.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().trim_end_matches(']');
        let digits = text.strip_prefix("ss:").unwrap_or(text);
        let well_formed = digits.len() == 12 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        well_formed.then(|| u64::from_str_radix(digits, 16).ok().map(Self))?
    }
}
