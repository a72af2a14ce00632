//! Lists the latest memories, for a recall that has no words to search for.

use std::cmp::Reverse;

use lorekeep_store::{Label, Reader};
use lorekeep_types::{Recalled, Result};

use super::narrow::Eligible;
use super::plan::Plan;
use crate::domain::hits;

/// With a path, its own notes come first, and then the others that apply to it.
pub(super) fn list_latest(reader: &Reader<'_>, plan: &Plan<'_>) -> Result<Recalled> {
    let (scope, limit, mut notes) = (&plan.scope, plan.request.limit, plan.notes.clone());
    let eligible = Eligible::read(reader, scope, &plan.query, &mut notes)?;
    let groups =
        scope.path.as_ref().map(|path| vec![path.exact.clone(), path.all()]).unwrap_or_default();
    let mut keys = eligible.current.latest(limit)?;
    for labels in &groups {
        keys.extend(eligible.current.having(labels)?.latest(limit)?);
    }
    let mut records = reader.memories(keys)?;
    records.extend(eligible.past);
    records.sort_by_cached_key(|record| {
        let own = if groups.is_empty() { Vec::new() } else { Label::all_of(&record.memory) };
        let group = groups.iter().position(|labels| labels.iter().any(|label| own.contains(label)));
        (group.unwrap_or(groups.len()), Reverse((record.memory.at, record.key)))
    });
    records.truncate(limit);
    let hits = hits::openings(scope.view(reader), &records)?;
    Ok(Recalled { hits, notes, ..Recalled::default() })
}
