//! How much the server takes on at once, and how long it waits for a client.

use std::time::Duration;

use lorekeep_types::{Error, ErrorCode, limits};

#[derive(Debug, Clone)]
pub struct Bounds {
    pub connections: usize,
    /// Loopback and proxies are not held to this.
    pub connections_per_address: usize,
    /// Of all the requests that are being read or answered.
    pub body_bytes: usize,
    pub streams: usize,
    pub streams_per_caller: usize,
    /// For the head of the next request. Longer than the minute for which load balancers keep an
    /// idle connection, so that they never reuse one that is just being closed.
    pub idle: Duration,
    /// For the whole of a request's body, and for a client to take any of a reply.
    pub transfer: Duration,
    /// For the next message on an event stream.
    pub stream_idle: Duration,
    /// Between comments on an idle event stream, which proxies would otherwise close.
    pub keepalive: Duration,
}

impl Default for Bounds {
    fn default() -> Self {
        Self {
            connections: 2048,
            connections_per_address: 256,
            body_bytes: 6 * limits::REQUEST_BYTES,
            streams: 512,
            streams_per_caller: 64,
            idle: Duration::from_secs(75),
            transfer: Duration::from_secs(60),
            stream_idle: Duration::from_hours(12),
            keepalive: Duration::from_secs(15),
        }
    }
}

pub(crate) fn overloaded(why: &str) -> Error {
    Error::new(ErrorCode::Unavailable, format!("Nothing was changed: {why}. Try again later."))
}
