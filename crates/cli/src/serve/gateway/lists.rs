//! The servers' lists: fetched side by side whenever the client asks, and never held up for long by one of them.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};
use shadowshield_adapters::jsonrpc::{self, Object};

use super::Gateway;
use super::link::Link;
use super::names::Kind;

const MAX_PAGES: usize = 1000;

#[derive(Default)]
pub struct Lists {
    slots: Mutex<HashMap<(usize, Kind), Slot>>,
    fetched: Condvar,
}

/// One list of one server.
#[derive(Default)]
struct Slot {
    items: Vec<Object>,
    /// While a fetch is under way: when to stop waiting for it.
    due: Option<Instant>,
    /// The list changed after the fetch began.
    outdated: bool,
    /// The client was answered without waiting for the fetch.
    missed: bool,
    reported: bool,
}

impl Lists {
    pub fn outdate(&self, server: usize, kind: Kind) {
        self.slots.lock().entry((server, kind)).or_default().outdated = true;
    }
}

impl Gateway {
    /// The joined list. A server that is late contributes what it last listed, and the client hears when it catches up.
    pub(super) fn list(self: &Arc<Self>, kind: Kind) -> Vec<Object> {
        self.fetch_all(kind);
        let (mut lists, mut late) = (Vec::new(), Vec::new());
        let mut slots = self.lists.slots.lock();
        for link in &self.links {
            let key = (link.index, kind);
            if let Some(due) = slots[&key].due {
                self.lists.fetched.wait_while_until(&mut slots, |slots| slots[&key].due.is_some(), due);
            }
            let slot = slots.entry(key).or_default();
            slot.missed = slot.due.is_some();
            if slot.missed && !link.is_starting() && !std::mem::replace(&mut slot.reported, true) {
                late.push(link);
            }
            lists.push((&*link.name, if link.failure().is_some() { Vec::new() } else { slot.items.clone() }));
        }
        drop(slots);
        for link in late {
            self.report(&format!("the server \"{}\" is slow to answer {}", link.name, kind.method()));
        }
        self.names.lock().merge(kind, lists)
    }

    pub(super) fn fetch_all(self: &Arc<Self>, kind: Kind) {
        let mut slots = self.lists.slots.lock();
        for link in &self.links {
            let slot = slots.entry((link.index, kind)).or_default();
            if slot.due.is_none() {
                slot.due = Some(if link.is_starting() { self.started } else { Instant::now() } + self.list_timeout);
                let (gateway, link) = (self.clone(), link.clone());
                thread::spawn(move || gateway.refresh(&link, kind));
            }
        }
    }

    fn refresh(&self, link: &Link, kind: Kind) {
        let is_offered = link.handshake().is_some_and(|handshake| handshake.capabilities.has(kind.capability()));
        loop {
            self.lists.slots.lock().entry((link.index, kind)).or_default().outdated = false;
            let mut fetched = if is_offered { self.fetch(link, kind) } else { None };
            if let Some(tools) = fetched.as_mut().filter(|_| kind == Kind::Tools) {
                self.add_late_instructions(link, tools);
            }
            let mut slots = self.lists.slots.lock();
            let slot = slots.entry((link.index, kind)).or_default();
            let is_new = fetched.as_ref().is_some_and(|items| !same(items, &slot.items));
            slot.items = fetched.unwrap_or_else(|| std::mem::take(&mut slot.items));
            if slot.outdated && !slot.missed {
                continue;
            }
            let is_news = std::mem::take(&mut slot.missed) && (is_new || slot.outdated);
            slot.due = None;
            drop(slots);
            self.lists.fetched.notify_all();
            if is_news {
                self.announce_change(kind);
            }
            return;
        }
    }

    fn fetch(&self, link: &Link, kind: Kind) -> Option<Vec<Object>> {
        let (mut items, mut cursor) = (Vec::new(), None::<String>);
        for _ in 0..MAX_PAGES {
            let params = cursor.iter().fold(Object::default(), |params, cursor| params.with("cursor", cursor));
            let page = link.ask(kind.method(), params).inspect_err(|error| {
                if error.get("code") != Some(jsonrpc::METHOD_NOT_FOUND) && link.failure().is_none() {
                    let reason = error.text("message").unwrap_or_default();
                    self.report(&format!("the server \"{}\" failed {}: {reason}", link.name, kind.method()));
                }
            });
            let page = page.ok()?;
            let next = page.text("nextCursor");
            items.extend(page.get::<Vec<Object>>(kind.list()).unwrap_or_default());
            if next.is_none() || next == cursor {
                break;
            }
            cursor = next;
        }
        // A server that pages in a circle repeats itself, and clients refuse a list with a name in it twice.
        let mut seen = std::collections::HashSet::new();
        items.retain(|item| seen.insert(item.text(kind.key())));
        Some(items)
    }
}

fn same(a: &[Object], b: &[Object]) -> bool {
    a.iter().map(Object::to_string).eq(b.iter().map(Object::to_string))
}
