//! The little of JSON-RPC that the transports, and the stdio bridge, handle themselves.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use lorekeep_types::limits;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::auth::as_label;

pub fn rpc_error(id: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

/// The outside of a message. It can often be read when the inside cannot, as with half an emoji
/// in an argument, and an error must carry the id or the client waits for ever.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct RpcEnvelope {
    /// A notification's id is null.
    pub id: Value,
    pub method: Option<String>,
}

impl RpcEnvelope {
    pub(crate) const PARSE_ERROR: i32 = -32700;
    pub const INVALID_REQUEST: i32 = -32600;
    pub(crate) const INVALID_PARAMS: i32 = -32602;
    pub const INTERNAL_ERROR: i32 = -32603;

    pub fn of(message: &[u8]) -> Option<Self> {
        let is_object = message.trim_ascii_start().starts_with(b"{");
        is_object.then(|| serde_json::from_str(&String::from_utf8_lossy(message)).ok())?
    }
}

/// A client names itself in `initialize`, or from revision 2026-07-28 on in any request.
pub fn client_name(message: &Value) -> Option<String> {
    let params = &message["params"];
    let name = params["_meta"]["io.modelcontextprotocol/clientInfo"]["name"].as_str();
    let name = name.or(params["clientInfo"]["name"].as_str())?;
    as_label(&name[..name.floor_char_boundary(limits::NAME_BYTES / 4)])
}

/// A request names its revision from 2026-07-28 on.
pub(super) fn protocol_version(message: &Value) -> Option<&str> {
    message["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str()
}

/// Makes the reply to a tool's call that the bridge answers by itself.
pub fn tool_reply(call: &Value, text: &str, is_error: bool) -> Value {
    let mut result = json!({"content": [{"type": "text", "text": text}], "isError": is_error});
    if protocol_version(call).is_some() {
        result["resultType"] = "complete".into();
    }
    json!({"jsonrpc": "2.0", "id": call["id"], "result": result})
}

/// The headers that HTTP requires from revision 2026-07-28 on, for a message that came without.
pub fn mcp_headers(message: &[u8]) -> Vec<(&'static str, String)> {
    let Ok(message) = serde_json::from_slice::<Value>(message) else { return Vec::new() };
    let params = &message["params"];
    let Some(version) = protocol_version(&message) else {
        return Vec::new();
    };
    let name = params["name"].as_str().or(params["uri"].as_str());
    let headers = [
        ("mcp-protocol-version", Some(version)),
        ("mcp-method", message["method"].as_str()),
        ("mcp-name", name),
    ];
    headers.into_iter().filter_map(|(header, value)| Some((header, header_safe(value?)))).collect()
}

fn header_safe(value: &str) -> String {
    if value.bytes().all(|byte| byte.is_ascii_graphic()) && !value.starts_with("=?") {
        return value.to_owned();
    }
    format!("=?base64?{}?=", BASE64_STANDARD.encode(value))
}
