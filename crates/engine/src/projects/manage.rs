//! Listing, creating, describing and renaming projects.

use lorekeep_store::{Project, Reader};
use lorekeep_types::requests::{EditProject, NewProject};
use lorekeep_types::{Permission, ProjectInfo, Projects, Result};

use super::Target;
use super::names::{check_free, check_usable};
use super::sizes::Sizes;
use super::target::no_such_project;
use crate::{Engine, Principal};

impl Engine {
    pub fn projects(&self, who: &Principal) -> Result<Projects> {
        who.require(Permission::Read)?;
        self.store.read(|reader| {
            let tasks = reader.running_tasks()?;
            let is_visible = |project: &Project| {
                who.sees(project.key)
                    && !tasks.iter().any(|(_, task)| task.work.ends_project(project.key))
            };
            let visible = reader.projects()?.into_iter().filter(is_visible);
            let mut all =
                visible.map(|project| describe(reader, project)).collect::<Result<Vec<_>>>()?;
            all.sort_by_key(|project| project.name.to_lowercase());
            let (projects, trash) =
                all.into_iter().partition(|project| project.deleted_at.is_none());
            Ok(Projects { projects, trash })
        })
    }

    pub fn project(&self, who: &Principal, name: &str) -> Result<ProjectInfo> {
        who.require(Permission::Read)?;
        self.store.read(|reader| describe(reader, find(reader, who, name)?))
    }

    pub fn create_project(&self, who: &Principal, request: NewProject) -> Result<ProjectInfo> {
        who.require(Permission::Write)?;
        who.require_every_project()?;
        let (request, _) = self.masked(request);
        self.write(who, "create_project", |writer| {
            check_free(writer, &request.name, None, request.take_over)?;
            let project = Project {
                description: request.description,
                persistent: request.persistent,
                ..writer.create_project(&request.name, self.clock.now())?
            };
            writer.update_project(&project)?;
            describe(writer, project)
        })
    }

    pub fn edit_project(&self, who: &Principal, request: EditProject) -> Result<ProjectInfo> {
        who.require_read_and(Permission::Write)?;
        let (request, _) = self.masked(request);
        let sizes = self
            .store
            .read(|reader| Sizes::read(reader, find(reader, who, &request.project).ok()))?;
        self.write(who, "edit_project", |writer| {
            // The project of a folder can be described before anything is saved in it.
            let target = Target::existing(writer, who, Some(&request.project))?;
            let Some(mut project) = target.register(writer, self.clock.now())? else {
                return Err(no_such_project(writer, who, &request.project)?);
            };
            if let Some(name) = request.name.filter(|name| *name != project.name) {
                who.require_every_project()?;
                check_free(writer, &name, Some(&project), request.take_over)?;
                // As an identity, a name that is a path would claim that folder.
                if name.to_lowercase() != project.name.to_lowercase()
                    && check_usable(&project.name).is_ok()
                {
                    writer.add_former_name(project.key, &project.name)?;
                }
                project.name = name;
            }
            project.description = request.description.unwrap_or(project.description);
            project.persistent = request.persistent.unwrap_or(project.persistent);
            writer.update_project(&project)?;
            let memories = sizes.of(writer, &project)?.live;
            info(writer, project, memories)
        })
    }
}

pub(super) fn find(reader: &Reader<'_>, who: &Principal, name: &str) -> Result<Project> {
    match Target::resolve(reader, who, Some(name))? {
        Target::Known { project, .. } => Ok(project),
        _ => Err(no_such_project(reader, who, name)?),
    }
}

/// The last of this name to go to the trash.
pub(super) fn trashed(reader: &Reader<'_>, who: &Principal, name: &str) -> Result<Option<Project>> {
    let is_it = |project: &Project| {
        who.sees(project.key) && project.name.to_lowercase() == name.to_lowercase()
    };
    Ok(reader
        .trashed_projects()?
        .into_iter()
        .filter(is_it)
        .max_by_key(|project| project.deleted_at))
}

pub(crate) fn describe(reader: &Reader<'_>, project: Project) -> Result<ProjectInfo> {
    let memories = reader.tally(Some(&[project.key]))?.iter().map(|tally| tally.live).sum();
    info(reader, project, memories)
}

pub(super) fn info(reader: &Reader<'_>, project: Project, memories: u64) -> Result<ProjectInfo> {
    Ok(ProjectInfo {
        identities: reader.identities(project.key)?,
        memories,
        name: project.name,
        description: project.description,
        persistent: project.persistent,
        created_at: project.created_at,
        deleted_at: project.deleted_at,
    })
}
