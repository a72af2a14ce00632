use serde_json::json;

use crate::support::{Home, Http, rpc};

#[test]
fn without_a_valid_token_only_health_and_ready_answer() {
    let home = Home::new();
    let http = home.start();
    let guarded = [
        "/mcp",
        "/sse",
        "/messages",
        "/api/v1/stats",
        "/api/v1/memories",
        "/api/v1/tokens",
        "/api/v1/daemon/stop",
        "/",
        "/nowhere",
    ];
    for stranger in [
        http.without("authorization"),
        http.with("authorization", "Bearer wrong"),
        http.with("authorization", "Bearer "),
    ] {
        assert_eq!(
            (stranger.send("GET", "/health", "").0, stranger.send("GET", "/ready", "").0),
            (200, 200)
        );
        for (method, path) in guarded.into_iter().flat_map(|path| [("GET", path), ("POST", path)]) {
            let (status, reply) = stranger.send(method, path, "");
            assert_eq!(
                (status, &reply["error"]["code"]),
                (401, &json!("unauthorized")),
                "{method} {path}"
            );
        }
        assert_eq!(stranger.send("GET", "/mcp/.well-known/oauth-authorization-server", "").0, 404);
    }
}

#[test]
fn a_foreign_origin_or_host_is_refused() {
    let home = Home::new()
        .with("LOREKEEP_ALLOWED_HOSTS", "nas.test, 192.0.2.7")
        .with("LOREKEEP_PUBLIC_URL", "https://memory.test/");
    let http = home.start();
    let status = |name, value| http.with(name, value).send("GET", "/api/v1/stats", "").0;
    for host in ["localhost:1", "[::1]:7411", "NAS.test", "192.0.2.7:7411", "memory.test"] {
        assert_eq!(status("host", host), 200, "{host}");
    }
    for host in ["evil.test", "localhost.evil.test", "127.0.0.1.evil.test", "evil.test@localhost"] {
        assert_eq!(status("host", host), 403, "{host}");
    }
    assert_eq!(
        (status("origin", "http://localhost:3000"), status("origin", "https://memory.test")),
        (200, 200)
    );
    for origin in ["https://evil.test", "null", "http://localhost.evil.test", "file://localhost"] {
        assert_eq!(status("origin", origin), 403, "{origin}");
    }
    assert_eq!(
        http.with("host", "pod.test").send("GET", "/health", "").0,
        200,
        "probes know no host name"
    );
}

#[test]
fn a_tokens_scopes_bound_its_routes_and_tools() {
    let home = Home::new();
    let http = home.start();
    let token = http.api("POST", "/tokens", json!({"name": "reader", "scopes": ["memory:read"]}));
    let reader = Http::new(&http.url, token["token"].as_str().unwrap());
    let tools = reader.mcp(rpc("tools/list", json!({})));
    let names: Vec<_> =
        tools["result"]["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["recall", "inspect", "session_start", "explore", "insights"]);
    assert!(reader.tool("session_start", json!({"project": "new"})).starts_with("Briefing"));
    assert_eq!(http.get("/projects")["projects"], json!([]), "it has registered nothing");
    assert_eq!(reader.send("POST", "/api/v1/memories", r#"{"content": "x"}"#).0, 403);
    assert_eq!(reader.send("POST", "/api/v1/tokens", r#"{"name": "x"}"#).0, 403);
    assert_eq!(
        http.send("POST", "/api/v1/daemon/stop", "").0,
        403,
        "not even an admin's token stops the server"
    );
}

#[test]
fn token_scopes_limits_the_configured_token() {
    let home = Home::new().with("LOREKEEP_TOKEN_SCOPES", "stats:read");
    let http = home.start();
    assert_eq!(
        (http.send("GET", "/api/v1/stats", "").0, http.send("POST", "/api/v1/search", "{}").0),
        (200, 403)
    );
}
