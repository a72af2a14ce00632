//! Works out which project a call is about: the one it names, else that of its folder, else its
//! token's only one.

use lorekeep_store::{Project, ProjectKey, Reader};
use lorekeep_types::path::identity;
use lorekeep_types::{EVERY_PROJECT, Error, GLOBAL, Labels, Result, path, quoted};

use super::folders::{
    consent_note, earlier_project_hint, new_remote_note, of_caller, of_label, project_around,
};
use super::target::{Target, near_name_hint, no_such_project, trashed_project, visible_projects};
use crate::base::Principal;

impl Target {
    pub(crate) fn resolve(
        reader: &Reader<'_>,
        who: &Principal,
        argument: Option<&str>,
    ) -> Result<Self> {
        if argument == Some(EVERY_PROJECT) {
            return Ok(Self::Unspecified);
        }
        let (label, folder) = (who.labels.project.as_deref(), of_caller(reader, &who.labels)?);
        let target = match (argument, folder) {
            (Some(name), Some(folder))
                if folder.name().is_some_and(|own| own.eq_ignore_ascii_case(name))
                    || who
                        .labels
                        .root
                        .as_deref()
                        .is_some_and(|root| identity(root) == identity(name)) =>
            {
                folder
            }
            // The first release let a project have a path as its name.
            (Some(name), _)
                if path::is_absolute(&path::normal(name))
                    && reader.project_named(name)?.is_none() =>
            {
                of_label(reader, name, &Labels::default())?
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
            _ => {
                let mut refusal = who.forbidden_project(argument.or(label).unwrap_or(GLOBAL));
                let name = who.labels.name.as_deref().filter(|_| argument.is_none());
                refusal.message.extend(name.map(|name| format!(" {}", consent_note(name))));
                Err(refusal)
            }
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

    fn only_project(reader: &Reader<'_>, who: &Principal) -> Result<Self> {
        if who.projects.is_none() {
            return Ok(Self::Unspecified);
        }
        Ok(match <[Project; 1]>::try_from(visible_projects(reader, who)?) {
            Ok([project]) => Self::Known { project, unclaimed: None },
            Err(_) => Self::Unspecified,
        })
    }

    /// Returns a note for the reply if the project is about to be created, or to get another remote.
    pub(crate) fn creation_note(
        &self,
        reader: &Reader<'_>,
        who: &Principal,
    ) -> Result<Option<String>> {
        let Self::New { name, identity } = self else { return new_remote_note(reader, self) };
        let hint = match identity {
            None => near_name_hint(reader, who, name)?,
            Some(_) => earlier_project_hint(reader, &who.labels, name)?,
        };
        let namesake = trashed_project(reader, who, name)?
            .map_or("", |_| " Another of that name is in the trash.");
        Ok(Some(format!("The project {} is new.{hint}{namesake}", quoted(name))))
    }
}
