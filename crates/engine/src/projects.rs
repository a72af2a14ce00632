//! Works out which project a call is about: the one it names, else that of its folder, else its
//! token's only one.

use lorekeep_store::{Project, ProjectKey, Reader, Writer};
use lorekeep_types::{GLOBAL, Result, closest, limits, quoted};

use crate::Principal;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Target {
    /// Nothing says which.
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
        let folder = who
            .labels
            .project
            .as_deref()
            .map(|label| Self::from_label(reader, label))
            .transpose()?;
        let target = match (argument, folder) {
            (Some(name), Some(folder))
                if folder.name().is_some_and(|own| own.eq_ignore_ascii_case(name)) =>
            {
                folder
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
            _ => Err(who.refusal_of(argument.or(who.labels.project.as_deref()).unwrap_or(GLOBAL))),
        }
    }

    fn from_name(reader: &Reader<'_>, name: &str) -> Result<Self> {
        if name.eq_ignore_ascii_case(GLOBAL) {
            return Ok(Self::Global);
        }
        Ok(
            match reader
                .project_named(name)?
                .map_or_else(|| reader.project_identified_by(name), |found| Ok(Some(found)))?
            {
                Some(project) => Self::Known { project, unclaimed: None },
                None => Self::New { name: name.to_owned(), identity: None },
            },
        )
    }

    /// A label with a separator is a remote or a path; any other is a name.
    fn from_label(reader: &Reader<'_>, label: &str) -> Result<Self> {
        if !label.contains(['/', '\\']) {
            return Self::from_name(reader, label);
        }
        if let Some(project) = reader.project_identified_by(label)? {
            return Ok(Self::Known { project, unclaimed: None });
        }
        let identity = Some(label.to_owned());
        for name in short_names(label) {
            match reader.project_named(&name)? {
                None => return Ok(Self::New { name, identity }),
                // Made by name, before any folder was seen for it.
                Some(project) if !reader.has_identity(project.key)? => {
                    return Ok(Self::Known { project, unclaimed: identity });
                }
                Some(_) => {}
            }
        }
        Ok(Self::New { name: label.to_owned(), identity })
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
            Self::Known { project: Project { name, .. }, .. } | Self::New { name, .. } => {
                Some(name)
            }
        }
    }

    /// The projects to read: this one and the global scope. `None` means every project.
    pub(crate) fn readable(&self, who: &Principal) -> Option<Vec<ProjectKey>> {
        let own = match self {
            Self::Unspecified => return who.projects.clone(),
            Self::Known { project, .. } => Some(project.key),
            Self::Global | Self::New { .. } => None,
        };
        Some(
            own.into_iter()
                .chain([ProjectKey::GLOBAL])
                .filter(|project| who.sees(*project))
                .collect(),
        )
    }

    /// Creates the project if it is new. `None` is the global scope.
    pub(crate) fn register(self, writer: &Writer<'_>) -> Result<Option<Project>> {
        let (project, identity) = match self {
            Self::Unspecified | Self::Global => return Ok(None),
            Self::Known { project, unclaimed } => (project, unclaimed),
            Self::New { name, identity } => (writer.create_project(&name)?, identity),
        };
        if let Some(identity) = identity {
            writer.add_identity(project.key, &identity)?;
        }
        Ok(Some(project))
    }
}

pub(crate) fn visible_projects(reader: &Reader<'_>, who: &Principal) -> Result<Vec<Project>> {
    Ok(reader.projects()?.into_iter().filter(|project| who.sees(project.key)).collect())
}

/// A sentence that names the project which `name` may be a typo of, or nothing.
pub(crate) fn near_name_hint(reader: &Reader<'_>, who: &Principal, name: &str) -> Result<String> {
    let projects = visible_projects(reader, who)?;
    let near = closest(name, projects.iter().map(|project| project.name.as_str()));
    Ok(near.map(|near| format!(" Did you mean {}?", quoted(near))).unwrap_or_default())
}

/// For `example.com/acme/api`: `api`, `acme-api`, `api-2`, `api-3`, …
fn short_names(identity: &str) -> impl Iterator<Item = String> {
    let parts = identity.rsplit(['/', '\\']).map(|part| part.trim().trim_end_matches(".git"));
    let mut parts = parts
        .filter(|part| !part.is_empty())
        .map(|part| &part[..part.floor_char_boundary(limits::NAME_BYTES / 4)]);
    let last = parts.next().unwrap_or("project").to_owned();
    let qualified = parts.next().map(|parent| format!("{parent}-{last}"));
    let plain = Some(last.clone()).filter(|name| !name.eq_ignore_ascii_case(GLOBAL));
    plain
        .into_iter()
        .chain(qualified)
        .chain((2..1000).map(move |number| format!("{last}-{number}")))
}
