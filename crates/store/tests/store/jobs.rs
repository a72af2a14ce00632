use lorekeep_store::{Job, JobKind, ProjectSet, ScheduledJob, Store};
use lorekeep_testkit::TestDatabase;

use crate::{insert, open, second};

fn store_with_a_job(database: &TestDatabase) -> Store {
    let store = open(database).unwrap();
    store.write(|writer| writer.enqueue(JobKind::Embed, insert(writer, 1, "oak")?.0.key)).unwrap();
    store
}

fn claim(store: &Store, now: i64) -> Option<Job> {
    store
        .write(|writer| writer.claim_jobs(JobKind::Embed, 10, second(now), second(now + 60)))
        .unwrap()
        .pop()
}

#[test]
fn a_lapsed_claim_is_taken_over_and_only_one_result_counts() {
    let database = TestDatabase::default();
    let store = store_with_a_job(&database);
    let abandoned = claim(&store, 100).unwrap();
    assert_eq!(claim(&store, 159), None);
    let successor = claim(&store, 160).unwrap();
    assert!(!store.write(|writer| writer.finish_job(abandoned)).unwrap());
    assert!(store.write(|writer| writer.finish_job(successor)).unwrap());
    assert_eq!(
        store.read(|reader| reader.backlog(JobKind::Embed, &ProjectSet::All)).unwrap().pending,
        0
    );
}

#[test]
fn a_start_frees_claimed_jobs_only_where_no_other_server_can_hold_them() {
    let database = TestDatabase::default();
    claim(&store_with_a_job(&database), 100).unwrap();
    let store = open(&database).unwrap();
    assert_eq!(claim(&store, 100).is_none(), store.is_shared());
}

#[test]
fn a_start_leaves_a_job_that_was_given_up() {
    let database = TestDatabase::default();
    let store = store_with_a_job(&database);
    let job = claim(&store, 100).unwrap();
    store.write(|writer| writer.postpone_job(job, jiff::Timestamp::MAX, 4)).unwrap();
    drop(store);
    assert_eq!(claim(&open(&database).unwrap(), 100), None);
}

#[test]
fn a_renewed_claim_is_not_taken_over() {
    let database = TestDatabase::default();
    let store = store_with_a_job(&database);
    let job = claim(&store, 100).unwrap();
    store.write(|writer| writer.renew_jobs(&[job], second(300))).unwrap();
    assert_eq!(claim(&store, 299), None);
    assert!(store.write(|writer| writer.finish_job(job)).unwrap());
}

#[test]
fn a_scheduled_job_is_claimed_once_and_comes_due_again_if_abandoned_or_scheduled_meanwhile() {
    let database = TestDatabase::default();
    let store = open(&database).unwrap();
    let schedule =
        |time| store.write(|writer| writer.schedule(ScheduledJob::Scrub, second(time))).unwrap();
    let claim = |now| {
        store
            .write(|writer| {
                writer.claim_scheduled_job(ScheduledJob::Scrub, second(now), second(now + 10))
            })
            .unwrap()
    };
    let finish = |claim| store.write(|writer| writer.finish_scheduled_job(claim, None)).unwrap();
    schedule(100);
    schedule(200);
    assert_eq!([99, 100, 109].map(|now| claim(now).is_some()), [false, true, false]);
    let taken_over = claim(110).unwrap();
    schedule(115);
    finish(taken_over);
    finish(claim(115).unwrap());
    assert_eq!(claim(1000), None);
}

#[test]
fn a_failed_job_is_counted_and_waits_its_time() {
    let database = TestDatabase::default();
    let store = store_with_a_job(&database);
    let job = claim(&store, 100).unwrap();
    store.write(|writer| writer.postpone_job(job, second(500), 1)).unwrap();
    let backlog = store.read(|reader| reader.backlog(JobKind::Embed, &ProjectSet::All)).unwrap();
    assert_eq!((backlog.pending, backlog.failed), (1, 1));
    assert_eq!(claim(&store, 499), None);
    assert_eq!(claim(&store, 500).unwrap().failures, 1);
}
