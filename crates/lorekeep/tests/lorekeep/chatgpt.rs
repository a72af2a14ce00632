//! ChatGPT's `search` and `fetch`.

use serde_json::{Value, json};

use crate::profiles::mcp;
use crate::support::{Home, text_of, tool_call};

#[test]
fn a_result_can_be_fetched_whole_and_its_url_opens_it() {
    let home = Home::new();
    let http = home.start();
    let reply = |tool: &str, arguments| mcp(&http, "chatgpt", tool_call(tool, arguments));
    let call = |tool: &str, arguments| {
        let reply = reply(tool, arguments);
        let text: Value = serde_json::from_str(&text_of(&reply)).unwrap();
        assert_eq!(text, reply["result"]["structuredContent"]);
        text
    };
    let save = |fields| http.api("POST", "/memories", fields)["id"].as_str().unwrap().to_owned();
    let old = save(
        json!({"content": "The crane\nlifts two tons", "project": "dock", "at": "2026-01-10"}),
    );
    let url = format!("{}/ui/memories/{old}", http.url);
    assert_eq!(
        call("search", json!({"query": "crane"})),
        json!({"results": [{"id": old, "title": "The crane lifts two tons", "url": url}]})
    );
    assert_eq!(http.send("GET", &url[http.url.len()..], "").0, 200);

    let long = format!("The crane lifts five tons. {}", "It was refitted. ".repeat(2000));
    let new = save(
        json!({"content": long.trim(), "title": "Crane", "project": "dock", "supersedes": [old]}),
    );
    let found = call("search", json!({"query": "crane"}));
    assert_eq!(
        (&found["results"][0]["title"], &found["results"][1]),
        (&json!("Crane"), &Value::Null)
    );
    assert_eq!(call("fetch", json!({"id": new}))["text"], long.trim());
    assert_eq!(
        call("fetch", json!({"id": old}))["metadata"],
        json!({"kind": "fact", "date": "2026-01-10T00:00:00Z", "project": "dock", "replaced_by": new})
    );
    assert_eq!(call("search", json!({"query": "zebra"})), json!({"results": []}));
    http.api("DELETE", &format!("/memories/{new}"), Value::Null);
    for id in [&new, "nothing"] {
        assert_eq!(reply("fetch", json!({"id": id}))["result"]["isError"], true);
    }
}

#[test]
fn behind_a_proxy_urls_have_the_public_address() {
    let home = Home::new().with("LOREKEEP_PUBLIC_URL", "https://memory.example.com");
    let http = home.start();
    http.api("POST", "/memories", json!({"content": "Tea is at four"}));
    let found = text_of(&mcp(&http, "chatgpt", tool_call("search", json!({"query": "tea"}))));
    assert!(found.contains(r#""url":"https://memory.example.com/ui/memories/m"#), "{found}");
}
