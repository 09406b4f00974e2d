//! Lines on their way from the server to the client.

use std::mem;
use std::sync::Arc;

use jiff::Timestamp;
use shadowshield_core::json::Value;
use shadowshield_engine::{Access, Call, MAX_RESULT_BYTES, Prepared, Purpose, SkipReason};

use super::prompt::Prompt;
use super::{Awaited, Session, ToolCall, lazy, message};
use crate::jsonrpc::{self, Envelope};

/// A line from the server, and the work that it needs.
pub struct Arrival {
    line: Vec<u8>,
    work: Work,
}

enum Work {
    None,
    Call(Arc<ToolCall>),
    Prompt(String),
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
pub struct ReadyLine {
    line: Vec<u8>,
    call: Option<(Arc<ToolCall>, Prepared<Vec<u8>>)>,
    batch: Vec<ReadyLine>,
}

impl Session {
    /// The first step, which must be taken in the order that lines arrive.
    pub fn from_server(&self, line: Vec<u8>) -> Arrival {
        if let Some(batch) = jsonrpc::split_batch(&line) {
            let parts = batch.into_iter().map(|part| self.from_server(part.to_vec())).collect();
            return Arrival { line, work: Work::Batch(parts) };
        }
        let (work, rewritten) = self.guarded(|| self.sort(&line)).flatten().unwrap_or((Work::None, None));
        Arrival { line: rewritten.unwrap_or(line), work }
    }

    /// The second step, for any thread.
    pub fn prepare(&self, Arrival { line, work }: Arrival, now: Timestamp) -> ReadyLine {
        let mut ready = ReadyLine { line, call: None, batch: Vec::new() };
        match work {
            Work::None => {}
            Work::Batch(parts) => ready.batch = parts.into_iter().map(|part| self.prepare(part, now)).collect(),
            Work::Prompt(name) => {
                let rewritten = self.guarded(|| {
                    let (result, respond) = open(&ready.line)?;
                    let call = Call { purpose: Purpose::Prompt, access: Access::ReadOnly, ..self.call(&name) };
                    self.engine.process(call, &Prompt::new(result), now).replacement().map(respond)
                });
                ready.line = rewritten.flatten().unwrap_or(ready.line);
            }
            Work::Call(call) if ready.line.len() > MAX_RESULT_BYTES => {
                let prepared = Prepared::skipped(&call.pending, SkipReason::TooLarge, now);
                ready.call = Some((call, prepared));
            }
            Work::Call(call) => {
                let prepared = self.guarded(|| {
                    let (result, respond) = open(&ready.line)?;
                    Some(self.engine.prepare(&call.pending, &call.read(result), now).map(respond))
                });
                let unreadable = || Prepared::skipped(&call.pending, SkipReason::Unreadable, now);
                let prepared = prepared.flatten().unwrap_or_else(unreadable);
                ready.call = Some((call, prepared));
            }
        }
        ready
    }

    /// The last step. Lines must reach the client in the order that this returns them.
    pub fn deliver(&self, ReadyLine { line, call, batch }: ReadyLine, now: Timestamp) -> Vec<u8> {
        if !batch.is_empty() {
            let parts: Vec<_> = batch.into_iter().map(|part| self.deliver(part, now)).collect();
            let unchanged = jsonrpc::split_batch(&line).is_some_and(|originals| originals == parts);
            return if unchanged { line } else { jsonrpc::join_batch(&parts).unwrap_or(line) };
        }
        let Some((call, prepared)) = call else { return line };
        let mut state = self.state.lock();
        if !matches!(state.awaited.get(&call.id), Some(Awaited::Call(same)) if Arc::ptr_eq(same, &call)) {
            // It was cancelled after it arrived, so this is the only sign of its end.
            self.engine.invalidate_replays();
            return line;
        }
        state.awaited.remove(&call.id);
        state.note_answer(&call);
        self.guarded(|| self.engine.commit(&call.pending, prepared, now).replacement()).flatten().unwrap_or(line)
    }

    /// All three steps at once.
    pub fn pass_to_client(&self, line: Vec<u8>, now: Timestamp) -> Vec<u8> {
        self.deliver(self.prepare(self.from_server(line), now), now)
    }

    /// Finds a line's work, and does it at once where later lines depend on it.
    fn sort(&self, line: &[u8]) -> Option<(Work, Option<Vec<u8>>)> {
        let Some(Envelope { id, method }) = Envelope::of(line) else {
            if message::may_be_message(line) {
                self.lose_track();
            }
            return None;
        };
        let mut state = self.state.lock();
        match method.as_deref() {
            Some("notifications/tools/list_changed") => {
                state.catalog.outdate();
                // A remote server that waited for a sign-in states its name only now.
                if let Some(name) = stated_name(line).filter(|_| self.options.adopt_server_name) {
                    state.origin.server = name;
                }
            }
            Some(method) if message::outdates_replays(method) => self.engine.invalidate_replays(),
            _ => {}
        }
        let id = id.filter(|_| method.is_none())?;
        if let Some(Awaited::Call(call)) = state.awaited.get(&id) {
            return Some((Work::Call(Arc::clone(call)), None));
        }
        if let Some(at) = state.unfollowed_writes.iter().position(|unfollowed| *unfollowed == id) {
            state.unfollowed_writes.remove(at);
            self.engine.invalidate_replays();
        }

        let awaited = match state.awaited.remove(&id)? {
            Awaited::Prompt(name) => return Some((Work::Prompt(name), None)),
            other => other,
        };
        let Some(mut response) = message::parse(line) else {
            state.catalog.untouched |= matches!(awaited, Awaited::List { first_page: true });
            return None;
        };
        let result = response.get_mut("result")?;
        let changed = match awaited {
            Awaited::List { first_page } => self.offer_tools(&mut state, result, first_page),
            Awaited::Search { query, stateless } => {
                self.offer_tools(&mut state, result, true);
                *result = message::tool_result(Ok(vec![lazy::search(&state.catalog, &query)]), stateless);
                true
            }
            _ => {
                let server =
                    result.get("serverInfo").or_else(|| result.get("_meta")?.get("io.modelcontextprotocol/serverInfo"));
                state.origin.server = server?.text("name").filter(|_| self.options.adopt_server_name)?.into();
                false
            }
        };
        Some((Work::None, changed.then(|| message::bytes(&response))))
    }
}

fn stated_name(notification: &[u8]) -> Option<String> {
    let notification = message::parse(notification)?;
    notification.pointer("/params/_meta")?.get("io.modelcontextprotocol/serverInfo")?.text("name").map(Into::into)
}

/// A response's result, and a function that gives the same response with another.
fn open(line: &[u8]) -> Option<(Value, impl FnOnce(Value) -> Vec<u8> + use<>)> {
    let mut response = message::parse(line)?;
    let result = mem::take(response.get_mut("result")?);
    Some((result, move |result| {
        response.set("result", result);
        message::bytes(&response)
    }))
}
