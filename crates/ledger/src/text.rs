//! A report as text for a terminal.

use jiff::tz::TimeZone;
use strum::{EnumString, VariantNames};

use crate::totals::TOOL_DEFINITIONS;
use crate::{Figures, RecentCall, Report, Row, columns, dollars, grouped, printable};

/// How many rows of each table the summary has room for.
const SUMMARY_ROWS: usize = 5;
const SUMMARY_DAYS: usize = 7;
const UNNAMED: &str = "(unknown)";
const NO_CALLS: &str = "\
No calls yet. Once `shadowshield-mcp install` has run, restart your AI client and use it as usual.
`shadowshield-mcp audit` shows now, from your past conversations, where your tokens go and what it would save.
";
const LIMITS: &str = "\
Counts are o200k_base tokens, net of markers and retrievals; for other tokenizers they are estimates.
They cover only the tool results that pass through ShadowShield. It does not see prompts, the model's output, the
starting context, servers that are not wrapped, or built-in tools that no hook reaches. For the whole bill, and what
the saving is worth in it, run `shadowshield-mcp audit`.
";

/// One of a report's tables.
#[derive(Clone, Copy, Debug, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Table {
    Day,
    Week,
    Project,
    Client,
    Server,
    Tool,
}

impl Report {
    /// The totals and the head of each table. `price` is in dollars per million tokens.
    pub fn summary(&self, price: f64) -> String {
        let mut sections = match &self.since {
            None => vec![NO_CALLS.into()],
            Some(since) => vec![
                self.headline(since, price),
                self.parts(),
                figures_table("Week", [("This week".into(), self.this_week), ("Last week".into(), self.last_week)]),
                rows_table("Day", &self.by_day[self.by_day.len().saturating_sub(SUMMARY_DAYS)..]),
                self.head(Table::Project),
                self.head(Table::Client),
                self.head(Table::Server),
                self.head(Table::Tool),
                recent_table(&self.recent[self.recent.len().saturating_sub(SUMMARY_ROWS)..]),
                LIMITS.into(),
            ],
        };
        if self.skipped_lines > 0 {
            sections.push(format!("Unreadable lines skipped in savings-log.jsonl: {}\n", grouped(self.skipped_lines)));
        }
        sections.join("\n")
    }

    /// One table in full, with its total.
    pub fn table(&self, table: Table) -> String {
        let (title, rows) = self.rows(table);
        figures_table(title, rows.iter().map(|row| labelled(row, rows)).chain([("Total".into(), self.total)]))
    }

    fn rows(&self, table: Table) -> (&'static str, &[Row]) {
        match table {
            Table::Day => ("Day", &self.by_day),
            Table::Week => ("Week", &self.by_week),
            Table::Project => ("Project", &self.by_project),
            Table::Client => ("Client", &self.by_client),
            Table::Server => ("Server", &self.by_server),
            Table::Tool => ("Tool", &self.by_tool),
        }
    }

    fn head(&self, table: Table) -> String {
        let (title, rows) = self.rows(table);
        let is_shown = |(at, row): &(usize, &Row)| *at < SUMMARY_ROWS || row.figures.saved < 0;
        let shown: Vec<_> = rows.iter().enumerate().filter(is_shown).map(|(_, row)| labelled(row, rows)).collect();
        let hidden = rows.len() - shown.len();
        let more = format!("… and {hidden} more: stats --by {}\n", title.to_lowercase());
        figures_table(title, shown) + if hidden == 0 { "" } else { &more }
    }

    fn headline(&self, since: &str, price: f64) -> String {
        let total = &self.total;
        format!(
            "Tokens saved since {since}: {} of {} ({})\n\
             Their price if sent once, an estimate: {} at ${price} per million tokens (change it with --price)\n",
            grouped(total.saved),
            grouped(total.before),
            percent(total),
            dollars(total.saved as f64 * price / 1e6),
        )
    }

    fn parts(&self) -> String {
        let (total, by) = (&self.total, self.total.by_mechanism);
        let parts = [
            ("Compression", grouped(by.compression)),
            ("Dedup", grouped(by.dedup)),
            ("Optimisation", grouped(by.optimization)),
            ("Kept out of a context", grouped(self.kept_out.saved)),
            ("Shortened on request", grouped(self.requested.saved)),
            ("Retrieved again, already subtracted", grouped(total.retrieved_tokens)),
            ("Calls", grouped(total.calls)),
        ];
        columns(parts.map(|(name, figure)| [name.into(), figure]).into(), 1)
    }
}

/// A project is named by its folder where the table has another of its name.
fn labelled(row: &Row, table: &[Row]) -> (String, Figures) {
    let has_namesake = || table.iter().filter(|other| other.name == row.name).count() > 1;
    let name = row.folder.as_ref().filter(|_| has_namesake()).unwrap_or(&row.name);
    (label(row.server.as_deref().unwrap_or_default(), name), row.figures)
}

fn label(server: &str, name: &str) -> String {
    let name = if name.is_empty() { UNNAMED } else { name };
    if server.is_empty() { printable(name) } else { printable(&format!("{server}/{name}")) }
}

fn rows_table(title: &str, rows: &[Row]) -> String {
    figures_table(title, rows.iter().map(|row| labelled(row, rows)))
}

fn figures_table(title: &str, rows: impl IntoIterator<Item = (String, Figures)>) -> String {
    let mut lines = vec![[title, "Calls", "Before", "After", "Saved", "Saved %", "Retrieved"].map(String::from)];
    for (name, figures) in rows {
        let Figures { calls, before, after, saved, retrievals, shortened, .. } = figures;
        let retrieved = format!("{} of {}", grouped(retrievals), grouped(shortened));
        lines.push([
            name,
            grouped(calls),
            grouped(before),
            grouped(after),
            grouped(saved),
            percent(&figures),
            retrieved,
        ]);
    }
    columns(lines, 1)
}

fn recent_table(calls: &[RecentCall]) -> String {
    let zone = TimeZone::system();
    let mut lines = vec![["Recent", "Tool", "Done", "Before", "After", "Saved"].map(String::from)];
    for RecentCall { event: call, saved } in calls.iter().rev() {
        let time = zone.to_datetime(call.time).strftime("%Y-%m-%d %H:%M").to_string();
        let tool = if call.is_tool_list() { TOOL_DEFINITIONS } else { &call.tool };
        let (tool, done) = (label(&call.server, tool), call.mechanism.to_string());
        lines.push([time, tool, done, grouped(call.before), grouped(call.after), grouped(*saved)]);
    }
    columns(lines, 3)
}

fn percent(figures: &Figures) -> String {
    figures.percent().map_or("-".into(), |percent| format!("{percent:.1}%"))
}
