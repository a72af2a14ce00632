//! Logs each request, and refuses those that a foreign web page makes.

use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderMap, HeaderName, header};
use axum::middleware::Next;
use axum::response::Response;
use lorekeep_types::{Error, ErrorCode, Result, quoted};

use crate::App;
use crate::failure::Failure;

pub(crate) async fn log_request(request: Request, next: Next) -> Response {
    // Only the route is logged, since the path, the query string and the body hold users' text.
    let (method, started) = (request.method().clone(), Instant::now());
    let route = request.extensions().get::<MatchedPath>().cloned();
    let route = route.as_ref().map(MatchedPath::as_str);
    let response = next.run(request).await;
    let (status, millis) = (response.status().as_u16(), started.elapsed().as_millis() as u64);
    if status >= 500 {
        tracing::warn!(%method, route, status, millis, "request");
    } else {
        tracing::debug!(%method, route, status, millis, "request");
    }
    response
}

pub(crate) async fn check_origin(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let allowed = &app.options.allowed_hosts;
    check(request.headers(), header::ORIGIN, |origin| allowed.allows_origin(origin))?;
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
    let Some(foreign) = values.find(|value| !is_allowed(value)) else { return Ok(()) };
    let message = format!(
        "The {name} {} is not allowed. If it is yours, add it to the allowed_hosts setting.",
        quoted(&foreign)
    );
    Err(Error::new(ErrorCode::Forbidden, message))
}
