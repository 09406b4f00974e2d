//! The latest weeks in quarters of an hour, from which the dashboard makes the days of the browser's own time zone.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::Figures;
use crate::day::Day;

/// Every time zone's days begin on a quarter of an hour.
const QUARTER_MS: i64 = 15 * 60 * 1000;
/// The dashboard's month, with room for any difference between zones. Each call rewrites them, so they are few.
const DAYS: i64 = 32;

#[derive(Default, Serialize, Deserialize)]
pub struct Timeline {
    /// The quarters hold all events from the start of this day, and no others.
    from: Option<Day>,
    /// By their start in milliseconds since the Unix epoch, the numbers of [`fields`].
    quarters: BTreeMap<i64, [i64; 9]>,
}

impl Timeline {
    pub fn add(&mut self, time: Timestamp, figures: Figures, zone: &TimeZone) {
        let day = Day::of(time, zone);
        if self.from < Some(day.plus(-DAYS)) {
            self.from = Some(day.plus(-DAYS));
            let day_of = |start| Timestamp::from_millisecond(start).ok().map(|start| Day::of(start, zone));
            self.quarters.retain(|start, _| day_of(*start) >= self.from);
        }
        if Some(day) >= self.from {
            let sums = self.quarters.entry(time.as_millisecond() / QUARTER_MS * QUARTER_MS).or_default();
            sums.iter_mut().zip(fields(figures)).for_each(|(sum, field)| *sum += field);
        }
    }
}

/// In the order that page/calendar.mjs reads.
fn fields(figures: Figures) -> [i64; 9] {
    let Figures { before, after, calls, shortened, retrievals, retrieved_tokens, by_mechanism: by, .. } = figures;
    let [before, after, calls, shortened, retrievals, retrieved_tokens] =
        [before, after, calls, shortened, retrievals, retrieved_tokens].map(u64::cast_signed);
    [before, after, calls, shortened, retrievals, retrieved_tokens, by.compression, by.dedup, by.optimization]
}
