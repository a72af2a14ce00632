//! Fills a store with one of everything that a user can keep, and makes use of it all again.

use std::fs;

use lorekeep_testkit::{Mock, chat_response, eventually};
use serde_json::{Value, json};

use super::format_2;
use crate::support::oauth::OAuth;
use crate::support::{Home, Http, TOKEN};

const WINCHES: &str = "Winches are greased every second Friday";
const PILOTS: &str = "Pilots board at the outer buoy";
const ALIAS: &str = "m0a1b2c3d4e5f";
const UNEMBEDDED: &str = "The foghorn sounds whenever visibility drops";

/// Returns the secrets that were issued, and leaves the server running without a model.
pub(super) fn fill(home: &Home) -> Value {
    let http = start(home, &[]);
    home.wait_until_embedded();
    http.api("PATCH", "/defaults", json!({"user": "mira", "device": "quay"}));
    http.api("POST", "/projects", json!({"name": "harbour", "description": "The east quay"}));
    add_memories(home, &http);
    add_projects(&http);
    add_sessions_and_graph(&http);
    add_maintenance(home, &http);
    let mut secrets = add_access(&http);
    secrets["ines"] = format_2::fill(home, &http);
    add_imported(home, &http);
    add_what_an_llm_read(home);
    // Its job is still queued when the store is closed.
    let http = start(home, &["--embedder", "none"]);
    save(&http, json!({"content": UNEMBEDDED, "kind": "message"}));
    secrets
}

fn start(home: &Home, flags: &[&str]) -> Http {
    home.run(&["stop"]);
    let started = home.json(&[&["start", "--token", TOKEN], flags].concat());
    Http::new(started["url"].as_str().unwrap(), TOKEN)
}

/// Returns the memory's path.
fn save(http: &Http, mut memory: Value) -> String {
    if memory["scope"] != "global" && memory["project"].is_null() {
        memory["project"] = "harbour".into();
    }
    format!("/memories/{}", http.api("POST", "/memories", memory)["id"].as_str().unwrap())
}

fn add_memories(home: &Home, http: &Http) {
    let winches = json!({
        "content": "Winches are greased every Friday", "kind": "procedure", "pinned": true,
        "tags": ["deck"], "about": ["winch"], "metadata": {"ticket": "OPS-12", "crew": [1, 2]},
    });
    let winches = save(http, winches);
    http.api("PATCH", &winches, json!({"content": WINCHES}));
    http.api(
        "PATCH",
        &winches,
        json!({"keywords": ["upkeep"], "title": "Winches", "cues": ["Planning work on deck"]}),
    );
    http.get(&format!("{winches}/inspect"));
    let old = save(http, json!({"content": "The crane listens on port 8081"}));
    let old = old.trim_start_matches("/memories/");
    save(http, json!({"content": "The crane listens on port 8082", "supersedes": old}));
    let log = String::from_iter((1..30).map(|day| format!("On day {day} the tide rose late.\n")));
    for memory in [
        json!({"content": "I prefer tea to coffee", "kind": "preference", "scope": "global"}),
        json!({"content": "fn moor() {\r\n\t// Zoë, 港口 🚢\r\n}", "kind": "snippet", "path": "src/moor.rs", "details": {"language": "rust"}}),
        json!({"content": "Checks cargo lists", "kind": "agent", "details": {"system_prompt": "Be exact.", "tools": ["Read"]}}),
        json!({"content": "Repaint the buoys", "kind": "task", "importance": 0.9, "details": {"status": "blocked"}}),
        json!({"content": "When does the ferry leave?", "kind": "message", "thread": "pier", "author": "olek", "source": "radio"}),
        json!({"content": "At noon", "kind": "message", "thread": "pier", "author": "mira"}),
        json!({"content": "The regatta closes the basin", "kind": "event", "at": "2020-05-01", "expires": "2020-05-03"}),
        json!({"content": "The mooring licence is valid", "expires": "2200-01-01"}),
        json!({"content": log, "kind": "observation"}),
    ] {
        save(http, memory);
    }
    let shed = save(http, json!({"content": "The old shed is locked"}));
    http.api("DELETE", &shed, json!({"reason": "It was torn down"}));
    // This leaves a gap at the end of the numbers that rows have had.
    let purged = save(http, json!({"content": "Someone left a bicycle here"}));
    http.api("POST", &format!("{purged}/purge"), Value::Null);
    home.wait_until_embedded();
}

fn add_projects(http: &Http) {
    save(http, json!({"content": "Gulls nest in May", "project": "lighthouse"}));
    http.api("DELETE", "/projects/lighthouse", Value::Null);
    let in_a_clone = http.with("lorekeep-project", "git.example.com/port/slipway");
    in_a_clone.api("POST", "/memories", json!({"content": "Hulls are scraped in winter"}));
    http.api("PATCH", "/projects/slipway", json!({"name": "yard", "persistent": true}));
}

fn add_sessions_and_graph(http: &Http) {
    let post = |path, mut arguments: Value| {
        arguments["project"] = "harbour".into();
        http.api("POST", path, arguments)
    };
    post("/sessions", json!({"task": "Refit the tug"}));
    post("/sessions/end", json!({"summary": "The hull is done", "handoff": "Order the screw"}));
    post("/sessions", json!({"task": "Fit the screw"}));
    post(
        "/graph",
        json!({"from": "crane", "type": "machine", "aliases": ["derrick"], "properties": {"tons": 4}}),
    );
    post("/graph", json!({"from": "crane", "relation": "lifts", "to": "containers"}));
    post("/graph", json!({"from": "crane", "relation": "blocks", "to": "gate"}));
    post("/graph", json!({"from": "crane", "relation": "blocks", "to": "gate", "remove": true}));
}

fn add_maintenance(home: &Home, http: &Http) {
    let save_all = |contents: &[&str]| {
        for content in contents {
            save(http, json!({"content": content}));
            home.wait_until_embedded();
        }
    };
    save_all(&["The canteen opens at 7", "The canteen opens at 8"]);
    let conflict = eventually("they conflict", || {
        http.get("/conflicts?project=harbour")["conflicts"][0]["id"].as_u64()
    });
    http.api("POST", &format!("/conflicts/{conflict}/resolve"), json!({"keep": "both"}));
    save_all(&["I like herring", "I like rowing"]);
    let beliefs = http.get("/beliefs?project=harbour&sort=trait")["beliefs"].take();
    for (object, verdict) in
        [("herring", json!({"object": "eel"})), ("rowing", json!({"dismissed": true}))]
    {
        let belief = beliefs.as_array().unwrap().iter().find(|belief| belief["object"] == object);
        http.api("PATCH", &format!("/beliefs/{}", belief.unwrap()["id"]), verdict);
    }
    save_all(&[
        "Tugs moor at pier 4",
        "Tugs moor at pier 5",
        "Nginx listens on port 80",
        "Nginx listens on port 443",
        "Tide tables are printed nightly",
        "The tide tables are printed every night",
        "Refunds go through Paylark within a day",
        "Webhooks from Paylark arrive out of order",
        "Keys for Paylark rotate quarterly",
    ]);
    http.api("POST", "/policies", json!({"project": "harbour", "days": 36500, "action": "purge"}));
    http.api("POST", "/policies", json!({"project": "*", "days": 36500, "kind": "event"}));
    http.api("POST", "/maintenance", json!({"now": "2100-01-01"}));
}

fn add_access(http: &Http) -> Value {
    let token = |terms| http.api("POST", "/tokens", terms)["token"].take();
    let reader = json!({"name": "reader", "scopes": ["memory:read"], "projects": ["harbour"]});
    let revoked = token(json!({"name": "revoked"}));
    http.api("DELETE", "/tokens/revoked", Value::Null);
    token(json!({"name": "writer", "expires": "2200-01-01"}));
    http.api("POST", "/ui/links", Value::Null);
    let client = OAuth::register(http, "Deckhand");
    json!({
        "reader": token(reader),
        "writer": http.api("POST", "/tokens/writer/rotate", Value::Null)["token"],
        "revoked": revoked,
        "oauth": {"client_id": client.id, "tokens": client.tokens(&[])},
        "issued_at": jiff::Timestamp::now(),
    })
}

fn add_imported(home: &Home, http: &Http) {
    let row = json!({"content": PILOTS, "tags": ["pilots"]});
    fs::write(home.path().join("notes.jsonl"), format!("{row}\n")).unwrap();
    home.run(&["import", "notes.jsonl", "--project", "harbour"]);
    let id = http.get("/memories?tags=pilots")["memories"][0]["id"].take();
    http.api("POST", "/import", json!({"records": [{"type": "alias", "alias": ALIAS, "of": id}]}));
    home.wait_until_embedded();
}

fn add_what_an_llm_read(home: &Home) {
    let answer = json!({
        "summary": "Manifest calls Ledger",
        "replaced": [],
        "facts": [{"subject": "Manifest", "predicate": "calls", "object": "Ledger"}],
        "entities": [{"name": "Manifest", "type": "service"}, {"name": "Ledger", "type": "service"}],
    });
    let llm = Mock::new(move |request| chat_response(request, &answer.to_string()));
    let http = start(home, &["--llm", "ollama:small", "--llm-url", &llm.url]);
    save(&http, json!({"content": "Each job goes first to Manifest, then to Ledger"}));
    eventually("the LLM has read it", || (http.get("/stats")["llm"]["pending"] == 0).then_some(()));
    home.wait_until_embedded();
}

/// Reads through each index and secret of what `fill` made.
pub(super) fn read_from(http: &Http, secrets: &Value) {
    let holder = |name: &str| Http::new(&http.url, secrets[name].as_str().unwrap());
    let best =
        |search| holder("reader").api("POST", "/search", search)["hits"][0]["excerpt"].clone();
    assert_eq!(best(json!({"query": "lubricating the hoists", "mode": "vector"})), WINCHES);
    assert_eq!(best(json!({"query": "a warning signal in mist", "mode": "vector"})), UNEMBEDDED);
    assert_eq!(best(json!({"query": "greased", "depth": "quick"})), WINCHES);
    assert_eq!(best(json!({"tags": ["deck"], "metadata": {"ticket": "OPS-12"}})), WINCHES);
    assert_eq!(best(json!({"query": "gulls nest", "depth": "quick"})), Value::Null);
    let status = |name, path| holder(name).send("GET", &format!("/api/v1{path}"), "").0;
    assert_eq!([status("reader", "/stats"), status("revoked", "/projects")], [403, 401]);
    assert_eq!(
        [status("reader", "/projects/yard"), status("writer", "/projects/yard")],
        [403, 200]
    );
    assert_eq!(http.get("/projects/slipway")["name"], "yard");
    assert_eq!(http.get(&format!("/memories/{ALIAS}"))["content"], PILOTS);

    let briefing = http.get("/briefing?project=harbour").to_string();
    assert!(briefing.contains(WINCHES) && briefing.contains("Order the screw"), "{briefing}");
    assert!(briefing.contains("port 8082") || !briefing.contains("port 8081"), "{briefing}");
    let graph = http.get("/graph?project=harbour&entity=derrick").to_string();
    assert!(graph.contains("containers") && !graph.contains("blocks"), "{graph}");
    let traits = http.get("/beliefs?project=harbour&sort=trait").to_string();
    assert!(traits.contains("eel") && !traits.contains("rowing"), "{traits}");

    let id = secrets["oauth"]["client_id"].as_str().unwrap().to_owned();
    let client = OAuth { http: http.without("authorization"), id };
    // A refresh token lasts 90 days. After that, only the client's registration can be tried.
    let issued_at: jiff::Timestamp = secrets["issued_at"].as_str().unwrap().parse().unwrap();
    if jiff::Timestamp::now().duration_since(issued_at).as_hours() < 89 * 24 {
        client.caller(&client.refresh(&secrets["oauth"]["tokens"]).1).get("/projects");
    }
    client.caller(&client.tokens(&[])).get("/projects");
}

/// Changes rows of every sort that `fill` made, and adds new ones beside them.
pub(super) fn write_to(http: &Http) {
    let only = |filter: &str| {
        let found = http.get(&format!("/memories?project=harbour&{filter}"))["memories"].take();
        assert_eq!(found.as_array().unwrap().len(), 1, "{found}");
        format!("/memories/{}", found[0]["id"].as_str().unwrap())
    };
    let found = |query: &str| {
        let search = json!({"query": format!("\"{query}\""), "project": "*", "depth": "quick"});
        Vec::from_iter(
            (http.api("POST", "/search", search)["hits"].as_array().unwrap().iter())
                .map(|hit| hit["project"].as_str().unwrap().to_owned()),
        )
    };
    let winches = only("tags=deck");
    let restored = http.api("PATCH", &winches, json!({"restore": 1}));
    assert_eq!((&restored["version"], &restored["pinned"]), (&json!(4), &json!(true)));
    assert_eq!(found("greased every Friday"), ["harbour"]);
    http.api("POST", &format!("{winches}/purge"), Value::Null);
    assert!(found("greased").is_empty());

    http.api("POST", &format!("{}/undelete", only("state=trash")), Value::Null);
    assert_eq!(found("old shed"), ["harbour"]);
    http.api("POST", "/projects/lighthouse/restore", Value::Null);
    assert_eq!(found("gulls nest"), ["lighthouse"]);
    http.api("POST", "/projects/lighthouse/merge", json!({"into": "yard"}));
    assert_eq!(found("gulls nest"), ["yard"]);

    let repeat = json!({"content": "Keys for Paylark rotate quarterly", "project": "harbour"});
    assert_eq!(http.api("POST", "/memories", repeat)["status"], "exists");
    save(http, json!({"content": "Thanks, see you aboard", "kind": "message", "thread": "pier"}));
    save(
        http,
        json!({"content": "Dredging starts in June", "project": "basin", "about": ["dredger"]}),
    );
    assert_eq!([found("see you aboard"), found("dredging")], [["harbour"], ["basin"]]);
    http.api(
        "POST",
        "/graph",
        json!({"from": "derrick", "relation": "needs", "to": "diesel", "project": "harbour"}),
    );
    http.api("POST", "/sessions", json!({"project": "harbour"}));
    http.api("POST", "/sessions/end", json!({"summary": "The screw fits", "project": "harbour"}));
    http.api("POST", "/tokens", json!({"name": "newcomer"}));
    assert!(http.api("POST", "/maintenance", json!({"now": "2100-01-01"}))["demoted"] != 0);
    http.api("DELETE", "/projects/harbour?purge=true", Value::Null);
    assert!(found("old shed").is_empty());
}
