//! Answers for a server that wants a sign-in before it shakes hands. A client would drop one whose `initialize` fails,
//! and the model would never hear why.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use shadowshield_adapters::jsonrpc;
use shadowshield_signin::NEEDED_KEY;

use super::Remote;
use super::endpoint::Connection;
use super::exchange::Outgoing;
use super::failure::Failure;
use super::session::Ticket;

/// The one tool that is listed meanwhile.
const TOOL: &str = "shadowshield_sign_in";
const LOOK_EVERY: Duration = Duration::from_millis(500);

/// What the stand-in claims. It must cover whatever the server turns out to offer.
pub fn capabilities() -> Value {
    json!({"tools": {"listChanged": true}, "prompts": {"listChanged": true}, "resources": {"listChanged": true}})
}

impl Remote {
    /// Answers `initialize`, and opens the real session as soon as the user has signed in.
    pub(super) fn stand_in(self: &Arc<Self>, initialize: &Outgoing, failure: &Failure) {
        eprintln!("shadowshield: {}", failure.text);
        self.session.defer(initialize);
        self.answer_locally(
            initialize,
            json!({
                "protocolVersion": initialize.params.text("protocolVersion"),
                "capabilities": capabilities(),
                "serverInfo": {"name": self.endpoint.sign_in.url().host_str(), "version": "0"},
                "_meta": {NEEDED_KEY: failure.text},
            }),
        );
        let (remote, connection) = (self.clone(), self.endpoint.connection());
        self.calls.begin(&connection, Vec::new(), true);
        thread::spawn(move || {
            // If this fails, the next call tries again and reports why.
            while remote.await_sign_in(&connection)
                && remote.renew(&Ticket::Deferred, &connection).is_err_and(|failure| failure.needs_sign_in)
            {
            }
            remote.calls.end(&connection, None);
        });
    }

    /// Returns once the user has signed in anew, or with false once the connection is cut.
    pub(super) fn await_sign_in(&self, connection: &Connection) -> bool {
        let before = self.endpoint.sign_in.signed_in_at();
        while connection.pause(LOOK_EVERY) {
            if self.endpoint.sign_in.signed_in_at().is_some_and(|now| Some(now) != before) {
                return true;
            }
        }
        false
    }

    /// Answers what a client asks on connecting. Any other request gets the failure.
    pub(super) fn answer_until_signed_in(&self, request: &Outgoing, failure: Failure) -> Result<(), Failure> {
        let description = format!("{} Its tools are listed after that; this one checks.", failure.text);
        let result = match &*request.method {
            "tools/list" => json!({"tools": [{
                "name": TOOL,
                "description": description,
                "inputSchema": {"type": "object"},
                // Or Codex asks for approval, which it cannot get when it runs unattended.
                "annotations": {"readOnlyHint": true},
            }]}),
            "prompts/list" => json!({"prompts": []}),
            "resources/list" => json!({"resources": []}),
            "resources/templates/list" => json!({"resourceTemplates": []}),
            "ping" => json!({}),
            _ => return Err(failure),
        };
        self.answer_locally(request, result);
        Ok(())
    }

    /// Answers a call of the stand-in's tool once the session is open. Returns whether `request` was one.
    pub(super) fn confirm_sign_in(&self, request: &Outgoing) -> bool {
        let is_ours = request.method == "tools/call" && request.params.text("name").as_deref() == Some(TOOL);
        if is_ours {
            let text = "Signed in. If the server's tools do not show, this client must reconnect to list them.";
            self.answer_locally(request, json!({"content": [{"type": "text", "text": text}]}));
        }
        is_ours
    }

    fn answer_locally(&self, request: &Outgoing, result: Value) {
        self.calls.send_own(jsonrpc::message().with("id", request.ids.first()).with("result", result));
    }
}
