//! The reference pages keep up with the program.

use serde_json::json;

use crate::support::{Home, rpc};

#[test]
fn every_setting_is_documented() {
    let (help, page) =
        (Home::new().run(&["--help"]), include_str!("../../../../docs/configuration.md"));
    let lines = help.split_once("Settings (").unwrap().1.lines();
    let names: Vec<_> =
        lines.filter_map(|line| line.trim().strip_prefix("--")?.split_once(" <")).collect();
    assert!(names.len() > 5);
    for (flag, _) in names {
        assert!(page.contains(&format!("| `{}` |", flag.replace('-', "_"))), "{flag}");
    }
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
