//! What authentication needs to know of the web UI: where it is, and its cookie.

use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, header};
use axum::response::Redirect;

use super::headers::wants_html;

/// A cookie opens nothing outside this path.
pub const HOME: &str = "/ui";

pub fn is_ui_path(path: &str) -> bool {
    path.strip_prefix(HOME).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '?']))
}

/// Browsers share cookies between ports, so each server on a host needs a name of its own.
pub fn cookie_name(headers: &HeaderMap) -> String {
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let port = host.rsplit_once(':').and_then(|(_, port)| port.parse::<u16>().ok());
    port.map_or_else(|| "lorekeep".to_owned(), |port| format!("lorekeep-{port}"))
}

pub fn cookie(parts: &Parts) -> Option<String> {
    cookie_named(parts, &cookie_name(&parts.headers))
}

pub(super) fn cookie_named(parts: &Parts, name: &str) -> Option<String> {
    let prefix = format!("{name}=");
    let lines = parts.headers.get_all(header::COOKIE).iter();
    lines.filter(|_| is_ui_path(parts.uri.path())).find_map(|line| {
        let line = String::from_utf8_lossy(line.as_bytes());
        line.split(';').find_map(|pair| pair.trim().strip_prefix(&prefix)).map(str::to_owned)
    })
}

/// A browser that asks for a page and has not signed in is sent on, not refused.
pub(super) fn redirect_to_sign_in(parts: &Parts) -> Option<Redirect> {
    let wanted = parts.uri.path_and_query()?.as_str();
    match wanted {
        _ if parts.method != Method::GET || !wants_html(parts) => None,
        "/" => Some(Redirect::to(HOME)),
        _ => is_ui_path(wanted).then(|| {
            let next = String::from_iter(form_urlencoded::byte_serialize(wanted.as_bytes()));
            Redirect::to(&format!("{HOME}/sign-in?next={next}"))
        }),
    }
}
