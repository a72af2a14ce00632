//! XQuAD: a project for each language, and a memory for each paragraph. Nothing is fitted on it.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::set::{Set, read};
use crate::labels::{Item, Question};
use crate::metrics::Measure;

const LANGUAGES: [&str; 5] = ["en", "de", "ru", "zh", "th"];

const MEASURES: &[Measure] = &[
    Measure { name: "hit@1", score: |answer| answer.hit(1) },
    Measure { name: "hit@5", score: |answer| answer.hit(5) },
];

#[derive(Deserialize)]
struct File {
    data: Vec<Article>,
}

#[derive(Deserialize)]
struct Article {
    paragraphs: Vec<Paragraph>,
}

#[derive(Deserialize)]
struct Paragraph {
    context: String,
    qas: Vec<Labelled>,
}

#[derive(Deserialize)]
struct Labelled {
    question: String,
}

pub(super) fn load(data: &Path) -> Result<Set> {
    let mut set = Set { title: "XQuAD", measures: MEASURES, hits: 5, ..Set::default() };
    for language in LANGUAGES {
        let file: File = read(&data.join(format!("xquad/xquad.{language}.json.gz")))?;
        let paragraphs = file.data.into_iter().flat_map(|article| article.paragraphs);
        for Paragraph { context, qas } in paragraphs {
            let item = set.items.len();
            set.questions.extend(qas.into_iter().map(|labelled| Question {
                text: labelled.question,
                project: language.to_owned(),
                part: Some(language),
                relevant: vec![item],
                ..Question::default()
            }));
            let memory = json!({"content": context, "project": language});
            set.items.push(Item { memory, session: item, is_for_fitting: false });
        }
    }
    Ok(set)
}
