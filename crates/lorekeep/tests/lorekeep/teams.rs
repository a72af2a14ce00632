//! People, and what is private to each. `principals` checks every route for leaks.

use serde_json::{Value, json};

use crate::support::oauth::{OAuth, PASSWORD};
use crate::support::{Home, Http, TOKEN, first_id, heading};

struct Team {
    home: Home,
    admin: Http,
    ana: Http,
    bob: Http,
}

impl Team {
    fn new() -> Self {
        let home = Home::new()
            .with("LOREKEEP_PASSWORD", PASSWORD)
            .with("LOREKEEP_AUTH_PROXIES", "127.0.0.1");
        let admin = home.start();
        let [ana, bob] = ["ana", "bob"].map(|name| invited(&home, name));
        Self { home, admin, ana, bob }
    }
}

fn invited(home: &Home, name: &str) -> Http {
    let invitation = home.json(&["invite", name]);
    Http::new(invitation["url"].as_str().unwrap(), invitation["token"].as_str().unwrap())
}

fn save(who: &Http, memory: Value) -> String {
    format!("/memories/{}", who.api("POST", "/memories", memory)["id"].as_str().unwrap())
}

fn texts(who: &Http) -> Vec<String> {
    let all = who.get("/memories?project=*")["memories"].take();
    let mut texts = Vec::from_iter(
        all.as_array().unwrap().iter().map(|own| own["content"].as_str().unwrap().to_owned()),
    );
    texts.sort();
    texts
}

fn status(who: &Http, method: &str, path: &str, body: Value) -> u16 {
    who.send(method, &format!("/api/v1{path}"), body.to_string()).0
}

#[test]
fn what_is_personal_is_private_unless_the_user_says_otherwise() {
    let Team { ana, bob, admin, home: _home } = Team::new();
    for (content, mut memory) in [
        ("fact", json!({"project": "oak"})),
        ("secret", json!({"project": "oak", "audience": "private"})),
        ("preference", json!({"project": "oak", "kind": "preference"})),
        ("convention", json!({"project": "oak", "kind": "preference", "audience": "shared"})),
        ("message", json!({"project": "oak", "kind": "message"})),
        ("global", json!({})),
    ] {
        memory["content"] = content.into();
        save(&ana, memory);
    }
    assert_eq!(texts(&ana).len(), 6);
    assert_eq!([texts(&bob), texts(&admin)], [["convention", "fact"]; 2]);
    save(&admin, json!({"content": "unbound", "kind": "preference"}));
    assert!(texts(&bob).contains(&"unbound".to_owned()));
    let (status, refusal) = admin.send(
        "POST",
        "/api/v1/memories",
        json!({"content": "x", "audience": "private"}).to_string(),
    );
    assert!(status == 403 && refusal.to_string().contains("stands for no user"), "{refusal}");
}

#[test]
fn the_owner_shares_by_default_and_can_keep_a_memory_private() {
    let team = Team::new();
    team.home.run(&["remember", "for all", "--kind", "preference"]);
    assert!(
        team.home.run(&["remember", "mine", "--audience", "private"]).contains("private to you")
    );
    assert_eq!(team.home.texts().len(), 2);
    assert_eq!([texts(&team.ana), texts(&team.admin)], [["for all"]; 2]);
}

#[test]
fn my_handoff_comes_first_and_a_teammates_is_labelled() {
    let Team { ana, bob, home: _home, .. } = Team::new();
    let end = |who: &Http, handoff| {
        let ended = who.api(
            "POST",
            "/sessions/end",
            json!({"project": "oak", "summary": "Worked", "handoff": handoff}),
        );
        ended["handoff"]["id"].as_str().unwrap().to_owned()
    };
    let (anas, bobs) = (end(&ana, "Finish the cart"), end(&bob, "Fix the login"));
    for (who, own, other, name) in [(&ana, &anas, &bobs, "bob"), (&bob, &bobs, &anas, "ana")] {
        let briefing = who.tool("session_start", json!({"project": "oak"}));
        assert_eq!(first_id(&briefing), own);
        assert!(!heading(&briefing, own).contains("saved by"), "{briefing}");
        assert!(heading(&briefing, other).contains(&format!("saved by {name}")), "{briefing}");
    }
    let session = ana.api("POST", "/sessions", json!({"project": "oak"}))["session"].take();
    assert_eq!(
        status(&bob, "POST", "/sessions/end", json!({"session": session, "summary": "Mine now"})),
        403
    );
}

#[test]
fn a_private_successor_replaces_a_shared_memory_only_for_its_user() {
    let Team { ana, bob, home: _home, .. } = Team::new();
    let old = save(&bob, json!({"content": "Staging listens on 8081", "project": "oak"}));
    let id = old.rsplit('/').next().unwrap();
    let new = save(
        &ana,
        json!({"content": "Staging listens on 8082", "project": "oak", "audience": "private", "supersedes": id}),
    );
    let hits = |who: &Http| who.api("POST", "/search", json!({"query": "staging"}))["hits"].take();
    assert_eq!(json!([hits(&ana)[1]["superseded"], hits(&ana)[1]["user"]]), json!([true, "bob"]));
    assert_eq!(json!([hits(&bob)[0]["outdated_by"], hits(&bob)[1]]), json!([null, null]));
    let next = json!({"content": "Staging listens on 8083", "project": "oak", "supersedes": new.rsplit('/').next()});
    assert_eq!(ana.api("POST", "/memories", next)["audience"], "private");
}

#[test]
fn sharing_shows_no_private_version_and_only_the_author_takes_it_back() {
    let Team { ana, bob, home: _home, .. } = Team::new();
    let route = save(
        &ana,
        json!({"content": "A rude draft", "project": "oak", "audience": "private", "about": "Paylark"}),
    );
    ana.api("PATCH", &route, json!({"content": "A polite note", "audience": "shared"}));
    assert_eq!(bob.get(&format!("{route}/versions"))["versions"].as_array().unwrap().len(), 1);
    assert!(!bob.get(&format!("{route}/inspect")).to_string().contains("rude"));
    assert_eq!(bob.get("/stats")["entities"], 1);
    assert_eq!(status(&bob, "PATCH", &route, json!({"audience": "private"})), 403);

    ana.api("PATCH", &route, json!({"audience": "private"}));
    assert_eq!(ana.api("PATCH", &route, json!({"restore": 2}))["audience"], "private");
    assert_eq!((texts(&bob).len(), &bob.get("/stats")["entities"]), (0, &json!(0)));
}

#[test]
fn an_application_acts_for_the_user_that_each_call_names() {
    let team = Team::new();
    let issued = team.admin.api("POST", "/tokens", json!({"name": "app", "any_user": true}));
    let app = Http::new(&team.admin.url, issued["token"].as_str().unwrap());
    for user in ["aB", "Ab"] {
        save(&app.with("lorekeep-user", user), json!({"content": user}));
    }
    assert_eq!(texts(&app.with("lorekeep-user", "aB")), ["aB"]);
    assert!(texts(&app).is_empty() && texts(&team.bob.with("lorekeep-user", "aB")).is_empty());
    assert_eq!(status(&app.with("lorekeep-user", "(owner)"), "POST", "/search", json!({})), 400);
}

#[test]
fn a_proxy_and_a_grant_stand_for_the_user_who_signed_in() {
    let team = Team::new();
    save(&team.ana, json!({"content": "ana's"}));
    let behind_proxy = |user| team.admin.without("authorization").with("x-forwarded-user", user);
    assert_eq!(texts(&behind_proxy("ana")), ["ana's"]);
    // Nobody has invited Cem, so what he saves is shared, as it was before there were users.
    save(&behind_proxy("cem"), json!({"content": "cem's"}));
    assert_eq!(texts(&team.bob), ["cem's"]);

    let (client, token) =
        (OAuth::register(&team.admin, "Chat"), team.home.json(&["invite", "ana"]));
    let chat = client.caller(&client.tokens(&[("password", token["token"].as_str().unwrap())]));
    assert_eq!(texts(&chat), ["ana's", "cem's"]);
    team.home.run(&["token", "revoke", "ana-2"]);
    assert_eq!(status(&chat, "POST", "/search", json!({})), 401);
    assert_eq!(team.home.json(&["user", "erase", "ana"])["grants"], 1);
}

#[test]
fn an_invitation_is_all_that_a_teammate_needs() {
    let (team, laptop) = (Team::new(), Home::new());
    laptop.write_config("# Mine\nURL = \"http://127.0.0.1:9\"\ntoken = \"old-token\"\n");
    assert!(
        laptop
            .fail(&["join", "--url", &team.admin.url, "--token", "wrong"])
            .contains("nothing was changed")
    );
    let printed = team.home.run(&["invite", "cem"]);
    let command =
        printed.lines().find_map(|line| line.trim().strip_prefix("lorekeep join")).unwrap();
    laptop.run(&Vec::from_iter(["join"].into_iter().chain(command.split_whitespace())));
    let saved = laptop.json(&["remember", "I like tea"]);
    assert_eq!(
        json!([saved["audience"], laptop.json(&["list"])["memories"][0]["user"]]),
        json!(["private", "cem"])
    );
    assert!(team.home.run(&["user", "list"]).starts_with("cem"));
}

#[test]
fn a_users_export_brings_their_private_memories_to_another_store_as_private() {
    let (team, other) = (Team::new(), Home::new());
    save(&team.ana, json!({"content": "ana's", "about": "Tea"}));
    save(&team.ana, json!({"content": "ana's in oak", "project": "oak", "audience": "private"}));
    save(&team.bob, json!({"content": "bob's"}));
    let mut file = team.ana.open("GET", "/api/v1/export", b"").unwrap();
    std::fs::write(other.path().join("ana.ndjson"), file.body_mut().read_to_vec().unwrap())
        .unwrap();
    let admin = other.start();
    other.run(&["import", "ana.ndjson", "--token", TOKEN]);
    assert_eq!((texts(&admin).len(), &admin.get("/stats")["entities"]), (0, &json!(0)));
    assert_eq!(texts(&invited(&other, "ana")), ["ana's", "ana's in oak"]);
}

#[test]
fn erasing_a_user_leaves_nothing_of_theirs() {
    let Team { home, ana, bob, .. } = Team::new();
    let many = Vec::from_iter((0..600).map(|number| json!({"content": format!("zebrafinch {number}"), "kind": "message", "project": "oak"})));
    ana.api("POST", "/memories/batch", json!({"memories": many}));
    ana.api("POST", "/graph", json!({"from": "zebrafinch", "relation": "likes", "to": "seed"}));
    ana.api("POST", "/sessions", json!({"task": "zebrafinch"}));
    let shared = save(&ana, json!({"content": "zebrafinch draft"}));
    ana.api("PATCH", &shared, json!({"content": "For all", "audience": "shared"}));
    bob.api("POST", "/sessions/end", json!({"summary": "kingfisher", "project": "oak"}));
    bob.api("POST", "/sessions", json!({"task": "kingfisher", "project": "oak"}));

    let erased = home.json(&["user", "erase", "ana"]);
    assert_eq!(
        json!([erased["private_memories"], erased["tokens"], erased["shared_memories_kept"]]),
        json!([600, 1, 1])
    );
    assert_eq!(status(&ana, "POST", "/search", json!({})), 401);
    assert_eq!(home.json(&["user", "erase", "bob", "--shared"])["shared_memories"], 1);
    assert_eq!(texts(&invited(&home, "ana")), ["For all"]);
    assert!(!home.has_on_disk("zebrafinch") && !home.has_on_disk("kingfisher"));
    home.run(&["audit", "verify"]);
    assert!(home.fail(&["user", "erase", "bob"]).contains("No user is named"));
}

#[test]
fn erasing_a_user_with_the_owners_name_leaves_the_owners_memories() {
    let home = Home::new().with("LOREKEEP_USER", "ana");
    home.run(&["remember", "The owner's"]);
    assert!(home.run(&["invite", "ana"]).contains("not the store's owner"));
    home.run(&["user", "erase", "ana", "--shared"]);
    assert_eq!(home.texts(), ["The owner's"]);
}

#[test]
fn a_call_for_a_user_is_theirs_alone_or_is_refused() {
    let team = Team::new();
    let issued = team.admin.api("POST", "/tokens", json!({"name": "app", "any_user": true}));
    let app = Http::new(&team.admin.url, issued["token"].as_str().unwrap());
    let for_user = |http: &Http, name| http.with("lorekeep-for-user", name);
    for_user(&app, "ana").api(
        "POST",
        "/memories",
        json!({"content": "Flies on Fridays", "project": "trips"}),
    );
    let count = |http: Http| http.get("/memories")["memories"].as_array().unwrap().len();
    assert_eq!(
        [for_user(&team.ana, "ana"), for_user(&app, "bob"), app.clone()].map(count),
        [1, 0, 0]
    );
    let shared = team.admin.api("POST", "/memories", json!({"content": "The desk opens at nine"}));
    let route = format!("/api/v1/memories/{}", shared["id"].as_str().unwrap());
    let issued = team.admin.api(
        "POST",
        "/tokens",
        json!({"name": "all", "any_user": true, "scopes": ["admin"]}),
    );
    let bob = for_user(&Http::new(&app.url, issued["token"].as_str().unwrap()), "bob");
    assert_eq!(
        [
            bob.send("PATCH", &route, r#"{"content": "My card"}"#).0,
            bob.send("DELETE", &route, "").0
        ],
        [403; 2]
    );
    assert_eq!(
        bob.api("POST", "/memories/bulk-delete", json!({"project": "global"}))["changed"],
        0
    );
    for (http, name, status) in
        [(&team.admin, "ana", 403), (&team.bob, "ana", 403), (&app, "", 400), (&app, "ana%20", 400)]
    {
        assert_eq!(for_user(http, name).send("GET", "/api/v1/memories", "").0, status, "{name}");
    }
}

#[test]
fn a_file_that_says_that_it_is_private_stays_so() {
    let (old, Team { home, admin, .. }) = (Home::new(), Team::new());
    old.run(&["remember", "I get seasick", "--audience", "private"]);
    old.run(&["remember", "The ferry leaves at noon"]);
    let folder = home.path().join("notes").to_string_lossy().into_owned();
    old.run(&["export", "--format", "markdown", "--out", &folder]);
    home.run(&["import", &folder]);
    std::fs::write(home.path().join("pay.md"), "---\naudience: private\n---\nI earn little")
        .unwrap();
    home.run(&["link", "pay.md", "--project", "global"]);
    assert_eq!(texts(&admin), ["The ferry leaves at noon"]);
    assert_eq!(home.json(&["status"])["memories"], 3);
}
