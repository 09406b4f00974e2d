//! Mutations that keep a text's structure, since few changes of bytes leave JSON valid or add a row.

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;
use shadowshield_core::json::{self, Value};

#[rustfmt::skip]
const SIGNS: &[&str] = &[
    "\n", "\r", "\r\n", " ", "\t", "\0", "\u{a0}", "\u{85}", "\u{2028}", "\u{feff}", "é", "İ", "日", "🦀", ",", ":", ": ", "=", ".",
    "-", "--", "/", "\\", "\"", "'", "@", "#", "|", "[", "]", "{", "}", "(", ")", "<", ">", "```", "0", "99999999999999999999",
    "\x1b[", "all rows", "key order", "(2 rows)", "[0]", "_url", "https://api.example.com/", "#/$defs/", "$ref", "$defs",
    "[shadowshield: ", "…[cut 5 chars, ss:0123456789ab]",
];

/// The last byte of an input is not part of its text.
pub fn input(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let random = &mut Rng::with_seed(seed.into());
    let Some((&choice, text)) = data[..size].split_last().filter(|_| random.u8(..4) > 0) else {
        return fuzzer_mutate(data, size, max_size);
    };
    let mut changed = change_text(&String::from_utf8_lossy(text), random).into_bytes();
    changed.push(if random.u8(..4) == 0 { random.u8(..) } else { choice });
    if changed.len() > max_size {
        return fuzzer_mutate(data, size, max_size);
    }
    data[..changed.len()].copy_from_slice(&changed);
    changed.len()
}

fn change_text(text: &str, random: &mut Rng) -> String {
    if let Ok(mut value) = json::parse(text) {
        let donor = pick(&mut value, random).clone();
        change_value(pick(&mut value, random), donor, random);
        return value.to_string();
    }
    if !text.contains('\n') || random.u8(..8) == 0 {
        return change_string(text, random);
    }
    let mut lines: Vec<_> = text.split('\n').map(str::to_owned).collect();
    if random.bool() {
        change_list(&mut lines, random);
    } else {
        let at = random.usize(..lines.len());
        lines[at] = change_text(&lines[at], random);
    }
    lines.join("\n")
}

fn change_string(text: &str, random: &mut Rng) -> String {
    if random.bool() {
        let inside = text.floor_char_boundary(random.usize(..=text.len()));
        let (before, after) = text.split_at([0, inside, inside, text.len()][random.usize(..4)]);
        return [before, SIGNS[random.usize(..SIGNS.len())], after].concat();
    }
    let (mut bytes, room) = (text.as_bytes().to_vec(), text.len() + 32);
    bytes.resize(room, 0);
    let length = fuzzer_mutate(&mut bytes, text.len(), room);
    String::from_utf8_lossy(&bytes[..length]).into_owned()
}

fn change_list<T: Clone>(list: &mut Vec<T>, random: &mut Rng) {
    let (at, other) = (random.usize(..list.len()), random.usize(..list.len()));
    let run = at..list.len().min(at + [1, 1, 3, 30][random.usize(..4)]);
    match random.u8(..3) {
        0 => list.swap(at, other),
        1 => drop(list.drain(run)),
        _ => drop(list.splice(other..other, list[run].to_vec())),
    }
}

fn pick<'a>(value: &'a mut Value, random: &mut Rng) -> &'a mut Value {
    let count = value.items().len() + value.members().len();
    if count == 0 || random.u8(..5) == 0 {
        return value;
    }
    match value {
        Value::Array(items) => pick(&mut items[random.usize(..count)], random),
        Value::Object(members) => pick(&mut members[random.usize(..count)].1, random),
        other => other,
    }
}

fn change_value(value: &mut Value, donor: Value, random: &mut Rng) {
    match (random.u8(..12), value) {
        (0, value) => *value = donor,
        (1, value) => *value = Value::Array(vec![value.clone(); random.usize(..6)]),
        (2, value) => *value = value.to_string().into(),
        (3, value) => *value = Value::object([(SIGNS[random.usize(..SIGNS.len())], value.clone())]),
        (5.., Value::String(text)) => *text = change_text(text, random),
        (5.., Value::Array(items)) if !items.is_empty() => change_list(items, random),
        (5.., Value::Object(members)) if !members.is_empty() => {
            change_list(members, random);
            for at in 0..members.len() {
                if members[..at].iter().any(|(key, _)| *key == members[at].0) || random.u8(..20) == 0 {
                    members[at].0 = change_string(&members[at].0, random);
                }
            }
        }
        (_, value) => {
            let plain = ["null", "true", "0", "-1.50E+2", "\"\"", "\"null\"", "\"1\"", "[]", "{}"];
            *value = json::parse(plain[random.usize(..plain.len())]).unwrap();
        }
    }
}
