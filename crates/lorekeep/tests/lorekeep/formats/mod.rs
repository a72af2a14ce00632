//! What a release has stored opens whole in this one, and can be written to.

mod contents;
mod fixture;
mod format_2;

use std::fs;
use std::path::Path;

use lorekeep_testkit::TestDatabase;
use serde_json::{Value, json};

use crate::support::{BINARY, Home, Http, release_to_record};
use fixture::{Fixture, formats_folder, unpacked};

/// A line's checksum, and the sentence that explains a step of maintenance.
const NOT_STORED: [&str; 2] = ["sum", "reason"];

/// Whether `now` has all that `then` had. A later format may add fields.
fn keeps(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (_, Value::Object(fields)) => fields
            .iter()
            .all(|(name, value)| NOT_STORED.contains(&name.as_str()) || keeps(&now[name], value)),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| keeps(now, then))
        }
        _ => now == then,
    }
}

fn records(export: &str) -> Vec<Value> {
    let records = export.lines().skip(1).map(|line| serde_json::from_str::<Value>(line).unwrap());
    records.filter(|record| record["type"] != "end").collect()
}

fn assert_has_export(home: &Home, folder: &Path) {
    let now = records(&home.run(&["export", "--out", "-"]));
    for then in records(&fs::read_to_string(folder.join("export.ndjson")).unwrap()) {
        assert!(now.iter().any(|record| keeps(record, &then)), "{}: {then}", folder.display());
    }
}

/// Starts the server. Lists may have grown, as the audit log does.
fn assert_is_whole(home: &Home, fixture: &Fixture) -> Http {
    let http = home.start();
    home.wait_until_embedded();
    assert_has_export(home, &fixture.folder);
    for (path, reply) in fixture.json("replies.json").as_object().unwrap() {
        let now = http.get(path);
        for (name, then) in reply.as_object().unwrap() {
            let items = |value: &Value| value.as_array().cloned().unwrap_or(vec![value.clone()]);
            for then in items(then) {
                let is_kept = items(&now[name]).iter().any(|now| keeps(now, &then));
                assert!(is_kept, "{}: {path} has lost {name}: {then}", fixture.folder.display());
            }
        }
    }
    http.get("/audit/verify");
    http
}

fn assert_is_whole_and_in_use(home: &Home, fixture: &Fixture) {
    let http = assert_is_whole(home, fixture);
    assert_ne!(http.api("POST", "/maintenance/runs/1/undo", Value::Null)["undone"], 0);
    let now = records(&home.run(&["export", "--out", "-"]));
    assert!(now.iter().all(|record| record["by_maintenance"] != true));
    let secrets = fixture.json("secrets.json");
    contents::read_from(&http, &secrets);
    if fixture.format >= 2 {
        let token = secrets["ines"].as_str().unwrap();
        format_2::read_from(&http, token);
        format_2::write_to(&http, token);
    }
    contents::write_to(&http);
    http.get("/check");
    http.get("/audit/verify");
}

/// The format in which a binary writes.
fn format_of(binary: &Path) -> u32 {
    let mut home = Home::new();
    home.binary = binary.to_owned();
    home.start();
    home.run(&["stop"]);
    let database = rusqlite::Connection::open(home.data().join("lorekeep.db")).unwrap();
    database.query_row("SELECT MAX(version) FROM lorekeep_format", [], |row| row.get(0)).unwrap()
}

/// If opening it migrates it, the backup from before must bring it all back.
fn opens(fixture: &Fixture, sort: &str) {
    let database = sort.starts_with("postgres").then(TestDatabase::postgres);
    let home = fixture.home(database.as_ref());
    assert_is_whole_and_in_use(&home, fixture);
    home.run(&["stop"]);
    let backups = home.start().get("/backups")["backups"].take();
    let is_outdated = fixture.format < format_of(Path::new(BINARY));
    assert_eq!(backups.as_array().unwrap().len(), usize::from(is_outdated), "{backups}");
    if is_outdated {
        let name = backups[0]["name"].as_str().unwrap();
        assert!(name.ends_with("-before-migration.db"), "{name}");
        home.run(&["restore", name]);
        assert_is_whole(&home, fixture);
    }
}

fn all_open(sort: &str) {
    Fixture::all(sort).iter().for_each(|fixture| opens(fixture, sort));
}

#[test]
fn stores_in_sqlite_open() {
    all_open("sqlite");
}

#[test]
fn encrypted_stores_in_sqlite_open() {
    all_open("sqlite-encrypted");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn stores_in_postgres_open() {
    all_open("postgres");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn encrypted_stores_in_postgres_open() {
    all_open("postgres-encrypted");
}

fn backups_restore(sorts: [&str; 2], database: fn() -> Option<TestDatabase>) {
    for fixture in sorts.into_iter().flat_map(Fixture::all) {
        let database = database();
        let home = fixture.empty_home(database.as_ref());
        let backup = unpacked(&fixture.folder.join("backup.db.gz"));
        fs::write(home.path().join("backup.db"), backup).unwrap();
        home.run(&["restore", "backup.db"]);
        assert_is_whole_and_in_use(&home, &fixture);
    }
}

#[test]
fn backups_restore_to_sqlite() {
    backups_restore(["postgres", "sqlite-encrypted"], || None);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn backups_restore_to_postgres() {
    backups_restore(["sqlite", "sqlite-encrypted"], || Some(TestDatabase::postgres()));
}

#[test]
fn exports_import() {
    let folders = Fixture::all("sqlite").into_iter().map(|fixture| fixture.folder);
    for folder in folders.chain([formats_folder().join("1")]) {
        let home = Home::new().with("LOREKEEP_MAINTENANCE", "off");
        home.run(&["import", folder.join("export.ndjson").to_str().unwrap()]);
        assert_has_export(&home, &folder);
        assert_finds_by_keyword(&home);
    }
}

fn assert_finds_by_keyword(home: &Home) {
    let hits = home.json(&["recall", "greased winch", "--project", "harbour", "--tags", "deck"]);
    assert_eq!(hits["hits"][0]["excerpt"], "Winches are greased every second Friday");
}

#[test]
fn the_first_store_of_format_1_opens_with_its_vectors_tokens_and_log() {
    let home = Home::with_model().with("LOREKEEP_MAINTENANCE", "off");
    let folder = formats_folder().join("1");
    home.write_config("");
    fs::write(home.data().join("lorekeep.db"), unpacked(&folder.join("lorekeep.db.gz"))).unwrap();
    let http = home.start();
    home.wait_until_embedded();
    assert_has_export(&home, &folder);
    assert_finds_by_keyword(&home);
    let reader = Http::new(&http.url, fs::read_to_string(folder.join("token.txt")).unwrap().trim());
    let found =
        reader.api("POST", "/search", json!({"query": "lubricating the hoists", "mode": "vector"}));
    assert_eq!(found["hits"][0]["excerpt"], "Winches are greased every second Friday");
    assert_eq!(http.get("/defaults")["device"], "quay");
    assert!(http.get("/audit/verify")["entries"].as_u64() > Some(20));
}

/// A release records both sorts. Otherwise the first is enough to show that the next can be recorded.
fn are_recorded(sorts: [&str; 2]) {
    let count = if release_to_record().is_some() { 2 } else { 1 };
    sorts.into_iter().take(count).for_each(is_recorded_and_opens);
}

/// Only a release's fixture is kept.
fn is_recorded_and_opens(sort: &str) {
    let scratch = tempfile::tempdir().unwrap();
    let (root, (release, binary)) = match release_to_record() {
        Some(release) => (formats_folder(), release),
        None => (scratch.path().to_owned(), ("next".to_owned(), BINARY.into())),
    };
    let format = format_of(&binary);
    let fixture = Fixture { folder: root.join(format!("{format}/{release}-{sort}")), format };
    fixture.write(&binary, sort);
    opens(&fixture, sort);
}

#[test]
fn stores_in_sqlite_are_recorded() {
    are_recorded(["sqlite", "sqlite-encrypted"]);
}

#[test]
#[ignore = "needs PostgreSQL's programs"]
fn own_server_stores_are_recorded() {
    are_recorded(["postgres-encrypted", "postgres"]);
}
