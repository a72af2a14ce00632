//! An encrypted PostgreSQL store of format 1 has its term keys moved to another cipher.

use std::fs::File;
use std::path::Path;

use flate2::read::GzDecoder;
use lorekeep_search::facts::topic;
use lorekeep_search::text::Name;
use lorekeep_store::{EntityKey, Filter, Key, Location, ProjectSet, Result, Store, StoreError};
use lorekeep_testkit::{Cluster, TestDatabase, run_sql};

use crate::second;

/// Loads the store that the first release wrote, without its index of vectors.
fn load_released_store(url: &str) -> Key {
    let file = "../../tests/formats/1/296da8a-postgres-encrypted/dump.sql.gz";
    let file = File::open(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap();
    let dump = std::io::read_to_string(GzDecoder::new(file)).unwrap();
    let is_skipped = |line: &str| {
        line.starts_with('\\') || line.starts_with("SET ") || line.contains("USING hnsw")
    };
    run_sql(url, &Vec::from_iter(dump.lines().filter(|line| !is_skipped(line))).join("\n"));
    "0123456789abcdef".repeat(4).parse().unwrap()
}

/// Looks up each chunk, claim and entity by terms that are read from its own text.
fn assert_all_is_found_by_its_terms(store: &Store) {
    let check = store.read(|reader| -> Result<_> {
        let candidates = reader.candidates(&Filter::default())?;
        let chunks = reader.chunks_of(candidates.latest(1000)?)?;
        for chunk in &chunks {
            let terms: Vec<_> = chunk.terms.terms().collect();
            assert_eq!(reader.frequencies(&terms, &ProjectSet::All)?.len(), terms.len());
            for term in terms {
                assert!(candidates.postings(term, 1000)?.iter().any(|hit| hit.chunk == chunk.key));
            }
        }
        let claims = reader.claims(&ProjectSet::All, second(0));
        let all_claims = claims.page(false, i64::MAX, 1000)?;
        for stored in &all_claims {
            assert!(claims.on(&[topic(&stored.claim)], 1000)?.contains(stored));
        }
        let entities = reader.entities((1..100).map(EntityKey))?;
        for entity in &entities {
            let terms = Name::new(&entity.fields.name).unwrap().phrase().terms();
            assert!(reader.entities_with_terms(terms, &ProjectSet::All)?.contains(entity));
        }
        Ok([chunks.len(), all_claims.len(), entities.len()])
    });
    assert!(!check.unwrap().contains(&0));
}

#[test]
#[ignore = "needs PostgreSQL's programs"]
fn own_server_moves_term_keys_to_the_new_cipher_whole_or_not_at_all() {
    let cluster = Cluster::started();
    let url = cluster.url();
    let (key, location) = (load_released_store(&url), Location::Postgres(url.parse().unwrap()));
    let state = || {
        let sql = "SELECT ROW((SELECT MAX(version) FROM lorekeep.lorekeep_format),
            (SELECT SUM(term_key) FROM lorekeep.term_counts), (SELECT SUM(topic_key) FROM lorekeep.claims),
            (SELECT SUM(term_key) FROM lorekeep.entity_names),
            (SELECT SUM(term) FROM lorekeep.live_chunks, unnest(terms) term))";
        run_sql(&url, sql).unwrap()
    };
    let before = state();
    let wrong_key = Key::generate().unwrap();
    assert!(matches!(Store::open(&location, Some(&wrong_key)), Err(StoreError::KeyWrong)));
    assert!(matches!(Store::open(&location, None), Err(StoreError::KeyMissing)));

    // The connection dies at the migration's last statement, as it would if the server were killed.
    let die = "CREATE FUNCTION die() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); PERFORM pg_sleep(5); RETURN NEW; END';
        CREATE TRIGGER die AFTER INSERT ON lorekeep.lorekeep_format EXECUTE FUNCTION die()";
    run_sql(&url, die);
    assert!(matches!(Store::open(&location, Some(&key)), Err(StoreError::Unreachable(_))));
    assert_eq!(state(), before);
    run_sql(&url, "DROP FUNCTION die CASCADE");

    let (folder, outdated) = (
        tempfile::tempdir().unwrap(),
        Store::open_if_outdated(&location, Some(&key)).unwrap().unwrap(),
    );
    let back_up_and_restore = |name: &str| {
        let (file, restored) = (folder.path().join(name), TestDatabase::sqlite());
        outdated.back_up(&file, None, &mut |_, _, _| {}).unwrap();
        let (backup, _) = Store::open_backup(&file, None, &mut |_, _, _| {}).unwrap();
        backup.copy_to(&restored.location(), None, &mut |_, _, _| {}).unwrap();
        assert_all_is_found_by_its_terms(&crate::open(&restored).unwrap());
    };
    back_up_and_restore("before");
    assert_all_is_found_by_its_terms(&Store::open(&location, Some(&key)).unwrap());
    // A server may come to its backup only after another has migrated the store.
    back_up_and_restore("after");
}
