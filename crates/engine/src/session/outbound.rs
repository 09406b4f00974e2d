//! Lines on their way from the client to the server.

use std::borrow::Cow;
use std::sync::Arc;

use shadowshield_core::json::Value;
use shadowshield_core::marker::EXPAND_TOOL;

use super::answer::Answer;
use super::call::Call;
use super::message::{self, Envelope};
use super::{Pending, Session, lazy};
use crate::dedup::Replay;
use crate::engine::lock;
use crate::{ExpandError, Origin, books, conversations};

/// Where a client's line goes. Only a batch can go both ways.
#[derive(Debug, Default)]
pub struct Routed<'a> {
    /// Borrowed if it is the line as it came.
    pub to_server: Option<Cow<'a, [u8]>>,
    pub to_client: Option<Vec<u8>>,
}

enum Route {
    Forward,
    Rewritten(Vec<u8>),
    Answered(Vec<u8>),
}

impl Session {
    pub fn from_client<'a>(&self, line: &'a [u8], now: u64) -> Routed<'a> {
        let Some(batch) = message::split_batch(line) else {
            return match self.guarded(|| self.route(line, now)).unwrap_or(Route::Forward) {
                Route::Forward => Routed { to_server: Some(line.into()), to_client: None },
                Route::Rewritten(line) => Routed { to_server: Some(line.into()), to_client: None },
                Route::Answered(line) => Routed { to_server: None, to_client: Some(line) },
            };
        };
        let routed: Vec<_> = batch.into_iter().map(|line| self.from_client(line, now)).collect();
        if routed.iter().all(|part| matches!(part.to_server, Some(Cow::Borrowed(_)))) {
            return Routed { to_server: Some(line.into()), to_client: None };
        }
        let (mut to_server, mut to_client) = (Vec::new(), Vec::new());
        for part in routed {
            to_server.extend(part.to_server.map(Cow::into_owned));
            to_client.extend(part.to_client);
        }
        Routed { to_server: message::join_batch(&to_server).map(Cow::from), to_client: message::join_batch(&to_client) }
    }

    fn route(&self, line: &[u8], now: u64) -> Route {
        let Some(Envelope { id, method }) = Envelope::of(line) else {
            if message::may_be_message(line) {
                self.lose_track();
            }
            return Route::Forward;
        };
        let method = method.unwrap_or_default();
        if message::outdates_replays(&method) {
            self.engine.stamp(true);
            id.into_iter().for_each(|id| lock(&self.state).expect_write(id));
            return Route::Forward;
        }
        const FOLLOWED: &[&str] =
            &["initialize", "server/discover", "tools/list", "tools/call", "prompts/get", "notifications/cancelled"];
        if !FOLLOWED.contains(&method.as_str()) {
            return Route::Forward;
        }
        let Some(request) = message::parse(line) else {
            self.lose_track();
            id.into_iter().for_each(|id| lock(&self.state).expect_write(id));
            return Route::Forward;
        };
        let params = request.get("params").unwrap_or(&Value::Null);

        let mut state = lock(&self.state);
        let Some(id) = id else {
            params.get("requestId").into_iter().for_each(|cancelled| state.abandon(cancelled, now));
            return Route::Forward;
        };
        let client =
            params.get("clientInfo").or_else(|| params.get("_meta")?.get("io.modelcontextprotocol/clientInfo"));
        if let Some(name) = client.and_then(|client| client.text("name")) {
            state.origin.client = name.into();
        }
        if state.pending.contains_key(&id) {
            // Two requests with one id: their answers cannot be told apart.
            state.abandon(&id, now);
            drop(state);
            self.lose_track();
            return Route::Forward;
        }
        let pending = match method.as_str() {
            "tools/call" => {
                drop(state);
                return self.route_call(id, request, now);
            }
            "tools/list" => Pending::List { first_page: params.text("cursor").is_none() },
            "prompts/get" => {
                Pending::Prompt(Origin { tool: params.text("name").unwrap_or_default().into(), ..state.origin.clone() })
            }
            _ => Pending::Greeting,
        };
        state.pending.insert(id, pending);
        Route::Forward
    }

    fn route_call(&self, id: Value, mut request: Value, now: u64) -> Route {
        books::warm_up();
        let Some(params) = request.get_mut("params") else { return Route::Forward };
        let stateless = message::is_stateless(params);
        let answer_here = |params: &Value, outcome| {
            // The hook must not take this answer for one that no proxy has seen.
            let tool_use = params.get("_meta").and_then(|meta| meta.text("claudecode/toolUseId"));
            tool_use.map(|tool_use| conversations::claim(self.engine.home(), tool_use));
            Route::Answered(match outcome {
                // Whoever asks for a task expects a task or a protocol error.
                Err(reason) if params.get("task").is_some() => message::error_response(&id, reason),
                outcome => message::response(&id, message::tool_result(outcome, stateless)),
            })
        };

        let name = params.text("name").unwrap_or_default();
        let through_door = lazy::is_door(name) && self.stands_in(name);
        if name == lazy::SEARCH && self.stands_in(name) {
            let query = params.pointer("/arguments/query").and_then(Value::as_str).unwrap_or_default().to_owned();
            let mut state = lock(&self.state);
            if !state.catalog.hidden.is_empty() {
                return answer_here(params, Ok(vec![lazy::search(&state.catalog, &query)]));
            }
            // The client holds a cached list, so this process has yet to see the server's.
            state.pending.insert(id, Pending::Search { query, stateless });
            *params = Value::object(params.remove("_meta").map(|meta| ("_meta", meta)));
            request.set("method", "tools/list".into());
            return Route::Rewritten(message::bytes(&request));
        }
        if through_door && let Err(refusal) = lazy::open_door(&lock(&self.state).catalog, params) {
            return answer_here(params, Err(refusal));
        }

        let name = params.text("name").unwrap_or_default();
        let arguments = params.get("arguments").unwrap_or(&Value::Null);
        let outcome =
            if name == EXPAND_TOOL { self.expand(arguments, now) } else { self.refusal(name, arguments).map(Err) };
        if let Some(outcome) = outcome {
            return answer_here(params, outcome);
        }
        let (call, earlier) = self.begin_call(&id, name, params, now);
        if let Some(result) = earlier.and_then(|earlier| self.replay(&call, &earlier, now)) {
            return Route::Answered(message::response(&id, result));
        }
        lock(&self.state).pending.insert(id, Pending::Call(Arc::new(call)));
        if through_door { Route::Rewritten(message::bytes(&request)) } else { Route::Forward }
    }

    /// Whether `name` is one of the tools of a lazy list, as opposed to the server's own tool of that name.
    fn stands_in(&self, name: &str) -> bool {
        let state = lock(&self.state);
        state.catalog.get(name).is_none() && !state.catalog.hidden.is_empty()
            || self.engine.configured(&state.origin.server, None, &self.options.overrides).lazy
    }

    /// `None` if the handle may be from a ShadowShield behind this one.
    fn expand(&self, arguments: &Value, now: u64) -> Option<Result<Vec<String>, String>> {
        let (origin, server_expands) = {
            let state = lock(&self.state);
            (state.origin.clone(), state.catalog.get(EXPAND_TOOL).is_some())
        };
        match self.engine.expand_call(arguments, &origin, now) {
            Ok(page) => Some(Ok([page.text].into_iter().chain(page.more).collect())),
            Err(ExpandError::Unknown(_) | ExpandError::Store(_)) if server_expands => None,
            Err(error) => Some(Err(format!("shadowshield: {error}"))),
        }
    }

    fn refusal(&self, name: &str, arguments: &Value) -> Option<String> {
        let state = lock(&self.state);
        let (server, read_only) = (state.origin.server.clone(), state.catalog.get(name).is_some_and(|it| it.read_only));
        drop(state);
        if read_only { None } else { self.engine.refusal(&server, name, arguments) }
    }

    /// The result for a call that need not reach the server.
    fn replay(&self, call: &Call, earlier: &Replay, now: u64) -> Option<Value> {
        let rules =
            call.rules.as_ref().ok().filter(|rules| rules.dedup && rules.store && rules.replay != Some(false))?;
        if call.writes || call.unique || call.turn.owed.is_some() {
            return None;
        }
        let age = earlier.age(call.stamp?, rules, now)?;
        let held = lock(&self.state).memory.base_for(call.turn, &call.origin.tool, rules, now);
        let answer = Answer { session: self, call, held: held.as_ref(), now };
        let mut verdict = answer.replayed(earlier, age)?;
        let mut state = lock(&self.state);
        verdict.relies_on.as_ref().is_none_or(|held| state.memory.still_holds(call.turn, held)).then_some(())?;
        let result = verdict.result.take();
        self.settle(&mut state, call, verdict, now);
        result
    }
}
