//! Fills a store with what format 2 added, and makes use of it all again.

use lorekeep_testkit::eventually;
use serde_json::{Value, json};

use crate::support::{Home, Http};

const PRIVATE: &str = "Night shifts make me seasick";
const TIED: &str = "Soundings are rounded down";
const KEY: &str = "first-sounding";

/// Returns the token of a user who has a private memory.
pub(super) fn fill(home: &Home, http: &Http) -> Value {
    let charts = home.repository("charts", &["src/depth.rs"]);
    charts.remember(&[TIED, "--path", "src/depth.rs"]);
    charts.edit("src/depth.rs", ", 3);", ", 33);");
    charts.commit();
    eventually("the change is reported", || {
        charts.command(&["check"]).output().unwrap();
        http.get("/findings?project=charts")["findings"][0].as_object().map(drop)
    });

    let token =
        http.api("POST", "/tokens", json!({"name": "ines", "user": "ines"}))["token"].take();
    let ines = Http::new(&http.url, token.as_str().unwrap());
    let private = json!({"content": PRIVATE, "project": "charts", "audience": "private"});
    ines.with("idempotency-key", KEY).api("POST", "/memories", private);
    let details = json!({"status": "open", "due": "2020-06-01"});
    let task = json!({"content": "Survey the bar", "kind": "task", "details": details, "project": "charts"});
    ines.api("POST", "/memories", task);
    home.wait_until_embedded();
    ines.tool("recall", json!({"query": "night shifts", "project": "charts"}));
    assert!(ines.get("/session-logs?project=charts")["logs"][0].is_object());
    let folder = json!({"folder": "/home/ines/logbook", "project": "charts", "mode": "follow", "summary": "2 unchanged"});
    ines.api("POST", "/linked-folders", folder);
    token
}

pub(super) fn read_from(http: &Http, token: &str) {
    let ines = Http::new(&http.url, token);
    let found = |caller: &Http, query: &str| {
        let search = json!({"query": query, "project": "charts", "depth": "quick"});
        caller.api("POST", "/search", search)["hits"][0].clone()
    };
    assert_eq!(
        (&found(&ines, "seasick")["excerpt"], found(http, "seasick")),
        (&json!(PRIVATE), Value::Null)
    );
    assert_eq!(found(http, "survey")["overdue"], true);
    assert!(http.get("/ties?project=charts").to_string().contains("src/depth.rs"));
    assert_eq!(ines.get("/linked-folders")["folders"][0]["summary"], "2 unchanged");
    let stats = ines.get("/stats?project=charts&by=user");
    assert_eq!(
        (&stats["memories"], &stats["breakdowns"][0]["counts"][0]["name"]),
        (&json!(3), &json!("ines"))
    );
}

pub(super) fn write_to(http: &Http, token: &str) {
    let ines = Http::new(&http.url, token);
    let private = ines.api("POST", "/search", json!({"query": "seasick", "project": "charts"}))["hits"][0]["id"].take();
    ines.api(
        "PATCH",
        &format!("/memories/{}", private.as_str().unwrap()),
        json!({"audience": "shared"}),
    );
    assert_eq!(http.get("/stats?project=charts")["memories"], 3);
    http.api("DELETE", "/users/ines", Value::Null);
    assert_eq!(ines.send("GET", "/api/v1/projects", "").0, 401);
}
