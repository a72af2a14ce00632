//! The reference pages keep up with the program.

use lorekeep_testkit::{cell, keep_reference};
use serde_json::{Value, json};

use crate::support::{Home, rpc};

#[test]
fn the_reference_of_tools_is_current() {
    let mut page =
        "# Tools\n\nAs `tools/list` gives them. [MCP tools](../tools.md) says how they behave.\n"
            .to_owned();
    let text = |value: &Value| cell(value.as_str().unwrap_or_default());
    for tool in
        Home::new().start().mcp(rpc("tools/list", json!({})))["result"]["tools"].as_array().unwrap()
    {
        page += &format!(
            "\n## `{}`\n\n{}\n\n| Argument | Type | Meaning |\n|---|---|---|\n",
            text(&tool["name"]),
            text(&tool["description"])
        );
        let schema = &tool["inputSchema"];
        for (name, argument) in schema["properties"].as_object().unwrap() {
            let choices = argument["enum"]
                .as_array()
                .map(|choices| Vec::from_iter(choices.iter().map(text)).join(", "));
            let is_required =
                schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            let shape = choices.unwrap_or_else(|| text(&argument["type"]))
                + if is_required { ", required" } else { "" };
            page += &format!("| `{name}` | {shape} | {} |\n", text(&argument["description"]));
        }
    }
    keep_reference("tools.md", &page);
}

#[test]
fn completions_and_man_pages_know_the_commands() {
    let home = Home::new();
    assert!(home.run(&["completions", "fish"]).contains("undelete"));
    home.run(&["man-pages", "."]);
    let page = |name| std::fs::read_to_string(home.path().join(name)).unwrap();
    assert!(
        page("lorekeep.1").contains("embedder")
            && page("lorekeep-token-create.1").contains("scopes")
    );
}

#[test]
fn every_tool_and_argument_is_documented() {
    let (home, page) = (Home::new(), include_str!("../../../../docs/tools.md"));
    for tool in
        home.start().mcp(rpc("tools/list", json!({})))["result"]["tools"].as_array().unwrap()
    {
        let section = page
            .split("\n## ")
            .find(|section| section.starts_with(&format!("`{}`", tool["name"].as_str().unwrap())));
        for argument in tool["inputSchema"]["properties"].as_object().unwrap().keys() {
            assert!(section.unwrap().contains(&format!("`{argument}`")), "{argument}");
        }
    }
}

#[test]
fn every_route_is_documented() {
    let (home, page) = (Home::new(), include_str!("../../../../docs/rest.md"));
    for (path, methods) in home.start().get("/openapi.json")["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            let route =
                format!("`{} {}`", method.to_uppercase(), path.trim_start_matches("/api/v1"));
            assert!(page.contains(&route), "{route}");
        }
    }
}

#[test]
fn a_browser_is_asked_for_a_token_and_then_shown_a_page_that_loads_nothing() {
    let home = Home::new();
    let browser = home.start().without("authorization").with("accept", "text/html");
    let refused = browser.open("GET", "/docs", b"").unwrap();
    assert!(
        refused.status() == 401
            && refused.headers()["www-authenticate"].as_bytes().starts_with(b"Basic")
    );
    // The base64 of a colon and the token.
    let browser = browser.with("authorization", "Basic OnRoZS10b2tlbi1mcm9tLXRoZS1zZXR0aW5ncw==");
    let page = browser.open("GET", "/docs", b"").unwrap().body_mut().read_to_string().unwrap();
    assert!(
        page.contains("/api/v1/memories/{id}/versions") && page.contains(r#"<h3 id="Memory">"#)
    );
    assert!(!page.contains("://") && !page.contains("<script"));
    assert_eq!(
        browser.send("GET", "/api/v1/stats", "").0,
        401,
        "a browser resends it unasked, so it opens nothing else"
    );
}
