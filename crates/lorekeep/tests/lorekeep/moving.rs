//! Moving in from other servers, and out to Markdown.

use std::fs;
use std::path::Path;

use lorekeep_transfer::{ImportBatch, Options};
use serde_json::{Value, json};

use crate::profiles::mcp;
use crate::support::{Home, tool_call};

#[test]
fn old_ids_resolve_repeats_are_counted_and_a_second_import_adds_nothing() {
    let ids =
        ["1", "2", "3"].map(|digit| format!("{}-aaaa-4aaa-8aaa-aaaaaaaaaaaa", digit.repeat(8)));
    let [one, repeat, empty] = &ids;
    let home = Home::new();
    let dump = format!(
        "COPY thoughts (id, content, tags) FROM stdin;\n{one}\tOak\t{{a}}\n{repeat}\tOak\t{{b}}\n{empty}\t\t{{}}\n\\.\n"
    );
    fs::write(home.path().join("dump.sql"), dump).unwrap();
    assert!(
        home.run(&["import", "dump.sql", "--dry-run"]).contains("Read as Braimory. Memories: 2.")
            && home.contents().is_empty()
    );
    let said = home.run(&["import", "dump.sql", "--project", "wood"]);
    assert!(
        said.contains("Imported 1 memory")
            && said.contains("1 repeat was")
            && said.contains(&format!("{empty}\": it has no content")),
        "{said}"
    );
    let before = home.contents();
    assert!(
        home.json(&["import", "dump.sql", "--project", "wood"])["memories_existing"] == 2
            && home.contents() == before
    );

    // Also after a move to another store.
    let other = Home::new();
    let http = other.start();
    home.run(&["export", "--out", "all"]);
    other.run(&["import", home.path().join("all").to_str().unwrap()]);
    assert_eq!(other.json(&["inspect", repeat])["memory"]["tags"], json!(["a", "b"]));
    let reply = mcp(&http, "braimory", tool_call("delete_thought", json!({"id": repeat})));
    assert!(reply.to_string().contains(&format!("Deleted thought {one}")), "{reply}");
}

#[test]
fn a_markdown_export_stays_in_its_folder_and_can_be_read_back() {
    let (home, other) = (Home::new(), Home::new());
    let memories = json!([
        {"content": "---\nkind: task\n---\nText", "title": "../../x: \"y\"\nz", "project": "../..", "tags": ["a,b"], "pinned": true},
        {"content": "Mend it", "cues": ["If it leaks, what then?"], "kind": "task", "details": {"status": "done"}, "metadata": {"n": [1]}},
    ]);
    home.start().api("POST", "/memories/batch", json!({"memories": memories}));
    assert_eq!(home.json(&["export", "--format", "markdown", "--out", "out"])["memories"], 2);
    assert!(
        home.fail(&["export", "--format", "markdown", "--out", "out"]).contains("empty folder")
    );
    other.run(&["import", home.path().join("out").to_str().unwrap()]);
    let said = |home: &Home| {
        let listed = home.json(&["list", "--project", "*"])["memories"].take();
        let fields = [
            "id", "content", "title", "project", "tags", "pinned", "kind", "details", "metadata",
            "at", "cues",
        ];
        let mut said = Vec::from_iter(
            listed
                .as_array()
                .unwrap()
                .iter()
                .map(|memory| fields.map(|name| memory[name].to_string())),
        );
        said.sort();
        said
    };
    assert_eq!(said(&other), said(&home));
}

/// Files that the products themselves wrote. They are not ours to copy, so this checks nothing without them.
#[test]
fn real_exports_import_with_their_known_counts_if_they_are_at_hand() {
    let exports = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/compat/exports");
    let key = String::from_iter((0..32).map(|byte| format!("{byte:02x}")));
    // Memories that are live, in the trash and repeats; then past versions, entities, edges and sessions.
    let expected = [
        ("pamie", "backup.ndjson pamie.db", [11, 1, 0, 0, 0, 0, 0]),
        (
            "persistent-memory-server",
            "json-backend export-cli.json export-api.json db.sqlite",
            [20, 0, 0, 0, 0, 0, 0],
        ),
        ("braimory", "dump-plain.sql thoughts.csv dump-encrypted.sql", [12, 0, 0, 0, 6, 4, 0]),
        ("epimneme", "backup.json dump.sql", [14, 2, 0, 2, 6, 3, 3]),
        ("pervault", "export.json", [16, 0, 0, 1, 5, 4, 0]),
        ("pervault", "data.db", [16, 0, 0, 2, 5, 4, 0]),
        ("server-memory", "memory.jsonl read_graph.json", [15, 0, 0, 0, 13, 8, 0]),
    ];
    for (product, files, counts) in expected.into_iter().filter(|_| exports.is_dir()) {
        for file in files.split(' ') {
            let (home, path) = (Home::new(), exports.join(product).join(file));
            let import = || home.json(&["import", path.to_str().unwrap(), "--key", &key]);
            let (report, stats) = (import(), home.json(&["stats"]));
            let found = [
                &stats["memories"],
                &stats["trashed"],
                &report["memories_repeated"],
                &report["versions"],
                &stats["entities"],
                &report["edges"],
                &report["sessions"],
            ];
            assert_eq!(found.map(Value::as_u64), counts.map(Some), "{product}/{file}: {report}");
            let again = import();
            assert_eq!(
                [&again["memories_created"], &again["others_created"], &report["unreadable"]],
                [&json!(0), &json!(0), &json!([])],
                "{file}"
            );
        }
    }
}

#[test]
fn a_file_that_the_first_release_imported_adds_only_what_that_lost() {
    let table = "Date,Customer,Notes\n2026-03-01,Acme,Paid\n2026-03-02,Bolt,Paid\n,Cork,Owes\n2026-03-03,Dock,Late\n";
    // The ids that release 296da8a gave the four rows.
    let ids = ["mya02kpvx9ar0", "mya02kpvx9ar0", "m8xmf9cvmb77j", "ma72khn8sn30w"];
    let mut batch = ImportBatch::new(Options::new("2026-04-01T00:00:00Z".parse().unwrap()));
    lorekeep_transfer::read_bytes(table.as_bytes(), Path::new("a.csv"), &mut batch).unwrap();
    let mut records = json!(batch.finish().unwrap().1);
    ids.iter().enumerate().for_each(|(row, id)| records[row]["memory"]["id"] = json!(id));
    let home = Home::new();
    let http = home.start();
    assert_eq!(http.api("POST", "/import", json!({"records": records}))["memories_created"], 3);
    home.run(&["forget", ids[2]]);
    http.tool("revise", json!({"id": ids[3], "content": "Settled", "clear": ["metadata"]}));

    fs::write(home.path().join("a.csv"), table).unwrap();
    for counts in [[1, 3], [0, 4]] {
        let report = home.json(&["import", "a.csv"]);
        assert_eq!([&report["memories_created"], &report["memories_existing"]], counts);
    }
}

#[test]
fn a_message_said_twice_is_imported_twice_and_no_more_after_its_project_is_renamed() {
    let home = Home::new();
    let said = json!({"type": "user", "sessionId": "s", "cwd": "/code/dock", "timestamp": "2026-03-14T09:00:00Z", "message": {"content": "yes"}});
    fs::write(home.path().join("s.jsonl"), format!("{said}\n{said}\n")).unwrap();
    assert_eq!(home.json(&["import", "s.jsonl"])["memories_created"], 2);
    home.run(&["project", "rename", "dock", "quay"]);
    assert_eq!(home.json(&["import", "s.jsonl"])["memories_existing"], 2);
}
