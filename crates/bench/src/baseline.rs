//! Textbook BM25 over whole memories, with Lorekeep's analyser and the author's name included.

use std::collections::HashMap;

use lorekeep_search::text::{Query, Term, TermCounts};

use crate::labels::Question;
use crate::metrics::Found;
use crate::sets::Set;

const K1: f32 = 1.2;
const B: f32 = 0.75;

pub(crate) fn bm25(set: &Set, questions: &[&Question]) -> Vec<Vec<Found>> {
    let mut projects = HashMap::<&str, Vec<(usize, TermCounts)>>::new();
    for (index, item) in set.items.iter().enumerate() {
        let field = |name: &str| item.memory[name].as_str().unwrap_or_default();
        let terms = TermCounts::of([field("author"), field("content")]);
        projects.entry(field("project")).or_default().push((index, terms));
    }
    let search = |question: &&Question| {
        let memories = projects.get(question.project.as_str()).map_or(&[][..], Vec::as_slice);
        // Quotes and minus signs are dropped, since they would be syntax.
        let query = Query::parse(&question.text.replace('"', " ").replace(" -", " "));
        let mut scores = score(memories, &query.terms());
        scores.sort_by(|a, b| b.1.total_cmp(&a.1));
        let matching = scores.into_iter().take(set.hits).filter(|(_, score)| *score > 0.0);
        matching.map(|(item, _)| Found { item, ..Found::default() }).collect()
    };
    questions.iter().map(search).collect()
}

fn score(memories: &[(usize, TermCounts)], query: &[Term]) -> Vec<(usize, f32)> {
    let count = memories.len() as f32;
    let average = memories.iter().map(|(_, terms)| f32::from(terms.length())).sum::<f32>() / count;
    let mut scores: Vec<_> = memories.iter().map(|(item, _)| (*item, 0.0)).collect();
    for &term in query {
        let having = memories.iter().filter(|(_, terms)| terms.count(term) > 0).count() as f32;
        let idf = (1.0 + (count - having + 0.5) / (having + 0.5)).ln();
        for ((_, terms), (_, score)) in memories.iter().zip(&mut scores) {
            let frequency = f32::from(terms.count(term));
            *score += idf * frequency * (K1 + 1.0)
                / (frequency + K1 * (1.0 - B + B * f32::from(terms.length()) / average));
        }
    }
    scores
}
