//! OAuth, step by step. The official SDKs go through it in the client tests.

use lorekeep_testkit::TestDatabase;
use serde_json::{Value, json};

use crate::support::oauth::{OAuth, PASSWORD, REDIRECT, sent_back};
use crate::support::{Home, Http, tool_call};

fn home() -> Home {
    Home::new().with("LOREKEEP_PASSWORD", PASSWORD)
}

fn works(caller: &Http) -> bool {
    caller.send("POST", "/api/v1/search", "{}").0 == 200
}

fn error((status, reply): (u16, Value)) -> String {
    format!("{status} {}", reply["error"].as_str().unwrap_or_default())
}

#[test]
fn a_public_client_registers_signs_in_calls_and_refreshes_after_a_restart() {
    let home = home();
    let client = OAuth::register(&home.start(), "Claude");
    let back = sent_back(&client.consent(&[("resource", &format!("{}/mcp", client.http.url))]));
    assert_eq!([&back["state"], &back["iss"]], ["a \"b\"&c", &client.http.url]);
    let (status, tokens) = client.redeem(back["code"].as_str().unwrap(), &[]);
    assert_eq!((status, &tokens["scope"]), (200, &json!("memory:read memory:write")));
    client.caller(&tokens).tool("remember", json!({"content": "Tea is at four"}));
    home.kill_server();
    let client = client.at(&home.start());
    let renewed = client.refresh(&tokens).1;
    assert!(client.caller(&renewed).tool("recall", json!({"query": "tea"})).contains("at four"));
    assert_eq!(home.json(&["list"])["memories"][0]["client"], "Claude");
    assert!(
        !home.has_on_disk(renewed["refresh_token"].as_str().unwrap())
            && !home.has_on_disk(PASSWORD)
    );
}

#[test]
fn discovery_leads_from_a_refusal_to_the_endpoints() {
    let home = home().with("LOREKEEP_PUBLIC_URL", "https://memory.test");
    let stranger = home.start().without("authorization");
    let refused = stranger.open("POST", "/mcp", b"{}").unwrap();
    let challenge = refused.headers()["www-authenticate"].to_str().unwrap();
    assert!(challenge.starts_with(r#"Bearer resource_metadata="https://memory.test/.well-known/oauth-protected-resource/mcp", scope="memory:read"#));
    for path in ["", "/mcp", "/sse"] {
        let metadata =
            stranger.send("GET", &format!("/.well-known/oauth-protected-resource{path}"), "").1;
        assert_eq!(metadata["resource"], format!("https://memory.test{path}"));
        assert_eq!(metadata["authorization_servers"], json!(["https://memory.test"]));
    }
    let server = stranger.send("GET", "/.well-known/oauth-authorization-server", "").1;
    assert_eq!(
        [&server["issuer"], &server["token_endpoint"]],
        ["https://memory.test", "https://memory.test/oauth/token"]
    );
    assert_eq!(stranger.send("GET", "/.well-known/openid-configuration", "").0, 404);
}

#[test]
fn a_token_is_for_this_server_only() {
    let home = home().with("LOREKEEP_PUBLIC_URL", "https://memory.test");
    let client = OAuth::register(&home.start(), "Client");
    for foreign in ["https://other.test/mcp", "https://memory.test.evil.test", "http://memory.test"]
    {
        assert_eq!(sent_back(&client.page(&[("resource", foreign)]))["error"], "invalid_target");
    }
    let tokens = client.tokens(&[("resource", "https://MEMORY.test:443/mcp")]);
    assert!(works(&client.caller(&tokens)));
    home.run(&["stop"]);
    let home = home.with("LOREKEEP_PUBLIC_URL", "https://other.test");
    assert!(!works(&client.at(&home.start()).caller(&tokens)));
}

#[test]
fn a_code_needs_its_verifier_client_and_redirect_and_a_second_use_ends_the_grant() {
    let home = home();
    let http = home.start();
    let [client, other] = ["One", "Other"].map(|name| OAuth::register(&http, name));
    let code = client.code(&[]);
    let wrong = [
        (("code_verifier", "x"), "400 invalid_grant"),
        (("code_verifier", ""), "400 invalid_request"),
        (("client_id", &other.id), "400 invalid_grant"),
        (("client_id", "unknown"), "401 invalid_client"),
        (("redirect_uri", "http://localhost:1/other"), "400 invalid_grant"),
        (("grant_type", "password"), "400 unsupported_grant_type"),
    ];
    for (change, expected) in wrong {
        assert_eq!(error(client.redeem(&code, &[change])), expected, "{change:?}");
    }
    let as_refresh = json!({"refresh_token": code});
    assert_eq!(error(client.refresh(&as_refresh)), "400 invalid_grant");
    let caller = client.caller(&client.redeem(&code, &[]).1);
    assert!(works(&caller));
    assert_eq!(error(client.redeem(&code, &[])), "400 invalid_grant");
    assert!(!works(&caller));
}

/// Sets the time at which each spent credential was spent, in microseconds.
fn change_spent(home: &Home, time: &str) {
    let database = rusqlite::Connection::open(home.data().join("lorekeep.db")).unwrap();
    database
        .execute(&format!("UPDATE credentials SET spent = {time} WHERE spent != 0"), [])
        .unwrap();
}

#[test]
fn two_processes_may_refresh_with_one_token_for_a_short_while_after_its_first_use() {
    let home = home();
    let client = OAuth::register(&home.start(), "Client");
    let shared = client.tokens(&[]);
    let one = client.refresh(&shared).1;
    change_spent(&home, "spent - 16000000");
    let other = client.refresh(&shared).1;
    let renewed = [one, other].map(|tokens| {
        assert!(works(&client.caller(&tokens)));
        client.refresh(&tokens).1
    });
    assert!(renewed.iter().all(|tokens| works(&client.caller(tokens))));
    // The second use did not start the window again.
    change_spent(&home, "spent - 16000000");
    assert_eq!(error(client.refresh(&shared)), "400 invalid_grant");
    assert!(!renewed.iter().any(|tokens| works(&client.caller(tokens))));
}

#[test]
fn a_grant_ends_when_a_refresh_token_is_reused_given_up_or_revoked() {
    let home = home();
    let client = OAuth::register(&home.start(), "Client");
    type Way<'a> = &'a dyn Fn(&Value, &Value);
    let ways: [Way<'_>; 3] = [
        &|spent, _| {
            // As the first release marked it.
            change_spent(&home, "1");
            assert_eq!(error(client.refresh(spent)), "400 invalid_grant");
        },
        &|_, live| {
            let form = format!("token={}", live["refresh_token"].as_str().unwrap());
            assert_eq!(client.http.send("POST", "/oauth/revoke", form).0, 200);
        },
        &|_, _| {
            drop(home.run(&[
                "grant",
                "revoke",
                &home.json(&["grant", "list"])["grants"][0]["id"].to_string(),
            ]))
        },
    ];
    for end in ways {
        let first = client.tokens(&[]);
        let second = client.refresh(&first).1;
        assert!(
            works(&client.caller(&second)) && first["refresh_token"] != second["refresh_token"]
        );
        end(&first, &second);
        assert!(!works(&client.caller(&second)));
        assert_eq!(error(client.refresh(&second)), "400 invalid_grant");
    }
    assert!(home.run(&["audit", "list"]).contains("revoke_reused_grant"));
}

#[test]
fn the_browser_is_only_ever_sent_to_an_allowed_and_registered_redirect() {
    let home = home().with("LOREKEEP_OAUTH_REDIRECTS", "loopback, https://app.test/back");
    let client = OAuth::register(&home.start(), "Client");
    let register = |uris: Value| {
        client.http.send("POST", "/oauth/register", json!({"redirect_uris": uris}).to_string())
    };
    for uris in [
        json!(["https://evil.test/"]),
        json!(["https://claude.ai/api/mcp/auth_callback"]),
        json!([]),
        json!(7),
    ] {
        assert_eq!(error(register(uris)), "400 invalid_redirect_uri");
    }
    assert_eq!(
        register(json!(["https://evil.test/", "https://app.test/back"])).1["redirect_uris"],
        json!(["https://app.test/back"])
    );
    let changes = [
        ("redirect_uri", "https://evil.test/"),
        ("redirect_uri", "https://app.test/back"),
        ("client_id", "unknown"),
    ];
    for change in changes {
        assert_eq!(
            [client.page(&[change]), client.consent(&[change])].map(|page| page.status()),
            [400; 2]
        );
    }
    assert_eq!(client.page(&[("redirect_uri", &REDIRECT.replace("6274", "1"))]).status(), 200);
    for change in [("code_challenge", ""), ("code_challenge_method", "plain")] {
        assert_eq!(sent_back(&client.page(&[change]))["error"], "invalid_request");
    }
    assert_eq!(
        sent_back(&client.consent(&[("decision", "deny"), ("password", "")]))["error"],
        "access_denied"
    );
}

#[test]
fn the_page_names_the_client_as_text_and_the_owner_chooses_scopes_and_projects() {
    let home = home();
    let http = home.start();
    for project in ["oak", "elm"] {
        http.api("POST", "/memories", json!({"content": project, "project": project}));
    }
    let client = OAuth::register(&http, "<script>Evil</script>");
    let mut page = client.page(&[]);
    assert!(
        page.headers()["content-security-policy"]
            .to_str()
            .unwrap()
            .contains("frame-ancestors 'none'")
    );
    let html = page.body_mut().read_to_string().unwrap();
    assert!(
        html.contains("Evil")
            && html.contains("localhost")
            && !html.contains("<script")
            && !html.contains("elm")
    );
    let retry = |changes| {
        let mut page = client.consent(changes);
        (page.status().as_u16(), page.body_mut().read_to_string().unwrap())
    };
    let (status, html) = retry(&[("projects", "oka"), ("password", "wrong")]);
    assert!(status == 401 && html.contains("oka") && !html.contains("elm"));
    assert!(
        retry(&[("projects", "oka")]).1.contains("elm"),
        "once signed in, the owner is shown the names"
    );
    assert_eq!(retry(&[("scope", "admin")]).0, 400);

    let caller = client.caller(&client.tokens(&[("projects", "oak"), ("scope", "memory:read")]));
    assert_eq!(caller.api("POST", "/search", json!({}))["hits"].as_array().unwrap().len(), 1);
    let refused = caller
        .open("POST", "/mcp", tool_call("remember", json!({"content": "x"})).to_string().as_bytes())
        .unwrap();
    let challenge = refused.headers()["www-authenticate"].to_str().unwrap();
    assert!(
        refused.status() == 403
            && challenge.contains("insufficient_scope")
            && challenge.ends_with(r#""memory:read memory:write""#)
    );
}

#[test]
fn guessing_is_throttled_and_locks_nobody_else_out() {
    let home = home().with("LOREKEEP_TRUSTED_PROXIES", "127.0.0.1");
    let http = home.start();
    let client = OAuth::register(&http, "Client");
    let from = |host: u32, password: &str| {
        let client = client.at(&http.with("x-forwarded-for", &format!("192.0.2.{host}")));
        let reply = client.consent(&[("password", password)]);
        assert_eq!(reply.headers().contains_key("retry-after"), reply.status() == 429);
        reply.status().as_u16()
    };
    assert!((0..10).all(|_| from(1, "guess") == 401));
    assert_eq!([from(1, "guess"), from(1, PASSWORD), from(2, PASSWORD)], [429, 429, 303]);
    assert!((3..250).any(|host| from(host, "guess") == 429), "many addresses share a limit too");
    let admin = home.run(&["token", "create", "spare", "--scopes", "admin"]);
    assert_eq!([from(2, PASSWORD), from(1, admin.trim())], [303, 303]);
    assert_eq!(from(2, home.run(&["token", "create", "agent"]).trim()), 403);
    assert!(home.run(&["audit", "list"]).contains("fail_sign_in") && !home.has_on_disk("guess"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn each_step_can_go_to_another_replica() {
    let database = TestDatabase::postgres();
    let homes = [(); 2].map(|()| home().with("LOREKEEP_DATABASE_URL", database.url()));
    let one = OAuth::register(&homes[0].start(), "Client");
    let other = one.at(&homes[1].start());
    let code = other.code(&[]);
    let tokens = one.redeem(&code, &[]).1;
    let renewed = other.refresh(&tokens).1;
    assert!(works(&one.caller(&renewed)));
    assert!(works(&other.caller(&one.refresh(&tokens).1)));
    assert_eq!(error(other.redeem(&code, &[])), "400 invalid_grant");
    assert!(!works(&one.caller(&renewed)));
}
