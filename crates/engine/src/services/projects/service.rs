//! Defines the service, and lists, creates and edits projects.

use itertools::Itertools;
use lorekeep_store::{Project, Reader};
use lorekeep_types::requests::{EditProject, NamedProject, NewProject};
use lorekeep_types::{Permission, ProjectInfo, Projects, Result};

use super::sizes::Sizes;
use crate::base::{Database, Masker, Principal};
use crate::domain::projects::{Target, check_free, check_usable, no_such_project};
use crate::domain::tasks::TaskRunner;

pub struct ProjectService<'a> {
    pub(crate) db: &'a Database,
    pub(crate) masker: Masker,
    pub(crate) tasks: &'a TaskRunner,
}

impl ProjectService<'_> {
    pub fn list(&self, who: &Principal) -> Result<Projects> {
        who.require(Permission::Read)?;
        self.db.read(|reader| {
            let tasks = reader.running_tasks()?;
            let is_visible = |project: &Project| {
                who.sees(project.key)
                    && !tasks.iter().any(|(_, task)| task.work.ends_project(project.key))
            };
            let visible = reader.projects()?.into_iter().filter(is_visible);
            let mut all: Vec<_> =
                visible.map(|project| describe_project(reader, who, project)).try_collect()?;
            all.sort_by_key(|project| project.name.to_lowercase());
            let (projects, trash) =
                all.into_iter().partition(|project| project.deleted_at.is_none());
            Ok(Projects { projects, trash })
        })
    }

    pub fn get(&self, who: &Principal, request: NamedProject) -> Result<ProjectInfo> {
        who.require(Permission::Read)?;
        self.db.read(|reader| describe_project(reader, who, find(reader, who, &request.project)?))
    }

    pub fn create(&self, who: &Principal, request: NewProject) -> Result<ProjectInfo> {
        who.require(Permission::Write)?;
        who.require_every_project()?;
        let (request, _) = self.masker.mask(request);
        self.db.commit(who, "create_project", |writer| {
            check_free(writer, &request.name, None, request.take_over)?;
            let project = Project {
                description: request.description,
                persistent: request.persistent,
                ..writer.create_project(&request.name, self.db.now())?
            };
            writer.update_project(&project)?;
            describe_project(writer, who, project)
        })
    }

    pub fn edit(&self, who: &Principal, request: EditProject) -> Result<ProjectInfo> {
        who.require_read_and(Permission::Write)?;
        let (request, _) = self.masker.mask(request);
        let sizes = self
            .db
            .read(|reader| Sizes::read(reader, who, find(reader, who, &request.project).ok()))?;
        self.db.commit(who, "edit_project", |writer| {
            // The project of a folder can be described before anything is saved in it.
            let target = Target::existing(writer, who, Some(&request.project))?;
            let Some(mut project) = target.register(writer, self.db.now())? else {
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

pub(crate) fn describe_project(
    reader: &Reader<'_>,
    who: &Principal,
    project: Project,
) -> Result<ProjectInfo> {
    let memories =
        reader.project_counts(&who.parts_of([project.key]))?.iter().map(|tally| tally.live).sum();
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
