//! The ids by which a record is known when it is imported again.

use std::collections::HashSet;

use lorekeep_transfer::Options;
use serde_json::{Value, json};

use crate::{lines, read, try_read};

fn ids(name: &str, file: impl ToString) -> Vec<String> {
    let ids = |read: crate::Read| {
        Vec::from_iter(
            read.of_type("memory").iter().map(|record| record["memory"]["id"].to_string()),
        )
    };
    let later = Options::new("2031-01-01T00:00:00Z".parse().unwrap());
    let first = ids(read(name, file.to_string()));
    assert_eq!(first, ids(try_read(name, file.to_string(), later).unwrap()));
    first
}

fn distinct(ids: Vec<String>) -> usize {
    HashSet::<_>::from_iter(ids).len()
}

#[test]
fn rows_that_differ_in_any_column_differ_in_id_even_in_separate_files() {
    let columns = json!({
        "customer": "Acme", "date": "2026-03-14", "expires": "2040-01-01", "author": "Ana", "thread": "t", "source": "till",
        "tags": "a", "keywords": "a", "about": "a", "pinned": true, "importance": 0.9, "metadata": {"user_id": "u1"},
    });
    let one =
        |(name, value): (&String, &Value)| ids("a.json", json!([{"notes": "Paid", name: value}]));
    let mut all = Vec::from_iter(columns.as_object().unwrap().iter().flat_map(one));
    all.extend(ids("a.json", json!([{"notes": "Paid"}])));
    assert_eq!(distinct(all), 13);
    assert_eq!(ids("a.csv", "notes,a,b\nPaid,1,2\n"), ids("b.csv", "b,a,notes\n2,1,Paid\n"));
}

#[test]
fn records_that_differ_in_user_or_share_a_former_id_are_kept_apart() {
    let memories = json!([
        {"content": "Tea", "user": "ana"}, {"content": "Tea", "user": "ben"},
        {"content": "Oak", "id": "1"}, {"content": "Elm", "id": "1"}, {"content": "Oak", "id": "1"},
    ]);
    assert_eq!(
        distinct(ids("a.json", json!({"memories": memories, "snippets": [], "agents": []}))),
        4
    );
    let in_parts = format!("---\nlorekeep: m0123456789ab\n---\n{}", "A line.\n".repeat(40_000));
    assert_eq!(distinct(ids("a.md", in_parts)), 2);
}

#[test]
fn a_message_is_kept_as_often_as_it_was_said_and_not_as_often_as_it_was_logged() {
    for at in [Some("2026-03-14T09:00:00Z"), None] {
        let yes = json!({"sender": "human", "text": "yes", "created_at": at});
        let chat = |title| json!([{"uuid": "c", "name": title, "chat_messages": [yes, yes]}]);
        assert_eq!(distinct(ids("a.json", chat("Ask"))), 2);
        assert_eq!(ids("a.json", chat("Ask")), ids("a.json", chat("Renamed")));
    }
    let row =
        |id| json!({"type": "user", "sessionId": "s", "uuid": id, "message": {"content": "yes"}});
    assert_eq!(distinct(ids("s.jsonl", lines(json!([row("1"), row("2"), row("1")])))), 2);
    let event = json!({"type": "event_msg", "payload": {"type": "user_message", "message": "yes"}});
    let item = json!({"type": "event_msg", "payload": {"type": "item_completed", "item": {"type": "UserMessage", "content": "yes"}}});
    let codex = lines(json!([{"type": "session_meta"}, event, item, event, event]));
    assert_eq!(distinct(ids("c.jsonl", codex)), 3);
}
