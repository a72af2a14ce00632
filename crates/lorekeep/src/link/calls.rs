//! Calls the server for a sync, which waits out a rate limit and goes on past a file that is refused.

use std::fmt;
use std::time::Duration;

use anyhow::{Result, anyhow};
use lorekeep_server::API;
use lorekeep_types::MemoryId;
use serde_json::{Value, json};

use crate::client::Client;
use crate::connection::Reply;

const RATE_LIMIT_PAUSE: Duration = Duration::from_secs(1);
/// A rate limit is for a minute, so a longer wait would not help.
const MAX_PAUSES: usize = 60;

/// The server will not take this file, though it may take the others.
#[derive(Debug)]
pub(super) struct Refused(String);

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refused {}

/// A call with a null `body` has none.
pub(super) fn send(client: &mut Client, method: &str, path: &str, body: &Value) -> Result<Reply> {
    let (path, body) =
        (format!("{API}{path}"), if body.is_null() { String::new() } else { body.to_string() });
    let mut send = || client.send(method, &path, Vec::new(), body.as_bytes());
    for _ in 0..MAX_PAUSES {
        match send()? {
            reply if reply.status == 429 => std::thread::sleep(RATE_LIMIT_PAUSE),
            reply => return Ok(reply),
        }
    }
    send()
}

pub(super) fn checked(reply: Reply) -> Result<Reply> {
    match reply.status {
        200 => Ok(reply),
        400 | 409 | 413 => Err(Refused(reply.problem()).into()),
        _ => Err(anyhow!(reply.problem())),
    }
}

pub(super) fn trash(client: &mut Client, id: &MemoryId) -> Result<()> {
    let reason = json!({"reason": "It was deleted from its linked folder."});
    let reply = send(client, "DELETE", &format!("/memories/{id}"), &reason)?;
    if reply.status == 404 { Ok(()) } else { checked(reply).map(drop) }
}
