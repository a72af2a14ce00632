//! LongMemEval-S: a project for each question, and a message for each turn of its haystack.

use std::path::Path;

use anyhow::Result;
use itertools::izip;
use jiff::civil::DateTime;
use serde::Deserialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::set::{Set, distinct, read};
use crate::labels::{Item, Question};
use crate::metrics::Measure;

const MEASURES: &[Measure] = &[
    Measure { name: "any@1", score: |answer| answer.session_recall(1).map(f64::ceil) },
    Measure { name: "any@5", score: |answer| answer.session_recall(5).map(f64::ceil) },
    Measure { name: "all@10", score: |answer| answer.session_recall(10).map(f64::floor) },
];

#[derive(Deserialize)]
struct Sample {
    question: String,
    question_date: String,
    answer_session_ids: Vec<String>,
    haystack_dates: Vec<String>,
    haystack_session_ids: Vec<String>,
    haystack_sessions: Vec<Vec<Turn>>,
}

#[derive(Deserialize)]
struct Turn {
    role: String,
    content: String,
    #[serde(default)]
    has_answer: bool,
}

pub(super) fn load(data: &Path) -> Result<Set> {
    let samples: Vec<Sample> = read(&data.join("longmemeval_s_120.json.gz"))?;
    let mut set = Set { title: "LongMemEval", measures: MEASURES, hits: 200, ..Set::default() };
    let mut sessions_before = 0;
    for (index, sample) in samples.into_iter().enumerate() {
        let (project, ids, mut relevant) =
            (format!("haystack-{index}"), &sample.haystack_session_ids, Vec::new());
        // A haystack that repeats an id has one session under it.
        let session_of = |id: &String| {
            ids.iter().position(|known| known == id).map(|first| sessions_before + first)
        };
        for (id, date, turns) in izip!(ids, &sample.haystack_dates, &sample.haystack_sessions) {
            let session = session_of(id).unwrap_or_default();
            // The ids of the evidence sessions give them away.
            let (thread, at) = (hex::encode(&Sha256::digest(id)[..8]), time(date)?);
            for turn in turns.iter().filter(|turn| !turn.content.trim().is_empty()) {
                relevant.extend(turn.has_answer.then_some(set.items.len()));
                let memory = json!({
                    "kind": "message", "content": turn.content, "author": turn.role,
                    "thread": thread, "at": at, "project": project,
                });
                set.items.push(Item { memory, session, is_for_fitting: false });
            }
        }
        set.questions.push(Question {
            now: Some(time(&sample.question_date)?),
            sessions: distinct(sample.answer_session_ids.iter().filter_map(session_of)),
            text: sample.question,
            project,
            relevant,
            is_for_fitting: index % 3 == 0,
            ..Question::default()
        });
        sessions_before += ids.len();
    }
    Ok(Set { is_judged_by_session: true, ..set })
}

fn time(text: &str) -> Result<String> {
    Ok(format!("{}Z", DateTime::strptime("%Y/%m/%d (%a) %H:%M", text)?))
}
