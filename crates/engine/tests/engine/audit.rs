//! The audit log, and the activity feed that is read from it.

use lorekeep_store::Location;
use lorekeep_types::ErrorCode;
use serde_json::json;

use crate::calls::each;
use crate::fixture::Fixture;

#[test]
fn each_change_is_on_record_with_ids_and_without_text() {
    let mut fixture = Fixture::keyword_only();
    let id =
        fixture.save(json!({"content": "zebrafinch", "title": "zebrafinch", "project": "oak"})).id;
    fixture.save(json!({"content": "other", "project": "elm"}));
    fixture.call("revise", json!({"id": id, "content": "zebrafinch again"}));
    fixture.call("relate", json!({"from": "zebrafinch", "project": "oak"}));
    fixture.refusal("revise", json!({"id": id, "content": "late", "version": 1}));
    fixture.recall("zebrafinch");
    fixture.call("forget", json!({"id": id, "reason": "zebrafinch"}));
    fixture.call("purge", json!({"id": id}));
    let log = fixture.call("audit", json!({}))["entries"].take();
    assert_eq!(
        each(&log, "action"),
        ["purge", "forget", "relate", "revise", "remember", "remember"]
    );
    assert_eq!(
        [&log[0]["memories"][0], &log[0]["token"], &log[0]["project"]],
        [id.as_str(), "(local)", "oak"]
    );
    assert!(!log.to_string().contains("zebrafinch"));

    fixture.switch_to_token(json!({"name": "elm", "projects": ["elm"]}));
    assert_eq!(each(&fixture.call("activity", json!({}))["entries"], "project"), ["elm"]);
    assert_eq!(fixture.call("activity", json!({"after": 2}))["entries"], json!([]));
    assert_eq!(fixture.refusal("audit", json!({})).code, ErrorCode::Forbidden);
}

#[test]
fn verifying_names_the_first_entry_that_was_changed_or_removed() {
    let tamperings = [
        ("UPDATE audit SET at = at + 1 WHERE number = 2", 2),
        ("UPDATE audit SET deed = (SELECT deed FROM audit WHERE number = 1) WHERE number = 3", 3),
        ("DELETE FROM audit WHERE number = 1", 1),
        ("DELETE FROM audit WHERE number > 2", 3),
    ];
    for (sql, at_fault) in tamperings {
        let fixture = Fixture::keyword_only();
        (0..4).for_each(|n| drop(fixture.save(format!("note {n}"))));
        assert_eq!(fixture.engine.audit().verify(&fixture.who).unwrap().entries, 4);
        match fixture.database.location() {
            Location::Sqlite(file) => {
                rusqlite::Connection::open(file).unwrap().execute_batch(sql).unwrap()
            }
            Location::Postgres(_) => drop(lorekeep_testkit::run_sql(&fixture.database.url(), sql)),
        }
        fixture.save("a later write covers nothing up");
        let refusal = fixture.engine.audit().verify(&fixture.who).unwrap_err();
        assert!(refusal.message.contains(&format!("entry {at_fault} ")), "{sql}: {refusal}");
    }
}
