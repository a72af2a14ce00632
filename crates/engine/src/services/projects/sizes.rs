//! Counts a project's memories before the write lock is taken, since a large one takes long. The count
//! may miss a save of that very moment.

use std::collections::HashMap;

use lorekeep_store::{Project, ProjectKey, Reader};
use lorekeep_types::Result;

#[derive(Debug, Clone, Copy)]
pub(super) struct Size {
    pub(super) live: u64,
    pub(super) trashed: u64,
    /// These went to the trash together with the project.
    pub(super) restorable: u64,
}

pub(super) struct Sizes(HashMap<ProjectKey, Size>);

impl Sizes {
    pub(super) fn read(
        reader: &Reader<'_>,
        projects: impl IntoIterator<Item = Project>,
    ) -> Result<Self> {
        let mut sizes = HashMap::new();
        for project in projects {
            sizes.insert(project.key, count(reader, &project)?);
        }
        Ok(Self(sizes))
    }

    /// Counts now only a project that did not exist when the others were counted.
    pub(super) fn of(&self, reader: &Reader<'_>, project: &Project) -> Result<Size> {
        self.0.get(&project.key).map_or_else(|| count(reader, project), |size| Ok(*size))
    }
}

fn count(reader: &Reader<'_>, project: &Project) -> Result<Size> {
    let tally = reader.project_counts(Some(&[project.key]))?.pop();
    let (live, trashed) = tally.map_or((0, 0), |tally| (tally.live, tally.trashed));
    let restorable =
        project.deleted_at.map_or(Ok(0), |time| reader.count_trashed_at(project.key, time))?;
    Ok(Size { live, trashed, restorable })
}
