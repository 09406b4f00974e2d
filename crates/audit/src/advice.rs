//! The changes that would save most. Each rests on a figure from the transcripts.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;
use shadowshield_engine::Settings;
use shadowshield_ledger::{counted, grouped};
use strum::VariantArray;

use crate::conversation::{CACHE_LIFETIME, LONG_CONTEXT};
use crate::report::Scale;
use crate::run::{Run, is_within};
use crate::setup::{Configured, Server, Setup, quoted};
use crate::tally::{Counted, MissCause, Project, Resent, Tally, ToolUse, merge, plain_server};
use crate::transcript::{Client, Preamble, Tool};
use crate::usage::Cost;
use crate::{Amount, Report};

const MOST_ADVICE: usize = 7;
/// A change that is worth less of the bill is not worth a line.
const SMALLEST_SHARE: f64 = 0.001;
/// Tokens past which a tool list or an instruction file is large.
const LARGE_TOOL_LIST: u64 = 3000;
const LARGE_INSTRUCTIONS: u64 = 2000;

/// One change.
#[derive(Clone, Debug, Serialize)]
pub struct Advice {
    pub kind: AdviceKind,
    /// What the transcripts show, with its figures.
    pub finding: String,
    /// What to do. Commands and settings are between backticks.
    pub step: String,
    /// The most that it would have taken off the bill. `None` where the transcripts do not tell.
    pub saves: Option<Amount>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AdviceKind {
    Install,
    UncoveredServer,
    UnusedServer,
    LargeToolList,
    HeavyInstructions,
    Keep,
    LongConversations,
    CacheMisses,
}

struct Adviser<'a> {
    run: &'a Run<'a>,
    setup: &'a Setup<'a>,
    scale: Scale,
    advice: Vec<Advice>,
}

/// One client's conversations, by folder.
type Projects<'a> = Vec<(&'a str, &'a Project)>;

pub(crate) fn advise(tally: &Tally, run: &Run, setup: &Setup, report: &Report) -> Vec<Advice> {
    let mut adviser = Adviser { run, setup, scale: Scale::of(report), advice: Vec::new() };
    for &client in Client::VARIANTS {
        let own = tally.projects.iter().filter(|((of, _), _)| *of == client);
        let projects: Projects = own.map(|((_, folder), project)| (folder.as_str(), project)).collect();
        if !projects.is_empty() {
            let configured = setup.configured(client, &projects.iter().map(|(folder, _)| *folder).collect::<Vec<_>>());
            adviser.coverage(client, &projects, &configured);
            adviser.tool_lists(client, &projects, &configured);
        }
    }
    adviser.instructions(tally);
    adviser.keep(tally);
    adviser.habits(tally);

    let mut advice = adviser.advice;
    let share = |advice: &Advice| advice.saves.map_or(0.0, |saves| saves.share);
    advice.sort_by(|left, right| share(right).total_cmp(&share(left)));
    advice.truncate(MOST_ADVICE);
    advice
}

impl Adviser<'_> {
    fn give(&mut self, kind: AdviceKind, saves: Cost, finding: String, step: String) {
        let saves = (saves.tokens > 0.0).then(|| self.scale.amount(saves));
        if saves.is_none_or(|saves| saves.share >= SMALLEST_SHARE) {
            self.advice.push(Advice { kind, finding, step, saves });
        }
    }

    /// The step that adds these settings for a server.
    fn setting(&self, server: &str, rules: serde_json::Value) -> String {
        let settings = json!({ "servers": { server: rules } });
        format!("add `{settings}` to {}", Settings::path(self.setup.home).display())
    }

    fn coverage(&mut self, client: Client, projects: &Projects, configured: &Configured) {
        let forecast = |includes: &dyn Fn(&Tool) -> bool| {
            let mut sum = ToolUse::default();
            let tools = projects.iter().flat_map(|(_, project)| &project.tools);
            tools.filter(|(tool, _)| includes(tool)).for_each(|(_, used)| sum += used.clone());
            let (saved, all) = (grouped(sum.would_save_tokens), grouped(sum.result_tokens));
            (sum.would_save_tokens > 0).then(|| (sum.would_save, format!("{saved} of {all} result tokens")))
        };
        // Claude Code's hook sees the results of MCP servers too.
        if configured.has_hook && client == Client::ClaudeCode {
            return;
        }
        let unwrapped =
            || configured.servers.iter().filter_map(|server| Some((server, server.install_flags.as_ref()?)));
        let is_from =
            |server: &Server, tool: &Tool| tool.server.as_deref().map(plain_server) == Some(plain_server(&server.name));
        for (server, flags) in unwrapped() {
            if let Some((saves, tokens)) = forecast(&|tool| is_from(server, tool)) {
                let finding =
                    format!("The server {} in {} is not covered: {tokens} would go.", server.name, client.name());
                self.give(
                    AdviceKind::UncoveredServer,
                    saves,
                    finding,
                    format!("Run `shadowshield-mcp install {flags}`."),
                );
            }
        }
        let is_left = |tool: &Tool| match tool.server {
            Some(_) => !configured.is_installed && !unwrapped().any(|(server, _)| is_from(server, tool)),
            None => !configured.has_hook,
        };
        if let Some((saves, tokens)) = forecast(&is_left) {
            let finding = format!("{} is not covered: {tokens} would go.", client.name());
            self.give(
                AdviceKind::Install,
                saves,
                finding,
                format!("Run `shadowshield-mcp install --client {}`.", client.id()),
            );
        }
    }

    fn tool_lists(&mut self, client: Client, projects: &Projects, configured: &Configured) {
        let mut lists = BTreeMap::<&str, Resent>::new();
        for (what, list) in projects.iter().flat_map(|(_, project)| &project.preambles) {
            if let Preamble::Tools(server) = what {
                *lists.entry(server).or_default() += *list;
            }
        }
        let mut servers: BTreeMap<_, _> = lists.keys().map(|name| (plain_server(name), (*name, None))).collect();
        servers.extend(configured.servers.iter().map(|it| (plain_server(&it.name), (it.name.as_str(), Some(it)))));
        servers.remove("shadowshield");

        for (plain, (name, server)) in servers {
            let home = server.and_then(|server| server.project.as_deref());
            let offered_in = || projects.iter().filter(|(folder, _)| home.is_none_or(|home| is_within(folder, home)));
            let seen = lists.iter().find(|(listed, _)| plain_server(listed) == plain).map(|(_, list)| *list);
            // The ledger holds only the definitions that ShadowShield changed.
            let Resent { tokens, conversations, cost } = seen.unwrap_or_else(|| {
                let tokens = self.run.booked.tool_lists.get(&(client, name.into())).copied().unwrap_or_default();
                Resent {
                    tokens,
                    conversations: offered_in().map(|(_, project)| project.conversations).sum(),
                    cost: offered_in().map(|(_, project)| project.start_token * tokens as f64).sum(),
                }
            });
            let at_least = if seen.is_some() { "" } else { "at least " };
            let in_each = format!("{at_least}{} tokens to each request", grouped(tokens));
            if conversations > 0 && !projects.iter().any(|(_, project)| project.servers_called.contains(&plain)) {
                let never = format!(
                    "was never called in {}",
                    counted(conversations, &format!("{} conversation", client.name()))
                );
                let adds = if tokens > 0 { format!(", and adds {in_each}") } else { String::new() };
                let step = match server {
                    Some(server) => {
                        format!("Remove it from {}, or move it to the projects that need it.", server.file.display())
                    }
                    None => format!("Switch it off with `/mcp` in {}.", client.name()),
                };
                self.give(AdviceKind::UnusedServer, cost, format!("The server {name} {never}{adds}."), step);
            } else if tokens > LARGE_TOOL_LIST && !self.run.settings.rules(name, None, &Default::default()).lazy {
                let finding = format!("The tool list of {name} adds {in_each} in {}.", client.name());
                let step = format!("With ShadowShield installed, {}.", self.setting(name, json!({ "lazy": true })));
                self.give(AdviceKind::LargeToolList, cost, finding, step);
            }
        }
    }

    fn instructions(&mut self, tally: &Tally) {
        let mut files = BTreeMap::<String, Resent>::new();
        for ((client, folder), project) in &tally.projects {
            let seen = project.preambles.iter().filter_map(|(what, file)| match what {
                Preamble::Instructions(path) => Some((path.clone(), *file)),
                Preamble::Tools(_) => None,
            });
            merge(&mut files, seen);
            if project.unseen_instruction_token.tokens > 0.0 {
                let resent = |tokens| Resent {
                    tokens,
                    conversations: project.conversations,
                    cost: project.unseen_instruction_token * tokens as f64,
                };
                let on_disk = self.setup.instruction_files(*client, folder).into_iter();
                merge(&mut files, on_disk.map(|(path, tokens)| (path.display().to_string(), resent(tokens))));
            }
        }
        for (path, Resent { tokens, cost, .. }) in
            files.into_iter().filter(|(_, file)| file.tokens > LARGE_INSTRUCTIONS)
        {
            let finding = format!("{path} adds {} tokens to each request.", grouped(tokens));
            let step = format!(
                "Bring it down to {}: move what is seldom needed to files that it points to, and run `shadowshield-mcp optimize {}`.",
                grouped(LARGE_INSTRUCTIONS),
                quoted(&path),
            );
            self.give(
                AdviceKind::HeavyInstructions,
                cost * (1.0 - LARGE_INSTRUCTIONS as f64 / tokens as f64),
                finding,
                step,
            );
        }
    }

    fn keep(&mut self, tally: &Tally) {
        let mut tools = BTreeMap::<Tool, ToolUse>::new();
        merge(&mut tools, tally.projects.values().flat_map(|project| project.tools.clone()));
        for (Tool { server, name }, used) in &tools {
            let (Some(server), (heavy, light)) = (server, used.keys.split()) else { continue };
            let has_keep = !self.run.settings.rules(server, Some(name), &Default::default()).keep.is_empty();
            if has_keep || light.is_empty() || used.keys.heavy_share() < 0.5 {
                continue;
            }
            let finding = format!(
                "Even when shortened, the results of {server}/{name} hold {} tokens, {:.0}% of them under {}.",
                grouped(used.result_tokens as i64 - used.would_save_tokens),
                100.0 * used.keys.heavy_share(),
                heavy.join(", "),
            );
            let setting = self.setting(server, json!({ "tools": { name: { "keep": light } } }));
            self.give(
                AdviceKind::Keep,
                used.heavy_keys,
                finding,
                format!("If the agent can do without those, {setting}."),
            );
        }
    }

    fn habits(&mut self, tally: &Tally) {
        let (mut overlong, mut misses, mut longest) = (Counted::default(), BTreeMap::new(), 0);
        for project in tally.projects.values() {
            overlong += project.overlong;
            merge(&mut misses, project.cache_misses.clone());
            longest = project.longest_context.max(longest);
        }
        if overlong.count > 0 {
            let (conversations, limit) = (counted(overlong.count, "conversation"), grouped(LONG_CONTEXT));
            let finding = format!("{conversations} grew past {limit} tokens, the longest to {}.", grouped(longest));
            let step = format!(
                "Start each task in a new conversation, and run `/compact` (in Gemini CLI, `/compress`) before {limit}."
            );
            self.give(AdviceKind::LongConversations, overlong.cost, finding, step);
        }
        for (cause, Counted { count, tokens, cost }) in misses {
            let (when, step) = match cause {
                MissCause::Break => (
                    format!("after a break of over {} minutes", CACHE_LIFETIME.as_mins()),
                    "Run `/compact` before a break, or start a new conversation after it.",
                ),
                MissCause::OtherModel => {
                    ("on a change of model".into(), "Choose the model before a conversation begins.")
                }
                MissCause::Unknown => (
                    "in the midst of work".into(),
                    "Change MCP servers, instruction files and reasoning effort only between conversations. \
                     Providers also miss by themselves, which no setting prevents.",
                ),
            };
            let (requests, tokens) = (counted(count, "request"), grouped(tokens));
            let finding = format!("{requests} missed the cache {when}, and paid again for {tokens} tokens.");
            self.give(AdviceKind::CacheMisses, cost, finding, step.into());
        }
    }
}
