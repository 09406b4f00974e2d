//! rmcp's end of the client's pipes, which it shares with the gateway.

use std::io;
use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use shadowshield_adapters::jsonrpc::{self, Object};
use tokio::sync::mpsc::UnboundedReceiver;

use super::client::Client;

pub struct Transport {
    pub messages: UnboundedReceiver<Object>,
    pub client: Arc<Client>,
}

impl rmcp::transport::Transport<RoleServer> for Transport {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let message = serde_json::to_string(&message).and_then(|json| serde_json::from_str(&json));
        std::future::ready(message.map(|message| self.client.send(&message)).map_err(io::Error::other))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let message = self.messages.recv().await?;
            match (serde_json::from_str(&message.to_string()), message.id("id")) {
                (Ok(message), _) => return Some(message),
                (Err(error), Some(id)) if message.has("method") => {
                    let reason = format!("The request cannot be read: {error}");
                    self.client.send(&jsonrpc::failure(id, jsonrpc::INVALID_REQUEST, &reason));
                }
                (Err(_), _) => {}
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
