//! Spots a tag with thousands of attributes. The tokenizer compares each with all before it, and reports nothing
//! until the tag ends.

use strum::VariantArray;

const MAX_ATTRIBUTES: u32 = 512;

/// The states inside a tag, as in the HTML standard's tokenizer.
#[derive(Clone, Copy, VariantArray)]
enum TagState {
    TagName,
    Between,
    Name,
    AfterName,
    BeforeValue,
    Unquoted,
    Single,
    Double,
}

/// Takes every `<` for the start of a tag, so it needs no context. For each state it holds the most attributes that a
/// tag now in it has had.
#[derive(Default)]
pub struct AttributeCounter([Option<u32>; 8]);

impl AttributeCounter {
    /// Reads on, and returns whether a tag is over the limit.
    pub fn overflows(&mut self, text: &str) -> bool {
        for byte in text.bytes() {
            let mut next = [None; 8];
            next[TagState::TagName as usize] = (byte == b'<').then_some(0);
            for (state, count) in TagState::VARIANTS.iter().copied().zip(self.0) {
                let Some((count, to)) = count.and_then(|count| Some((count, step(state, byte)?))) else { continue };
                let count =
                    count + u32::from(matches!((state, to), (TagState::Between | TagState::AfterName, TagState::Name)));
                if count > MAX_ATTRIBUTES {
                    return true;
                }
                next[to as usize] = next[to as usize].max(Some(count));
            }
            self.0 = next;
        }
        false
    }
}

/// `None` where the tag ends.
fn step(state: TagState, byte: u8) -> Option<TagState> {
    use TagState::*;
    let blank = byte.is_ascii_whitespace();
    Some(match (state, byte) {
        (Single, b'\'') | (Double, b'"') => Between,
        (Single | Double, _) => state,
        (_, b'>') => return None,
        (BeforeValue, b'\'') => Single,
        (BeforeValue, b'"') => Double,
        (BeforeValue, _) if blank => BeforeValue,
        (Name | AfterName, _) if blank => AfterName,
        _ if blank => Between,
        (BeforeValue | Unquoted, _) => Unquoted,
        (_, b'/') => Between,
        (Name | AfterName, b'=') => BeforeValue,
        (TagName, _) => TagName,
        _ => Name,
    })
}
