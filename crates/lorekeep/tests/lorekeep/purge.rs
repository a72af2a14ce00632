//! What is purged leaves no trace in the data folder.

use serde_json::{Value, json};

use crate::support::{Home, Http};

pub(crate) const MARKER: &str = "zebrafinch";

/// With the marker in every field, and in a past version.
pub(crate) fn save_marked(http: &Http) -> String {
    let mut memory =
        json!({"kind": "snippet", "metadata": {MARKER: MARKER}, "details": {"language": MARKER}});
    for field in [
        "content", "title", "tags", "keywords", "cues", "path", "about", "author", "thread",
        "source",
    ] {
        memory[field] = format!("{MARKER} {field}").into();
    }
    let id = http.api("POST", "/memories", memory)["id"].as_str().unwrap().to_owned();
    let long = format!("{MARKER} again. ").repeat(2000);
    http.api("PATCH", &format!("/memories/{id}"), json!({"content": long, "about": "other"}));
    id
}

/// The tables that have rows, other than those that hold no readable text of a memory.
fn tables_in_use(home: &Home) -> Vec<String> {
    let database = rusqlite::Connection::open(home.data().join("lorekeep.db")).unwrap();
    let mut names = database
        .prepare("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name")
        .unwrap();
    let names = names.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap);
    let is_fixed = |name: &str| {
        [
            "audit",
            "changed_projects",
            "chores",
            "lorekeep_format",
            "models",
            "projects",
            "replies",
            "settings",
            "sqlite_sequence",
            "tasks",
            "tokens",
        ]
        .contains(&name)
            || name.starts_with("postings")
    };
    database
        .execute_batch("CREATE VIRTUAL TABLE temp.terms USING fts5vocab (main, postings, row)")
        .unwrap();
    let has_rows = |name: &String| {
        database.prepare(&format!("SELECT 1 FROM {name}")).unwrap().exists([]).unwrap()
    };
    names.filter(|name| !is_fixed(name)).chain(["terms".to_owned()]).filter(has_rows).collect()
}

#[test]
fn a_purged_memory_is_in_no_table_index_or_log() {
    let home = Home::with_model();
    let http = home.start();
    let id = save_marked(&http);
    home.wait_until_embedded();
    http.api("DELETE", &format!("/memories/{id}?reason={MARKER}"), Value::Null);
    assert!(home.has_on_disk(MARKER) && tables_in_use(&home).contains(&"token_signs".to_owned()));
    home.run(&["purge", &id]);
    assert!(!home.has_on_disk(MARKER));
    // A session's log has only the id, as the audit log does.
    let mut tables = tables_in_use(&home);
    tables.retain(|name| !["session_logs", "log_entries"].contains(&name.as_str()));
    assert_eq!(tables, [""; 0]);
    assert_eq!(http.send("GET", &format!("/api/v1/memories/{id}/versions"), "").0, 404);
}

#[test]
fn a_purged_project_is_in_none_either() {
    let home = Home::new();
    let http = home.start().with("lorekeep-project", &format!("example.com/acme/{MARKER}"));
    save_marked(&http);
    for port in [8081, 8082] {
        http.tool("remember", json!({"content": format!("{MARKER} listens on {port}")}));
    }
    http.tool("session_start", json!({"task": MARKER}));
    http.tool("session_end", json!({"summary": MARKER, "handoff": MARKER}));
    http.tool(
        "relate",
        json!({"from": MARKER, "relation": MARKER, "to": "x1", "properties": {MARKER: 1}}),
    );
    home.run(&["project", "edit", MARKER, "--description", MARKER]);
    assert!(tables_in_use(&home).contains(&"terms".to_owned()));
    home.run(&["project", "delete", MARKER, "--purge"]);
    assert!(!home.has_on_disk(MARKER));
    assert_eq!(tables_in_use(&home), [""; 0]);
}
