//! Finds a person's own words in a prompt, among the logs and code that were pasted with them.

use std::ops::Range;

use itertools::Itertools;

use super::analyser::plain_terms;
use super::script::is_unspaced;
use super::sentences::sentences;

/// The time to embed a query grows with its length.
const QUERY_BYTES: usize = 400;
/// "Continue" says too little for any note to bear on it.
const MIN_TERMS: usize = 2;
/// This many words in a row that are not plain are no longer prose.
const MAX_GAP: usize = 3;

/// In prose, quotes and minus signs are not meant as a query's syntax.
pub fn without_syntax(prose: &str) -> String {
    let words = prose.split(|c: char| c.is_whitespace() || matches!(c, '"' | '“' | '”'));
    words.map(|word| word.trim_start_matches('-')).filter(|word| !word.is_empty()).join(" ")
}

/// Returns up to three passages to search for: the last question, and the last and the first prose.
pub fn queries_in(prompt: &str) -> Vec<String> {
    let passages = prose(prompt).into_iter().flat_map(ends);
    let passages = passages.filter(|text| plain_terms(text).count() >= MIN_TERMS).collect_vec();
    let question = passages.iter().rfind(|text| text.contains(['?', '？']));
    let chosen = question.into_iter().chain(passages.last()).chain(passages.first());
    chosen.unique().map(|text| without_syntax(text)).collect()
}

/// Returns the runs of plain words outside fenced code. A run does not go past the end of its line.
pub(crate) fn prose(text: &str) -> Vec<&str> {
    let lines = text.split("```").step_by(2).flat_map(str::lines);
    lines.flat_map(|line| runs(line).into_iter().map(move |run| &line[run])).collect()
}

fn runs(line: &str) -> Vec<Range<usize>> {
    let spans = line.split_whitespace().map(|word| {
        let start = word.as_ptr().addr() - line.as_ptr().addr();
        (start..start + word.len(), is_plain(word))
    });
    // Each run has its span, and counts its plain words and its others.
    let mut runs = Vec::<(Range<usize>, usize, usize)>::new();
    let mut is_open = false;
    for (is_plain, words) in &spans.chunk_by(|(_, is_plain)| *is_plain) {
        let words = words.map(|(span, _)| span).collect_vec();
        let (span, count) = (words[0].start..words[words.len() - 1].end, words.len());
        let continues = is_plain || count < MAX_GAP;
        if continues && !is_open {
            runs.push((span.clone(), 0, 0));
        }
        if let Some((run, plain, others)) = runs.last_mut().filter(|_| continues) {
            run.end = span.end;
            *(if is_plain { plain } else { others }) += count;
        }
        is_open = continues;
    }
    runs.into_iter().filter(|(_, plain, others)| plain > others).map(|(run, ..)| run).collect()
}

/// Logs and code are told by the digits and signs inside their words. Unspaced scripts have long
/// words with all of these inside, and so count as plain.
fn is_plain(word: &str) -> bool {
    let word = word.trim_matches(|c: char| "\"'“”‘’`*()?!.,:;¿¡".contains(c));
    let is_in_words = |c: char| c.is_alphabetic() || matches!(c, '-' | '\'' | '’');
    word.contains(is_unspaced)
        || (word.starts_with(char::is_alphabetic) && word.chars().all(is_in_words))
}

/// A long passage gives its start and its end, which is where people put what they want.
fn ends(passage: &str) -> Vec<&str> {
    if passage.len() <= QUERY_BYTES {
        return vec![passage];
    }
    let end = &passage[passage.ceil_char_boundary(passage.len() - QUERY_BYTES)..];
    let last = sentences(end).last().map_or(end, |last| &end[last]);
    let last = &last[last.ceil_char_boundary(last.len().saturating_sub(QUERY_BYTES / 3))..];
    vec![&passage[..passage.floor_char_boundary(QUERY_BYTES)], last]
}
