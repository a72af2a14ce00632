//! What one recall may see: the projects, the filters, the path and the time.

use jiff::Timestamp;
use lorekeep_store::{Filter, Label, ProjectKey, Reader};
use lorekeep_types::requests::{Filters, Recall};
use lorekeep_types::{Result, Scope, quoted};

use crate::Principal;
use crate::projects::{Location, NamedPath, Target, near_name_hint};

pub(crate) struct View {
    pub(crate) filter: Filter,
    pub(crate) path: Option<NamedPath>,
    pub(crate) as_of: Option<Timestamp>,
    /// `as_of`, or else the present.
    pub(crate) now: Timestamp,
    /// The projects that the token covers, if it is limited to some.
    pub(crate) covered: Option<Vec<ProjectKey>>,
}

impl View {
    pub(crate) fn of(
        reader: &Reader<'_>,
        who: &Principal,
        request: &Recall,
        now: Timestamp,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let target = Target::resolve_with_path(
            reader,
            who,
            request.project.as_deref(),
            request.path.as_deref(),
        )?;
        if let Target::New { name, identity: None } = &target {
            let hint = near_name_hint(reader, who, name)?;
            notes.push(format!(
                "No project is named {}, so only global memories were searched.{hint}",
                quoted(name)
            ));
        }
        let path = match &request.path {
            Some(given) => Location::of(reader, who, &target)?.named(reader, Some(given))?,
            None => None,
        };
        let asked_at = request.as_of.or(request.now).unwrap_or(now);
        let mut filter = filter_of(reader, &request.filters, target.readable(who), asked_at)?;
        filter.paths = path.as_ref().map(NamedPath::all);
        Ok(Self {
            filter,
            path,
            as_of: request.as_of,
            now: request.as_of.unwrap_or(now),
            covered: who.projects.clone(),
        })
    }

    pub(crate) fn projects(&self) -> Option<&[ProjectKey]> {
        self.filter.projects.as_deref()
    }
}

/// It leaves out what has expired by `now`.
pub(crate) fn filter_of(
    reader: &Reader<'_>,
    filters: &Filters,
    projects: Option<Vec<ProjectKey>>,
    now: Timestamp,
) -> Result<Filter> {
    let (mut with, mut without) = (Vec::new(), Vec::new());
    with.extend(filters.values.iter().map(|(facet, value)| Label::facet(*facet, value)));
    with.extend(filters.metadata.iter().map(|(name, value)| Label::metadata(name, value)));
    with.extend(filters.details.iter().map(|(name, value)| Label::detail(name, value)));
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
        let entities = reader.entities_named(name, projects.as_deref())?;
        let names = entities.iter().flat_map(|entity| entity.fields.names());
        labels.push(names.chain([name.as_str()]).map(Label::about).collect());
    }
    let Filters { since, until, tier, .. } = *filters;
    Ok(Filter {
        projects,
        kinds: filters.kinds.clone(),
        tier,
        since,
        until,
        labels,
        without,
        paths: None,
        now: Some(now),
    })
}
