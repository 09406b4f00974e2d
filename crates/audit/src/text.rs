//! A report as text for a terminal.

use shadowshield_ledger::{columns, counted, dollars, grouped, printable};

use crate::report::{BUILT_IN, Calls};
use crate::{Amount, Measure, Part, Report, Row, ToolRow};

const ROWS: usize = 8;

impl Report {
    /// The bill, the forecast, the advice and the head of each table.
    pub fn summary(&self) -> String {
        let sections = if self.conversations == 0 {
            vec![
                "No conversation found. The audit reads the transcripts of Claude Code, Codex, Gemini CLI and Copilot CLI.\n\
                 If yours are somewhere else, or --since or --project left none, run `shadowshield-mcp audit PATH`.\n"
                    .into(),
            ]
        } else {
            let recent_weeks = &self.by_week[self.by_week.len().saturating_sub(ROWS)..];
            vec![
                self.headline(),
                self.parts(),
                self.forecast(),
                self.shielded(),
                self.changes(),
                tool_table("Tool", &self.by_tool),
                if self.by_server.len() > 1 { tool_table("Server", &self.by_server) } else { String::new() },
                table("Project", &self.by_project),
                if self.by_client.len() > 1 { table("Client", &self.by_client) } else { String::new() },
                table("Week of", recent_weeks),
            ]
        };
        sections.into_iter().chain([self.notes()]).filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
    }

    fn headline(&self) -> String {
        let (total, usage) = (&self.total, self.total.usage);
        let period = self.from.as_ref().zip(self.to.as_ref()).map(|(from, to)| format!(", {from} to {to}"));
        let price = total.bill.dollars.map(|bill| format!(", {} at API prices", dollars(bill)));
        format!(
            "{} and {}{}: {} tokens{}\nInput {}, cache reads {}, cache writes {}, output {}\n",
            counted(self.conversations, "conversation"),
            counted(total.requests, "request"),
            period.unwrap_or_default(),
            grouped(total.bill.tokens),
            price.unwrap_or_default(),
            grouped(usage.input),
            grouped(usage.cache_read),
            grouped(usage.cache_write),
            grouped(usage.output),
        )
    }

    fn parts(&self) -> String {
        let mut lines = vec![["Where it went", "Tokens, each time sent", "Cost", "Share"].map(String::from)];
        for (part, amount) in &self.total.parts {
            lines.push([part.to_string(), grouped(amount.tokens), cost(amount), percent(amount.share)]);
        }
        columns(lines, 1)
    }

    fn forecast(&self) -> String {
        format!(
            "Forecast: ShadowShield would have saved {} of {} result tokens ({}).\n\
             With each later request that sends them again, that is {}.\n",
            grouped(self.would_save),
            grouped(self.result_tokens),
            percent(self.would_save as f64 / self.result_tokens.max(1) as f64),
            self.worth(&self.total.forecast),
        )
    }

    fn shielded(&self) -> String {
        let shielded = &self.shielded;
        if shielded.saved.calls + shielded.retrievals.calls + shielded.not_in_ledger == 0 {
            return String::new();
        }
        let line = |name: &str, Calls { calls, result_tokens, bill }| {
            [name.into(), grouped(calls), grouped(result_tokens), cost(&bill), percent(bill.share)]
        };
        let lines = vec![
            ["With ShadowShield on", "Calls", "Result tokens", "Cost", "Share"].map(String::from),
            line("Saved", shielded.saved),
            line("Spent on retrievals", shielded.retrievals),
            line("Spent on repeated calls", shielded.repeats),
            ["Net saving".into(), String::new(), String::new(), cost(&shielded.net), percent(shielded.net.share)],
        ];
        columns(lines, 1)
    }

    fn changes(&self) -> String {
        let mut text =
            String::from(if self.advice.is_empty() { "No change stands out.\n" } else { "What to change\n" });
        for (number, advice) in (1..).zip(&self.advice) {
            let saves = advice.saves.map(|saves| format!(" Up to {}.", self.worth(&saves))).unwrap_or_default();
            text += &format!("{number}. {}{saves}\n   {}\n", printable(&advice.finding), printable(&advice.step));
        }
        text
    }

    fn worth(&self, amount: &Amount) -> String {
        match self.share_of {
            Measure::Dollars => format!("{} of the bill ({})", percent(amount.share), cost(amount)),
            Measure::Tokens => format!("{} of all tokens", percent(amount.share)),
        }
    }

    fn notes(&self) -> String {
        let (skipped, unknown) = (self.skipped, self.shielded.not_in_ledger);
        let unpriced: Vec<_> = self.unpriced_models.iter().map(|model| name(model)).collect();
        let shares = if self.share_of == Measure::Tokens { " Shares are of tokens, not of money." } else { "" };
        let notes = [
            (self.total.bill.dollars.is_some()).then(|| {
                format!(
                    "List prices are those of {}; a subscription costs less. Change one with --price.",
                    self.prices_date
                )
            }),
            (!unpriced.is_empty()).then(|| {
                format!(
                    "No price is known for {}: give one with --price MODEL=INPUT,OUTPUT.{shares}",
                    unpriced.join(", ")
                )
            }),
            (self.without_input > 0).then(|| {
                format!(
                    "The bill lacks the input of {}, which the client did not record.",
                    counted(self.without_input, "conversation")
                )
            }),
            (unknown > 0)
                .then(|| format!("The ledger does not know what {} saved.", counted(unknown, "shortened result"))),
            self.config_error
                .as_ref()
                .map(|error| format!("The forecast is for the default settings: {}", printable(error))),
            (skipped != Default::default()).then(|| {
                let (torn, unknown) =
                    (counted(skipped.torn_lines, "torn line"), counted(skipped.unknown_records, "unknown record"));
                format!("Skipped: {torn}, {unknown} and {}.", counted(skipped.files, "other file"))
            }),
        ];
        notes.into_iter().flatten().map(|note| note + "\n").collect()
    }
}

fn table(title: &str, rows: &[Row]) -> String {
    let mut lines =
        vec![[title, "Tokens", "Cost", "Share", "Start", "Results", "Output", "Forecast"].map(String::from)];
    for Row { name: label, spending } in rows.iter().take(ROWS) {
        let bill = &spending.bill;
        let of_row = |amount: &Amount| percent(amount.share / bill.share);
        let [start, results, output] =
            [Part::StartingContext, Part::ToolResults, Part::Output].map(|part| of_row(&spending.parts[&part]));
        let forecast = of_row(&spending.forecast);
        lines.push([
            name(label),
            grouped(bill.tokens),
            cost(bill),
            percent(bill.share),
            start,
            results,
            output,
            forecast,
        ]);
    }
    if rows.is_empty() { String::new() } else { columns(lines, 1) + &more(rows.len()) }
}

fn tool_table(title: &str, rows: &[ToolRow]) -> String {
    let mut lines = vec![[title, "Calls", "Result tokens", "Would save", "Cost", "Share"].map(String::from)];
    for row in rows.iter().take(ROWS) {
        let server = row.server.as_deref().filter(|server| *server != BUILT_IN);
        let label = server.map_or_else(|| name(&row.name), |server| name(&format!("{server}/{}", row.name)));
        let [calls, tokens] = [row.calls, row.result_tokens].map(grouped);
        lines.push([label, calls, tokens, grouped(row.would_save), cost(&row.bill), percent(row.bill.share)]);
    }
    if rows.is_empty() { String::new() } else { columns(lines, 1) + &more(rows.len()) }
}

fn more(rows: usize) -> String {
    if rows > ROWS { format!("… and {} more: audit --json\n", rows - ROWS) } else { String::new() }
}

fn name(name: &str) -> String {
    if name.is_empty() { "(unknown)".into() } else { printable(name) }
}

fn cost(amount: &Amount) -> String {
    amount.dollars.map_or("-".into(), dollars)
}

fn percent(share: f64) -> String {
    if share.is_finite() { format!("{:.1}%", 100.0 * share) } else { "-".into() }
}
