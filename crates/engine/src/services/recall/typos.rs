//! Corrects the words of a query that no memory has, to ones that some memory does.

use std::ops::Range;

use lorekeep_search::{Guess, Query, plausible, suspects};
use lorekeep_store::{Candidates, Filter, Reader};
use lorekeep_types::Result;

/// With no vocabulary to ask, a shorter word is more likely rare than mistyped.
const SHORTEST_UNCHECKED: usize = 6;
const GUESSES_CHECKED: usize = 6;
const MEMORIES_CHECKED: usize = 12;

/// `tokens_in` says how many tokens the model needs for a word, or 0 if that is unknown.
pub(super) fn corrections(
    reader: &Reader<'_>,
    filter: &Filter,
    query: &Query,
    tokens_in: impl Fn(&str) -> usize,
) -> Result<Vec<(Range<usize>, String)>> {
    let projects = filter.projects.as_deref();
    let mut suspects = suspects(&query.text, &reader.frequencies(&query.terms(), projects)?);
    // A word that the model has one token for is a real word.
    suspects.retain(|suspect| match tokens_in(&query.text[suspect.span.clone()]) {
        0 => suspect.span.len() >= SHORTEST_UNCHECKED,
        tokens => tokens > 1,
    });
    let candidates =
        reader.candidates(&Filter { projects: filter.projects.clone(), ..Filter::default() })?;
    let mut corrections = Vec::new();
    for suspect in suspects {
        let guesses = suspect.guesses();
        let terms: Vec<_> = guesses.iter().flat_map(|guess| guess.terms.iter().copied()).collect();
        for guess in plausible(guesses, &reader.frequencies(&terms, projects)?)
            .into_iter()
            .take(GUESSES_CHECKED)
        {
            if is_in_use(&candidates, &guess)? {
                corrections.push((suspect.span, guess.text));
                break;
            }
        }
    }
    Ok(corrections)
}

fn is_in_use(candidates: &Candidates<'_>, guess: &Guess) -> Result<bool> {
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
