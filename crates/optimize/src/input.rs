//! Checks a text, and sets aside how it was saved.

use crate::{Error, Suggestion};

/// The largest input, in bytes.
pub const MAX_BYTES: usize = 2_000_000;

/// Refuses a text that is too large or binary.
pub fn check_input(text: &str) -> Result<(), Error> {
    match text {
        _ if text.len() > MAX_BYTES => Err(Error::TooLarge),
        _ if text.contains('\0') => Err(Error::Binary),
        _ => Ok(()),
    }
}

/// A text without its byte order mark, and with LF if it had CRLF throughout.
pub struct Input {
    pub text: String,
    has_mark: bool,
    has_crlf: bool,
}

impl Input {
    pub fn new(saved: &str) -> Result<Self, Error> {
        check_input(saved)?;
        let text = saved.strip_prefix('\u{feff}').unwrap_or(saved);
        let has_crlf = text.contains('\n') && text.matches("\r\n").count() == text.matches('\n').count();
        let has_mark = text.len() < saved.len();
        Ok(Self { text: if has_crlf { text.replace("\r\n", "\n") } else { text.into() }, has_mark, has_crlf })
    }

    /// Suggestions for this text, in order, as they apply to the text that was saved.
    pub fn restore_suggestions(&self, mut suggestions: Vec<Suggestion>) -> Vec<Suggestion> {
        let (mut shift, mut counted) = (if self.has_mark { '\u{feff}'.len_utf8() } else { 0 }, 0);
        for Suggestion { range, text, .. } in &mut suggestions {
            for at in [&mut range.start, &mut range.end] {
                shift += if self.has_crlf { self.text[counted..*at].matches('\n').count() } else { 0 };
                (counted, *at) = (*at, *at + shift);
            }
            if self.has_crlf {
                *text = text.replace('\n', "\r\n");
            }
        }
        suggestions
    }

    /// `text`, saved as this input was.
    pub fn restore(&self, text: String) -> String {
        let text = if self.has_crlf { text.replace('\n', "\r\n") } else { text };
        if self.has_mark { format!("\u{feff}{text}") } else { text }
    }
}
