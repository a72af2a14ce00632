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

/// Each language's questions are asked of its own paragraphs, or `across` languages of the English ones.
pub(super) fn load(data: &Path, across: bool) -> Result<Set> {
    let title = if across { "XQuAD across languages" } else { "XQuAD" };
    let mut set = Set { title, measures: MEASURES, hits: 5, ..Set::default() };
    for language in LANGUAGES {
        let (project, first) = if across { (LANGUAGES[0], 0) } else { (language, set.items.len()) };
        let file: File = read(&data.join(format!("xquad/xquad.{language}.json.gz")))?;
        let paragraphs = file.data.into_iter().flat_map(|article| article.paragraphs);
        for (item, Paragraph { context, qas }) in (first..).zip(paragraphs) {
            if project == language {
                let memory = json!({"content": context, "project": project});
                set.items.push(Item { memory, session: item, is_for_fitting: false });
            }
            let asked = qas.into_iter().filter(|_| !across || project != language);
            set.questions.extend(asked.map(|labelled| Question {
                text: labelled.question,
                project: project.to_owned(),
                part: Some(language),
                relevant: vec![item],
                ..Question::default()
            }));
        }
    }
    Ok(set)
}
