//! What `audit --json` prints and the dashboard shows.

use std::collections::BTreeMap;

use derive_more::{AddAssign, Display};
use jiff::Timestamp;
use serde::Serialize;
use strum::VariantArray;

use crate::prices::{PRICES_DATE, price_of};
use crate::run::Run;
use crate::tally::{Counted, Spend, Tally, ToolUse, merge};
use crate::transcript::Tool;
use crate::usage::Cost;
use crate::{Advice, Usage};

const VERSION: u32 = 1;
/// Shares are of dollars while models with a price used at least this share of the tokens.
const MOSTLY_PRICED: f64 = 0.8;
/// The server that a client's own tools have, as in the settings and the ledger.
pub(crate) const BUILT_IN: &str = "built-in";

/// Where the tokens of some conversations went.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub version: u32,
    /// When it was made.
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    pub time: Timestamp,
    /// The paths and the project that were asked for.
    pub scope: Vec<String>,
    /// The first and the last day with a request, as `YYYY-MM-DD`.
    pub from: Option<String>,
    pub to: Option<String>,
    /// A subagent's transcript counts as one.
    pub conversations: u64,
    /// Those of them whose transcripts lack the input of some requests, which the bill then lacks too.
    pub without_input: u64,
    #[serde(flatten)]
    pub total: Spending,
    /// The o200k_base tokens of all tool results, each counted once.
    pub result_tokens: u64,
    /// How many of them ShadowShield would have left out: a forecast.
    pub would_save: i64,
    pub shielded: Shielded,
    /// The largest first.
    pub advice: Vec<Advice>,
    /// The dearest first, in all but `by_week`.
    pub by_tool: Vec<ToolRow>,
    pub by_server: Vec<ToolRow>,
    pub by_project: Vec<Row>,
    pub by_client: Vec<Row>,
    pub by_model: Vec<Row>,
    /// Oldest first, named by their Monday.
    pub by_week: Vec<Row>,
    /// What each `share` is a share of.
    pub share_of: Measure,
    pub prices_date: &'static str,
    pub unpriced_models: Vec<String>,
    pub skipped: Skipped,
    /// Why the forecast is for the default settings and not the user's.
    pub config_error: Option<String>,
}

/// A part of the bill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, VariantArray, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Part {
    /// The system prompt, tool definitions and instruction files.
    #[display("Starting context")]
    StartingContext,
    #[display("Tool results")]
    ToolResults,
    /// The agent's own output, and reading it again.
    #[display("The agent's own output")]
    Output,
    #[display("Your prompts")]
    Prompts,
    /// Images, reminders, summaries, and whatever else made the context grow.
    #[display("Not attributed")]
    Unattributed,
}

/// Some of the bill.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Amount {
    /// In the models' own tokens, each counted every time that it is sent.
    pub tokens: i64,
    /// `None` where no model has a price.
    pub dollars: Option<f64>,
    /// Of the whole bill, from 0 to 1.
    pub share: f64,
}

/// What some requests used.
#[derive(Clone, Debug, Serialize)]
pub struct Spending {
    pub requests: u64,
    pub usage: Usage,
    pub bill: Amount,
    /// They add up to `bill`.
    pub parts: BTreeMap<Part, Amount>,
    /// What ShadowShield would have taken off the bill.
    pub forecast: Amount,
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub name: String,
    #[serde(flatten)]
    pub spending: Spending,
}

/// The results of one tool, or of one server's tools.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolRow {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    pub calls: u64,
    pub result_tokens: u64,
    pub would_save: i64,
    pub bill: Amount,
    pub forecast: Amount,
}

/// Work that was done with ShadowShield on.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shielded {
    pub saved: Calls,
    pub retrievals: Calls,
    /// Calls that were made again straight after a shortened result.
    pub repeats: Calls,
    /// `saved` less the other two.
    pub net: Amount,
    /// Shortened results that the ledger does not know, and whose saving is therefore not counted.
    pub not_in_ledger: u64,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Calls {
    pub calls: u64,
    pub result_tokens: i64,
    /// With the requests that were made for nothing else.
    pub bill: Amount,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, AddAssign, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Skipped {
    pub torn_lines: u64,
    pub unknown_records: u64,
    /// Files that could not be read or are no transcripts.
    pub files: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    Dollars,
    Tokens,
}

/// Turns costs into amounts.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    total: Cost,
    measure: Measure,
}

impl Scale {
    pub fn of(report: &Report) -> Self {
        let bill = report.total.bill;
        Self {
            total: Cost { tokens: bill.tokens as f64, dollars: bill.dollars.unwrap_or_default() },
            measure: report.share_of,
        }
    }

    pub fn amount(self, cost: Cost) -> Amount {
        let (part, whole) = match self.measure {
            Measure::Dollars => (cost.dollars, self.total.dollars),
            Measure::Tokens => (cost.tokens, self.total.tokens),
        };
        let rounded = |number: f64| (number * 1e6).round() / 1e6 + 0.0;
        let is_priced = cost.dollars != 0.0 || (cost.tokens == 0.0 && self.total.dollars > 0.0);
        Amount {
            tokens: cost.tokens.round() as i64,
            dollars: is_priced.then(|| rounded(cost.dollars)),
            share: if whole > 0.0 { rounded(part / whole) } else { 0.0 },
        }
    }

    fn spending(self, spend: &Spend) -> Spending {
        Spending {
            requests: spend.requests,
            usage: spend.usage,
            bill: self.amount(spend.cost()),
            parts: Part::VARIANTS.iter().copied().zip(spend.parts.map(|cost| self.amount(cost))).collect(),
            forecast: self.amount(spend.would_save),
        }
    }

    /// In the order of their names.
    fn rows(self, spends: impl IntoIterator<Item = (String, Spend)>) -> Vec<Row> {
        let mut merged = BTreeMap::new();
        merge(&mut merged, spends);
        merged.into_iter().map(|(name, spend)| Row { name, spending: self.spending(&spend) }).collect()
    }

    fn dearest_rows(self, spends: impl IntoIterator<Item = (String, Spend)>) -> Vec<Row> {
        let mut rows = self.rows(spends);
        rows.sort_by(|left, right| right.spending.bill.share.total_cmp(&left.spending.bill.share));
        rows
    }

    fn tool_rows(self, uses: impl Iterator<Item = (Tool, ToolUse)>) -> Vec<ToolRow> {
        let mut merged = BTreeMap::new();
        merge(&mut merged, uses);
        let row = |(Tool { server, name }, used): (Tool, ToolUse)| ToolRow {
            name,
            server,
            calls: used.calls,
            result_tokens: used.result_tokens,
            would_save: used.would_save_tokens,
            bill: self.amount(used.cost),
            forecast: self.amount(used.would_save),
        };
        let mut rows: Vec<_> = merged.into_iter().map(row).collect();
        rows.sort_by(|a, b| b.bill.share.total_cmp(&a.bill.share).then(b.result_tokens.cmp(&a.result_tokens)));
        rows
    }

    fn calls(self, counted: Counted) -> Calls {
        Calls { calls: counted.count, result_tokens: counted.tokens, bill: self.amount(counted.cost) }
    }
}

impl Report {
    pub(crate) fn new(tally: &Tally, run: &Run) -> Self {
        let mut total = Spend::default();
        tally.models.values().for_each(|spend| total += *spend);
        let unpriced = || tally.models.iter().filter(|(model, _)| price_of(model, &run.options.prices).is_none());
        let priced_share = 1.0 - unpriced().map(|(_, spend)| spend.cost().tokens).sum::<f64>() / total.cost().tokens;
        let by_dollars = priced_share >= MOSTLY_PRICED && total.cost().dollars > 0.0;
        let scale = Scale { total: total.cost(), measure: if by_dollars { Measure::Dollars } else { Measure::Tokens } };

        let uses = || tally.projects.values().flat_map(|project| project.tools.clone());
        let server = |tool: &Tool| tool.server.clone().unwrap_or_else(|| BUILT_IN.into());
        let by_tool = scale.tool_rows(uses().map(|(tool, used)| (Tool { server: Some(server(&tool)), ..tool }, used)));
        let projects = || tally.projects.iter().map(|((client, folder), project)| (client, folder, project.spend));
        let weeks =
            tally.days.iter().map(|(day, spend)| (day.map(|day| day.monday().to_string()).unwrap_or_default(), *spend));
        let mut days = tally.days.keys().flatten().map(ToString::to_string);
        let shielded = tally.shielded;
        Self {
            version: VERSION,
            time: Timestamp::now(),
            scope: run
                .options
                .paths
                .iter()
                .chain(&run.options.project)
                .map(|path| path.display().to_string())
                .collect(),
            from: days.clone().next(),
            to: days.next_back(),
            conversations: tally.projects.values().map(|project| project.conversations).sum(),
            without_input: tally.without_input,
            total: scale.spending(&total),
            result_tokens: by_tool.iter().map(|row| row.result_tokens).sum(),
            would_save: by_tool.iter().map(|row| row.would_save).sum(),
            shielded: Shielded {
                saved: scale.calls(shielded.saved),
                retrievals: scale.calls(shielded.retrievals),
                repeats: scale.calls(shielded.repeats),
                net: scale.amount(shielded.saved.cost - (shielded.retrievals.cost + shielded.repeats.cost)),
                not_in_ledger: shielded.not_in_ledger,
            },
            advice: Vec::new(),
            by_server: scale.tool_rows(uses().map(|(tool, used)| (Tool { server: None, name: server(&tool) }, used))),
            by_tool,
            by_project: scale.dearest_rows(projects().map(|(_, folder, spend)| (folder.clone(), spend))),
            by_client: scale.dearest_rows(projects().map(|(client, _, spend)| (client.name().into(), spend))),
            by_model: scale.dearest_rows(tally.models.clone()),
            by_week: scale.rows(weeks),
            share_of: scale.measure,
            prices_date: PRICES_DATE,
            unpriced_models: unpriced().map(|(model, _)| model.clone()).collect(),
            skipped: tally.skipped,
            config_error: None,
        }
    }
}
