//! This server as an OAuth resource: which tokens are meant for it, and how a client gets one.

use axum::http::request::Parts;
use axum::http::{Uri, header};
use itertools::Itertools;
use lorekeep_types::requests::NewToken;
use lorekeep_types::{Choice, Permission};

use crate::{App, Options};

pub(crate) const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
/// The paths that a person may have given a client.
pub(crate) const ENDPOINTS: [&str; 3] = ["/mcp", "/mcp/", "/sse"];

/// Returns this server's address as the caller names it.
pub(crate) fn base(options: &Options, parts: &Parts) -> String {
    let host = parts.headers.get(header::HOST).and_then(|host| host.to_str().ok());
    match host.filter(|_| options.public_url.is_none()) {
        Some(host) => format!("http://{host}"),
        None => options.url().to_owned(),
    }
}

pub(crate) fn is_our_resource(options: &Options, resource: &str) -> bool {
    let (Ok(named), Ok(own)) = (resource.parse::<Uri>(), options.url().parse::<Uri>()) else {
        return false;
    };
    let origin = |url: &Uri| {
        let usual_port = if url.scheme_str() == Some("https") { 443 } else { 80 };
        let port = url.port_u16().unwrap_or(usual_port);
        (url.scheme().cloned(), url.host().map(str::to_lowercase), port)
    };
    let is_below = named.path().strip_prefix(own.path().trim_end_matches('/'));
    let is_an_own_name = options.public_url.is_none()
        && named.scheme().is_some()
        && named.authority().is_some_and(|host| options.allowed_hosts.allows_host(host.as_str()));
    is_an_own_name
        || origin(&named) == origin(&own)
            && is_below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Returns the value of `WWW-Authenticate`. `wanted` is for a token that is valid, but lacks one of these.
pub(crate) fn challenge(app: &App, parts: &Parts, wanted: Option<&[Permission]>) -> String {
    if !app.engine.access().has_login() {
        return "Bearer".to_owned();
    }
    let error = match wanted {
        Some(_) => r#"error="insufficient_scope", "#,
        None if parts.headers.contains_key(header::AUTHORIZATION) => r#"error="invalid_token", "#,
        None => "",
    };
    let endpoint = ENDPOINTS.into_iter().find(|path| *path == parts.uri.path()).unwrap_or_default();
    format!(
        r#"Bearer {error}resource_metadata="{}{RESOURCE_METADATA}{endpoint}", scope="{}""#,
        base(&app.options, parts),
        scope_list(wanted.unwrap_or(&NewToken::DEFAULT_SCOPES))
    )
}

pub(crate) fn scope_list(scopes: &[Permission]) -> String {
    scopes.iter().map(|scope| scope.name()).join(" ")
}
