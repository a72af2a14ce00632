use lorekeep_types::requests::{ById, Forget};
use lorekeep_types::{ErrorCode, SaveStatus};
use serde_json::json;

use crate::fixture::Fixture;

#[test]
fn a_long_text_reads_back_byte_for_byte_and_is_searchable_to_its_end() {
    let fixture = Fixture::keyword_only();
    let content = format!("\u{feff} {}zebrafinch", "Zeile für Zeile.\r\n".repeat(3700));
    assert!(content.len() > 70_000);
    let id = fixture.save(content.clone()).id;
    let fixture = fixture.restart(None);
    assert!(
        fixture.engine.memories().get(&fixture.who, ById { id: id.clone() }).unwrap().text.content
            == content
    );
    assert!(fixture.excerpts("zebrafinch")[0].ends_with("zebrafinch"));
}

#[test]
fn a_repeat_is_one_record_under_one_id() {
    let fixture = Fixture::new();
    let saves = [(); 3].map(|()| fixture.save("Staging is rebuilt nightly"));
    assert_eq!(
        saves.each_ref().map(|saved| saved.status),
        [SaveStatus::Created, SaveStatus::Exists, SaveStatus::Exists]
    );
    assert!(saves.iter().all(|saved| saved.id == saves[0].id));
    assert_eq!(fixture.stats().memories, 1);
    assert_eq!(
        fixture
            .engine
            .memories()
            .get(&fixture.who, ById { id: saves[0].id.clone() })
            .unwrap()
            .version,
        1
    );
}

#[test]
fn a_batch_sent_twice_is_saved_once() {
    let fixture = Fixture::keyword_only();
    let ids = || {
        fixture
            .save_all(["oak", "elm", "oak"])
            .unwrap()
            .into_iter()
            .map(|saved| saved.id)
            .collect::<Vec<_>>()
    };
    let first = ids();
    assert_eq!((&first, &first[0], fixture.stats().memories), (&ids(), &first[2], 2));
}

#[test]
fn a_repeat_adds_its_tags_pin_and_metadata() {
    let fixture = Fixture::new();
    let first = fixture.save(json!({"content": "Use pnpm", "tags": ["js"], "metadata": {"a": 1}}));
    fixture.clock.skip_days(3);
    fixture.save(json!({"content": "Use pnpm", "tags": ["JS", "tooling"], "pinned": true, "metadata": {"b": 2}}));
    let memory =
        fixture.engine.memories().get(&fixture.who, ById { id: first.id.clone() }).unwrap();
    assert_eq!(
        (memory.text.tags, memory.pinned, memory.version),
        (vec!["js".into(), "tooling".into()], true, 2)
    );
    assert_eq!((json!(memory.text.metadata), memory.at), (json!({"a": 1, "b": 2}), first.at));
    assert_eq!(
        fixture.excerpts(json!({"query": "package manager", "tags": "tooling"})),
        ["Use pnpm"]
    );
}

#[test]
fn the_same_words_elsewhere_are_another_memory() {
    let fixture = Fixture::keyword_only();
    let message = |author, at| json!({"content": "ok", "kind": "message", "thread": "t", "author": author, "at": at});
    let memories = [
        json!({"content": "ok"}),
        json!({"content": "ok", "kind": "decision"}),
        json!({"content": "ok", "title": "Review"}),
        json!({"content": "ok", "project": "oak"}),
        message("Ana", "2026-01-01"),
        message("Ben", "2026-01-01"),
        message("Ana", "2026-01-02"),
    ];
    assert!(
        fixture.save_all(memories).unwrap().iter().all(|saved| saved.status == SaveStatus::Created)
    );
}

#[test]
fn a_batch_that_fails_midway_changes_nothing() {
    let fixture = Fixture::keyword_only();
    let error = fixture.save_all([
        json!({"content": "oak", "project": "trees"}),
        json!({"content": "elm", "scope": "project"}),
    ]);
    assert!(error.unwrap_err().message.starts_with("memories[1]"));
    assert_eq!((fixture.stats().memories, fixture.stats().projects), (0, vec![]));
    assert!(fixture.recall("oak").hits.is_empty());
}

#[test]
fn a_forgotten_memory_leaves_recall_but_can_still_be_read() {
    let fixture = Fixture::new();
    let forget = Forget {
        id: fixture.save("The door code is on the fridge").id,
        reason: Some("moved".into()),
    };
    assert!(
        !fixture.engine.memories().forget(&fixture.who, forget.clone()).unwrap().already_deleted
    );
    assert!(
        fixture.engine.memories().forget(&fixture.who, forget.clone()).unwrap().already_deleted
    );
    assert!(
        fixture.recall("door code").hits.is_empty() && fixture.recall(json!({})).hits.is_empty()
    );
    assert_eq!(
        fixture
            .engine
            .memories()
            .get(&fixture.who, ById { id: forget.id.clone() })
            .unwrap()
            .delete_reason,
        forget.reason
    );
    assert_eq!((fixture.stats().memories, fixture.stats().trashed), (0, 1));
    assert_eq!(fixture.save("The door code is on the fridge").status, SaveStatus::Created);
    let unknown = Forget { id: "m0000000000".parse().unwrap(), reason: None };
    assert_eq!(
        fixture.engine.memories().forget(&fixture.who, unknown).unwrap_err().code,
        ErrorCode::NotFound
    );
}

#[test]
fn the_date_of_a_repeat_is_not_lost() {
    let fixture = Fixture::keyword_only();
    for (kind, at) in [
        ("event", "2026-01-10"),
        ("event", "2026-03-10"),
        ("fact", "2026-01-10"),
        ("fact", "2026-03-10"),
    ] {
        fixture.save(json!({"content": "Went to the gym", "kind": kind, "at": at}));
    }
    assert_eq!(fixture.excerpts(json!({"kind": "event"})).len(), 2);
    assert_eq!(
        fixture.recall(json!({"kind": "fact"})).hits[0].repeated_at,
        "2026-03-10T00:00:00Z".parse().ok()
    );
}
