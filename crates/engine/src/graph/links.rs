//! Links between memories and entities.
//!
//! Only `about` is stored. Mentions are read from the keyword index when they are asked for, so
//! they are never stale, and an entity that is tracked today is linked to last year's memories.

use lorekeep_search::{Name, TermCounts};
use lorekeep_store::{Candidates, EntityFields, Label, ProjectKey, Reader, Record, StoredEntity};
use lorekeep_types::{Result, Text};

use crate::memories::Edit;

/// For each name, how many of the latest chunks are checked for a mention.
const CHECKED: usize = 200;
/// How many entities that a text may mention are checked.
const MOST_MENTIONS: usize = 200;

/// Creates the entities that a memory is about, where they are new.
pub(crate) fn add_subjects(edit: &Edit<'_>, record: &Record) -> Result<()> {
    add_subjects_unless_in(edit, record, Some(&edit.who.reach_from(record.project)))
}

/// Other programs link a global memory to a project's entity, which must not then be doubled.
pub(crate) fn add_imported_subjects(edit: &Edit<'_>, record: &Record) -> Result<()> {
    match record.project {
        ProjectKey::GLOBAL => add_subjects_unless_in(edit, record, None),
        _ => add_subjects(edit, record),
    }
}

fn add_subjects_unless_in(
    edit: &Edit<'_>,
    record: &Record,
    projects: Option<&[ProjectKey]>,
) -> Result<()> {
    for name in &record.memory.text.about {
        if edit.writer.entities_named(name, projects)?.is_empty() {
            edit.writer.add_entity(record.project, &EntityFields::named(name), false, edit.now)?;
        }
    }
    Ok(())
}

/// The entities that a text is about, and then those that it mentions.
pub(crate) fn linked_to(
    reader: &Reader<'_>,
    text: &Text,
    projects: Option<&[ProjectKey]>,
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
    linked.extend(mentioned.take(MOST_MENTIONS));
    let mut seen = std::collections::HashSet::new();
    linked.retain(|entity| seen.insert(entity.key));
    Ok(linked)
}

/// The first `limit` of the memories that are about an entity or mention it, and how many more were
/// found. Those that are about it come first, and then the latest.
pub(crate) fn memories_about(
    reader: &Reader<'_>,
    candidates: &Candidates<'_>,
    entity: &EntityFields,
    projects: Option<&[ProjectKey]>,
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
        let postings = others.postings(rarest, CHECKED)?;
        let records = others.records(postings.iter().map(|posting| posting.memory))?.into_iter();
        let found = records.filter(|record| name.phrase().is_in(&record.memory.text));
        mentioning.extend(found.map(|record| (record.memory.at, record.key)));
    }
    mentioning.sort_unstable();
    mentioning.dedup();
    keys.extend(mentioning.into_iter().rev().map(|(_, key)| key));
    let more = unlisted + keys.len().saturating_sub(limit);
    Ok((reader.memories(keys.into_iter().take(limit))?, more))
}
