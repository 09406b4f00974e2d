//! Requests that carry the stored sign-in, and the error that says how to get one.

use shadowshield_engine::expand_command;
use shadowshield_install::shell_word;
use shadowshield_signin::Challenge;
use ureq::Body;
use ureq::http::Response;

use super::endpoint::{Connection, Endpoint, Request};
use super::failure::Failure;

impl Endpoint {
    /// Sends a request, and once more with a new token if the server turns it away unread. Only success is `Ok`.
    pub fn send(&self, connection: &Connection, request: &Request) -> Result<Response<Body>, Failure> {
        if self.has_own_credentials() {
            return self.accept(self.send_with(connection, request, None)?);
        }
        // A keychain may be locked for now, so the client stays connected as it does for a missing sign-in.
        let mut token = self
            .sign_in
            .token()
            .map_err(|error| self.sign_in_needed(&format!("has a sign-in that cannot be used: {error:#}")))?;
        let mut response = self.send_with(connection, request, token.as_deref())?;
        if response.status() == 401 {
            let replacement = self.sign_in.replace(token.as_deref()).map_err(|error| {
                let advice = format!("Try again; if it lasts, the user can run {}", self.login_command());
                self.failure(&format!("has a sign-in that could not be refreshed: {error:#}. {advice}"))
            })?;
            if replacement.is_some() {
                token = replacement;
                response = self.send_with(connection, request, token.as_deref())?;
            }
        }
        if !matches!(response.status().as_u16(), 401 | 403) {
            return self.accept(response);
        }
        let challenge = Challenge::read(response.headers(), self.sign_in.url());
        if (response.status() == 401 || challenge.needs_more_scope) && self.sign_in.is_offered(&challenge) {
            return Err(self.ask_for_sign_in(&challenge, token.is_some()));
        }
        self.accept(response)
    }

    fn ask_for_sign_in(&self, challenge: &Challenge, had_token: bool) -> Failure {
        let noted = self.home.ensure().map_err(anyhow::Error::from).and_then(|()| self.sign_in.note(challenge));
        if let Err(error) = noted {
            eprintln!("shadowshield: {error:#}");
        }
        let need = if challenge.needs_more_scope && had_token {
            format!("needs more permissions for this ({})", challenge.scopes.join(" "))
        } else if self.sign_in.signed_in_at().is_some() {
            "needs a new sign-in, since the last one has expired or was revoked".into()
        } else {
            "needs a sign-in".into()
        };
        self.sign_in_needed(&need)
    }

    fn sign_in_needed(&self, reason: &str) -> Failure {
        let mut failure = self.failure(reason);
        failure.text += &format!(". Ask the user to run {} in a terminal, then try again.", self.login_command());
        Failure { needs_sign_in: true, ..failure }
    }

    pub fn login_command(&self) -> String {
        let program = expand_command().trim_end_matches(" expand");
        match (self.sign_in.name().filter(|name| !name.starts_with('-')), self.sign_in.public_url()) {
            (Some(name), _) => format!("`{program} login {}`", shell_word(name)),
            (None, Some(url)) => format!("`{program} login --url {}`", shell_word(url.as_str())),
            (None, None) => format!("`{program} login --url URL` with the server's whole URL"),
        }
    }
}
