//! Running sums over the log, of a size that does not grow with it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::day::Day;
use crate::{Event, Figures};

const MAX_DAYS: usize = 400;
const MAX_NAMES: usize = 400;
/// A full table keeps this many of its busiest names, and as many of the latest so that new ones can grow.
const KEPT_NAMES: usize = 150;
const RECENT_EVENTS: usize = 20;

#[derive(Default, Serialize, Deserialize)]
pub struct Totals {
    pub kept_out: Figures,
    pub requested: Figures,
    pub skipped_lines: u64,
    pub first_day: Option<Day>,
    pub days: BTreeMap<Day, Figures>,
    /// What has dropped out of `days`.
    pub earlier: Figures,
    pub projects: Names,
    pub clients: Names,
    pub servers: Names,
    pub tools: Names,
    pub recent: VecDeque<Event>,
}

impl Totals {
    pub fn add(&mut self, event: Event, zone: &TimeZone) {
        let figures = Figures::of(&event);
        *(if event.requested { &mut self.requested } else { &mut self.kept_out }) += figures;
        self.add_to_day(Day::of(event.time, zone), figures);
        self.projects.add(&event.project, None, event.time, figures);
        self.clients.add(&event.client, None, event.time, figures);
        self.servers.add(&event.server, None, event.time, figures);
        self.tools.add(&event.tool, Some(&event.server), event.time, figures);
        if self.recent.len() == RECENT_EVENTS {
            self.recent.pop_front();
        }
        self.recent.push_back(event);
    }

    fn add_to_day(&mut self, day: Day, figures: Figures) {
        self.first_day = Some(self.first_day.map_or(day, |first| first.min(day)));
        *self.days.entry(day).or_default() += figures;
        if self.days.len() > MAX_DAYS
            && let Some(oldest_week) = self.days.keys().next().copied().map(Day::monday)
        {
            // A whole week goes at once, so that the table of weeks shows no part of one.
            for (_, figures) in self.days.extract_if(..oldest_week.plus(7), |_, _| true) {
                self.earlier += figures;
            }
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Names {
    /// In the order of their keys.
    pub entries: Vec<Entry>,
    /// What has dropped out of `entries`.
    pub others: Figures,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    /// Two servers may each have a tool of one name.
    pub server: Option<String>,
    last_time: u64,
    pub figures: Figures,
}

impl Entry {
    fn key(&self) -> (&str, Option<&str>) {
        (&self.name, self.server.as_deref())
    }

    pub fn traffic(&self) -> u64 {
        self.figures.before + self.figures.retrieved_tokens
    }
}

impl Names {
    fn add(&mut self, name: &str, server: Option<&str>, time: u64, figures: Figures) {
        match self.entries.binary_search_by(|entry| entry.key().cmp(&(name, server))) {
            Ok(at) => {
                self.entries[at].figures += figures;
                self.entries[at].last_time = time;
            }
            Err(at) => {
                let entry = Entry { name: name.into(), server: server.map(Into::into), last_time: time, figures };
                self.entries.insert(at, entry);
                if self.entries.len() > MAX_NAMES {
                    self.thin_out();
                }
            }
        }
    }

    fn thin_out(&mut self) {
        self.entries.sort_by_key(|entry| Reverse(entry.traffic()));
        self.entries[KEPT_NAMES..].sort_by_key(|entry| Reverse(entry.last_time));
        for entry in self.entries.drain(2 * KEPT_NAMES..) {
            self.others += entry.figures;
        }
        self.entries.sort_by(|left, right| left.key().cmp(&right.key()));
    }
}
