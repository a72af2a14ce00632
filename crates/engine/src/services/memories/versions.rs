//! Reads a memory's versions, leaving out those from its time in a project that the token lacks.

use std::ops::ControlFlow;

use lorekeep_store::{Reader, Record};
use lorekeep_types::requests::{Cursor, ListVersions};
use lorekeep_types::{Error, Memory, Permission, Result, Version, Versions};

use super::service::MemoryService;
use crate::base::Principal;
use crate::domain::hits;

/// A page ends once it has this much, whatever its limit.
const PAGE_BYTES: usize = 2 << 20;
/// An inspection sums up this many of the latest versions.
const HISTORY_LENGTH: u32 = 20;
const EXCERPT_BYTES: usize = 120;

impl MemoryService<'_> {
    pub fn versions(&self, who: &Principal, request: ListVersions) -> Result<Versions> {
        who.require(Permission::Read)?;
        self.db.read(|reader| {
            let (mut page, mut bytes) = (Versions { versions: Vec::new(), next_cursor: None }, 0);
            each_version(reader, who, who.find(reader, &request.id)?, request.first(), |memory| {
                if page.versions.len() >= request.limit || bytes >= PAGE_BYTES {
                    let next = Cursor { order: 0, row: memory.version.into() };
                    page.next_cursor = Some(next.to_string());
                    return Ok(ControlFlow::Break(()));
                }
                bytes += serde_json::to_vec(&memory).map_or(0, |json| json.len());
                page.versions.push(self.shown(reader, who, memory)?);
                Ok(ControlFlow::Continue(()))
            })?;
            Ok(page)
        })
    }
}

pub(super) fn version_of(
    reader: &Reader<'_>,
    who: &Principal,
    current: &Record,
    number: u32,
) -> Result<Record> {
    let Memory { id, version, .. } = &current.memory;
    if number == *version {
        return Ok(current.clone());
    }
    let past = reader.past_version(current.key, number)?;
    past.filter(|past| who.sees(past.project)).ok_or_else(|| {
        Error::not_found(format!(
            "{id} has no version {number}; its latest is {version}. inspect lists them."
        ))
    })
}

/// Returns what the latest versions changed, newest first.
pub(super) fn history(
    reader: &Reader<'_>,
    who: &Principal,
    current: Record,
) -> Result<Vec<Version>> {
    let (mut history, mut before) = (Vec::<Version>::new(), None::<Memory>);
    // One more is read, for the oldest to be compared with.
    let first = current.memory.version.saturating_sub(HISTORY_LENGTH);
    each_version(reader, who, current, first, |memory| {
        if let Some((entry, before)) = history.last_mut().zip(before.as_ref())
            && before.text.content != memory.text.content
        {
            entry.excerpt = Some(hits::opening_text(&before.text.content, EXCERPT_BYTES));
        }
        history.push(Version {
            version: memory.version,
            recorded_at: memory.updated_at,
            by: memory.updated_by.clone().unwrap_or_else(|| memory.created_by.clone()),
            changed: before.as_ref().map(|before| memory.differences(before)).unwrap_or_default(),
            excerpt: None,
        });
        before = Some(memory);
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(history.into_iter().rev().take(HISTORY_LENGTH as usize).collect())
}

/// Visits the versions in order, from the number `first`.
fn each_version(
    reader: &Reader<'_>,
    who: &Principal,
    current: Record,
    first: u32,
    mut visit: impl FnMut(Memory) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let mut flow = ControlFlow::Continue(());
    reader.each_past_version(current.key, first..current.memory.version, |past| -> Result<_> {
        if who.sees(past.project) {
            flow = visit(past.memory)?;
        }
        Ok(flow)
    })?;
    if flow.is_continue() && first <= current.memory.version {
        return visit(current.memory).map(drop);
    }
    Ok(())
}
