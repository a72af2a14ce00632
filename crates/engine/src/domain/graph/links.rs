//! Links memories and entities.
//!
//! Only `about` is stored. Mentions are read from the keyword index when they are asked for, so
//! they are never stale, and an entity that is tracked today is linked to last year's memories.

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_search::text::{Name, TermCounts};
use lorekeep_store::{
    Candidates, EntityFields, Label, ProjectSet, Reader, Record, StoredEntity, Writer,
};
use lorekeep_types::{Result, Text};

use crate::domain::view::View;

/// For each name, this many of the latest chunks are checked for a mention.
const MAX_CHUNKS_CHECKED: usize = 200;
const MAX_MENTIONS: usize = 200;

/// Creates the entities that a memory is about, unless `known_in` has them already.
pub(crate) fn add_subjects(
    writer: &Writer<'_>,
    record: &Record,
    known_in: &ProjectSet,
    now: Timestamp,
) -> Result<()> {
    for name in &record.memory.text.about {
        if writer.entities_named(name, known_in)?.is_empty() {
            writer.add_entity(record.project, &EntityFields::named(name), false, now)?;
        }
    }
    Ok(())
}

/// Returns the entities that a text is about, and then those that it mentions.
pub(crate) fn linked_to(
    reader: &Reader<'_>,
    text: &Text,
    projects: &ProjectSet,
) -> Result<Vec<StoredEntity>> {
    let mut linked = Vec::new();
    for name in &text.about {
        linked.extend(reader.entities_named(name, projects)?.into_iter().take(1));
    }
    let terms = TermCounts::of(text.searched_fields());
    let mentions = |name: &Name| {
        name.phrase().terms().into_iter().all(|term| terms.count(term) > 0)
            && name.phrase().is_in(text)
    };
    let possible = reader.entities_with_terms(terms.terms(), projects)?.into_iter();
    let mentioned = possible
        .filter(|entity| entity.fields.names().filter_map(Name::new).any(|name| mentions(&name)));
    linked.extend(mentioned.take(MAX_MENTIONS));
    Ok(linked.into_iter().unique_by(|entity| entity.key).collect())
}

/// Returns up to `limit` memories, first those about the entity and then the latest that mention
/// it, and how many more were found.
pub(crate) fn memories_about(
    View { reader, projects, .. }: View<'_>,
    candidates: &Candidates<'_>,
    entity: &EntityFields,
    limit: usize,
) -> Result<(Vec<Record>, usize)> {
    let labels: Vec<_> = entity.names().map(Label::about).collect();
    let (about, others) = (candidates.having(&labels)?, candidates.without(&labels)?);
    let mut keys = about.latest(limit)?;
    let unlisted = if keys.len() < limit { 0 } else { about.count()? as usize - limit };
    let mut mentioning = Vec::new();
    for name in entity.names().filter_map(Name::new) {
        let terms = name.phrase().terms();
        let frequencies = reader.frequencies(&terms, projects)?;
        let Some(rarest) = terms.into_iter().min_by_key(|term| frequencies.get(term)) else {
            continue;
        };
        let postings = others.postings(rarest, MAX_CHUNKS_CHECKED)?;
        let records = others.records(postings.iter().map(|posting| posting.memory))?.into_iter();
        let found = records.filter(|record| name.phrase().is_in(&record.memory.text));
        mentioning.extend(found.map(|record| (record.memory.at, record.key)));
    }
    keys.extend(mentioning.into_iter().sorted_unstable().rev().dedup().map(|(_, key)| key));
    let more = unlisted + keys.len().saturating_sub(limit);
    Ok((reader.memories(keys.into_iter().take(limit))?, more))
}
