//! What the client hears unasked: changed lists, updated resources, log messages and the gateway's own reports.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::json;
use shadowshield_adapters::jsonrpc::{self, Id, Object, Outcome};

use super::Gateway;
use super::link::Link;
use super::names::{Kind, Route};

const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";

#[derive(Default)]
pub struct Subscriptions {
    /// A stateless client's `subscriptions/listen` requests, with their filters.
    listeners: HashMap<Id, Object>,
    watches: Vec<Watch>,
    /// The client asked for nothing below errors.
    pub quiet: bool,
}

struct Watch {
    /// None in a session.
    listener: Option<Id>,
    shown: String,
    route: Route,
    /// The request that stays open at a stateless server.
    request: Option<u64>,
}

impl Gateway {
    /// Takes a server's notification that is about no call.
    pub(super) fn on_notification(&self, link: &Link, method: &str, message: &Object) {
        let changed: Vec<_> = Kind::ALL.into_iter().filter(|kind| kind.change() == method).collect();
        changed.iter().for_each(|&kind| self.lists.outdate(link.index, kind));
        match changed.first() {
            Some(&kind) => self.announce_change(kind),
            None if method == "notifications/resources/updated" => self.updated(link, message),
            // A stateless client must be sent only what it asked for, which a session's server cannot know.
            None if self.identity.stateless && !link.is_stateless() => {}
            None if method.starts_with("notifications/subscriptions/") => {}
            None => self.client.send(message),
        }
    }

    /// Gives the links in a call's result the URIs under which the client can follow them.
    pub(super) fn name_links(&self, link: &Link, result: Object) -> Object {
        let has_links = result.raw("content").is_some_and(|content| content.get().contains("\"resource_link\""));
        let Some(blocks) = has_links.then(|| result.get::<Vec<Object>>("content")).flatten() else { return result };
        let mut names = self.names.lock();
        let named = blocks.into_iter().map(|block| match block.text("uri") {
            Some(uri) => block.with("uri", names.link(uri, link.index, &link.name)),
            None => block,
        });
        result.with("content", named.collect::<Vec<_>>())
    }

    /// Tells the user, on stderr and in the client's log.
    pub(super) fn report(&self, trouble: &str) {
        eprintln!("shadowshield: {trouble}");
        if !self.identity.stateless && !self.subscriptions.lock().quiet {
            let params = json!({"level": "error", "logger": "shadowshield", "data": trouble});
            self.client.send(&jsonrpc::call("notifications/message", params));
        }
    }

    pub(super) fn announce_change(&self, kind: Kind) {
        if !self.identity.stateless {
            return self.notify(None, &kind.change(), Object::default());
        }
        let wish = format!("{}ListChanged", kind.capability());
        for (id, filter) in &self.subscriptions.lock().listeners {
            if filter.get(&wish) == Some(true) {
                self.notify(Some(id), &kind.change(), Object::default());
            }
        }
    }

    fn notify(&self, listener: Option<&Id>, method: &str, params: Object) {
        let tagged =
            listener.iter().fold(params, |params, id| params.edit("_meta", |meta| meta.with(SUBSCRIPTION_KEY, id)));
        self.client.send(&jsonrpc::call(method, tagged));
    }

    fn updated(&self, link: &Link, notification: &Object) {
        let params = notification.object("params");
        let (uri, request) = (params.text("uri").unwrap_or_default(), params.object("_meta").get(SUBSCRIPTION_KEY));
        for watch in &self.subscriptions.lock().watches {
            // An update may name a part of the resource that was subscribed to.
            let part = uri
                .strip_prefix(&watch.route.name)
                .filter(|part| part.is_empty() || part.starts_with(['/', '#', '?']) || watch.route.name.ends_with('/'));
            if let Some(part) = part.filter(|_| watch.route.server == link.index && watch.request == request) {
                let params = params.clone().without("_meta").with("uri", format!("{}{part}", watch.shown));
                self.notify(watch.listener.as_ref(), "notifications/resources/updated", params);
            }
        }
    }

    /// Opens a stateless client's subscription. The request is never answered.
    pub(super) fn listen(self: &Arc<Self>, id: Id, params: &Object) {
        let wished = params.object("notifications");
        let known = ["toolsListChanged", "promptsListChanged", "resourcesListChanged", "resourceSubscriptions"];
        let agreed = wished.only(&known);
        let acknowledgement = Object::default().with("notifications", &agreed);
        self.notify(Some(&id), "notifications/subscriptions/acknowledged", acknowledgement);
        self.subscriptions.lock().listeners.insert(id.clone(), agreed);
        for uri in wished.get::<Vec<String>>("resourceSubscriptions").unwrap_or_default() {
            let (gateway, id) = (self.clone(), id.clone());
            std::thread::spawn(move || gateway.watch(Some(id), &uri));
        }
    }

    pub(super) fn watch(self: &Arc<Self>, listener: Option<Id>, shown: &str) -> Outcome {
        let route = self.find(Kind::Resources, shown)?;
        let link = &self.links[route.server];
        let filter = json!({"resourceSubscriptions": [route.name]});
        let params = Object::default().with("uri", &route.name);
        let request = link.is_stateless().then(|| link.listen(filter)).transpose()?;
        {
            let watches = &mut self.subscriptions.lock().watches;
            watches.retain(|watch| watch.listener != listener || watch.shown != shown);
            watches.push(Watch { listener, shown: shown.to_owned(), route, request });
        }
        if request.is_some() { Ok(Object::default()) } else { link.ask("resources/subscribe", params) }
    }

    /// Ends a stateless client's subscription, or in a session the one to `shown`.
    pub(super) fn unwatch(&self, listener: Option<&Id>, shown: Option<&str>) {
        let mut subscriptions = self.subscriptions.lock();
        listener.and_then(|id| subscriptions.listeners.remove(id));
        let is_meant =
            |watch: &mut Watch| watch.listener.as_ref() == listener && shown.is_none_or(|it| it == watch.shown);
        let ended: Vec<_> = subscriptions.watches.extract_if(.., is_meant).collect();
        drop(subscriptions);
        for Watch { route, request, .. } in ended {
            let link = &self.links[route.server];
            if let Some(request) = request {
                link.stop_listening(request);
            } else if !self.subscriptions.lock().watches.iter().any(|watch| watch.route == route) {
                _ = link.begin(false, "resources/unsubscribe", Object::default().with("uri", route.name));
            }
        }
    }
}
