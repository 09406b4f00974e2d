//! o200k_base token counts, and estimates that are quicker still. Nothing has to be loaded first.

mod exact;
mod layout;
mod split;

pub use exact::count;

/// A count without the vocabulary, from the runs that the tokenizer splits text into. It errs high outside ASCII.
pub fn estimate(text: &str) -> usize {
    runs(text).sum()
}

/// The estimated tokens of each run.
fn runs(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let run = |from: usize, belongs: fn(&u8) -> bool| bytes[from..].iter().take_while(|byte| belongs(byte)).count();
    let mut at = 0;
    std::iter::from_fn(move || {
        let first = *bytes.get(at)?;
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
        Some(tokens)
    })
}

/// Whether `text` is over `limit` tokens. It reads no further than it must.
pub fn exceeds(text: &str, limit: usize) -> bool {
    text.len() > limit && exact::count_up_to(text, limit) > limit
}

/// Whether `after` is smaller than `before` by `share` (0 to 1) and by one token at least.
/// It counts unless the estimate is far above that bar.
pub fn saves(before: &str, after: &str, share: f64) -> bool {
    const MARGIN: f64 = 0.17;
    const TOO_SHORT_TO_ESTIMATE: usize = 400;
    if share + MARGIN < 1.0 {
        let enough = TOO_SHORT_TO_ESTIMATE.max((estimate(after) as f64 / (1.0 - share - MARGIN)) as usize);
        let mut total = 0;
        if runs(before).any(|tokens| {
            total += tokens;
            total > enough
        }) {
            return true;
        }
    }
    let (before, after) = (count(before), count(after));
    after < before && after as f64 <= before as f64 * (1.0 - share)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stopping_early_agrees_with_the_count() {
        let units = ["plain words ", "café crème ", "─", "漢字かな", "привет мир ", "สวัสดีครับ", "🙂", "1234,", " ", "é"];
        for (unit, copies) in units.iter().flat_map(|unit| [10, 100, 1000, 5000].map(|copies| (unit, copies))) {
            let text = unit.repeat(copies);
            for limit in [0, 149, 2000] {
                assert_eq!(exceeds(&text, limit), count(&text) > limit, "{copies} of {unit:?} against {limit}");
            }
        }
    }
}
