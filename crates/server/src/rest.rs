//! The REST API. It takes the tools' argument names, in a JSON body or in the query string.

use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request as HttpRequest, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::routing::{delete, get, post};
use axum::{Extension, Json, Router};
use lorekeep_engine::Principal;
use lorekeep_types::requests::{Batch, Forget, NewToken, Recall, Remember, Request, Status};
use lorekeep_types::{
    Error, ErrorCode, Forgotten, IssuedToken, Memory, Object, Recalled, Result, Saved, Stats,
    TokenInfo,
};
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::{App, body, budget};

type Who = Extension<Principal>;
type Reply<T> = Result<Json<T>, Failure>;

pub(crate) fn routes() -> Router<App> {
    Router::new()
        .route("/memories", post(remember))
        .route("/memories/batch", post(remember_all))
        .route("/memories/{id}", get(memory).delete(forget))
        .route("/search", post(search))
        .route("/stats", get(stats))
        .route("/embeddings/backfill", post(backfill))
        .route("/tokens", get(tokens).post(create_token))
        .route("/tokens/{name}", delete(revoke_token))
        .route("/tokens/{name}/rotate", post(rotate_token))
        .route("/daemon/first-token", post(first_token))
        .route("/daemon/stop", post(stop))
}

/// The body's JSON, with the query string's pairs added.
struct Arguments(Value);

impl<S: Send + Sync> FromRequest<S> for Arguments {
    type Rejection = Failure;

    async fn from_request(request: HttpRequest, _: &S) -> Result<Self, Failure> {
        let (parts, body) = request.into_parts();
        let bytes = body::read(&parts.headers, body).await?;
        let mut arguments =
            if bytes.trim_ascii().is_empty() { Object::new().into() } else { body::json(&bytes)? };
        let Query(pairs) =
            Query::<Vec<(String, String)>>::try_from_uri(&parts.uri).map_err(|error| {
                Error::invalid(format!("The query string cannot be read: {error}."))
            })?;
        for (name, value) in pairs {
            if arguments
                .as_object_mut()
                .and_then(|object| object.insert(name.clone(), value.into()))
                .is_some()
            {
                let name = lorekeep_types::quoted(&name);
                return Err(Error::invalid(format!(
                    "The argument {name} is given twice. Give it once."
                ))
                .into());
            }
        }
        Ok(Self(arguments))
    }
}

/// The one variable part of the path.
struct Segment(String);

impl<S: Send + Sync> FromRequestParts<S> for Segment {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let path = Path::from_request_parts(parts, state).await;
        Ok(Self(path.map_err(|_| Error::invalid("The path must be percent-encoded UTF-8."))?.0))
    }
}

async fn remember(
    State(app): State<App>,
    Extension(who): Who,
    Arguments(arguments): Arguments,
) -> Reply<Saved> {
    Ok(Json(app.call(move |engine| engine.remember(&who, Remember::parse(arguments)?)).await?))
}

async fn remember_all(
    State(app): State<App>,
    Extension(who): Who,
    Arguments(arguments): Arguments,
) -> Reply<Value> {
    let results =
        app.call(move |engine| engine.remember_all(&who, Batch::parse(arguments)?)).await?;
    Ok(Json(json!({"results": results})))
}

async fn memory(
    State(app): State<App>,
    Extension(who): Who,
    Segment(id): Segment,
) -> Reply<Memory> {
    let memory = app.call(move |engine| engine.memory(&who, &id.parse()?)).await?;
    if let Some(deleted_at) = memory.deleted_at {
        let message = format!(
            "The memory {} was moved to the trash at {deleted_at:.0}. The inspect tool still shows it.",
            memory.id
        );
        return Err(Error::new(ErrorCode::NotFound, message).into());
    }
    Ok(Json(memory))
}

async fn forget(
    State(app): State<App>,
    Extension(who): Who,
    Segment(id): Segment,
    Arguments(mut arguments): Arguments,
) -> Reply<Forgotten> {
    if let Some(object) = arguments.as_object_mut() {
        object.insert("id".to_owned(), id.into());
    }
    Ok(Json(app.call(move |engine| engine.forget(&who, &Forget::parse(arguments)?)).await?))
}

async fn search(
    State(app): State<App>,
    Extension(who): Who,
    Arguments(arguments): Arguments,
) -> Reply<Recalled> {
    let request = Recall::parse(arguments)?;
    let tokens = request.budget;
    let mut recalled = app.call(move |engine| engine.recall(&who, &request)).await?;
    if let Some(tokens) = tokens {
        budget::fit(&mut recalled, tokens);
    }
    Ok(Json(recalled))
}

async fn stats(
    State(app): State<App>,
    Extension(who): Who,
    Arguments(arguments): Arguments,
) -> Reply<Stats> {
    Ok(Json(app.call(move |engine| engine.stats(&who, &Status::parse(arguments)?)).await?))
}

async fn backfill(State(app): State<App>, Extension(who): Who) -> Reply<Stats> {
    Ok(Json(app.call(move |engine| engine.backfill_embeddings(&who)).await?))
}

async fn tokens(State(app): State<App>, Extension(who): Who) -> Reply<Value> {
    Ok(Json(json!({"tokens": app.call(move |engine| engine.tokens(&who)).await?})))
}

async fn create_token(
    State(app): State<App>,
    Extension(who): Who,
    Arguments(arguments): Arguments,
) -> Reply<IssuedToken> {
    Ok(Json(app.call(move |engine| engine.create_token(&who, NewToken::parse(arguments)?)).await?))
}

async fn rotate_token(
    State(app): State<App>,
    Extension(who): Who,
    Segment(name): Segment,
) -> Reply<IssuedToken> {
    Ok(Json(app.call(move |engine| engine.rotate_token(&who, &name)).await?))
}

async fn revoke_token(
    State(app): State<App>,
    Extension(who): Who,
    Segment(name): Segment,
) -> Reply<TokenInfo> {
    Ok(Json(app.call(move |engine| engine.revoke_token(&who, &name)).await?))
}

async fn first_token(State(app): State<App>, Extension(who): Who) -> Reply<Option<IssuedToken>> {
    require_pairing(&who)?;
    Ok(Json(app.call(move |engine| engine.create_first_token(&who)).await?))
}

async fn stop(
    State(app): State<App>,
    Extension(who): Who,
) -> Result<(StatusCode, Json<Value>), Failure> {
    require_pairing(&who)?;
    app.shutdown.cancel();
    Ok((StatusCode::ACCEPTED, Json(json!({"status": "stopping"}))))
}

fn require_pairing(who: &Principal) -> Result<()> {
    let refusal = || {
        Error::new(
            ErrorCode::Forbidden,
            "Only the lorekeep command on the server's machine may do this.",
        )
    };
    who.is_paired().then_some(()).ok_or_else(refusal)
}
