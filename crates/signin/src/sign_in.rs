//! One server's sign-in, as a running proxy uses it.

use std::path::Path;
use std::sync::OnceLock;
use std::time::SystemTime;

use anyhow::{Context, ensure};
use parking_lot::Mutex;
use rmcp::transport::auth::WWWAuthenticateParams;
use serde::{Deserialize, Serialize};
use ureq::http::HeaderMap;
use url::Url;

use crate::grant::{Grant, Tokens};
use crate::store::{Locked, Place, Store};
use crate::web::{Web, block_on};

/// The latest secrets are hidden in errors: an answer may quote a token that has since been replaced.
const SECRETS_REMEMBERED: usize = 12;

/// What a server's `WWW-Authenticate` headers ask for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Challenge {
    pub(crate) resource_metadata: Option<String>,
    pub scopes: Vec<String>,
    /// The token is good, but not for this request.
    pub needs_more_scope: bool,
}

impl Challenge {
    pub fn read(headers: &HeaderMap, server: &Url) -> Self {
        let values: Vec<_> = headers.get_all("www-authenticate").iter().flat_map(|value| value.to_str()).collect();
        let params = WWWAuthenticateParams::parse(&values.join(", "), server);
        Self {
            needs_more_scope: params.is_insufficient_scope(),
            resource_metadata: params.resource_metadata_url.map(String::from),
            scopes: params.scope.iter().flat_map(|scope| scope.split_whitespace()).map(str::to_owned).collect(),
        }
    }
}

/// The sign-in for one URL. Its token must go to that URL's origin and nowhere else.
pub struct SignIn {
    pub(crate) url: Url,
    name: Option<String>,
    pub(crate) store: Store,
    /// Spares the keychain a visit for each request. It is held throughout a refresh.
    loaded: Mutex<Loaded>,
    secrets: Mutex<Vec<String>>,
    publishes_metadata: OnceLock<bool>,
}

#[derive(Default)]
struct Loaded {
    saved_at: Option<SystemTime>,
    grant: Option<Grant>,
}

impl Loaded {
    fn tokens(&self) -> Option<&Tokens> {
        self.grant.as_ref()?.tokens.as_ref()
    }

    fn token(&self) -> Option<String> {
        self.tokens().map(|tokens| tokens.access_token.clone())
    }
}

impl SignIn {
    /// Touches no file. `name` lets [`known_as`](crate::known_as) find the URL later.
    pub fn new(data_folder: &Path, url: &str, name: Option<&str>) -> anyhow::Result<Self> {
        let mut url = Url::parse(url.trim()).context("the server's URL is not valid")?;
        ensure!(matches!(url.scheme(), "http" | "https"), "the server's URL must start with https:// or http://");
        url.set_fragment(None);
        let mut key = url.clone();
        key.set_path(url.path().trim_end_matches('/'));
        Ok(Self {
            store: Store::new(data_folder, key.as_str()),
            url,
            name: name.map(str::to_owned),
            loaded: Mutex::default(),
            secrets: Mutex::default(),
            publishes_metadata: OnceLock::new(),
        })
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The URL, if it is only an origin and a path, which OAuth treats as public.
    pub fn public_url(&self) -> Option<&Url> {
        (self.url == self.resource()).then_some(&self.url)
    }

    pub(crate) fn resource(&self) -> Url {
        let mut resource = self.url.clone();
        resource.set_query(None);
        _ = (resource.set_username(""), resource.set_password(None));
        resource
    }

    /// Whether both URLs share one sign-in.
    pub fn is_same(&self, other: &Self) -> bool {
        self.store == other.store
    }

    /// Whether the server has asked for a sign-in since the last one.
    pub fn is_asking(&self) -> bool {
        self.store.read().challenge.is_some()
    }

    /// When the user last signed in.
    pub fn signed_in_at(&self) -> Option<SystemTime> {
        self.store.read().signed_in_at
    }

    fn saved_at(&self) -> Option<SystemTime> {
        self.store.read().saved_at
    }

    /// The access token, refreshed if it is about to expire. None if there is no sign-in.
    pub fn token(&self) -> anyhow::Result<Option<String>> {
        let mut loaded = self.loaded.lock();
        let is_due = |loaded: &Loaded| loaded.tokens().is_some_and(|tokens| tokens.is_due(SystemTime::now()));
        if loaded.saved_at != self.saved_at() || is_due(&loaded) {
            let mut locked = self.load(&mut loaded)?;
            if is_due(&loaded) {
                // The old token may still do. If not, `replace` tries again and says what is wrong.
                _ = self.refresh(&mut loaded, &mut locked);
            }
        }
        Ok(loaded.token())
    }

    /// A token in place of one that the server has turned away. None if only a new sign-in helps.
    pub fn replace(&self, rejected: Option<&str>) -> anyhow::Result<Option<String>> {
        if self.saved_at().is_none() {
            return Ok(None);
        }
        let mut loaded = self.loaded.lock();
        let mut locked = self.load(&mut loaded)?;
        // A refresh token may be good for one use, so whoever comes second takes what the first one got.
        if loaded.token().as_deref() == rejected {
            self.refresh(&mut loaded, &mut locked)?;
        }
        Ok(loaded.token().filter(|token| Some(&**token) != rejected))
    }

    /// Returns once no refresh is under way. Exiting in the middle of one would lose a rotated token.
    pub fn finish_refreshing(&self) {
        drop(self.loaded.lock());
    }

    fn load(&self, loaded: &mut Loaded) -> anyhow::Result<Locked<'_>> {
        let locked = self.store.lock()?;
        if loaded.saved_at != locked.record.saved_at {
            *loaded = Loaded { grant: locked.grant()?, saved_at: locked.record.saved_at };
            loaded.grant.iter().for_each(|grant| self.remember_secrets(grant));
        }
        Ok(locked)
    }

    fn refresh(&self, loaded: &mut Loaded, locked: &mut Locked) -> anyhow::Result<()> {
        let can_refresh = loaded.tokens().is_some_and(|tokens| tokens.refresh_token.is_some());
        let Some(grant) = loaded.grant.as_mut().filter(|_| can_refresh) else { return Ok(()) };
        grant.tokens = grant.refreshed()?;
        self.remember_secrets(grant);
        // If saving fails, this process at least goes on with the new tokens.
        locked.set_grant(grant, locked.record.place().unwrap_or(Place::Keychain))?;
        loaded.saved_at = locked.record.saved_at;
        Ok(())
    }

    fn remember_secrets(&self, grant: &Grant) {
        let mut secrets = self.secrets.lock();
        secrets.splice(..0, grant.secrets().cloned());
        secrets.truncate(SECRETS_REMEMBERED);
    }

    /// `text` without the tokens that this process has seen.
    pub fn redact(&self, text: &str) -> String {
        self.secrets.lock().iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[hidden]"))
    }

    /// Whether a server that turns requests away signs in with OAuth, rather than wanting a key.
    pub fn is_offered(&self, challenge: &Challenge) -> bool {
        if challenge.resource_metadata.is_some() || self.store.exists() {
            return true;
        }
        let web = Web::new(&self.resource());
        let discover = async { Ok(web.discover(&web.manager().await?, None).await?) };
        *self.publishes_metadata.get_or_init(|| block_on(discover).is_ok_and(|(_, is_published)| is_published))
    }

    /// Notes what the server asks for, so that the next sign-in asks for it too.
    pub fn note(&self, challenge: &Challenge) -> anyhow::Result<()> {
        let mut locked = self.lock_and_name()?;
        let noted = locked.record.challenge.get_or_insert_default();
        noted.resource_metadata = challenge.resource_metadata.clone().or(noted.resource_metadata.take());
        noted.needs_more_scope |= challenge.needs_more_scope;
        add_scopes(&mut noted.scopes, &challenge.scopes);
        locked.save()
    }

    pub(crate) fn lock_and_name(&self) -> anyhow::Result<Locked<'_>> {
        let mut locked = self.store.lock()?;
        locked.record.url = self.public_url().map(Url::to_string);
        if let Some(name) = self.name.as_ref().filter(|name| !locked.record.names.contains(name)) {
            locked.record.names.push(name.clone());
        }
        Ok(locked)
    }

    /// Deletes the sign-in, and asks its authorisation server to revoke it. Returns whether there was one.
    pub fn forget(&self) -> anyhow::Result<bool> {
        if !self.store.exists() {
            return Ok(false);
        }
        let locked = self.store.lock()?;
        let grant = locked.grant()?;
        let existed = locked.delete()?;
        grant.and_then(|grant| grant.revoke());
        Ok(existed)
    }
}

pub(crate) fn add_scopes(scopes: &mut Vec<String>, more: &[String]) {
    for scope in more {
        if !scopes.contains(scope) {
            scopes.push(scope.clone());
        }
    }
}
