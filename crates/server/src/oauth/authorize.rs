//! Checks what a client asks for, puts it to the owner, and sends the browser back with the answer.

use axum::body::Body;
use axum::extract::State;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use lorekeep_engine::{Consent, OAuthClient, Principal};
use lorekeep_types::requests::NewToken;
use lorekeep_types::{Choice, EVERY_PROJECT, Error, ErrorCode, Permission, Result};

use super::clients;
use super::consent::{Choices, Page, error_page};
use super::discovery::resource_in;
use super::wire::Refusal;
use crate::http::{Form, body};
use crate::options::redirects;
use crate::{App, auth};

/// The consent page sends these back with the owner's answer.
const HIDDEN_FIELDS: [&str; 7] = [
    "client_id",
    "redirect_uri",
    "response_type",
    "code_challenge",
    "code_challenge_method",
    "state",
    "resource",
];

/// A request from a known client, with a redirect that is safe to follow.
struct Authorization<'a> {
    app: &'a App,
    form: &'a Form,
    client: OAuthClient,
    redirect_uri: String,
}

pub(super) async fn ask(State(app): State<App>, parts: Parts) -> Result<Response, Response> {
    let form = Form::parse(parts.uri.query().unwrap_or_default().as_bytes());
    let request = Authorization::read(&app, &form).await?;
    let who = auth::by_proxy(&app, &parts).await.map_err(error_page)?;
    let mut scopes = scopes_in(&form);
    if scopes.is_empty() {
        scopes = NewToken::DEFAULT_SCOPES.into();
    }
    scopes.retain(|scope| who.as_ref().is_none_or(|who| who.may(*scope)));
    let choices = Choices { scopes, ..Choices::default() };
    Ok(request.page(who.as_ref(), choices, None).await)
}

pub(super) async fn answer(
    State(app): State<App>,
    parts: Parts,
    body: Body,
) -> Result<Response, Response> {
    if auth::is_from_another_page(&parts.headers) {
        let message = "This form can only be sent from its own page.";
        return Err(error_page(Error::new(ErrorCode::Forbidden, message)));
    }
    let form = Form::parse(&body::read_small(&app, body).await.map_err(error_page)?);
    let request = Authorization::read(&app, &form).await?;
    let field = |name| form.first(name);
    if field("decision") == "deny" {
        return Err(request.refuse(&Refusal::new("access_denied", "The owner said no.")));
    }
    let choices =
        Choices { user: field("username"), scopes: scopes_in(&form), projects: field("projects") };
    let signed_in = match auth::by_proxy(&app, &parts).await.map_err(error_page)? {
        Some(who) => Ok(who),
        None => {
            let labels = auth::labels(&app, &parts).map_err(error_page)?;
            let login = (field("username"), field("password"));
            match auth::by_password(&app, &parts, login, labels).await {
                Ok(outcome) => outcome.and_then(|who| who.require_to_consent().map(|()| who)),
                Err(wait) => {
                    let page =
                        request.page(None, choices, Some(auth::too_many_sign_ins(wait))).await;
                    return Err(([(header::RETRY_AFTER, wait.0)], page).into_response());
                }
            }
        }
    };
    Ok(match signed_in {
        Ok(who) => match request.grant(who.clone(), &choices).await {
            Ok(code) => request.send_back(&[("code", &code)]),
            Err(error) => request.page(Some(&who), choices, Some(error)).await,
        },
        Err(error) => request.page(None, choices, Some(error)).await,
    })
}

/// Scopes that no client can have, such as `offline_access`, are left out.
fn scopes_in(form: &Form) -> Vec<Permission> {
    let is_named = |scope: &Permission| {
        form.all("scope").flat_map(|list| list.split(' ')).any(|name| name == scope.name())
    };
    NewToken::DEFAULT_SCOPES.into_iter().filter(is_named).collect()
}

impl<'a> Authorization<'a> {
    async fn read(app: &'a App, form: &'a Form) -> Result<Self, Response> {
        let request = Self::of_client(app, form).await.map_err(|Refusal(code, error)| {
            error_page(if code == "invalid_client" { Error::invalid(error.message) } else { error })
        })?;
        request.terms().map_err(|refusal| request.refuse(&refusal))?;
        Ok(request)
    }

    async fn of_client(app: &'a App, form: &'a Form) -> Result<Self, Refusal> {
        let (allowed, given) = (&app.options.redirects, form.get("redirect_uri")?);
        // This is checked first, so that nothing is fetched for a request that cannot succeed.
        if let Some(uri) = given.filter(|uri| !allowed.allows(uri)) {
            return Err(clients::not_allowed(uri));
        }
        let client = clients::find(app, form.require("client_id")?).await?;
        let redirect_uri = match (given, &client.redirect_uris[..]) {
            (None, [only]) if allowed.allows(only) => only.clone(),
            (Some(uri), own) if own.iter().any(|own| redirects::matches(own, uri)) => {
                uri.to_owned()
            }
            _ => {
                let message = "redirect_uri is not one that the client has registered.";
                return Err(Refusal::invalid(message));
            }
        };
        Ok(Self { app, form, client, redirect_uri })
    }

    /// PKCE's challenge, and the resource.
    fn terms(&self) -> Result<(&'a str, &'a str), Refusal> {
        if self.form.require("response_type")? != "code" {
            return Err(Refusal::new("unsupported_response_type", "response_type must be code."));
        }
        self.form.get("state")?;
        let challenge = self.form.require("code_challenge")?;
        let is_a_hash = challenge.len() == 43
            && challenge.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if !is_a_hash || self.form.get("code_challenge_method")? != Some("S256") {
            return Err(Refusal::invalid("code_challenge must be made by the method S256."));
        }
        Ok((challenge, resource_in(&self.app.options, self.form)?))
    }

    async fn grant(&self, who: Principal, choices: &Choices) -> Result<String> {
        let (challenge, resource) = self.terms().map_err(|refusal| refusal.1)?;
        let names = choices.projects.split(',').map(str::trim).filter(|name| !name.is_empty());
        let is_for_all = matches!(choices.projects.trim(), "" | EVERY_PROJECT);
        let projects = (!is_for_all).then(|| Vec::from_iter(names.map(str::to_owned)));
        if projects.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::invalid("Name a project, or leave the field empty for all."));
        }
        let consent = Consent {
            client: self.client.clone(),
            redirect_uri: self.redirect_uri.clone(),
            challenge: challenge.to_owned(),
            resource: resource.to_owned(),
            scopes: choices.scopes.clone(),
            projects,
        };
        self.app.call_or_write(true, move |engine| engine.oauth().grant(&who, consent)).await
    }

    /// Only someone who has signed in is shown the projects.
    async fn page(
        &self,
        who: Option<&Principal>,
        choices: Choices,
        problem: Option<Error>,
    ) -> Response {
        let mut projects = Vec::new();
        if let Some(who) = who.cloned()
            && let Ok(listed) = self.app.call(move |engine| engine.projects().list(&who)).await
        {
            let live = listed.projects.into_iter().filter(|project| project.deleted_at.is_none());
            projects.extend(live.map(|project| project.name));
        }
        let carried =
            HIDDEN_FIELDS.into_iter().filter_map(|name| Some((name, self.form.all(name).next()?)));
        let page = Page {
            client: &self.client,
            destination: redirects::destination(&self.redirect_uri),
            carried: carried.collect(),
            proxy_user: who.and_then(Principal::proxy_user),
            projects,
            choices,
            problem,
        };
        page.into_response()
    }

    fn refuse(&self, Refusal(code, error): &Refusal) -> Response {
        self.send_back(&[("error", code), ("error_description", &error.message)])
    }

    fn send_back(&self, fields: &[(&str, &str)]) -> Response {
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(fields)
            .extend_pairs(self.form.all("state").next().map(|state| ("state", state)))
            .append_pair("iss", self.app.options.url())
            .finish();
        let joint = if self.redirect_uri.contains('?') { '&' } else { '?' };
        let location = format!("{}{joint}{query}", self.redirect_uri);
        (StatusCode::SEE_OTHER, [(header::LOCATION, location)]).into_response()
    }
}
