//! One server's life: started behind the engine, connected, heard to its end, and reported if that comes early.

use std::io::{self, BufRead};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Instant;

use shadowshield_adapters::mcp::{Session, SessionOptions};
use shadowshield_engine::Home;

use super::Gateway;
use super::config::Server;
use super::link::Link;
use super::names::Kind;
use crate::relay::{Closed, Pipes, Recipient, Relay, oversized};
use crate::supervise::{Event, supervise};
use crate::{child, http};

/// Hands what the server's session delivers to its link.
struct Inbox {
    gateway: Arc<Gateway>,
    link: Arc<Link>,
}

impl Recipient for Inbox {
    fn take_line(&mut self, line: Vec<u8>) -> io::Result<()> {
        self.link.receive(&line, &self.gateway);
        Ok(())
    }

    fn take_unseen(&mut self, start: Vec<u8>, rest: &mut dyn BufRead) -> io::Result<()> {
        if !oversized::is_over_limit(&start) {
            return self.take_line(start);
        }
        self.link.pass_oversized(start, rest, &self.gateway);
        Ok(())
    }
}

impl Gateway {
    /// Runs a server on a thread of its own, and counts it as running until it has ended.
    pub(super) fn start_server(
        self: &Arc<Self>,
        link: &Arc<Link>,
        server: Result<Server, String>,
        outbox: Receiver<String>,
    ) {
        let (notify, events) = mpsc::channel();
        self.running.lock().insert(link.index, notify.clone());
        self.spawn(link, move |gateway, link| {
            match gateway.relay(link, server, outbox, (notify, events)) {
                Ok(()) => gateway.mark_failed(link, "has stopped"),
                Err(error) => gateway.mark_failed(link, &format!("could not be started: {error:#}")),
            }
            gateway.running.lock().remove(&link.index);
            gateway.ended.notify_all();
        });
    }

    /// Returns when the server has ended.
    fn relay(
        self: &Arc<Self>,
        link: &Arc<Link>,
        server: Result<Server, String>,
        outbox: Receiver<String>,
        (notify, events): (Sender<Event>, Receiver<Event>),
    ) -> anyhow::Result<()> {
        let (child, pipes) = connect(server.map_err(anyhow::Error::msg)?, &link.name, self.engine.home())?;
        let remote = child.is_none();
        let options =
            SessionOptions { server: link.name.clone(), without_expand_tool: true, remote, ..Default::default() };
        let session = Session::new(self.engine.clone(), options);
        let inbox = Box::new(Inbox { gateway: self.clone(), link: link.clone() });
        let (gateway, ending) = (self.clone(), link.clone());
        let relay = Relay::start(session, inbox, pipes, move |side| {
            if side == Closed::Server {
                gateway.mark_failed(&ending, "has stopped");
            }
            _ = notify.send(Event::Closed(side));
        })?;
        let sending = relay.clone();
        self.spawn(link, move |_, link| link.deliver(outbox, &sending));
        self.spawn(link, move |gateway, link| {
            if let Err(refusal) = link.connect(remote) {
                gateway.mark_failed(link, &format!("did not connect: {}", refusal.text("message").unwrap_or_default()));
            }
        });
        self.spawn(link, move |gateway, link| {
            if !link.has_started_by(Instant::now() + gateway.list_timeout) {
                gateway
                    .report(&format!("the server \"{}\" has not answered yet, and is added once it does", link.name));
            }
        });
        supervise(child, &relay, &events);
        Ok(())
    }

    fn spawn(self: &Arc<Self>, link: &Arc<Link>, work: impl FnOnce(&Arc<Self>, &Arc<Link>) + Send + 'static) {
        let (gateway, link) = (self.clone(), link.clone());
        thread::spawn(move || work(&gateway, &link));
    }

    fn mark_failed(&self, link: &Link, what: &str) {
        let was_asked_to_stop = link.is_closed();
        let Some(failure) = link.fail(what).filter(|_| !was_asked_to_stop) else { return };
        self.report(&failure);
        let (offered, kinds) = (link.capabilities(), [Kind::Tools, Kind::Prompts, Kind::Resources]);
        kinds.into_iter().filter(|kind| offered.has(kind.capability())).for_each(|kind| self.announce_change(kind));
    }
}

fn connect(server: Server, name: &str, home: &Home) -> anyhow::Result<(Option<child::Server>, Pipes)> {
    match server {
        Server::Remote(address) => http::connect(&address, Some(name), home).map(|pipes| (None, pipes)),
        Server::Local { command, args, env, cwd } => {
            let mut command = child::command(command);
            command.args(args).envs(env);
            if let Some(cwd) = cwd {
                anyhow::ensure!(cwd.is_dir(), "its \"cwd\", {}, is not a folder", cwd.display());
                command.current_dir(cwd);
            }
            child::Server::start(command).map(|(child, pipes)| (Some(child), pipes))
        }
    }
}
