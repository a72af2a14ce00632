//! Consolidation, and previewing and undoing runs.

use std::sync::Arc;

use lorekeep_testkit::{TestDatabase, eventually};
use lorekeep_types::export::Exported;
use lorekeep_types::export::Import;
use lorekeep_types::requests::Upkeep;
use lorekeep_types::{Choice, ErrorCode};
use serde_json::{Value, json};

use crate::calls::each;
use crate::fixture::Fixture;

const TWINS: [&str; 3] = [
    "Invoices are archived each Friday",
    "The invoices are archived each Friday.",
    "Invoices are archived each Friday!",
];

/// Reads all that a run could change, except the count of versions.
pub(crate) fn state(fixture: &Fixture) -> Value {
    let (mut memories, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let mut page = fixture
            .call("list", json!({"state": "all", "project": "*", "limit": 200, "cursor": cursor}));
        let fields = ["id", "content", "tier", "supersedes", "deleted_at", "tags", "pinned", "at"];
        memories.extend(
            page["memories"]
                .as_array()
                .unwrap()
                .iter()
                .map(|memory| json!(fields.map(|field| &memory[field]))),
        );
        cursor = page["next_cursor"].take();
        if cursor.is_null() {
            let ids = |operation| {
                each(&fixture.call(operation, json!({"project": "*", "limit": 200})), "id")
            };
            return json!([memories, ids("conflicts"), ids("reflections")]);
        }
    }
}

#[test]
fn near_duplicates_come_under_one_memory_and_stay_recallable() {
    let fixture = Fixture::new();
    let ids = TWINS.map(|twin| fixture.save(twin).id);
    let run = fixture.call("maintain", json!({}));
    assert_eq!((&run["consolidated"], &run["changes"][0]["id"]), (&json!(1), &json!(ids[1])));
    let hits = fixture.recall("when are invoices archived").hits;
    assert_eq!((hits.len(), &hits[0].id), (3, &ids[1]));
    assert!(hits[1..].iter().all(|hit| hit.outdated_by.as_ref() == Some(&ids[1])));
    assert_eq!(fixture.stats().open_conflicts, 0);
    assert_eq!(fixture.call("maintain", json!({}))["id"], Value::Null);
}

#[test]
fn what_differs_in_a_value_or_a_project_is_never_merged() {
    let fixture = Fixture::new();
    let pairs = [
        [
            "Retry the webhook 3 times with a pause in between",
            "Retry the webhook 5 times with a pause in between",
        ],
        ["The freezer alarm sounds at -5 degrees", "The freezer alarm sounds at 5 degrees"],
        ["Anna approves the travel expenses of Ben", "Ben approves the travel expenses of Anna"],
        [
            "Deploys of the gateway need a second reviewer",
            "Deploys of the gateway need a second reviewer unless it is urgent",
        ],
        [
            "The office door is locked on Monday evenings",
            "The office door is locked on Tuesday evenings",
        ],
    ];
    pairs.as_flattened().iter().for_each(|note| drop(fixture.save(*note)));
    for (project, twin) in ["oak", "elm", "global"].into_iter().zip(TWINS) {
        fixture.save(json!({"content": twin, "project": project}));
    }
    let run = fixture.call("maintain", json!({}));
    assert_eq!((&run["consolidated"], &run["resolved"]), (&json!(0), &json!(0)), "{run}");
}

#[test]
fn a_contradiction_stays_open_and_both_sides_stay_in_briefings() {
    let fixture = Fixture::new();
    let notes = [
        "Nginx listens on port 80",
        "Nginx listens on port 443",
        "CI runs on Python 3.11",
        "CI runs on Python 3.12",
    ];
    notes.iter().for_each(|note| drop(fixture.save(*note)));
    let open = fixture.stats().open_conflicts;
    assert_eq!(
        fixture.call("maintain", json!({"jobs": "consolidation, conflicts"}))["changes"],
        json!([])
    );
    assert_eq!((open, fixture.stats().open_conflicts), (2, 2));
    let briefing = fixture.call("briefing", json!({})).to_string();
    assert!(notes.iter().all(|note| briefing.contains(note)), "{briefing}");
}

#[test]
fn what_maintenance_once_superseded_on_a_guess_can_be_reviewed_and_released() {
    let fixture = Fixture::keyword_only();
    let mut guessed = Vec::new();
    for [old, new] in
        [["Nginx listens on 80", "Nginx listens on 443"], ["CI runs on 3.11", "CI runs on 3.12"]]
    {
        let old = fixture.save(old).id;
        guessed.push((old.clone(), fixture.save(json!({"content": new, "supersedes": old})).id));
    }
    let by_a_person = fixture.save("The rent is 900").id;
    fixture.save(json!({"content": "The rent is 1000", "supersedes": by_a_person}));
    let mut records = Vec::new();
    fixture
        .engine
        .transfer()
        .export(&fixture.who, &mut |record| {
            records.push(record);
            Ok(())
        })
        .unwrap();
    for record in &mut records {
        if let Exported::Supersession { old, by_maintenance, .. } = record {
            *by_maintenance = *old != by_a_person;
        }
    }
    let damaged = Fixture::keyword_only();
    damaged
        .engine
        .transfer()
        .import(&damaged.who, Import { records, as_saves: false, restore: false })
        .unwrap();
    TWINS[..2].iter().for_each(|twin| drop(damaged.save(*twin)));
    damaged.call("maintain", json!({}));
    let listed = || each(&damaged.call("supersessions", json!({})), "is_a_copy");
    assert_eq!(listed(), ["true", "false", "false"]);

    let release = |arguments| damaged.call("undo_supersessions", arguments)["changed"].take();
    assert_eq!((release(json!({"all": true, "dry_run": true})), listed().len()), (json!(2), 3));
    assert_eq!(release(json!({"ids": [guessed[0].0]})), 1);
    assert_eq!((release(json!({"all": true})), listed()), (json!(1), vec!["true".to_owned()]));
    let briefing = damaged.call("briefing", json!({})).to_string();
    assert!(guessed.iter().all(|(old, _)| briefing.contains(old.as_str())), "{briefing}");
    assert!(!briefing.contains(by_a_person.as_str()));
}

/// Each pair goes in a project of its own.
fn settles_none_of(pairs: &[[Value; 2]]) {
    let fixture = Fixture::new();
    for (index, pair) in pairs.iter().enumerate() {
        for note in pair {
            let mut note = if note.is_string() { json!({"content": note}) } else { note.clone() };
            note["project"] = format!("pair {index}").into();
            fixture.save(note);
        }
    }
    let run = fixture.call("maintain", json!({"jobs": "consolidation, conflicts"}));
    let settled = each(&run["changes"], "id")
        .into_iter()
        .map(|id| fixture.call("get", json!({"id": id}))["content"].take());
    assert_eq!(settled.collect::<Value>(), json!([]));
}

#[test]
fn a_small_word_or_another_subject_keeps_a_conflict_open() {
    let pairs = [
        ["The timeout is at least five seconds", "The timeout is at most five seconds"],
        [
            "A release needs approval from Alice and Bob",
            "A release needs approval from Alice or Bob",
        ],
        ["Use `a != b` in the guard", "Use `a = b` in the guard"],
        ["The invoice has been paid by the customer", "The invoice will be paid by the customer"],
        [
            "Logs are sent from the gateway to the collector",
            "Logs are sent to the gateway from the collector",
        ],
        ["All API endpoints require authentication", "Some API endpoints require authentication"],
        ["The job runs every Monday morning", "The job runs every other Monday morning"],
        ["The tests fail on Windows", "The tests used to fail on Windows"],
        ["The config is in config.yaml", "The config is in config.yaml.bak"],
        ["The upload limit is 10 MB", "The upload limit is 10 Mb"],
        ["Alice is allergic to peanuts and shellfish", "Alice is no longer allergic to shellfish"],
        ["The API supports JSON and XML responses", "The API no longer supports XML responses"],
        ["Mira lives in Porto", "Mira's sister moved to Porto"],
        ["Mira lives in Porto, with two cats", "Mira moved to Graz"],
        ["The tests must pass on arm64", "The tests must pass on x86"],
        ["Take the medication at 8am", "Take the medication at 8pm"],
        ["There is a team meeting on 2027-01-12", "There is a team meeting on 2027-02-09"],
        ["Backups are copied to server1", "Backups are copied to server2"],
    ];
    settles_none_of(&pairs.map(|pair| pair.map(Value::from)));
    let note = |content: &str, field: &str, value: &str| json!({"content": content, field: value});
    settles_none_of(&[
        [
            note("I am allergic to peanuts", "author", "Alice"),
            note("I am allergic to peanuts.", "author", "Bob"),
        ],
        [
            note("The port is 8081", "about", "staging"),
            note("The port is 9090", "about", "production"),
        ],
        [
            json!({"content": "Likes tea", "metadata": {"user_id": "u1"}}),
            json!({"content": "Likes tea", "metadata": {"user_id": "u2"}}),
        ],
        [
            note("The boiler was serviced", "at", "2024-01-05"),
            note("The boiler was serviced.", "at", "2025-01-05"),
        ],
        [json!("The rent is 900"), note("The rent is 1000", "at", "2200-01-01")],
    ]);
}

#[test]
fn a_memory_that_is_reworded_is_no_longer_superseded_for_what_it_said() {
    let fixture = Fixture::keyword_only();
    let [source, _] = ["The office wifi is called Hedgehog", "The office wifi is called Hedgehog."]
        .map(|note| fixture.save(note).id);
    assert_eq!(fixture.call("maintain", json!({}))["consolidated"], 1);
    fixture
        .call("revise", json!({"id": source, "content": "The office wifi was renamed to Badger"}));
    let hit = fixture.recall("office wifi").hits.remove(0);
    assert_eq!((hit.id, hit.outdated_by), (source, None));
}

#[test]
fn it_is_released_too_if_its_successor_was_in_the_trash_at_the_time() {
    let fixture = Fixture::keyword_only();
    let [source, kept] = ["The wifi is called Hedgehog", "The wifi is called Hedgehog."]
        .map(|note| fixture.save(note).id);
    fixture.call("maintain", json!({}));
    let back = || {
        let memory = fixture.call("undelete", json!({"id": kept}));
        fixture.call("forget", json!({"id": kept}));
        memory["supersedes"].clone()
    };
    assert_eq!(back(), json!([source]));
    fixture.call("revise", json!({"id": source, "tags": "office"}));
    assert_eq!(back(), json!([source]));
    fixture.call("revise", json!({"id": source, "content": "Deploys are on Fridays"}));
    assert_eq!(back(), json!([]));
}

fn untidy() -> Fixture {
    let fixture = Fixture::keyword_only();
    let others = [
        "Staging listens on 8081",
        "Staging listens on 8082",
        "Refunds go through Paylark within a day",
        "Webhooks from Paylark arrive out of order",
        "Keys for Paylark rotate quarterly",
    ];
    TWINS.iter().chain(&others).for_each(|note| drop(fixture.save(*note)));
    fixture.save(json!({"content": "Lunch with Paylark was pleasant", "kind": "event"}));
    fixture.call("create_policy", json!({"project": "*", "kind": "event", "days": 30}));
    fixture.clock.skip_days(200);
    fixture
}

#[test]
fn a_run_does_what_its_preview_said_and_undoing_it_restores_the_state() {
    let fixture = untidy();
    let before = state(&fixture);
    let preview = fixture.call("maintain", json!({"dry_run": true}));
    assert_eq!(state(&fixture), before);
    let run = fixture.call("maintain", json!({}));
    assert_eq!(run["changes"], preview["changes"]);
    assert_eq!(
        ["demoted", "consolidated", "resolved", "reflected", "trashed"]
            .map(|what| run[what].as_u64().unwrap()),
        [8, 1, 0, 1, 1]
    );
    let mut recorded =
        fixture.call("run", json!({"run": run["id"]}))["changes"].as_array().unwrap().clone();
    recorded.reverse();
    assert_eq!(json!(recorded), run["changes"]);

    let undone = fixture.call("undo", json!({"run": run["id"]}));
    assert_eq!((&undone["undone"], &undone["skipped"]), (&json!(11), &json!(0)));
    assert_eq!(state(&fixture), before);
    assert_eq!(fixture.refusal("undo", json!({"run": run["id"]})).code, ErrorCode::Conflict);
    let again = fixture.call("maintain", json!({}));
    assert_eq!(
        ["consolidated", "resolved", "trashed"].map(|what| again[what].as_u64().unwrap()),
        [0; 3]
    );
}

#[test]
fn an_undo_skips_and_reports_what_was_edited_since() {
    let fixture = untidy();
    let run = fixture.call("maintain", json!({"jobs": ["consolidation", "reflections"]}));
    let id = &run["changes"][0]["id"];
    fixture.call("revise", json!({"id": id, "tags": "finance"}));
    let undone = fixture.call("undo", json!({"run": run["id"]}));
    assert_eq!((&undone["undone"], &undone["skipped_changes"][0]["id"]), (&json!(1), id));
    assert_eq!(undone["skipped_changes"][0]["reason"], "It has been edited or forgotten since.");
    let memory = fixture.call("get", json!({"id": id}));
    assert_eq!(
        (&memory["tags"], memory["supersedes"].as_array().unwrap().len()),
        (&json!(["finance"]), 2)
    );
}

fn run_on_schedule<const SERVERS: usize>(database: TestDatabase) {
    let database = Arc::new(database);
    let jobs = Upkeep::ALL.iter().copied().filter(|job| *job != Upkeep::Consolidation);
    let servers = [(); SERVERS].map(|()| {
        Fixture::set_up(Arc::clone(&database), |options| {
            options.maintenance = jobs.clone().collect()
        })
    });
    TWINS.iter().for_each(|twin| drop(servers[0].save(*twin)));
    servers.iter().for_each(|server| server.clock.skip_days(2));
    let runs = eventually("it has run", || {
        Some(servers[0].call("runs", json!({}))).filter(|runs| runs[0]["demoted"] == 3)
    });
    assert_eq!(
        (each(&runs, "scheduled"), &runs[0]["consolidated"]),
        (vec!["true".to_owned()], &json!(0))
    );
}

#[test]
fn the_jobs_that_are_switched_on_run_each_day() {
    run_on_schedule::<1>(TestDatabase::default());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn one_of_the_replicas_does_the_daily_run() {
    run_on_schedule::<3>(TestDatabase::postgres());
}

#[test]
fn only_an_admin_maintains() {
    let mut fixture = Fixture::keyword_only();
    fixture.switch_to_token(json!({"name": "agent"}));
    let calls = [
        ("maintain", json!({"dry_run": true})),
        ("runs", json!({})),
        ("run", json!({"run": 1})),
        ("undo", json!({"run": 1})),
        ("policies", json!({})),
        ("create_policy", json!({"project": "*", "days": 1})),
        ("backfill_llm", json!({})),
    ];
    for (operation, arguments) in calls {
        assert_eq!(fixture.refusal(operation, arguments).code, ErrorCode::Forbidden, "{operation}");
    }
}
