//! Posts one message to the server. If a remote one cannot be reached, it answers what it can by itself.

use std::time::Duration;

use lorekeep_server::{
    Operation, Profile, RpcEnvelope, mcp_headers, offline_result, own_profile, rpc_error,
    tool_reply,
};
use lorekeep_types::limits;
use serde_json::{Value, json};

use crate::client::Client;
use crate::connection::{Connection, Unreachable};
use crate::offline::{Kept, Outbox};

/// The agent needs nothing from the replies of these tools, so their calls can wait in the outbox.
const CAN_WAIT: [&str; 4] = ["remember", "revise", "relate", "session_end"];
const DELIVERY_INTERVAL: Duration = Duration::from_secs(5);
const DELIVERY_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) enum Answer {
    OfServer(Value),
    Own(Value),
}

impl Answer {
    pub(super) fn into_reply(self) -> Value {
        let (Self::OfServer(reply) | Self::Own(reply)) = self;
        reply
    }
}

/// `request` is the message as JSON, or null. With no profile, a remote server chooses. A notification
/// gets no answer.
pub(super) fn forward(
    client: &mut Client,
    profile: Option<&Profile>,
    message: &[u8],
    request: &Value,
) -> Option<Answer> {
    let route =
        profile.map_or("/mcp".to_owned(), |profile| format!("/compat/{}/mcp", profile.name));
    let RpcEnvelope { id, method } = RpcEnvelope::of(message).unwrap_or_default();
    tracing::debug!(method, bytes = message.len(), "forwarding");
    let (profile, headers) = (profile.unwrap_or(own_profile()), mcp_headers(message));
    let failure = |code, problem: &str| Answer::Own(rpc_error(&id, code, problem));
    let answer = if message.len() > limits::REQUEST_BYTES {
        failure(RpcEnvelope::INVALID_REQUEST, &limits::request_too_large().message)
    } else {
        let sent = match can_wait(profile, request) {
            Some(Ok(())) => client.save(&route, headers, message, None),
            _ => client.send("POST", &route, headers, message),
        };
        match sent {
            Ok(reply) if reply.status == 202 => return None,
            Ok(reply) => match serde_json::from_slice::<Value>(&reply.body) {
                Ok(json) if json.is_array() || json["jsonrpc"] == "2.0" => Answer::OfServer(json),
                _ => failure(RpcEnvelope::INTERNAL_ERROR, &reply.problem()),
            },
            Err(error) => offline_reply(client, profile, request, &error).map_or_else(
                || {
                    failure(
                        RpcEnvelope::INTERNAL_ERROR,
                        &format!("Lorekeep is unavailable: {error:#}"),
                    )
                },
                Answer::Own,
            ),
        }
    };
    (!id.is_null() || method.is_none()).then_some(answer)
}

/// Returns `None` for a request that cannot, and the fault in one that the server would refuse.
fn can_wait(profile: &Profile, request: &Value) -> Option<lorekeep_types::Result<()>> {
    let tool = own_tool(profile, request).filter(|tool| CAN_WAIT.contains(tool))?;
    Some((Operation::of_tool(tool)?.check)(request["params"]["arguments"].clone()))
}

fn own_tool<'a>(profile: &Profile, request: &'a Value) -> Option<&'a str> {
    let is_own = request["method"] == "tools/call" && profile.name == own_profile().name;
    request["params"]["name"].as_str().filter(|_| is_own)
}

fn offline_reply(
    client: &Client,
    profile: &Profile,
    request: &Value,
    error: &anyhow::Error,
) -> Option<Value> {
    let outbox = client.outbox().filter(|_| error.is::<Unreachable>() || error.is::<Kept>())?;
    if error.is::<Kept>() {
        let text = format!(
            "The memory server cannot be reached, so this is kept on this machine and will be delivered. \
             Do not send it again. Saves that wait: {}.",
            outbox.waiting()
        );
        return Some(tool_reply(request, &text, false));
    }
    if let Some(Err(fault)) = can_wait(profile, request) {
        return Some(tool_reply(request, &fault.message, true));
    }
    if own_tool(profile, request) == Some("session_start") {
        let last = client.last_briefing(request["params"]["arguments"]["project"].as_str())?;
        return Some(tool_reply(request, &last.with_its_age(), false));
    }
    Some(
        json!({"jsonrpc": "2.0", "id": request["id"], "result": offline_result(profile, request)?}),
    )
}

/// An agent may make no further call, so what waits is also tried in between.
pub(super) fn keep_delivering(outbox: &Outbox, connection: &Connection) {
    loop {
        std::thread::sleep(DELIVERY_INTERVAL);
        if let Err(error) = outbox.deliver(connection, || DELIVERY_TIMEOUT) {
            tracing::debug!(error = format!("{error:#}"), "saves still wait");
        }
    }
}
