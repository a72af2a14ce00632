//! Recognises the records of a file that were imported under other ids: by the first release, or
//! while their project had another name.

use std::collections::HashMap;

use lorekeep_store::Reader;
use lorekeep_types::derived_id::{self, IdInputs};
use lorekeep_types::export::Exported;
use lorekeep_types::{Memory, MemoryId, Result, path};

use crate::base::Masker;

/// Gives each record the id that it was imported under before, so that it counts as known even if
/// it has since been edited or trashed.
pub(super) fn use_earlier_ids(
    masker: Masker,
    reader: &Reader<'_>,
    records: &mut [Exported],
) -> Result<()> {
    let mut names = HashMap::new();
    for record in records {
        let Exported::Memory(exported) = record else { continue };
        let memory = &mut exported.memory;
        if !names.contains_key(&memory.project) {
            names.insert(memory.project.clone(), former_names(reader, memory)?);
        }
        if let Some(id) = earlier_id(masker, reader, memory, &names[&memory.project])? {
            memory.id = id;
        }
    }
    Ok(())
}

fn earlier_id(
    masker: Masker,
    reader: &Reader<'_>,
    memory: &Memory,
    former_names: &[String],
) -> Result<Option<MemoryId>> {
    let Some(own) = IdInputs::of(memory) else { return Ok(None) };
    let others = former_names.iter().map(|name| IdInputs { project: Some(name), ..own });
    for id in others.clone().map(|inputs| inputs.id(memory)) {
        if reader.memory(&id)?.is_some() {
            return Ok(Some(id));
        }
    }
    // The first release kept only one of several equal messages.
    for inputs in [own].into_iter().chain(others).filter(|inputs| inputs.earlier == 0) {
        let id = inputs.id_in_the_first_release(memory);
        if has_held(masker, reader, &id, memory, own.is_dated)? {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

/// Returns whether any version of the memory with this id says all that the record does.
fn has_held(
    masker: Masker,
    reader: &Reader<'_>,
    id: &MemoryId,
    record: &Memory,
    is_dated: bool,
) -> Result<bool> {
    let Some(known) = reader.memory(id)? else { return Ok(false) };
    let masked = Memory { text: masker.mask(record.text.clone()).0, ..record.clone() };
    for version in 1..known.memory.version {
        let past = reader.past_version(known.key, version)?;
        if past.is_some_and(|past| holds_all_of(&past.memory, &masked, is_dated)) {
            return Ok(true);
        }
    }
    Ok(holds_all_of(&known.memory, &masked, is_dated))
}

fn former_names(reader: &Reader<'_>, memory: &Memory) -> Result<Vec<String>> {
    let project = memory.project.as_deref().map(|name| reader.project_named(name)).transpose()?;
    let Some(project) = project.flatten() else { return Ok(Vec::new()) };
    let mut identities = reader.identities(project.key)?;
    identities.retain(|identity| !path::is_absolute(identity));
    Ok(identities)
}

/// Compares the fields that the earlier id left out. `known` may hold more, from repeats.
fn holds_all_of(known: &Memory, record: &Memory, is_dated: bool) -> bool {
    let (own, text) = (&known.text, &record.text);
    let has_all = |own: &[String], names: &[String]| {
        names.iter().all(|name| own.iter().any(|own| own.to_lowercase() == name.to_lowercase()))
    };
    let times = |memory: &Memory| {
        (is_dated.then(|| memory.at.as_microsecond()), memory.expires.map(|at| at.as_microsecond()))
    };
    times(known) == times(record)
        && (known.scope, known.importance, &own.source)
            == (record.scope, record.importance, &text.source)
        && known.created_by.user == record.created_by.user
        && known.created_by.device == record.created_by.device
        && own.details == text.details
        && (known.pinned || !record.pinned)
        && has_all(&own.tags, &text.tags)
        && has_all(&own.keywords, &text.keywords)
        && has_all(&own.about, &text.about)
        && derived_id::own_metadata(record)
            .iter()
            .all(|(name, value)| own.metadata.get(name) == Some(value))
}
