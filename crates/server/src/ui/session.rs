//! Signs a browser in and out, and refuses what another site makes it send.

use askama::Template;
use axum::Extension;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use lorekeep_engine::{BROWSER_LIFETIME, Engine, Principal};
use lorekeep_types::{Error, ErrorCode, Result, SignInLink};

use super::frame::rendered;
use super::words;
use crate::failure::{Failure, status_of};
use crate::{App, body, caller};

const HOME: &str = "/ui";
/// A page of another origin cannot add a header to a request unless we agree, and we never do.
const OWN_PAGE: &str = "lorekeep-ui";

pub(crate) fn is_ours(path: &str) -> bool {
    path.strip_prefix(HOME).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '?']))
}

/// Browsers share cookies between ports, so each server on a host needs a name of its own.
fn cookie_name(headers: &HeaderMap) -> String {
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let port = host.rsplit_once(':').and_then(|(_, port)| port.parse::<u16>().ok());
    port.map_or_else(|| "lorekeep".to_owned(), |port| format!("lorekeep-{port}"))
}

pub(crate) fn cookie(parts: &Parts) -> Option<String> {
    let name = cookie_name(&parts.headers);
    let lines = parts
        .headers
        .get_all(header::COOKIE)
        .iter()
        .map(|line| String::from_utf8_lossy(line.as_bytes()));
    let value = |line: &str| {
        line.split(';')
            .find_map(|pair| Some(pair.trim().strip_prefix(&name)?.strip_prefix('=')?.to_owned()))
    };
    lines.filter(|_| is_ours(parts.uri.path())).find_map(|line| value(&line))
}

/// Without a secret, it removes the cookie.
fn setting_cookie(
    app: &App,
    headers: &HeaderMap,
    secret: Option<&str>,
) -> [(header::HeaderName, String); 1] {
    let says = |name: &str, start: &str| {
        headers.get(name).is_some_and(|value| value.as_bytes().starts_with(start.as_bytes()))
    };
    let public_host =
        app.options.public_url.as_deref().and_then(|url| url.strip_prefix("https://"));
    let is_https = says("x-forwarded-proto", "https")
        || says("origin", "https:")
        || public_host.is_some_and(|host| says("host", host));
    let cookie = format!(
        "{}={}; Path={HOME}; Max-Age={}; HttpOnly; SameSite=Lax{}",
        cookie_name(headers),
        secret.unwrap_or_default(),
        secret.map_or(0, |_| BROWSER_LIFETIME.as_secs()),
        if is_https { "; Secure" } else { "" }
    );
    [(header::SET_COOKIE, cookie)]
}

/// Where to send a browser that has asked for a page and not signed in.
pub(crate) fn detour(parts: &Parts) -> Option<Redirect> {
    let wanted = parts.uri.path_and_query()?.as_str();
    match wanted {
        _ if parts.method != Method::GET || !caller::wants_html(parts) => None,
        "/" => Some(Redirect::to(HOME)),
        _ => is_ours(wanted).then(|| Redirect::to(&words::link("/ui/sign-in", "next", wanted))),
    }
}

pub(crate) fn link(engine: &Engine, who: &Principal, (): ()) -> Result<SignInLink> {
    let (code, expires) = engine.create_link(who)?;
    Ok(SignInLink { path: words::link("/ui/enter", "code", code), expires })
}

fn forged() -> Error {
    Error::new(
        ErrorCode::Forbidden,
        "This can only be sent by Lorekeep's own pages, or with a Bearer token.",
    )
}

pub(super) async fn refuse_forgery(request: Request, next: Next) -> Result<Response, Failure> {
    let headers = request.headers();
    let is_from_own_page = headers.contains_key(OWN_PAGE) && !caller::is_from_another_page(headers);
    if request.method().is_safe() || is_from_own_page || caller::bearer(headers).is_some() {
        return Ok(next.run(request).await);
    }
    Err(forged().into())
}

#[derive(Template, Default)]
#[template(path = "ui/sign_in.html")]
struct SignIn {
    has_password: bool,
    user: String,
    next: String,
    problem: Option<Error>,
}

impl SignIn {
    fn show(self, app: &App) -> Response {
        let status = self.problem.as_ref().map_or(StatusCode::OK, status_of);
        let page = rendered(&Self { has_password: app.engine.has_login(), ..self });
        (status, page.map(Html).map_err(Failure)).into_response()
    }
}

fn field(form: &[u8], name: &str) -> String {
    let mut pairs = form_urlencoded::parse(form);
    pairs.find_map(|(own, value)| (own == name).then(|| value.into_owned())).unwrap_or_default()
}

fn in_query(parts: &Parts, name: &str) -> String {
    field(parts.uri.query().unwrap_or_default().as_bytes(), name)
}

pub(super) async fn ask(State(app): State<App>, parts: Parts) -> Response {
    SignIn { next: in_query(&parts, "next"), ..SignIn::default() }.show(&app)
}

pub(super) async fn sign_in(State(app): State<App>, request: Request) -> Result<Response, Failure> {
    let (parts, body) = request.into_parts();
    if caller::is_from_another_page(&parts.headers) {
        return Err(forged().into());
    }
    let form = body::read_small(&app, body).await?;
    let [user, password, next] = ["user", "password", "next"].map(|name| field(&form, name));
    let secret = async {
        let (address, labels) = (caller::address(&app, &parts), caller::labels(&app, &parts)?);
        let who = app.logins.sign_in(&app, address, (user.clone(), password), labels).await;
        let who = who.unwrap_or_else(|wait| Err(crate::logins::too_many(wait)))?;
        app.call(move |engine| engine.admit_browser(&who)).await
    };
    Ok(match secret.await {
        Ok(secret) => {
            let is_safe = is_ours(&next) && next.bytes().all(|byte| byte.is_ascii_graphic());
            (
                setting_cookie(&app, &parts.headers, Some(&secret)),
                Redirect::to(if is_safe { &next } else { HOME }),
            )
                .into_response()
        }
        Err(error) => SignIn { user, next, problem: Some(error), ..SignIn::default() }.show(&app),
    })
}

pub(super) async fn enter(State(app): State<App>, parts: Parts) -> Result<Response, Failure> {
    // A program that only looks whether the link leads anywhere must not use it up.
    if parts.method == Method::HEAD {
        return Ok(().into_response());
    }
    let (code, labels) = (in_query(&parts, "code"), caller::labels(&app, &parts)?);
    Ok(match app.call(move |engine| engine.follow_link(&code, labels)).await {
        Ok(secret) => (setting_cookie(&app, &parts.headers, Some(&secret)), Redirect::to(HOME))
            .into_response(),
        Err(error) => SignIn { problem: Some(error), ..SignIn::default() }.show(&app),
    })
}

pub(super) async fn sign_out(
    State(app): State<App>,
    Extension(who): Extension<Principal>,
    parts: Parts,
) -> Result<Response, Failure> {
    if let Some(secret) = cookie(&parts) {
        app.call(move |engine| engine.dismiss_browser(&who, &secret)).await?;
    }
    Ok((setting_cookie(&app, &parts.headers, None), axum::Json(serde_json::json!({})))
        .into_response())
}
