//! Recognises the records of a file that the first release imported under other ids.

use lorekeep_store::Reader;
use lorekeep_types::export::Exported;
use lorekeep_types::requests::Import;
use lorekeep_types::{Error, Imported, Memory, MemoryId, Permission, Result, derived_id};

use crate::{Engine, Principal};

impl Engine {
    /// As [`Self::import`]. What the first release imported counts as there already, even if it has
    /// since been edited or trashed.
    pub fn import_once(&self, who: &Principal, mut request: Import) -> Result<Imported> {
        who.require(Permission::Admin)?;
        if request.as_saves {
            self.store.read(|reader| {
                for record in &mut request.records {
                    if let Exported::Memory(exported) = record
                        && let Some(id) = self.earlier_id(reader, &exported.memory)?
                    {
                        exported.memory.id = id;
                    }
                }
                Ok::<_, Error>(())
            })?;
        }
        self.import(who, request)
    }

    fn earlier_id(&self, reader: &Reader<'_>, memory: &Memory) -> Result<Option<MemoryId>> {
        // Only its id tells whether its time is its own. With neither, it brought an id.
        let is_derived = |is_dated: &bool| derived_id::of(memory, *is_dated, 0) == memory.id;
        let Some(is_dated) = [true, false].into_iter().find(is_derived) else { return Ok(None) };
        let id = derived_id::in_the_first_release(memory, is_dated);
        let Some(known) = reader.memory(&id)? else { return Ok(None) };
        let masked = Memory { text: self.masked(memory.text.clone()).0, ..memory.clone() };
        let mut is_there = holds_all_of(&known.memory, &masked, is_dated);
        for version in 1..known.memory.version {
            is_there = is_there
                || reader
                    .past_version(known.key, version)?
                    .is_some_and(|past| holds_all_of(&past.memory, &masked, is_dated));
        }
        Ok(is_there.then_some(id))
    }
}

/// In all that the earlier id left out. It may hold more, from repeats that joined it.
fn holds_all_of(known: &Memory, record: &Memory, is_dated: bool) -> bool {
    let (own, text) = (&known.text, &record.text);
    let has_all = |own: &[String], names: &[String]| {
        names.iter().all(|name| own.iter().any(|own| own.to_lowercase() == name.to_lowercase()))
    };
    let fixed = |memory: &Memory| {
        let by = &memory.created_by;
        (
            (
                is_dated.then(|| memory.at.as_microsecond()),
                memory.expires.map(|at| at.as_microsecond()),
            ),
            (
                memory.scope,
                memory.importance,
                memory.text.source.clone(),
                by.user.clone(),
                by.device.clone(),
            ),
        )
    };
    fixed(known) == fixed(record)
        && own.details == text.details
        && (known.pinned || !record.pinned)
        && has_all(&own.tags, &text.tags)
        && has_all(&own.keywords, &text.keywords)
        && has_all(&own.about, &text.about)
        && derived_id::own_metadata(record)
            .iter()
            .all(|(name, value)| own.metadata.get(name) == Some(value))
}
