//! Finds work that grows faster than its input, by repeating a part of the text.

use std::time::{Duration, Instant};

use shadowshield_core::compress::budget::{Budget, fit};
use shadowshield_core::compress::{Options, compress};
use shadowshield_core::{digest, json, marker, tools};

use crate::options;

pub fn check(text: &str, choice: u8) {
    const WORTH_A_LOOK: Duration = Duration::from_millis(3);
    let (options, mut size) = (options(choice), 16 << 10);
    let mut before = time(&grown(text, size), &options);
    // Only what keeps growing too fast gets large enough for the fuzzer's timeout, so a busy machine raises no alarm.
    while before > WORTH_A_LOOK && size < 4 << 20 {
        size *= 4;
        let after = time(&grown(text, size), &options);
        before = if after > before * 7 { after } else { Duration::ZERO };
    }
}

/// Repeats a few bytes, lines or JSON entries. In half of the texts, the copies differ in a number.
fn grown(text: &str, size: usize) -> String {
    let random = &mut fastrand::Rng::with_seed(digest(text.as_bytes()) as u64);
    let stop = random.choice(["", "\n", "\n", ",", "<"]).unwrap();
    let mut places = text.match_indices(stop).map(|(at, _)| at).chain([text.len()]);
    let start = places.nth(random.usize(..=text.matches(stop).count())).unwrap_or(0);
    let end = places.take(1 + random.usize(..3).pow(3)).last().unwrap_or(start);
    let unit = &text[start..end];
    let numbered = unit.find(|sign: char| sign.is_ascii_alphanumeric()).filter(|_| random.bool());
    let mut out = text[..start].to_owned();
    for copy in 0..size.checked_div(unit.len()).unwrap_or(0) {
        match numbered {
            Some(at) => out.extend([&unit[..=at], &(copy + 1).to_string(), &unit[at + 1..]]),
            None => out.push_str(unit),
        }
    }
    out + &text[start..]
}

fn time(text: &str, options: &Options) -> Duration {
    let start = Instant::now();
    let short = compress(text, options);
    fit(text, short.as_ref(), options, Budget { tokens: usize::MAX, chars: 4000 });
    marker::handles_in(text).count();
    if let Ok(mut tool) = json::parse(text) {
        tools::slim(&mut tool);
    }
    start.elapsed()
}
