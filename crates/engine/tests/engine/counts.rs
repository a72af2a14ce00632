//! The counts that the store keeps, against the lists that they count.

use std::collections::BTreeMap;

use lorekeep_types::Count;
use lorekeep_types::requests::{Request, Status};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::calls::each;
use crate::fixture::Fixture;

const PROJECTS: [&str; 2] = ["oak", "elm"];

/// Many of these are refused, such as the undeleting of a live memory, and must then change no count.
fn change(fixture: &Fixture, ids: &mut Vec<Value>, (step, one, other): (u8, usize, usize)) {
    let pick = |index: usize| ids.get(index % ids.len().max(1)).cloned();
    let (id, project, tags) =
        (pick(one), PROJECTS[other % 2], [one % 3, other % 4].map(|n| format!("t{n}")));
    let content = format!("Staging listens on {}", 8000 + ids.len());
    let kind = ["fact", "decision"][one % 2];
    let (operation, arguments) = match step {
        0..5 => (
            "remember",
            json!({"content": content, "project": project, "tags": tags, "kind": kind}),
        ),
        5 => ("revise", json!({"id": id, "tags": tags, "kind": kind})),
        6 => ("revise", json!({"id": id, "project": project})),
        7 => ("revise", json!({"id": id, "supersedes": pick(other)})),
        8 => ("revise", json!({"id": id, "expires": "2001-01-01"})),
        9 => ("revise", json!({"id": id, "audience": "private"})),
        10 => ("forget", json!({"id": id})),
        11 => ("undelete", json!({"id": id})),
        12 => ("purge", json!({"id": id})),
        13 => ("maintain", json!({"now": "2100-01-01"})),
        14 => ("merge_project", json!({"project": project, "into": PROJECTS[1 - other % 2]})),
        _ => ("recall", json!({"query": "staging"})),
    };
    if let (Ok(reply), "remember") = (fixture.try_call(operation, arguments), operation) {
        ids.push(reply["id"].clone());
    }
}

fn assert_counts_match_lists(fixture: &Fixture, project: &str) {
    let request =
        Status::parse(json!({"project": project, "by": ["tag", "kind", "tier"]})).unwrap();
    let Ok(stats) = fixture.engine.status().stats(&fixture.who, request) else { return };
    let list = |state| {
        let mut page =
            fixture.call("list", json!({"project": project, "state": state, "limit": 200}));
        page["memories"].take().as_array().unwrap().clone()
    };
    let live = [list("live"), list("expired")].concat();
    assert_eq!((stats.memories, stats.trashed), (live.len() as u64, list("trash").len() as u64));
    for (breakdown, field) in stats.breakdowns.iter().zip(["tags", "kind"]) {
        let mut expected = BTreeMap::<&str, u64>::new();
        for value in live.iter().map(|memory| &memory[field]) {
            let names = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            names.iter().for_each(|name| *expected.entry(name.as_str().unwrap()).or_default() += 1);
        }
        let counts =
            breakdown.counts.iter().map(|Count { name, memories }| (name.as_str(), *memories));
        assert_eq!(BTreeMap::from_iter(counts), expected);
    }
    let open = fixture.call("conflicts", json!({"project": project, "limit": 200}));
    assert_eq!(stats.open_conflicts, each(&open, "id").len() as u64);
}

proptest! {
    #![proptest_config(Config { cases: 4, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    #[test]
    fn the_counts_follow_every_change(steps in prop::collection::vec((0..16u8, 0..99usize, 0..99usize), 50)) {
        let (fixture, mut ids) = (Fixture::keyword_only(), Vec::new());
        for step in steps {
            change(&fixture, &mut ids, step);
            assert_counts_match_lists(&fixture, ["*", "oak", "elm"][step.1 % 3]);
        }
        assert!(fixture.stats().memories > 0);
        fixture.engine.status().check_store(&fixture.who).unwrap();
    }
}
