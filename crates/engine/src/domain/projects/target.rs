//! Works out which project a call is about: the one it names, else that of its folder, else its
//! token's only one.

use jiff::Timestamp;
use lorekeep_store::{Project, ProjectKey, Reader, Writer};
use lorekeep_types::path::identity;
use lorekeep_types::{EVERY_PROJECT, Error, GLOBAL, Result, closest, limits, path, quoted};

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
    pub(crate) fn resolve(
        reader: &Reader<'_>,
        who: &Principal,
        argument: Option<&str>,
    ) -> Result<Self> {
        if argument == Some(EVERY_PROJECT) {
            return Ok(Self::Unspecified);
        }
        let of_folder = |label| Self::from_label(reader, label, who.labels.root.as_deref());
        let label = who.labels.project.as_deref();
        let folder = label.map(of_folder).transpose()?;
        let target = match (argument, folder) {
            (Some(name), Some(folder))
                if folder.name().is_some_and(|own| own.eq_ignore_ascii_case(name)) =>
            {
                folder
            }
            // The first release let a project have a path as its name.
            (Some(name), _)
                if path::is_absolute(&path::normal(name))
                    && reader.project_named(name)?.is_none() =>
            {
                Self::from_label(reader, name, None)?
            }
            (Some(name), _) => Self::from_name(reader, name)?,
            (None, Some(folder)) => folder,
            (None, None) => return Self::only_project(reader, who),
        };
        match &target {
            _ if who.projects.is_none() => Ok(target),
            Self::Global if who.sees(ProjectKey::GLOBAL) => Ok(target),
            // A limited token does not get to decide what a folder means for everyone else.
            Self::Known { project, .. } if who.sees(project.key) => {
                Ok(Self::Known { project: project.clone(), unclaimed: None })
            }
            _ => Err(who.forbidden_project(argument.or(label).unwrap_or(GLOBAL))),
        }
    }

    /// If nothing else names a project, an absolute path within a known project's folder does.
    pub(crate) fn resolve_with_path(
        reader: &Reader<'_>,
        who: &Principal,
        argument: Option<&str>,
        path: Option<&str>,
    ) -> Result<Self> {
        let target = Self::resolve(reader, who, argument)?;
        let (Self::Unspecified, None, Some(path)) = (&target, argument, path) else {
            return Ok(target);
        };
        let around = project_around(reader, &identity(path))?
            .filter(|project| who.sees(project.key) && path::is_absolute(&identity(path)));
        Ok(around.map_or(target, |project| Self::Known { project, unclaimed: None }))
    }

    /// Resolves the target of a write, which must be one project or the global scope.
    pub(crate) fn to_write(
        reader: &Reader<'_>,
        who: &Principal,
        argument: Option<&str>,
        path: Option<&str>,
    ) -> Result<Self> {
        if argument == Some(EVERY_PROJECT) {
            return Err(Error::invalid("project \"*\" is only for reading. Name one, or global."));
        }
        let was_for_projects = who.projects.iter().flatten().any(|key| *key != ProjectKey::GLOBAL);
        match Self::resolve_with_path(reader, who, argument, path)? {
            Self::Unspecified if was_for_projects && visible_projects(reader, who)?.is_empty() => {
                Err(Error::conflict(
                    "The token's project was deleted or merged into another. Restore it, or use another token.",
                ))
            }
            Self::Unspecified if !who.sees(ProjectKey::GLOBAL) => Err(Error::invalid(
                "The token covers several projects but not global memories. Pass project.",
            )),
            target => Ok(target),
        }
    }

    /// Resolves the target, and refuses a name that no project has.
    pub(crate) fn existing(
        reader: &Reader<'_>,
        who: &Principal,
        argument: Option<&str>,
    ) -> Result<Self> {
        match (Self::resolve(reader, who, argument)?, argument) {
            (Self::New { identity: None, .. }, Some(name)) => {
                Err(no_such_project(reader, who, name)?)
            }
            (target, _) => Ok(target),
        }
    }

    fn from_name(reader: &Reader<'_>, name: &str) -> Result<Self> {
        if name.eq_ignore_ascii_case(GLOBAL) {
            return Ok(Self::Global);
        }
        Ok(match project_reached_by(reader, name)? {
            Some(project) => Self::Known { project, unclaimed: None },
            None => Self::New { name: name.to_owned(), identity: None },
        })
    }

    /// A label with a separator is a remote or a path; any other is a name. `root` is the top of the
    /// git worktree that it stands for, if it does.
    fn from_label(reader: &Reader<'_>, label: &str, root: Option<&str>) -> Result<Self> {
        if !is_a_place(label) {
            return Self::from_name(reader, label);
        }
        let own = identity(label);
        let known = match root {
            Some(_) => reader.project_identified_by(&own)?,
            None => project_around(reader, &own)?,
        };
        // A name may have a separator too.
        let is_a_name = root.is_none() && !path::is_absolute(&own);
        let named = || reader.project_named(label).map(|named| named.filter(|_| is_a_name));
        if let Some(project) = known.map_or_else(named, |known| Ok(Some(known)))? {
            return Ok(Self::Known { project, unclaimed: None });
        }
        let has_any = |project: &Project, test: fn(&str) -> bool| -> Result<bool> {
            Ok(reader.identities(project.key)?.iter().any(|identity| test(identity)))
        };
        // A repository keeps its memories when it gets its first remote.
        if let Some(root) = root
            && let Some(project) = reader.project_identified_by(&identity(root))?
            && !has_any(&project, |known| is_a_place(known) && !path::is_absolute(known))?
        {
            return Ok(Self::Known { project, unclaimed: Some(own) });
        }
        for name in short_names(label) {
            match Self::from_name(reader, &name)? {
                Self::New { .. } => return Ok(Self::New { name, identity: Some(own) }),
                // The project was made by name, before any folder was seen for it.
                Self::Known { project, .. } if !has_any(&project, is_a_place)? => {
                    return Ok(Self::Known { project, unclaimed: Some(own) });
                }
                _ => {}
            }
        }
        Ok(Self::New { name: label.to_owned(), identity: Some(own) })
    }

    fn only_project(reader: &Reader<'_>, who: &Principal) -> Result<Self> {
        if who.projects.is_none() {
            return Ok(Self::Unspecified);
        }
        Ok(match <[Project; 1]>::try_from(visible_projects(reader, who)?) {
            Ok([project]) => Self::Known { project, unclaimed: None },
            Err(_) => Self::Unspecified,
        })
    }

    pub(crate) fn name(&self) -> Option<&str> {
        match self {
            Self::Unspecified | Self::Global => None,
            Self::Known { project, .. } => Some(&project.name),
            Self::New { name, .. } => Some(name),
        }
    }

    /// Returns this project and the global scope. `None` means every project.
    pub(crate) fn readable(&self, who: &Principal) -> Option<Vec<ProjectKey>> {
        Some(match self {
            Self::Unspecified => return who.projects.clone(),
            Self::Known { project, .. } => who.readable_from(project.key),
            Self::Global | Self::New { .. } => who.readable_from(ProjectKey::GLOBAL),
        })
    }

    /// Returns this project without the global scope. `None` means every project.
    pub(crate) fn exactly(&self, who: &Principal) -> Option<Vec<ProjectKey>> {
        match self {
            Self::Unspecified => who.projects.clone(),
            Self::Global => Some(vec![ProjectKey::GLOBAL]),
            Self::Known { project, .. } => Some(vec![project.key]),
            Self::New { .. } => Some(Vec::new()),
        }
    }

    /// Returns a note for the reply if the project is about to be created.
    pub(crate) fn creation_note(
        &self,
        reader: &Reader<'_>,
        who: &Principal,
    ) -> Result<Option<String>> {
        let Self::New { name, identity } = self else { return Ok(None) };
        let hint =
            if identity.is_none() { near_name_hint(reader, who, name)? } else { String::new() };
        let namesake = trashed_project(reader, who, name)?
            .map_or("", |_| " Another of that name is in the trash.");
        Ok(Some(format!("The project {} is new.{hint}{namesake}", quoted(name))))
    }

    /// Creates the project if it is new. `None` means the global scope.
    pub(crate) fn register(self, writer: &Writer<'_>, now: Timestamp) -> Result<Option<Project>> {
        let (project, identity) = match self {
            Self::Unspecified | Self::Global => return Ok(None),
            Self::Known { project, unclaimed } => (project, unclaimed),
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
    Ok(reader.live_projects(who.projects.as_deref(), usize::MAX)?)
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
    let projects = reader.live_projects(who.projects.as_deref(), MAX_SUGGESTION_CANDIDATES)?;
    let near = closest(name, projects.iter().map(|project| project.name.as_str()));
    Ok(near.map(|near| format!(" Did you mean {}?", quoted(near))).unwrap_or_default())
}

fn is_a_place(label: &str) -> bool {
    label.contains(['/', '\\'])
}

/// Returns the project with this identity or, for a folder, that of the nearest folder above it.
fn project_around(reader: &Reader<'_>, identity: &str) -> Result<Option<Project>> {
    let above = path::ancestors(identity).skip(1).filter(|_| path::is_absolute(identity));
    for identity in [identity].into_iter().chain(above) {
        if let Some(project) = reader.project_identified_by(identity)? {
            return Ok(Some(project));
        }
    }
    Ok(None)
}

/// For `example.com/acme/api`, this yields `api`, `acme-api`, `api-2`, `api-3` and so on.
fn short_names(identity: &str) -> impl Iterator<Item = String> {
    let parts = identity.rsplit(['/', '\\']).map(|part| part.trim().trim_end_matches(".git"));
    let mut parts = parts
        .filter(|part| !part.is_empty())
        .map(|part| &part[..part.floor_char_boundary(limits::NAME_BYTES / 4)]);
    let last = parts.next().unwrap_or("project").to_owned();
    let qualified = parts.next().map(|parent| format!("{parent}-{last}"));
    let plain = Some(last.clone())
        .filter(|name| !name.eq_ignore_ascii_case(GLOBAL) && name != EVERY_PROJECT);
    let numbered = (2..1000).map(move |number| format!("{last}-{number}"));
    plain.into_iter().chain(qualified).chain(numbered).filter(|name| check_usable(name).is_ok())
}
