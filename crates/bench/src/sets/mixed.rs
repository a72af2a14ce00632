//! Notes in ten languages among the English coding notes, asked about in their own language and in English.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::coding::{self, PROJECT};
use super::set::Set;
use crate::labels::{Item, Question};

/// A model wrote and labelled these.
const LINES: &str = include_str!("../../data/languages.jsonl");

#[derive(Deserialize)]
#[serde(untagged)]
enum Line {
    Note { note: String, question: String, english: String },
    Unanswerable { unanswerable: String },
}

pub(super) fn load(data: &Path) -> Result<Set> {
    let mut set =
        Set { title: "Notes in many languages", questions: Vec::new(), ..coding::load(data)? };
    for (index, line) in LINES.lines().enumerate() {
        let ask = |text, part, relevant| Question {
            text,
            project: PROJECT.to_owned(),
            part: Some(part),
            relevant,
            is_for_fitting: index % 2 == 0,
            ..Question::default()
        };
        match serde_json::from_str(line)? {
            Line::Note { note, question, english } => {
                let item = set.items.len();
                set.items.push(Item {
                    memory: json!({"content": note, "project": PROJECT}),
                    session: item,
                    is_for_fitting: false,
                });
                set.questions.extend([
                    ask(question, "own language", vec![item]),
                    ask(english, "English", vec![item]),
                ]);
            }
            Line::Unanswerable { unanswerable } => {
                set.questions.push(ask(unanswerable, "own language", Vec::new()))
            }
        }
    }
    set.questions.sort_by_key(|question| question.part);
    Ok(set)
}
