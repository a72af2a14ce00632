//! Merges, deletes and restores projects. Each is a task, and a project has one at a time.

use lorekeep_store::{Project, ProjectKey, Reader, Task, Work, Writer};
use lorekeep_types::requests::{DeleteProject, MergeProject, NamedProject};
use lorekeep_types::{Error, ErrorCode, Permission, ProjectChange, Result, quoted};

use super::service::{ProjectService, find, info};
use super::sizes::{Size, Sizes};
use crate::base::Principal;
use crate::domain::projects::{
    check_usable, name_taken_warning, project_reached_by, trashed_project,
};
use crate::domain::tasks::NewTask;
use crate::services::memories::check_state;

impl ProjectService<'_> {
    pub fn merge(&self, who: &Principal, request: MergeProject) -> Result<ProjectChange> {
        who.require(Permission::Admin)?;
        let names = [request.project.as_str(), &request.into];
        self.change_project(who, "merge_project", &names, |writer, sizes| {
            let from = find_exactly(writer, who, &request.project)?;
            let mut into = find(writer, who, &request.into)?;
            if from.key == into.key {
                let message = "A project cannot be merged into itself. Name another.";
                return Err(Error::invalid(message));
            }
            let Size { live, trashed, .. } = sizes.of(writer, &from)?;
            writer.start_merge(from.key, into.key)?;
            match check_usable(&from.name) {
                Ok(()) => writer.add_former_name(into.key, &from.name)?,
                // A name that is a path must not take that folder from another project.
                Err(_) => writer.add_identity(into.key, &from.name.to_lowercase())?,
            }
            into.persistent |= from.persistent;
            into.description = match (into.description, from.description) {
                (Some(own), Some(other)) if own != other => Some(format!("{own}\n{other}")),
                (own, other) => own.or(other),
            };
            writer.update_project(&into)?;
            let notes = stranded_tokens(writer, from.key, &into)?;
            let work = Work::MergeProject { from: from.key, into: into.key };
            let task = NewTask::new(work, vec![from.key, into.key], live + trashed);
            let memories = live + sizes.of(writer, &into)?.live;
            let project = info(writer, into, memories)?;
            Ok((task, ProjectChange { project, affected: live + trashed, notes }))
        })
    }

    /// Moves a project to the trash with all that it holds, or erases it, even from the trash.
    pub fn delete(&self, who: &Principal, request: DeleteProject) -> Result<ProjectChange> {
        let DeleteProject { project: name, purge, in_trash } = &request;
        who.require_read_and(if *purge { Permission::Admin } else { Permission::Delete })?;
        let action = if *purge { "purge_project" } else { "delete_project" };
        let change = self.change_project(who, action, &[name], |writer, sizes| {
            // If two projects have this name, the one in the trash is the safer to erase.
            let mut project = match trashed_project(writer, who, name)? {
                Some(project) if *purge && *in_trash != Some(false) => project,
                _ => find_exactly(writer, who, name)?,
            };
            check_state(&quoted(&project.name), project.deleted_at.is_some(), *in_trash)?;
            let (key, Size { live, trashed, .. }) = (project.key, sizes.of(writer, &project)?);
            project.deleted_at.get_or_insert(self.db.now());
            writer.update_project(&project)?;
            let (work, affected) = if *purge {
                (Work::PurgeProject(key), live + trashed)
            } else {
                (Work::TrashProject(key), live)
            };
            let project = info(writer, project, 0)?;
            let task = NewTask::new(work, vec![key], affected);
            Ok((task, ProjectChange { project, affected, notes: Vec::new() }))
        })?;
        if *purge {
            self.db.scrub();
        }
        Ok(change)
    }

    /// Brings a project back from the trash, with the memories that went there with it.
    pub fn restore(&self, who: &Principal, request: NamedProject) -> Result<ProjectChange> {
        let name = request.project.as_str();
        who.require_read_and(Permission::Write)?;
        self.change_project(who, "restore_project", &[name], |writer, sizes| {
            let absent = || Error::not_found(format!("No project named {} is in the trash.", quoted(name)));
            let mut project = trashed_project(writer, who, name)?.ok_or_else(absent)?;
            if writer.project_named(name)?.is_some() {
                return Err(Error::conflict(format!(
                    "Another project is now named {}. Rename that one first; the two can then be merged.",
                    quoted(name)
                )));
            }
            let rival = project_reached_by(writer, name)?.filter(|rival| who.sees(rival.key));
            let notes = Vec::from_iter(rival.map(|rival| name_taken_warning(name, &rival, "restored")));
            let (key, Size { live, restorable, .. }) = (project.key, sizes.of(writer, &project)?);
            let deleted_at = project.deleted_at.take().ok_or_else(absent)?;
            writer.update_project(&project)?;
            let work = Work::RestoreProject { project: key, deleted_at };
            let task = NewTask::new(work, vec![key], restorable);
            let project = info(writer, project, live + restorable)?;
            Ok((task, ProjectChange { project, affected: restorable, notes }))
        })
    }

    /// Any running task on a project with one of these names is finished first. `begin` returns the
    /// new task, and the reply that will be true once that is finished.
    fn change_project(
        &self,
        who: &Principal,
        action: &str,
        names: &[&str],
        begin: impl FnOnce(&Writer<'_>, &Sizes<'_>) -> Result<(NewTask<'static>, ProjectChange)>,
    ) -> Result<ProjectChange> {
        let named = |reader: &Reader<'_>| -> Result<Vec<Project>> {
            let mut projects = Vec::new();
            for name in names {
                projects.extend(trashed_project(reader, who, name)?);
                projects.extend(find(reader, who, name).ok());
            }
            Ok(projects)
        };
        let keys: Vec<_> = self.db.read(named)?.iter().map(|project| project.key).collect();
        self.tasks
            .finish_matching(|task| whole_projects(task).iter().any(|key| keys.contains(key)))?;
        let sizes = self.db.read(|reader| Sizes::read(reader, who, named(reader)?))?;
        let (started, change) = self.db.commit(who, action, |writer| {
            let running = writer.running_tasks()?;
            let (task, change) = begin(writer, &sizes)?;
            let mut busy = running.iter().flat_map(|(_, other)| whole_projects(other));
            if busy.any(|key| task.projects.contains(key)) {
                let message = "Nothing was changed: another large change of the project is under way. Try again later.";
                return Err(Error::new(ErrorCode::Unavailable, message));
            }
            Ok((self.tasks.begin(writer, who, task)?, change))
        })?;
        self.tasks.finish(started).map(|_| change)
    }
}

fn whole_projects(task: &Task) -> &[ProjectKey] {
    if task.work.is_on_a_whole_project() { &task.projects } else { &[] }
}

/// Warns of tokens that lose their project. Giving them the other would widen their access.
fn stranded_tokens(reader: &Reader<'_>, from: ProjectKey, into: &Project) -> Result<Vec<String>> {
    let stranded = reader.tokens()?.into_iter().filter(|token| {
        token.projects.as_ref().is_some_and(|own| own.contains(&from) && !own.contains(&into.key))
    });
    let warn = |name: &str| {
        format!("The token {} does not cover {}; issue it anew.", quoted(name), quoted(&into.name))
    };
    Ok(stranded.map(|token| warn(&token.name)).collect())
}

/// Refuses a former name, which may now lead to a project that the caller does not mean to remove.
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
