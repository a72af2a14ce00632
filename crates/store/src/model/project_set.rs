//! The projects that a query covers, and whose private parts of them.

use itertools::Itertools;

use super::keys::{ProjectKey, UserKey};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ProjectSet {
    /// Everything, whoever's it is. This is for the server's own work, and never for a reply.
    All,
    /// Every project's shared part, and this user's private parts.
    VisibleTo(Option<UserKey>),
    Only(Vec<ProjectKey>),
}

impl Default for ProjectSet {
    fn default() -> Self {
        Self::VisibleTo(None)
    }
}

impl ProjectSet {
    pub fn only(key: ProjectKey) -> Self {
        Self::Only(vec![key])
    }

    /// Covers the shared parts of these projects, and the user's private parts of them.
    pub fn of(projects: impl IntoIterator<Item = ProjectKey>, user: Option<UserKey>) -> Self {
        let parts = projects.into_iter().flat_map(|key| [key.shared(), key.with_user(user)]);
        Self::Only(parts.unique().collect())
    }

    /// Covers what all who read `key` read with it: its project and the global scope.
    pub fn around(key: ProjectKey) -> Self {
        Self::of([key, ProjectKey::GLOBAL], key.user())
    }

    pub fn contains(&self, key: ProjectKey) -> bool {
        match self {
            Self::All => true,
            Self::VisibleTo(user) => key.user().is_none() || key.user() == *user,
            Self::Only(keys) => keys.contains(&key),
        }
    }

    /// Returns `None` if the set is not limited to some projects.
    pub fn keys(&self) -> Option<&[ProjectKey]> {
        match self {
            Self::Only(keys) => Some(keys),
            _ => None,
        }
    }

    /// Leaves out every private part.
    pub fn shared(&self) -> Self {
        self.keys().map_or(Self::VisibleTo(None), |keys| Self::of(keys.iter().copied(), None))
    }

    /// Covers every project, but no other user's parts than this set does.
    pub(crate) fn widened(&self) -> Self {
        match self {
            Self::Only(keys) => Self::VisibleTo(keys.iter().find_map(|key| key.user())),
            wide => wide.clone(),
        }
    }
}
