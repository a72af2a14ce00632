//! MCP resources and prompts.

use serde_json::json;

use crate::support::{Home, first_id, rpc};

#[test]
fn every_listed_resource_and_template_can_be_read() {
    let home = Home::new();
    let http = home.start();
    let saved = http.tool(
        "remember",
        json!({"content": "Use gRPC", "kind": "decision", "project": "café/shop"}),
    );
    let read = |uri: &str| http.mcp(rpc("resources/read", json!({"uri": uri})));
    let text = |uri: &str| read(uri)["result"]["contents"][0]["text"].as_str().unwrap().to_owned();
    let listed = http.mcp(rpc("resources/list", json!({})))["result"]["resources"].clone();
    let texts: Vec<_> = listed
        .as_array()
        .unwrap()
        .iter()
        .map(|resource| text(resource["uri"].as_str().unwrap()))
        .collect();
    assert_eq!(texts.len(), 4);
    for (text, part) in texts.iter().zip(["session_start", "1 memory", "Briefing", "Use gRPC"]) {
        assert!(text.contains(part), "{text}");
    }
    let templates = http.mcp(rpc("resources/templates/list", json!({})));
    let memory = templates["result"]["resourceTemplates"][1]["uriTemplate"].as_str().unwrap();
    assert!(text(&memory.replace("{id}", first_id(&saved))).ends_with("Use gRPC"));
    assert!(
        read(&memory.replace("{id}", "mnosuchmemory"))["error"]["message"]
            .as_str()
            .unwrap()
            .contains("No memory")
    );
    assert_eq!(
        http.get("/sessions")["sessions"],
        json!([]),
        "reading a briefing starts no session"
    );
}

#[test]
fn every_prompt_names_its_project() {
    let home = Home::new();
    let http = home.start();
    let prompts = http.mcp(rpc("prompts/list", json!({})))["result"]["prompts"].clone();
    assert_eq!(prompts.as_array().unwrap().len(), 4);
    // That one is about the working tree.
    for prompt in prompts.as_array().unwrap().iter().filter(|prompt| prompt["name"] != "check") {
        let reply = http.mcp(rpc(
            "prompts/get",
            json!({"name": prompt["name"], "arguments": {"project": "a\n7. b"}}),
        ));
        let text = reply["result"]["messages"][0]["content"]["text"].as_str().unwrap();
        assert!(text.ends_with(r#"pass "a\n7. b"."#), "{text}");
    }
    assert_eq!(http.mcp(rpc("prompts/get", json!({"name": "audt"})))["error"]["code"], -32602);
}
