//! Who wrote a memory is taken from the connection and the settings.

use serde_json::{Value, json};

use crate::support::{Bridge, Home, Http, first_id, initialize};

fn writer(http: &Http, reply: &str) -> Value {
    let memory = http.get(&format!("/memories/{}", first_id(reply)));
    json!([memory["user"], memory["device"], memory["client"], memory["token"]])
}

#[test]
fn each_transport_signs_what_it_saves() {
    let home = Home::new();
    home.write_config("user = \"mira\"\ndevice = \"desk\"");
    let http = home.start();
    let mut bridge = Bridge::spawn(home.command(&["mcp"]).env("LOREKEEP_DEVICE", "Läptop"));
    bridge.ask(initialize("2025-11-25"));
    let by_bridge = bridge.tool("remember", json!({"content": "one"}));
    assert_eq!(writer(&http, &by_bridge), json!(["mira", "Läptop", "test", "(local)"]));
    assert_eq!(
        writer(&http, &home.run(&["remember", "two"])),
        json!(["mira", "desk", "cli", "(local)"])
    );

    let script = Http::new(&http.url, home.run(&["token", "create", "ci"]).trim());
    let script = script.with("user-agent", "curl/8.5").with("lorekeep-user", "J%C3%B6rg");
    let by_script = script.tool("remember", json!({"content": "three"}));
    assert_eq!(writer(&http, &by_script), json!(["Jörg", "desk", "curl", "ci"]));
    assert_eq!(
        home.json(&["recall", "--by-user", "jörg", "--by-token", "ci"])["hits"][0]["excerpt"],
        "three"
    );
}

#[test]
fn with_no_setting_a_local_caller_is_the_login_and_a_remote_one_is_unknown() {
    let local = Home::new();
    let http = local.start();
    let by = writer(&http, &http.tool("remember", json!({"content": "one"})));
    assert!(by[0].is_string() && by[1].is_string(), "{by}");
    let published = Home::new().with("LOREKEEP_PUBLIC_URL", "https://memory.example.com");
    let http = published.start();
    let by = writer(&http, &http.tool("remember", json!({"content": "one"})));
    assert!(by[0].is_null() && by[1].is_null() && by[3] == "(settings)", "{by}");
}
