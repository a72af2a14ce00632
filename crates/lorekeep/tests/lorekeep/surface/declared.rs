//! What a server says of itself: each profile's tools, prompts and resources, and its OpenAPI document.

use serde_json::{Value, json};

use super::record::Surface;
use super::shapes::{Schemas, fields, list, text};
use crate::profiles::mcp;
use crate::support::{Http, rpc};

pub(super) fn add_profile(surface: &mut Surface, http: &Http, profile: &str) {
    let listed = |method, name: &str| {
        list(&mcp(http, profile, rpc(method, json!({})))["result"][name]).to_vec()
    };
    for tool in listed("tools/list", "tools") {
        for (direction, schema) in [("takes", "inputSchema"), ("gives", "outputSchema")] {
            if let Some(schema) = tool.get(schema) {
                let key = format!("tool {profile} {} {direction}", text(&tool["name"]));
                Schemas { surface, document: schema }.add(&key, schema);
            }
        }
    }
    for prompt in listed("prompts/list", "prompts") {
        let key = format!("prompt {profile} {} takes", text(&prompt["name"]));
        surface.add(&key, "object");
        for argument in list(&prompt["arguments"]) {
            surface.add(&format!("{key} {}", text(&argument["name"])), "string").required =
                argument["required"] == true;
        }
    }
    let templates = listed("resources/templates/list", "resourceTemplates");
    for resource in listed("resources/list", "resources").iter().chain(&templates) {
        let uri = text(resource.get("uri").unwrap_or(&resource["uriTemplate"]));
        surface.add(&format!("resource {profile} {uri} gives"), text(&resource["mimeType"]));
    }
}

pub(super) fn add_routes(surface: &mut Surface, http: &Http) {
    let document = &http.get("/openapi.json");
    let mut schemas = Schemas { surface, document };
    for (path, methods) in fields(&document["paths"]) {
        for (method, operation) in fields(methods) {
            let route = format!("route {} {path}", method.to_uppercase());
            schemas.surface.add(&format!("{route} takes"), "object");
            for parameter in list(&operation["parameters"]) {
                let key = format!("{route} takes {}", text(&parameter["name"]));
                schemas.add(&key, parameter.get("schema").unwrap_or(json_schema(parameter)));
                schemas.surface.item(&key).required = parameter["required"] == true;
            }
            schemas.add(&format!("{route} takes"), json_schema(&operation["requestBody"]));
            for (media_type, content) in fields(&operation["responses"]["200"]["content"]) {
                match content.get("schema") {
                    Some(schema) => schemas.add(&format!("{route} gives"), schema),
                    None => _ = schemas.surface.add(&format!("{route} gives"), media_type),
                }
            }
        }
    }
    for (status, response) in fields(&document["components"]["responses"]) {
        schemas.add(&format!("status {status} gives"), json_schema(response));
    }
}

fn json_schema(holder: &Value) -> &Value {
    &holder["content"]["application/json"]["schema"]
}
