//! Writes to whole projects (docs/projects.md).

use serde_json::json;

use super::Scope::{Admin, Delete, Read, Write};
use super::{Home, Memory, Model, Outcome, Principal, Project, Refusal, Trashed, refuse_if};

impl Model {
    /// A new name leads to the place that [`Self::register`] will give its project.
    pub(super) fn home_to_write(&self, who: &Principal, name: &str) -> Outcome<Home> {
        match self.find_home(who, name) {
            Err(Refusal::NotFound) => Ok(Some(self.projects.len())),
            other => other,
        }
    }

    /// Makes the project if it is new.
    pub(super) fn register(&mut self, home: Home, name: &str) {
        if home == Some(self.projects.len()) {
            self.projects.push(Project { name: name.into(), former_names: vec![], is_live: true });
        }
    }

    /// Whether live memories can be there.
    pub(super) fn is_open(&self, home: Home) -> bool {
        home.is_none_or(|project| self.projects[project].is_live)
    }

    pub(super) fn create_project(&mut self, who: &Principal, name: &str) -> Outcome {
        who.needs(&[Write])?;
        refuse_if(who.homes.is_some(), Refusal::Forbidden)?;
        refuse_if(self.project_called(name).is_some(), Refusal::Conflict)?;
        self.register(Some(self.projects.len()), name);
        Ok(json!({"name": name, "memories": 0}))
    }

    pub(super) fn rename_project(&mut self, who: &Principal, project: &str, name: &str) -> Outcome {
        who.needs(&[Read, Write])?;
        let index = self.find_home(who, project)?.unwrap();
        refuse_if(who.homes.is_some() && self.projects[index].name != name, Refusal::Forbidden)?;
        refuse_if(self.project_called(name).is_some_and(|it| it != index), Refusal::Conflict)?;
        let former = std::mem::replace(&mut self.projects[index].name, name.into());
        if former != name {
            self.add_former_name(index, former);
        }
        Ok(json!({"name": name}))
    }

    pub(super) fn delete_project(&mut self, who: &Principal, name: &str) -> Outcome {
        who.needs(&[Read, Delete])?;
        let index = self.by_present_name(who, name)?;
        self.projects[index].is_live = false;
        self.trash.push(index);
        let affected =
            self.change_each(who, index, None, |it| it.trashed = Some(Trashed::WithProject));
        Ok(json!({"project": {"name": name}, "affected": affected}))
    }

    pub(super) fn restore_project(&mut self, who: &Principal, name: &str) -> Outcome {
        who.needs(&[Read, Write])?;
        let index = self.in_trash(who, name).ok_or(Refusal::NotFound)?;
        refuse_if(self.project_named(name).is_some(), Refusal::Conflict)?;
        let mut reply = json!({"project": {"name": name}});
        if let Some(other) = self.project_called(name) {
            // The name led to that project until now, and the reply must warn of it.
            reply["notes"] = json!(self.projects[other].name);
        }
        self.projects[index].is_live = true;
        self.trash.retain(|other| *other != index);
        let affected =
            self.change_each(who, index, Some(Trashed::WithProject), Memory::leave_trash);
        reply["affected"] = json!(affected);
        Ok(reply)
    }

    pub(super) fn merge_project(&mut self, who: &Principal, name: &str, into: &str) -> Outcome {
        who.needs(&[Admin])?;
        let (from, into) = (self.by_present_name(who, name)?, self.find_home(who, into)?.unwrap());
        refuse_if(from == into, Refusal::Invalid)?;
        let affected = self
            .memories
            .iter()
            .filter(|it| it.now().home == Some(from) && who.sees(it.now()))
            .count();
        let versions = self.memories.iter_mut().flat_map(|memory| &mut memory.versions);
        versions.filter(|it| it.home == Some(from)).for_each(|it| it.home = Some(into));
        self.projects[from].is_live = false;
        let Project { name, former_names, .. } = self.projects[from].clone();
        for former in former_names.into_iter().chain([name]) {
            self.add_former_name(into, former);
        }
        Ok(json!({"project": {"name": self.projects[into].name}, "affected": affected}))
    }

    pub(super) fn purge_project(&mut self, who: &Principal, name: &str) -> Outcome {
        who.needs(&[Admin])?;
        let index = self.in_trash(who, name).map_or_else(|| self.by_present_name(who, name), Ok)?;
        self.projects[index].is_live = false;
        self.trash.retain(|other| *other != index);
        let is_in_it = |memory: &Memory| memory.now().home == Some(index);
        let affected = self.memories.iter().filter(|it| is_in_it(it) && who.sees(it.now())).count();
        self.erase(is_in_it);
        for memory in &mut self.memories {
            memory.versions.retain(|version| version.home != Some(index));
        }
        Ok(json!({"project": {"name": name}, "affected": affected}))
    }

    /// A former name leads to the last project that had it.
    fn add_former_name(&mut self, index: usize, name: String) {
        self.projects.iter_mut().for_each(|project| project.former_names.retain(|it| *it != name));
        self.projects[index].former_names.push(name);
    }

    fn by_present_name(&self, who: &Principal, name: &str) -> Outcome<usize> {
        self.find_home(who, name)?;
        self.project_named(name).ok_or(Refusal::NotFound)
    }

    /// The last of this name to go there.
    fn in_trash(&self, who: &Principal, name: &str) -> Option<usize> {
        let is_it = |index: &usize| self.projects[*index].name == name && who.covers(Some(*index));
        self.trash.iter().copied().rfind(is_it)
    }

    /// Changes the project's memories that are in this state, and returns how many of them `who` sees.
    fn change_each(
        &mut self,
        who: &Principal,
        project: usize,
        trashed: Option<Trashed>,
        change: fn(&mut Memory),
    ) -> usize {
        let is_affected =
            |it: &&mut Memory| it.now().home == Some(project) && it.trashed == trashed;
        let mut seen = 0;
        for memory in self.memories.iter_mut().filter(is_affected) {
            change(memory);
            seen += usize::from(who.sees(memory.now()));
        }
        seen
    }
}
