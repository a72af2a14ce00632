//! Reads request bodies within the size limit.

use axum::body::Body;
use axum::http::{HeaderMap, header};
use http_body_util::BodyExt;
use lorekeep_types::{Error, Result, limits};
use serde_json::Value;

/// An oversized body is read and dropped up to this size, since a client that is still sending
/// would see a broken connection instead of the refusal.
const DRAINED_BYTES: usize = 4 * limits::REQUEST_BYTES;

pub(crate) async fn read(headers: &HeaderMap, mut body: Body) -> Result<Vec<u8>> {
    let declared = headers
        .get(header::CONTENT_LENGTH)
        .and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    let waits_for_us = headers.contains_key(header::EXPECT);
    if declared.is_some_and(|bytes| {
        bytes > if waits_for_us { limits::REQUEST_BYTES } else { DRAINED_BYTES }
    }) {
        return Err(limits::request_too_large());
    }
    let (mut bytes, mut received) = (Vec::new(), 0);
    while received <= DRAINED_BYTES
        && let Some(frame) = body.frame().await
    {
        let frame = frame.map_err(|error| {
            Error::invalid(format!("The body was cut off ({error}). Send it again."))
        })?;
        let data = frame.data_ref().map_or(&[][..], |data| data);
        received += data.len();
        if received <= limits::REQUEST_BYTES {
            bytes.extend(data);
        }
    }
    if received > limits::REQUEST_BYTES {
        return Err(limits::request_too_large());
    }
    // Windows tools put a byte-order mark before UTF-8.
    if bytes.starts_with("\u{FEFF}".as_bytes()) {
        bytes.drain(..3);
    }
    Ok(bytes)
}

pub(crate) fn json(bytes: &[u8]) -> Result<Value> {
    serde_json::from_slice(bytes).map_err(|error| {
        let cause = if error.to_string().starts_with("recursion limit") {
            format!(
                "it is nested too deeply, and metadata may be nested {} deep at most",
                limits::METADATA_DEPTH
            )
        } else {
            error.to_string()
        };
        Error::invalid(format!(
            "The body cannot be read as JSON: {cause}. Send valid JSON in UTF-8."
        ))
    })
}
