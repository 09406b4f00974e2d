//! Measures of a text that need no vocabulary.

/// A count without the vocabulary, from the runs that the tokenizer splits text into. It errs high outside ASCII.
pub fn estimate(text: &str) -> usize {
    let (bytes, mut at, mut total) = (text.as_bytes(), 0, 0);
    while let Some(&first) = bytes.get(at) {
        let class = CLASSES[usize::from(first)];
        let length = 1 + run(&bytes[at + 1..], class);
        let (whole, next) = (&bytes[at..at + length], bytes.get(at + length).copied().unwrap_or(0));
        at += length;
        total += match class {
            Class::Small => 1 + beyond_one(length),
            Class::Capital => {
                let small = run(&bytes[at..], Class::Small);
                at += small;
                1 + length / 4 + beyond_one(small)
            }
            Class::Digit => length.div_ceil(3),
            Class::Blank if whole == b" " && !next.is_ascii_digit() => 0,
            Class::Blank => 1 + length / 64,
            Class::Sign if matches!(whole, [b'_' | b'.' | b'/' | b'-' | b'(']) && next.is_ascii_lowercase() => 0,
            Class::Sign => {
                at += bytes[at..].iter().take(2).take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
                let changes = if length > 3 { whole.windows(2).filter(|pair| pair[0] != pair[1]).count() } else { 0 };
                1 + changes / 3 + length / 32
            }
            Class::Wide => length.div_ceil(2),
        };
    }
    total
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Small,
    Capital,
    Digit,
    Blank,
    Sign,
    Wide,
}

static CLASSES: [Class; 256] = {
    let (mut classes, mut byte) = ([Class::Wide; 256], 0_u8);
    while byte.is_ascii() {
        classes[byte as usize] = match byte {
            b'a'..=b'z' => Class::Small,
            b'A'..=b'Z' => Class::Capital,
            b'0'..=b'9' => Class::Digit,
            _ if byte.is_ascii_whitespace() => Class::Blank,
            _ => Class::Sign,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn run(bytes: &[u8], class: Class) -> usize {
    bytes.iter().position(|&byte| CLASSES[usize::from(byte)] != class).unwrap_or(bytes.len())
}

/// The further tokens of a word with this many small letters.
#[inline]
fn beyond_one(letters: usize) -> usize {
    if letters < 9 { 0 } else { letters / 9 + letters / 24 * 8 }
}

/// Grows with the tokens, and is good only for comparing two forms of one text. It has no branches, so that the
/// compiler takes many bytes at a time.
pub fn weight(text: &str) -> usize {
    /// The weight of this many bytes fits in one.
    const CHUNK: usize = 32;
    let is_letter = |byte: u8| (byte | 0x20).wrapping_sub(b'a') < 26;
    let is_word = |byte: u8| is_letter(byte) | (byte.wrapping_sub(b'0') < 10);
    let is_sign = |byte: u8| !is_word(byte) & (byte.wrapping_sub(b'!') < 94);
    let weigh = |(&before, &byte): (&u8, &u8)| {
        let starts_run = is_word(byte) & !is_word(before) | is_sign(byte) & !is_sign(before);
        let is_dense = is_word(byte) & (byte < b'a') | !byte.is_ascii();
        u8::from(starts_run) * 4 + u8::from(is_dense) * 2 + u8::from(is_word(byte))
    };
    let [earlier, later] = [0, 1].map(|from| text.as_bytes().get(from..).unwrap_or_default().as_chunks::<CHUNK>().0);
    let chunks = earlier.iter().zip(later);
    chunks.map(|(earlier, later)| usize::from(earlier.iter().zip(later).map(weigh).sum::<u8>())).sum()
}
