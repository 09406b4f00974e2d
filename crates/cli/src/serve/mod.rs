//! `serve`: ShadowShield's own tools, and the gateway to the servers in downstream.json.
//!
//! Each line from the client is offered to the [`gateway`] first, which passes messages on as raw JSON, so that numbers
//! keep their digits and unknown fields survive. The rest goes to the rmcp [`handler`]: the handshake of either
//! protocol, the four [`tools`] and the [`prompts`].

mod client;
mod gateway;
mod handler;
mod paths;
mod project;
mod prompts;
mod tools;
mod transport;

use std::io;
use std::sync::Arc;
use std::{process, thread};

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use shadowshield_adapters::jsonrpc::{self, Object};
use shadowshield_engine::Engine;
use tokio::sync::mpsc::{self, UnboundedSender};

pub use gateway::Downstream;

use crate::child;
use crate::relay::oversized;
use client::Client;
use gateway::Front;

/// Serves on stdin and stdout until the client closes stdin.
pub fn run(engine: &Arc<Engine>, downstream: Downstream) -> anyhow::Result<()> {
    let client = Arc::new(Client::new(io::stdout()));
    let (to_handler, messages) = mpsc::unbounded_channel();
    let transport = transport::Transport { messages, client: client.clone() };
    let front = Arc::new(Front::new(downstream, engine.clone(), client.clone()));
    let handler = handler::Handler { engine: engine.clone(), front: front.clone() };
    let (reader, signalled, recorder) = (front.clone(), front.clone(), engine.clone());
    child::on_signal(move |signal| {
        signalled.stop(Some(signal));
        recorder.flush();
        process::exit(128 + signal);
    })?;
    thread::spawn(move || read_client(&client, &reader, &to_handler));

    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let served = runtime.block_on(async {
        match handler.serve(transport).await {
            Ok(running) => running.waiting().await.map(drop).map_err(anyhow::Error::from),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    });
    runtime.shutdown_background();
    front.stop(None);
    served
}

fn read_client(client: &Client, front: &Front, handler: &UnboundedSender<Object>) {
    let mut lines = io::stdin().lock();
    while let Some(line) = oversized::read_within_limit(&mut lines, |refusal| client.send(&refusal)) {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        let messages = Object::messages(line);
        if messages.is_empty() && !line.is_empty() {
            client.send(&jsonrpc::failure((), jsonrpc::PARSE_ERROR, "The line is not a JSON-RPC message"));
        } else if line.starts_with(b"[") {
            client.expect_batch(messages.iter().filter(|it| it.has("method")).filter_map(|it| it.id("id")).collect());
        }
        for message in messages {
            if message.text("method").as_deref() == Some("notifications/cancelled") {
                message.object("params").id("requestId").inspect(|id| _ = client.settle(id, None));
            }
            if !front.take(&message) {
                _ = handler.send(tools::with_json_as_text(message));
            }
        }
    }
}
