use lorekeep_store::{CopyStage, StoreError};
use lorekeep_testkit::TestDatabase;

use crate::{insert, open, second};

#[test]
fn a_copy_that_is_cut_short_cannot_be_opened_but_can_be_made_again() {
    let (source, target) = (TestDatabase::sqlite(), TestDatabase::default());
    let store = open(&source).unwrap();
    let mut saved = Vec::new();
    store
        .write_each(0..900, |writer, n| insert(writer, n, "oak").map(|new| saved.push(new)))
        .unwrap();
    let cut_short = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        store.copy_to(&target.location(), None, &mut |stage, _, _| {
            assert_eq!(stage, CopyStage::Copying)
        })
    }));
    assert!(cut_short.is_err() && matches!(open(&target), Err(StoreError::Unfinished)));

    assert_eq!(store.copy_to(&target.location(), None, &mut |_, _, _| {}).unwrap().0.memories, 900);
    let refusal = store.copy_to(&target.location(), None, &mut |_, _, _| {}).unwrap_err();
    assert!(refusal.to_string().contains("already holds a store"), "{refusal}");
    let (copy, last) = (open(&target).unwrap(), &saved[899].0);
    assert_eq!(copy.read(|reader| reader.memory(&last.memory.id)).unwrap().as_ref(), Some(last));
    assert_eq!(crate::index::having(&copy, "oak"), (100, 900, 900));
}

#[test]
fn a_copy_never_reuses_the_key_of_a_purged_project() {
    let (source, target) = (TestDatabase::default(), TestDatabase::default());
    let store = open(&source).unwrap();
    let purged = store.write(|writer| writer.create_project("oak", second(1))).unwrap().key;
    store.write(|writer| writer.purge_some_of(purged)).unwrap();
    store.copy_to(&target.location(), None, &mut |_, _, _| {}).unwrap();
    assert!(
        open(&target).unwrap().write(|writer| writer.create_project("elm", second(1))).unwrap().key
            > purged
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_copy_that_differs_from_its_source_fails() {
    let (source, target) = (TestDatabase::sqlite(), TestDatabase::postgres());
    let store = open(&source).unwrap();
    store.write(|writer| insert(writer, 1, "oak")).unwrap();
    let outcome = store.copy_to(&target.location(), None, &mut |stage, _, _| {
        if stage == CopyStage::Indexing {
            lorekeep_testkit::run_sql(&target.url(), "UPDATE memories SET content = 'oat'");
        }
    });
    assert!(outcome.unwrap_err().to_string().contains("the table memories differs"));
    assert!(matches!(open(&target), Err(StoreError::Unfinished)));
}
