//! The results that need no store, which the bridge gives while its server cannot be reached.

use rmcp::model::ProtocolVersion;
use serde_json::{Value, json};

use super::handler::{describe, greeting};
use super::rpc::protocol_version;
use super::{prompts, resources};
use crate::Profile;

/// Returns `None` for a request that only the server can answer. All tools are listed, since only it knows
/// the token's scopes.
pub fn offline_result(profile: &Profile, request: &Value) -> Option<Value> {
    let mut result = match request["method"].as_str()? {
        "initialize" => {
            let asked = &request["params"]["protocolVersion"];
            let is_asked = |known: &&ProtocolVersion| {
                json!(known) == *asked && **known != ProtocolVersion::NO_INITIALIZE
            };
            let version = ProtocolVersion::KNOWN_VERSIONS.iter().find(is_asked);
            let mut result = json!(greeting(profile));
            result["protocolVersion"] =
                json!(version.unwrap_or(&ProtocolVersion::LATEST_WITH_INITIALIZE));
            return Some(result);
        }
        "ping" => return Some(json!({})),
        "server/discover" => {
            let mut own = json!(greeting(profile));
            json!({
                "supportedVersions": ProtocolVersion::KNOWN_VERSIONS,
                "capabilities": own["capabilities"].take(),
                "instructions": own["instructions"].take(),
                "_meta": {"io.modelcontextprotocol/serverInfo": own["serverInfo"].take()},
            })
        }
        "tools/list" => json!({"tools": Vec::from_iter(profile.tools.iter().map(describe))}),
        "prompts/list" => json!({"prompts": prompts::list(profile.prompts)}),
        "resources/list" => json!({"resources": []}),
        "resources/templates/list" => json!({"resourceTemplates": resources::templates(profile)}),
        _ => return None,
    };
    if protocol_version(request).is_some() {
        (result["resultType"], result["ttlMs"], result["cacheScope"]) =
            ("complete".into(), 0.into(), "private".into());
    }
    Some(result)
}
