//! Follows the records of one transcript, and sums what they cost.

use std::collections::{BTreeMap, HashMap};
use std::mem;

use indexmap::IndexMap;
use jiff::{SignedDuration, Timestamp};
use shadowshield_core::{marker, tokens};
use shadowshield_ledger::Day;

use crate::Usage;
use crate::context::{Account, BYTES_IN_A_TOKEN, Context, ToolIndex};
use crate::json_keys::KeySizes;
use crate::prices::{Rates, price_of};
use crate::replay::{Replay, Speaker};
use crate::run::Run;
use crate::tally::{MissCause, Project, Resent, Spend, Tally, ToolUse, plain_server};
use crate::transcript::{self, Client, Key, Line, Preamble, Record, Tool, ToolResult, key};
use crate::usage::Cost;

/// A context longer than this has run too long.
pub const LONG_CONTEXT: u64 = 200_000;
/// Caches are written in blocks, so a smaller shortfall is no miss.
const SMALLEST_MISS: f64 = 4096.0;
/// How long providers usually keep a cache.
pub const CACHE_LIFETIME: SignedDuration = SignedDuration::from_mins(5);
/// A result that stays above this many tokens may want `keep`.
const LARGE_RESULT: i64 = 1000;

pub struct Conversation<'a> {
    run: &'a Run<'a>,
    client: Client,
    pub folder: String,
    /// Of the latest line that had one.
    time: Option<Timestamp>,
    agents: HashMap<Option<Key>, Agent>,
    calls: HashMap<Key, AwaitedCall>,
    tools: IndexMap<Tool, ToolUse>,
    preambles: BTreeMap<Preamble, u64>,
    replay: Replay<'a>,
    project: Project,
    tally: Tally,
    has_uncounted_input: bool,
}

/// The main agent or a subagent. Each has a context of its own.
#[derive(Default)]
struct Agent {
    speaker: Speaker,
    context: Context,
    last: Option<LastRequest>,
    /// Whether its provider is known to cache. Without that, there is no miss.
    has_cache: bool,
    /// The calls whose results ShadowShield shortened, in the last request and since.
    shortened: [Vec<Key>; 2],
}

impl Agent {
    fn is_told(&mut self, account: Account, text: &str) {
        let tokens = tokens::count(text);
        self.context.add(account, tokens as f64);
        self.speaker.seen.pass(tokens);
    }
}

struct LastRequest {
    key: Key,
    /// Whether it is in this transcript's sums, as opposed to another's or none.
    counted: bool,
    model: Key,
    output: u64,
    time: Option<Timestamp>,
    cost: Cost,
    /// What its calls were for.
    calls: Vec<Purpose>,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Work,
    Retrieval,
    /// The same call again, straight after a shortened result.
    Repeat,
}

struct AwaitedCall {
    tool: ToolIndex,
    arguments: String,
    time: Option<Timestamp>,
    purpose: Purpose,
}

impl<'a> Conversation<'a> {
    pub fn new(run: &'a Run<'a>, client: Client, folder: String, replay: Replay<'a>) -> Self {
        let (time, agents, calls, tools, preambles, project, tally, has_uncounted_input) = Default::default();
        Self { run, client, folder, time, agents, calls, tools, preambles, replay, project, tally, has_uncounted_input }
    }

    pub fn add(&mut self, line: Line) {
        self.time = line.time.or(self.time);
        let mut agent = self.agents.remove(&line.agent).unwrap_or_default();
        agent.speaker.subagent = line.agent;
        self.time.into_iter().for_each(|time| agent.speaker.tick(time));
        for record in line.records {
            self.add_record(&mut agent, record);
        }
        self.agents.insert(line.agent, agent);
    }

    fn add_record(&mut self, agent: &mut Agent, record: Record) {
        match record {
            Record::Folder(folder) if self.folder.is_empty() => self.folder = folder.into(),
            Record::Folder(_) => {}
            Record::Preamble(what, text) => _ = self.preambles.insert(what, tokens::count(&text) as u64),
            // Before the first request it is part of the start, which is measured as a whole.
            Record::System(_) if agent.last.is_none() || self.has_uncounted_input => {}
            Record::System(text) => agent.is_told(Account::Unattributed, &text),
            Record::Prompt(text) => {
                agent.is_told(Account::Prompts, &text);
                agent.shortened = Default::default();
                agent.speaker.prompts += 1;
            }
            Record::AnswerBegan => agent.context.answer_began(),
            Record::Request { usage, .. } if usage.is_empty() => {}
            Record::Request { key, model, usage } => self.request(agent, key, &model, usage),
            Record::Answer { bytes } => agent.context.add_answer(0, bytes),
            Record::Prose { bytes } => agent.speaker.seen.pass(bytes / BYTES_IN_A_TOKEN),
            Record::Totals { key, model, usage } => self.totals(agent, key, &model, usage),
            Record::Call { id, tool, arguments } => self.call(agent, id, tool, arguments.into()),
            Record::ServerUsed(server) => _ = self.project.servers_called.insert(plain_server(&server)),
            Record::Result(result) => self.result(agent, &result),
            Record::Reset => {
                agent.context.reset();
                agent.shortened = Default::default();
                agent.speaker.reset();
            }
        }
    }

    /// Whether the present line is in the audited period, and belongs to no other transcript.
    fn claim(&self, key: Key, usage: Usage) -> Option<Claim> {
        let in_period = self.run.since.is_none_or(|since| self.time.is_some_and(|time| time >= since));
        in_period.then(|| self.run.claim(key, usage).map_or(Claim::First, Claim::More))
    }

    fn rates(&self, model: &str, usage: Usage) -> Rates {
        price_of(model, &self.run.options.prices).unwrap_or_default().rates(usage)
    }

    fn request(&mut self, agent: &mut Agent, key: Key, model: &str, usage: Usage) {
        let claim = self.claim(key, usage);
        if let Some(Claim::More(more)) = claim.filter(|claim| *claim != Claim::More(Usage::default())) {
            let rates = self.rates(model, more);
            self.book(model, more, 0, vec![(Account::Unattributed, rates.of_input(more))]);
        }
        if let Some(last) = agent.last.as_mut().filter(|last| last.key == key) {
            agent.context.add_answer(usage.output.saturating_sub(last.output), 0);
            last.output = last.output.max(usage.output);
            return;
        }

        let (counted, rates, size_before) =
            (claim == Some(Claim::First), self.rates(model, usage), agent.context.size());
        let mut charges = Vec::new();
        let mut start_token = Cost::default();
        if usage.context() == 0 {
            self.has_uncounted_input = true;
            agent.context.defer();
        } else {
            agent.speaker.request(usage.context());
            start_token = agent.context.charge(usage, rates, |account, cost| charges.push((account, cost)));
        }
        agent.context.add_answer(usage.output, 0);
        if counted {
            self.project.start_token += start_token;
            self.note_waste(agent, model, usage, rates, size_before);
            self.book(model, usage, 1, charges);
        }
        agent.has_cache |= usage.cache_read + usage.cache_write > 0;
        agent.shortened = [mem::take(&mut agent.shortened[1]), Vec::new()];
        let cost = rates.of_input(usage) + rates.output * usage.output as f64;
        let model = transcript::key(model);
        let request =
            LastRequest { key, counted, model, output: usage.output, time: self.time, cost, calls: Vec::new() };
        self.close(agent.last.replace(request));
    }

    fn totals(&mut self, agent: &mut Agent, key: Key, model: &str, usage: Usage) {
        let (rates, mut charges) = (self.rates(model, usage), Vec::new());
        let start_token = agent.context.charge_totals(usage, rates, |account, cost| charges.push((account, cost)));
        self.has_uncounted_input = false;
        if self.claim(key, usage) == Some(Claim::First) {
            self.project.start_token += start_token;
            self.book(model, usage, 0, charges);
        }
    }

    fn note_waste(&mut self, agent: &Agent, model: &str, usage: Usage, rates: Rates, size_before: f64) {
        let (size, project) = (usage.context(), &mut self.project);
        project.longest_context = project.longest_context.max(size);
        if size > LONG_CONTEXT {
            project.overlong.count = 1;
            project.overlong.cost += rates.cached * (size - LONG_CONTEXT) as f64;
        }
        // A context that has shrunk was rewritten by the client, and could not have been cached.
        let missed = size_before - usage.cache_read as f64;
        let Some(last) = agent.last.as_ref().filter(|_| agent.has_cache) else { return };
        if missed >= SMALLEST_MISS && size as f64 >= size_before * 0.9 {
            let cause = match last.time.zip(self.time) {
                Some((then, now)) if then.duration_until(now) > CACHE_LIFETIME => MissCause::Break,
                _ if last.model != key(model) => MissCause::OtherModel,
                _ => MissCause::Unknown,
            };
            let (misses, missed) = (project.cache_misses.entry(cause).or_default(), missed.min(size as f64));
            misses.add(missed as i64);
            misses.cost += Cost { tokens: 1.0, dollars: rates.uncached.dollars - rates.cached.dollars } * missed;
        }
    }

    /// Adds the charges for some input, and the output that goes with it, to every sum.
    fn book(&mut self, model: &str, usage: Usage, requests: u64, input: Vec<(Account, Cost)>) {
        let mut spend = Spend { requests, usage, ..Spend::default() };
        spend.charge(Account::Output, self.rates(model, usage).output * usage.output as f64);
        for (account, cost) in input {
            spend.charge(account, cost);
            match account {
                Account::Results(tool) => self.tools[tool].cost += cost,
                Account::WouldSave(tool) => self.tools[tool].would_save += cost,
                Account::HeavyKeys(tool) => self.tools[tool].heavy_keys += cost,
                Account::Saved => self.tally.shielded.saved.cost += cost,
                Account::Retrievals => self.tally.shielded.retrievals.cost += cost,
                Account::Repeats => self.tally.shielded.repeats.cost += cost,
                Account::Start | Account::Prompts | Account::Output | Account::Unattributed => {}
            }
        }
        self.project.spend += spend;
        *self.tally.days.entry(self.time.map(|time| Day::of(time, &self.run.zone))).or_default() += spend;
        *self.tally.models.entry(model.into()).or_default() += spend;
    }

    /// A request that only asked again for what ShadowShield had left out is one more than the work needed.
    fn close(&mut self, request: Option<LastRequest>) {
        let Some(LastRequest { counted: true, cost, calls, .. }) = request else { return };
        if !calls.contains(&Purpose::Work) {
            for purpose in &calls {
                let shielded = &mut self.tally.shielded;
                let sum = if *purpose == Purpose::Repeat { &mut shielded.repeats } else { &mut shielded.retrievals };
                sum.cost += cost * (calls.len() as f64).recip();
            }
        }
    }

    fn tool_index(&mut self, tool: Tool) -> ToolIndex {
        let entry = self.tools.entry(tool);
        let index = entry.index();
        entry.or_default();
        index
    }

    fn call(&mut self, agent: &Agent, id: Key, tool: Tool, arguments: String) {
        self.project.servers_called.extend(tool.server.as_deref().map(plain_server));
        let purpose = if tool.name.ends_with(marker::EXPAND_TOOL) || is_expand_command(&arguments) {
            Purpose::Retrieval
        } else if agent.shortened.iter().flatten().any(|call| *call == key((&tool, &arguments))) {
            Purpose::Repeat
        } else {
            Purpose::Work
        };
        let tool = self.tool_index(tool);
        self.calls.insert(id, AwaitedCall { tool, arguments, time: self.time, purpose });
    }

    fn result(&mut self, agent: &mut Agent, result: &ToolResult) {
        let text = &*result.text;
        let call = self.calls.remove(&result.call).unwrap_or_else(|| AwaitedCall {
            tool: self.tool_index(Tool::default()),
            arguments: String::new(),
            time: self.time,
            purpose: Purpose::Work,
        });
        let (run, counted) = (self.run, self.claim(result.key, Usage::default()) == Some(Claim::First));
        let (tool, used) = self.tools.get_index_mut(call.tool).expect("no tool is ever removed");
        let tokens = tokens::count(text) as i64;
        let saved = run.booked.saved(self.client, &tool.name, result.key, text, [call.time, self.time]);
        let was_shortened = saved.is_some() || has_marker(text);
        let shown = self.replay.result(&mut agent.speaker, &self.folder, (tool, &call.arguments), result);
        let shown = shown.filter(|_| !was_shortened);
        let would_save = shown.as_ref().map_or(0, |shown| shown.saved.min(tokens));
        let is_large = tool.server.is_some() && tokens - would_save > LARGE_RESULT;
        let keys = is_large.then(|| KeySizes::of(text, shown.as_ref().map_or(text, |shown| &shown.text))).flatten();
        // Asking again and being sent another short form, such as "unchanged", is no loss.
        let purpose = if call.purpose == Purpose::Repeat && was_shortened { Purpose::Work } else { call.purpose };

        let heavy = keys.as_ref().map(|keys| (keys.heavy_share() * (tokens - would_save) as f64) as i64);
        for (account, tokens) in [
            (Account::Results(call.tool), Some(tokens)),
            (Account::WouldSave(call.tool), (would_save != 0).then_some(would_save)),
            (Account::HeavyKeys(call.tool), heavy),
            (Account::Saved, saved),
            (Account::Retrievals, (purpose == Purpose::Retrieval).then_some(tokens)),
            (Account::Repeats, (purpose == Purpose::Repeat).then_some(tokens)),
        ] {
            tokens.into_iter().for_each(|tokens| agent.context.add(account, tokens as f64));
        }
        if was_shortened && purpose == Purpose::Work {
            agent.shortened[1].push(key((tool, &call.arguments)));
        }
        agent.last.iter_mut().for_each(|request| request.calls.push(purpose));
        if !counted {
            return;
        }

        let keys = keys.unwrap_or_default();
        *used += ToolUse {
            calls: 1,
            result_tokens: tokens as u64,
            would_save_tokens: would_save,
            keys,
            ..ToolUse::default()
        };
        let shielded = &mut self.tally.shielded;
        match (purpose, saved) {
            (Purpose::Retrieval, _) => shielded.retrievals.add(tokens),
            (Purpose::Repeat, _) => shielded.repeats.add(tokens),
            (Purpose::Work, Some(saved)) => shielded.saved.add(saved),
            (Purpose::Work, None) => shielded.not_in_ledger += u64::from(was_shortened),
        }
    }

    pub fn finish(mut self) -> Tally {
        mem::take(&mut self.agents).into_values().for_each(|agent| self.close(agent.last));
        let Self { mut project, mut tally, preambles, tools, .. } = self;
        project.tools = tools.into_iter().filter(|(_, used)| used.calls > 0 || used.cost.tokens > 0.0).collect();
        if project.spend.usage.is_empty() && project.tools.is_empty() {
            return tally;
        }
        if !preambles.keys().any(|what| matches!(what, Preamble::Instructions(_))) {
            project.unseen_instruction_token = project.start_token;
        }
        let resent = |tokens: u64| Resent { tokens, conversations: 1, cost: project.start_token * tokens as f64 };
        project.preambles = preambles.into_iter().map(|(what, tokens)| (what, resent(tokens))).collect();
        project.conversations = 1;
        tally.without_input = self.has_uncounted_input.into();
        tally.projects.insert((self.client, self.folder), project);
        tally
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Claim {
    First,
    /// It has been counted, except for this.
    More(Usage),
}

fn has_marker(text: &str) -> bool {
    // Clients add lines of their own after a result.
    text.contains("[shadowshield: ") && text.lines().rev().take(12).any(marker::ends)
}

fn is_expand_command(arguments: &str) -> bool {
    const LONGEST_COMMAND: usize = 500;
    arguments.len() <= LONGEST_COMMAND && arguments.contains("shadowshield-mcp expand ss:")
}
