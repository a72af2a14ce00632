//! Listing, describing, renaming, merging, deleting and restoring projects.

use lorekeep_store::{Project, Reader, Writer};
use lorekeep_types::requests::{DeleteProject, EditProject, MergeProject, NewProject};
use lorekeep_types::{Error, Permission, ProjectChange, ProjectInfo, Projects, Result, quoted};

use super::Target;
use super::target::no_such_project;
use crate::{Engine, Principal};

impl Engine {
    pub fn projects(&self, who: &Principal) -> Result<Projects> {
        who.require(Permission::Read)?;
        self.store.read(|reader| {
            let visible = reader.projects()?.into_iter().filter(|project| who.sees(project.key));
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
            check_free(writer, &request.name, None)?;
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
        self.write(who, "edit_project", |writer| {
            // The project of a folder can be described before anything is saved in it.
            let target = Target::existing(writer, who, Some(&request.project))?;
            let Some(mut project) = target.register(writer, self.clock.now())? else {
                return Err(no_such_project(writer, who, &request.project)?);
            };
            if let Some(name) = request.name.filter(|name| *name != project.name) {
                who.require_every_project()?;
                check_free(writer, &name, Some(&project))?;
                if name.to_lowercase() != project.name.to_lowercase() {
                    writer.add_identity(project.key, &project.name.to_lowercase())?;
                }
                project.name = name;
            }
            project.description = request.description.unwrap_or(project.description);
            project.persistent = request.persistent.unwrap_or(project.persistent);
            writer.update_project(&project)?;
            describe(writer, project)
        })
    }

    pub fn merge_project(&self, who: &Principal, request: &MergeProject) -> Result<ProjectChange> {
        who.require(Permission::Admin)?;
        self.write(who, "merge_project", |writer| {
            let (from, mut into) =
                (find_exactly(writer, who, &request.project)?, find(writer, who, &request.into)?);
            if from.key == into.key {
                return Err(Error::invalid(
                    "A project cannot be merged into itself. Name another.",
                ));
            }
            let affected = writer.memories_in(from.key)?.len() as u64;
            writer.merge_project(from.key, into.key)?;
            writer.add_identity(into.key, &from.name.to_lowercase())?;
            into.persistent |= from.persistent;
            into.description = match (into.description, from.description) {
                (Some(own), Some(other)) if own != other => Some(format!("{own}\n{other}")),
                (own, other) => own.or(other),
            };
            writer.update_project(&into)?;
            // Handing them the other project would show them memories that they were never granted.
            let stranded = writer.tokens()?.into_iter().filter(|token| {
                token
                    .projects
                    .as_ref()
                    .is_some_and(|own| own.contains(&from.key) && !own.contains(&into.key))
            });
            let warn = |name: &str| {
                format!(
                    "The token {} does not cover {}; issue it anew.",
                    quoted(name),
                    quoted(&into.name)
                )
            };
            let notes = stranded.map(|token| warn(&token.name)).collect();
            Ok(ProjectChange { project: describe(writer, into)?, affected, notes })
        })
    }

    /// Moves a project to the trash with all that it holds, or erases it, from there too.
    pub fn delete_project(
        &self,
        who: &Principal,
        request: &DeleteProject,
    ) -> Result<ProjectChange> {
        who.require_read_and(if request.purge { Permission::Admin } else { Permission::Delete })?;
        let now = self.clock.now();
        let delete = |writer: &Writer<'_>| {
            // Of two namesakes, the one in the trash is the one that can be spared.
            let mut project = match trashed(writer, who, &request.project)? {
                Some(project) if request.purge && request.in_trash != Some(false) => project,
                _ => find_exactly(writer, who, &request.project)?,
            };
            crate::memories::check_state(
                &quoted(&project.name),
                project.deleted_at.is_some(),
                request.in_trash,
            )?;
            project.deleted_at.get_or_insert(now);
            let (memories, mut affected) = (writer.memories_in(project.key)?, 0);
            if request.purge {
                let info = ProjectInfo { memories: 0, ..describe(writer, project.clone())? };
                writer.purge_project(project.key)?;
                return Ok::<_, Error>((info, memories.len() as u64));
            }
            writer.each_memory(&memories, |record| {
                if record.memory.deleted_at.is_some() {
                    return Ok(());
                }
                affected += 1;
                writer.trash(&record, now, Some("Its project was deleted."))
            })?;
            writer.update_project(&project)?;
            Ok((describe(writer, project)?, affected))
        };
        let (project, affected) = if request.purge {
            self.erase(who, "purge_project", delete)
        } else {
            self.write(who, "delete_project", delete)
        }?;
        Ok(ProjectChange { project, affected, notes: Vec::new() })
    }

    /// Brings a project back from the trash, with the memories that went there with it.
    pub fn restore_project(&self, who: &Principal, name: &str) -> Result<ProjectChange> {
        who.require_read_and(Permission::Write)?;
        let change = self.write(who, "restore_project", |writer| {
            let mut project = trashed(writer, who, name)?.ok_or_else(|| {
                Error::not_found(format!("No project named {} is in the trash.", quoted(name)))
            })?;
            if writer.project_named(name)?.is_some() {
                return Err(Error::conflict(format!(
                    "Another project is now named {}. Rename that one first; the two can then be merged.",
                    quoted(name)
                )));
            }
            let (deleted_at, mut affected) = (project.deleted_at.take(), 0);
            writer.update_project(&project)?;
            let edit = self.edit(writer, who)?;
            writer.each_memory(&writer.memories_in(project.key)?, |record| {
                if record.memory.deleted_at != deleted_at {
                    return Ok(());
                }
                affected += 1;
                edit.commit(&record, record.clone(), None).map(drop)
            })?;
            Ok(ProjectChange { project: describe(writer, project)?, affected, notes: Vec::new() })
        })?;
        self.embeddings.wake();
        Ok(change)
    }
}

fn find(reader: &Reader<'_>, who: &Principal, name: &str) -> Result<Project> {
    match Target::resolve(reader, who, Some(name))? {
        Target::Known { project, .. } => Ok(project),
        _ => Err(no_such_project(reader, who, name)?),
    }
}

/// For what removes a project: a former name may now lead to one that the caller does not mean.
fn find_exactly(reader: &Reader<'_>, who: &Principal, name: &str) -> Result<Project> {
    let project = find(reader, who, name)?;
    if project.name.to_lowercase() != name.to_lowercase() {
        let (given, own) = (quoted(name), quoted(&project.name));
        return Err(Error::not_found(format!(
            "No project is named {given}; that now leads to {own}. If you mean it, use its name."
        )));
    }
    Ok(project)
}

/// The last of this name to go to the trash.
pub(super) fn trashed(reader: &Reader<'_>, who: &Principal, name: &str) -> Result<Option<Project>> {
    let is_it = |project: &Project| {
        project.deleted_at.is_some()
            && who.sees(project.key)
            && project.name.to_lowercase() == name.to_lowercase()
    };
    Ok(reader.projects()?.into_iter().filter(is_it).max_by_key(|project| project.deleted_at))
}

fn check_free(writer: &Writer<'_>, name: &str, own: Option<&Project>) -> Result<()> {
    match writer.project_named(name)? {
        Some(other) if own.is_none_or(|own| own.key != other.key) => Err(Error::conflict(format!(
            "A project is already named {}. Choose another name, or merge into it.",
            quoted(&other.name)
        ))),
        _ => Ok(()),
    }
}

pub(crate) fn describe(reader: &Reader<'_>, project: Project) -> Result<ProjectInfo> {
    Ok(ProjectInfo {
        identities: reader.identities(project.key)?,
        memories: reader.tally(Some(&[project.key]))?.iter().map(|tally| tally.live).sum(),
        name: project.name,
        description: project.description,
        persistent: project.persistent,
        created_at: project.created_at,
        deleted_at: project.deleted_at,
    })
}
