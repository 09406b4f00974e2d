//! One server's life: started behind the engine, greeted, heard to its end, and reported if that comes early.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use shadowshield_adapters::mcp::{Session, SessionOptions};
use shadowshield_engine::{Engine, Home};

use super::Gateway;
use super::config::Server;
use super::link::Link;
use super::names::Kind;
use crate::relay::{Pipes, Relay};
use crate::supervise::{Event, supervise};
use crate::{child, http};

/// How long an ended server's last lines may take to reach the client.
const LAST_LINES: Duration = Duration::from_secs(1);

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
            Ok(()) => self.give_up(link, "has stopped"),
            Err(error) => self.give_up(link, &format!("could not be started: {error:#}")),
        }
    }

    fn relay(self: &Arc<Self>, link: &Arc<Link>, start: Start) -> anyhow::Result<()> {
        let Start { server, engine, outbox, events: (notify, events) } = start;
        let (child, pipes) = connect(server.map_err(anyhow::Error::msg)?, &link.name, engine.home())?;
        let remote = child.is_none();
        let options =
            SessionOptions { server: link.name.clone(), without_expand_tool: true, remote, ..Default::default() };
        let session = Arc::new(Session::new(engine, options));
        let ((requests, to_relay), (from_relay, answers)) = (io::pipe()?, io::pipe()?);
        let near_end = Pipes { reader: Box::new(requests), writer: Box::new(answers) };
        let relay = Relay::start(session.clone(), near_end, pipes, move |side| _ = notify.send(Event::Closed(side)))?;

        self.beside(link, move |_, link| link.deliver(outbox, to_relay));
        let reading = self.beside(link, move |gateway, link| {
            link.read(from_relay, |notice| gateway.notice(link, notice));
            gateway.give_up(link, "has stopped");
        });
        let greeting = self.beside(link, move |gateway, link| {
            if let Err(refusal) = link.greet(remote) {
                gateway.give_up(link, &format!("did not connect: {}", refusal.text("message").unwrap_or_default()));
            }
        });
        self.beside(link, move |gateway, link| {
            if greeting.recv_timeout(gateway.patience) == Err(RecvTimeoutError::Timeout) {
                gateway
                    .report(&format!("the server \"{}\" has not answered yet, and is added once it does", link.name));
            }
        });
        supervise(child, &session, &relay, &events);
        _ = reading.recv_timeout(LAST_LINES);
        Ok(())
    }

    /// Works on another thread. The channel closes when that is done.
    fn beside(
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

    fn give_up(&self, link: &Link, what: &str) {
        let was_asked_to_stop = link.is_closed();
        let Some(failure) = link.fail(what).filter(|_| !was_asked_to_stop) else { return };
        self.report(&failure);
        let offered = link.greeting().map(|greeting| &greeting.capabilities);
        for kind in [Kind::Tools, Kind::Prompts, Kind::Resources] {
            if offered.is_some_and(|capabilities| capabilities.has(kind.capability())) {
                self.announce_change(kind);
            }
        }
    }
}

fn connect(server: Server, name: &str, home: &Home) -> anyhow::Result<(Option<child::Server>, Pipes)> {
    match server {
        Server::Remote(address) => {
            http::connect(&address, Some(name), home).map(|(writer, reader)| (None, Pipes { reader, writer }))
        }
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
