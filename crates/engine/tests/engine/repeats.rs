//! Two things that differ are never merged, whether they are saved or imported.

use lorekeep_types::export::Import;
use lorekeep_types::export::{Exported, ExportedMemory};
use lorekeep_types::{Imported, Labels, Memory, MemoryId, SaveStatus, Text};
use serde_json::{Value, json};

use crate::fixture::Fixture;

fn with(mut base: Value, more: &Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

#[test]
fn a_message_or_an_event_with_no_time_is_never_a_repeat() {
    let fixture = Fixture::keyword_only();
    for kind in ["message", "event"] {
        let said = json!({"content": "yes", "kind": kind, "thread": "chat"});
        assert_ne!(fixture.save(said.clone()).id, fixture.save(said.clone()).id);
        let twice = fixture.save_all([said.clone(), said.clone()]).unwrap();
        assert_ne!(twice[0].id, twice[1].id);
        let dated = with(said, &json!({"at": "2025-03-01T10:00:00Z"}));
        assert_eq!(fixture.save(dated.clone()).id, fixture.save(dated).id);
    }
}

#[test]
fn a_save_that_would_overwrite_anything_is_a_memory_of_its_own() {
    let fixture = Fixture::keyword_only();
    let pairs = [
        [json!({"metadata": {"user_id": "u1"}}), json!({"metadata": {"user_id": "u2"}})],
        [json!({"author": "Ana"}), json!({"author": "Ben"})],
        [json!({}), json!({"author": "Ben"})],
        [json!({"source": "mail"}), json!({"source": "chat"})],
        [json!({"thread": "one"}), json!({"thread": "two"})],
        [json!({"importance": 0.9}), json!({"importance": 0.2})],
        [json!({}), json!({"expires": "2200-01-01"})],
        [
            json!({"kind": "snippet", "details": {"language": "c"}}),
            json!({"kind": "snippet", "details": {"language": "go"}}),
        ],
    ];
    for (index, pair) in pairs.iter().enumerate() {
        let save =
            |fields| fixture.save(with(json!({"content": format!("Likes tea {index}")}), fields));
        let ids = pair.each_ref().map(|fields| save(fields).id);
        assert_ne!(ids[0], ids[1], "{pair:?}");
        assert_eq!(pair.each_ref().map(|fields| save(fields).id), ids, "{pair:?}");
        assert!(ids.iter().all(|id| fixture.call("get", json!({"id": id}))["version"] == 1));
    }
}

#[test]
fn the_same_words_from_two_users_are_two_memories() {
    let mut fixture = Fixture::keyword_only();
    let ids = ["ana", "ben", "ana"].map(|user| {
        fixture.connect(Labels { user: Some(user.into()), ..Labels::default() });
        fixture.save("I am allergic to peanuts").id
    });
    assert!(ids[0] != ids[1] && ids[0] == ids[2]);
}

#[test]
fn a_repeat_is_found_among_many_with_the_same_text() {
    let fixture = Fixture::keyword_only();
    let row =
        |number: usize| json!({"content": "Paid", "metadata": {"sheet": "sales", "row": number}});
    let saved = fixture.save_all((0..60).map(row)).unwrap();
    let again = fixture.save(row(45));
    assert_eq!(
        (fixture.stats().memories, again.status, &again.id),
        (60, SaveStatus::Exists, &saved[45].id)
    );
}

fn row(number: u64, at: &str, metadata: Value) -> Exported {
    let (metadata, at) = (metadata.as_object().unwrap().clone(), at.parse().unwrap());
    let text = Text { content: "Paid".into(), metadata, ..Text::default() };
    Exported::Memory(Box::new(ExportedMemory {
        hints: Default::default(),
        home: None,
        memory: Memory::new(MemoryId::from_random(number), text, at),
        asserted_at: at,
        position: None,
        used_at: at,
        uses: 0,
        stability: 7.0,
        novelty: 1.0,
        claims: Vec::new(),
        suggested: None,
    }))
}

fn import(fixture: &Fixture, records: &[Exported], restore: bool) -> Imported {
    let request = Import { records: records.to_vec(), as_saves: true, restore };
    fixture.engine.transfer().import(&fixture.who, request).unwrap()
}

const MARCH: &str = "2020-03-01T00:00:00Z";

#[test]
fn imported_rows_that_differ_in_a_column_or_their_date_are_all_kept() {
    let rows = [
        row(1, MARCH, json!({"Customer": "Ana"})),
        row(2, MARCH, json!({"Customer": "Ben"})),
        row(3, MARCH, json!({"Customer": "Ana", "Amount": "5"})),
        row(4, "2020-04-01T00:00:00Z", json!({"Customer": "Ana"})),
        row(5, MARCH, json!({"Customer": "Ben"})),
    ];
    let imported = import(&Fixture::keyword_only(), &rows, false);
    assert_eq!((imported.memories_created, imported.memories_repeated), (4, 1));
}

#[test]
fn an_import_is_idle_from_its_arrival_and_a_second_one_can_bring_it_back() {
    let (fixture, rows) = (Fixture::keyword_only(), [row(1, MARCH, json!({}))]);
    fixture.call("create_policy", json!({"project": "*", "days": 30}));
    import(&fixture, &rows, false);
    assert_eq!(fixture.call("maintain", json!({}))["changes"], json!([]));
    fixture.clock.skip_days(31);
    assert_eq!(fixture.call("maintain", json!({}))["trashed"], 1);

    assert_eq!(
        (import(&fixture, &rows, false).memories_in_trash, fixture.stats().memories),
        (1, 0)
    );
    assert_eq!(import(&fixture, &rows, true).memories_restored, 1);
    assert_eq!(fixture.call("maintain", json!({}))["trashed"], 0);
    assert_eq!(fixture.excerpts("paid"), ["Paid"]);
}
