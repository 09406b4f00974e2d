//! Lines on their way from the server to the client.

use std::sync::Arc;

use shadowshield_core::compress::Level;
use shadowshield_core::json::Value;

use super::answer::{Answer, Verdict};
use super::call::Call;
use super::message::{self, Envelope};
use super::{Pending, Session, State, catalog, lazy};
use crate::dedup::Held;
use crate::engine::lock;
use crate::profile::{Profile, Reader};
use crate::{Origin, expand_tool};

/// A line from the server, and the work that it needs.
pub struct Arrival {
    line: Vec<u8>,
    work: Work,
}

enum Work {
    None,
    Call(Arc<Call>, Option<Held>),
    Prompt(Origin),
    Batch(Vec<Arrival>),
}

impl Arrival {
    /// Whether preparing it may take long enough to hold up other lines.
    pub fn is_heavy(&self) -> bool {
        const ALWAYS_QUICK_BYTES: usize = 400;
        !matches!(self.work, Work::None) && self.line.len() > ALWAYS_QUICK_BYTES
    }
}

/// A line that is ready to be delivered.
pub struct Prepared {
    line: Vec<u8>,
    rewritten: Option<Vec<u8>>,
    call: Option<(Arc<Call>, Verdict)>,
    batch: Vec<Prepared>,
}

impl Session {
    /// The first step, which must be taken in the order that lines arrive.
    pub fn from_server(&self, line: Vec<u8>, now: u64) -> Arrival {
        if let Some(batch) = message::split_batch(&line) {
            let parts = batch.into_iter().map(|part| self.from_server(part.to_vec(), now)).collect();
            return Arrival { line, work: Work::Batch(parts) };
        }
        let (work, rewritten) = self.guarded(|| self.sort(&line, now)).flatten().unwrap_or((Work::None, None));
        Arrival { line: rewritten.unwrap_or(line), work }
    }

    /// The second step, for any thread.
    pub fn prepare(&self, Arrival { line, work }: Arrival, now: u64) -> Prepared {
        let mut prepared = Prepared { line, rewritten: None, call: None, batch: Vec::new() };
        let with_result = |mut response: Value, result: Value| {
            response.set("result", result);
            message::bytes(&response)
        };
        match work {
            Work::None => {}
            Work::Batch(parts) => prepared.batch = parts.into_iter().map(|part| self.prepare(part, now)).collect(),
            Work::Prompt(origin) => {
                prepared.rewritten = self
                    .guarded(|| {
                        let mut response = message::parse(&prepared.line)?;
                        self.optimize_prompt(response.get_mut("result")?, &origin, now)?;
                        Some(message::bytes(&response))
                    })
                    .flatten();
            }
            Work::Call(call, held) => {
                let judged = self.guarded(|| {
                    let mut response = message::parse(&prepared.line)?;
                    let result = std::mem::take(response.get_mut("result")?);
                    let mut verdict = Answer { session: self, call: &call, held: held.as_ref(), now }.fresh(result);
                    Some((verdict.result.take().map(|result| with_result(response, result)), verdict))
                });
                let (rewritten, verdict) = judged.flatten().unwrap_or_else(|| (None, Verdict::unread(&call, now)));
                (prepared.rewritten, prepared.call) = (rewritten, Some((call, verdict)));
            }
        }
        prepared
    }

    /// The last step. Lines must reach the client in the order that this returns them.
    pub fn deliver(&self, prepared: Prepared, now: u64) -> Vec<u8> {
        let Prepared { line, mut rewritten, call, batch } = prepared;
        if !batch.is_empty() {
            let parts: Vec<_> = batch.into_iter().map(|part| self.deliver(part, now)).collect();
            let unchanged = message::split_batch(&line).is_some_and(|originals| originals == parts);
            return if unchanged { line } else { message::join_batch(&parts).unwrap_or(line) };
        }
        if let Some((call, mut verdict)) = call {
            let mut state = lock(&self.state);
            let awaited = matches!(state.pending.get(&call.id), Some(Pending::Call(same)) if Arc::ptr_eq(same, &call));
            if !awaited {
                return line;
            }
            state.pending.remove(&call.id);
            if verdict.relies_on.as_ref().is_some_and(|held| !state.memory.still_holds(call.turn, held)) {
                (rewritten, verdict) = (None, verdict.withdrawn());
            }
            self.settle(&mut state, &call, verdict, now);
        }
        rewritten.unwrap_or(line)
    }

    /// All three steps at once.
    pub fn pass_to_client(&self, line: Vec<u8>, now: u64) -> Vec<u8> {
        self.deliver(self.prepare(self.from_server(line, now), now), now)
    }

    /// Remembers and counts an answer that is being delivered.
    pub(super) fn settle(&self, state: &mut State, call: &Call, verdict: Verdict, now: u64) {
        state.memory.finish(call.turn, verdict.outcome, now);
        verdict.replay.into_iter().for_each(|replay| state.replays.put(replay));
        if call.stamp.is_some() {
            self.engine.books.record(verdict.entry);
        }
    }

    /// Finds a line's work, and does it at once where later lines depend on it.
    fn sort(&self, line: &[u8], now: u64) -> Option<(Work, Option<Vec<u8>>)> {
        let Some(Envelope { id, method }) = Envelope::of(line) else {
            message::may_be_message(line).then(|| self.lose_track());
            return None;
        };
        let mut state = lock(&self.state);
        if let Some(method) = method {
            (method == "notifications/tools/list_changed").then(|| state.catalog.outdate());
            message::outdates_replays(&method).then(|| self.engine.stamp(true));
            return None;
        }
        let id = id?;
        if let Some(Pending::Call(call)) = state.pending.get(&id) {
            call.writes.then(|| self.engine.stamp(true));
            let rules = call.rules.as_ref().ok().filter(|_| !call.unique);
            let held = rules.and_then(|rules| state.memory.base_for(call.turn, &call.origin.tool, rules, now));
            return Some((Work::Call(Arc::clone(call), held), None));
        }
        if let Some(at) = state.unfollowed_writes.iter().position(|unfollowed| *unfollowed == id) {
            state.unfollowed_writes.remove(at);
            self.engine.stamp(true);
        }

        let pending = state.pending.remove(&id)?;
        if let Pending::Prompt(origin) = pending {
            return Some((Work::Prompt(origin), None));
        }
        let Some(mut response) = message::parse(line) else {
            state.catalog.untouched |= matches!(pending, Pending::List { first_page: true });
            return None;
        };
        let result = response.get_mut("result")?;
        match pending {
            Pending::List { first_page } => self.offer_tools(&mut state, result, first_page).then_some(())?,
            Pending::Search { query, stateless } => {
                self.offer_tools(&mut state, result, true);
                *result = message::tool_result(Ok(vec![lazy::search(&state.catalog, &query)]), stateless);
            }
            _ => {
                let server =
                    result.get("serverInfo").or_else(|| result.get("_meta")?.get("io.modelcontextprotocol/serverInfo"));
                state.origin.server = server?.text("name").filter(|_| self.options.adopt_server_name)?.into();
                return None;
            }
        }
        Some((Work::None, Some(message::bytes(&response))))
    }

    /// Makes a page of the tool list what the client gets, and returns whether it changed. A pause makes no
    /// difference to it, because clients keep a list for longer than a pause lasts.
    fn offer_tools(&self, state: &mut State, result: &mut Value, first_page: bool) -> bool {
        let Some(Value::Array(tools)) = result.get_mut("tools") else { return false };
        let State { catalog, origin, .. } = state;
        catalog.untouched = self.engine.stamp(false).is_none() || (catalog.untouched && !first_page);
        if catalog.untouched {
            return false;
        }
        let rules = self.engine.configured(&origin.server, None, &self.options.overrides);
        let shows_structured = Profile::of(&origin.client).reader == Reader::Structured;
        let mut changed = rules.lazy;
        let must_be_seen = rules.lazy || tools.iter().any(catalog::is_app);
        for tool in tools.iter_mut() {
            if rules.level == Level::Off {
                catalog.learn(tool, false);
            } else {
                changed |= catalog.offer(tool, shows_structured);
            }
        }

        if first_page {
            catalog.hidden.clear();
        }
        if rules.lazy {
            let stays = |tool: &Value| catalog::may_be_task(tool) || catalog::is_expand(tool);
            catalog.hidden.extend(tools.extract_if(.., |tool| !stays(tool)).filter(catalog::is_for_model));
            tools.extend(if first_page { lazy::definitions(&catalog.hidden) } else { Vec::new() });
        }
        // The tool goes on the first page, which every client reads, and nowhere else.
        let listed = tools.len();
        if !first_page {
            tools.retain(|tool| !catalog::is_expand(tool));
        } else if !self.options.without_expand_tool && !tools.iter().any(catalog::is_expand) {
            tools.push(expand_tool());
        }
        changed |= tools.len() != listed;
        // A client that kept this list for a later process would leave that one not knowing these tools.
        if must_be_seen && result.get("ttlMs").is_some() {
            result.set("ttlMs", Value::Number("0".into()));
            changed = true;
        }
        changed
    }
}
