//! Corrects the words of a query that no memory has, to ones that some memory does.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use lorekeep_search::text::{Correction, Query, Term, likely_corrections, possible_typos};
use lorekeep_store::{Candidates, Filter, ProjectSet};
use lorekeep_types::{Result, quoted};

use crate::base::Database;

/// With no vocabulary to ask, a shorter word is more likely rare than mistyped.
const MIN_UNCHECKED_LENGTH: usize = 6;
const GUESSES_CHECKED: usize = 6;
const MEMORIES_CHECKED: usize = 12;

/// `tokens_in` says how many tokens the model needs for a word, or 0 if that is unknown.
pub(super) fn corrections(
    db: &Database,
    projects: &ProjectSet,
    query: &Query,
    frequencies: &HashMap<Term, u64>,
    tokens_in: impl Fn(&str) -> usize,
) -> Result<Vec<(Range<usize>, String)>> {
    let mut suspects = possible_typos(&query.text, frequencies);
    // A word that the model has one token for is a real word.
    suspects.retain(|suspect| match tokens_in(&query.text[suspect.span.clone()]) {
        0 => suspect.span.len() >= MIN_UNCHECKED_LENGTH,
        tokens => tokens > 1,
    });
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    db.read(|reader| {
        let candidates =
            reader.candidates(&Filter { projects: projects.clone(), ..Filter::default() })?;
        let mut corrections = Vec::new();
        for suspect in suspects {
            let guesses = suspect.corrections();
            let terms: Vec<_> =
                guesses.iter().flat_map(|guess| guess.terms.iter().copied()).collect();
            let likely = likely_corrections(guesses, &reader.frequencies(&terms, projects)?);
            for guess in likely.into_iter().take(GUESSES_CHECKED) {
                if is_in_use(&candidates, &guess)? {
                    corrections.push((suspect.span, guess.text));
                    break;
                }
            }
        }
        Ok(corrections)
    })
}

pub(super) fn note(query: &Query, corrections: &[(Range<usize>, String)]) -> String {
    let mut read = corrections
        .iter()
        .map(|(span, word)| format!("{} as {}", quoted(&query.text[span.clone()]), quoted(word)));
    format!("Read {}; quote a word to keep it.", read.join(", "))
}

fn is_in_use(candidates: &Candidates<'_>, guess: &Correction) -> Result<bool> {
    for term in &guess.terms {
        let postings = candidates.postings(*term, MEMORIES_CHECKED)?;
        for record in candidates.records(postings.iter().map(|posting| posting.memory))? {
            if record.memory.text.searched_fields().any(|field| guess.is_spelled_in(field)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
