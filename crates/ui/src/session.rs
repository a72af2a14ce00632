//! Signs a browser in and out, and refuses what another site makes it send.

use askama::Template;
use axum::Extension;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use lorekeep_engine::{COOKIE_LIFETIME, Principal};
use lorekeep_server::auth::browser::{HOME, cookie, cookie_name, is_ui_path};
use lorekeep_server::failure::{Failure, status_of};
use lorekeep_server::http::{Form, body};
use lorekeep_server::{App, auth};
use lorekeep_types::{Error, ErrorCode, Result};

use crate::frame::rendered;

/// A page of another origin cannot add a header to a request unless we agree, and we never do.
const OWN_PAGE: &str = "lorekeep-ui";

/// Without a secret, it removes the cookie.
fn setting_cookie(
    app: &App,
    headers: &HeaderMap,
    secret: Option<&str>,
) -> [(HeaderName, String); 1] {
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
        secret.map_or(0, |_| COOKIE_LIFETIME.as_secs()),
        if is_https { "; Secure" } else { "" }
    );
    [(header::SET_COOKIE, cookie)]
}

fn forged() -> Error {
    let message = "This can only be sent by Lorekeep's own pages, or with a Bearer token.";
    Error::new(ErrorCode::Forbidden, message)
}

pub(crate) async fn refuse_forgery(request: Request, next: Next) -> Result<Response, Failure> {
    let headers = request.headers();
    let is_from_own_page = headers.contains_key(OWN_PAGE) && !auth::is_from_another_page(headers);
    if request.method().is_safe() || is_from_own_page || auth::bearer(headers).is_some() {
        return Ok(next.run(request).await);
    }
    Err(forged().into())
}

#[derive(Template, Default)]
#[template(path = "sign_in.html")]
struct SignIn {
    has_password: bool,
    user: String,
    next: String,
    problem: Option<Error>,
}

impl SignIn {
    fn show(self, app: &App) -> Response {
        let status = self.problem.as_ref().map_or(StatusCode::OK, status_of);
        let page = rendered(&Self { has_password: app.engine.access().has_login(), ..self });
        (status, page.map(Html).map_err(Failure)).into_response()
    }
}

fn in_query(parts: &Parts, name: &str) -> String {
    Form::parse(parts.uri.query().unwrap_or_default().as_bytes()).first(name)
}

pub(crate) async fn ask(State(app): State<App>, parts: Parts) -> Response {
    SignIn { next: in_query(&parts, "next"), ..SignIn::default() }.show(&app)
}

pub(crate) async fn sign_in(State(app): State<App>, request: Request) -> Result<Response, Failure> {
    let (parts, body) = request.into_parts();
    if auth::is_from_another_page(&parts.headers) {
        return Err(forged().into());
    }
    let form = Form::parse(&body::read_small(&app, body).await?);
    let [user, password, next] = ["user", "password", "next"].map(|name| form.first(name));
    let secret = async {
        let (login, labels) = ((user.clone(), password), auth::labels(&app, &parts)?);
        let who = auth::by_password(&app, &parts, login, labels).await;
        let who = who.unwrap_or_else(|wait| Err(auth::too_many_sign_ins(wait)))?;
        app.call(move |engine| engine.access().create_cookie(&who)).await
    };
    Ok(match secret.await {
        Ok(secret) => {
            let is_safe = is_ui_path(&next) && next.bytes().all(|byte| byte.is_ascii_graphic());
            let redirect = Redirect::to(if is_safe { &next } else { HOME });
            (setting_cookie(&app, &parts.headers, Some(&secret)), redirect).into_response()
        }
        Err(error) => SignIn { user, next, problem: Some(error), ..SignIn::default() }.show(&app),
    })
}

pub(crate) async fn enter(State(app): State<App>, parts: Parts) -> Result<Response, Failure> {
    // A program that only looks whether the link leads anywhere must not use it up.
    if parts.method == Method::HEAD {
        return Ok(().into_response());
    }
    let (code, labels) = (in_query(&parts, "code"), auth::labels(&app, &parts)?);
    Ok(match app.call(move |engine| engine.access().redeem_link(&code, labels)).await {
        Ok(secret) => (setting_cookie(&app, &parts.headers, Some(&secret)), Redirect::to(HOME))
            .into_response(),
        Err(error) => SignIn { problem: Some(error), ..SignIn::default() }.show(&app),
    })
}

pub(crate) async fn sign_out(
    State(app): State<App>,
    Extension(who): Extension<Principal>,
    parts: Parts,
) -> Result<Response, Failure> {
    if let Some(secret) = cookie(&parts) {
        app.call(move |engine| engine.access().sign_out(&who, &secret)).await?;
    }
    Ok((setting_cookie(&app, &parts.headers, None), axum::Json(serde_json::json!({})))
        .into_response())
}
