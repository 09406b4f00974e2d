//! Signing in: discovery, a client id, the link for the browser, and the tokens for the code that comes back.

use std::time::{Duration, SystemTime};

use anyhow::{Context, anyhow, bail, ensure};
use rmcp::transport::auth::{AuthError, AuthorizationManager, AuthorizationMetadata, OAuthClientConfig};
use serde::{Deserialize, Serialize};
use ureq::http::{Request, StatusCode};
use url::Url;

use crate::callback::{Callback, Redirect};
use crate::grant::{Grant, Tokens};
use crate::sign_in::add_scopes;
use crate::web::{Web, block_on};
use crate::{Challenge, Place, SignIn};

const CLIENT_NAME: &str = "ShadowShield MCP";
const QUOTED_CHARS: usize = 300;

/// The user's choices. Those of the last sign-in hold where none is given.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    /// A client that the user has registered, or the URL of its metadata. Without one, ShadowShield registers itself.
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    /// In place of those that the server suggests.
    pub scopes: Vec<String>,
    pub callback_port: Option<u16>,
}

/// A sign-in that waits for the user. Nothing is stored until it succeeds.
pub struct Login<'a> {
    sign_in: &'a SignIn,
    manager: AuthorizationManager,
    callback: Callback,
    link: Url,
    /// Without tokens as yet.
    grant: Grant,
}

impl SignIn {
    /// Prepares a sign-in. None if the server answers without one, and offers none.
    pub fn begin(&self, options: &Options) -> anyhow::Result<Option<Login<'_>>> {
        let web = Web::new(&self.resource());
        web.check(&self.url)?;
        let origin = self.url.origin().ascii_serialization();
        let (status, fresh) = self.probe(&web).with_context(|| format!("{origin} could not be reached"))?;
        let (noted, earlier) = if self.store.exists() {
            let locked = self.store.lock()?;
            (locked.record.challenge.clone(), locked.grant().ok().flatten())
        } else {
            (None, None)
        };
        let is_turned_away = matches!(status.as_u16(), 401 | 403) || noted.is_some();
        let header = header_for(fresh, noted.unwrap_or_default(), options, earlier.as_ref());
        block_on(async {
            let mut manager = web.manager().await?;
            let (authority, is_published) = web.discover(&manager, Some(&header)).await.map_err(explain)?;
            if !is_published && !is_turned_away {
                // A server that wants a session, or a GET, turns the probe away for that.
                ensure!(status.as_u16() < 500, "{origin} answered HTTP {status}");
                return Ok(None);
            }
            web.check(&authority.authorization_endpoint.parse().context("the sign-in page's URL is not valid")?)?;
            manager.set_metadata(authority.clone());

            let options = options.or_those_of(earlier, &authority);
            let callback = Callback::open(options.callback_port).context("the callback's port cannot be opened")?;
            let scopes = manager.select_initial_scopes(&[]).await;
            let asked: Vec<_> = scopes.iter().map(String::as_str).collect();
            let client = match &options.client_id {
                Some(id) => {
                    let mut client = OAuthClientConfig::new(id, &callback.uri);
                    client.client_secret.clone_from(&options.client_secret);
                    manager.configure_client(client.clone()).map(|()| client).map_err(explain)?
                }
                None => manager.register_client(CLIENT_NAME, &callback.uri, &asked).await.map_err(explain)?,
            };
            let link: Url = manager.get_authorization_url(&asked).await.map_err(explain)?.parse()?;
            let resource = parameter(&link, "resource").context("the server names no resource")?;
            let (client_id, client_secret) = (client.client_id, client.client_secret);
            let grant = Grant { resource, authority, client_id, client_secret, options, scopes, tokens: None };
            Ok(Some(Login { sign_in: self, manager, callback, link, grant }))
        })
    }

    /// Asks without a token. A ping opens no session.
    fn probe(&self, web: &Web) -> anyhow::Result<(StatusCode, Challenge)> {
        let request = Request::post(self.url.as_str())
            .header("accept", "application/json, text/event-stream")
            .header("content-type", "application/json");
        let response = web.send(request.body(br#"{"jsonrpc":"2.0","id":0,"method":"ping"}"#.to_vec())?)?;
        Ok((response.status(), Challenge::read(response.headers(), &self.url)))
    }
}

/// The challenge that rmcp is to answer: where the metadata is, and every scope that is wanted.
fn header_for(fresh: Challenge, noted: Challenge, options: &Options, earlier: Option<&Grant>) -> String {
    let chosen = [Some(options), earlier.map(|grant| &grant.options)].into_iter().flatten();
    let mut scopes = chosen.map(|it| it.scopes.clone()).find(|scopes| !scopes.is_empty()).unwrap_or_default();
    if scopes.is_empty() {
        scopes = if noted.scopes.is_empty() { fresh.scopes } else { noted.scopes.clone() };
    }
    // A step up must not cost the scopes that other calls rely on.
    if noted.needs_more_scope {
        add_scopes(&mut scopes, &noted.scopes);
        add_scopes(&mut scopes, earlier.map_or(&[], |grant| &grant.scopes));
    }
    let metadata = fresh.resource_metadata.or(noted.resource_metadata);
    let metadata = metadata.map(|url| format!(", resource_metadata={url:?}")).unwrap_or_default();
    format!("Bearer scope={:?}{metadata}", scopes.join(" "))
}

impl Options {
    /// A client is registered with one authorisation server, and its secret goes to no other.
    fn or_those_of(&self, earlier: Option<Grant>, authority: &AuthorizationMetadata) -> Self {
        let Some(Grant { options: earlier, authority: registrar, .. }) = earlier else { return self.clone() };
        let is_same = registrar.issuer == authority.issuer && registrar.token_endpoint == authority.token_endpoint;
        let client = if self.client_id.is_none() && is_same { &earlier } else { self };
        Self {
            client_id: client.client_id.clone(),
            client_secret: client.client_secret.clone(),
            callback_port: self.callback_port.or(client.callback_port),
            scopes: if self.scopes.is_empty() { &earlier.scopes } else { &self.scopes }.clone(),
        }
    }
}

impl Login<'_> {
    /// The page on which the user signs in.
    pub fn link(&self) -> &str {
        self.link.as_str()
    }

    /// Takes the address that the browser ended on, for a browser that cannot reach this machine.
    pub fn paste(&self) -> impl Fn(&str) + Send + use<> {
        let sender = self.callback.sender.clone();
        move |address| {
            if let Some(query) = Url::parse(address.trim()).ok().as_ref().and_then(Url::query) {
                _ = sender.send(Redirect { query: query.into(), browser: None });
            }
        }
    }

    /// Waits for the browser to come back, and stores the tokens.
    pub fn finish(mut self, timeout: Duration) -> anyhow::Result<Place> {
        let redirect = self.callback.redirects.recv_timeout(timeout).ok();
        let redirect = redirect.with_context(|| format!("nobody finished the sign-in in {} s", timeout.as_secs()))?;
        let outcome = self.redeem(&redirect);
        redirect.show(&outcome);
        outcome
    }

    fn redeem(&mut self, redirect: &Redirect) -> anyhow::Result<Place> {
        let state = redirect.get("state").filter(|state| Some(state) == parameter(&self.link, "state").as_ref());
        let state = state.context("the browser came back with the wrong `state`, so from another sign-in than this")?;
        let issuer = redirect.get("iss");
        if let (Some(received), Some(expected)) = (&issuer, &self.grant.authority.issuer) {
            ensure!(received == expected, "{}", wrong_issuer(received, expected));
        }
        let Some(code) = redirect.get("code") else {
            let said: Vec<_> = ["error", "error_description"].into_iter().filter_map(|key| redirect.get(key)).collect();
            bail!("the sign-in was refused: {}", quote(&said.join(": ")));
        };
        // rmcp expects no issuer where the server published none.
        let issuer = issuer.filter(|_| self.grant.authority.issuer.is_some());
        let response = block_on(async {
            let exchanged = self.manager.exchange_code_for_token_with_issuer(&code, &state, issuer.as_deref()).await;
            exchanged.map_err(|error| {
                let secrets = self.grant.secrets().chain([&code]).filter(|secret| !secret.is_empty());
                anyhow!(secrets.fold(explain(error).to_string(), |text, secret| text.replace(secret, "[hidden]")))
            })
        })?;
        self.grant.tokens = Some(Tokens::from_response(&response)?);
        let mut locked = self.sign_in.lock_and_name()?;
        (locked.record.challenge, locked.record.signed_in_at) = (None, Some(SystemTime::now()));
        locked.set_grant(&self.grant, Place::Keychain)
    }
}

fn parameter(link: &Url, key: &str) -> Option<String> {
    link.query_pairs().filter(|(name, _)| name == key).last().map(|(_, value)| value.into())
}

fn wrong_issuer(received: &str, expected: &str) -> String {
    format!("the answer names the issuer {}, but should come from {}", quote(received), quote(expected))
}

/// A server's words, fit for a terminal.
fn quote(text: &str) -> String {
    text.chars().map(|it| if it.is_control() { ' ' } else { it }).take(QUOTED_CHARS).collect()
}

fn explain(error: AuthError) -> anyhow::Error {
    match error {
        AuthError::AuthorizationServerMismatch { expected_issuer, received_issuer } => {
            anyhow!(wrong_issuer(&received_issuer, &expected_issuer))
        }
        AuthError::RegistrationFailed(reason) => anyhow!(
            "the server does not let ShadowShield register itself ({}). Register a client with its provider, and give \
             --client-id; or give the server's entry a key in a header",
            quote(&reason)
        ),
        error => anyhow!(quote(&format!("{:#}", anyhow::Error::from(error)))),
    }
}
