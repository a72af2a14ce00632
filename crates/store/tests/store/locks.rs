//! Writes that run side by side on PostgreSQL, and that share a commit on SQLite.

use std::sync::{Barrier, mpsc};
use std::thread;

use lorekeep_store::{
    Filter, Lock, PreparedText, ProjectKey, Record, Result, Store, StoreError, Writer,
};
use lorekeep_testkit::TestDatabase;
use lorekeep_types::{AuditEvent, Memory, MemoryId};

use crate::{memory, open, second};

fn projects<const N: usize>(store: &Store) -> [ProjectKey; N] {
    std::array::from_fn(|n| {
        store.write(|writer| writer.create_project(&format!("p{n}"), second(1))).unwrap().key
    })
}

fn save(writer: &Writer<'_>, memory: Memory, project: ProjectKey) -> Result<Record> {
    Ok(writer.insert(memory, project, &PreparedText::UNDER_LOCK)?.0)
}

fn has(store: &Store, number: u64) -> bool {
    store.read(|reader| reader.memory(&MemoryId::from_random(number))).unwrap().is_some()
}

#[test]
fn concurrent_writes_keep_all_that_succeeded_and_an_unbroken_audit_log() {
    let database = TestDatabase::default();
    let store = open(&database).unwrap();
    let (keys, start) = (projects::<4>(&store), Barrier::new(8));
    let fails = |number: u64| number % 3 == 1;
    let write = |number: u64| {
        let project = keys[number as usize % keys.len()];
        let outcome = store.write_with(Lock::Project(project), |writer| {
            save(writer, memory(number, "Tides turn twice"), project)?;
            writer.append_audit(AuditEvent::default(), second(1))?;
            if fails(number) { Err(StoreError::InvalidInput("refused")) } else { Ok(()) }
        });
        assert_eq!([outcome.is_ok(), has(&store, number)], [!fails(number); 2]);
    };
    thread::scope(|scope| {
        for first in 0..8 {
            let (start, write) = (&start, &write);
            scope.spawn(move || (start.wait(), (first..120).step_by(8).for_each(write)));
        }
    });
    let term = lorekeep_search::text::Query::parse("tides").terms()[0];
    let (entries, indexed) = store
        .read(|reader| {
            Ok::<_, StoreError>((
                reader.verify_audit()?,
                reader.candidates(&Filter::default())?.postings(term, 200)?,
            ))
        })
        .unwrap();
    assert_eq!((entries.unwrap().0, indexed.len()), (80, 80));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_write_to_one_project_does_not_wait_for_anothers() {
    let database = TestDatabase::postgres();
    let store = open(&database).unwrap();
    let [oak, elm] = projects(&store);
    store
        .write_with(Lock::Project(oak), |writer| {
            save(writer, memory(1, "Oak"), oak)?;
            let beside = || {
                store.write_with(Lock::Project(elm), |writer| save(writer, memory(2, "Elm"), elm))
            };
            thread::scope(|scope| scope.spawn(beside).join().unwrap())?;
            assert_eq!([has(&store, 1), has(&store, 2)], [false, true]);
            Ok::<_, StoreError>(())
        })
        .unwrap();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_write_that_reaches_beyond_its_project_is_run_again() {
    let database = TestDatabase::postgres();
    let store = open(&database).unwrap();
    let [oak, elm] = projects(&store);
    let global =
        store.write(|writer| save(writer, memory(9, "Global"), ProjectKey::GLOBAL)).unwrap();
    let tries = |number, project, supersedes: &[MemoryId]| {
        let mut tries = 0;
        let new = Memory { supersedes: supersedes.to_vec(), ..memory(number, "Note") };
        let saved = store.write_with(Lock::Project(oak), |writer| {
            tries += 1;
            writer.supersedes_itself(&save(writer, new.clone(), project)?)
        });
        assert!(!saved.unwrap() && has(&store, number));
        tries
    };
    let [own, foreign] = [MemoryId::from_random(1), global.memory.id];
    assert_eq!([tries(1, oak, &[]), tries(2, oak, &[own])], [1, 1]);
    assert_eq!(
        [tries(3, elm, &[]), tries(4, ProjectKey::GLOBAL, &[]), tries(5, oak, &[foreign])],
        [2; 3]
    );
    assert_eq!(tries(6, oak, &[MemoryId::from_random(5)]), 2, "its chain leaves the project");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_write_that_has_frozen_on_another_server_is_ended_by_one_that_waits() {
    let database = TestDatabase::postgres();
    let [frozen, other] = [(); 2].map(|()| open(&database).unwrap());
    let [oak] = projects(&other);
    let (thaw, thawed) = mpsc::channel();
    let outcome = thread::scope(|scope| {
        frozen.write(|writer| {
            save(writer, memory(1, "Frozen"), oak)?;
            scope.spawn(|| {
                let waiting = |own: &Writer<'_>| save(own, memory(2, "Waiting"), oak);
                thaw.send(other.write_with(Lock::Project(oak), waiting)).unwrap();
            });
            thawed.recv().unwrap()
        })
    });
    assert!(outcome.unwrap_err().is_transient());
    assert_eq!([has(&other, 1), has(&other, 2)], [false, true]);
}
