//! What a tool returned, in whatever shape its client uses.

use std::ops::Range;

use shadowshield_core::{Handle, digest, marker};

use crate::SkipReason;

/// An output that the engine can read and put other texts into. The defaults suit plain text.
pub trait ToolOutput {
    /// The output in the client's shape, with other texts.
    type Replacement;

    fn text(&self) -> &Text;

    /// The replacement and what the model then gets, or `None` if it would not reach the model.
    fn replace(&self, rewritten: Rewritten) -> Option<(Self::Replacement, String)>;

    /// What the model gets without ShadowShield. A replacement has to beat this.
    fn shown(&self) -> &str {
        self.text().original()
    }

    /// Where the client numbers the lines, the number of the first.
    fn first_line_number(&self) -> Option<usize> {
        None
    }

    /// Text that the model gets beside it, and that is never rewritten.
    fn attachments(&self) -> String {
        String::new()
    }

    /// What forbids any change.
    fn skip(&self) -> Option<SkipReason> {
        None
    }

    fn is_error(&self) -> bool {
        false
    }

    /// Equal only for outputs that are equal throughout. `None` if there is more to it than text.
    fn digest(&self) -> Option<u128> {
        Some(digest(self.text().original().as_bytes()))
    }

    /// The text alone, where the client would show a structured part in its place.
    fn text_alone(&self) -> Option<Self::Replacement> {
        None
    }

    /// The output as the server gave it, for the adapter to read again in a replay.
    fn serialize(&self) -> Option<String> {
        None
    }
}

/// The texts that take an output's place.
#[derive(Clone, Copy, Debug)]
pub struct Rewritten<'a> {
    /// One for each of the original's blocks, or one for all of them.
    pub blocks: &'a [String],
    pub marker: Option<&'a str>,
    /// A program may parse the last block, so the marker should not join it.
    pub marker_apart: bool,
}

impl Rewritten<'_> {
    /// The blocks with the marker in or after the last.
    pub fn marked_blocks(self) -> Vec<String> {
        let mut blocks = self.blocks.to_vec();
        match (self.marker, blocks.pop()) {
            (Some(marker), Some(last)) if self.marker_apart && !last.is_empty() => blocks.extend([last, marker.into()]),
            (Some(marker), Some(last)) => blocks.push(marker::append(last, marker)),
            (_, last) => blocks.extend(last),
        }
        blocks
    }
}

/// The text blocks of an output, and the one original that stands for them.
#[derive(Clone, Debug)]
pub struct Text {
    blocks: Vec<Range<usize>>,
    original: String,
    handle: Handle,
}

impl Text {
    pub fn new<'a>(blocks: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut original, mut ranges) = (String::new(), Vec::new());
        for block in blocks {
            original.push_str(if ranges.is_empty() { "" } else { "\n" });
            ranges.push(original.len()..original.len() + block.len());
            original.push_str(block);
        }
        Self { blocks: ranges, handle: Handle::of(&original), original }
    }

    /// The blocks, joined by line ends.
    pub fn original(&self) -> &str {
        &self.original
    }

    pub fn handle(&self) -> Handle {
        self.handle
    }

    pub fn blocks(&self) -> impl ExactSizeIterator<Item = &str> {
        self.blocks.iter().map(|range| &self.original[range.clone()])
    }
}

/// A shorter plain text.
#[derive(Clone, Debug)]
pub struct Shortened {
    pub text: String,
    /// `None` if only whitespace went.
    pub marker: Option<String>,
}

impl Shortened {
    /// The text with the marker as its last line.
    pub fn joined(self) -> String {
        match self.marker {
            Some(marker) => marker::append(self.text, &marker),
            None => self.text,
        }
    }
}

impl ToolOutput for Text {
    type Replacement = Shortened;

    fn text(&self) -> &Text {
        self
    }

    fn replace(&self, rewritten: Rewritten) -> Option<(Shortened, String)> {
        let shortened = Shortened { text: rewritten.blocks.join("\n"), marker: rewritten.marker.map(Into::into) };
        Some((shortened.clone(), shortened.joined()))
    }
}
