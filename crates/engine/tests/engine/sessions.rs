use lorekeep_types::Labels;
use serde_json::{Value, json};

use crate::calls::each;
use crate::fixture::Fixture;

fn connect(fixture: &mut Fixture, client: &str, connection: &str, folder: &str) {
    let [project, path, client, session, user, device] =
        ["shop", folder, client, connection, "mira", "laptop"].map(|text| Some(text.to_owned()));
    fixture.connect(Labels { project, path, client, session, user, device, ..Labels::default() });
}

fn section(briefing: &Value, topic: &str) -> Vec<String> {
    let found =
        briefing["sections"].as_array().unwrap().iter().find(|section| section["topic"] == topic);
    found.map(|section| each(&section["hits"], "excerpt")).unwrap_or_default()
}

#[test]
fn an_abandoned_session_does_not_hide_the_handoff() {
    let mut fixture = Fixture::keyword_only();
    connect(&mut fixture, "claude", "1", ".");
    fixture.call("start", json!({"task": "cart"}));
    fixture.call("end", json!({"summary": "Built the cart", "handoff": "Wire up the tax"}));
    connect(&mut fixture, "codex", "2", ".");
    fixture.call("start", json!({}));
    connect(&mut fixture, "claude", "3", ".");
    assert_eq!(section(&fixture.call("start", json!({})), "handoff"), ["Wire up the tax"]);
    fixture.call("end", json!({"summary": "Only looked around"}));
    let briefing = fixture.call("briefing", json!({}));
    assert_eq!(section(&briefing, "handoff"), ["Wire up the tax"]);
    assert_eq!(section(&briefing, "checkpoint"), ["Only looked around"]);
    assert_eq!(each(&fixture.call("sessions", json!({})), "client"), ["claude", "codex", "claude"]);
    assert_eq!(each(&fixture.call("sessions", json!({"state": "open"})), "client"), ["codex"]);
}

#[test]
fn each_connection_ends_its_own_session_and_no_summary_is_lost() {
    let mut fixture = Fixture::keyword_only();
    let mut start = |connection| {
        connect(&mut fixture, "claude", connection, ".");
        fixture.call("start", json!({}))["session"].clone()
    };
    let (first, second) = (start("1"), start("2"));
    connect(&mut fixture, "claude", "1", ".");
    assert_eq!(fixture.call("end", json!({"summary": "one"}))["id"], first);
    assert_eq!(fixture.call("end", json!({"summary": "one"}))["id"], first, "sent again");
    let unstarted = fixture.call("end", json!({"summary": "more"}));
    assert!(unstarted["id"] != first && unstarted["id"] != second);
    assert_eq!(fixture.call("end", json!({"session": second}))["summary"], json!(null));
    assert_eq!(fixture.excerpts(json!({"kind": "checkpoint"})), ["more", "one"]);
    assert!(
        fixture
            .refusal("end", json!({"session": "snone", "summary": "x"}))
            .message
            .contains("snone")
    );
    assert!(fixture.refusal("end", json!({})).message.contains("summary"));
}

#[test]
fn a_briefing_holds_what_stands_and_nothing_twice() {
    let mut fixture = Fixture::new();
    connect(&mut fixture, "claude", "1", ".");
    let old = fixture.save(json!({"content": "Use REST", "kind": "decision"})).id;
    fixture
        .save_all([
            json!({"content": "Use gRPC", "kind": "decision", "supersedes": old}),
            json!({"content": "Never force-push", "kind": "decision", "pinned": true}),
            json!({"content": "Tabs, please", "kind": "preference", "scope": "global"}),
            json!({"content": "Login is flaky", "kind": "issue"}),
            json!({"content": "Bump the linter", "kind": "task", "details": {"status": "done"}}),
            json!({"content": "Hello there", "kind": "message", "pinned": true}),
            json!({"content": "Invoices are rounded to whole cents"}),
            json!({"content": "Do not reorder the columns", "path": "api/db.rs"}),
            json!({"content": "The bundle is too large", "path": "web/app.ts"}),
            json!({"content": "Another project's", "project": "blog", "pinned": true}),
        ])
        .unwrap();
    fixture.call("relate", json!({"from": "api", "relation": "calls", "to": "ledger"}));
    fixture.call("edit_project", json!({"project": "shop", "description": "The web shop"}));
    fixture.save(json!({"content": "Half way through the cart", "kind": "checkpoint"}));
    fixture.wait_until_embedded();

    let briefing =
        fixture.call("start", json!({"task": "fix the \"rounding\" of invoices", "path": "api"}));
    let all: Vec<_> = each(&briefing["sections"], "topic")
        .into_iter()
        .map(|topic| format!("{topic}: {}", section(&briefing, &topic).join(" | ")))
        .collect();
    assert_eq!(
        all,
        [
            "pinned: Never force-push",
            "path: Do not reorder the columns",
            "task: Invoices are rounded to whole cents",
            "decisions: Use gRPC",
            "open: Login is flaky",
            "preferences: Tabs, please",
            "checkpoint: Half way through the cart",
        ]
    );
    assert_eq!(briefing["description"], "The web shop");
    assert_eq!(each(&briefing["entities"], "name"), ["api", "ledger"]);
    let at_the_top = fixture.call("briefing", json!({})).to_string();
    assert!(
        !at_the_top.contains("columns") && at_the_top.contains("Notes on particular paths: 2"),
        "{at_the_top}"
    );
}

#[test]
fn each_package_keeps_its_own_handoff_beside_the_latest() {
    let mut fixture = Fixture::keyword_only();
    for (connection, folder) in [("1", "packages/api"), ("2", "packages/web")] {
        connect(&mut fixture, "claude", connection, folder);
        fixture.call("start", json!({}));
        fixture.call("end", json!({"handoff": format!("Go on in {folder}")}));
    }
    assert_eq!(section(&fixture.call("briefing", json!({})), "handoff"), ["Go on in packages/web"]);
    connect(&mut fixture, "claude", "3", "packages/api");
    let handoffs = section(&fixture.call("start", json!({})), "handoff");
    assert_eq!(handoffs, ["Go on in packages/api", "Go on in packages/web"]);
}

#[test]
fn who_wrote_a_memory_is_recorded_and_can_be_filtered_on() {
    let mut fixture = Fixture::keyword_only();
    connect(&mut fixture, "claude", "1", ".");
    let session = fixture.call("start", json!({}))["session"].clone();
    let id = fixture.save("by an agent").id;
    fixture.switch_to_token(json!({"name": "ci"}));
    fixture.save("by a script");
    let memory = fixture.call("revise", json!({"id": id, "title": "edited"}));
    assert_eq!(
        (&memory["client"], &memory["updated_by"]["token"]),
        (&json!("claude"), &json!("ci"))
    );
    for filter in [
        json!({"user": "Mira"}),
        json!({"device": "laptop"}),
        json!({"client": "claude"}),
        json!({"token": "(local)"}),
        json!({"session": session}),
    ] {
        assert_eq!(fixture.excerpts(filter.clone()), ["by an agent"], "{filter}");
    }
    assert_eq!(fixture.listed(json!({"token": "ci"})), ["by a script"]);
    assert!(
        fixture
            .refusal("remember", json!({"content": "x", "user": "boss"}))
            .message
            .contains("Unknown argument")
    );
}

#[test]
fn a_mistyped_project_is_pointed_out_by_every_call_that_would_create_it() {
    let fixture = Fixture::keyword_only();
    fixture.save(json!({"content": "note", "project": "storefront"}));
    for (operation, mut arguments, typo) in [
        ("start", json!({}), "storefornt"),
        ("end", json!({"summary": "done"}), "storefron"),
        ("relate", json!({"from": "cart"}), "sorefront"),
    ] {
        arguments["project"] = typo.into();
        let note = fixture.call(operation, arguments)["notes"][0].clone();
        assert!(
            note.as_str()
                .unwrap()
                .starts_with(&format!("The project \"{typo}\" is new. Did you mean")),
            "{note}"
        );
    }
    assert!(fixture.listed(json!({"project": "global"})).is_empty());
}

#[test]
fn a_path_hides_no_pin_and_no_decision_that_still_holds_there() {
    let mut fixture = Fixture::keyword_only();
    connect(&mut fixture, "claude", "1", ".");
    fixture.save(json!({"content": "Read me", "pinned": true, "path": "docs/x.md"}));
    let old = fixture.save(json!({"content": "We use MySQL", "kind": "decision"})).id;
    fixture.save(json!({"content": "We use Postgres", "kind": "decision", "path": "pkg/a", "supersedes": old}));
    assert_eq!(section(&fixture.call("start", json!({})), "decisions"), ["We use Postgres"]);
    let elsewhere = fixture.call("start", json!({"path": "pkg/b"}));
    assert_eq!(
        [section(&elsewhere, "pinned"), section(&elsewhere, "decisions")],
        [["Read me"], ["We use MySQL"]]
    );

    let other = fixture.save(json!({"content": "x", "project": "blog"})).id;
    assert_eq!(fixture.call("get", json!({"id": other}))["session"], json!(null));
    assert!(
        fixture
            .refusal("revise", json!({"id": other, "supersedes": old}))
            .message
            .contains("another project")
    );
}
