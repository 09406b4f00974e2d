//! Sums by name, for a bounded number of names.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Figures;

const MAX_NAMES: usize = 400;
/// A full table keeps this many of its most notable names, and as many of the latest so that new ones can grow.
const KEPT_NAMES: usize = 150;
/// This many of the names that lose most are kept ahead of the busiest.
const KEPT_LOSERS: usize = 30;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Names {
    /// In the order of their keys.
    named: Vec<Named>,
    /// What has dropped out of `named`.
    others: Figures,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Named {
    pub name: String,
    /// What tells two of one name apart: a tool's server, or a project's folder.
    pub qualifier: Option<String>,
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    last_time: Timestamp,
    pub figures: Figures,
}

impl Named {
    fn key(&self) -> (&str, Option<&str>) {
        (&self.name, self.qualifier.as_deref())
    }
}

impl Names {
    pub fn add(&mut self, name: &str, qualifier: Option<&str>, time: Timestamp, figures: Figures) {
        match self.named.binary_search_by(|named| named.key().cmp(&(name, qualifier))) {
            Ok(at) => {
                self.named[at].figures += figures;
                self.named[at].last_time = time;
            }
            Err(at) => {
                let qualifier = qualifier.map(Into::into);
                self.named.insert(at, Named { name: name.into(), qualifier, last_time: time, figures });
                if self.named.len() > MAX_NAMES {
                    self.thin_out();
                }
            }
        }
    }

    /// Up to `count` names, and the sum of all the others.
    pub fn most_notable(&self, count: usize) -> (Vec<Named>, Figures) {
        let mut names = self.clone();
        names.rank();
        names.keep_first(count);
        (names.named, names.others)
    }

    /// Adds a name without a qualifier to its namesake, if it has just one. Earlier releases recorded no folders.
    pub fn with_qualifiers_filled_in(&self) -> Self {
        let fill_in = |namesakes: &[Named]| match namesakes {
            [bare, only] if bare.qualifier.is_none() => {
                vec![Named { figures: only.figures + bare.figures, ..only.clone() }]
            }
            _ => namesakes.to_vec(),
        };
        let named = self.named.chunk_by(|left, right| left.name == right.name).flat_map(fill_in).collect();
        Self { named, others: self.others }
    }

    /// Puts the worst losers first, and then the busiest.
    fn rank(&mut self) {
        self.named.sort_by_key(|named| named.figures.saved.min(0));
        let losers = self.named.iter().take(KEPT_LOSERS).take_while(|named| named.figures.saved < 0).count();
        self.named[losers..].sort_by_key(|named| Reverse(named.figures.before + named.figures.retrieved_tokens));
    }

    fn keep_first(&mut self, count: usize) {
        for named in self.named.drain(count.min(self.named.len())..) {
            self.others += named.figures;
        }
    }

    fn thin_out(&mut self) {
        self.rank();
        self.named[KEPT_NAMES..].sort_by_key(|named| Reverse(named.last_time));
        self.keep_first(2 * KEPT_NAMES);
        self.named.sort_by(|left, right| left.key().cmp(&right.key()));
    }
}
