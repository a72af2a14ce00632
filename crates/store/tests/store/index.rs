use lorekeep_search::rank::{Quantized, TokenSigns};
use lorekeep_search::text::Query;
use lorekeep_store::{
    ChunkVectors, Filter, Label, PreparedText, ProjectKey, ProjectSet, Record, Result, Store,
    StoreError, Writer,
};
use lorekeep_testkit::TestDatabase;
use lorekeep_types::requests::Facet;
use lorekeep_types::{Memory, MemoryId, Text, Tier};

use crate::{insert, open, second};

/// By the postings, by the term counts, and the number of all chunks.
pub(crate) fn having(store: &Store, word: &str) -> (usize, u64, u64) {
    let terms = Query::parse(word).terms();
    let count = store.read(|reader| -> Result<_> {
        let postings = reader.candidates(&Filter::default())?.postings(terms[0], 100)?;
        Ok((
            postings.len(),
            reader.frequencies(&terms, &ProjectSet::All)?.values().sum(),
            reader.corpus(&ProjectSet::All)?.chunks,
        ))
    });
    count.unwrap()
}

#[test]
fn the_index_follows_saves_and_deletions_across_reopening() {
    let database = TestDatabase::default();
    let store = open(&database).unwrap();
    let (oak, _) = store.write(|writer| insert(writer, 1, "oak tree")).unwrap();
    store.write(|writer| insert(writer, 2, "elm tree")).unwrap();
    assert_eq!(having(&store, "tree"), (2, 2, 2));
    store.write(|writer| writer.trash(&oak, second(2), None)).unwrap();
    assert_eq!((having(&store, "tree"), having(&store, "oak")), ((1, 1, 1), (0, 0, 1)));
    drop(store);
    assert_eq!(having(&open(&database).unwrap(), "tree"), (1, 1, 1));
}

#[test]
fn a_failed_transaction_leaves_no_trace() {
    let database = TestDatabase::default();
    let store = open(&database).unwrap();
    let failed = store.write(|writer| insert(writer, 1, "oak").and(Err::<(), _>(StoreError::Full)));
    assert!(failed.is_err());
    store.write(|writer| insert(writer, 2, "elm")).unwrap();
    assert_eq!((having(&store, "oak"), having(&store, "elm")), ((0, 0, 1), (1, 1, 1)));
}

#[test]
fn a_read_does_not_wait_for_a_write_or_see_it_early() {
    let database = TestDatabase::default();
    let store = open(&database).unwrap();
    let during = store.write(|writer| insert(writer, 1, "oak").map(|_| having(&store, "oak")));
    assert_eq!(during.unwrap(), (0, 0, 0));
}

#[test]
fn only_the_adopted_models_vectors_are_searched() {
    let database = TestDatabase::default();
    let store = open(&database).unwrap();
    let vectors =
        ChunkVectors { vector: Quantized::new(&[0.6, -0.8]), tokens: TokenSigns::default() };
    let nearest = |identity: &str, time| {
        let model = store.write(|writer| writer.adopt_model(identity, second(time))).unwrap();
        store.drop_older_models().unwrap();
        (
            model,
            store
                .read(|reader| {
                    reader.candidates(&Filter::default())?.nearest(model, &vectors.vector, 5)
                })
                .unwrap()
                .len(),
        )
    };
    let (first, _) = nearest("first", 1);
    store
        .write(|writer| writer.add_vectors(first, insert(writer, 1, "oak")?.1[0], &vectors))
        .unwrap();
    assert_eq!(nearest("second", 2).1, 0);
    assert_eq!(nearest("first", 3).1, 1, "the model before the last keeps its vectors");
    nearest("second", 4);
    nearest("third", 5);
    assert_eq!(nearest("first", 6).1, 0);
}

#[test]
fn a_hit_is_checked_in_the_snapshot_that_it_is_read_from() {
    let database = TestDatabase::default();
    let store = open(&database).unwrap();
    let model = store.write(|writer| writer.adopt_model("model", second(1))).unwrap();
    let vectors =
        ChunkVectors { vector: Quantized::new(&[0.6, -0.8]), tokens: TokenSigns::default() };
    let move_to = |record: &Record, project| {
        let next = Record { project, ..record.clone() };
        store.write(|writer| writer.replace(record, next, &PreparedText::UNDER_LOCK)).unwrap().0
    };
    let (record, chunks) = store.write(|writer| insert(writer, 1, "oak")).unwrap();
    store.write(|writer| writer.add_vectors(model, chunks[0], &vectors)).unwrap();
    let secret = move_to(
        &record,
        store.write(|writer| writer.create_project("secret", second(1))).unwrap().key,
    );
    let found = |meanwhile: &dyn Fn()| {
        store.read(|reader| -> Result<_> {
            let open = reader.candidates(&Filter {
                projects: ProjectSet::only(record.project),
                ..Filter::default()
            })?;
            assert!(reader.memory(&record.memory.id)?.is_some());
            meanwhile();
            let nearest = open.nearest(model, &vectors.vector, 5)?;
            Ok(open.chunks(nearest.into_iter().map(|(chunk, _)| chunk))?.len())
        })
    };
    assert_eq!(found(&|| drop(move_to(&secret, record.project))).unwrap(), 0);
    assert_eq!(found(&|| {}).unwrap(), 1);
}

#[test]
fn a_change_of_tags_leaves_the_postings_of_the_text() {
    let database = TestDatabase::default();
    let store = open(&database).unwrap();
    let (mut record, _) = store.write(|writer| insert(writer, 1, "oak tree")).unwrap();
    for (tags, walnut) in [(&["walnut", "oak"][..], 1), (&["hazel"], 0), (&[], 0), (&["walnut"], 1)]
    {
        let mut next = record.clone();
        next.memory.text.tags = tags.iter().map(|tag| (*tag).to_owned()).collect();
        let prepared = store.prepare(next.memory.clone());
        record = store.write(|writer| writer.replace(&record, next, &prepared)).unwrap().0;
        assert_eq!(
            (having(&store, "oak"), having(&store, "walnut")),
            ((1, 1, 1), (walnut, walnut as u64, 1))
        );
    }
    store.write(|writer| writer.trash(&record, second(2), None)).unwrap();
    assert_eq!(["oak", "walnut", "hazel"].map(|word| having(&store, word)), [(0, 0, 0); 3]);
    store.check_pages().unwrap();
}

#[test]
fn entries_that_were_still_to_be_removed_are_not_in_a_copy() {
    let (database, target) = (TestDatabase::default(), TestDatabase::default());
    let store = open(&database).unwrap();
    let content = String::from_iter((0..1800).map(|number| format!("oak w{number} ")));
    let (record, _) = store.write(|writer| insert(writer, 1, &content)).unwrap();
    store.write(|writer| insert(writer, 2, "oak")).unwrap();
    store.write(|writer| writer.trash(&record, second(2), None)).unwrap();
    assert!(store.read(|reader| reader.has_stale_entries()).unwrap());
    store.copy_to(&target.location(), None, &mut |_, _, _| {}).unwrap();
    store.write_in_steps(|writer| writer.remove_stale_entries()).unwrap();
    assert_eq!([having(&store, "oak"), having(&open(&target).unwrap(), "oak")], [(1, 1, 1); 2]);
}

#[test]
fn a_label_that_too_many_have_to_be_listed_still_applies_before_any_limit() {
    let database = TestDatabase::default();
    let store = open(&database).unwrap();
    let model = store.write(|writer| writer.adopt_model("model", second(1))).unwrap();
    let vectors =
        |x| ChunkVectors { vector: Quantized::new(&[x, -0.8]), tokens: TokenSigns::default() };
    let save = |writer: &Writer<'_>, number: u64| {
        let is_common = number >= 3;
        let tags = Vec::from_iter(is_common.then(|| "common".to_owned()));
        let text = Text { content: "oak".into(), tags, ..Text::default() };
        let memory = Memory::new(MemoryId::from_random(number), text, second(1));
        let chunks =
            writer.insert(memory, ProjectKey::GLOBAL, &PreparedText::UNDER_LOCK)?.1.unwrap();
        writer.add_vectors(model, chunks[0], &vectors(if is_common { 0.6 } else { -0.6 }))
    };
    store.write_each(0..4100, save).unwrap();
    let found = |filter: Filter| {
        store.read(|reader| -> Result<_> {
            let candidates = reader.candidates(&filter)?;
            let postings = candidates.postings(Query::parse("oak").terms()[0], 10)?;
            Ok((
                candidates.count()?,
                postings.len(),
                candidates.nearest(model, &vectors(0.6).vector, 10)?.len(),
            ))
        })
    };
    let common = vec![Label::facet(Facet::Tag, "common")];
    assert_eq!(
        found(Filter { labels: vec![common.clone()], ..Filter::default() }).unwrap(),
        (4097, 10, 10)
    );
    assert_eq!(found(Filter { without: common, ..Filter::default() }).unwrap(), (3, 3, 3));
    assert_eq!(
        found(Filter { tier: Some(Tier::Working), ..Filter::default() }).unwrap(),
        (4100, 10, 10)
    );
}

#[test]
fn a_sound_store_passes_its_check_on_a_connection_that_searched_it_earlier() {
    let database = TestDatabase::sqlite();
    let store = open(&database).unwrap();
    for round in 0..4 {
        having(&store, "oak");
        (0..40).for_each(|number| {
            drop(store.write(|writer| insert(writer, 40 * round + number, "oak")).unwrap())
        });
        store.check_pages().unwrap();
    }
}
