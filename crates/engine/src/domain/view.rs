//! Bundles what nearly every read needs: a snapshot, the projects to look in, and the time.

use jiff::Timestamp;
use lorekeep_store::{Filter, ProjectKey, ProjectSet, Reader};
use lorekeep_types::{Permission, Result};

use crate::base::{Database, Principal};
use crate::domain::projects::Target;

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) reader: &'a Reader<'a>,

    pub(crate) projects: &'a ProjectSet,
    /// The caller goes by this name.
    pub(crate) user: Option<&'a str>,
    pub(crate) now: Timestamp,
}

impl<'a> View<'a> {
    /// Use this where no hit is shown, and so no caller is needed.
    pub(crate) fn new(reader: &'a Reader<'a>, projects: &'a ProjectSet, now: Timestamp) -> Self {
        Self { reader, projects, user: None, now }
    }

    pub(crate) fn shown_to(self, who: &'a Principal) -> Self {
        Self { user: who.user_name(), ..self }
    }

    /// Runs `work` on what the caller may read of `project` and the global scope.
    pub(crate) fn read<T>(
        db: &Database,
        who: &Principal,
        project: Option<&str>,
        work: impl FnOnce(View<'_>) -> Result<T>,
    ) -> Result<T> {
        who.require(Permission::Read)?;
        db.read(|reader| {
            let projects = Target::existing(reader, who, project)?.readable(who);
            work(View::new(reader, &projects, db.now()).shown_to(who))
        })
    }

    pub(crate) fn covers(&self, project: ProjectKey) -> bool {
        self.projects.contains(project)
    }

    /// The filter admits every memory in view that has not expired.
    pub(crate) fn filter(&self) -> Filter {
        Filter { projects: self.projects.clone(), now: Some(self.now), ..Filter::default() }
    }
}
