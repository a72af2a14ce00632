//! Applies filters, `as_of`, `"phrases"` and `-words` to whole memories, before any limit.

use std::collections::BTreeSet;

use lorekeep_search::keys::MemoryKey;
use lorekeep_search::text::{Phrase, Query};
use lorekeep_store::{Candidates, Filter, Reader, Record};
use lorekeep_types::{Error, Memory, Result, limits, quoted};

use super::scope::SearchScope;

/// A long query could otherwise fill the reply with remarks.
const MAX_NOTES: usize = 3;
const CHECKED_FOR_FLAGS: usize = 50;

/// Parses the query. An exclusion that some memory spells with its minus is kept as text, or
/// searching for `rm -rf` would hide the very note about it.
pub(super) fn parse(reader: &Reader<'_>, filter: &Filter, input: &str) -> Result<Query> {
    let query = Query::parse(input);
    let count = query.required.len() + query.excluded.len();
    if count > limits::PHRASES {
        return Err(Error::invalid(format!(
            "query has {count} phrases and exclusions; the limit is {}. Use fewer quotes and minus signs.",
            limits::PHRASES
        )));
    }
    let mut flags = Vec::new();
    for phrase in &query.excluded {
        let having = with_terms_of(&reader.candidates(filter)?, phrase)?;
        let newest = reader.memories(having.into_iter().rev().take(CHECKED_FOR_FLAGS))?;
        if newest.iter().any(|record| phrase.is_a_flag_in(&record.memory.text.content)) {
            flags.push(phrase.text.clone());
        }
    }
    Ok(if flags.is_empty() { query } else { Query::parse_keeping(input, &flags) })
}

/// The memories that pass a scope's filters and a query's phrases.
pub(super) struct Eligible<'a> {
    pub(super) current: Candidates<'a>,
    /// These versions held at the time of `as_of`, and no longer do.
    pub(super) past: Vec<Record>,
    /// No memory has the required phrases, so they were ignored.
    pub(super) lacks_phrases: bool,
}

impl<'a> Eligible<'a> {
    pub(super) fn read(
        reader: &'a Reader<'a>,
        scope: &SearchScope,
        query: &Query,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let (mut current, mut past) = (reader.candidates(&scope.filter)?, Vec::new());
        if let Some(time) = scope.as_of {
            current.leave_out(reader.recorded_after(time, scope.projects())?);
            let admits = |memory: &Memory| scope.filter.admits(memory);

            past = reader.versions_gone_since(time, scope.projects(), &scope.covered, admits)?;
        }
        let lacks_phrases = !by_phrases(reader, &mut current, &mut past, query, notes)?;
        Ok(Self { current, past, lacks_phrases })
    }
}

/// Returns false if no memory has the phrases. Quotes are often just punctuation, so the rest of
/// the query is then searched for without them.
fn by_phrases(
    reader: &Reader<'_>,
    candidates: &mut Candidates<'_>,
    past: &mut Vec<Record>,
    query: &Query,
    notes: &mut Vec<String>,
) -> Result<bool> {
    for phrase in &query.excluded {
        let mut having = with_terms_of(candidates, phrase)?;
        if !phrase.is_one_word() {
            having = verified(reader, having, phrase)?;
        }
        if !having.is_empty() && notes.len() < MAX_NOTES {
            let text = quoted(&phrase.text);
            notes.push(format!(
                "Left out {} that mention {text}. To look for it instead, drop the minus.",
                having.len()
            ));
        }
        candidates.leave_out(having);
        past.retain(|record| !phrase.is_in(&record.memory.text));
    }
    let mut having_all: Option<BTreeSet<MemoryKey>> = None;
    for phrase in &query.required {
        let has_earlier = |key: &MemoryKey| having_all.as_ref().is_none_or(|all| all.contains(key));
        let mut having = with_terms_of(candidates, phrase)?;
        having.retain(has_earlier);
        let mut having = verified(reader, having, phrase)?;
        let so_far = past.iter().filter(|record| has_earlier(&record.key));
        let found = so_far.filter(|record| phrase.is_in(&record.memory.text));
        having.extend(found.map(|record| record.key));
        if having.is_empty() {
            let others = if having_all.is_some() { " with the phrases before it" } else { "" };
            notes.push(format!("No memory has the exact phrase {}{others}.", quoted(&phrase.text)));
            if !query.has_loose_words {
                candidates.keep_only([]);
                past.clear();
            }
            return Ok(false);
        }
        having_all = Some(having);
    }
    if let Some(memories) = having_all {
        past.retain(|record| memories.contains(&record.key));
        candidates.keep_only(memories);
    }
    Ok(true)
}

fn with_terms_of(candidates: &Candidates<'_>, phrase: &Phrase) -> Result<BTreeSet<MemoryKey>> {
    let mut having: Option<BTreeSet<MemoryKey>> = None;
    for term in phrase.terms().into_iter().collect::<BTreeSet<_>>() {
        let memories = candidates.with_term(term)?.into_iter();
        let both =
            memories.filter(|memory| having.as_ref().is_none_or(|so_far| so_far.contains(memory)));
        if having.insert(both.collect()).is_empty() {
            break;
        }
    }
    Ok(having.unwrap_or_default())
}

fn verified(
    reader: &Reader<'_>,
    memories: BTreeSet<MemoryKey>,
    phrase: &Phrase,
) -> Result<BTreeSet<MemoryKey>> {
    let mut having = BTreeSet::new();
    for batch in Vec::from_iter(memories).chunks(100) {
        let records = reader.memories(batch.iter().copied())?;
        let found = records.iter().filter(|record| phrase.is_in(&record.memory.text));
        having.extend(found.map(|record| record.key));
    }
    Ok(having)
}
