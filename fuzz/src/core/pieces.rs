//! The budget, deltas, token counts and markers.

use std::sync::LazyLock;

use shadowshield_core::compress::budget::{Budget, fit};
use shadowshield_core::compress::{Format, Kind};
use shadowshield_core::{Handle, delta, json, marker, tokens};
use tiktoken_rs::CoreBPE;

use crate::{assert_one_line, options, rewrite};

pub fn budget(text: &str, choice: u8) {
    let options = options(choice);
    let size = [0, 150, 300, 600, 1200][text.len() % 5];
    let budget = if choice.is_multiple_of(4) {
        Budget { tokens: size, chars: usize::MAX }
    } else {
        Budget { tokens: 30_000, chars: size * 2 }
    };
    let short = rewrite(text, Kind::ALL, &options);
    let Some(fitted) = fit(text, short.as_ref(), &options, budget) else { return };
    assert_one_line(&fitted.notes, &options);
    if options.format != Format::Compact && json::parse(text).is_ok() {
        json::parse(&fitted.text).unwrap();
    }
    let sent = marker::append(fitted.text, &marker::line(&fitted.notes, marker::EXPAND_TOOL, options.handle));
    assert!(sent.encode_utf16().count() <= budget.chars, "over {budget:?}\n{sent}");
    if sent.len() > budget.tokens {
        assert!(tokens::count(&sent) <= budget.tokens, "{} tokens, over {budget:?}\n{sent}", tokens::count(&sent));
    }
}

/// The two halves of the text are the old and the new one.
pub fn delta(text: &str, choice: u8) {
    let (old, new) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let max_bytes = if choice < 64 { usize::from(choice) * 8 } else { usize::MAX };
    let Some(hunks) = delta::between(old, new, 1 + usize::from(choice % 2), max_bytes) else {
        return assert!(old == new || max_bytes < usize::MAX || text.matches('\n').count() >= 5000);
    };
    assert!(hunks.len() <= max_bytes);
    assert_eq!(apply(old, &hunks), new, "{hunks}");
}

fn apply(old: &str, hunks: &str) -> String {
    let old: Vec<_> = old.split('\n').collect();
    let (mut new, mut at, mut ends) = (Vec::new(), 0, (0, 0));
    for line in hunks.split_terminator('\n') {
        let (sign, rest) = line.split_at(1);
        if sign == "@" {
            assert_eq!((at, new.len()), ends, "wrong lengths in\n{hunks}");
            let numbers = rest.split(|sign: char| !sign.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
            let [from, gone, to, come]: [usize; 4] = numbers.collect::<Vec<_>>().try_into().unwrap();
            new.extend(&old[at..from - 1]);
            assert_eq!(new.len(), to - 1, "wrong place in\n{hunks}");
            (at, ends) = (from - 1, (from - 1 + gone, to - 1 + come));
            continue;
        }
        if sign != "+" {
            assert_eq!(old[at], rest);
            at += 1;
        }
        new.extend((sign != "-").then_some(rest));
    }
    assert_eq!((at, new.len()), ends, "wrong lengths in\n{hunks}");
    [&new, &old[at..]].concat().join("\n")
}

pub fn count(text: &str, _: u8) {
    static WHOLE: LazyLock<CoreBPE> = LazyLock::new(|| tiktoken_rs::o200k_base().unwrap());
    assert!(tokens::estimate(text) <= text.len());
    // Longer words are counted in parts.
    let text = &text[..text.floor_char_boundary(1024)];
    assert_eq!(tokens::count(text), WHOLE.count_ordinary(text));
}

pub fn markers(text: &str, _: u8) {
    assert!(marker::handles_in(text).all(|handle| text.contains(&handle.to_string())));
    assert!(Handle::parse(text).is_none_or(|handle| Handle::parse(&handle.to_string()) == Some(handle)));
    let handle = Handle::of(text);
    let marked = marker::append(text.to_owned(), &marker::line(&[], marker::EXPAND_TOOL, handle));
    assert!(marker::ends(&marked));
    assert_eq!(marker::handles_in(&marked).last(), Some(handle));
    let cut = format!("{text}{}", marker::cut(text.len(), handle));
    assert_eq!(marker::handles_in(&cut).last(), Some(handle));
}
