//! One odd word, line, value or colour is planted in a routine log, and must be found in the short form.

use fastrand::Rng;

use super::{captures, lines, rewrite_at, shorten, time};
use crate::compress::Level;

const REMAINDERS: [&str; 7] = ["QZX", "[DOWN]", "(checksum BAD)", "✗", "fehlgeschlagen", "失败", "- zurückgestellt"];

#[test]
fn a_remainder_keeps_any_line() {
    let mut random = Rng::with_seed(11);
    // A title may end in any word.
    let ends_freely = |line: &str| line.contains(['✓', '✔']) || line.trim_start().starts_with("ok ");
    for (name, text) in captures::all() {
        let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
        for _ in 0..25 {
            let (at, remainder) = (random.usize(..lines.len()), random.choice(REMAINDERS).unwrap());
            if ends_freely(&lines[at]) {
                continue;
            }
            let changed = format!("{} {remainder}", lines[at]);
            let original = std::mem::replace(&mut lines[at], changed);
            let shown = rewrite_at(Level::Balanced, &lines.join("\n")).map(|rewrite| rewrite.text);
            assert!(shown.is_none_or(|shown| shown.contains(remainder)), "{name} lost {}", lines[at]);
            lines[at] = original;
        }
    }
}

#[test]
fn an_odd_ending_or_colour_keeps_a_step() {
    const STEPS: [&str; 3] =
        ["Setting up part# (1.#) ...", "   Compiling part# v1.0.#", "[#/90] Building C object src/part#.o"];
    let mut random = Rng::with_seed(12);
    for _ in 0..150 {
        let (step, count) = (random.choice(STEPS).unwrap(), random.usize(25..90));
        let (odd, remainder) = (random.usize(..count), random.choice(REMAINDERS).unwrap());
        let usual = |at: usize| step.replace('#', &at.to_string());
        let (planted, expected) = match random.u8(..4) {
            0 => (format!("\x1b[31m{}\x1b[0m", usual(odd)), format!("{} (in red)", usual(odd))),
            1 => (format!("\x1b[{}m{}\x1b[0m", random.choice(["38;5;33", "7", "9"]).unwrap(), usual(odd)), usual(odd)),
            2 => (format!("{}{remainder}", usual(odd)), remainder.into()),
            _ => (format!("{} {remainder}", usual(odd)), remainder.into()),
        };
        let shown = shorten(&lines(count, |at| if at == odd { planted.clone() } else { usual(at) }));
        assert!(shown.contains(&expected) && shown.lines().count() < 12, "{planted}\n{shown}");
    }
}

#[test]
fn an_odd_value_keeps_an_entry() {
    type Usual = fn(&mut Rng) -> String;
    let kinds: [(Usual, &[&str]); 12] = [
        (
            |random| format!("wrote {} rows", random.u32(50_000..60_000)),
            &["wrote 0 rows", "wrote 12 rows", "wrote 95000 rows"],
        ),
        (|random| format!("disk at {}%", random.u32(30..50)), &["disk at 97%", "disk at 2%"]),
        (|random| format!("balance {}", random.u32(1..90_000)), &["balance -3", "balance 0"]),
        (|random| format!("took {}ms", random.u32(10..40)), &["took 900ms", "took 20s"]),
        (|random| format!("from 10.0.0.{}", random.u8(..)), &["from 203.0.113.9", "from 10.0.7.1", "from ::1"]),
        (
            |random| format!("GET /api/v1/items/{} 200", random.u8(..)),
            &["GET /api/v1/users/7 200", "GET /api/v1/items/7 302"],
        ),
        (|random| format!("on shard {}", random.u8(1..3) * 4), &["on shard 6"]),
        (|random| format!("sent {0} of {0}", random.u8(10..90)), &["sent 45 of 58"]),
        (
            |random| format!("as {:08x}-1234-4abc-8def-0123456789ab", random.u32(..)),
            &["as 00000000-0000-0000-0000-000000000000"],
        ),
        (|random| format!("expires 2026-0{}-1{}", random.u8(1..9), random.u8(..9)), &["expires 1970-01-01"]),
        (|random| format!("lasted 00:00:0{}", random.u8(..9)), &["lasted 02:15:00"]),
        (|random| format!("for user {}", random.u32(1_000_000..9_000_000)), &["for user 4fe09a1"]),
    ];
    let mut random = Rng::with_seed(13);
    for _ in 0..150 {
        let ((usual, odd_ones), count) = (random.choice(kinds).unwrap(), random.usize(40..200));
        let mut entries: Vec<_> = (0..count).map(|_| usual(&mut random)).collect();
        let (odd, places) = (random.choice(odd_ones).unwrap(), [random.usize(..count), random.usize(..count)]);
        places.iter().for_each(|&at| entries[at] = odd.to_string());
        let shown = shorten(&lines(count, |at| format!("{} INFO job {} {}", time(at), 1000 + at, entries[at])));
        assert!(places.iter().all(|at| shown.contains(&format!("job {} {odd}", 1000 + at))), "{odd}\n{shown}");
        assert!(shown.lines().count() < count * 2 / 3, "{shown}");
    }
}

#[test]
fn a_silence_and_a_break_in_a_count_stay() {
    let mut random = Rng::with_seed(15);
    for _ in 0..100 {
        let (count, (pause, skip)) = (random.usize(30..120), random.choice([(900, 1), (0, 0), (0, 2)]).unwrap());
        let odd = random.usize(1..count);
        let entry = |at: usize| {
            let (second, batch) = if at < odd { (at * 5, at + 1) } else { (at * 5 + pause, at + skip) };
            format!("{} INFO stored batch {batch}", time(second))
        };
        let shown = shorten(&lines(count, entry));
        assert!([odd - 1, odd].iter().all(|&at| shown.contains(&entry(at)[11..])), "{odd}\n{shown}");
        assert!(shown.lines().count() < 9, "{shown}");
    }
}

#[test]
fn an_episode_keeps_its_start_and_end() {
    type Value = fn(usize, bool) -> String;
    let kinds: [Value; 3] = [
        |at, is_odd| format!("served in {} ms", at % 9 + if is_odd { 4000 } else { 20 }),
        |_, is_odd| format!("GET /orders {}", if is_odd { 302 } else { 200 }),
        |at, is_odd| format!("wrote {} rows", at * at % 13 + if is_odd { 500 } else { 900 }),
    ];
    let mut random = Rng::with_seed(16);
    for _ in 0..60 {
        let (value, start) = (random.choice(kinds).unwrap(), random.usize(1..45));
        let episode = start..start + random.usize(25..44);
        let entry = |at: usize| format!("{} INFO {}", time(at), value(at, episode.contains(&at)));
        let shown = shorten(&lines(90, entry));
        let sides = [start - 1, start, episode.end - 1, episode.end];
        assert!(sides.iter().all(|&at| shown.contains(&entry(at)[11..])), "{episode:?}\n{shown}");
        assert!(shown.contains(&format!(" ×{}", episode.len())) && shown.lines().count() < 16, "{shown}");
    }
}

#[test]
fn a_gauge_keeps_its_peak() {
    for peak in [20, 40, 65] {
        let shown =
            shorten(&lines(80, |at| format!("{} INFO queue depth {}", time(at), 2000 - 25 * at.abs_diff(peak))));
        assert!(shown.contains(&format!("{} INFO queue depth 2000", &time(peak)[11..])), "{shown}");
    }
}

#[test]
fn an_id_that_is_named_too_seldom_or_too_often_stays() {
    let mut random = Rng::with_seed(17);
    for _ in 0..60 {
        let (odd, ends) = (random.usize(1..49), random.choice([0, 2]).unwrap());
        let mut ids: Vec<_> = (0..50).map(|at| 1000 + at * 37).collect();
        random.shuffle(&mut ids);
        let entries = |at: usize| {
            let entry = |event| format!("{} INFO job {} {event}\n", time(at), ids[at]);
            entry("started") + &entry("finished").repeat(if at == odd { ends } else { 1 })
        };
        let shown = shorten(&(0..50).map(entries).collect::<String>());
        assert!(shown.contains(&format!("job {} started", ids[odd])) && shown.lines().count() < 14, "{shown}");
    }
}

#[test]
fn an_odd_line_among_like_failures_stays() {
    const REPORTS: [&str; 4] = [
        "____ test_case_# ____\n\n    def connect():\n>       return open_store(URL)\nE       ConnectionError: refused@\n\nconftest.py:9: ConnectionError",
        "  ● cart › case #\n\n    TypeError: total is not a function\n\n      3 | const sum = total(cart);@\n\n      at sum (src/cart.js:3:9)\n",
        "---- cart::case_# stdout ----\nthread 'main' panicked at src/store.rs:9:5:\nthe store could not be opened at all@\n",
        "==========\nERROR: test_case_# (shop.Cart)\n----------\nTraceback (most recent call last):\nKeyError: 'the currency of the cart'@\n",
    ];
    let mut random = Rng::with_seed(14);
    for _ in 0..100 {
        let (report, count) = (random.choice(REPORTS).unwrap(), random.usize(8..20));
        let (odd, extra) = (random.usize(..count), random.choice([" QZX", "\n    QZX"]).unwrap());
        let failure =
            |at: usize| report.replace('#', &format!("n{at}n")).replace('@', if at == odd { extra } else { "" });
        let text = format!("{}= FAILURES =\n{}", super::passing(9), lines(count, failure));
        let shown = shorten(&text);
        assert!(shown.contains("QZX") && (0..count).all(|at| shown.contains(&format!("n{at}n"))), "{shown}");
        assert!(odd == 0 || shown.contains(" more failed "), "{shown}");
    }
}
