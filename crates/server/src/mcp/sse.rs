//! The HTTP+SSE transport of revision 2024-11-05: replies to posts come back on an event stream.
//!
//! This is the only place where the server keeps anything about a connection.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, OnceLock};

use axum::extract::{Query, Request, State};
use axum::http::{HeaderValue, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use futures_util::{StreamExt, stream};
use lorekeep_engine::{Principal, random_bits};
use lorekeep_types::{Error, ErrorCode};
use parking_lot::Mutex;
use tokio::sync::mpsc;

use super::http::{Endpoint, name_client, reply_in};
use super::rpc::{RpcEnvelope, client_name, mcp_headers};
use crate::failure::{Failure, overloaded};
use crate::http::body;
use crate::{App, Bounds};

/// A stream may be owed this many replies. A further post waits for the client to read.
const REPLIES_IN_FLIGHT: usize = 64;

#[derive(Clone)]
struct Streams {
    app: App,
    endpoints: Arc<[Endpoint]>,
    open: Arc<Mutex<HashMap<String, Stream>>>,
}

impl AsRef<[Endpoint]> for Streams {
    fn as_ref(&self) -> &[Endpoint] {
        &self.endpoints
    }
}

#[derive(Clone)]
struct Stream {
    endpoint: Endpoint,
    owner: Principal,
    /// This is the name that the client gave when it initialised.
    client: Arc<OnceLock<String>>,
    sender: mpsc::Sender<Event>,
}

/// Unlists a stream when its client goes away.
struct Listing(Streams, String);

impl Drop for Listing {
    fn drop(&mut self) {
        self.0.open.lock().remove(&self.1);
    }
}

impl Streams {
    fn list(&self, session: &str, stream: Stream) -> Result<(), Error> {
        let (bounds, mut open) = (&self.app.options.bounds, self.open.lock());
        let own = open.values().filter(|other| other.owner.identity() == stream.owner.identity());
        let most = bounds.streams_per_caller;
        if own.count() >= most {
            let message = format!(
                "This token has {most} open streams, which is the limit. Close one, or use /mcp."
            );
            return Err(Error::new(ErrorCode::RateLimited, message));
        }
        if open.len() >= bounds.streams {
            return Err(overloaded("too many streams are open"));
        }
        open.insert(session.to_owned(), stream);
        Ok(())
    }
}

pub(super) fn routes(app: App, endpoints: Arc<[Endpoint]>) -> Router {
    let streams = Streams { app, endpoints, open: Arc::default() };
    Router::new()
        .route("/sse", get(open))
        .route("/compat/{profile}/sse", get(open))
        .route("/messages", post(receive))
        .with_state(streams)
}

async fn open(
    State(streams): State<Streams>,
    Extension(who): Extension<Principal>,
    endpoint: Endpoint,
) -> Result<Response, Failure> {
    let session = format!("{:016x}{:016x}", random_bits()?, random_bits()?);
    let (sender, receiver) = mpsc::channel(REPLIES_IN_FLIGHT);
    streams.list(&session, Stream { endpoint, owner: who, client: Arc::default(), sender })?;
    let Bounds { keepalive, stream_idle, .. } = streams.app.options.bounds;
    let endpoint =
        Event::default().event("endpoint").data(format!("/messages?sessionId={session}"));
    let listing = Listing(streams.clone(), session);
    let replies = stream::unfold((receiver, listing), move |(mut receiver, listing)| async move {
        let reply = tokio::time::timeout(stream_idle, receiver.recv()).await.ok()??;
        Some((reply, (receiver, listing)))
    });
    let events =
        stream::iter([endpoint]).chain(replies).take_until(streams.app.shutdown.cancelled_owned());
    let sse =
        Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::new().interval(keepalive));
    // Without this header, nginx holds events back until its buffer fills.
    Ok(([("x-accel-buffering", "no")], sse).into_response())
}

async fn receive(
    State(streams): State<Streams>,
    Extension(who): Extension<Principal>,
    request: Request,
) -> Result<StatusCode, Failure> {
    let (mut parts, body) = request.into_parts();
    let (bytes, permit) = body::read(&streams.app, &parts.headers, body).await?;
    let closed = || {
        Error::not_found(
            "That sessionId has no open stream. GET /sse and post to the endpoint that it names.",
        )
    };
    let Query(query) =
        Query::<HashMap<String, String>>::try_from_uri(&parts.uri).unwrap_or_default();
    let session = query.get("sessionId");
    let stream = session.and_then(|session| streams.open.lock().get(session).cloned());
    let stream =
        stream.filter(|stream| stream.owner.identity() == who.identity()).ok_or_else(closed)?;
    if stream.client.get().is_none()
        && let Some(name) = serde_json::from_slice(&bytes).ok().as_ref().and_then(client_name)
    {
        stream.client.get_or_init(|| name);
    }
    name_client(&mut parts, stream.client.get().cloned());
    if let Some(who) = parts.extensions.get_mut::<Principal>() {
        let labels = who.labels_mut();
        labels.session = labels.session.take().or(session.cloned());
    }
    let slot = stream.sender.reserve_owned().await.map_err(|_| closed())?;
    for (name, value) in mcp_headers(&bytes) {
        if let Ok(value) = HeaderValue::try_from(value) {
            parts.headers.insert(name, value);
        }
    }
    tokio::spawn(async move {
        let _held = permit;
        let id = RpcEnvelope::of(&bytes).unwrap_or_default().id;
        if let Some(reply) = reply_in(stream.endpoint.answer(parts, &bytes).await, &id).await {
            slot.send(Event::default().event("message").data(reply.to_string()));
        }
    });
    Ok(StatusCode::ACCEPTED)
}
