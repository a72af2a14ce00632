use lorekeep_store::{Job, JobKind, Store};
use tempfile::{TempDir, tempdir};

use crate::{insert, open, second};

fn store_with_a_job(dir: &TempDir) -> Store {
    let store = open(dir).unwrap();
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
    let dir = tempdir().unwrap();
    let store = store_with_a_job(&dir);
    let abandoned = claim(&store, 100).unwrap();
    assert_eq!(claim(&store, 159), None);
    let successor = claim(&store, 160).unwrap();
    assert!(!store.write(|writer| writer.finish_job(abandoned)).unwrap());
    assert!(store.write(|writer| writer.finish_job(successor)).unwrap());
    assert_eq!(store.read(|reader| reader.backlog(JobKind::Embed, None)).unwrap().pending, 0);
}

#[test]
fn a_claimed_job_is_due_again_after_a_restart() {
    let dir = tempdir().unwrap();
    claim(&store_with_a_job(&dir), 100).unwrap();
    assert!(claim(&open(&dir).unwrap(), 100).is_some());
}

#[test]
fn a_failed_job_is_counted_and_waits_its_time() {
    let dir = tempdir().unwrap();
    let store = store_with_a_job(&dir);
    let job = claim(&store, 100).unwrap();
    store.write(|writer| writer.postpone_job(job, second(500), 1)).unwrap();
    let backlog = store.read(|reader| reader.backlog(JobKind::Embed, None)).unwrap();
    assert_eq!((backlog.pending, backlog.failed), (1, 1));
    assert_eq!(claim(&store, 499), None);
    assert_eq!(claim(&store, 500).unwrap().failures, 1);
}
