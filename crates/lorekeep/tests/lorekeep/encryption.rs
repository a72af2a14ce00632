//! Encryption at rest: turning it on, what it hides, and changing the key.

use std::process::Command;

use lorekeep_testkit::TestDatabase;
use serde_json::{Value, json};

use crate::purge::{MARKER, save_marked};
use crate::support::oauth::{OAuth, PASSWORD};
use crate::support::{Home, Http, succeed};

const KEY: &str = "LOREKEEP_ENCRYPTION_KEY";

fn key(digit: &str) -> String {
    digit.repeat(64)
}

/// Also asks for it, and has calls that name it fail.
fn mark_everything(home: &Home, http: &Http) {
    let labels = [
        "lorekeep-project",
        "lorekeep-client",
        "lorekeep-user",
        "lorekeep-device",
        "lorekeep-session",
    ];
    let marked = labels.iter().fold(http.clone(), |http, name| http.with(name, MARKER));
    let id = save_marked(&marked);
    marked.api("DELETE", &format!("/memories/{id}?reason={MARKER}"), Value::Null);
    for port in [8081, 8082] {
        marked.tool("remember", json!({"content": format!("The {MARKER} listens on {port}")}));
    }
    marked.tool("session_start", json!({"task": MARKER, "path": MARKER}));
    marked.tool("session_end", json!({"summary": MARKER, "handoff": MARKER}));
    marked.tool(
        "relate",
        json!({"from": MARKER, "relation": MARKER, "to": "x1", "properties": {MARKER: MARKER}}),
    );
    marked.api(
        "PATCH",
        &format!("/entities/{MARKER}"),
        json!({"type": MARKER, "aliases": [format!("{MARKER}s")]}),
    );
    marked.api("PATCH", &format!("/projects/{MARKER}"), json!({"description": MARKER}));
    marked.api("POST", "/policies", json!({"project": MARKER, "source": MARKER, "days": 900}));
    marked.api("POST", "/tokens", json!({"name": MARKER, "projects": [MARKER]}));
    marked.api("POST", "/maintenance", Value::Null);
    OAuth::register(&marked, MARKER).tokens(&[("projects", MARKER)]);
    marked.tool("recall", json!({"query": MARKER}));
    marked.send("GET", &format!("/{MARKER}?{MARKER}"), "");
    marked.send("POST", "/mcp", format!("{{{MARKER}"));
    home.wait_until_embedded();
    home.run(&["backup"]);
}

fn logging_all() -> Home {
    Home::with_model().with("LOREKEEP_LOG", "trace").with("LOREKEEP_PASSWORD", PASSWORD)
}

fn recalls_it(home: &Home) -> bool {
    home.run(&["recall", "which port is the zebrafinch on", "--project", MARKER])
        .contains("listens on 8082")
}

#[test]
fn a_word_saved_in_every_field_is_nowhere_in_an_encrypted_folder() {
    let home = logging_all().with(KEY, key("a"));
    mark_everything(&home, &home.start());
    assert!(recalls_it(&home) && home.json(&["status"])["encrypted"] == true);
    assert!(!home.has_on_disk(MARKER) && !home.has_on_disk(&key("a")));
    home.kill_server();
    assert!(!home.has_on_disk(MARKER) && recalls_it(&home));
}

#[test]
fn setting_a_key_encrypts_a_store_and_its_backups_and_removing_it_undoes_that() {
    let home = logging_all();
    mark_everything(&home, &home.start());
    let (before, backup) = (home.contents(), home.json(&["backup"])["name"].take());
    home.kill_server();
    assert!(home.has_on_disk(MARKER));
    home.run(&["key", "generate", "--out", "keys/one"]);
    home.write_config("encryption_key_file = '../keys/one'");
    assert!(home.contents() == before && !home.has_on_disk(MARKER));
    home.run(&["restore", backup.as_str().unwrap()]);
    assert!(home.contents() == before && !home.has_on_disk(MARKER));
    home.run(&["key", "remove"]);
    home.write_config("");
    home.run(&["restore", backup.as_str().unwrap(), "--dry-run"]);
    assert!(home.contents() == before && recalls_it(&home) && home.has_on_disk(MARKER));
    home.run(&["audit", "verify"]);
}

fn refuses_all_but_its_key(home: Home) {
    home.run(&["remember", "oak", "--encryption-key", &key("a")]);
    home.run(&["stop"]);
    std::fs::write(home.path().join("short"), "abc").unwrap();
    let attempts = [
        (["--encryption-key", &key("b")], "not the one"),
        (["--encryption-key", &key("g")], "64 hex digits"),
        (["--encryption-key", ""], "is encrypted"),
        (["--encryption-key-file", "short"], "64 hex digits"),
        (["--encryption-key-file", "absent"], "absent"),
    ];
    for ([flag, value], cause) in attempts {
        let said = home.fail(&["start", flag, value]);
        assert!(said.contains(cause) && !said.contains("bbbb") && !said.contains("gggg"), "{said}");
    }
    std::fs::remove_file(home.data().join("store.json")).unwrap();
    assert!(home.fail(&["start"]).contains("encryption_key"));
    std::fs::write(home.path().join("saved"), format!("\u{FEFF}{}\r\n", key("A"))).unwrap();
    assert!(home.run(&["recall", "oak", "--encryption-key-file", "saved"]).contains("oak"));
}

#[test]
fn a_wrong_missing_or_malformed_key_stops_the_start() {
    refuses_all_but_its_key(Home::new());
}

/// Kills it at ever later moments, until one run gets through.
fn survives_kills_while_it_is_encrypted_and_rotated(home: Home) {
    home.load(1200);
    home.run(&["backup"]);
    let before = home.contents();
    home.run(&["stop"]);
    let home = home.with(KEY, key("a"));
    let kills =
        home.kill_ever_later(&["serve"], || home.data().join("daemon.json").exists(), || {});
    assert!(kills > 0 && home.contents() == before && !home.has_on_disk("Parcel"));
    home.run(&["stop"]);

    std::fs::write(home.path().join("new"), key("b")).unwrap();
    let is_whole = || {
        let opens = |key: &String| {
            home.command(&["start", "--encryption-key", key]).output().unwrap().status.success()
        };
        assert!([key("a"), key("b")].iter().any(opens) && home.contents() == before);
        home.run(&["stop"]);
    };
    assert!(
        home.kill_ever_later(&["key", "rotate", "--new-key-file", "new"], || false, is_whole) > 0
    );
    assert!(home.fail(&["start"]).contains("not the one"));
    let home = home.with(KEY, key("b"));
    assert!(home.contents() == before && !home.has_on_disk("Parcel"));
    home.run(&[
        "restore",
        "--dry-run",
        home.json(&["backup", "list"])["backups"][0]["name"].as_str().unwrap(),
    ]);
}

#[test]
fn a_kill_while_encrypting_or_rotating_loses_nothing() {
    survives_kills_while_it_is_encrypted_and_rotated(Home::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn on_postgres_too_keys_are_checked_and_kills_lose_nothing() {
    for test in [refuses_all_but_its_key, survives_kills_while_it_is_encrypted_and_rotated] {
        let database = TestDatabase::postgres();
        test(Home::new().with("LOREKEEP_DATABASE_URL", database.url()));
    }
}

#[test]
#[ignore = "needs PostgreSQL's programs"]
fn own_server_is_dumped_and_the_word_is_nowhere_in_it() {
    let cluster = lorekeep_testkit::Cluster::started();
    let programs = std::path::PathBuf::from(std::env::var_os("TEST_POSTGRES_BIN").unwrap());
    let dump = || succeed(Command::new(programs.join("pg_dump")).arg(cluster.url()));
    let in_hex: String = MARKER.bytes().map(|byte| format!("{byte:02x}")).collect();
    let term = lorekeep_search::text::TermCounts::of([MARKER]).terms().next().unwrap();
    let term = term.0.cast_signed().to_string();
    let shows = || [MARKER, &in_hex, &term].map(|spelling| dump().contains(spelling));
    let home = logging_all().with("LOREKEEP_DATABASE_URL", cluster.url());
    mark_everything(&home, &home.start());
    assert_eq!(shows()[1..], [true; 2]);
    home.run(&["stop"]);
    let home = home.with(KEY, key("a"));
    assert!(recalls_it(&home));
    home.run(&["remember", "One more zebrafinch", "--tags", MARKER]);
    assert_eq!((shows(), home.has_on_disk(MARKER)), ([false; 3], false));
}
