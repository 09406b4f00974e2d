//! The requests of a sign-in: ureq carries them for rmcp, to addresses that may be trusted with a secret.

use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationMetadata, OAuthAddressPolicy, OAuthHttpClient, OAuthHttpClientFuture,
    OAuthHttpRequest,
};
use ureq::config::ConfigBuilder;
use ureq::http::{Method, Request, Response};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use url::{Host, Url, form_urlencoded};

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_BODY_BYTES: u64 = 1 << 20;

/// How `url` is reached: with the system's certificates and the user's proxy, and without following redirects.
pub fn agent_config(url: &Url) -> ConfigBuilder<AgentScope> {
    ureq::Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback(url)))
        .user_agent(concat!("shadowshield-mcp/", env!("CARGO_PKG_VERSION")))
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// Runs rmcp's futures, whose requests block.
pub fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Builder::new_current_thread().build()?.block_on(work)
}

#[derive(Clone)]
pub struct Web {
    /// The MCP server.
    server: Url,
    /// The `resource` that token requests must name. rmcp would add a slash to one that has no path.
    resource: Option<String>,
}

impl Web {
    pub fn new(server: &Url) -> Self {
        Self { server: server.clone(), resource: None }
    }

    pub fn for_resource(resource: &str) -> anyhow::Result<Self> {
        Ok(Self { server: resource.parse()?, resource: Some(resource.into()) })
    }

    pub async fn manager(&self) -> anyhow::Result<AuthorizationManager> {
        Ok(AuthorizationManager::new_with_oauth_http_client(self.server.clone(), Arc::new(self.clone())).await?)
    }

    /// Finds the authorisation server, and says whether the server published it or it is only the usual guess.
    pub async fn discover(
        &self,
        manager: &AuthorizationManager,
        challenge: Option<&str>,
    ) -> Result<(AuthorizationMetadata, bool), AuthError> {
        match manager.resolve_metadata_from_challenge(challenge).await {
            Ok(found) => Ok((found.metadata, found.source.is_discovered())),
            Err(error) => self.own_metadata(&error).map(|metadata| (metadata, true)).ok_or(error),
        }
    }

    /// A server of 2025-03-26 is its own authorisation server, and may give its issuer a path that rmcp does not expect.
    /// Within one origin there is nobody else to mistake it for.
    fn own_metadata(&self, error: &AuthError) -> Option<AuthorizationMetadata> {
        let is_own = |issuer: &str| Url::parse(issuer).is_ok_and(|issuer| issuer.origin() == self.server.origin());
        if !matches!(error, AuthError::AuthorizationServerMismatch { expected_issuer, .. } if is_own(expected_issuer)) {
            return None;
        }
        let url = self.server.join("/.well-known/oauth-authorization-server").ok()?;
        let response = self.send(Request::get(url.as_str()).body(Vec::new()).ok()?).ok()?;
        let metadata: AuthorizationMetadata = serde_json::from_slice(response.body()).ok()?;
        metadata.issuer.as_deref().is_some_and(is_own).then_some(metadata)
    }

    /// A sign-in uses HTTPS, and only a server on this machine may send it to this machine.
    pub fn check(&self, url: &Url) -> anyhow::Result<()> {
        let origin = url.origin().ascii_serialization();
        let is_private = url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url));
        ensure!(is_private, "a sign-in needs HTTPS, and {}://{} has none", url.scheme(), url.host_str().unwrap_or(""));
        let is_allowed = OAuthAddressPolicy::new(&self.server).allowing_private_addresses().allows_url(url);
        ensure!(is_allowed && (is_loopback(&self.server) || !is_loopback(url)), "the server may not name {origin}");
        Ok(())
    }

    pub fn send(&self, request: Request<Vec<u8>>) -> anyhow::Result<Response<Vec<u8>>> {
        let url = Url::parse(&request.uri().to_string())?;
        self.check(&url)?;
        let agent = agent_config(&url).timeout_global(Some(TIMEOUT)).build().new_agent();
        let sent = if request.method() == Method::GET { agent.run(request.map(drop)) } else { agent.run(request) };
        // ureq's own words for a bad URL would repeat it, with any key in it.
        let (head, mut body) = match sent {
            Err(ureq::Error::BadUri(_)) => anyhow::bail!("HTTP cannot carry the URL"),
            sent => sent?.into_parts(),
        };
        let is_endless = body.mime_type() == Some("text/event-stream");
        let body = if is_endless { Vec::new() } else { body.with_config().limit(MAX_BODY_BYTES).read_to_vec()? };
        Ok(Response::from_parts(head, body))
    }

    fn with_resource(&self, form: Vec<u8>) -> Vec<u8> {
        let Some(resource) = &self.resource else { return form };
        let others = form_urlencoded::parse(&form).filter(|(name, _)| name != "resource");
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.extend_pairs(others).append_pair("resource", resource).finish().into()
    }
}

impl OAuthHttpClient for Web {
    fn execute(&self, request: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        let response = self.send(request.request.map(|body| self.with_resource(body)));
        Box::pin(std::future::ready(response.map_err(Into::into)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_travel_by_https_or_within_this_machine() {
        let allows = |server: &str, url: &str| Web::new(&server.parse().unwrap()).check(&url.parse().unwrap()).is_ok();
        assert!(allows("https://mcp.example/mcp", "https://auth.example/token"));
        assert!(allows("http://localhost:1/mcp", "http://127.0.0.1:2/token"));
        assert!(!allows("https://mcp.example/mcp", "http://auth.example/token"));
        assert!(!allows("https://mcp.example/mcp", "https://localhost/token"));
        assert!(!allows("http://localhost:1/mcp", "file:///authorize"));
    }
}
