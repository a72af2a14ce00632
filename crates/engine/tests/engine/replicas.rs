//! Several engines on one store, which only PostgreSQL allows.

use std::sync::Arc;

use lorekeep_models::EmbedderChoice;
use lorekeep_testkit::{TestDatabase, eventually, run_sql};
use lorekeep_types::Labels;
use lorekeep_types::requests::NamedToken;
use serde_json::json;

use crate::fixture::{Fixture, real_model};

fn replicas<const N: usize>(embedders: [Option<EmbedderChoice>; N]) -> [Fixture; N] {
    let database = Arc::new(TestDatabase::postgres());
    embedders.map(|embedder| {
        let fixture = Fixture::on(Arc::clone(&database), embedder);
        fixture.wait_until_embedded();
        fixture
    })
}

#[test]
#[ignore = "needs PostgreSQL"]
fn what_replicas_race_to_create_is_created_once() {
    let replicas = replicas([None, None, None]);
    std::thread::scope(|scope| {
        for replica in &replicas {
            scope.spawn(|| {
                for n in 0..20 {
                    replica.save(json!({"content": "note", "project": format!("p{n}"), "about": "oak", "thread": "t"}));
                }
            });
        }
    });
    let stats = replicas[0].stats();
    assert_eq!((stats.memories, stats.projects.len(), stats.entities), (20, 20, 20));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_token_that_one_revokes_stops_working_on_the_other() {
    let [one, other] = replicas([None, None]);
    let request = lorekeep_types::requests::Request::parse(json!({"name": "ci"})).unwrap();
    let token = one.engine.tokens().create(&one.who, request).unwrap().token;
    assert!(other.engine.access().authenticate(&token, Labels::default()).is_ok());
    one.engine.tokens().revoke(&one.who, NamedToken { name: "ci".into() }).unwrap();
    assert!(other.engine.access().authenticate(&token, Labels::default()).is_err());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn what_a_replica_with_another_model_or_none_saves_is_embedded_by_the_stores() {
    let [old, new, without] =
        replicas([Some(EmbedderChoice::FormerMultilingual), real_model(), None]);
    let (tyre, kettle) =
        (old.save("The bicycle has a flat tyre").id, without.save("The kettle is boiling").id);
    new.wait_until_embedded();
    let first =
        |query: &str| new.recall(json!({"query": query, "mode": "vector"})).hits.remove(0).id;
    assert_eq!([first("puncture"), first("hot water for tea")], [tyre.clone(), kettle]);
    assert_eq!(old.recall("bicycle").hits[0].id, tyre);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn one_replica_vacuums_after_a_run_of_purges() {
    let replicas = replicas([None, None, None]);
    let url = replicas[0].database.url();
    let ids =
        replicas.each_ref().map(|replica| replica.save(format!("secret of {}", replica.now())).id);
    run_sql(&url, "ANALYZE memories");
    for (replica, id) in replicas.iter().zip(ids) {
        replica.call("purge", json!({"id": id}));
    }
    replicas.iter().for_each(|replica| replica.clock.skip_days(1));
    eventually("it is done", || {
        run_sql(&url, "SELECT 1 FROM chores WHERE name = 'scrub' AND due_at > 1e17")
    });
    let vacuums = "SELECT vacuum_count FROM pg_stat_user_tables WHERE schemaname = current_schema() AND relname = 'memories'";
    assert_eq!(run_sql(&url, vacuums).unwrap(), "1");
    let sampled = "SELECT attname FROM pg_stats WHERE schemaname = current_schema() AND attname IN ('content', 'fields')";
    assert_eq!(run_sql(&url, sampled), None);
}
