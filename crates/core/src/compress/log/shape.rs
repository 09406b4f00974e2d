//! Splits a line into its numbers and ids, and the outline round them. Every other character is part of the outline.

use super::line::starts_like;

/// Further numbers count as part of the outline.
const MOST_FIELDS: usize = 48;
pub const DAY: f64 = 86_400.0;
const TIME_UNITS: [&str; 11] = ["ns", "us", "µs", "ms", "s", "sec", "secs", "seconds", "m", "min", "h"];
const OTHER_UNITS: [&str; 10] = ["B", "kB", "KB", "MB", "GB", "KiB", "MiB", "GiB", "bytes", "%"];

pub struct Shape<'a> {
    pub outline: String,
    pub fields: Vec<Field<'a>>,
}

/// A number, time, address or id, in its place.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
    pub is_time: bool,
}

pub fn of(text: &str) -> Shape<'_> {
    let (bytes, mut shape) =
        (text.as_bytes(), Shape { outline: String::with_capacity(text.len()), fields: Vec::new() });
    let (mut at, mut copied) = (0, 0);
    while at < bytes.len() && shape.fields.len() < MOST_FIELDS {
        let previous = at.checked_sub(1).map_or(b' ', |before| bytes[before]);
        let (mut length, mut is_time) = (0, false);
        if bytes[at].is_ascii_alphanumeric() {
            let rest = &text[at..];
            if !previous.is_ascii_alphanumeric() {
                length = id_length(rest);
            }
            if length == 0 && bytes[at].is_ascii_digit() {
                is_time = time_length(rest) > 0;
                length = if is_time { time_length(rest) } else { number_length(rest) };
            }
        } else if bytes[at] == b'-' && b" =:([,".contains(&previous) && number_length(&text[at + 1..]) > 0 {
            length = 1 + number_length(&text[at + 1..]);
        }
        if length > 0 {
            push_literal(&mut shape.outline, &text[copied..at]);
            copied = at + length;
            let field = Field { before: &text[..at], text: &text[at..copied], after: &text[copied..], is_time };
            // A hash among numbers is another shape.
            shape.outline.push(if field.number().is_some() { '\0' } else { '\x01' });
            shape.fields.push(field);
        }
        // No field starts at a letter within a word.
        at += if length > 0 {
            length
        } else {
            bytes[at..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count().max(1)
        };
    }
    push_literal(&mut shape.outline, text[copied..].trim_end());
    shape
}

/// Padding varies with the width of the numbers.
fn push_literal(outline: &mut String, literal: &str) {
    for sign in literal.chars() {
        if sign != ' ' || !outline.ends_with([' ', '[', '(']) {
            outline.push(sign);
        }
    }
}

/// Digits, with the dots between them: `7`, `0.25` or `10.0.0.5`.
fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    (0..).take_while(|&at| is_digit(at) || (at > 0 && bytes.get(at) == Some(&b'.') && is_digit(at + 1))).count()
}

fn time_length(text: &str) -> usize {
    if ["9999-99-99", "9999/99/99"].iter().any(|date| starts_like(text, date)) {
        return "9999-99-99".len();
    }
    // An access log joins the year to the time.
    let Some(time) = ["99:99:99", "9999:99:99:99"].into_iter().find(|time| starts_like(text, time)) else { return 0 };
    let fraction = text[time.len()..].strip_prefix(['.', ',']).map_or(0, number_length);
    time.len() + if fraction > 0 { 1 + fraction } else { 0 }
}

/// A UUID, a hash, or a long mix of letters and digits.
fn id_length(text: &str) -> usize {
    const UUID: &str = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    let fits = |(byte, want): (u8, u8)| if want == b'x' { byte.is_ascii_hexdigit() } else { byte == want };
    if text.len() >= UUID.len() && text.bytes().zip(UUID.bytes()).all(fits) {
        // The nil UUID is a zero, not one more id.
        return if text.starts_with("00000000-0000") { 0 } else { UUID.len() };
    }
    let word = &text.as_bytes()[..text.bytes().take_while(u8::is_ascii_alphanumeric).count()];
    if word.len() < 7 {
        return 0;
    }
    let changes = word.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
    let is_hash = changes > 0 && word.iter().all(u8::is_ascii_hexdigit);
    if is_hash || (word.len() >= 16 && changes >= 5) { word.len() } else { 0 }
}

impl<'a> Field<'a> {
    pub fn number(&self) -> Option<f64> {
        let is_plain = self.text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-'));
        self.text.parse().ok().filter(|_| is_plain)
    }

    /// The word before it, such as `status` in `status=200`.
    pub fn label(&self) -> &'a str {
        let before = self.before.trim_end_matches([' ', '=', ':', '"', '\'', '[', '(', '#', '/', '-', '_']);
        &before[before.trim_end_matches(|sign: char| sign.is_alphabetic() || sign == '_').len()..]
    }

    /// The unit of time or size after it, with the space before that.
    pub fn unit(&self) -> Option<&'a str> {
        let word = self.after.strip_prefix(' ').unwrap_or(self.after);
        let length = word.find(|sign: char| !sign.is_alphabetic() && sign != '%').unwrap_or(word.len());
        let is_unit = TIME_UNITS.contains(&&word[..length]) || OTHER_UNITS.contains(&&word[..length]);
        // In `code=14 ms=4` it is the next field's name.
        let following = word[length..].strip_prefix(": ").unwrap_or(&word[length..]);
        let is_name =
            word.len() < self.after.len() && following.starts_with(|sign: char| matches!(sign, '=' | '_' | '0'..='9'));
        (is_unit && !is_name).then(|| &self.after[..self.after.len() - word.len() + length])
    }

    pub fn is_duration(&self) -> bool {
        self.unit().is_some_and(|unit| TIME_UNITS.contains(&unit.trim_start()))
    }

    /// A duration's length, a time's distance from midnight, or a date's from year 0 if every month had 31 days.
    pub fn seconds(&self) -> Option<f64> {
        if !self.is_time {
            let scale = [("ms", 0.001), ("s", 1.0), ("sec", 1.0), ("min", 60.0)];
            let unit = self.unit()?.trim_start();
            return Some(self.number()? * scale.into_iter().find(|(known, _)| *known == unit)?.1);
        }
        let mut parts =
            self.text.split(['.', ',']).next()?.rsplit([':', '-', '/']).map(|part| part.parse::<f64>().ok());
        let (low, middle, high) = (parts.next()??, parts.next()??, parts.next()??);
        Some(if self.is_date() {
            ((high * 12.0 + middle) * 31.0 + low) * DAY
        } else {
            (high * 60.0 + middle) * 60.0 + low
        })
    }

    /// A size, roughly: a kibibyte counts as a kilobyte.
    pub fn bytes(&self) -> Option<f64> {
        let unit = self.unit().filter(|unit| unit.ends_with('B') || unit.ends_with("bytes"))?.trim_start();
        let power = "KMG".find(|prefix: char| unit.to_ascii_uppercase().starts_with(prefix)).map_or(0, |at| at + 1);
        Some(self.number()? * 1000_f64.powi(power as i32))
    }

    pub fn is_date(&self) -> bool {
        self.is_time && !self.text.contains(':')
    }

    /// Whether it is named as a status, an exit code or a count of errors, and is not one of success.
    pub fn reports_failure(&self) -> bool {
        let is_code = |value: &f64| *value != 0.0 && !self.text.contains('.') && self.unit().is_none();
        let Some(value) = self.number().filter(is_code) else { return false };
        let start = self.before.floor_char_boundary(self.before.len().saturating_sub(24));
        let (near, label) = (self.before[start..].to_ascii_lowercase(), self.label().to_ascii_lowercase());
        let ends_in = |words: &str| words.split(' ').any(|word| label.ends_with(word));
        let is_good_status = (200.0..400.0).contains(&value) || value == 101.0;
        label == "rc"
            || ends_in("errno signal errors failures failed")
            || (near.contains("exit") && ends_in("exit exited status code with"))
            || (ends_in("status code result response returned") && !is_good_status)
            || (label == "http" && value >= 400.0)
    }
}
