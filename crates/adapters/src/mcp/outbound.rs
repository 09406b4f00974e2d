//! Lines on their way from the client to the server.

use std::borrow::Cow;
use std::sync::Arc;

use jiff::Timestamp;
use shadowshield_core::json::{self, Value};
use shadowshield_core::marker::EXPAND_TOOL;
use shadowshield_engine::{Begin, ExpandError, Profile};

use super::{Awaited, Session, State, ToolCall, lazy, message};
use crate::jsonrpc::{self, Envelope, INVALID_PARAMS, Id, Object};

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
    pub fn from_client<'a>(&self, line: &'a [u8], now: Timestamp) -> Routed<'a> {
        let Some(batch) = jsonrpc::split_batch(line) else {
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
        Routed { to_server: jsonrpc::join_batch(&to_server).map(Cow::from), to_client: jsonrpc::join_batch(&to_client) }
    }

    fn route(&self, line: &[u8], now: Timestamp) -> Route {
        let Some(Envelope { id, method }) = Envelope::of(line) else {
            if message::may_be_message(line) {
                self.lose_track();
            }
            return Route::Forward;
        };
        let method = method.unwrap_or_default();
        if message::outdates_replays(&method) {
            self.engine.invalidate_replays();
            id.into_iter().for_each(|id| self.state.lock().expect_write(id));
            return Route::Forward;
        }
        const FOLLOWED: &[&str] =
            &["initialize", "server/discover", "tools/list", "tools/call", "prompts/get", "notifications/cancelled"];
        if !FOLLOWED.contains(&method.as_str()) {
            return Route::Forward;
        }
        let Some(request) = message::parse(line) else {
            self.lose_track();
            id.into_iter().for_each(|id| self.state.lock().expect_write(id));
            return Route::Forward;
        };
        let params = request.get("params").unwrap_or(&Value::Null);

        let mut state = self.state.lock();
        let Some(id) = id else {
            let cancelled = params.get("requestId").and_then(|id| Id::parse(&id.to_string()));
            cancelled.into_iter().for_each(|id| self.abandon(&mut state, id, now));
            return Route::Forward;
        };
        let stated = |in_session, stateless| params.get(in_session).or_else(|| params.get("_meta")?.get(stateless));
        if let Some(name) = stated("clientInfo", "io.modelcontextprotocol/clientInfo").and_then(|it| it.text("name")) {
            state.origin.client = name.into();
        }
        if let Some(capabilities) = stated("capabilities", "io.modelcontextprotocol/clientCapabilities") {
            state.catalog.without_pages = !Profile::may_show_apps(&state.origin.client, capabilities);
        }
        state.last_request = now;
        if state.awaited.contains_key(&id) {
            // Two requests with one id: their answers cannot be told apart.
            self.abandon(&mut state, id, now);
            drop(state);
            self.lose_track();
            return Route::Forward;
        }
        let awaited = match method.as_str() {
            "tools/call" => {
                drop(state);
                return self.route_call(id, request, now);
            }
            "tools/list" => Awaited::List { first_page: params.text("cursor").is_none() },
            "prompts/get" => Awaited::Prompt(params.text("name").unwrap_or_default().into()),
            _ => Awaited::Greeting,
        };
        state.awaited.insert(id, awaited);
        Route::Forward
    }

    fn route_call(&self, id: Id, mut request: Value, now: Timestamp) -> Route {
        let Some(params) = request.get_mut("params") else { return Route::Forward };
        let (stateless, announced) = (message::is_stateless(params), self.claim(params));
        let answer_here = |params: &Value, texts: Result<Vec<String>, String>| {
            Route::Answered(match texts {
                // Whoever asks for a task expects a task or a protocol error.
                Err(reason) if params.get("task").is_some() => {
                    jsonrpc::failure(&id, INVALID_PARAMS, &reason).to_string().into_bytes()
                }
                texts => message::response(&id, &message::tool_result(texts, stateless)),
            })
        };

        let name = params.text("name").unwrap_or_default();
        let through_door = lazy::is_door(name) && self.stands_in(name);
        if name == lazy::SEARCH && self.stands_in(name) {
            let query = params.pointer("/arguments/query").and_then(Value::as_str).unwrap_or_default().to_owned();
            let mut state = self.state.lock();
            if !state.catalog.hidden.is_empty() {
                return answer_here(params, Ok(vec![lazy::search(&state.catalog, &query)]));
            }
            // The client holds a cached list, so this process has yet to see the server's.
            state.awaited.insert(id, Awaited::Search { query, stateless });
            *params = Value::object(params.remove("_meta").map(|meta| ("_meta", meta)));
            request.set("method", "tools/list".into());
            return Route::Rewritten(message::bytes(&request));
        }
        if through_door && let Err(refusal) = lazy::open_door(&self.state.lock().catalog, params) {
            return answer_here(params, Err(refusal));
        }

        let name = params.text("name").unwrap_or_default();
        let arguments = params.get("arguments").unwrap_or(&Value::Null);
        if let Some(page) = (name == EXPAND_TOOL).then(|| self.expand(arguments, now)).flatten() {
            return answer_here(params, page);
        }
        let (call, tool) = self.tool_call(name, params, announced);
        let (pending, earlier) = match self.engine.begin(call, now) {
            Begin::Run(pending) => (pending, None),
            Begin::Replay(pending, earlier) => (pending, json::parse(&earlier.output).ok()),
            Begin::Refuse(refusal) => return answer_here(params, Err(refusal.to_string())),
        };
        let call = ToolCall { id: id.clone(), tool, pending };
        if let Some(result) = earlier.and_then(|earlier| self.engine.replay(&call.pending, &call.read(earlier), now)) {
            self.state.lock().note_answer(&call);
            return Route::Answered(message::response(&id, &result));
        }
        self.state.lock().awaited.insert(id, Awaited::Call(Arc::new(call)));
        if through_door { Route::Rewritten(message::bytes(&request)) } else { Route::Forward }
    }

    /// Whether `name` is one of the tools of a lazy list, as opposed to the server's own tool of that name.
    fn stands_in(&self, name: &str) -> bool {
        let state = self.state.lock();
        state.catalog.get(name).is_none() && !state.catalog.hidden.is_empty()
            || self.engine.rules(&state.origin.server, None, &self.options.overrides).lazy
    }

    /// `None` if the handle may be from a ShadowShield behind this one.
    fn expand(&self, arguments: &Value, now: Timestamp) -> Option<Result<Vec<String>, String>> {
        let (origin, server_expands) = {
            let state = self.state.lock();
            (state.origin.clone(), state.catalog.get(EXPAND_TOOL).is_some())
        };
        match self.engine.expand_call(arguments, &origin, now) {
            Ok(blocks) => Some(Ok(blocks)),
            Err(ExpandError::Unknown(_) | ExpandError::Store(_)) if server_expands => None,
            Err(error) => Some(Err(format!("shadowshield: {error}"))),
        }
    }

    /// Gives up on a request: if its answer comes, it passes untouched.
    fn abandon(&self, state: &mut State, id: Id, now: Timestamp) {
        if let Some((_, key)) = state.answered.iter().find(|(answered, _)| *answered == id) {
            self.engine.forget_answer(*key, now);
        }
        if matches!(state.awaited.remove(&id), Some(Awaited::Call(call)) if call.pending.may_write()) {
            state.expect_write(id);
        }
    }

    /// A `tools/list` request that the server should answer before it gets `line`, and whose answer is for this session
    /// alone. With a transport for each request, no session has seen the list that a lazy call relies on.
    pub fn list_request_before(&self, line: &[u8], now: Timestamp) -> Option<Vec<u8>> {
        let params = Object::parse(str::from_utf8(line).ok()?)?.object("params");
        let name = params.text("name").filter(|name| lazy::is_door(name))?;
        if !self.state.lock().catalog.hidden.is_empty() || !self.stands_in(&name) {
            return None;
        }
        let id = format!("shadowshield-{}", now.as_nanosecond());
        let request = jsonrpc::call("tools/list", params.only(&["_meta"])).with("id", id).to_string().into_bytes();
        self.from_client(&request, now);
        Some(request)
    }
}
