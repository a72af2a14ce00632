use serde_json::json;

use crate::calls::{each, sorted};
use crate::fixture::Fixture;

#[test]
fn paging_visits_each_memory_once_while_the_list_changes() {
    let fixture = Fixture::keyword_only();
    let note = |n: usize| json!({"content": format!("note {n:02}"), "at": format!("2026-01-0{}", n % 3 + 1)});
    fixture.save_all((0..25).map(note)).unwrap();
    let (mut seen, mut cursor) = (Vec::new(), json!(null));
    loop {
        let page = fixture.call("list", json!({"limit": 5, "cursor": cursor}));
        seen.extend(each(&page["memories"], "content"));
        fixture.call("forget", json!({"id": page["memories"][4]["id"]}));
        fixture.save(format!("newer than all {}", seen.len()));
        cursor = page["next_cursor"].clone();
        if cursor.is_null() {
            break;
        }
    }
    assert_eq!(sorted(seen), (0..25).map(|n| format!("note {n:02}")).collect::<Vec<_>>());
    assert!(fixture.refusal("list", json!({"cursor": "5"})).message.contains("cursor"));
}

#[test]
fn bulk_changes_take_only_what_is_selected_and_never_an_empty_filter() {
    let mut fixture = Fixture::keyword_only();
    let everywhere = fixture.save(json!({"content": "everywhere", "tags": "old"})).id;
    fixture.enter("oak");
    fixture
        .save_all([
            json!({"content": "one", "tags": "Old, x"}),
            json!({"content": "two", "tags": "new"}),
        ])
        .unwrap();
    for empty in [
        json!({}),
        json!({"ids": []}),
        json!({"project": "", "kind": "fact"}),
        json!({"project": "oak", "tags": [""]}),
        json!({"project": "*"}),
        json!({"tags": "", "metadata": {}, "project": "*", "state": "all"}),
    ] {
        assert!(fixture.refusal("delete_all", empty).message.contains("empty"));
    }
    assert!(
        fixture
            .refusal("delete_all", json!({"project": "oka"}))
            .message
            .contains("Did you mean \"oak\"")
    );
    fixture.refusal("delete_all", json!({"ids": [everywhere, "mnosuchmemory"]}));

    let retag = json!({"project": "oak", "remove": "old", "add": "new"});
    assert_eq!(
        fixture.call("tag_all", retag),
        json!({"matched": 2, "changed": 1, "dry_run": false})
    );
    assert_eq!(
        each(&fixture.call("list", json!({}))["memories"], "tags"),
        [r#"["new"]"#, r#"["x","new"]"#]
    );
    assert_eq!(fixture.excerpts("old"), ["everywhere"]);
    assert_eq!(fixture.call("delete_all", json!({"tags": "new", "dry_run": true}))["changed"], 2);
    assert_eq!(fixture.stats().trashed, 0);
    fixture.call("delete_all", json!({"project": "oak"}));
    assert_eq!(fixture.excerpts(json!({})), ["everywhere"]);
    assert_eq!(fixture.call("delete_all", json!({"state": "trash", "purge": true}))["changed"], 2);
    assert_eq!((fixture.stats().memories, fixture.stats().trashed), (1, 0));
}

#[test]
fn memories_are_counted_by_kind_tag_source_and_date() {
    let fixture = Fixture::keyword_only();
    let saved = fixture.save_all([
        json!({"content": "a", "tags": "Tea, x", "source": "mail", "at": "1969-12-31T23:00:00Z"}),
        json!({"content": "b", "tags": "tea", "kind": "task", "at": "1970-01-01T01:00:00Z"}),
        json!({"content": "c", "source": "mail", "at": "1970-01-01T02:00:00Z"}),
        json!({"content": "d", "tags": "gone"}),
    ]);
    fixture.call("forget", json!({"id": saved.unwrap()[3].id}));
    let stats = fixture.call("stats", json!({"by": "kind, tag, source, date, month"}));
    let spell = |by: &serde_json::Value| {
        let counts = each(&by["counts"], "name").into_iter().zip(each(&by["counts"], "memories"));
        counts.map(|(name, count)| format!("{name} {count}")).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(
        stats["breakdowns"].as_array().unwrap().iter().map(spell).collect::<Vec<_>>(),
        [
            "fact 2, task 1",
            "Tea 2, x 1",
            "mail 2",
            "1970-01-01 2, 1969-12-31 1",
            "1970-01 2, 1969-12 1"
        ]
    );
}
