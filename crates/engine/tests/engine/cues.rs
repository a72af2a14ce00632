//! Cues: the questions and situations in which a memory will be needed.

use lorekeep_types::SaveStatus;
use serde_json::json;

use crate::calls::each;
use crate::fixture::Fixture;
use crate::recall::OTHERS;

const NOTE: &str = "Parcels with lithium cells go by road only";
const CUES: [&str; 2] = ["Can a power bank be sent by air, or abroad?", "Shipping laptops"];

#[test]
fn a_memory_is_found_by_the_words_and_the_meaning_of_its_cues_which_are_not_shown() {
    let fixture = Fixture::new();
    fixture.save_all(OTHERS).unwrap();
    let id = fixture.save(json!({"content": NOTE, "cues": CUES, "kind": "decision"})).id;
    fixture.wait_until_embedded();
    for request in [
        json!({"query": "power bank", "depth": "quick"}),
        json!({"query": "mailing a notebook computer", "mode": "vector"}),
    ] {
        let best = fixture.recall(request.clone()).hits.remove(0);
        assert_eq!((&best.id, best.excerpt.as_str()), (&id, NOTE), "{request}");
    }
    assert!(!fixture.call("briefing", json!({})).to_string().contains("laptops"));
    assert_eq!(fixture.call("get", json!({"id": id}))["cues"], json!(CUES));
}

#[test]
fn a_revision_replaces_or_clears_cues_and_each_version_keeps_its_own() {
    let fixture = Fixture::keyword_only();
    let id = fixture.save(json!({"content": NOTE, "cues": CUES})).id;
    let revised =
        fixture.call("revise", json!({"id": id, "cues": "Drones, mostly\nScooters | Bikes"}));
    assert_eq!(
        [&revised["cues"], &revised["changed"]],
        [&json!(["Drones, mostly", "Scooters", "Bikes"]), &json!(["cues"])]
    );
    assert_eq!((fixture.excerpts("laptops").len(), fixture.excerpts("drones").len()), (0, 1));
    fixture.call("revise", json!({"id": id, "clear": "cues"}));
    assert_eq!(fixture.excerpts("drones"), [""; 0]);
    let versions = each(&fixture.call("versions", json!({"id": id})), "cues");
    assert_eq!((&versions[0], versions[2].as_str()), (&json!(CUES).to_string(), "[]"));
}

#[test]
fn other_cues_do_not_keep_a_save_from_being_a_repeat() {
    let fixture = Fixture::keyword_only();
    let id = fixture.save(json!({"content": NOTE, "cues": ["a", "b", "c"]})).id;
    for cues in [json!(["B", "d", "e", "f"]), json!(["g"]), json!(null)] {
        let saved = fixture.save(json!({"content": NOTE, "cues": cues}));
        assert_eq!((saved.id, saved.status), (id.clone(), SaveStatus::Exists));
    }
    assert_eq!(fixture.call("get", json!({"id": id}))["cues"], json!(["a", "b", "c", "d", "e"]));
}

#[test]
fn too_many_or_too_long_cues_are_refused_with_the_limit() {
    let fixture = Fixture::keyword_only();
    fixture.save(json!({"content": NOTE, "cues": ["é".repeat(100), "b", "c", "d", "e"]}));
    for (cues, limit) in [
        (json!(["a", "b", "c", "d", "e", "f"]), "the limit is 5"),
        (json!(["é".repeat(101)]), "the limit is 200 bytes"),
    ] {
        let refusal = fixture.refusal("remember", json!({"content": "Another", "cues": cues}));
        assert!(refusal.message.contains("cues") && refusal.message.contains(limit), "{refusal}");
    }
    assert_eq!(fixture.stats().memories, 1);
}

#[test]
fn a_credential_in_a_cue_is_masked() {
    let fixture = Fixture::keyword_only();
    let id = fixture
        .save(json!({"content": NOTE, "cues": [format!("Using ghp_{}", "a1B2".repeat(9))]}))
        .id;
    assert_eq!(fixture.call("get", json!({"id": id}))["cues"][0], "Using [masked GitHub token]");
}
