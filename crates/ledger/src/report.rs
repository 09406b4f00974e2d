//! What `stats --json` prints and the dashboard shows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::day::Day;
use crate::names::Names;
use crate::totals::Totals;
use crate::{Event, Figures};

const VERSION: u32 = 1;
const NAMED_ROWS: usize = 100;

/// The savings so far. Each table adds up to `total`, and so do `kept_out` and `requested`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub version: u32,
    #[serde(flatten)]
    pub total: Figures,
    /// Tool results on their way to a model.
    pub kept_out: Figures,
    /// Texts that someone asked to have shortened. They save tokens only once they are used.
    pub requested: Figures,
    /// Weeks start on Monday.
    pub this_week: Figures,
    pub last_week: Figures,
    /// The first day with a call, as `YYYY-MM-DD`.
    pub since: Option<String>,
    /// Lines of the log that were torn, foreign or of another version.
    pub skipped_lines: u64,
    /// Days with calls, oldest first, named `YYYY-MM-DD`.
    pub by_day: Vec<Row>,
    /// The same for weeks, named by their Monday.
    pub by_week: Vec<Row>,
    /// Most saved first, as in the three that follow.
    pub by_project: Vec<Row>,
    pub by_client: Vec<Row>,
    pub by_server: Vec<Row>,
    pub by_tool: Vec<Row>,
    /// Newest last.
    pub recent: Vec<RecentCall>,
}

/// The figures of one day, week, project, client, server or tool.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Row {
    pub name: String,
    /// In the table of tools, the tool's server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// In the table of projects, the project's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// Marks the row that sums whatever has no row of its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub rest: bool,
    #[serde(flatten)]
    pub figures: Figures,
}

/// An event, with what it saved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RecentCall {
    /// Without its `folder` and `charged_to`, which the report's format lacks.
    #[serde(flatten)]
    pub event: Event,
    pub saved: i64,
}

impl Report {
    pub(crate) fn new(totals: &Totals, today: Day) -> Self {
        let mut weeks = BTreeMap::<Day, Figures>::new();
        for (day, figures) in &totals.days {
            *weeks.entry(day.monday()).or_default() += *figures;
        }
        let week_of = |day: Day| weeks.get(&day.monday()).copied().unwrap_or_default();
        Self {
            version: VERSION,
            total: totals.kept_out + totals.requested,
            kept_out: totals.kept_out,
            requested: totals.requested,
            this_week: week_of(today),
            last_week: week_of(today.plus(-7)),
            since: totals.first_day.map(|day| day.to_string()),
            skipped_lines: totals.skipped_lines,
            by_day: dated_rows(&totals.days, totals.earlier),
            by_week: dated_rows(&weeks, totals.earlier),
            by_project: named_rows(&totals.projects.with_qualifiers_filled_in(), |name, folder| Row {
                name,
                folder,
                ..Row::default()
            }),
            by_client: named_rows(&totals.clients, |name, _| Row { name, ..Row::default() }),
            by_server: named_rows(&totals.servers, |name, _| Row { name, ..Row::default() }),
            by_tool: named_rows(&totals.tools, |name, server| Row { name, server, ..Row::default() }),
            recent: totals.recent.iter().cloned().map(RecentCall::from).collect(),
        }
    }
}

fn rest_row(name: &str, figures: Figures) -> Option<Row> {
    (figures != Figures::default()).then(|| Row { name: name.into(), rest: true, figures, ..Row::default() })
}

fn dated_rows(dates: &BTreeMap<Day, Figures>, earlier: Figures) -> Vec<Row> {
    let rows = dates.iter().map(|(date, &figures)| Row { name: date.to_string(), figures, ..Row::default() });
    rest_row("(earlier)", earlier).into_iter().chain(rows).collect()
}

/// `row` makes a row from a name and its qualifier.
fn named_rows(names: &Names, row: fn(String, Option<String>) -> Row) -> Vec<Row> {
    let (listed, others) = names.most_notable(NAMED_ROWS);
    let rows = listed.into_iter().map(|named| Row { figures: named.figures, ..row(named.name, named.qualifier) });
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by_key(|row| Reverse(row.figures.saved));
    rows.extend(rest_row("(others)", others));
    rows
}

impl From<Event> for RecentCall {
    fn from(event: Event) -> Self {
        Self { saved: event.saved(), event: Event { folder: String::new(), charged_to: None, ..event } }
    }
}
