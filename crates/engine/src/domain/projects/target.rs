//! The project that a call is about, which may not exist yet.

use jiff::Timestamp;
use lorekeep_store::{Project, ProjectKey, ProjectSet, Reader, Writer};
use lorekeep_types::{Error, GLOBAL, Result, closest, quoted};

use super::names::{check_usable, project_reached_by};
use crate::base::Principal;

/// A mistyped name is looked for among this many of the newest projects.
const MAX_SUGGESTION_CANDIDATES: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Target {
    Unspecified,
    Global,
    /// `unclaimed` is a folder's identity that the project should be recognised by from now on.
    Known {
        project: Project,
        unclaimed: Option<String>,
    },
    New {
        name: String,
        identity: Option<String>,
    },
}

impl Target {
    pub(super) fn from_name(reader: &Reader<'_>, name: &str) -> Result<Self> {
        if name.eq_ignore_ascii_case(GLOBAL) {
            return Ok(Self::Global);
        }
        Ok(match project_reached_by(reader, name)? {
            Some(project) => Self::Known { project, unclaimed: None },
            None => Self::New { name: name.to_owned(), identity: None },
        })
    }

    pub(crate) fn name(&self) -> Option<&str> {
        match self {
            Self::Unspecified | Self::Global => None,
            Self::Known { project, .. } => Some(&project.name),
            Self::New { name, .. } => Some(name),
        }
    }

    /// Returns the project's key, unless writing to it would first have to register something.
    pub(crate) fn registered_key(&self) -> Option<ProjectKey> {
        match self {
            Self::Known { project, unclaimed: None } => Some(project.key),
            _ => None,
        }
    }

    /// Returns this project and the global scope.
    pub(crate) fn readable(&self, who: &Principal) -> ProjectSet {
        match self {
            Self::Unspecified => who.visible(),
            Self::Known { project, .. } => who.readable_from(project.key),
            Self::Global | Self::New { .. } => who.readable_from(ProjectKey::GLOBAL),
        }
    }

    /// Returns this project without the global scope.
    pub(crate) fn exactly(&self, who: &Principal) -> ProjectSet {
        match self {
            Self::Unspecified => who.visible(),
            Self::Global => who.parts_of([ProjectKey::GLOBAL]),
            Self::Known { project, .. } => who.parts_of([project.key]),
            Self::New { .. } => who.parts_of([]),
        }
    }

    /// Creates the project if it is new. `None` means the global scope.
    pub(crate) fn register(self, writer: &Writer<'_>, now: Timestamp) -> Result<Option<Project>> {
        let (project, identity) = match self {
            Self::Unspecified | Self::Global => return Ok(None),
            Self::Known { project, unclaimed } => {
                // Once one clone has taken the project to a new remote, no other takes it to a third.
                if unclaimed.is_some() {
                    writer.remove_clones(project.key)?;
                }
                (project, unclaimed)
            }
            Self::New { name, identity } => {
                check_usable(&name)?;
                (writer.create_project(&name, now)?, identity)
            }
        };
        if let Some(identity) = identity {
            writer.add_identity(project.key, &identity)?;
        }
        Ok(Some(project))
    }
}

pub(crate) fn key_of(project: Option<&Project>) -> ProjectKey {
    project.map_or(ProjectKey::GLOBAL, |project| project.key)
}

/// Projects in the trash are left out.
pub(crate) fn visible_projects(reader: &Reader<'_>, who: &Principal) -> Result<Vec<Project>> {
    Ok(reader.live_projects(&who.visible(), usize::MAX)?)
}

/// Returns the project of this name that went to the trash last.
pub(crate) fn trashed_project(
    reader: &Reader<'_>,
    who: &Principal,
    name: &str,
) -> Result<Option<Project>> {
    let is_it = |project: &Project| {
        who.sees(project.key) && project.name.to_lowercase() == name.to_lowercase()
    };
    let namesakes = reader.trashed_projects()?.into_iter().filter(is_it);
    Ok(namesakes.max_by_key(|project| project.deleted_at))
}

pub(crate) fn no_such_project(reader: &Reader<'_>, who: &Principal, name: &str) -> Result<Error> {
    let hint = near_name_hint(reader, who, name)?;
    Ok(Error::not_found(format!("No project is named {}.{hint} status lists them.", quoted(name))))
}

/// Returns a sentence that names the project which `name` may be a typo of, or an empty string.
pub(crate) fn near_name_hint(reader: &Reader<'_>, who: &Principal, name: &str) -> Result<String> {
    let projects = reader.live_projects(&who.visible(), MAX_SUGGESTION_CANDIDATES)?;
    let near = closest(name, projects.iter().map(|project| project.name.as_str()));
    Ok(near.map(|near| format!(" Did you mean {}?", quoted(near))).unwrap_or_default())
}
