//! Counts a project's memories for a write. A large project is counted before the lock is taken, so its
//! count may miss a save of that very moment.

use std::collections::HashMap;

use lorekeep_store::{Project, ProjectKey, Reader};
use lorekeep_types::Result;

/// A project with fewer memories is quick to count under the lock.
const LARGE: u64 = 2000;

#[derive(Debug, Clone, Copy)]
pub(super) struct Size {
    pub(super) live: u64,
    pub(super) trashed: u64,
    /// Those that went to the trash with the project.
    pub(super) restorable: u64,
}

/// Those of some large projects.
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
        sizes.retain(|_, size| size.live + size.trashed >= LARGE);
        Ok(Self(sizes))
    }

    pub(super) fn of(&self, reader: &Reader<'_>, project: &Project) -> Result<Size> {
        self.0.get(&project.key).map_or_else(|| count(reader, project), |size| Ok(*size))
    }
}

fn count(reader: &Reader<'_>, project: &Project) -> Result<Size> {
    let tally = reader.tally(Some(&[project.key]))?.pop();
    let (live, trashed) = tally.map_or((0, 0), |tally| (tally.live, tally.trashed));
    let restorable =
        project.deleted_at.map_or(Ok(0), |time| reader.count_trashed_at(project.key, time))?;
    Ok(Size { live, trashed, restorable })
}
