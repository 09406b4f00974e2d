//! Running sums over the log, of a size that does not grow with it.

use std::collections::{BTreeMap, VecDeque};

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::day::Day;
use crate::names::Names;
use crate::timeline::Timeline;
use crate::{Event, Figures};

const MAX_DAYS: usize = 400;
const RECENT_EVENTS: usize = 20;
/// The name that a server's tool list has in the table of tools.
pub const TOOL_DEFINITIONS: &str = "(tool definitions)";

#[derive(Default, Serialize, Deserialize)]
pub struct Totals {
    pub kept_out: Figures,
    pub requested: Figures,
    pub skipped_lines: u64,
    pub first_day: Option<Day>,
    pub days: BTreeMap<Day, Figures>,
    /// What has dropped out of `days`.
    pub earlier: Figures,
    pub timeline: Timeline,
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
        self.timeline.add(event.time, figures, zone);
        self.projects.add(
            &event.project,
            Some(event.folder.as_str()).filter(|folder| !folder.is_empty()),
            event.time,
            figures,
        );
        self.clients.add(&event.client, None, event.time, figures);
        self.servers.add(&event.server, None, event.time, figures);
        let tool = if event.is_tool_list() { TOOL_DEFINITIONS } else { &event.tool };
        self.tools.add(tool, Some(&event.server), event.time, figures);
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
