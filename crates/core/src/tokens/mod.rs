//! o200k_base token counts, and estimates that are quicker still. Nothing has to be loaded first.

mod estimate;
mod exact;
mod layout;
mod split;

pub use estimate::estimate;
pub use exact::count;

/// Whether `text` is over `limit` tokens. It reads no further than it must.
pub fn exceeds(text: &str, limit: usize) -> bool {
    // Each word is a token at least, and splitting spares a young process the reading of the tables.
    let mut word_ends = std::iter::successors(Some(0), |&at| (at < text.len()).then(|| split::word_end(text, at)));
    text.len() > limit
        && (text.len() / 8 > limit && word_ends.nth(limit + 1).is_some() || exact::count_up_to(text, limit) > limit)
}

/// Whether `after` is smaller than `before` by `share` (0 to 1) and by one token at least.
/// It counts unless a quicker measure is far above that bar.
pub fn saves(before: &str, after: &str, share: f64) -> bool {
    const MARGIN: f64 = 0.17;
    const TOO_SHORT_TO_ESTIMATE: usize = 400;
    const TOO_SHORT_TO_WEIGH: usize = 4096;
    let is_far_smaller = |measure: fn(&str) -> usize, least: usize| {
        let before = measure(before);
        before > least && (measure(after) as f64) < before as f64 * (1.0 - share - MARGIN)
    };
    if is_far_smaller(str::len, TOO_SHORT_TO_WEIGH) && is_far_smaller(estimate::weight, 0)
        || is_far_smaller(estimate, TOO_SHORT_TO_ESTIMATE)
    {
        return true;
    }
    let (before, after) = (count(before), count(after));
    after < before && after as f64 <= before as f64 * (1.0 - share)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saving_in_bytes_alone_is_none() {
        let words = "parcel 4f9a1c0b left Lyon,".repeat(300);
        assert!(!saves(&format!("{words}{:20000}", ""), &words, 0.1));
        assert!(!saves(&format!("{words}{}", "=".repeat(20_000)), &words, 0.1));
        assert!(saves(&words.repeat(2), &words, 0.1));
        assert!(!saves(&words.repeat(2), &words, 0.6));
    }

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
