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
    let (mut items, mut questions) = (Vec::new(), Vec::new());
    for language in LANGUAGES {
        let file: File = read(&data.join(format!("xquad/xquad.{language}.json.gz")))?;
        for Paragraph { context, qas } in
            file.data.into_iter().flat_map(|article| article.paragraphs)
        {
            questions.extend(qas.into_iter().map(|labelled| Question {
                text: labelled.question,
                project: language.to_owned(),
                part: Some(language),
                relevant: vec![items.len()],
                ..Question::default()
            }));
            items.push(Item {
                is_for_fitting: false,
                memory: json!({"content": context, "project": language}),
                session: items.len(),
            });
        }
    }
    Ok(Set {
        title: "XQuAD",
        items,
        questions,
        measures: MEASURES,
        is_judged_by_session: false,
        hits: 5,
    })
}
