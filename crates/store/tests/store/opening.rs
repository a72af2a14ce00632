use std::fs;

use lorekeep_store::{Location, Result, Store, StoreError};
use lorekeep_testkit::TestDatabase;
use rusqlite::Connection;
use tempfile::{TempDir, tempdir};

use crate::insert;

fn open(dir: &TempDir) -> Result<Store> {
    Store::open(&Location::Sqlite(dir.path().join("test.db")), None)
}

#[test]
fn a_memory_reads_back_whole_after_reopening() {
    let database = TestDatabase::default();
    let (saved, _) = crate::open(&database)
        .unwrap()
        .write(|writer| insert(writer, 1, " nul\0 'quote' \r\n"))
        .unwrap();
    assert_eq!(
        crate::open(&database).unwrap().read(|reader| reader.memory(&saved.memory.id)).unwrap(),
        Some(saved)
    );
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let dir = tempdir().unwrap();
    drop(open(&dir).unwrap());
    let path = dir.path().join("test.db");
    Connection::open(&path)
        .unwrap()
        .execute("INSERT INTO lorekeep_format VALUES (999)", [])
        .unwrap();
    let before = fs::read(&path).unwrap();
    assert!(matches!(open(&dir), Err(StoreError::Newer { found: 999, .. })));
    assert!(fs::read(&path).unwrap() == before);
}

#[test]
fn other_files_are_refused_untouched() {
    let (text, database) = (tempdir().unwrap(), tempdir().unwrap());
    fs::write(text.path().join("test.db"), "shopping list\n".repeat(100)).unwrap();
    Connection::open(database.path().join("test.db"))
        .unwrap()
        .execute("CREATE TABLE theirs (x)", [])
        .unwrap();
    for dir in [text, database] {
        let before = fs::read(dir.path().join("test.db")).unwrap();
        assert!(matches!(open(&dir), Err(StoreError::Foreign | StoreError::KeyMissing)));
        assert!(fs::read(dir.path().join("test.db")).unwrap() == before);
    }
}

#[test]
fn sqlite_is_built_with_sqlcipher() {
    let version: String = Connection::open_in_memory()
        .unwrap()
        .query_row("PRAGMA cipher_version", [], |row| row.get(0))
        .unwrap();
    assert!(!version.is_empty());
}
