//! o200k_base token counts, and estimates that spare most answers the wait for one.

use once_cell::sync::Lazy;
use tiktoken_rs::CoreBPE;

static O200K: Lazy<CoreBPE> = Lazy::new(|| tiktoken_rs::o200k_base().expect("the vocabulary is compiled in"));

/// The tokenizer is slow on long runs and panics on very long ones, so it only sees pieces of this size.
const PIECE_BYTES: usize = 4096;

/// Loads the vocabulary, which takes about 150 ms and 45 MB.
pub fn warm_up() {
    Lazy::force(&O200K);
}

/// The exact count, except for one token at most in each 4 KB that has no word or line end.
pub fn count(text: &str) -> usize {
    let (mut rest, mut total) = (text, 0);
    let mut previous = ("", 0);
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_at(piece_end(rest));
        if piece != previous.0 {
            previous = (piece, O200K.count_ordinary(piece));
        }
        total += previous.1;
    }
    total
}

/// The last place within a piece's length where the tokenizer would split anyway.
fn piece_end(text: &str) -> usize {
    if text.len() <= PIECE_BYTES {
        return text.len();
    }
    let splits = |pair: &[u8]| {
        let (left, right) = (pair[0], pair[1]);
        let word_ends = left.is_ascii_alphanumeric() && right.is_ascii() && !right.is_ascii_alphanumeric();
        (word_ends && right != b'\'') || (left == b'\n' && right.is_ascii_graphic() && right != b'/')
    };
    let last_split = text.as_bytes()[..=PIECE_BYTES].windows(2).rposition(splits);
    last_split.map_or_else(|| text.floor_char_boundary(PIECE_BYTES), |left| left + 1)
}

/// A count without the vocabulary, from the runs that the tokenizer splits text into. It errs high outside ASCII.
pub fn estimate(text: &str) -> usize {
    let bytes = text.as_bytes();
    let run = |from: usize, belongs: fn(&u8) -> bool| bytes[from..].iter().take_while(|byte| belongs(byte)).count();
    let (mut at, mut total) = (0, 0);
    while let Some(&first) = bytes.get(at) {
        let (length, tokens) = if first.is_ascii_alphabetic() {
            let capitals = run(at, u8::is_ascii_uppercase);
            let small = run(at + capitals, u8::is_ascii_lowercase);
            (capitals + small, 1 + capitals / 4 + small / 9 + small / 24 * 8)
        } else if first.is_ascii_digit() {
            let digits = run(at, u8::is_ascii_digit);
            (digits, digits.div_ceil(3))
        } else if first.is_ascii_whitespace() {
            let blanks = run(at, u8::is_ascii_whitespace);
            let joins_next = blanks == 1 && first == b' ' && !bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
            (blanks, if joins_next { 0 } else { 1 + blanks / 64 })
        } else if first.is_ascii() {
            let signs = run(at, |byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && !byte.is_ascii_whitespace());
            let changes = bytes[at..at + signs].windows(2).filter(|pair| pair[0] != pair[1]).count();
            let joins_word = signs == 1
                && matches!(first, b'_' | b'.' | b'/' | b'-' | b'(')
                && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            let newlines = run(at + signs, |byte| matches!(byte, b'\r' | b'\n')).min(2);
            (signs + newlines, if joins_word { 0 } else { 1 + changes / 3 + signs / 32 })
        } else {
            let wide = run(at, |byte| !byte.is_ascii());
            (wide, wide.div_ceil(2))
        };
        at += length;
        total += tokens;
    }
    total
}

/// Whether `text` is over `limit` tokens. It counts only when the estimate is near the limit.
pub fn exceeds(text: &str, limit: usize) -> bool {
    if text.len() <= limit {
        return false;
    }
    match estimate(text) {
        guess if guess * 3 < limit * 2 => false,
        guess if guess > limit * 2 && text.is_ascii() => true,
        _ => count(text) > limit,
    }
}

/// Whether `after` is smaller than `before` by `share` (0 to 1) and by one token at least.
/// It counts unless the estimate clears the bar by a wide margin.
pub fn saves(before: &str, after: &str, share: f64) -> bool {
    const MARGIN: f64 = 0.17;
    const TOO_SHORT_TO_ESTIMATE: usize = 400;
    let clears =
        |before: usize, after: usize, share: f64| after < before && after as f64 <= before as f64 * (1.0 - share);
    let guess = estimate(before);
    (guess > TOO_SHORT_TO_ESTIMATE && clears(guess, estimate(after), share + MARGIN))
        || clears(count(before), count(after), share)
}
