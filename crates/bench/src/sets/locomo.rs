//! LoCoMo: a project for each conversation, and a message for each turn.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::civil::DateTime;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::set::{Set, distinct, read};
use crate::labels::{Item, Question};
use crate::metrics::Measure;

const FIT_CONVERSATIONS: usize = 5;

const MEASURES: &[Measure] = &[
    Measure { name: "turn recall@1", score: |answer| answer.recall(1) },
    Measure { name: "turn recall@5", score: |answer| answer.recall(5) },
    Measure { name: "turn recall@10", score: |answer| answer.recall(10) },
    Measure { name: "session recall@10", score: |answer| answer.session_recall(10) },
];

#[derive(Deserialize)]
struct Sample {
    conversation: Map<String, Value>,
    qa: Vec<Labelled>,
}

#[derive(Deserialize)]
struct Turn {
    speaker: String,
    dia_id: String,
    text: String,
}

#[derive(Deserialize)]
struct Labelled {
    question: String,
    evidence: Vec<String>,
}

pub(super) fn load(data: &Path) -> Result<Set> {
    let samples: Vec<Sample> = read(&data.join("locomo10.json"))?;
    let mut set = Set { title: "LoCoMo", measures: MEASURES, hits: 200, ..Set::default() };
    let mut session = 0;
    for (index, Sample { conversation, qa }) in samples.into_iter().enumerate() {
        let (project, mut by_turn) = (format!("conversation-{index}"), HashMap::new());
        let is_for_fitting = index < FIT_CONVERSATIONS;
        for thread in (1..).map(|number| format!("session_{number}")) {
            let Some(turns) = conversation.get(&thread) else { break };
            let date = conversation.get(&format!("{thread}_date_time")).and_then(Value::as_str);
            let date = date.context("a session has no date")?;
            let at = format!("{}Z", DateTime::strptime("%I:%M %p on %d %B, %Y", date)?);
            for turn in Vec::<Turn>::deserialize(turns)? {
                let item = set.items.len();
                by_turn.extend(turn_numbers(&turn.dia_id).into_iter().map(|turn| (turn, item)));
                let memory = json!({
                    "kind": "message", "content": turn.text, "author": turn.speaker,
                    "thread": thread, "at": at, "project": project,
                });
                set.items.push(Item { memory, session, is_for_fitting });
            }
            session += 1;
        }
        for Labelled { question, evidence } in qa {
            let turns = evidence.iter().flat_map(|text| turn_numbers(text));
            let relevant = distinct(turns.filter_map(|numbers| by_turn.get(&numbers).copied()));
            if !relevant.is_empty() {
                set.questions.push(Question {
                    text: question,
                    project: project.clone(),
                    sessions: distinct(relevant.iter().map(|item| set.items[*item].session)),
                    relevant,
                    is_for_fitting,
                    ..Question::default()
                });
            }
        }
    }
    Ok(set)
}

/// The session and turn of each id like `D8:6`. Some labels hold several, or stray punctuation.
fn turn_numbers(text: &str) -> Vec<[u32; 2]> {
    let runs = text.split(|c: char| !c.is_ascii_digit());
    let numbers: Vec<u32> = runs.filter_map(|digits| digits.parse().ok()).collect();
    numbers.as_chunks().0.to_vec()
}

#[cfg(test)]
mod tests {
    #[test]
    fn untidy_labels_are_read() {
        assert_eq!(super::turn_numbers("D8:6; D9:17"), [[8, 6], [9, 17]]);
        assert_eq!(super::turn_numbers("D:11:26"), [[11, 26]]);
        assert!(super::turn_numbers("D").is_empty());
    }
}
