//! The projects and their linked folders, and for each project its briefing and its sessions.

use askama::Template;
use lorekeep_server::budget::{Fit, fitted};
use lorekeep_server::{Recipient, Render};
use lorekeep_types::requests::{NamedProject, StartSession};
use lorekeep_types::{
    Briefing, Error, GLOBAL, LinkMode, LinkedFolder, Permission, ProjectInfo, Projects, Result,
    Sessions, quoted,
};
use serde_json::json;

use crate::frame::Page;
use crate::page_request::PageRequest;
use crate::words;

const SESSIONS_A_PAGE: usize = 15;
const COMMANDS: [(&str, &str); 4] = [
    ("Follow its files", "lorekeep link docs"),
    ("Mirror the project to it", "lorekeep link memory --mirror"),
    ("Sync all now", "lorekeep sync"),
    ("End a link", "lorekeep unlink docs"),
];

#[derive(Template)]
#[template(path = "projects.html")]
struct List<'a> {
    v: &'a PageRequest<'a>,
    all: Projects,
}

impl List<'_> {
    /// Restoring goes by name, and takes the last to go to the trash.
    fn has_a_later_namesake(&self, project: &ProjectInfo) -> bool {
        self.all.trash.iter().any(|other| {
            other.deleted_at > project.deleted_at
                && other.name.to_lowercase() == project.name.to_lowercase()
        })
    }
}

pub(crate) fn list(v: &PageRequest<'_>) -> Result<Page> {
    Page::new("Projects", &List { v, all: v.engine.projects().list(v.who)? })
}

#[derive(Template)]
#[template(path = "folders.html")]
struct Folders<'a> {
    v: &'a PageRequest<'a>,
    folders: Vec<LinkedFolder>,
}

fn mode(folder: &LinkedFolder) -> &'static str {
    match folder.mode {
        LinkMode::Follow => "Followed",
        LinkMode::Mirror => "Mirror",
        LinkMode::PrivateMirror => "Private mirror",
    }
}

pub(crate) fn folders(v: &PageRequest<'_>) -> Result<Page> {
    Page::new("Linked folders", &Folders { v, folders: v.engine.reports().folders(v.who)?.folders })
}

#[derive(Template)]
#[template(path = "project.html")]
struct Shown<'a> {
    v: &'a PageRequest<'a>,
    name: &'a str,
    /// The global scope has none.
    info: Option<&'a ProjectInfo>,
    briefing: String,
    timeline: Sessions,
}

pub(crate) fn show(v: &PageRequest<'_>) -> Result<Page> {
    let info = match v.get("name") {
        "" => return Err(Error::invalid("The address names no project.")),
        GLOBAL => None,
        name => Some(v.engine.projects().get(v.who, NamedProject { project: name.to_owned() })?),
    };
    let name = info.as_ref().map_or(GLOBAL, |info| &info.name);
    let request: StartSession =
        v.request(&["task"], json!({"project": name, "budget": Briefing::DEFAULT_TOKENS}))?;
    let briefing = fitted(v.engine.sessions().briefing(v.who, request.clone())?, request.budget)
        .render(Recipient::Agent);
    let request = v.request(&["cursor"], json!({"project": name, "limit": SESSIONS_A_PAGE}))?;
    let timeline = v.engine.sessions().list(v.who, request)?;
    Page::new(name, &Shown { v, name, info: info.as_ref(), briefing, timeline })
}

#[derive(Template)]
#[template(path = "merge.html")]
struct Merge {
    from: ProjectInfo,
    into: ProjectInfo,
}

impl Merge {
    fn sides(&self) -> [(&str, &ProjectInfo); 2] {
        [("Ends", &self.from), ("Remains", &self.into)]
    }
}

pub(crate) fn merge(v: &PageRequest<'_>) -> Result<Page> {
    v.who.require(Permission::Admin)?;
    let named =
        |name| v.engine.projects().get(v.who, NamedProject { project: v.get(name).to_owned() });
    let (from, into) = (named("name")?, named("into")?);
    if from.name == into.name {
        return Err(Error::invalid(format!(
            "Both are now the project {}, so there is nothing to merge.",
            quoted(&into.name)
        )));
    }
    Page::new("Merge projects", &Merge { from, into })
}
