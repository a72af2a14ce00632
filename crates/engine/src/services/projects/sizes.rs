//! Counts a project's memories before the write lock is taken, since a large one takes long. The count
//! may miss a save of that very moment.

use std::collections::HashMap;

use lorekeep_store::{Project, ProjectKey, Reader};
use lorekeep_types::Result;

use crate::base::Principal;

#[derive(Debug, Clone, Copy)]
pub(super) struct Size {
    pub(super) live: u64,
    pub(super) trashed: u64,
    /// These went to the trash together with the project.
    pub(super) restorable: u64,
}

/// What is private to others is not counted.
pub(super) struct Sizes<'a> {
    who: &'a Principal,
    known: HashMap<ProjectKey, Size>,
}

impl<'a> Sizes<'a> {
    pub(super) fn read(
        reader: &Reader<'_>,
        who: &'a Principal,
        projects: impl IntoIterator<Item = Project>,
    ) -> Result<Self> {
        let mut sizes = HashMap::new();
        for project in projects {
            sizes.insert(project.key, count(reader, who, &project)?);
        }
        Ok(Self { who, known: sizes })
    }

    /// Counts now only a project that did not exist when the others were counted.
    pub(super) fn of(&self, reader: &Reader<'_>, project: &Project) -> Result<Size> {
        self.known
            .get(&project.key)
            .map_or_else(|| count(reader, self.who, project), |size| Ok(*size))
    }
}

fn count(reader: &Reader<'_>, who: &Principal, project: &Project) -> Result<Size> {
    let parts = who.parts_of([project.key]);
    let tally = reader.project_counts(&parts)?.pop();
    let (live, trashed) = tally.map_or((0, 0), |tally| (tally.live, tally.trashed));
    let restorable =
        project.deleted_at.map_or(Ok(0), |time| reader.count_trashed_at(&parts, time))?;
    Ok(Size { live, trashed, restorable })
}
