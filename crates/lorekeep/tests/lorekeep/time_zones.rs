//! Dates mean the caller's days, and tasks can be due.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::{Bridge, Home, Http};

fn good_hits(http: &Http, request: Value) -> Vec<String> {
    let hits = http.api("POST", "/search", request)["hits"].take();
    let good = hits.as_array().unwrap().iter().filter(|hit| hit["weak"] == false);
    good.map(|hit| hit["excerpt"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn yesterday_is_the_callers_own_even_on_a_day_of_23_hours() {
    let home = Home::new().with("LOREKEEP_TIMEZONE", "Asia/Tokyo");
    let http = home.start();
    for (content, at) in [
        ("before", "2026-03-08T07:59:00Z"),
        ("first", "2026-03-08T08:00:00Z"),
        ("last", "2026-03-09T06:59:00Z"),
        ("after", "2026-03-09T07:00:00Z"),
        ("Yesterday was long", "2025-01-01T00:00:00Z"),
    ] {
        http.api("POST", "/memories", json!({"content": content, "at": at}));
    }
    let (now, zone) = ("2026-03-10T03:00:00Z", "America/Los_Angeles");
    let local = http.with("lorekeep-timezone", zone);
    for query in ["yesterday", "what about yesterday?", "gestern", "어제"] {
        assert_eq!(
            good_hits(&local, json!({"query": query, "now": now})),
            ["last", "first"],
            "{query}"
        );
    }
    assert_eq!(
        good_hits(&http, json!({"query": "yesterday", "now": now, "timezone": zone})),
        ["last", "first"]
    );
    assert_eq!(
        good_hits(&http, json!({"since": "2026-03-08", "until": "2026-03-08", "timezone": zone})),
        ["last", "first"]
    );
    assert_eq!(good_hits(&http, json!({"query": "yesterday", "now": now})), ["after", "last"]);
    assert_eq!(
        local.get("/stats?by=date")["breakdowns"][0]["counts"][1],
        json!({"name": "2026-03-08", "memories": 2})
    );
}

#[test]
fn the_commands_the_bridge_and_the_hooks_use_the_machines_zone() {
    let home = Home::new().with("TZ", "Pacific/Auckland");
    let http = home.start();
    let saved = home.json(&["remember", "The boiler was serviced", "--at", "2026-01-15"]);
    assert_eq!(saved["at"], "2026-01-14T11:00:00Z");
    home.run(&["remember", "The boiler broke", "--kind", "event", "--at", "2026-07-01T20:30:00Z"]);
    let shown = [
        home.run(&["recall", "boiler", "-n", "5"]),
        Bridge::new(&home).tool("recall", json!({"query": "boiler"})),
    ];
    for text in shown {
        assert!(
            text.contains("2026-01-15 fact") && text.contains("2026-07-02 08:30 event"),
            "{text}"
        );
    }
    let repository = home.repository("oak", &["a.rs"]);
    repository.remember(&["Prices are in cents", "--pinned", "--at", "2026-02-01T20:00:00Z"]);
    let briefing = repository.hook(
        "claude-code",
        "SessionStart",
        json!({"session_id": "one", "source": "startup"}),
    );
    assert!(briefing.to_string().contains("2026-02-02"), "{briefing}");
    assert!(
        http.tool("recall", json!({"query": "boiler", "project": "*"}))
            .contains("2026-07-01 20:30 event")
    );
}

#[test]
fn an_unknown_zone_is_refused_by_name() {
    let home = Home::new();
    let (http, zone) = (home.start(), "Mars/Olympus");
    for (status, reply) in [
        http.send("POST", "/api/v1/search", json!({"timezone": zone}).to_string()),
        http.with("lorekeep-timezone", zone).send("POST", "/api/v1/search", "{}"),
    ] {
        assert!(status == 400 && reply.to_string().contains(zone), "{reply}");
    }
    assert!(home.fail(&["recall", "x", "--timezone", zone]).contains(zone));
}

#[test]
fn overdue_and_soon_due_tasks_lead_their_section() {
    let home = Home::new();
    let http = home.start().with("lorekeep-timezone", "Europe/Berlin");
    let in_days =
        |days: i64| (Timestamp::now() + SignedDuration::from_hours(24 * days)).to_string();
    for (content, details, importance) in [
        ("Renew the domain", json!({"due": in_days(2)}), 0.1),
        ("File the tax return", json!({"due": "2020-07-31"}), 0.1),
        ("Pay the invoice", json!({"due": "2020-01-31", "status": "done"}), 0.9),
        ("Repaint the office", json!({"due": in_days(60)}), 0.5),
        ("Rewrite the importer", json!({}), 0.9),
    ] {
        http.api("POST", "/memories", json!({"content": content, "kind": "task", "details": details, "importance": importance}));
    }
    let briefing = http.tool("session_start", json!({}));
    let places =
        ["tax return", "domain", "importer", "office"].map(|text| briefing.find(text).unwrap());
    assert!(places.is_sorted() && !briefing.contains("invoice"), "{briefing}");
    assert_eq!(briefing.matches("overdue").count(), 1);
    assert!(briefing.contains("overdue, was due 2020-07-31 ·"), "{briefing}");
    let wrong = json!({"content": "x", "kind": "task", "details": {"due": "soon"}});
    assert!(
        http.send("POST", "/api/v1/memories", wrong.to_string())
            .1
            .to_string()
            .contains("due must be a date")
    );
}
