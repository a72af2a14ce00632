//! Asks each set's questions of each ranker, and prints the scores as Markdown.

use anyhow::Result;
use clap::ValueEnum;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::baseline;
use crate::labels::Question;
use crate::metrics::{Answer, Found, Measure};
use crate::options::Options;
use crate::sets::{Name, Set};
use crate::trial::Trial;

/// A measure over fewer questions than this is shown as a count.
const FEW: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Ranker {
    Standard,
    Deep,
    Quick,
    Bm25,
    Vectors,
}

impl Ranker {
    fn label(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Deep => "deep",
            Self::Quick => "quick",
            Self::Bm25 => "BM25 alone",
            Self::Vectors => "vectors alone",
        }
    }

    fn ask(
        self,
        trial: &Trial,
        questions: &[&Question],
        limit: Option<usize>,
    ) -> Result<Vec<Vec<Found>>> {
        if self == Self::Deep {
            trial.server.wait_for_reranker()?;
        }
        match self {
            Self::Standard | Self::Deep | Self::Quick => {
                trial.ask(questions, &json!({"depth": self.label(), "limit": limit}))
            }
            Self::Bm25 => Ok(baseline::bm25(&trial.set, questions)),
            Self::Vectors => trial.ask(questions, &json!({"mode": "vector", "limit": limit})),
        }
    }
}

pub(crate) fn run(
    options: &Options,
    sets: &[Name],
    rankers: &[Ranker],
    limit: Option<usize>,
    maintain: bool,
) -> Result<()> {
    for name in all_if_none(sets) {
        let trial = Trial::prepare(options, *name)?;
        let Set { title, items, questions, .. } = &trial.set;
        println!("\n### {title}\n\n{} memories, {} questions.\n", items.len(), questions.len());
        print_table(&trial, rankers, limit)?;
        if maintain {
            let in_a_year = Timestamp::now() + SignedDuration::from_hours(365 * 24);
            let run = trial.server.post("/maintenance", &json!({"now": in_a_year.to_string()}))?;
            let counts = ["demoted", "consolidated", "resolved", "reflected"]
                .map(|what| format!("{} {what}", run[what]));
            println!("\nAfter maintenance ({}):\n", counts.join(", "));
            print_table(&trial, rankers, limit)?;
        }
    }
    Ok(())
}

fn print_table(trial: &Trial, rankers: &[Ranker], limit: Option<usize>) -> Result<()> {
    let set = &trial.set;
    let names: Vec<_> = set.measures.iter().map(|measure| measure.name).collect();
    println!("| Ranker | {} |\n|{}", names.join(" | "), "---|".repeat(names.len() + 1));
    for questions in set.questions.chunk_by(|a, b| a.part == b.part) {
        let part = questions[0].part.map(|part| format!("{part}: ")).unwrap_or_default();
        let questions: Vec<_> = questions.iter().collect();
        for ranker in all_if_none(rankers) {
            let answers = ranker.ask(trial, &questions, limit)?;
            let cells = set.measures.iter().map(|measure| cell(set, measure, &questions, &answers));
            println!("| {part}{} | {} |", ranker.label(), Vec::from_iter(cells).join(" | "));
        }
    }
    Ok(())
}

fn all_if_none<T: ValueEnum>(chosen: &[T]) -> &[T] {
    if chosen.is_empty() { T::value_variants() } else { chosen }
}

/// A cell has the mean over all questions, and in brackets that over the test split, if there is
/// one.
fn cell(set: &Set, measure: &Measure, questions: &[&Question], answers: &[Vec<Found>]) -> String {
    let mean = |test_only: bool| {
        let score = |(question, hits): (&&Question, &Vec<Found>)| {
            (measure.score)(&Answer { items: &set.items, question, hits })
                .filter(|_| !(test_only && question.is_for_fitting))
        };
        let scores: Vec<_> = questions.iter().zip(answers).filter_map(score).collect();
        let (sum, count) = (scores.iter().fold(0.0, |sum, score| sum + score), scores.len());
        if count < FEW {
            format!("{sum:.0} of {count}")
        } else {
            format!("{:.1}", 100.0 * sum / count as f64)
        }
    };
    if questions.iter().any(|question| question.is_for_fitting) {
        format!("{} ({})", mean(false), mean(true))
    } else {
        mean(false)
    }
}
