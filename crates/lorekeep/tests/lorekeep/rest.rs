use serde_json::{Value, json};

use crate::support::Home;

#[test]
fn a_memory_is_saved_read_found_and_deleted() {
    let home = Home::new();
    let http = home.start();
    let fields = json!({
        "content": "Tea is steeped\r\nfor 3 minutes ", "title": "Tea", "kind": "procedure", "tags": ["tea"],
        "metadata": {"z": [1.1, null], "a": {"b": 9_007_199_254_740_993_u64}}, "pinned": true, "importance": 0.9,
        "author": "Ana", "thread": "kitchen", "source": "chat", "project": "home", "at": "2026-03-14T07:30:00Z",
    });
    let mut request = fields.clone();
    request["at"] = "2026-03-14T09:30:00+02:00".into();
    let saved = http.api("POST", "/memories", request.clone());
    assert_eq!((&saved["status"], &saved["similar"]), (&json!("created"), &json!([])));
    assert_eq!(http.api("POST", "/memories", request)["status"], "exists");

    let path = format!("/memories/{}", saved["id"].as_str().unwrap());
    let memory = http.get(&path);
    assert!(
        fields.as_object().unwrap().iter().all(|(name, value)| memory[name] == *value),
        "{memory}"
    );
    assert_eq!((&memory["version"], &memory["tier"]), (&json!(1), &json!("working")));
    let hit =
        &http.api("POST", "/search", json!({"query": "steeping", "now": "2026-04-01"}))["hits"][0];
    assert!(
        hit["id"] == saved["id"]
            && hit["at"] == fields["at"]
            && hit["weak"] == false
            && hit["score"].is_number(),
        "{hit}"
    );

    http.api("DELETE", &format!("{path}?reason=too%20weak"), Value::Null);
    assert_eq!(http.send("GET", &format!("/api/v1{path}"), "").0, 404);
    let stats = http.get("/stats");
    assert_eq!((&stats["memories"], &stats["pending"]), (&json!(0), &json!(0)));
}

#[test]
fn bad_requests_get_a_fitting_status_and_change_nothing() {
    let home = Home::new();
    let http = home.start();
    let long = json!({"content": "x".repeat(300_000)}).to_string();
    let huge = "x".repeat(17 << 20);
    let cases = [
        ("POST", "/memories", "{\"content\": ", 400, "JSON"),
        ("POST", "/memories", "[]", 400, "JSON object"),
        ("POST", "/memories", "", 400, "content"),
        ("POST", "/memories", &long, 413, "256 KiB"),
        ("POST", "/memories", &huge, 413, "16 MiB"),
        (
            "POST",
            "/memories/batch",
            r#"{"memories": [{"content": "a"}, {"content": "b", "kind": "x"}]}"#,
            400,
            "memories[1]",
        ),
        ("POST", "/search?limit=1", r#"{"limit": 2}"#, 400, "twice"),
        ("GET", "/memories/no", "", 400, "not a memory id"),
        ("GET", "/memories/%ff", "", 400, "UTF-8"),
        ("GET", "/memories/m00000000", "", 404, "m00000000"),
        ("GET", "/nowhere", "", 404, "/api/v1/nowhere"),
        ("PUT", "/search", "", 405, "PUT"),
    ];
    for (method, path, body, expected, cause) in cases {
        let (status, reply) = http.send(method, &format!("/api/v1{path}"), body);
        assert!(
            status == expected && reply["error"]["message"].as_str().unwrap().contains(cause),
            "{path}: {status} {reply}"
        );
        assert!(reply["error"]["code"].is_string());
    }
    assert_eq!(http.get("/stats")["memories"], 0);
}

#[test]
fn search_has_no_budget_unless_asked() {
    let home = Home::new();
    let http = home.start();
    let memories: Vec<_> = (0..60)
        .map(|number| json!({"content": format!("oak {number} {}", "leaf ".repeat(90))}))
        .collect();
    assert_eq!(
        http.api("POST", "/memories/batch", json!({"memories": memories}))["results"]
            .as_array()
            .unwrap()
            .len(),
        60
    );
    let count = |request| http.api("POST", "/search", request)["hits"].as_array().unwrap().len();
    assert_eq!(
        (count(json!({"query": "oak"})), count(json!({"query": "oak", "limit": 60}))),
        (10, 60)
    );
    assert!((1..4).contains(&count(json!({"query": "oak", "limit": 60, "budget": 300}))));
}
