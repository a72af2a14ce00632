//! Bundles what nearly every read needs: a snapshot, the projects to look in, and the time.

use jiff::Timestamp;
use lorekeep_store::{Filter, ProjectKey, Reader};
use lorekeep_types::{Permission, Result};

use crate::base::{Database, Principal};
use crate::domain::projects::Target;

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) reader: &'a Reader<'a>,
    /// `None` means every project.
    pub(crate) projects: Option<&'a [ProjectKey]>,
    pub(crate) now: Timestamp,
}

impl View<'_> {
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
            work(View { reader, projects: projects.as_deref(), now: db.now() })
        })
    }

    pub(crate) fn covers(&self, project: ProjectKey) -> bool {
        self.projects.is_none_or(|projects| projects.contains(&project))
    }

    /// The filter admits every memory in view that has not expired.
    pub(crate) fn filter(&self) -> Filter {
        let projects = self.projects.map(<[_]>::to_vec);
        Filter { projects, now: Some(self.now), ..Filter::default() }
    }
}
