//! How much the server takes on at once, and how long it waits for a client.

use std::time::Duration;

use lorekeep_types::limits;

#[derive(Debug, Clone)]
pub struct Bounds {
    pub connections: usize,
    /// Loopback and proxies are not held to this.
    pub connections_per_address: usize,
    /// The bodies of all the requests that are being read or answered share this much memory.
    pub body_bytes: usize,
    pub streams: usize,
    pub streams_per_caller: usize,
    /// A connection waits this long for its next request. Load balancers keep an idle one for a
    /// minute, and must never reuse one that is just being closed.
    pub idle: Duration,
    /// A client has this long to send a whole body, and to take any part of a reply.
    pub transfer: Duration,
    /// An event stream waits this long for its next message.
    pub stream_idle: Duration,
    /// An idle event stream gets a comment this often, since proxies would otherwise close it.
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
