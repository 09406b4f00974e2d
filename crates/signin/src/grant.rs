//! What an authorisation server has granted, with all that is needed to refresh and to revoke it.

use std::time::{Duration, SystemTime};

use anyhow::anyhow;
use rmcp::transport::auth::{
    AuthError, AuthorizationMetadata, CredentialStore, InMemoryCredentialStore, OAuthClientConfig, OAuthTokenResponse,
    StoredCredentials,
};
use serde::{Deserialize, Serialize};
use ureq::http::Request;
use url::form_urlencoded;

use crate::Options;
use crate::web::{Web, block_on};

/// A token is refreshed this long before it expires, or at half of a shorter life.
const MARGIN: Duration = Duration::from_secs(60);

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    /// As the server spells it.
    pub resource: String,
    pub authority: AuthorizationMetadata,
    pub client_id: String,
    pub client_secret: Option<String>,
    /// What the user chose, which holds for the next sign-in too.
    pub options: Options,
    pub scopes: Vec<String>,
    /// None once the authorisation server has refused to refresh them.
    pub tokens: Option<Tokens>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Tokens {
    pub access_token: String,
    pub refresh_token: Option<String>,
    /// In seconds.
    expires_in: Option<u64>,
    #[serde(default = "SystemTime::now")]
    received_at: SystemTime,
}

impl Tokens {
    pub fn from_response(response: &OAuthTokenResponse) -> anyhow::Result<Self> {
        Ok(serde_json::from_value(serde_json::to_value(response)?)?)
    }

    pub fn is_due(&self, now: SystemTime) -> bool {
        let Some(life) = self.expires_in.filter(|&seconds| seconds > 0).map(Duration::from_secs) else { return false };
        let age = now.duration_since(self.received_at).unwrap_or_default();
        self.refresh_token.is_some() && age >= life - MARGIN.min(life / 2)
    }
}

impl Grant {
    /// New tokens, or none if the authorisation server has ended the grant. An error may pass.
    pub fn refreshed(&self) -> anyhow::Result<Option<Tokens>> {
        let Some(tokens) = &self.tokens else { return Ok(None) };
        let response = serde_json::from_value(serde_json::json!({
            "token_type": "bearer", "access_token": tokens.access_token, "refresh_token": tokens.refresh_token,
        }))?;
        let credentials = StoredCredentials::new(self.client_id.clone(), Some(response), self.scopes.clone(), None);
        block_on(async {
            let store = InMemoryCredentialStore::new();
            store.save(credentials.with_issuer(Some(self.authority.token_endpoint.clone()))).await?;
            let mut manager = Web::for_resource(&self.resource)?.manager().await?;
            manager.set_credential_store(store);
            manager.set_metadata(self.authority.clone());
            let mut client = OAuthClientConfig::new(&self.client_id, &self.resource);
            client.client_secret.clone_from(&self.client_secret);
            manager.configure_client(client)?;
            match manager.refresh_token().await {
                Ok(response) => Tokens::from_response(&response).map(Some),
                Err(AuthError::TokenRefreshRejected(_)) => Ok(None),
                Err(AuthError::TokenRefreshFailed(reason)) if reason.contains("invalid_client") => Ok(None),
                Err(error) => Err(anyhow!(self.redact(&error.to_string()))),
            }
        })
    }

    /// Asks the authorisation server to end the grant, if it offers that. The tokens are deleted whatever it says.
    pub fn revoke(&self) -> Option<()> {
        let endpoint = self.authority.additional_fields.get("revocation_endpoint")?.as_str()?;
        let tokens = self.tokens.as_ref()?;
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.append_pair("token", tokens.refresh_token.as_ref().unwrap_or(&tokens.access_token));
        form.append_pair("client_id", &self.client_id);
        form.extend_pairs(self.client_secret.iter().map(|secret| ("client_secret", secret)));
        let request = Request::post(endpoint).header("content-type", "application/x-www-form-urlencoded");
        Web::new(&self.resource.parse().ok()?).send(request.body(form.finish().into()).ok()?).ok().map(drop)
    }

    pub fn secrets(&self) -> impl Iterator<Item = &String> {
        let tokens = self.tokens.iter().flat_map(|it| std::iter::once(&it.access_token).chain(&it.refresh_token));
        tokens.chain(&self.client_secret).filter(|secret| !secret.is_empty())
    }

    fn redact(&self, text: &str) -> String {
        self.secrets().fold(text.to_owned(), |text, secret| text.replace(secret, "[hidden]"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_due_shortly_before_it_expires_if_it_can_be_refreshed() {
        let is_due = |expires_in, refresh_token: Option<&str>, age| {
            let (access_token, refresh_token) = ("a".into(), refresh_token.map(Into::into));
            let tokens = Tokens { access_token, refresh_token, expires_in, received_at: SystemTime::UNIX_EPOCH };
            tokens.is_due(SystemTime::UNIX_EPOCH + Duration::from_secs(age))
        };
        assert!(!is_due(Some(3600), Some("r"), 3539) && is_due(Some(3600), Some("r"), 3540));
        assert!(!is_due(Some(10), Some("r"), 4) && is_due(Some(10), Some("r"), 5));
        assert!(!is_due(Some(10), None, 99) && !is_due(None, Some("r"), 99));
    }
}
