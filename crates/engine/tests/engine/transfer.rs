//! Whatever is done to a store, an export, a backup or a rebuilt index gives the same store.

use std::sync::Arc;

use lorekeep_store::{Key, Store};
use lorekeep_testkit::TestDatabase;
use lorekeep_types::export::Exported;
use lorekeep_types::export::Import;
use lorekeep_types::requests::Request;
use lorekeep_types::{ErrorCode, Imported};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::fixture::{Fixture, key_for};
use crate::reflections::ON_PAYLARK;

const PROJECTS: [&str; 3] = ["global", "oak", "elm"];
const NAMES: [&str; 4] = ["Mira", "Paylark", "Staging", "Zoë 京都"];
const NOTES: [&str; 6] = [
    "Staging listens on 8081",
    "Staging listens on 8082",
    "Mira lives in Porto",
    "Mira moved to Graz",
    "I prefer tabs over spaces",
    "Reports are mailed weekly",
];
const SORTS_OF_STEP: usize = 26;

/// A sort of step, two picks, and any text.
type Step = (usize, usize, usize, String);

/// Many steps are refused, which does no harm here.
fn take(fixture: &Fixture, ids: &mut Vec<Value>, (sort, a, b, text): &Step) {
    let id = |pick: usize| ids.get(pick % ids.len().max(1)).cloned();
    let (project, name, other) = (PROJECTS[a % 3], NAMES[a % 4], NAMES[b % 4]);
    let (operation, arguments) = match sort {
        0..3 => ("remember", json!({"content": NOTES[b % 6], "project": project})),
        3 => (
            "remember",
            json!({"content": text, "title": text, "project": project, "tags": [name], "about": [other], "metadata": {text: [0.1 * *a as f64, text]}, "importance": *b as f64 / 97.0}),
        ),
        4 => (
            "remember",
            json!({"content": text, "kind": "message", "thread": name, "author": other, "at": "2024-02-29T01:02:03.456789Z"}),
        ),
        5 => (
            "remember",
            json!({"content": text, "kind": "task", "project": "oak", "path": "src/a.rs", "expires": "2021-01-01"}),
        ),
        6 => (
            "revise",
            json!({"id": id(*a), "content": format!("{text}. {}", NOTES[b % 6].repeat(*b % 30))}),
        ),
        7 => ("revise", json!({"id": id(*b), "project": project, "pinned": true})),
        8 => ("revise", json!({"id": id(*a), "supersedes": id(*b)})),
        9 => ("revise", json!({"id": id(*a), "restore": 1})),
        10 => ("forget", json!({"id": id(*a), "reason": text})),
        11 => ("purge", json!({"id": id(*a)})),
        12 | 13 => (
            "relate",
            json!({"from": name, "relation": "knows", "to": other, "project": project, "properties": {"why": text}, "remove": *sort == 13}),
        ),
        14 => ("edit_entity", json!({"entity": name, "aliases": [text], "type": "person"})),
        15 => ("start", json!({"project": project, "task": text})),
        16 => ("end", json!({"project": project, "summary": text, "handoff": NOTES[b % 6]})),
        17 => ("resolve", json!({"conflict": 1 + a % 3, "keep": (["later", "both"][b % 2])})),
        18 => ("judge_belief", json!({"belief": 1 + a % 6, "dismissed": true})),
        19 => ("judge_reflection", json!({"reflection": 1, "dismissed": true})),
        20 => ("create_policy", json!({"project": project, "days": 300 + b, "action": "trash"})),
        21 => (
            "edit_project",
            json!({"project": project, "description": text, "name": (b % 2 == 0).then_some("yew")}),
        ),
        22 => (["delete_project", "restore_project"][b % 2], json!({"project": project})),
        23 => ("merge_project", json!({"project": "oak", "into": "elm"})),
        24 => ("recall", json!({"query": name})),
        _ => {
            fixture.clock.skip_days(*b as i64);
            ("maintain", json!({}))
        }
    };
    if let Ok(reply) = fixture.try_call(operation, arguments) {
        ids.extend((operation == "remember").then(|| reply["id"].clone()));
    }
}

pub(crate) fn export(fixture: &Fixture) -> Vec<Exported> {
    let mut records = Vec::new();
    let mut keep = |record| {
        records.push(record);
        Ok(())
    };
    fixture.engine.transfer().export(&fixture.who, &mut keep).unwrap();
    records
}

pub(crate) fn import(fixture: &Fixture, records: &[Exported]) -> Imported {
    let text = json!({"records": records}).to_string();
    fixture
        .engine
        .transfer()
        .import(&fixture.who, Import::parse(serde_json::from_str(&text).unwrap()).unwrap())
        .unwrap()
}

/// Reads the store without the export's code, and drops the ids that each store assigns itself.
fn seen(fixture: &Fixture, ids: &[Value]) -> Value {
    fn unnumbered(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                fields.retain(|name, value| {
                    !(value.is_number()
                        && ["id", "from_id", "to_id", "strength", "confidence"]
                            .contains(&name.as_str()))
                });
                fields.values_mut().for_each(unnumbered);
            }
            Value::Array(items) => items.iter_mut().for_each(unnumbered),
            _ => {}
        }
    }
    let all = |operation| fixture.call(operation, json!({"project": "*", "limit": 200}));
    let is_the_first = |(index, id): &(usize, &Value)| !ids[..*index].contains(id);
    let of_each = |call| {
        let ids = ids.iter().enumerate().filter(is_the_first);
        Vec::from_iter(ids.map(|(_, id)| fixture.try_call(call, json!({"id": id})).ok()))
    };
    let mut seen = json!({
        "versions": of_each("versions"),
        "lists": (["list", "sessions", "entities", "conflicts", "reflections"].map(all)),
        "beliefs": fixture.believed(json!({"project": "*", "limit": 200})),
        "others": (["projects", "policies", "explore"].map(|call| fixture.call(call, json!({})))),
        // Last, since it is a use, which changes a tier whenever it is written down.
        "inspected": of_each("inspect"),
    });
    unnumbered(&mut seen);
    seen
}

/// Fails with the smallest part that differs.
fn assert_same(found: &Value, expected: &Value, path: &str) {
    match expected {
        Value::Object(fields) => fields
            .iter()
            .for_each(|(name, field)| assert_same(&found[name], field, &format!("{path}/{name}"))),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(n, item)| assert_same(&found[n], item, &format!("{path}/{n}"))),
        _ => {}
    }
    assert_eq!(found, expected, "{path}");
}

fn hits(fixture: &Fixture) -> Vec<Vec<String>> {
    NAMES
        .map(|name| crate::calls::sorted(fixture.excerpts(json!({"query": name, "limit": 200}))))
        .into()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 0, ..Default::default() })]

    #[test]
    fn export_then_import_is_the_identity(steps in prop::collection::vec((0..SORTS_OF_STEP, 0..97usize, 0..97usize, "(?s).{1,12}"), 30..90)) {
        let source = Fixture::keyword_only();
        let mut ids: Vec<_> = ON_PAYLARK.map(|note| json!(source.save(json!({"content": note, "project": "oak"})).id)).into();
        steps.iter().for_each(|step| take(&source, &mut ids, step));
        source.call("maintain", json!({"jobs": "conflicts"}));
        let (records, expected) = (export(&source), seen(&source, &ids));
        // To SQLite and back, so that on PostgreSQL it crosses both ways.
        let copies = [TestDatabase::sqlite(), TestDatabase::default()].map(|database| Fixture::on(Arc::new(database), None));
        let mut handed_on = records.clone();
        for copy in &copies {
            copy.clock.skip_days(source.clock.days());
            import(copy, &handed_on);
            let again = import(copy, &handed_on);
            assert_eq!(again.memories_created + again.others_created, 0);
            handed_on = export(copy);
            assert_same(&json!(handed_on), &json!(records), "");
            assert_same(&seen(copy, &ids), &expected, "");
        }
        assert_eq!(hits(&copies[1]), hits(&source));
    }
}

#[test]
fn a_reindexed_store_and_a_restored_backup_are_the_same_store() {
    let (source, mut ids) = (Fixture::new(), Vec::new());
    (0..3 * SORTS_OF_STEP)
        .for_each(|n| take(&source, &mut ids, &(n % 17, n * 7, n * 5 + 1, format!("tyre {n}"))));
    source.wait_until_embedded();
    let expected = (hits(&source), export(&source).len(), source.excerpts("puncture").len());
    let Fixture { engine, database, .. } = source;
    drop(engine);

    let (store, folder) = (
        Store::open(&database.location(), key_for(&database).as_ref()).unwrap(),
        tempfile::tempdir().unwrap(),
    );
    let (file, key) = (folder.path().join("backup.db"), Key::generate().unwrap());
    store.back_up(&file, Some(&key), &mut |_, _, _| {}).unwrap();
    store.write(|writer| writer.reindex(false)).unwrap();
    drop(store);
    let restored = Arc::new(TestDatabase::default());
    let (backup, _) = Store::open_backup(&file, Some(&key), &mut |_, _, _| {}).unwrap();
    backup.copy_to(&restored.location(), key_for(&restored).as_ref(), &mut |_, _, _| {}).unwrap();
    for database in [database, restored] {
        let fixture = Fixture::on(database, crate::fixture::real_model());
        assert_eq!(fixture.stats().pending, 0, "the vectors are kept");
        fixture.wait_until_embedded();
        assert_eq!(
            (hits(&fixture), export(&fixture).len(), fixture.excerpts("puncture").len()),
            expected
        );
    }
}

#[test]
fn a_batch_with_one_bad_record_adds_nothing() {
    let (source, target) = (Fixture::keyword_only(), Fixture::keyword_only());
    source.save("global");
    source.save(json!({"content": "in oak", "project": "oak"}));
    let without_its_project =
        Import { records: export(&source)[1..].to_vec(), as_saves: false, restore: false };
    let refusal = target.engine.transfer().import(&target.who, without_its_project).unwrap_err();
    assert_eq!((refusal.code, target.stats().memories), (ErrorCode::InvalidArgument, 0));
    let mut records = json!(export(&source));
    records[2]["memory"]["content"] = "x".repeat(300_000).into();
    assert!(
        Import::parse(json!({"records": records})).unwrap_err().message.starts_with("records[2]")
    );
}

#[test]
fn an_export_from_before_a_rename_goes_to_the_renamed_project() {
    let fixture = Fixture::keyword_only();
    let id = fixture.save(json!({"content": "Prune in winter", "project": "oak"})).id;
    let records = export(&fixture);
    fixture.call("purge", json!({"id": id}));
    fixture.call("edit_project", json!({"project": "oak", "name": "elm"}));
    import(&fixture, &records);
    assert_eq!(fixture.call("projects", json!({}))["projects"].as_array().unwrap().len(), 1);
    assert_eq!(fixture.listed(json!({"project": "elm"})), ["Prune in winter"]);
}

#[test]
fn an_import_warns_when_its_project_takes_a_former_name() {
    let (source, fixture) = (Fixture::keyword_only(), Fixture::keyword_only());
    source.save(json!({"content": "Acorns fall in autumn", "project": "oak"}));
    fixture.clock.skip_days(1);
    fixture.save(json!({"content": "Elms like wet ground", "project": "oak"}));
    fixture.call("edit_project", json!({"project": "oak", "name": "elm"}));
    assert_eq!(
        import(&fixture, &export(&source)).warnings,
        [
            "\"oak\" was also a former name of \"elm\". Calls that use it now reach the imported project."
        ]
    );
    assert_eq!(import(&fixture, &export(&source)).warnings, [""; 0]);
}
