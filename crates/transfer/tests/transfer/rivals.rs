//! The data of claude-mem, engram, basic-memory, mem0 and mcp-memory-service.

use std::fs;

use lorekeep_types::former::memory_id;
use serde_json::{Value, json};

use crate::{Read, fixture, read, read_path};

/// Reads the product's folder, with a database of this name that a fixture's script has made.
fn read_database(script: &str, name: &str) -> Read {
    let folder = tempfile::tempdir().unwrap();
    let database = folder.path().join(name);
    fs::create_dir_all(database.parent().unwrap()).unwrap();
    let script = fs::read_to_string(fixture(script)).unwrap();
    rusqlite::Connection::open(&database).unwrap().execute_batch(&script).unwrap();
    let read =
        read_path(if name == "openmemory.db" { &database } else { database.parent().unwrap() });
    read.assert_reasons(&[]);
    read
}

fn sorted(mut list: Value) -> Value {
    list.as_array_mut().unwrap().sort_by_key(Value::to_string);
    list
}

#[test]
fn claude_mem_keeps_its_observations_summaries_and_prompts() {
    let read = read_database("claude-mem/claude-mem.sql", "claude-mem.db");
    assert_eq!(
        read.memories("kind project"),
        json!([
            ["fact", "dock"],
            ["decision", "dock"],
            ["fact", "chandlery"],
            ["fact", "dock"],
            ["checkpoint", "dock"],
            ["message", "dock"],
            ["message", "chandlery"]
        ])
    );
    assert_eq!(
        read.memories("title content tags at")[1],
        json!([
            "Haul out near high water",
            "- The window is two hours either side",
            ["trade-off"],
            "2026-03-02T09:15:00Z"
        ])
    );
    assert_eq!(
        sorted(read_path(&fixture("claude-mem/export.json")).memories("id")),
        sorted(read.memories("id"))
    );
}

#[test]
fn engram_keeps_its_pins_its_trash_and_its_relations() {
    let read = read_database("engram/engram.sql", "engram.db");
    let id = |number: u8| memory_id(&format!("obs-a0b0c0d0e0f0000{number}"));
    assert_eq!(
        read.memories("kind project pinned supersedes deleted_at"),
        json!([
            ["checkpoint", "dock", false, [], null],
            ["decision", "dock", false, [], null],
            ["decision", "dock", true, [id(1)], null],
            ["checkpoint", "dock", false, [], null],
            ["preference", "chandlery", false, [], null],
            ["fact", "chandlery", false, [], "2026-04-12T08:00:00Z"],
            ["message", "dock", false, [], null]
        ])
    );
    assert_eq!(
        read.memories("metadata")[3][0]["links"],
        json!([{"relation": "related", "id": id(2)}])
    );
    assert_eq!(read_path(&fixture("engram/engram-export.json")).records, read.records);
}

#[test]
fn basic_memory_keeps_its_project_its_tags_and_its_graph() {
    let read = read_path(&fixture("basic-memory/dock"));
    assert_eq!(
        read.memories("title kind project tags"),
        json!([
            ["Old Haul-out Rules", "decision", "dock", []],
            ["Haul-out Rules", "decision", "dock", ["slipway", "tide"]],
            ["Slipway Winch", "fact", "dock", ["winch", "safety", "limits", "spares"]]
        ])
    );
    assert_eq!(
        read.memories("at updated_at")[1],
        json!(["2026-03-02T09:15:00Z", "2026-04-10T16:40:00Z"])
    );
    let edges =
        read.of_type("edge").into_iter().map(|edge| json!([edge["relation"], edge["to"]["name"]]));
    assert_eq!(
        Value::from_iter(edges),
        json!([
            ["supersedes", "Old Haul-out Rules"],
            ["links_to", "Haul-out Rules"],
            ["governed_by", "Haul-out Rules"],
            ["supplied_by", "Harbour Ropeworks"],
            ["links_to", "Tide Table"]
        ])
    );
}

#[test]
fn mem0_keeps_its_users_and_its_history() {
    let all = read_path(&fixture("mem0/get_all_maren.json"));
    assert_eq!(
        all.memories("project tags expires"),
        json!([
            ["dock", ["winch", "safety"], null],
            [null, [], null],
            [null, [], "2026-05-01T00:00:00Z"]
        ])
    );
    assert_eq!(all.memories("metadata")[1][0]["user_id"], "maren");
    let history = read_database("mem0/history.sql", ".mem0/history.db");
    assert_eq!(history.memories("id content")[0], all.memories("id content")[0]);
    assert_eq!(
        history.of_type("version")[0]["memory"]["content"],
        "The slipway winch is rated for 10 tonnes."
    );
    assert_eq!((history.texts().len(), &json!(history.contents)["trashed"]), (5, &json!(1)));
}

#[test]
fn open_memory_keeps_its_categories_and_states() {
    let expected = json!([
        [["work"], "working", null, "claude"],
        [["work", "preferences"], "archive", null, "claude"],
        [[], "archive", null, "claude"],
        [[], "working", "2026-04-04T09:15:00.25Z", "claude"]
    ]);
    for read in [
        read_database("mem0/openmemory.sql", "openmemory.db"),
        read_path(&fixture("mem0/memories_export_maren.zip")),
    ] {
        // The database also has another user's memory.
        assert_eq!(
            json!(read.memories("tags tier deleted_at source").as_array().unwrap()[..4]),
            expected
        );
    }
}

#[test]
fn mcp_memory_service_keeps_its_tags_its_trash_and_its_successors() {
    let database = read_database("mcp-memory-service/sqlite_vec.sql", "sqlite_vec.db");
    assert_eq!(
        database.memories("kind project tags")[1],
        json!(["decision", "dock", ["proj:dock", "tide", "safety"]])
    );
    assert_eq!(json!(database.contents)["trashed"], 1);
    for read in [database, read_path(&fixture("mcp-memory-service/export.json"))] {
        let with = |words: &str| read.texts().iter().position(|text| text.contains(words)).unwrap();
        let (old, new) = (
            &read.memories("id at")[with("10 tonnes")],
            &read.memories("supersedes")[with("12 tonnes")],
        );
        assert_eq!((&new[0][0], &old[1]), (&old[0], &json!("2026-03-02T09:15:00.25Z")));
    }
}

#[test]
fn the_memory_servers_file_may_have_joined_lines_and_objects_as_observations() {
    let entity = |name, observation| json!({"type": "entity", "name": name, "entityType": "boat", "observations": [observation]});
    let file = format!(
        "{}{}\n",
        entity("Skiff", json!({"content": "Leaks", "at": 1})),
        entity("Punt", json!({"hull": "flat"}))
    );
    assert_eq!(read("memory.jsonl", file).texts(), ["Leaks", "hull: flat"]);
}
