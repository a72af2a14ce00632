//! Other servers' data, in small made-up samples.

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use lorekeep_transfer::Options;
use lorekeep_types::former;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{imported, lines, options, read, refusal, try_read};

#[test]
fn pamies_backup_keeps_tiers_pins_and_the_trash_and_is_checked() {
    let rows = lines(json!([
        {"type": "memory_item", "memory_item": {
            "id": "mem_1", "body": "Oak", "title": "", "metadata_json": "{\"n\":null}", "tier": "cold", "importance": 90, "pinned": true,
            "created_at": "2026-01-01T00:00:00.123456789Z", "deleted_at": "2026-02-01T00:00:00Z"
        }},
        {"type": "memory_chunk", "memory_chunk": {}},
        {"type": "memory_keyword", "memory_keyword": {"memory_id": "mem_1", "keyword": "tree"}},
    ]));
    let manifest = json!({"type": "manifest", "manifest": {"checksums": {"records_sha256": hex::encode(Sha256::digest(&rows))}}});
    let file = format!("{manifest}\n{rows}");
    assert_eq!(
        read("b.ndjson", file.replace('\n', "\r\n"))
            .memories("title keywords tier importance pinned at deleted_at metadata"),
        json!([[null, ["tree"], "cold", 0.9, true, "2026-01-01T00:00:00.123456Z", "2026-02-01T00:00:00Z", {"n": null, "former_id": "mem_1"}]])
    );
    assert!(refusal("b.ndjson", file.replace("Oak", "Elm")).contains("checksum"));
}

#[test]
fn a_database_is_read_with_its_log_and_left_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("db.sqlite");
    let open = rusqlite::Connection::open(&file).unwrap();
    open.execute_batch(
        "PRAGMA journal_mode = WAL;
         CREATE TABLE memories (id, user, title, content, scope, projectPath, filePath, tags, expiresAt);
         CREATE TABLE snippets (id);
         CREATE TABLE agents (id, name, description, permission, permissionExpiresAt);
         INSERT INTO memories VALUES ('1', 'ada', 'T', 'Inner', 'file', '/code/dock/api', 'db.rs', '[\"a\"]', 'soon'),
                                     ('2', 'bo', 'T', 'Outer', 'project', '/code/dock', NULL, '[]', '2027-01-01');
         INSERT INTO agents VALUES ('3', 'Fixer', 'Mends', 'read-write', 'whenever');",
    )
    .unwrap();
    let before = std::fs::read(&file).unwrap();
    let read = imported(options(), |batch| lorekeep_transfer::read(&file, batch)).unwrap();
    assert_eq!(
        read.memories("user project scope path expires details"),
        json!([
            ["ada", "dock", "file", "api/db.rs", null, {}],
            ["bo", "dock", "project", null, "2027-01-01T00:00:00Z", {}],
            [null, null, "global", null, null, {"tools": [], "permission": "read-only"}]
        ])
    );
    assert!(
        read.contents.notes[0].contains("never expires") && std::fs::read(&file).unwrap() == before
    );
}

#[test]
fn braimorys_dump_is_unescaped_and_decrypted() {
    let sealed = Aes256Gcm::new(&[7; 32].into()).encrypt(&[1; 12].into(), &b"Hidden"[..]).unwrap();
    let dump = format!(
        "SET x;\nCOPY public.thoughts (id, content, tags, content_iv) FROM stdin;\n1\tTab\\there \\\\N\t{{\"a,b\",NULL,\"NULL\"}}\t\\N\n2\t{}\t{{}}\t{}\n\\.\n",
        BASE64_STANDARD.encode(sealed),
        BASE64_STANDARD.encode([1; 12])
    );
    let with =
        |key: &str| try_read("d.sql", &dump, Options { key: Some(key.repeat(32)), ..options() });
    assert_eq!(
        with("07").unwrap().memories("content tags"),
        json!([["Tab\there \\N", ["a,b", "NULL"]], ["Hidden", []]])
    );
    assert!(
        with("08").err().unwrap().contains("does not open")
            && refusal("d.sql", &dump).contains("--key")
    );
    assert!(refusal("d.sql", dump.replace("\\.\n", "")).contains("cut short"));
}

#[test]
fn epimnemes_rows_become_versions_with_every_id_kept() {
    let backup = json!({"tables": {
        "projects": [{"id": "p", "name": "dock"}],
        "sessions": [{"id": "s", "project_id": "p", "ended_at": "2026-01-03T00:00:00Z", "handoff": "Next"}],
        "entities": [{"id": "e", "name": "crane", "kind": "module", "project_id": "p"}, {"id": "f", "name": "Ada", "kind": "person", "project_id": "__global__"}],
        "relationships": [{"from_entity": "e", "to_entity": "f", "relation": "owned by"}, {"from_entity": "e", "to_entity": "gone", "relation": "x"}],
        "memory_entities": [{"memory_id": "a", "entity_id": "e"}],
        "memories": [
            {"id": "b", "project_id": "p", "content": "New", "version": 2, "version_of": "a", "created_at": "2026-01-02T00:00:00Z"},
            {"id": "a", "project_id": "p", "content": "Old", "version": 1, "obsolete": true, "created_at": "2026-01-01T00:00:00Z"},
        ],
    }});
    let read = read("backup.json", backup.to_string());
    assert_eq!(
        read.memories("content version about deleted_at"),
        json!([["New", 2, ["crane"], null], ["Next", 1, [], null]])
    );
    assert_eq!(read.of_type("version")[0]["memory"]["content"], "Old");
    assert_eq!(
        read.of_type("alias"),
        [&json!({"type": "alias", "alias": former::memory_id("b"), "of": former::memory_id("a")})]
    );
    assert_eq!(
        [read.of_type("edge").len(), read.of_type("session").len(), read.contents.unreadable.len()],
        [1, 1, 1]
    );
}

#[test]
fn pervaults_traits_and_reflections_become_memories() {
    let export = json!({
        "memories": [{"id": "m", "content": "买茶", "kind": "task", "task_status": "done", "tags": "[\"source:mcp\"]", "created_at": "2026-01-01 08:00:00"}],
        "structured_facts": [],
        "user_persona": [{"id": "t", "trait_key": "drink", "trait_value": "tea"}],
        "preference_revision_log": [{"persona_id": "t", "old_value": "coffee"}],
        "memory_reflection": [{"id": "r", "insight": "Likes tea", "source_memory_ids": "[\"m\", \"gone\"]"}],
    });
    assert_eq!(
        read("export.json", export.to_string()).memories("kind content version details"),
        json!([
            ["task", "买茶", 1, {"status": "done"}],
            ["preference", "drink: tea", 2, {"subject": "user", "predicate": "drink", "object": "tea"}],
            ["reflection", "Likes tea", 1, {"evidence": [former::memory_id("m")]}]
        ])
    );
}

#[test]
fn the_memory_servers_entities_that_differ_by_case_stay_apart() {
    let entity = |name, sort, said| json!({"type": "entity", "name": name, "entityType": sort, "observations": [said]});
    let file = lines(
        json!([entity("Dock", "place", "Wet"), entity("dock", "command", "Moors"), {"type": "relation", "from": "dock", "to": "Pier", "relationType": "is at"}]),
    );
    let read = read("memory.jsonl", file);
    assert_eq!(
        read.memories("content about"),
        json!([["Wet", ["Dock"]], ["Moors", ["dock (command)"]]])
    );
    assert_eq!(read.of_type("edge")[0]["from"]["name"], "dock (command)");
}
