//! `Idempotency-Key`, over each API.

use serde_json::{Value, json};

use crate::support::{Home, tool_call};

#[test]
fn each_api_answers_a_retry_with_the_first_result() {
    let home = Home::new();
    let http = home.start();
    let yes = json!({"content": "yes", "kind": "message"});
    let calls = [
        ("/api/v1/memories", yes.clone()),
        ("/api/v1/memories/batch", json!({"memories": [yes, yes]})),
        ("/mcp", tool_call("remember", yes.clone())),
        ("/mcp", json!([tool_call("remember", yes.clone()), tool_call("remember", yes.clone())])),
        ("/api/v1/tokens", json!({"name": "agent"})),
    ];
    for (index, (path, body)) in calls.iter().enumerate() {
        let send = || {
            http.with("idempotency-key", &format!("key {index}")).send(
                "POST",
                path,
                body.to_string(),
            )
        };
        let first = send();
        assert_eq!((first.0, send()), (200, first), "{path}");
    }
    assert_eq!(http.get("/stats")["memories"], 6);
}

#[test]
fn a_stored_reply_leaves_no_readable_text_and_a_bad_key_is_refused() {
    let home = Home::new();
    let http = home.start();
    let id = http.api("POST", "/memories", json!({"content": "A note"}))["id"].take();
    let path = format!("/memories/{}", id.as_str().unwrap());
    http.with("idempotency-key", "3f0c").api(
        "PATCH",
        &path,
        json!({"content": "Quokkas are confidential"}),
    );
    http.api("POST", &format!("{path}/purge"), Value::Null);
    assert!(!home.has_on_disk("Quokkas"));

    for (key, status) in [("3f0c", 409), (" ", 400), (&"k".repeat(513), 413)] {
        let (got, reply) = http.with("idempotency-key", key).send(
            "POST",
            "/api/v1/memories",
            r#"{"content": "x"}"#,
        );
        assert!(got == status && reply.to_string().contains("Idempotency-Key"), "{reply}");
    }
}
