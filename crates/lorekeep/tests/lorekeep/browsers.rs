//! How a browser signs in, and what its cookie opens. The pages are tested in Chromium.

use serde_json::{Value, json};

use crate::support::oauth::PASSWORD;
use crate::support::{Home, Http};

fn stranger(http: &Http) -> Http {
    http.without("authorization")
}

/// With the cookie that the reply sets, and where it leads.
fn admitted(http: &Http, method: &str, path: &str, form: &str) -> Option<(Http, String)> {
    let reply = stranger(http).open(method, path, form.as_bytes()).unwrap();
    let cookie = reply.headers().get("set-cookie")?.to_str().unwrap();
    assert!(cookie.ends_with("; Path=/ui; Max-Age=2592000; HttpOnly; SameSite=Lax"), "{cookie}");
    let browser = stranger(http).with("cookie", &format!("other=1; {}", cookie.split(';').next()?));
    Some((
        browser.with("lorekeep-ui", "1"),
        reply.headers()["location"].to_str().unwrap().to_owned(),
    ))
}

fn sign_in(http: &Http, password: &str) -> Option<Http> {
    Some(admitted(http, "POST", "/ui/sign-in", &format!("user=admin&password={password}"))?.0)
}

fn status(browser: &Http, path: &str) -> u16 {
    browser.send("GET", path, "").0
}

#[test]
fn a_link_signs_one_browser_in_once() {
    let home = Home::new();
    let http = home.start();
    let link = home.json(&["ui"])["url"].as_str().unwrap().replace(&http.url, "");
    assert_eq!(stranger(&http).send("HEAD", &link, "").0, 200);
    let (browser, next) = admitted(&http, "GET", &link, "").unwrap();
    assert_eq!((status(&browser, "/ui/settings"), next.as_str()), (200, "/ui"));
    assert!(admitted(&http, "GET", &link, "").is_none());

    assert_eq!(status(&browser, "/api/v1/stats"), 401, "the cookie opens only the UI");
    assert_eq!(browser.send("POST", "/ui/sign-out", "").0, 200);
    assert_eq!(status(&browser, "/ui/settings"), 401);
}

#[test]
fn a_browser_has_the_scopes_of_its_token_and_ends_with_it() {
    let home = Home::new();
    let http = home.start();
    let issued = http.api("POST", "/tokens", json!({"name": "reader", "scopes": "memory:read"}));
    let browser = sign_in(&http, issued["token"].as_str().unwrap()).unwrap();
    assert_eq!(["/ui/memories", "/ui/settings"].map(|page| status(&browser, page)), [200, 403]);
    assert_eq!(browser.send("POST", "/ui/do/remember", r#"{"content": "x"}"#).0, 403);
    http.api("POST", "/tokens/reader/rotate", Value::Null);
    assert_eq!(status(&browser, "/ui/memories"), 401);
    assert!(sign_in(&http, "wrong").is_none());
}

#[test]
fn a_browser_outlasts_a_restart_but_not_a_new_password() {
    let home = Home::new();
    let start = |password: &str| {
        home.run(&["stop"]);
        home.run(&["start", "--password", password]);
        // The port changes, and with it the cookie's name, unless the host stays the same.
        home.start().with("host", "localhost")
    };
    let mut browser = sign_in(&start(PASSWORD), PASSWORD).unwrap();
    browser.url = start(PASSWORD).url;
    assert_eq!(status(&browser, "/ui"), 200);
    browser.url = start("another-password-altogether").url;
    assert_eq!(status(&browser, "/ui"), 401);
}

#[test]
fn another_site_can_neither_act_nor_choose_where_a_sign_in_leads() {
    let home = Home::new();
    let http = home.start();
    let token = http.api("POST", "/tokens", json!({"name": "agent"}))["token"].take();
    let form = |next| format!("password={}&next={next}", token.as_str().unwrap());
    for (next, taken) in [
        ("/ui/graph?entity=a", "/ui/graph?entity=a"),
        ("//e.example/ui", "/ui"),
        ("/ui/%0d%0aX:1", "/ui"),
    ] {
        assert_eq!(admitted(&http, "POST", "/ui/sign-in", &form(next)).unwrap().1, taken);
    }
    assert!(
        admitted(&http.with("sec-fetch-site", "cross-site"), "POST", "/ui/sign-in", &form(""))
            .is_none()
    );

    let browser = sign_in(&http, token.as_str().unwrap()).unwrap();
    let callers =
        [browser.without("lorekeep-ui"), browser.with("sec-fetch-site", "same-site"), browser];
    assert_eq!(
        callers.map(|caller| caller.send("POST", "/ui/do/remember", r#"{"content": "x"}"#).0),
        [403, 403, 200]
    );
}

#[test]
fn browsing_is_no_use_of_a_memory() {
    let home = Home::new();
    let http = home.start();
    let saved = http.api("POST", "/memories", json!({"content": "Winches need grease"}));
    let id = saved["id"].as_str().unwrap();
    assert_eq!(
        ["/ui/memories?q=winches", &format!("/ui/memories/{id}")].map(|page| status(&http, page)),
        [200; 2]
    );
    // It writes down the uses that are waiting.
    http.api("POST", "/maintenance", Value::Null);
    assert_eq!(http.get("/stats")["uses"], 0);
}

#[test]
fn default_names_are_kept_and_label_only_those_who_give_none() {
    let home = Home::new().with("LOREKEEP_DEVICE", "quay");
    home.start().api("PATCH", "/defaults", json!({"user": "mira", "device": "dock"}));
    home.run(&["stop"]);
    let http = home.start();
    assert_eq!(
        http.api("PATCH", "/defaults", json!({"device": ""})),
        json!({"user": "mira", "device": "quay"})
    );
    for (caller, user) in [(http.clone(), "mira"), (http.with("lorekeep-user", "olek"), "olek")] {
        let saved = caller.api("POST", "/memories", json!({"content": user}));
        assert_eq!(http.get(&format!("/memories/{}", saved["id"].as_str().unwrap()))["user"], user);
    }
}
