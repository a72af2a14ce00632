//! A coding agent's notes, in one project.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;

use super::set::{Set, read};
use crate::labels::{Item, Question};
use crate::metrics::Measure;

pub(super) const PROJECT: &str = "notes";

const MEASURES: &[Measure] = &[
    Measure { name: "hit@1", score: |answer| answer.hit(1) },
    Measure { name: "hit@5", score: |answer| answer.hit(5) },
    Measure { name: "MRR", score: |answer| answer.reciprocal_rank() },
    Measure { name: "current above outdated", score: |answer| answer.current_above_outdated() },
    Measure { name: "unanswerable, marked weak", score: |answer| answer.marks_unanswerable_weak() },
    Measure { name: "right first hit, marked weak", score: |answer| answer.marks_right_hit_weak() },
];

#[derive(Deserialize)]
struct File {
    notes: Vec<Note>,
    queries: Vec<Query>,
}

#[derive(Deserialize)]
struct Note {
    id: String,
    kind: String,
    at: String,
    content: String,
}

#[derive(Deserialize)]
pub(crate) struct Query {
    pub(crate) query: String,
    pub(crate) relevant: Vec<String>,
    #[serde(default)]
    pub(crate) stale: Vec<String>,
}

pub(super) fn load_with_cues(data: &Path) -> Result<Set> {
    let (mut set, path) = (load(data)?, data.join("coding-notes-cues.tsv"));
    let cues = std::fs::read_to_string(&path)
        .with_context(|| format!("cannot read {}", path.display()))?;
    let cues: HashMap<_, _> = cues.lines().filter_map(|line| line.split_once('\t')).collect();
    let File { notes, .. } = read(&data.join("coding-notes.json"))?;
    for (item, note) in set.items.iter_mut().zip(notes) {
        item.memory["cues"] =
            cues.get(note.id.as_str()).map(|cues| Vec::from_iter(cues.split(" | "))).into();
    }
    Ok(Set { title: "Coding notes with cues", ..set })
}

pub(super) fn load(data: &Path) -> Result<Set> {
    let File { notes, queries } = read(&data.join("coding-notes.json"))?;
    let items = notes.iter().enumerate().map(|(session, note)| Item {
        memory: json!({"content": note.content, "kind": note.kind, "at": note.at, "project": PROJECT}),
        session,
        is_for_fitting: session % 2 == 0,
    });
    let find = |ids: &[String]| {
        ids.iter().filter_map(|id| notes.iter().position(|note| note.id == *id)).collect()
    };
    let questions = queries.into_iter().enumerate().map(|(index, query)| Question {
        text: query.query,
        project: PROJECT.to_owned(),
        relevant: find(&query.relevant),
        outdated: find(&query.stale),
        // Every other question is for fitting, starting with the first.
        is_for_fitting: index % 2 == 0,
        ..Question::default()
    });
    let set = Set { title: "Coding notes", measures: MEASURES, hits: 100, ..Set::default() };
    Ok(Set { items: items.collect(), questions: questions.collect(), ..set })
}
