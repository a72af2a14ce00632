//! Reads what a request says about its caller. None of it grants anything.

use std::net::IpAddr;

use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use jiff::Timestamp;
use lorekeep_types::{CheckoutState, Error, Labels, Result, Seen, Zone, limits};
use percent_encoding::percent_decode;

use super::browser::{cookie_named, is_ui_path};
use super::resource;
use crate::App;
use crate::http::connections::Peer;

pub(super) fn peer(parts: &Parts) -> IpAddr {
    parts.extensions.get::<Peer>().expect("each request comes over a connection").0
}

/// The caller may be beyond a proxy, and so not be the peer.
pub(crate) fn address(app: &App, parts: &Parts) -> IpAddr {
    app.options.proxies.origin(peer(parts), &parts.headers)
}

pub fn labels(app: &App, parts: &Parts) -> Result<Labels> {
    let (address, server_url) = (Some(address(app, parts)), resource::base(&app.options, parts));
    let mut labels = Labels { address, server_url, ..Labels::default() };
    for (name, field) in labels.by_header() {
        *field = label(&parts.headers, name)?;
    }
    labels.idempotency_key = idempotency_key(&parts.headers)?;
    let seen = parts.headers.get(Seen::HEADER);
    labels.seen = seen.map(|seen| String::from_utf8_lossy(seen.as_bytes()).parse()).transpose()?;
    labels.is_unlogged = is_ui_path(parts.uri.path()) || is_log_off(&parts.headers)?;
    labels.checkout = checkout(&parts.headers)?;
    labels.saved_at = saved_at(&parts.headers)?;
    labels.timezone = timezone(parts)?.unwrap_or_else(|| app.options.timezone.clone());
    // Persistent Memory Server's clients send these headers instead.
    labels.user = labels.user.or(label(&parts.headers, "x-user-id")?);
    labels.device = labels.device.or(label(&parts.headers, "x-device-name")?);
    labels.for_user = for_user(&parts.headers)?;
    labels.user = labels.for_user.clone().or(labels.user);
    labels.client = labels.client.or_else(|| default_client(parts));
    Ok(labels)
}

/// A browser's zone comes in a cookie. One that is unknown here is passed over, since nobody typed it.
fn timezone(parts: &Parts) -> Result<Option<Zone>> {
    let named = label(&parts.headers, Zone::HEADER)?.map(|name| name.parse()).transpose()?;
    Ok(named.or_else(|| cookie_named(parts, Zone::HEADER)?.parse().ok()))
}

/// A name that is tidied, as other labels are, could become another user's or nobody's.
fn for_user(headers: &HeaderMap) -> Result<Option<String>> {
    let Some(value) = headers.get(Labels::FOR_USER_HEADER) else { return Ok(None) };
    let given = percent_decode(value.as_bytes()).decode_utf8_lossy();
    let name = label(headers, Labels::FOR_USER_HEADER)?.filter(|name| *name == given);
    name.map(Some).ok_or_else(|| {
        Error::invalid(
            "The Lorekeep-For-User header must be a name on one line, with no space at either end.",
        )
    })
}

fn is_log_off(headers: &HeaderMap) -> Result<bool> {
    match label(headers, Labels::LOG_HEADER)?.as_deref() {
        None | Some("on") => Ok(false),
        Some("off") => Ok(true),
        Some(_) => Err(Error::invalid("The Lorekeep-Log header must be on or off.")),
    }
}

fn saved_at(headers: &HeaderMap) -> Result<Option<Timestamp>> {
    let refusal = |_| {
        Error::invalid("The Lorekeep-Saved-At header must be a time like 2026-03-14T09:30:00Z.")
    };
    label(headers, Labels::SAVED_AT_HEADER)?.map(|time| time.parse().map_err(refusal)).transpose()
}

fn checkout(headers: &HeaderMap) -> Result<Option<Box<CheckoutState>>> {
    let Some(value) = headers.get(CheckoutState::HEADER) else { return Ok(None) };
    let (name, json) =
        ("The Lorekeep-Checkout header", Vec::from_iter(percent_decode(value.as_bytes())));
    limits::check_size(name, json.len(), limits::CHECKOUT_BYTES, "Name fewer files.")?;
    serde_json::from_slice(&json)
        .map_err(|error| Error::invalid(format!("{name} cannot be read: {error}.")))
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

/// Outside the web UI, this is the first product of the user agent, without its version.
fn default_client(parts: &Parts) -> Option<String> {
    if is_ui_path(parts.uri.path()) {
        return Some("web".to_owned());
    }
    let product = parts.headers.get(header::USER_AGENT)?.to_str().ok()?.split(['/', ' ']).next()?;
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
pub fn as_label(text: &str) -> Option<String> {
    let is_unfit = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    Some(text.trim().replace(is_unfit, "\u{FFFD}")).filter(|text| !text.is_empty())
}
