//! The colours of a line, which may be all that tells a failure from a success.

use super::group::grouped;
use super::line::{Line, Role, Treatment};
use super::severity::Severity;

/// A set of colours and styles, one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, derive_more::BitOrAssign)]
pub struct Colours(u32);

impl Colours {
    const RED: u32 = 1 << 1;
    const GREEN: u32 = 1 << 2;
    const YELLOW: u32 = 1 << 3;
    /// Bold, underlined, struck out and the like, from this bit on.
    const FIRST_STYLE: u32 = 8;

    /// The colours in force after the code `ESC [ parameters m`.
    pub fn after(mut self, parameters: &str) -> Self {
        let mut numbers = parameters.split([';', ':']).map(|number| number.parse::<u32>().unwrap_or(0));
        while let Some(number) = numbers.next() {
            let mut next = || numbers.next().unwrap_or(0).min(255);
            let styles = match number {
                1..=9 => self.0 >> Self::FIRST_STYLE | 1 << number,
                0 | 21..=29 => 0,
                _ => self.0 >> Self::FIRST_STYLE,
            };
            let colours = match number {
                0 | 39 | 49 => 0,
                30..=37 | 90..=97 => 1 << (number % 10),
                40..=47 | 100..=107 => self.0 | 1 << (number % 10),
                38 | 48 if next() == 5 => match next() {
                    basic @ 0..16 => 1 << (basic % 8),
                    cube @ 16..232 => nearest([(cube - 16) / 36, (cube - 16) / 6 % 6, (cube - 16) % 6].map(|n| n * 51)),
                    _ => 1,
                },
                38 | 48 => nearest([next(), next(), next()]),
                _ => self.0,
            };
            self.0 = (colours % (1 << Self::FIRST_STYLE)) | (styles << Self::FIRST_STYLE);
        }
        self
    }

    /// The name of a colour of warning, unless green stands beside it.
    pub fn warning(self) -> Option<&'static str> {
        let has = |colour: u32| self.0 & colour != 0 && self.0 & Self::GREEN == 0;
        [(Self::RED, "red"), (Self::YELLOW, "yellow")]
            .into_iter()
            .find(|(colour, _)| has(*colour))
            .map(|(_, name)| name)
    }
}

/// The bit of the basic colour that is nearest to these shares of red, green and blue.
fn nearest(shares: [u32; 3]) -> u32 {
    let strongest = shares.into_iter().max().unwrap_or(0);
    1 << shares.into_iter().rev().fold(0, |bits, share| bits << 1 | u32::from(share * 2 > strongest))
}

/// The positions of the lines that lack the usual colours. A colour of warning is usual only where all have it.
pub fn odd_ones(colours: &[Colours]) -> impl Iterator<Item = usize> {
    let alike = grouped(colours.iter().copied(), |colours| colours);
    let usual = alike.iter().max_by_key(|alike| (alike[0].0 & Colours::RED == 0, alike.len())).map(|alike| alike[0]);
    (0..colours.len()).filter(move |&at| Some(colours[at]) != usual)
}

/// Says in words what only a line's colour said, since the codes are removed.
pub fn name_warnings(lines: &mut [Line]) {
    let is_plain = |line: &Line| {
        matches!(line.role, Role::Unknown | Role::Progress | Role::Record)
            && line.severity == Severity::Normal
            && line.text.trim_start().starts_with(|first: char| first.is_alphanumeric() || "[(✓✔".contains(first))
    };
    let plain: Vec<_> = lines.iter_mut().filter(|line| is_plain(line)).collect();
    if plain.iter().all(|line| line.colours.warning().is_some()) {
        return;
    }
    for line in plain {
        let added = match &line.treatment {
            Treatment::Keep => Some(""),
            Treatment::Replace(shown) => shown.strip_prefix(line.text),
            _ => None,
        };
        if let (Some(name), Some(added)) = (line.colours.warning(), added) {
            line.treatment = Treatment::Replace(format!("{} (in {name}){added}", line.text).into());
        }
    }
}
