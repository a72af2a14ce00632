//! Reads request bodies within the limits on size, time and memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;
use http_body_util::BodyExt;
use lorekeep_types::{Error, ErrorCode, Result, limits};
use serde_json::Value;
use tokio::sync::OwnedSemaphorePermit;

use crate::App;
use crate::failure::overloaded;

/// A refused body is read and dropped up to this size, since a client that is still sending would
/// see a broken connection instead of the refusal.
const DRAINED_BYTES: usize = 4 * limits::REQUEST_BYTES;
/// This much of each is not counted, so that large requests cannot crowd out the usual ones. The
/// number of connections bounds it.
const FREE_BYTES: usize = 16 << 10;

/// A body's part of the server's memory. Keep it until the request is answered.
pub struct BodyPermit(Option<OwnedSemaphorePermit>);

impl BodyPermit {
    fn grow_to(&mut self, app: &App, bytes: usize) -> bool {
        let held = self.0.as_ref().map_or(0, OwnedSemaphorePermit::num_permits);
        let more = bytes.saturating_sub(FREE_BYTES + held) as u32;
        let Ok(mut permit) = Arc::clone(&app.body_bytes).try_acquire_many_owned(more) else {
            self.0 = None;
            return false;
        };
        self.0.take().into_iter().for_each(|held| permit.merge(held));
        self.0 = Some(permit);
        true
    }
}

pub async fn read(app: &App, headers: &HeaderMap, body: Body) -> Result<(Vec<u8>, BodyPermit)> {
    let declared = headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok());
    let waits_for_us = headers.contains_key(header::EXPECT);
    let most = if waits_for_us { limits::REQUEST_BYTES } else { DRAINED_BYTES };
    if declared.is_some_and(|bytes| bytes.parse().is_ok_and(|bytes: usize| bytes > most)) {
        return Err(limits::request_too_large());
    }
    in_time(app, gather(app, body)).await
}

/// A connection whose body was refused unread gets closed, and a client that is not told so would
/// send its next request into it.
pub(crate) async fn close_if_unread(request: Request, next: Next) -> Response {
    if request.body().is_end_stream() {
        return next.run(request).await;
    }
    let was_read = Arc::new(AtomicBool::new(false));
    let noted = Arc::clone(&was_read);
    let note = move |_: &_| noted.store(true, Ordering::Relaxed);
    let mut response = next.run(request.map(|body| Body::new(body.inspect_frame(note)))).await;
    if !was_read.load(Ordering::Relaxed) {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

/// A caller who has not signed in may send only a small body.
pub async fn read_small(app: &App, body: Body) -> Result<Vec<u8>> {
    let too_large =
        |_| Error::too_large(format!("The body is cut off, or over {FREE_BYTES} bytes."));
    let reading = axum::body::to_bytes(body, FREE_BYTES);
    in_time(app, async { Ok(reading.await.map_err(too_large)?.into()) }).await
}

async fn in_time<T>(app: &App, reading: impl Future<Output = Result<T>>) -> Result<T> {
    let timeout = app.options.bounds.transfer;
    tokio::time::timeout(timeout, reading).await.unwrap_or_else(|_| {
        let message = format!(
            "The body did not arrive within {timeout:?}. Send it again, or in smaller parts."
        );
        Err(Error::new(ErrorCode::Timeout, message))
    })
}

async fn gather(app: &App, mut body: Body) -> Result<(Vec<u8>, BodyPermit)> {
    let (mut kept, mut permit, mut received) = (Some(Vec::new()), BodyPermit(None), 0);
    while received <= DRAINED_BYTES
        && let Some(frame) = body.frame().await
    {
        let frame = frame.map_err(|error| {
            Error::invalid(format!("The body was cut off ({error}). Send it again."))
        })?;
        let data = frame.data_ref().map_or(&[][..], |data| data);
        received += data.len();
        kept = kept.filter(|_| received <= limits::REQUEST_BYTES && permit.grow_to(app, received));
        kept.iter_mut().for_each(|bytes| bytes.extend(data));
    }
    if received > limits::REQUEST_BYTES {
        return Err(limits::request_too_large());
    }
    let mut bytes = kept.ok_or_else(|| overloaded("too many large requests are under way"))?;
    // Windows tools put a byte-order mark before UTF-8.
    if bytes.starts_with("\u{FEFF}".as_bytes()) {
        bytes.drain(..3);
    }
    Ok((bytes, permit))
}

pub(crate) fn json(bytes: &[u8]) -> Result<Value> {
    serde_json::from_slice(bytes).map_err(|error| {
        let cause = if error.to_string().starts_with("recursion limit") {
            let depth = limits::METADATA_DEPTH;
            format!("it is nested too deeply, and metadata may be nested {depth} deep at most")
        } else {
            error.to_string()
        };
        Error::invalid(format!(
            "The body cannot be read as JSON: {cause}. Send valid JSON in UTF-8."
        ))
    })
}
