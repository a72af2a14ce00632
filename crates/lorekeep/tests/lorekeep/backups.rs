//! Backups, and restoring them.

use std::fs;

use lorekeep_testkit::TestDatabase;
use serde_json::json;

use crate::support::Home;

fn restores_whole_or_not_at_all(home: Home) {
    home.load(1200);
    let then = home.contents();
    home.run(&["backup", "--out", "then.db"]);
    assert_eq!(home.json(&["backup", "list"])["backups"], json!([]));
    home.run(&["remember", "Saved after the backup"]);
    let now = home.contents();
    assert_eq!(home.json(&["restore", "then.db", "--dry-run"])["memories"], 1200);
    assert!(home.is_running() && home.contents() == now);

    let is_whole = || assert!([&then, &now].contains(&&home.contents()));
    assert!(home.kill_ever_later(&["restore", "then.db"], || false, is_whole) > 0);
    assert!(home.contents() == then && home.run(&["recall", "parcel7"]).contains("Parcel7 "));
    assert!(home.run(&["audit", "list"]).contains("restore"));
    let kept = home.json(&["backup", "list"])["backups"].take();
    home.run(&["restore", kept.as_array().unwrap().last().unwrap()["name"].as_str().unwrap()]);
    assert!(home.contents() == now, "a restore can be undone");
    home.run(&["audit", "verify"]);
}

#[test]
fn a_kill_during_a_restore_loses_nothing() {
    restores_whole_or_not_at_all(Home::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn on_postgres_too_a_kill_during_a_restore_loses_nothing() {
    let database = TestDatabase::postgres();
    restores_whole_or_not_at_all(Home::new().with("LOREKEEP_DATABASE_URL", database.url()));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_backup_goes_to_either_database_but_not_under_a_running_replica() {
    let (source, database) = (Home::new(), TestDatabase::postgres());
    let [one, other] = [(); 2].map(|()| Home::new().with("LOREKEEP_DATABASE_URL", database.url()));
    source.load(3);
    let file = source.json(&["backup"])["path"].take();
    other.start();
    assert!(one.fail(&["restore", file.as_str().unwrap()]).contains("Stop every server"));
    other.run(&["stop"]);
    one.run(&["restore", file.as_str().unwrap()]);
    assert_eq!(other.contents(), source.contents());
}

#[test]
fn a_backup_that_was_cut_or_altered_is_refused_and_nothing_changes() {
    let home = Home::new();
    home.load(50);
    home.run(&["backup", "--out", "good.db"]);
    let (good, before, pid) =
        (fs::read(home.path().join("good.db")).unwrap(), home.contents(), home.pid());
    let mut altered = good.clone();
    altered[good.windows(8).position(|bytes| bytes == b"Parcel17").unwrap()] = b'M';
    for bytes in
        [&altered[..], &good[..good.len() / 2], &good[..9], b"", b"a shopping list, and no backup"]
    {
        fs::write(home.path().join("bad.db"), bytes).unwrap();
        assert!(home.fail(&["restore", "bad.db"]).contains("nothing was changed"));
    }
    assert!(home.contents() == before && home.pid() == pid);
}

#[test]
fn a_backup_or_an_export_replaces_only_an_earlier_one() {
    let home = Home::new();
    home.run(&["key", "generate", "--out", "key"]);
    for command in ["backup", "export"] {
        home.run(&[command, "--out", command]);
        home.run(&[command, "--out", command]);
        assert!(home.fail(&[command, "--out", "key"]).contains("is there already"));
        assert!(home.fail(&[command, "--out", "data/lorekeep.db-wal"]).contains("own database"));
    }
}

#[test]
#[cfg(unix)]
fn a_server_that_starts_during_a_restore_leaves_it_whole() {
    use std::io::Write;
    use std::process::Stdio;

    let home = Home::new();
    home.load(3);
    home.run(&["backup", "--out", "good.db"]);
    home.run(&["stop"]);
    // A pipe holds the restore up, with its copy of the backup begun.
    let pipe = home.path().join("pipe");
    crate::support::succeed(std::process::Command::new("mkfifo").arg(&pipe));
    let mut restore = home
        .command(&["restore", "pipe"])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut backup = fs::File::options().write(true).open(pipe).unwrap();
    home.start();
    backup.write_all(&fs::read(home.path().join("good.db")).unwrap()).unwrap();
    drop(backup);
    assert!(restore.wait().unwrap().success());
    assert_eq!(home.contents().len(), 3);
}

#[test]
fn a_restore_with_a_first_key_leaves_no_plain_store_behind() {
    let home = Home::new();
    home.load(3);
    let name = home.json(&["backup"])["name"].take();
    home.run(&["restore", name.as_str().unwrap(), "--encryption-key", &"a".repeat(64)]);
    assert!(!home.has_on_disk("Parcel"));
}

#[test]
fn a_store_that_is_damaged_or_gone_can_be_restored() {
    let home = Home::new();
    home.load(3);
    let (before, database) = (home.contents(), home.data().join("lorekeep.db"));
    home.run(&["backup", "--out", "good.db"]);
    home.run(&["stop"]);
    fs::write(&database, "overwritten by accident").unwrap();
    let kept = home.json(&["restore", "good.db"])["replaced_kept_in"].take();
    assert_eq!(fs::read(kept.as_str().unwrap()).unwrap(), b"overwritten by accident");
    fs::remove_file(&database).unwrap();
    assert!(home.fail(&["start"]).contains("lorekeep restore"));
    home.run(&["restore", "good.db"]);
    assert_eq!(home.contents(), before);
}

#[test]
fn lost_indexes_are_rebuilt_from_the_text() {
    let home = Home::with_model();
    home.run(&["remember", "The bicycle has a flat tyre", "--tags", "bike"]);
    home.wait_until_embedded();
    home.run(&["stop"]);
    let database = rusqlite::Connection::open(home.data().join("lorekeep.db")).unwrap();
    let damage = "INSERT INTO postings (postings) VALUES ('delete-all'); DELETE FROM labels; DELETE FROM term_counts; UPDATE chunks SET terms = x''";
    database.execute_batch(damage).unwrap();
    drop(database);
    home.run(&["reindex", "--vectors"]);
    assert!(
        home.run(&["recall", "tyre", "--depth", "quick", "--tags", "bike"]).contains("bicycle")
    );
    home.wait_until_embedded();
    assert!(home.run(&["recall", "puncture"]).contains("bicycle"));
}

/// A limit on the size of files stands in for a small disk, which only root could mount.
#[test]
#[cfg(unix)]
fn a_full_disk_refuses_work_and_loses_nothing() {
    use std::os::unix::fs::PermissionsExt;
    let binary = crate::support::BINARY;

    let mut home = Home::new().with("LOREKEEP_ENCRYPTION_KEY", "a".repeat(64));
    let limited = home.path().join("limited");
    let limit_to = |blocks: u32| {
        fs::write(
            &limited,
            format!("#!/bin/sh\ntrap '' XFSZ\nulimit -f {blocks}\nexec '{binary}' \"$@\"\n"),
        )
        .unwrap();
        fs::set_permissions(&limited, fs::Permissions::from_mode(0o700)).unwrap();
    };
    home.run(&["backup", "--out", "empty.db"]);
    home.run(&["stop"]);
    limit_to(4096);
    home.binary = limited.clone();
    let http = home.start();
    let save = |n: usize| {
        http.send(
            "POST",
            "/api/v1/memories",
            json!({"content": format!("Parcel{n} {}", "x".repeat(40_000))}).to_string(),
        )
    };
    let (saved, refusal) =
        (0..).map(save).enumerate().find(|(_, (status, _))| *status != 200).unwrap();
    assert!(saved > 3 && refusal.0 == 503 && refusal.1.to_string().contains("disk"), "{refusal:?}");
    assert!(http.tool("recall", json!({"query": "parcel2"})).contains("Parcel2"));
    let before = home.contents();
    assert_eq!(before.len(), saved);
    home.kill_server();

    limit_to(1024);
    home.fail(&["restore", "empty.db"]);
    home.fail(&["key", "rotate", "--new-key-file", "new"]);
    home.binary = binary.into();
    assert!(home.contents() == before && home.json(&["backup", "list"])["backups"] == json!([]));
    home.run(&["remember", "There is room again"]);
    home.run(&["audit", "verify"]);
}
