//! Changes that are too large for one transaction take effect at once, and are always finished.

use lorekeep_store::{Filter, ProjectKey, ProjectSet, Store, Task, TaskState, Work};
use lorekeep_testkit::{TestDatabase, eventually};
use lorekeep_types::export::Exported;
use lorekeep_types::requests::{NamedProject, State};
use lorekeep_types::{ErrorCode, Provenance, Result};
use serde_json::{Value, json};

use crate::calls::each;
use crate::fixture::{Fixture, key_for};

/// This is more than a task lists, or changes, in one transaction.
const MANY: u64 = 700;

fn filled() -> Fixture {
    let fixture = Fixture::keyword_only();
    let message = |number| json!({"content": format!("Acorn number n{number}"), "project": "oak", "kind": "message", "thread": "harvest"});
    fixture.save_all((0..MANY).map(message)).unwrap();
    fixture.save(json!({"content": "An acorn under the elm", "project": "elm"}));
    fixture
}

fn found(fixture: &Fixture, project: &str, query: &str) -> usize {
    let hits = fixture.recall(json!({"query": query, "project": project, "limit": 200})).hits;
    hits.iter().filter(|hit| hit.excerpt.to_lowercase().contains(query)).count()
}

fn open(database: &TestDatabase) -> Store {
    Store::open(&database.location(), key_for(database).as_ref()).unwrap()
}

fn counts(fixture: &Fixture) -> (u64, u64) {
    (fixture.stats().memories, fixture.stats().trashed)
}

#[test]
fn a_large_project_is_deleted_restored_merged_and_erased_whole() {
    let fixture = filled();
    assert_eq!(found(&fixture, "oak", "n699"), 1);
    assert_eq!(fixture.call("delete_project", json!({"project": "oak"}))["affected"], MANY);
    assert_eq!((counts(&fixture), found(&fixture, "*", "acorn")), ((1, MANY), 1));
    assert_eq!(
        fixture.call("restore_project", json!({"project": "oak"}))["project"]["memories"],
        MANY
    );
    assert_eq!((counts(&fixture), found(&fixture, "oak", "n350")), ((MANY + 1, 0), 1));

    let merged = fixture.call("merge_project", json!({"project": "oak", "into": "elm"}));
    assert_eq!(merged["project"], fixture.call("projects", json!({}))["projects"][0]);
    let mut positions = Vec::new();
    let mut note = |record| {
        let record = json!(record);
        positions.extend(
            record["position"].as_u64().map(|at| (at, record["memory"]["content"].clone())),
        );
        Ok(())
    };
    fixture.engine.transfer().export(&fixture.who, &mut note).unwrap();
    assert_eq!(
        positions,
        Vec::from_iter((0..MANY).map(|at| (at, json!(format!("Acorn number n{at}")))))
    );

    assert_eq!(
        fixture.call("delete_project", json!({"project": "elm", "purge": true}))["affected"],
        MANY + 1
    );
    assert_eq!((counts(&fixture), found(&fixture, "*", "acorn")), ((0, 0), 0));
    assert_eq!(fixture.call("projects", json!({})), json!({"projects": [], "trash": []}));
}

#[test]
fn a_large_selection_is_tagged_trashed_and_erased_whole() {
    let fixture = filled();
    let all = json!({"matched": MANY, "changed": MANY, "dry_run": false});
    assert_eq!(fixture.call("tag_all", json!({"project": "oak", "add": "ripe"})), all);
    assert_eq!(fixture.recall(json!({"query": "ripe", "limit": 200})).hits.len(), 200);
    assert_eq!(fixture.call("delete_all", json!({"tags": "ripe"})), all);
    assert_eq!(counts(&fixture), (1, MANY));
    assert_eq!(fixture.call("delete_all", json!({"state": "trash", "purge": true})), all);
    assert_eq!((counts(&fixture), found(&fixture, "*", "acorn")), ((1, 0), 1));
    let entries = fixture.call("audit", json!({"limit": 3}))["entries"].take();
    assert_eq!(each(&entries, "action"), ["purge_all", "delete_all", "tag_all"]);
    assert_eq!(each(&entries, "memory_count"), ["700"; 3]);
}

#[test]
fn an_entity_with_many_edges_is_merged_and_erased_whole() {
    let fixture = Fixture::keyword_only();
    let edges = MANY + 300;
    for number in 0..edges {
        fixture.call(
            "relate",
            json!({"from": "quercus", "relation": "bears", "to": format!("acorn{number}")}),
        );
    }
    fixture.call("relate", json!({"from": "oak", "relation": "bears", "to": "acorn7"}));
    let starts = || {
        let (_, edges) = fixture
            .engine
            .graph()
            .entities_and_edges(&fixture.who, NamedProject { project: "global".into() })
            .unwrap();
        Vec::from_iter(edges.into_iter().map(|edge| edge.from))
    };
    let merged = fixture.call("relate", json!({"from": "quercus", "to": "oak", "merge": true}));
    assert_eq!(merged["entity"]["aliases"], json!(["quercus"]));
    assert_eq!(starts(), vec!["oak"; edges as usize]);
    assert_eq!(fixture.call("delete_entity", json!({"entity": "quercus"})), merged["entity"]);
    assert_eq!(starts(), [""; 0]);
}

#[test]
fn a_purge_and_a_save_finish_while_an_export_is_stuck() {
    let fixture = Fixture::keyword_only();
    let id = fixture.save(json!({"content": "An acorn under the oak", "project": "oak"})).id;
    let (mut is_first, mut exported) = (true, Vec::new());
    let mut stall = |record| {
        if std::mem::take(&mut is_first) {
            fixture.call("purge", json!({"id": id}));
            fixture.save(json!({"content": "An acorn under the elm", "project": "elm"}));
        }
        if let Exported::Memory(record) = record {
            exported.push(record.memory.id);
        }
        Ok(())
    };
    fixture.engine.transfer().export(&fixture.who, &mut stall).unwrap();
    assert_eq!(exported, [id], "the export is of its own snapshot");
    assert_eq!(fixture.listed(json!({"project": "*"})), ["An acorn under the elm"]);
}

type WorkOn = fn(ProjectKey) -> Work;

/// Leaves the store as a server does that dies just after it has started a task on `oak`.
fn after_a_crash_in(work: WorkOn) -> Fixture {
    let Fixture { engine, database, clock, .. } = filled();
    drop(engine);
    let store = open(&database);
    let now = lorekeep_engine::Clock::now(clock.as_ref());
    let started = store.write(|writer| -> Result<_> {
        let mut oak = writer.project_named("oak")?.unwrap();
        let (id, work, projects) = (writer.add_task(now)?, work(oak.key), vec![oak.key]);
        if work.is_on_a_whole_project() {
            oak.deleted_at = Some(now);
            writer.update_project(&oak)?;
        } else {
            let filter =
                Filter { projects: ProjectSet::Only(projects.clone()), ..Filter::default() };
            let selected = writer.candidates(&filter)?.selected(State::Live)?;
            writer.list_for_task(id, writer.list_for_task(id, &selected)?)?;
        }
        let task =
            Task { work, projects, started_at: now, by: Provenance::default(), connection: None };
        writer.update_task(id, &TaskState { task: Some(task), ..TaskState::default() }, now)?;
        Ok(writer.candidates(&Filter::default())?.count()?)
    });
    assert_eq!(started.unwrap(), 1, "it is hidden before any step is taken");
    drop(store);
    Fixture::on(database, None)
}

#[test]
fn a_task_that_a_crash_cut_short_is_in_effect_at_once_and_finished_later() {
    let cases: [(WorkOn, u64); 4] = [
        (|_| Work::Trash { reason: None }, MANY),
        (|_| Work::Purge, 0),
        (Work::TrashProject, MANY),
        (Work::PurgeProject, 0),
    ];
    for (work, in_trash) in cases {
        let fixture = after_a_crash_in(work);
        let store = open(&fixture.database);
        eventually("the task is finished", || {
            let is_finished = store.read(|reader| reader.running_tasks()).unwrap().is_empty();
            let stats = fixture.stats();
            assert_eq!(
                (stats.memories, stats.trashed, found(&fixture, "*", "acorn")),
                (1, in_trash, 1)
            );
            assert_eq!(fixture.listed(json!({"project": "*"})), ["An acorn under the elm"]);
            is_finished.then_some(())
        });
    }
}

#[test]
fn a_stop_does_not_wait_for_a_task_and_the_next_start_finishes_it() {
    let fixture = filled();
    fixture.engine.interrupt();
    let refusal = fixture.refusal("tag_all", json!({"project": "oak", "add": "ripe"}));
    assert_eq!(refusal.code, ErrorCode::Unavailable);
    assert!(refusal.message.contains("The server finishes it"), "{refusal}");
    let fixture = fixture.restart(None);
    eventually("all are tagged", || {
        let tagged = fixture.call("delete_all", json!({"tags": "ripe", "dry_run": true}));
        (tagged["matched"] == MANY).then_some(())
    });
}

#[test]
fn a_project_that_is_still_being_deleted_is_restored_whole() {
    let fixture = after_a_crash_in(Work::TrashProject);
    assert_eq!(fixture.call("restore_project", json!({"project": "oak"}))["affected"], MANY);
    assert_eq!(counts(&fixture), (MANY + 1, 0));
    let fixture = after_a_crash_in(Work::PurgeProject);
    assert_eq!(
        fixture.refusal("restore_project", json!({"project": "oak"})).code,
        ErrorCode::NotFound
    );
}

#[test]
fn what_is_still_being_purged_is_in_no_export_and_no_search_of_the_past() {
    let fixture = after_a_crash_in(|_| Work::Purge);
    let past = json!({"query": "acorn", "project": "*", "as_of": fixture.now().to_string()});
    assert_eq!(fixture.recall(past).hits.len(), 1);
    let mut memories = 0;
    let mut count = |record| {
        memories += u64::from(matches!(record, Exported::Memory(_)));
        Ok(())
    };
    fixture.engine.transfer().export(&fixture.who, &mut count).unwrap();
    assert_eq!(memories, 1);
}

#[test]
fn a_memory_that_is_brought_back_while_its_task_runs_stays() {
    let fixture = after_a_crash_in(|_| Work::Trash { reason: Some("Stale".into()) });
    let last =
        fixture.call("list", json!({"project": "oak", "state": "trash", "limit": 1}))["memories"]
            [0]
        .take();
    assert_eq!(last["delete_reason"], "Stale");
    fixture.call("undelete", json!({"id": last["id"]}));
    let store = open(&fixture.database);
    eventually("the task is finished", || {
        store.read(|reader| reader.running_tasks()).unwrap().is_empty().then_some(())
    });
    assert_eq!((counts(&fixture), found(&fixture, "oak", "n699")), ((2, MANY - 1), 1));
}

#[test]
fn a_dry_run_needs_no_write_lock() {
    let fixture = filled();
    let other = open(&fixture.database);
    let calls = [
        ("tag_all", json!({"project": "oak", "add": "ripe", "dry_run": true})),
        ("delete_all", json!({"project": "oak", "purge": true, "dry_run": true})),
    ];
    for (operation, arguments) in calls {
        let reply: Result<Value> = other.write(|_| fixture.try_call(operation, arguments));
        assert_eq!(reply.unwrap()["changed"], MANY);
    }
}

#[test]
fn a_text_too_long_for_one_transaction_is_found_after_each_change() {
    let fixture = Fixture::keyword_only();
    let content = String::from_iter((0..12_000).map(|number| format!("w{number}x ")));
    let id = fixture.save(json!({"content": content, "project": "oak"})).id;
    let is_found = |query: &str, project: &str| {
        let recalled = fixture.recall(json!({"query": format!("\"{query}\""), "project": project}));
        recalled.hits.iter().any(|hit| hit.id == id)
    };
    let revise = |mut changes: Value| {
        changes["id"] = json!(id);
        fixture.call("revise", changes);
    };
    assert!(is_found("w11999x", "oak"));
    revise(json!({"tags": "walnut"}));
    assert!(is_found("walnut", "oak") && is_found("w11999x", "oak"));
    revise(json!({"tags": "hazel", "project": "elm"}));
    assert!(is_found("hazel", "elm") && is_found("w11999x", "elm") && !is_found("w11999x", "oak"));
    fixture.call("forget", json!({"id": id}));
    assert!(!is_found("w11999x", "elm"));
    fixture.call("undelete", json!({"id": id}));
    assert!(is_found("w11999x", "elm") && !is_found("walnut", "elm"));
    fixture.call("purge", json!({"id": id}));

    let store = open(&fixture.database);
    eventually("nothing of it is counted", || {
        (store.read(|reader| reader.corpus(&ProjectSet::All)).unwrap().chunks == 0).then_some(())
    });
    store.check_pages().unwrap();
}
