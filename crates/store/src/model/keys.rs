//! Row ids, each with a type of its own.

use lorekeep_types::Audience;
use serde::{Deserialize, Serialize};

/// A project, or one user's private part of it.
///
/// To every table and index a private part is a project of its own, so whatever keeps projects apart keeps
/// users apart too. Its key is `-(user * USER_STEP + project)`, which no sequence of row ids reaches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProjectKey(pub(crate) i64);

impl ProjectKey {
    pub const GLOBAL: Self = Self(0);
    pub(crate) const USER_STEP: i64 = 1 << 32;

    /// Returns the project of which this may be a private part.
    pub fn shared(self) -> Self {
        self.user().map_or(self, |_| Self(-self.0 % Self::USER_STEP))
    }

    /// Returns the user to whom it is private.
    pub fn user(self) -> Option<UserKey> {
        Some(UserKey(-self.0 / Self::USER_STEP)).filter(|user| user.0 > 0)
    }

    /// Returns the user's part of the same project, or with `None` the shared part.
    pub fn with_user(self, user: Option<UserKey>) -> Self {
        let shared = self.shared();
        user.map_or(shared, |user| Self(-(user.0 * Self::USER_STEP + shared.0)))
    }

    pub fn is_global(self) -> bool {
        self.shared() == Self::GLOBAL
    }

    pub fn audience(self) -> Audience {
        self.user().map_or(Audience::Shared, |_| Audience::Private)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct UserKey(pub(crate) i64);

impl UserKey {
    /// The server's owner has no row, and the largest key that a [`ProjectKey`] has room for.
    pub const OWNER: Self = Self(i64::MAX / ProjectKey::USER_STEP);
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityKey(pub i64);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ModelKey(pub(crate) i64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskId(pub(crate) i64);

#[test]
fn a_private_key_gives_back_its_project_and_its_user() {
    for project in [0, 1, ProjectKey::USER_STEP - 1].map(ProjectKey) {
        for user in [None, Some(UserKey(1)), Some(UserKey::OWNER)] {
            let key = project.with_user(user);
            assert_eq!((key.shared(), key.user()), (project, user));
        }
    }
}
