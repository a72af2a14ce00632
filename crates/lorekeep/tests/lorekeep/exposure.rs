//! Rate limits, and what proxies are believed.

use serde_json::json;

use crate::support::oauth::{OAuth, PASSWORD, sent_back};
use crate::support::{Home, Http, rpc};

fn status(http: &Http) -> u16 {
    http.send("GET", "/api/v1/stats", "").0
}

fn token(home: &Home, http: &Http, name: &str) -> Http {
    Http::new(&http.url, home.run(&["token", "create", name]).trim())
}

#[test]
fn each_token_has_its_own_rate_and_the_local_command_has_none() {
    let home = Home::new().with("LOREKEEP_RATE_LIMIT", "2");
    let http = home.start();
    assert_eq!([status(&http), status(&http)], [200; 2]);
    let mut refused = http.open("POST", "/mcp", b"{}").unwrap();
    let wait: u32 = refused.headers()["retry-after"].to_str().unwrap().parse().unwrap();
    assert!(refused.status() == 429 && (1..=30).contains(&wait));
    assert!(refused.body_mut().read_to_string().unwrap().contains("rate_limited"));
    let pings = token(&home, &http, "other").mcp(json!([0; 3].map(|_| rpc("ping", json!({})))));
    assert_eq!([0, 1, 2].map(|index| pings[index]["error"].is_null()), [true, true, false]);
    assert!((0..4).all(|_| home.is_running()) && http.send("GET", "/health", "").0 == 200);
}

#[test]
fn guesses_are_limited_by_address_and_do_not_stop_a_real_token() {
    let home = Home::new()
        .with("LOREKEEP_RATE_LIMIT", "2")
        .with("LOREKEEP_TRUSTED_PROXIES", "127.0.0.0/8, 10.0.0.1");
    let http = home.start();
    let guess =
        |hops| status(&http.with("authorization", "Bearer guess").with("x-forwarded-for", hops));
    let one_caller =
        ["192.0.2.1", "198.51.100.7, 192.0.2.1", "198.51.100.8, 192.0.2.1:555, 10.0.0.1"];
    assert_eq!(one_caller.map(guess), [401, 401, 429]);
    assert_eq!(
        ["2001:db8::1", "2001:db8::2", "2001:db8::3", "192.0.2.2"].map(guess),
        [401, 401, 429, 401]
    );
    let from_there = |http: &Http| status(&http.with("x-forwarded-for", "192.0.2.1"));
    assert_eq!(from_there(&token(&home, &http, "real")), 200);
    assert_eq!(from_there(&http), 429, "a right guess at a short token gives nothing away");
}

#[test]
fn forwarded_headers_count_for_nothing_from_any_other_address() {
    for setting in [("LOREKEEP_AUTH_PROXIES", "192.0.2.9"), ("LOREKEEP_AUTH_PROXIES", "")] {
        let home = Home::new().with(setting.0, setting.1);
        let http =
            home.start().with("x-forwarded-user", "mira").with("x-forwarded-for", "192.0.2.9");
        assert_eq!(status(&http.without("authorization")), 401);
        http.api("POST", "/memories", json!({"content": "x"}));
        let entry = http.get("/audit")["entries"][0].take();
        assert!(entry["address"] == "127.0.0.1" && entry["user"] != "mira");
    }
    let home = Home::new().with("LOREKEEP_TRUSTED_PROXIES", "127.0.0.1");
    assert_eq!(
        status(&home.start().without("authorization").with("x-forwarded-user", "mira")),
        401
    );
    assert!(home.fail(&["start", "--auth-proxies", "0.0.0.0/0"]).contains("every address"));
}

#[test]
fn a_proxy_signs_its_user_in_for_calls_and_for_consent() {
    let home =
        Home::new().with("LOREKEEP_AUTH_PROXIES", "127.0.0.1").with("LOREKEEP_PASSWORD", PASSWORD);
    let http = home.start();
    let mira = http
        .without("authorization")
        .with("x-forwarded-user", "mira")
        .with("x-forwarded-for", "192.0.2.1");
    mira.with("lorekeep-user", "someone-else").tool("remember", json!({"content": "x"}));
    let log = http.get("/audit")["entries"].take();
    assert_eq!(
        [&log[1]["action"], &log[0]["user"], &log[0]["address"]],
        ["sign_in", "mira", "192.0.2.1"]
    );
    assert_eq!(status(&mira.with("authorization", "Bearer wrong")), 401);

    let client = OAuth::register(&mira, "Client");
    assert!(sent_back(&client.consent(&[("password", "")]))["code"].is_string());
    for (header, value) in [("sec-fetch-site", "same-site"), ("origin", "https://evil.test")] {
        assert_eq!(client.at(&mira.with(header, value)).consent(&[]).status(), 403);
        assert_eq!(mira.with(header, value).send("POST", "/api/v1/memories", "{}").0, 403);
    }
    assert_eq!(client.consent(&[("projects", " , ")]).status(), 400);
    assert_eq!(http.get("/grants")["grants"][0]["user"], "mira");
}
