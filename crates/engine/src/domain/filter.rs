//! Translates a request's filters into the store's.

use jiff::Timestamp;
use lorekeep_store::{Filter, Label, ProjectSet, Reader};
use lorekeep_types::requests::Filters;
use lorekeep_types::{Result, Scope};

/// The filter leaves out what has expired by `now`.
pub(crate) fn filter_of(
    reader: &Reader<'_>,
    filters: &Filters,
    projects: ProjectSet,
    now: Timestamp,
) -> Result<Filter> {
    let (mut with, mut without) = (Vec::new(), Vec::new());
    with.extend(filters.facets().map(|(facet, value)| Label::facet(facet, value)));
    with.extend(filters.metadata.iter().map(|(name, value)| Label::metadata(name, value)));
    with.extend(filters.details().map(|(name, value)| Label::detail(name, value)));
    match filters.pinned {
        Some(true) => with.push(Label::pinned()),
        Some(false) => without.push(Label::pinned()),
        None => {}
    }
    match filters.scope {
        Some(Scope::Project) => without.extend([Scope::Global, Scope::File].map(Label::scope)),
        scope => with.extend(scope.map(Label::scope)),
    }
    let mut labels: Vec<_> = with.into_iter().map(|label| vec![label]).collect();
    for name in &filters.about {
        let entities = reader.entities_named(name, &projects)?;
        let names = entities.iter().flat_map(|entity| entity.fields.names());
        labels.push(names.chain([name.as_str()]).map(Label::about).collect());
    }
    let Filters { since, until, tier, .. } = *filters;
    let (kinds, now) = (filters.kinds.clone(), Some(now));
    Ok(Filter { projects, kinds, tier, since, until, labels, without, paths: None, now })
}
