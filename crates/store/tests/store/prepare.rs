//! Whatever was prepared, what is stored is derived from the memory that is saved.

use lorekeep_search::facts::{claims, rate_usefulness};
use lorekeep_store::{
    MAX_INLINE_BYTES, PreparedText, ProjectKey, ProjectSet, Record, Result, Store,
};
use lorekeep_testkit::TestDatabase;
use lorekeep_types::{Kind, Memory};

use crate::index::having;
use crate::{memory, open, second};

fn assert_is_derived_from(store: &Store, Record { key, memory, .. }: &Record, novelty: f64) {
    let stored = store.read(|reader| -> Result<_> {
        let stored = reader
            .claims(&ProjectSet::All, second(0))
            .of(&[*key])?
            .into_iter()
            .map(|own| own.claim);
        let terms = reader.chunks_of([*key])?.into_iter().map(|chunk| chunk.terms);
        Ok((
            Vec::from_iter(stored),
            Vec::from_iter(terms),
            reader.lifecycle_totals(&ProjectSet::All)?.mean_admission,
        ))
    });
    let terms = lorekeep_search::text::chunks(&memory.text).into_iter().map(|chunk| chunk.terms);
    let admission = rate_usefulness(&memory.text, memory.kind, novelty);
    assert_eq!(stored.unwrap(), (claims(memory), terms.collect(), Some(admission)));
}

#[test]
fn a_draft_is_used_only_as_far_as_it_holds_for_what_is_saved() {
    let saved = memory(1, "The server uses Redis since yesterday.");
    assert!(claims(&saved)[0].from.is_some());
    let mut tagged = saved.clone();
    tagged.text.tags.push("walnut".to_owned());
    for draft in [
        saved.clone(),
        tagged,
        memory(1, "The client uses Kafka."),
        Memory { kind: Kind::Task, ..saved.clone() },
        Memory { at: second(2), ..saved.clone() },
        Memory { at: second(86_400), ..saved.clone() },
    ] {
        let database = TestDatabase::default();
        let store = open(&database).unwrap();
        let prepared = store.prepare(draft);
        let insert =
            store.write(|writer| writer.insert(saved.clone(), ProjectKey::GLOBAL, &prepared));
        assert_is_derived_from(&store, &insert.unwrap().0, 1.0);
        assert_eq!([having(&store, "redis"), having(&store, "walnut")], [(1, 1, 1), (0, 0, 1)]);
    }
}

#[test]
fn a_new_version_is_scored_afresh_and_keeps_its_novelty() {
    let database = TestDatabase::default();
    let store = open(&database).unwrap();
    let (mut record, _) = store.write(|writer| crate::insert(writer, 1, "oak")).unwrap();
    store.write(|writer| writer.set_novelty(record.key, 0.3)).unwrap();
    assert_is_derived_from(&store, &record, 0.3);
    let (first, second) = (memory(1, "The server uses Redis."), memory(1, "elm tree"));
    for (prepared, memory) in
        [(store.prepare(first.clone()), first), (PreparedText::UNDER_LOCK, second)]
    {
        let next = Record { memory, ..record.clone() };
        record = store.write(|writer| writer.replace(&record, next, &prepared)).unwrap().0;
        assert_is_derived_from(&store, &record, 0.3);
    }
}

#[test]
fn a_text_that_was_prepared_without_chunks_is_left_to_a_job() {
    let database = TestDatabase::default();
    let store = open(&database).unwrap();
    assert!(store.prepare(memory(1, &"x".repeat(MAX_INLINE_BYTES + 1))).chunks().is_none());
    let prepared = store.prepare_without_chunks(memory(1, "oak"));
    let saved =
        store.write(|writer| writer.insert(memory(1, "oak"), ProjectKey::GLOBAL, &prepared));
    let (record, chunks) = saved.unwrap();
    assert_eq!((chunks, having(&store, "oak")), (None, (0, 0, 0)));
    assert_eq!(store.read(|reader| reader.index_jobs(None, 9)).unwrap()[0].memory, record.key);
    let chunks = store.prepare_chunks(&record.memory.text);
    assert_eq!(store.write(|writer| writer.index_some(&record, &chunks, 0)).unwrap(), 1);
    assert_eq!(having(&store, "oak"), (1, 1, 1));
}
