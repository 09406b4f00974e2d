//! A report as text for a terminal.

use jiff::tz::TimeZone;

use crate::event::timestamp;
use crate::{Figures, RecentCall, Report, Row};

/// How many rows of each table the summary has room for.
const SUMMARY_ROWS: usize = 5;
const SUMMARY_DAYS: usize = 7;
const UNNAMED: &str = "(unknown)";

/// One of a report's tables.
#[derive(Clone, Copy, Debug)]
pub enum Table {
    Day,
    Week,
    Project,
    Client,
    Server,
    Tool,
}

impl Table {
    pub const BY_NAME: [(&str, Self); 6] = [
        ("day", Self::Day),
        ("week", Self::Week),
        ("project", Self::Project),
        ("client", Self::Client),
        ("server", Self::Server),
        ("tool", Self::Tool),
    ];
}

impl Report {
    /// The totals and the head of each table. `price` is in dollars per million tokens.
    pub fn summary(&self, price: f64) -> String {
        let mut sections = match &self.since {
            None => vec![
                "No calls yet. Run `shadowshield-mcp install`, restart your AI client and use it as usual.\n".into(),
            ],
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
                "Counts are o200k_base tokens, net of markers and retrievals; for other tokenizers they are estimates.\n"
                    .into(),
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
        figures_table(title, rows.iter().map(labelled).chain([("Total".into(), self.total)]))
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
        let (shown, hidden) = rows.split_at(rows.len().min(SUMMARY_ROWS));
        let more = format!("… and {} more: stats --by {}\n", hidden.len(), title.to_lowercase());
        rows_table(title, shown) + if hidden.is_empty() { "" } else { &more }
    }

    fn headline(&self, since: &str, price: f64) -> String {
        let total = &self.total;
        let cents = (total.saved as f64 * price / 1e4).round() as i64;
        format!(
            "Tokens saved since {since}: {} of {} ({})\n\
             Money saved, an estimate:      {}${}.{:02} at ${price} per million tokens (change it with --price)\n",
            grouped(total.saved),
            grouped(total.before),
            percent(total),
            if cents < 0 { "-" } else { "" },
            grouped(cents.unsigned_abs() / 100),
            cents.unsigned_abs() % 100,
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

fn labelled(row: &Row) -> (String, Figures) {
    (label(row.server.as_deref().unwrap_or_default(), &row.name), row.figures)
}

fn label(server: &str, name: &str) -> String {
    let name = if name.is_empty() { UNNAMED } else { name };
    if server.is_empty() { printable(name) } else { printable(&format!("{server}/{name}")) }
}

/// Servers choose these names, and a terminal would obey the control characters in them.
fn printable(name: &str) -> String {
    name.chars().map(|c| if c.is_control() { c.escape_debug().to_string() } else { c.into() }).collect()
}

fn rows_table(title: &str, rows: &[Row]) -> String {
    figures_table(title, rows.iter().map(labelled))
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
    for call in calls.iter().rev() {
        let time = zone.to_datetime(timestamp(call.time)).strftime("%Y-%m-%d %H:%M").to_string();
        let (tool, done) = (label(&call.server, &call.tool), call.mechanism.to_string());
        lines.push([time, tool, done, grouped(call.before), grouped(call.after), grouped(call.saved)]);
    }
    columns(lines, 3)
}

/// Aligns the first `words` columns to the left and the others, which hold numbers, to the right.
fn columns<const N: usize>(lines: Vec<[String; N]>, words: usize) -> String {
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

fn percent(figures: &Figures) -> String {
    figures.percent().map_or("-".into(), |percent| format!("{percent:.1}%"))
}

/// A whole number with commas between its thousands.
pub fn grouped(number: impl Into<i128>) -> String {
    let mut text = number.into().to_string();
    let first_digit = usize::from(text.starts_with('-'));
    for at in (first_digit + 1..text.len()).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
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
