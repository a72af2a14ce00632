//! Says which memories are replaced, or possibly so. Every reply takes its marks from here.

use std::collections::HashMap;

use lorekeep_search::keys::MemoryKey;
use lorekeep_store::{Reader, Record};
use lorekeep_types::{Hit, MemoryId, Result};

use super::view::View;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Replacement {
    pub(crate) old: MemoryKey,
    pub(crate) new: MemoryKey,
    /// Someone has said so. Otherwise it is the judge's doubt, which is an open conflict.
    pub(crate) is_certain: bool,
}

impl View<'_> {
    /// Lists what replaces these memories. The last entry for a memory is the verdict on it.
    pub(crate) fn replacements(&self, old: &[MemoryKey]) -> Result<Vec<Replacement>> {
        let Self { reader, projects, now, .. } = *self;
        let doubts = reader.doubts(old, projects, now)?.into_iter().map(|conflict| Replacement {
            old: conflict.earlier,
            new: conflict.later,
            is_certain: false,
        });
        let supersessions = reader.supersessions(Some(old), projects, now)?.into_iter();
        let certain = supersessions.map(|(old, new)| Replacement { old, new, is_certain: true });
        Ok(doubts.chain(certain).collect())
    }
}

/// Maps each replaced memory to its successor's id, and to whether that is certain.
#[derive(Default)]
pub(crate) struct Marks(HashMap<MemoryKey, (MemoryId, bool)>);

impl Marks {
    /// Only the successors that are not `loaded` already are read.
    pub(crate) fn read<'a>(
        reader: &Reader<'_>,
        replacements: &[Replacement],
        loaded: impl Fn(MemoryKey) -> Option<&'a Record>,
    ) -> Result<Self> {
        let last: HashMap<_, _> = replacements.iter().map(|found| (found.old, found)).collect();
        let successors = last.values().map(|found| found.new);
        let read = reader.memories(successors.filter(|new| loaded(*new).is_none()))?;
        let mark = |found: &Replacement| {
            let new = loaded(found.new).or_else(|| read.iter().find(|new| new.key == found.new))?;
            Some((found.old, (new.memory.id.clone(), found.is_certain)))
        };
        Ok(Self(last.into_values().filter_map(mark).collect()))
    }

    pub(crate) fn apply(&self, memory: MemoryKey, hit: Hit) -> Hit {
        let (outdated_by, is_certain) = self.0.get(&memory).cloned().unzip();
        Hit { outdated_by, superseded: is_certain == Some(true), ..hit }
    }
}
