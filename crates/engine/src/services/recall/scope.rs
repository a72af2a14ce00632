//! Resolves what one recall may see: the projects, the filters, the path and the time.

use jiff::Timestamp;
use lorekeep_store::{Filter, ProjectSet, Reader};
use lorekeep_types::requests::Recall;
use lorekeep_types::{Result, quoted};

use crate::base::Principal;
use crate::domain::conversation::Conversation;
use crate::domain::filter::filter_of;
use crate::domain::projects::{Location, NamedPath, Target, near_name_hint};
use crate::domain::view::View;

#[derive(Clone, Default)]
pub(crate) struct SearchScope {
    pub(crate) filter: Filter,
    pub(crate) path: Option<NamedPath>,
    pub(crate) as_of: Option<Timestamp>,
    /// This is `as_of`, or else the present.
    pub(crate) now: Timestamp,
    /// This is all that the caller sees, whichever project is searched.
    pub(crate) covered: ProjectSet,
    /// The caller goes by this name.
    pub(crate) user: Option<String>,
    pub(crate) conversation: Conversation,
    /// The reply begins with these.
    pub(crate) notes: Vec<String>,
}

impl SearchScope {
    pub(crate) fn of(
        reader: &Reader<'_>,
        who: &Principal,
        request: &Recall,
        now: Timestamp,
    ) -> Result<Self> {
        let (project, path) = (request.project.as_deref(), request.path.as_deref());
        let target = Target::resolve_with_path(reader, who, project, path)?;
        let mut notes = Vec::new();
        if let Target::New { name, identity: None } = &target {
            let hint = near_name_hint(reader, who, name)?;
            notes.push(format!(
                "No project is named {}, so only global memories were searched.{hint}",
                quoted(name)
            ));
        }
        let path = match path {
            Some(given) => Location::of(reader, who, &target)?.named(reader, Some(given))?,
            None => None,
        };
        let asked_at = request.as_of.or(request.now).unwrap_or(now);
        let mut filter = filter_of(reader, &request.filters, target.readable(who), asked_at)?;
        filter.paths = path.as_ref().map(NamedPath::all);
        let is_tracked = who.labels.seen.is_some();
        let conversation = if is_tracked { Conversation::of(who) } else { Conversation::default() };
        let (as_of, covered) = (request.as_of, who.visible());
        let user = who.user_name().map(str::to_owned);
        Ok(Self {
            filter,
            path,
            as_of,
            now: as_of.unwrap_or(now),
            covered,
            user,
            conversation,
            notes,
        })
    }

    pub(crate) fn view<'a>(&'a self, reader: &'a Reader<'a>) -> View<'a> {
        View { reader, projects: self.projects(), user: self.user.as_deref(), now: self.now }
    }

    pub(crate) fn projects(&self) -> &ProjectSet {
        &self.filter.projects
    }
}
