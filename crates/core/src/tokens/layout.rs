//! The layout of the tokenizer's tables, shared by build.rs, which writes them, and the code that reads them.
//!
//! A slot of the rank table holds a token's [`hash`], with its rank in the low bits. Slots are in ascending order, each
//! at or after the place that its top bits name, and a free one has all bits set. Tokens themselves are not stored: a
//! word is taken for a token that it is not about three times in a billion.

pub const RANK_MASK: u64 = (1 << 18) - 1;
pub const HOME_SHIFT: u32 = 46;
pub const NO_RANK: u32 = u32::MAX;

/// Characters are classed in blocks of this many, most of which are alike.
pub const BLOCK: usize = 256;

/// The kinds of character that the tokenizer tells apart, as bits.
pub mod class {
    pub const UPPER: u8 = 1;
    pub const LOWER: u8 = 2;
    pub const CASELESS: u8 = 4;
    pub const MARK: u8 = 8;
    pub const NUMBER: u8 = 16;
    pub const SPACE: u8 = 32;
    pub const LINE_END: u8 = 64;
    pub const SIGN: u8 = 128;
}

/// A hash of one or more bytes that is the same on every platform, with the bits of [`RANK_MASK`] clear.
#[inline]
pub fn hash(bytes: &[u8]) -> u64 {
    let mix = |word: u64| {
        let product = word as u128 * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    let (mut state, mut rest) = ((bytes.len() as u64).wrapping_mul(0xd6e8_feb8_6659_fd93), bytes);
    while let [a, b, c, d, e, f, g, h, _, ..] = *rest {
        state = mix(state ^ u64::from_le_bytes([a, b, c, d, e, f, g, h]));
        rest = &rest[8..];
    }
    let last = match (rest, rest) {
        (&[a, b, c, d, ..], &[.., e, f, g, h]) => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => rest[0] as u64 | (rest[rest.len() / 2] as u64) << 8 | (rest[rest.len() - 1] as u64) << 16,
    };
    mix(mix(state ^ last)) & !RANK_MASK
}
