//! Parses the values that several settings take. Each function fails with the rule that a value breaks.

use std::net::{SocketAddr, ToSocketAddrs};

use lorekeep_types::requests::Upkeep;
use lorekeep_types::{Choice, Permission, Zone, limits};
use tracing::Level;
use ureq::http::Uri;

pub(super) fn list(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ' ']).filter(|item| !item.is_empty())
}

pub(super) fn address(text: &str) -> Result<SocketAddr, String> {
    let address = text.to_socket_addrs().into_iter().flatten().min_by_key(SocketAddr::is_ipv6);
    address.ok_or_else(|| "must be a host and a port, like 127.0.0.1:7411".to_owned())
}

pub(super) fn name(text: &str) -> Result<String, String> {
    let is_a_name = text.len() <= limits::NAME_BYTES && !text.contains(char::is_control);
    let name = is_a_name.then(|| text.to_owned());
    name.ok_or_else(|| format!("must be one line of up to {} bytes", limits::NAME_BYTES))
}

pub(super) fn token(text: &str) -> Result<String, String> {
    let fits_a_header = text.bytes().all(|byte| byte.is_ascii_graphic());
    fits_a_header.then(|| text.to_owned()).ok_or_else(|| "must be ASCII without spaces".to_owned())
}

pub(super) fn scopes(text: &str) -> Result<Vec<Permission>, String> {
    let scopes: Option<Vec<_>> = list(text).map(Permission::from_name).collect();
    let scopes = scopes.filter(|scopes| !scopes.is_empty());
    scopes.ok_or_else(|| format!("must be some of {}", Permission::NAMES.join(", ")))
}

pub(super) fn jobs(text: &str) -> Result<Vec<Upkeep>, String> {
    match text.to_lowercase().as_str() {
        "off" | "false" | "none" => Ok(Vec::new()),
        "on" | "true" | "all" => Ok(Upkeep::ALL.to_vec()),
        _ => (list(text).map(Upkeep::from_name).collect::<Option<_>>())
            .ok_or_else(|| format!("must be off, or some of {}", Upkeep::NAMES.join(", "))),
    }
}

pub(super) fn http_url(text: &str) -> Result<String, String> {
    let is_plain =
        |url: Uri| matches!(url.scheme_str(), Some("http" | "https")) && url.query().is_none();
    if !text.parse().is_ok_and(is_plain) || text.contains(['@', '#']) {
        let rule =
            "must be an http or https address without credentials, like https://memory.example.com";
        return Err(rule.to_owned());
    }
    Ok(text.trim_end_matches('/').to_owned())
}

pub(super) fn number(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| "must be a whole number, or 0 for off".to_owned())
}

pub(crate) fn switch(text: &str) -> Result<bool, String> {
    either(text, "true", "false")
}

pub(super) fn level(text: &str) -> Result<Level, String> {
    text.parse().map_err(|_| "must be error, warn, info, debug or trace".to_owned())
}

pub(super) fn either(text: &str, yes: &str, no: &str) -> Result<bool, String> {
    let is_yes = text.eq_ignore_ascii_case(yes);
    let is_either = is_yes || text.eq_ignore_ascii_case(no);
    is_either.then_some(is_yes).ok_or_else(|| format!("must be {yes} or {no}"))
}

/// Splits `Ollama: MODEL` into its kind, in lower case, and its model, which may be empty.
pub(super) fn kind_and_model(text: &str) -> (String, &str) {
    let (kind, model) = text.split_once(':').unwrap_or((text, ""));
    (kind.to_lowercase(), model.trim())
}

pub(super) fn zone(text: &str) -> Result<Zone, String> {
    text.parse().map_err(|_| "must be the IANA name of a time zone, like Europe/Berlin".to_owned())
}
