//! What every request passes before it reaches a handler.

use std::time::Instant;

use axum::extract::{OriginalUri, Request, State};
use axum::http::{HeaderMap, HeaderName, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use lorekeep_types::{Error, ErrorCode, Labels, Result, limits, quoted};
use percent_encoding::percent_decode;

use crate::App;
use crate::failure::{Failure, no_route};
use crate::rest::BROWSED;

pub(crate) async fn log_request(request: Request, next: Next) -> Response {
    // Never the query string or the body, which hold users' text.
    let (method, path, started) =
        (request.method().clone(), request.uri().path().to_owned(), Instant::now());
    let response = next.run(request).await;
    let (status, millis) = (response.status().as_u16(), started.elapsed().as_millis() as u64);
    if status >= 500 {
        tracing::warn!(%method, path, status, millis, "request");
    } else {
        tracing::debug!(%method, path, status, millis, "request");
    }
    response
}

pub(crate) async fn check_origin(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    check(request.headers(), header::ORIGIN, |origin| {
        app.options.allowed_hosts.allows_origin(origin)
    })?;
    Ok(next.run(request).await)
}

pub(crate) async fn check_host(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    check(request.headers(), header::HOST, |host| app.options.allowed_hosts.allows_host(host))?;
    Ok(next.run(request).await)
}

fn check(headers: &HeaderMap, name: HeaderName, is_allowed: impl Fn(&str) -> bool) -> Result<()> {
    let mut values =
        headers.get_all(&name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
    values.find(|value| !is_allowed(value)).map_or(Ok(()), |foreign| {
        let message = format!(
            "The {name} {} is not allowed. If it is yours, add it to the allowed_hosts setting.",
            quoted(&foreign)
        );
        Err(Error::new(ErrorCode::Forbidden, message))
    })
}

pub(crate) async fn authenticate(
    State(app): State<App>,
    mut request: Request,
    next: Next,
) -> Result<Response, Failure> {
    // Clients probe these to learn whether there is an OAuth server, and take only 404 for a no.
    if request.uri().path().contains("/.well-known/") {
        return Err(no_route(OriginalUri(request.uri().clone())).await);
    }
    let is_browsed = BROWSED.contains(&request.uri().path());
    let (headers, mut labels) = (request.headers(), Labels::default());
    let token =
        bearer(headers).map(str::to_owned).or_else(|| password(headers).filter(|_| is_browsed));
    let asks_for_a_page = is_browsed
        && headers
            .get(header::ACCEPT)
            .and_then(|types| types.to_str().ok())
            .is_some_and(|types| types.contains("text/html"));
    let principal = match token {
        Some(token) => {
            for (name, field) in labels.by_header() {
                *field = label(headers, name)?;
            }
            labels.client = labels.client.or_else(|| user_agent(headers));
            app.call(move |engine| engine.authenticate(&token, labels)).await
        }
        None => Err(Error::new(
            ErrorCode::Unauthorized,
            "Send the header `Authorization: Bearer TOKEN`. Get a token with `lorekeep token create NAME`.",
        )),
    };
    match principal {
        Ok(principal) => request.extensions_mut().insert(principal),
        // The browser then asks for a password, which is a token.
        Err(error) if asks_for_a_page && error.code == ErrorCode::Unauthorized => {
            let challenge =
                [(header::WWW_AUTHENTICATE, "Basic realm=\"Lorekeep: a token as the password\"")];
            return Ok((challenge, Failure(error)).into_response());
        }
        Err(error) => return Err(error.into()),
    };
    Ok(next.run(request).await)
}

fn password(headers: &HeaderMap) -> Option<String> {
    let encoded = headers.get(header::AUTHORIZATION)?.to_str().ok()?.strip_prefix("Basic ")?;
    let pair = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
    Some(pair.split_once(':')?.1.trim().to_owned())
}

/// Its first product, without the version.
fn user_agent(headers: &HeaderMap) -> Option<String> {
    let product = headers.get(header::USER_AGENT)?.to_str().ok()?.split(['/', ' ']).next()?;
    as_label(&product[..product.len().min(limits::NAME_BYTES)])
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

fn label(headers: &HeaderMap, name: &str) -> Result<Option<String>> {
    let Some(value) = headers.get(name) else { return Ok(None) };
    let text = percent_decode(value.as_bytes())
        .decode_utf8()
        .map_err(|_| Error::invalid(format!("The {name} header must be percent-encoded UTF-8.")))?;
    let is_a_path = ["-project", "-root", "-path"].iter().any(|end| name.ends_with(end));
    let limit = if is_a_path { limits::PATH_BYTES } else { limits::NAME_BYTES };
    limits::check_size(&format!("The {name} header"), text.len(), limit, "Shorten it.")?;
    Ok(as_label(&text))
}

/// A folder's or a client's name may hold anything, but a label is shown on one line.
pub(crate) fn as_label(text: &str) -> Option<String> {
    let text = text
        .trim()
        .replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), "\u{FFFD}");
    Some(text).filter(|text| !text.is_empty())
}
