//! Guards the quality of recall with a small set of invented, model-labelled questions. Nothing is
//! fitted or tuned on them.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::fixture::Fixture;

const ASKED_ON: &str = "2026-01-12";

/// This many first hits are right at each depth. Raise a figure when a change improves it.
const RIGHT_FIRST_HITS: [(&str, usize); 2] = [("quick", 55), ("standard", 64)];

#[derive(Deserialize)]
struct Set {
    memories: Vec<NamedMemory>,
    questions: Vec<Question>,
}

#[derive(Deserialize)]
struct NamedMemory {
    name: String,
    #[serde(flatten)]
    arguments: Value,
}

#[derive(Deserialize)]
struct Question {
    query: String,
    /// This is the name of a memory.
    answer: String,
    sort: String,
}

#[test]
fn the_first_hit_is_right_no_less_often() {
    let Set { memories, questions } =
        serde_json::from_str(include_str!("ranking_gate.json")).unwrap();
    let fixture = Fixture::new();
    let ids: HashMap<_, _> = memories
        .into_iter()
        .map(|memory| (memory.name, fixture.save(memory.arguments).id))
        .collect();
    fixture.wait_until_embedded();
    for (depth, expected) in RIGHT_FIRST_HITS {
        let is_missed = |Question { query, answer, .. }: &&Question| {
            let hits =
                fixture.recall(json!({"query": query, "depth": depth, "now": ASKED_ON})).hits;
            hits.first().is_none_or(|hit| hit.id != ids[answer])
        };
        let missed =
            questions.iter().filter(is_missed).map(|miss| format!("{}: {}", miss.sort, miss.query));
        let missed: Vec<_> = missed.collect();
        let right = questions.len() - missed.len();
        assert!(
            right >= expected,
            "{right} right at depth {depth}, not {expected}. Missed: {missed:#?}"
        );
    }
}
