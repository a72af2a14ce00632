//! Finds out who is calling, and holds them to their rate.

use axum::extract::{Request, State};
use axum::http::header;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use lorekeep_engine::Principal;
use lorekeep_types::{Error, ErrorCode, Permission, Result, quoted};

use super::headers::{basic, bearer, wants_html};
use super::labels::{address, labels};
use super::sign_in::{by_proxy, is_unguessable};
use super::{browser, resource};
use crate::App;
use crate::failure::{Failure, no_route_at};
use crate::throttle::network_of;

/// A person opens these in a browser, which cannot send a Bearer token.
const BROWSED: [&str; 3] = ["/docs", "/openapi.json", "/api/v1/openapi.json"];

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
    let who = match identify(&app, &parts, token).await.and_then(check_user) {
        Ok(who) => who,
        Err(error) if error.code == ErrorCode::Unauthorized => {
            if let Some(redirect) = browser::redirect_to_sign_in(&parts) {
                return redirect.into_response();
            }
            return match app.throttle.refused.take(network) {
                Ok(()) => ([(header::WWW_AUTHENTICATE, challenge(&app, &parts))], Failure(error))
                    .into_response(),
                Err(wait) => wait.into_response(),
            };
        }
        Err(error) => return Failure(error).into_response(),
    };
    let is_unlimited = who.may(Permission::Admin) && parts.uri.path() == "/api/v1/import";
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
    let who = app.call(move |engine| engine.access().authenticate(&token, labels)).await?;
    if who.resource().is_some_and(|own| !resource::is_our_resource(&app.options, own)) {
        return Err(unauthorized("The token was issued for another address. Sign in again."));
    }
    Ok(who)
}

/// An application that names a user must never get the memories that all share instead.
fn check_user(who: Principal) -> Result<Principal> {
    match &who.labels().for_user {
        Some(name) if who.bound_name() != Some(name) => {
            let message = format!(
                "The token cannot act for the user {}. Get one that can with `lorekeep token create NAME --any-user`.",
                quoted(name)
            );
            Err(Error::new(ErrorCode::Forbidden, message))
        }
        _ => Ok(who),
    }
}

async fn by_cookie(app: &App, parts: &Parts) -> Result<Option<Principal>> {
    let Some(secret) = browser::cookie(parts) else { return Ok(None) };
    let labels = labels(app, parts)?;
    app.call(move |engine| engine.access().authenticate_cookie(&secret, labels)).await
}

fn token(parts: &Parts) -> Option<String> {
    let password = || Some(basic(&parts.headers).filter(|_| is_browsed(parts))?.1);
    let by_name = |name| parts.headers.get(name)?.to_str().ok();
    // The clients of some other memory servers send the token in a header of their own.
    let in_other_header = || by_name("x-brain-key").or_else(|| by_name("x-pervault-token"));
    bearer(&parts.headers).or_else(in_other_header).map(str::to_owned).or_else(password)
}

fn is_browsed(parts: &Parts) -> bool {
    BROWSED.contains(&parts.uri.path())
}

fn challenge(app: &App, parts: &Parts) -> String {
    if is_browsed(parts) && wants_html(parts) {
        return "Basic realm=\"Lorekeep: a token as the password\"".to_owned();
    }
    resource::challenge(app, parts, None)
}
