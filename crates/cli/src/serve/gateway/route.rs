//! Where each of the client's messages goes.

use std::sync::Arc;
use std::thread;

use shadowshield_adapters::jsonrpc::{self, Id, Object, Outcome};

use super::names::{Kind, Route};
use super::{Gateway, calls, tasks};
use crate::serve::{prompts, tools};

impl Gateway {
    /// Deals with a message, or returns false if ShadowShield's own server should.
    pub fn take(self: &Arc<Self>, message: &Object) -> bool {
        let params = message.object("params");
        match (message.text("method"), message.id("id")) {
            (Some(method), Some(id)) => self.request(id, method, params),
            (Some(method), None) => {
                self.notification(&method, &params);
                false
            }
            (None, _) => self.reply(message).is_some(),
        }
    }

    /// The client's answer to a server's request.
    fn reply(&self, answer: &Object) -> Option<()> {
        let id = answer.text("id")?;
        let (server, id) = calls::split_prefixed(&id)?;
        let outcome = jsonrpc::outcome(answer).map(|result| tasks::for_server(result, ""));
        self.links.get(server)?.send(&jsonrpc::answer(Id::parse(id)?, outcome));
        Some(())
    }

    fn notification(&self, method: &str, params: &Object) {
        match (method, params.id("requestId")) {
            ("notifications/cancelled", Some(id)) => {
                self.deferred.lock().remove(&id);
                self.links.iter().for_each(|link| link.cancel(&id, params));
                self.unwatch(Some(&id), None);
            }
            ("notifications/roots/list_changed", _) => {
                let in_session = self.links.iter().filter(|link| !link.is_starting() && !link.is_stateless());
                in_session.for_each(|link| link.send(&jsonrpc::message().with("method", method)));
            }
            _ => {}
        }
    }

    fn request(self: &Arc<Self>, id: Id, method: String, params: Object) -> bool {
        if let Some(kind) = Kind::ALL.into_iter().find(|kind| kind.method() == method) {
            self.answer_later(id, method, move |gateway| {
                let own = match kind {
                    Kind::Tools => tools::offer(&gateway.engine, &gateway.identity.name()),
                    Kind::Prompts => prompts::definitions(),
                    _ => Vec::new(),
                };
                Ok(Object::default().with(kind.list(), [own, gateway.list(kind)].concat()))
            });
            return true;
        }
        let (uri, stateless) = (params.text("uri").unwrap_or_default(), self.identity.stateless);
        let is_own_prompt = |name: String| prompts::NAMES.contains(&&*name);
        match &*method {
            "tools/call" if params.text("name").is_none_or(|name| tools::NAMES.contains(&&*name)) => return false,
            "prompts/get" if params.text("name").is_none_or(is_own_prompt) => return false,
            "completion/complete" if params.object("ref").text("name").is_some_and(is_own_prompt) => return false,
            "tools/call" | "prompts/get" | "resources/read" | "completion/complete" => self.call(id, method, params),
            "tasks/get" | "tasks/result" | "tasks/update" | "tasks/cancel" => self.ask_about_task(id, &method, params),
            "tasks/list" if !stateless => self.answer_later(id, method, Self::list_tasks),
            "subscriptions/listen" if stateless => self.listen(id, &params),
            "resources/subscribe" if !stateless => self.answer_later(id, method, move |it| it.watch(None, &uri)),
            "resources/unsubscribe" if !stateless => {
                self.unwatch(None, Some(&uri));
                self.answer(&id, &method, Ok(Object::default()));
            }
            "logging/setLevel" if !stateless => {
                self.set_log_level(&params);
                self.answer(&id, &method, Ok(Object::default()));
            }
            _ => return false,
        }
        true
    }

    fn set_log_level(&self, params: &Object) {
        let level = params.text("level").unwrap_or_default();
        self.subscriptions.lock().quiet = matches!(&*level, "critical" | "alert" | "emergency");
        for link in &self.links {
            let (link, params) = (link.clone(), params.clone());
            let tell = move |link: &super::link::Link| {
                if link.handshake().is_some_and(|it| !it.stateless && it.capabilities.has("logging")) {
                    _ = link.begin(false, "logging/setLevel", params);
                }
            };
            if link.is_starting() { _ = thread::spawn(move || tell(&link)) } else { tell(&link) }
        }
    }

    fn call(self: &Arc<Self>, id: Id, method: String, params: Object) {
        let target = Target::of(&method, &params);
        let state = params.text("requestState").unwrap_or_default();
        if let Some((server, parked)) = calls::split_prefixed(&state) {
            if !self.links.get(server).is_some_and(|link| link.resume(parked, &id, &method, &target.shown, &params)) {
                let reason = "This requestState belongs to another call, or to one that is over";
                self.client.send(&jsonrpc::failure(&id, jsonrpc::INVALID_PARAMS, reason));
            }
            return;
        }
        let known = self.names.lock().route(target.kind, &target.shown);
        if let Some(route) = known {
            // Sent from this thread, so that a server gets its calls in the order in which they came.
            return self.forward(id, &method, params, &target, route);
        }
        self.defer(id.clone(), move |gateway| {
            let found = gateway.find(target.kind, &target.shown);
            Box::new(move |gateway| match found {
                Ok(route) => gateway.forward(id, &method, params, &target, route),
                Err(error) => gateway.answer(&id, &method, Err(error)),
            })
        });
    }

    fn forward(&self, id: Id, method: &str, params: Object, target: &Target, route: Route) {
        let rename = |holder: Object| holder.with(target.key, &route.name);
        let params = if method == "completion/complete" { params.edit("ref", rename) } else { rename(params) };
        self.links[route.server].forward(id, method, &target.shown, params);
    }

    /// Looks a name up, in fresh lists if need be.
    pub(super) fn find(self: &Arc<Self>, kind: Kind, shown: &str) -> Result<Route, Object> {
        let is_uri = matches!(kind, Kind::Resources | Kind::Templates);
        let look_up = || self.names.lock().route(kind, shown);
        if let Some(route) = look_up() {
            return Ok(route);
        }
        let kinds = if is_uri { vec![Kind::Resources, Kind::Templates] } else { vec![kind] };
        kinds.iter().for_each(|&kind| self.fetch_all(kind));
        kinds.iter().for_each(|&kind| _ = self.list(kind));
        let guess = || self.names.lock().guess(shown).or_else(|| self.only_source_of(shown));
        look_up().or_else(|| is_uri.then(guess)?).ok_or_else(|| {
            let absent = self.links.iter().filter_map(|link| {
                link.failure()
                    .or_else(|| link.is_starting().then(|| format!("the server \"{}\" is starting", link.name)))
            });
            let absent: String = absent.map(|reason| format!("; {reason}")).collect();
            jsonrpc::error(
                jsonrpc::INVALID_PARAMS,
                &format!("No server lists {shown} among its {}{absent}", kind.capability()),
            )
        })
    }

    fn only_source_of(&self, uri: &str) -> Option<Route> {
        let mut sources = self.links.iter().filter(|link| link.capabilities().has("resources"));
        let only = sources.next().filter(|_| sources.next().is_none())?;
        Some(Route { server: only.index, name: uri.to_owned() })
    }

    pub(super) fn answer(&self, id: &Id, method: &str, outcome: Outcome) {
        self.client.send(&jsonrpc::answer(id, self.identity.outcome_of(method, outcome)));
    }

    fn answer_later(
        self: &Arc<Self>,
        id: Id,
        method: String,
        work: impl FnOnce(&Arc<Self>) -> Outcome + Send + 'static,
    ) {
        self.defer(id.clone(), move |gateway| {
            let outcome = work(gateway);
            Box::new(move |gateway| gateway.answer(&id, &method, outcome))
        });
    }

    /// Does what may have to wait on a thread of its own, and then its last step unless the request was cancelled.
    fn defer(self: &Arc<Self>, id: Id, prepare: impl FnOnce(&Arc<Self>) -> LastStep + Send + 'static) {
        self.deferred.lock().insert(id.clone());
        let gateway = self.clone();
        thread::spawn(move || {
            let last_step = prepare(&gateway);
            let mut deferred = gateway.deferred.lock();
            if deferred.remove(&id) {
                last_step(&gateway);
            }
            gateway.progress.notify_all();
        });
    }
}

type LastStep = Box<dyn FnOnce(&Gateway)>;

/// What a request is about.
struct Target {
    kind: Kind,
    key: &'static str,
    shown: String,
}

impl Target {
    fn of(method: &str, params: &Object) -> Self {
        let reference = params.object("ref");
        let (kind, key, holder) = match method {
            "tools/call" => (Kind::Tools, "name", params),
            "prompts/get" => (Kind::Prompts, "name", params),
            "resources/read" => (Kind::Resources, "uri", params),
            _ if reference.has("uri") => (Kind::Templates, "uri", &reference),
            _ => (Kind::Prompts, "name", &reference),
        };
        Self { kind, key, shown: holder.text(key).unwrap_or_default() }
    }
}
