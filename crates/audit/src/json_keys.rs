//! Which keys make a tool's JSON records large, for the advice to set `keep`.

use std::collections::BTreeMap;

use derive_more::with_trait::AddAssign;

use crate::tally::merge;
use crate::transcript::json::Object;

const FEWEST_RECORDS: usize = 5;
const SAMPLED_RECORDS: usize = 50;
/// Records with fewer keys leave nothing to choose, and those with more are maps, whose keys are content.
const KEYS: std::ops::RangeInclusive<usize> = 4..=120;
/// A value of up to this many bytes is cheap enough to keep unasked.
const LIGHT_BYTES: u64 = 80;

/// For each key, the bytes of its values that are still shown, and their number.
#[derive(Clone, Default)]
pub struct KeySizes(BTreeMap<String, Size>);

#[derive(Clone, Copy, Default, AddAssign)]
struct Size {
    bytes: u64,
    values: u64,
}

impl KeySizes {
    /// Measures the longest list of records in `original`, leaving out the keys that `shown` has already lost.
    pub fn of(original: &str, shown: &str) -> Option<Self> {
        let value = serde_json::from_str::<&serde_json::value::RawValue>(original).ok()?.into();
        let lists = Object::parse(original).unwrap_or_default();
        let list =
            lists.members().map(|(_, member)| member).max_by_key(|member| member.source().len()).unwrap_or(value);
        let records: Vec<_> = list.items().take(SAMPLED_RECORDS).map(|item| item.object()).collect();
        let mut sizes = Self::default();
        for record in &records {
            let size = |bytes: usize| Size { bytes: bytes as u64, values: 1 };
            merge(&mut sizes.0, record.members().map(|(key, value)| (key.to_owned(), size(value.source().len()))));
        }
        let is_field =
            |key: &str| key.len() <= 40 && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        sizes.0.retain(|key, size| is_field(key) && size.values * 2 > records.len() as u64 && shown.contains(key));
        (records.len() >= FEWEST_RECORDS && KEYS.contains(&sizes.0.len())).then_some(sizes)
    }

    /// The share of the bytes that the heavy keys hold.
    pub fn heavy_share(&self) -> f64 {
        let heavy: u64 = self.0.values().filter(|size| size.is_heavy()).map(|size| size.bytes).sum();
        heavy as f64 / self.0.values().map(|size| size.bytes).sum::<u64>().max(1) as f64
    }

    /// The heavy keys, heaviest first, and the others.
    pub fn split(&self) -> (Vec<&str>, Vec<&str>) {
        let (mut heavy, light): (Vec<_>, Vec<_>) = self.0.iter().partition(|(_, size)| size.is_heavy());
        heavy.sort_by_key(|(_, size)| std::cmp::Reverse(size.bytes));
        [heavy, light].map(|keys| keys.into_iter().map(|(key, _)| key.as_str()).collect()).into()
    }
}

impl Size {
    fn is_heavy(&self) -> bool {
        self.bytes > LIGHT_BYTES * self.values
    }
}

impl AddAssign for KeySizes {
    fn add_assign(&mut self, other: Self) {
        if self.0.len() <= *KEYS.end() {
            merge(&mut self.0, other.0);
        }
    }
}
