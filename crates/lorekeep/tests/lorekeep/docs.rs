//! The reference pages keep up with the program.

use lorekeep_testkit::{cell, keep_reference};
use serde_json::{Value, json};

use crate::support::{Home, rpc};

fn text(value: &Value) -> String {
    cell(value.as_str().unwrap_or_default())
}

fn row(name: &str, schema: &Value, is_required: bool) -> String {
    let choices =
        schema["enum"].as_array().map(|all| Vec::from_iter(all.iter().map(text)).join(", "));
    let shape = choices.unwrap_or_else(|| text(&schema["type"]));
    let required = if is_required { ", required" } else { "" };
    format!("| `{name}` | {shape}{required} | {} |\n", text(&schema["description"]))
}

fn rows(schema: &Value) -> String {
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let arguments = schema["properties"].as_object().into_iter().flatten();
    arguments.map(|(name, argument)| row(name, argument, required.contains(&json!(name)))).collect()
}

fn table(rows: String) -> String {
    if rows.is_empty() {
        rows
    } else {
        format!("\n| Argument | Type | Meaning |\n|---|---|---|\n{rows}")
    }
}

#[test]
fn the_reference_of_tools_is_current() {
    let mut page = "# Tools\n\nAs `tools/list` gives them, which is briefly, to spare an agent's context. \
                    [Routes](routes.md) explains each argument in full, and [the API](../api.md#mcp) says \
                    how the tools behave.\n"
        .to_owned();
    for tool in
        Home::new().start().mcp(rpc("tools/list", json!({})))["result"]["tools"].as_array().unwrap()
    {
        page += &format!("\n## `{}`\n\n{}\n", text(&tool["name"]), text(&tool["description"]));
        page += &table(rows(&tool["inputSchema"]));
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
fn the_reference_of_routes_is_current() {
    let mut page =
        "# Routes\n\nEach is under `/api/v1`. [The API](../api.md) says how to call them, and a \
                    running server describes their replies at `/docs`. The default of a `budget` applies only to a tool.\n"
            .to_owned();
    let document = Home::new().start().get("/openapi.json");
    let fields = |object: &Value| object.as_object().cloned().unwrap_or_default();
    for (path, methods) in fields(&document["paths"]) {
        for (method, route) in fields(&methods) {
            let (method, path) = (method.to_uppercase(), path.trim_start_matches("/api/v1"));
            page += &format!("\n## `{method} {path}`\n\n{}.\n", text(&route["summary"]));
            let outside = route["parameters"].as_array().unwrap().iter().map(|parameter| {
                let schema = parameter.get("schema");
                let schema = schema.unwrap_or(&parameter["content"]["application/json"]["schema"]);
                row(&text(&parameter["name"]), schema, parameter["required"] == true)
            });
            let body = &route["requestBody"]["content"]["application/json"]["schema"];
            page += &table(String::from_iter(outside) + &rows(body));
        }
    }
    keep_reference("routes.md", &page);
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
