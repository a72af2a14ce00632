//! Finds out who is calling, and holds them to their rate.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use lorekeep_engine::Principal;
use lorekeep_types::{Error, ErrorCode, Labels, Permission, Result, limits};
use percent_encoding::percent_decode;

use crate::connections::Peer;
use crate::failure::{Failure, no_route_at};
use crate::proxies::FORWARDED_USER;
use crate::rest::{BROWSED, is_import};
use crate::throttle::network_of;
use crate::{App, oauth, ui};

/// A token this long is taken to be random. It is looked up even if its address has guessed too
/// often, so that a stranger behind the same proxy cannot lock its holder out.
pub(crate) fn is_unguessable(token: &str) -> bool {
    token.len() >= 32
}

pub(crate) async fn authenticate(State(app): State<App>, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    // Clients probe these to learn whether there is an OAuth server, and take only 404 for a no.
    if parts.uri.path().contains("/.well-known/") {
        return no_route_at(parts.uri.path()).into_response();
    }
    let network = network_of(address(&app, &parts));
    let token = token(&parts);
    if token.as_ref().is_some_and(|token| !is_unguessable(token))
        && let Err(wait) = app.throttle.refused.check(&network)
    {
        return wait.into_response();
    }
    let who = match identify(&app, &parts, token).await {
        Ok(who) => who,
        Err(error) if error.code == ErrorCode::Unauthorized => {
            if let Some(detour) = ui::detour(&parts) {
                return detour.into_response();
            }
            return match app.throttle.refused.take(network) {
                Ok(()) => ([(header::WWW_AUTHENTICATE, challenge(&app, &parts))], Failure(error))
                    .into_response(),
                Err(wait) => wait.into_response(),
            };
        }
        Err(error) => return Failure(error).into_response(),
    };
    let is_unlimited = who.may(Permission::Admin) && is_import(parts.uri.path());
    if !is_unlimited && let Err(wait) = app.throttle.admit(&who) {
        return wait.into_response();
    }
    parts.extensions.insert(who);
    next.run(Request::from_parts(parts, body)).await
}

async fn identify(app: &App, parts: &Parts, token: Option<String>) -> Result<Principal> {
    let unauthorized = |message| Error::new(ErrorCode::Unauthorized, message);
    let Some(token) = token else {
        if let Some(who) = by_cookie(app, parts).await? {
            return Ok(who);
        }
        return by_proxy(app, parts).await?.ok_or_else(|| {
            unauthorized("Send the header `Authorization: Bearer TOKEN`. Get a token with `lorekeep token create NAME`.")
        });
    };
    let labels = labels(app, parts)?;
    let who = app.call(move |engine| engine.authenticate(&token, labels)).await?;
    if who.audience().is_some_and(|audience| !oauth::is_our_resource(&app.options, audience)) {
        return Err(unauthorized("The token was issued for another address. Sign in again."));
    }
    Ok(who)
}

async fn by_cookie(app: &App, parts: &Parts) -> Result<Option<Principal>> {
    let Some(secret) = ui::cookie(parts) else { return Ok(None) };
    let labels = labels(app, parts)?;
    app.call(move |engine| engine.recognise_browser(&secret, labels)).await
}

/// Whoever a proxy vouches for.
pub(crate) async fn by_proxy(app: &App, parts: &Parts) -> Result<Option<Principal>> {
    if !app.options.proxies.signs_in(peer(parts)) {
        return Ok(None);
    }
    let mut named = parts.headers.get_all(FORWARDED_USER).iter();
    let user = named.next().and_then(|user| as_label(&String::from_utf8_lossy(user.as_bytes())));
    // A second one is the client's own, which the proxy has failed to remove.
    let Some(user) = user.filter(|_| named.next().is_none()) else { return Ok(None) };
    // A proxy signs the browser in whichever page has made it post.
    if !parts.method.is_safe() && is_from_another_page(&parts.headers) {
        return Err(Error::new(ErrorCode::Forbidden, "This was sent by a page of another site."));
    }
    limits::check_size("X-Forwarded-User", user.len(), limits::NAME_BYTES, "Shorten it.")?;
    let (labels, scopes) = (labels(app, parts)?, app.options.proxies.scopes.clone());
    app.call(move |engine| engine.sign_in_by_proxy(&user, &scopes, labels)).await.map(Some)
}

pub(crate) fn is_from_another_page(headers: &HeaderMap) -> bool {
    headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin")
}

fn peer(parts: &Parts) -> IpAddr {
    parts.extensions.get::<Peer>().expect("each request comes over a connection").0
}

/// Of the caller, which may be beyond a proxy.
pub(crate) fn address(app: &App, parts: &Parts) -> IpAddr {
    app.options.proxies.origin(peer(parts), &parts.headers)
}

pub(crate) fn labels(app: &App, parts: &Parts) -> Result<Labels> {
    let mut labels = Labels { address: Some(address(app, parts)), ..Labels::default() };
    for (name, field) in labels.by_header() {
        *field = label(&parts.headers, name)?;
    }
    labels.idempotency_key = idempotency_key(&parts.headers)?;
    // As Persistent Memory Server's clients send them.
    labels.user = labels.user.or(label(&parts.headers, "x-user-id")?);
    labels.device = labels.device.or(label(&parts.headers, "x-device-name")?);
    labels.client = labels.client.or_else(|| {
        if ui::is_ours(parts.uri.path()) {
            Some("web".to_owned())
        } else {
            user_agent(&parts.headers)
        }
    });
    Ok(labels)
}

fn idempotency_key(headers: &HeaderMap) -> Result<Option<String>> {
    let Some(value) = headers.get("idempotency-key") else { return Ok(None) };
    let name = "The Idempotency-Key header";
    let key = value.to_str().map(str::trim).ok().filter(|key| !key.is_empty());
    let key = key.ok_or_else(|| {
        Error::invalid(format!("{name} must be printable ASCII, and not empty. Send a UUID."))
    })?;
    limits::check_size(name, key.len(), limits::NAME_BYTES, "Send a UUID.")?;
    Ok(Some(key.to_owned()))
}

fn token(parts: &Parts) -> Option<String> {
    let password = || Some(basic(&parts.headers).filter(|_| is_browsed(parts))?.1);
    let as_for_another = || {
        let mut headers = ["x-brain-key", "x-pervault-token"].into_iter();
        headers.find_map(|name| parts.headers.get(name)?.to_str().ok())
    };
    bearer(&parts.headers).or_else(as_for_another).map(str::to_owned).or_else(password)
}

pub(crate) fn bearer(headers: &HeaderMap) -> Option<&str> {
    authorization(headers, "bearer")
}

pub(crate) fn wants_html(parts: &Parts) -> bool {
    let accepted = parts.headers.get(header::ACCEPT).and_then(|types| types.to_str().ok());
    accepted.is_some_and(|types| types.contains("text/html"))
}

fn is_browsed(parts: &Parts) -> bool {
    BROWSED.contains(&parts.uri.path())
}

fn challenge(app: &App, parts: &Parts) -> String {
    if is_browsed(parts) && wants_html(parts) {
        return "Basic realm=\"Lorekeep: a token as the password\"".to_owned();
    }
    oauth::challenge(app, parts, None)
}

/// The user and the password.
pub(crate) fn basic(headers: &HeaderMap) -> Option<(String, String)> {
    let pair = BASE64_STANDARD.decode(authorization(headers, "basic")?).ok()?;
    let (user, password) = str::from_utf8(&pair).ok()?.split_once(':')?;
    Some((user.to_owned(), password.trim().to_owned()))
}

fn authorization<'a>(headers: &'a HeaderMap, scheme: &str) -> Option<&'a str> {
    let (given, rest) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then(|| rest.trim())
}

/// Its first product, without the version.
fn user_agent(headers: &HeaderMap) -> Option<String> {
    let product = headers.get(header::USER_AGENT)?.to_str().ok()?.split(['/', ' ']).next()?;
    as_label(&product[..product.len().min(limits::NAME_BYTES)])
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
