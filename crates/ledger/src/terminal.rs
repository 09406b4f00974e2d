//! Figures, names and tables as a terminal shows them.

/// A whole number with commas between its thousands.
pub fn grouped(number: impl Into<i128>) -> String {
    let mut text = number.into().to_string();
    let first_digit = usize::from(text.starts_with('-'));
    for at in (first_digit + 1..text.len()).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
}

/// "1 call" or "1,000 calls".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// An amount of money, to the cent.
pub fn dollars(amount: f64) -> String {
    let cents = (amount * 100.0).round() as i64;
    let sign = if cents < 0 { "-" } else { "" };
    format!("{sign}${}.{:02}", grouped(cents.unsigned_abs() / 100), cents.unsigned_abs() % 100)
}

/// A name with its control characters escaped. Servers choose names, and a terminal would obey them.
pub fn printable(name: &str) -> String {
    name.chars().map(|c| if c.is_control() { c.escape_debug().to_string() } else { c.into() }).collect()
}

/// Aligns the first `words` columns to the left and the others, which hold numbers, to the right.
pub fn columns<const N: usize>(lines: Vec<[String; N]>, words: usize) -> String {
    let widths: [usize; N] =
        std::array::from_fn(|column| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0));
    let aligned = |line: &[String; N]| {
        let cells = line.iter().zip(widths).enumerate();
        let cells = cells
            .map(|(at, (cell, width))| if at < words { format!("{cell:<width$}") } else { format!("{cell:>width$}") });
        cells.collect::<Vec<_>>().join("  ") + "\n"
    };
    lines.iter().map(aligned).collect()
}

#[cfg(test)]
mod tests {
    use super::grouped;

    #[test]
    fn thousands_are_grouped() {
        let expected = ["0", "999", "1,000", "-100", "-1,000", "100,000", "-12,345,678"];
        assert_eq!([0, 999, 1000, -100, -1000, 100_000, -12_345_678].map(grouped), expected);
    }
}
