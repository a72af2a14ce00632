//! Digests of related memories.

use lorekeep_types::{ErrorCode, MemoryId};
use serde_json::{Value, json};

use crate::calls::each;
use crate::fixture::Fixture;

pub(crate) const ON_PAYLARK: [&str; 4] = [
    "Refunds go through Paylark within a day",
    "Webhooks from Paylark arrive out of order",
    "Keys for Paylark rotate quarterly",
    "Paylark rounds every fee upwards",
];

fn reflected() -> (Fixture, [MemoryId; 4]) {
    let fixture = Fixture::keyword_only();
    let ids = ON_PAYLARK.map(|note| fixture.save(json!({"content": note, "project": "oak"})).id);
    fixture.save(json!({"content": "Invoices from Paylark come monthly", "project": "elm"}));
    fixture.save(json!({"content": "Lunch is at noon on Friday in March", "project": "oak"}));
    fixture.call("maintain", json!({}));
    (fixture, ids)
}

fn quotes(fixture: &Fixture) -> Vec<Vec<String>> {
    let reflections = fixture.call("insights", json!({}))["reflections"].take();
    reflections
        .as_array()
        .unwrap()
        .iter()
        .map(|reflection| each(&reflection["evidence"], "quote"))
        .collect()
}

#[test]
fn a_digest_cites_one_projects_memories_and_is_made_once() {
    let (fixture, ids) = reflected();
    assert_eq!(quotes(&fixture), [ON_PAYLARK]);
    assert_eq!(
        (fixture.call("maintain", json!({}))["id"].take(), fixture.stats().memories),
        (Value::Null, 6)
    );
    assert_eq!(
        each(&fixture.call("inspect", json!({"id": ids[0]}))["links"]["reflections"], "topic"),
        ["Paylark"]
    );
    assert_eq!(
        each(&fixture.call("insights", json!({"query": "paylark"}))["reflections"], "project"),
        ["oak"]
    );
    assert_eq!(fixture.call("insights", json!({"project": "elm"}))["reflections"], json!([]));
}

#[test]
fn it_is_withdrawn_at_once_and_then_rebuilt_when_its_evidence_changes() {
    let changes = [
        ("forget", json!({})),
        ("purge", json!({})),
        ("revise", json!({"content": "Fees are rounded upwards"})),
        ("revise", json!({"project": "elm"})),
        ("revise", json!({"expires": "2020-01-01"})),
    ];
    for (operation, mut arguments) in changes {
        let (fixture, ids) = reflected();
        arguments["id"] = json!(ids[3]);
        fixture.call(operation, arguments.clone());
        assert!(quotes(&fixture).is_empty(), "{operation} {arguments}");
        fixture.call("maintain", json!({}));
        assert_eq!(quotes(&fixture), [&ON_PAYLARK[..3]], "{operation} {arguments}");
    }
}

#[test]
fn news_renews_it_and_an_undo_brings_back_the_one_before() {
    let (fixture, _) = reflected();
    for note in ["Support at Paylark answers slowly", "The sandbox of Paylark resets nightly"] {
        fixture.save(json!({"content": note, "project": "oak"}));
    }
    let run = fixture.call("maintain", json!({}));
    assert_eq!(quotes(&fixture).iter().map(Vec::len).collect::<Vec<_>>(), [6]);
    fixture.call("undo", json!({"run": run["id"]}));
    assert_eq!(quotes(&fixture), [ON_PAYLARK]);
}

#[test]
fn it_goes_with_its_project() {
    let (fixture, _) = reflected();
    fixture.call("merge_project", json!({"project": "oak", "into": "elm"}));
    assert_eq!(each(&fixture.call("reflections", json!({})), "project"), ["elm"]);
    fixture.call("delete_project", json!({"project": "elm"}));
    assert!(quotes(&fixture).is_empty());
    fixture.call("restore_project", json!({"project": "elm"}));
    assert_eq!(quotes(&fixture), [ON_PAYLARK]);
    fixture.call("delete_project", json!({"project": "elm", "purge": true}));
    assert!(quotes(&fixture).is_empty());
}

#[test]
fn a_person_can_dismiss_or_reword_it() {
    let (mut fixture, ids) = reflected();
    let id = fixture.call("reflections", json!({}))[0]["id"].take();
    fixture.call("judge_reflection", json!({"reflection": id, "dismissed": true}));
    fixture.call("maintain", json!({}));
    assert!(quotes(&fixture).is_empty());
    assert_eq!(fixture.call("reflections", json!({"dismissed": true}))[0]["id"], id);

    let own = fixture.call(
        "judge_reflection",
        json!({"reflection": id, "text": "Trust Paylark with nothing urgent"}),
    );
    assert_eq!(fixture.call("get", json!({"id": own["memory"]}))["kind"], "reflection");
    fixture.call("forget", json!({"id": ids[3]}));
    assert_eq!(quotes(&fixture), [&ON_PAYLARK[..3]]);
    fixture.call("undelete", json!({"id": ids[3]}));
    fixture.switch_to_token(json!({"name": "limited", "projects": ["elm"]}));
    assert_eq!(
        fixture.refusal("judge_reflection", json!({"reflection": id, "dismissed": false})).code,
        ErrorCode::NotFound
    );
}
