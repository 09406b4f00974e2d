//! One server's life: started behind the engine, connected, heard to its end, and reported if that comes early.

use std::io::{self, BufRead};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;

use shadowshield_adapters::mcp::{Session, SessionOptions};
use shadowshield_engine::{Engine, Home};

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
        self.link.receive(&line, &mut |event| self.gateway.on_event(&self.link, event));
        Ok(())
    }

    fn take_unseen(&mut self, start: Vec<u8>, rest: &mut dyn BufRead) -> io::Result<()> {
        if !oversized::is_over_limit(&start) {
            return self.take_line(start);
        }
        self.link.pass_oversized(start, rest);
        Ok(())
    }
}

/// What one server is started with.
pub struct Start {
    pub server: Result<Server, String>,
    pub engine: Arc<Engine>,
    pub outbox: Receiver<String>,
    pub events: (Sender<Event>, Receiver<Event>),
}

impl Gateway {
    /// Returns when the server has ended.
    pub(super) fn run(self: &Arc<Self>, link: &Arc<Link>, start: Start) {
        match self.relay(link, start) {
            Ok(()) => self.mark_failed(link, "has stopped"),
            Err(error) => self.mark_failed(link, &format!("could not be started: {error:#}")),
        }
    }

    fn relay(self: &Arc<Self>, link: &Arc<Link>, start: Start) -> anyhow::Result<()> {
        let Start { server, engine, outbox, events: (notify, events) } = start;
        let (child, pipes) = connect(server.map_err(anyhow::Error::msg)?, &link.name, engine.home())?;
        let remote = child.is_none();
        let options =
            SessionOptions { server: link.name.clone(), without_expand_tool: true, remote, ..Default::default() };
        let session = Arc::new(Session::new(engine, options));
        let inbox = Box::new(Inbox { gateway: self.clone(), link: link.clone() });
        let (gateway, ending) = (self.clone(), link.clone());
        let relay = Relay::start(session.clone(), inbox, pipes, move |side| {
            if side == Closed::Server {
                gateway.mark_failed(&ending, "has stopped");
            }
            _ = notify.send(Event::Closed(side));
        })?;
        let sending = relay.clone();
        self.spawn(link, move |_, link| link.deliver(outbox, &sending));
        let handshake = self.spawn(link, move |gateway, link| {
            if let Err(refusal) = link.connect(remote) {
                gateway.mark_failed(link, &format!("did not connect: {}", refusal.text("message").unwrap_or_default()));
            }
        });
        self.spawn(link, move |gateway, link| {
            if handshake.recv_timeout(gateway.list_timeout) == Err(RecvTimeoutError::Timeout) {
                gateway
                    .report(&format!("the server \"{}\" has not answered yet, and is added once it does", link.name));
            }
        });
        supervise(child, &session, &relay, &events);
        Ok(())
    }

    /// Works on another thread. The channel closes when that is done.
    fn spawn(
        self: &Arc<Self>,
        link: &Arc<Link>,
        work: impl FnOnce(&Self, &Arc<Link>) + Send + 'static,
    ) -> Receiver<()> {
        let (gateway, link, (working, done)) = (self.clone(), link.clone(), mpsc::channel());
        thread::spawn(move || {
            work(&gateway, &link);
            drop(working);
        });
        done
    }

    fn mark_failed(&self, link: &Link, what: &str) {
        let was_asked_to_stop = link.is_closed();
        let Some(failure) = link.fail(what).filter(|_| !was_asked_to_stop) else { return };
        self.report(&failure);
        let offered = link.handshake().map(|handshake| &handshake.capabilities);
        for kind in [Kind::Tools, Kind::Prompts, Kind::Resources] {
            if offered.is_some_and(|capabilities| capabilities.has(kind.capability())) {
                self.announce_change(kind);
            }
        }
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
