//! Signs a person in, by a password or on the word of a proxy.

use axum::http::request::Parts;
use lorekeep_engine::Principal;
use lorekeep_types::{Error, ErrorCode, Labels, Result, limits};

use super::headers::is_from_another_page;
use super::labels::{address, as_label, labels, peer};
use crate::App;
use crate::options::FORWARDED_USER;
use crate::throttle::{Wait, network_of};

/// A token this long is taken to be random. It is looked up even if its address has guessed too
/// often, so that a stranger behind the same proxy cannot lock its holder out.
pub(super) fn is_unguessable(token: &str) -> bool {
    token.len() >= 32
}

/// Returns the user whom a trusted proxy has signed in, if there is one.
pub(crate) async fn by_proxy(app: &App, parts: &Parts) -> Result<Option<Principal>> {
    if !app.options.proxies.signs_in(peer(parts)) {
        return Ok(None);
    }
    let mut named = parts.headers.get_all(FORWARDED_USER).iter();
    let user = named.next().and_then(|user| as_label(&String::from_utf8_lossy(user.as_bytes())));
    // A second one is the client's own, which the proxy has failed to remove.
    let Some(user) = user.filter(|_| named.next().is_none()) else { return Ok(None) };
    // A proxy vouches for the browser even when another site's page has made it post.
    if !parts.method.is_safe() && is_from_another_page(&parts.headers) {
        return Err(Error::new(ErrorCode::Forbidden, "This was sent by a page of another site."));
    }
    limits::check_size("X-Forwarded-User", user.len(), limits::NAME_BYTES, "Shorten it.")?;
    let (labels, scopes) = (labels(app, parts)?, app.options.proxies.scopes.clone());
    app.call(move |engine| engine.access().sign_in_by_proxy(&user, &scopes, labels)).await.map(Some)
}

/// A token will do for the password, and is never refused for others' guesses. The outer error means
/// that there have been too many guesses.
pub async fn by_password(
    app: &App,
    parts: &Parts,
    (user, password): (String, String),
    labels: Labels,
) -> Result<Result<Principal>, Wait> {
    let is_refused = |outcome: &Result<_>| {
        outcome.as_ref().is_err_and(|error| error.code == ErrorCode::Unauthorized)
    };
    let by_token = || {
        let (token, labels) = (password.trim().to_owned(), labels.clone());
        app.call(move |engine| engine.access().sign_in_by_token(&token, labels))
    };
    if is_unguessable(&password) {
        let outcome = by_token().await;
        if !is_refused(&outcome) {
            return Ok(outcome);
        }
    }
    let network = network_of(address(app, parts));
    let is_a_stranger = app.throttle.logins.charge(network)?;
    let mut outcome = by_token().await;
    if is_refused(&outcome) {
        outcome = app.call(move |engine| engine.access().sign_in(&user, &password, labels)).await;
    }
    if outcome.is_ok() {
        app.throttle.logins.refund(network, is_a_stranger);
    }
    Ok(outcome)
}

pub fn too_many_sign_ins(Wait(seconds): Wait) -> Error {
    let message = format!(
        "Too many sign-ins have failed. Try again in {seconds} s, or give an admin token as the password."
    );
    Error::new(ErrorCode::RateLimited, message)
}
