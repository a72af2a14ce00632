//! Finds the project for a name or a folder, as the server would for an agent that works there.

use std::collections::HashSet;

use jiff::Timestamp;
use lorekeep_types::export::{Exported, Home, ProjectRef};
use lorekeep_types::{EVERY_PROJECT, GLOBAL, former, limits, path};

use crate::options::{Options, Repository};

#[derive(Default)]
pub(crate) struct Project {
    name: String,
    identities: Vec<String>,
    pub(crate) description: Option<String>,
    pub(crate) persistent: bool,
    pub(crate) created_at: Option<Timestamp>,
}

pub(crate) struct Projects {
    projects: Vec<Project>,
    repository_of: fn(&str) -> Option<Repository>,
    now: Timestamp,
}

impl Project {
    fn home(&self) -> ProjectRef {
        ProjectRef::shared(self.name.clone(), None)
    }

    pub(crate) fn claim(&mut self, folder: &str) {
        let folder = path::identity(folder);
        if path::is_absolute(&folder) && !self.identities.contains(&folder) {
            self.identities.push(folder);
        }
    }
}

/// Changes a name, if need be, into one that a call and a URL can hold.
fn usable(name: String) -> String {
    if name == "." || name == ".." || path::is_absolute(&path::normal(&name)) {
        return format!("({name})");
    }
    if name.len() <= limits::NAME_BYTES {
        return name;
    }
    // The id tells apart long names that start alike.
    let start = &name[..name.floor_char_boundary(limits::NAME_BYTES / 2)];
    format!("{start} {}", former::memory_id(&name.to_lowercase()))
}

impl Projects {
    pub(crate) fn new(options: &Options) -> Self {
        let known = options.projects.iter().map(|known| Project {
            name: known.name.clone(),
            identities: known.identities.clone(),
            ..Project::default()
        });
        Self { projects: known.collect(), repository_of: options.repository_of, now: options.now }
    }

    pub(crate) fn named(&mut self, name: &str) -> Home {
        self.project(name).map(|project| project.home())
    }

    /// Finds or creates the project. Returns `None` for the global scope.
    pub(crate) fn project(&mut self, name: &str) -> Option<&mut Project> {
        let name = name.trim().replace(char::is_control, " ");
        if name.is_empty() || name.eq_ignore_ascii_case(GLOBAL) || name == EVERY_PROJECT {
            return None;
        }
        let is_known = |own: &Project| own.name.to_lowercase() == name.to_lowercase();
        let name = match name.as_str() {
            _ if self.projects.iter().any(is_known) => name,
            // As in a call, a path stands for the project of that folder.
            _ if name.contains(['/', '\\']) && path::is_absolute(&path::normal(&name)) => {
                self.of_folder(&name).0?.name
            }
            _ => usable(name),
        };
        let index = self.position(&name).unwrap_or_else(|| {
            self.projects.push(Project { name, ..Project::default() });
            self.projects.len() - 1
        });
        self.projects.get_mut(index)
    }

    fn position(&self, name: &str) -> Option<usize> {
        let is_named = |own: &String| own.to_lowercase() == name.to_lowercase();
        let has_name = |own: &Project| is_named(&own.name) || own.identities.iter().any(is_named);
        self.projects.iter().position(has_name)
    }

    /// Returns a folder's project, and its path within that. Ask for outer folders first.
    pub(crate) fn of_folder(&mut self, folder: &str) -> (Home, Option<String>) {
        let folder = path::normal(folder);
        if !path::is_absolute(&folder) {
            return (self.named(folder.rsplit('/').next().unwrap_or_default()), None);
        }
        let owner =
            |identity: &String| self.projects.iter().find(|own| own.identities.contains(identity));
        let is_known = |above: &&str| owner(&path::identity(above)).is_some();
        let (root, identity) = match (self.repository_of)(&folder) {
            Some(Repository { root, identity }) => (path::normal(&root), path::identity(&identity)),
            None => {
                match path::ancestors(&folder).find(is_known).or(path::ancestors(&folder).next()) {
                    Some(root) => (root.to_owned(), path::identity(root)),
                    None => return (None, None),
                }
            }
        };
        let below =
            path::within(&folder, &root).filter(|below| !below.is_empty()).map(str::to_owned);
        if let Some(project) = owner(&identity) {
            return (Some(project.home()), below);
        }
        let place = if path::is_absolute(&identity) { &root } else { &identity };
        let last = place.rsplit('/').next().unwrap_or_default();
        let last = &last[..last.floor_char_boundary(limits::NAME_BYTES / 4)];
        // A project of that name is this one, unless it is known to be in another place of the same sort.
        let is_a_rival = |own: &String| {
            own.contains('/') && path::is_absolute(own) == path::is_absolute(&identity)
        };
        let is_free = |name: &String| {
            let is_taken = |index: usize| self.projects[index].identities.iter().any(is_a_rival);
            !name.eq_ignore_ascii_case(GLOBAL) && !self.position(name).is_some_and(is_taken)
        };
        let numbered = (2..).map(|number| format!("{last}-{number}"));
        let name = std::iter::once(last.to_owned()).chain(numbered).find(is_free);
        let Some(project) = self.project(&name.unwrap_or_default()) else { return (None, below) };
        project.identities.push(identity);
        (Some(project.home()), below)
    }

    /// Lists the projects that are used, or that were read as projects in their own right.
    pub(crate) fn records(&self, used: HashSet<&ProjectRef>) -> Vec<Exported> {
        let is_wanted = |own: &&Project| own.created_at.is_some() || used.contains(&own.home());
        let record = |project: &Project| Exported::Project {
            project: project.home(),
            description: project.description.clone(),
            persistent: project.persistent,
            created_at: project.created_at.unwrap_or(self.now),
            identities: project.identities.clone(),
        };
        self.projects.iter().filter(is_wanted).map(record).collect()
    }
}
