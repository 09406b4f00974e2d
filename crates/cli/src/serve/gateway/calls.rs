//! The client's calls to one server, and that server's requests to the client.
//!
//! A stateless client takes no requests. For it, a call is parked: answered with `input_required`, and taken up
//! again when the client repeats it with the input. The server sees one unbroken call. A client need
//! not come back, so a parked call expires.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use shadowshield_adapters::jsonrpc::{self, Id, Object, Outcome};

use super::link::{Link, State};
use super::{protocol, tasks};
use crate::serve::project::CODEX_SANDBOX;

/// Starts the ids and request states that the gateway makes up. The link's index and a colon follow.
const ID_PREFIX: &str = "shadowshield:";
const ANSWERS_REMEMBERED: usize = 256;
/// Long enough for a person to fill in a form.
const PARKED_FOR: Duration = Duration::from_secs(30 * 60);

#[derive(Default)]
pub struct Calls {
    /// By the id that the server knows.
    open: BTreeMap<u64, OpenCall>,
    /// The server's requests that wait for a call to carry them.
    questions: VecDeque<(Id, Object)>,
    /// Both ids of the latest calls. If a cancellation crosses an answer, the engine must learn that nobody read it.
    answered: VecDeque<(Id, u64)>,
}

struct OpenCall {
    method: String,
    /// The tool, prompt or resource, as the client names it.
    shown: String,
    /// The progress token that the server knows.
    token: Option<Id>,
    /// A resource's URI for the server, where that differs.
    own_uri: Option<String>,
    stage: Stage,
}

enum Stage {
    Waiting { id: Id, token: Option<Id> },
    Parked { question: Id, outcome: Option<Outcome>, expires: Instant },
}

impl Stage {
    fn of(id: Id, params: &Object) -> Self {
        Self::Waiting { id, token: params.object("_meta").id("progressToken") }
    }
}

impl Calls {
    pub fn ids(&self) -> Vec<u64> {
        self.open.keys().copied().collect()
    }

    /// The client's id of each call that it waits for, by the id that the server knows.
    pub fn waiting(&self) -> HashMap<u64, Id> {
        let id_of = |call: &OpenCall| if let Stage::Waiting { id, .. } = &call.stage { Some(id.clone()) } else { None };
        self.open.iter().filter_map(|(own_id, call)| Some((*own_id, id_of(call)?))).collect()
    }

    fn note_answer(&mut self, id: &Id, own_id: u64) {
        self.answered.truncate(ANSWERS_REMEMBERED);
        self.answered.push_front((id.clone(), own_id));
    }
}

/// The link's index and the rest, if the gateway made this id or request state.
pub fn split_prefixed(text: &str) -> Option<(usize, &str)> {
    let (index, rest) = text.strip_prefix(ID_PREFIX)?.split_once(':')?;
    Some((index.parse().ok()?, rest))
}

impl Link {
    pub(super) fn prefixed(&self, what: impl std::fmt::Display) -> String {
        format!("{ID_PREFIX}{}:{what}", self.index)
    }

    fn answer(&self, id: &Id, method: &str, outcome: Outcome) {
        self.client.send(&jsonrpc::answer(id, self.identity.outcome_of(method, outcome)));
    }

    pub fn forward(&self, id: Id, method: &str, shown: &str, params: Object) {
        let mut state = self.state.lock();
        let own_id = match state.next_id() {
            Ok(own_id) => own_id,
            Err(error) => return self.answer(&id, method, Err(error)),
        };
        let mut params = tasks::for_server(params, method);
        // Codex sends this for the gateway's own tools, and would not tell this server of its folders.
        if params.object("_meta").has(CODEX_SANDBOX) && !self.capabilities().object("experimental").has(CODEX_SANDBOX) {
            params = params.edit("_meta", |meta| meta.without(CODEX_SANDBOX));
        }
        let token = params.object("_meta").id("progressToken");
        let own_uri = params.text("uri").filter(|uri| uri != shown);
        let call =
            OpenCall { method: method.into(), shown: shown.into(), token, own_uri, stage: Stage::of(id, &params) };
        state.calls.open.insert(own_id, call);
        state.send(&jsonrpc::call(method, self.identity.params_for(self.is_stateless(), params)).with("id", own_id));
    }

    pub(super) fn finish(&self, own_id: u64, outcome: Outcome) {
        let mut state = self.state.lock();
        let Some(mut call) = state.calls.open.remove(&own_id) else { return };
        let outcome = outcome.map(|result| self.with_prefixed_tasks(rename_contents(result, &call), &call.method));
        match &mut call.stage {
            Stage::Waiting { id, .. } => {
                state.calls.note_answer(id, own_id);
                self.answer(id, &call.method, outcome);
            }
            Stage::Parked { outcome: kept, .. } => {
                kept.get_or_insert(outcome);
                state.calls.open.insert(own_id, call);
            }
        }
    }

    /// Forgets a call whose answer the client has got by another way.
    pub(super) fn note_passed(&self, own_id: u64) {
        let mut state = self.state.lock();
        if let Some(OpenCall { stage: Stage::Waiting { id, .. }, .. }) = state.calls.open.remove(&own_id) {
            self.client.settle(&id, None);
        }
    }

    /// Ends the parked calls that the client has not come back for, so that the server stops waiting too.
    pub(super) fn expire_parked(&self, now: Instant) {
        let mut state = self.state.lock();
        let has_expired = |call: &OpenCall| matches!(call.stage, Stage::Parked { expires, .. } if expires <= now);
        let expired: Vec<_> = state.calls.open.extract_if(.., |_, call| has_expired(call)).collect();
        let mut unanswered = Vec::new();
        for (own_id, call) in expired {
            state.send(&jsonrpc::call("notifications/cancelled", Object::default().with("requestId", own_id)));
            if let Stage::Parked { question, .. } = call.stage {
                unanswered.push(question);
            }
        }
        if state.calls.open.is_empty() {
            unanswered.extend(state.calls.questions.drain(..).map(|(question, _)| question));
        }
        for question in unanswered {
            state.send(&jsonrpc::failure(question, jsonrpc::INTERNAL_ERROR, "The client gave no answer in time"));
        }
    }

    /// Passes on a cancellation, if the call is this server's.
    pub fn cancel(&self, cancelled: &Id, params: &Object) {
        let mut state = self.state.lock();
        let is_it = |call: &OpenCall| matches!(&call.stage, Stage::Waiting { id, .. } if id == cancelled);
        let open = state.calls.open.iter().find_map(|(id, call)| is_it(call).then_some(*id));
        let answered = || state.calls.answered.iter().find_map(|(id, own_id)| (id == cancelled).then_some(*own_id));
        let Some(own_id) = open.or_else(answered) else { return };
        state.calls.open.remove(&own_id);
        state
            .send(&jsonrpc::call("notifications/cancelled", params.clone().without("_meta").with("requestId", own_id)));
    }

    pub(super) fn on_progress(&self, notification: Object) {
        let Some(given) = notification.object("params").id("progressToken") else { return };
        let state = self.state.lock();
        let call = state.calls.open.values().rfind(|call| call.token.as_ref() == Some(&given));
        if let Some(OpenCall { stage: Stage::Waiting { token: Some(token), .. }, .. }) = call {
            self.client.send(&notification.edit("params", |params| params.with("progressToken", token)));
        }
    }

    pub(super) fn forward_to_client(&self, id: Id, request: Object) {
        if !self.identity.stateless {
            return self.client.send(&request.with("id", self.prefixed(id)));
        }
        let mut state = self.state.lock();
        if state.calls.open.is_empty() {
            let reason = "This client can be asked only during a call";
            return state.send(&jsonrpc::failure(id, jsonrpc::INVALID_REQUEST, reason));
        }
        state.calls.questions.push_back((id, request));
        self.park(&mut state);
    }

    /// The server no longer wants the answer to a request of its own.
    pub(super) fn on_cancelled(self: &Arc<Self>, notification: Object) {
        // A stateless server makes no requests, and ends a subscription this way.
        if self.is_stateless() {
            notification.object("params").get("requestId").inspect(|&id| self.listen_again(id, &Ok(Object::default())));
            return;
        }
        let Some(id) = notification.object("params").id("requestId") else { return };
        self.state.lock().calls.questions.retain(|(question, _)| *question != id);
        if !self.identity.stateless {
            self.client.send(&notification.edit("params", |params| params.with("requestId", self.prefixed(id))));
        }
    }

    /// Puts each waiting question on a call. Nothing says which call caused it, and any will do.
    fn park(&self, state: &mut State) {
        let Calls { open, questions, .. } = &mut state.calls;
        let can_carry = |call: &OpenCall| matches!(&*call.method, "tools/call" | "prompts/get" | "resources/read");
        for (own_id, call) in open.iter_mut().rev().filter(|(_, call)| can_carry(call)) {
            let Stage::Waiting { id, .. } = &call.stage else { continue };
            let Some((question, request)) = questions.pop_front() else { return };
            self.answer(id, &call.method, Ok(protocol::input_required("input", &request, &self.prefixed(own_id))));
            call.stage = Stage::Parked { question, outcome: None, expires: Instant::now() + PARKED_FOR };
        }
    }

    /// Takes up a parked call. False if there is none by that name, or it is another call.
    pub fn resume(&self, parked: &str, id: &Id, method: &str, shown: &str, params: &Object) -> bool {
        let mut state = self.state.lock();
        let Ok(own_id) = parked.parse() else { return false };
        let Some(call) = state.calls.open.get_mut(&own_id).filter(|call| call.method == method && call.shown == shown)
        else {
            return false;
        };
        let Stage::Parked { question, outcome, .. } = &mut call.stage else { return false };
        let reply = match params.object("inputResponses").get("input") {
            Some(input) => jsonrpc::answer(question, Ok(input)),
            None => jsonrpc::failure(question, jsonrpc::INTERNAL_ERROR, "No input was given"),
        };
        match outcome.take() {
            Some(outcome) => {
                self.answer(id, &call.method, outcome);
                state.calls.open.remove(&own_id);
                state.calls.note_answer(id, own_id);
            }
            None => call.stage = Stage::of(id.clone(), params),
        }
        state.send(&reply);
        self.park(&mut state);
        true
    }
}

fn rename_contents(result: Object, call: &OpenCall) -> Object {
    let Some(contents) = call.own_uri.as_ref().and_then(|_| result.get::<Vec<Object>>("contents")) else {
        return result;
    };
    let rename = |item: Object| if item.text("uri") == call.own_uri { item.with("uri", &call.shown) } else { item };
    result.with("contents", contents.into_iter().map(rename).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::serve::client::Client;

    #[test]
    fn a_parked_call_expires_at_both_ends() {
        let parse = |json| Object::parse(json).unwrap();
        let meta = r#"{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",
            "io.modelcontextprotocol/clientCapabilities":{}}}"#;
        let identity = protocol::Identity::stateless(&parse(meta)).unwrap();
        let (link, to_server) = Link::new("a".into(), 0, Arc::new(Client::new(std::io::sink())), identity);
        let id = |json| Id::parse(json).unwrap();
        link.forward(id("7"), "tools/call", "ask", Object::default());
        link.forward_to_client(id("20"), parse(r#"{"method":"elicitation/create"}"#));
        link.forward_to_client(id("21"), parse(r#"{"method":"elicitation/create"}"#));

        link.expire_parked(Instant::now() + PARKED_FOR / 2);
        assert_eq!(to_server.try_iter().count(), 1);
        link.expire_parked(Instant::now() + PARKED_FOR);
        let sent: Vec<_> = to_server.try_iter().filter_map(|line| Object::parse(&line)).collect();
        assert_eq!(sent[0].object("params").get("requestId"), Some(1));
        let refused: Vec<_> = sent.iter().filter(|it| it.has("error")).filter_map(|it| it.id("id")).collect();
        assert_eq!(refused, [id("20"), id("21")]);
        assert!(!link.resume("1", &id("8"), "tools/call", "ask", &Object::default()));
    }
}
