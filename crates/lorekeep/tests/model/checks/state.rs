//! All that one viewer sees of a tenant's data, compared with the model.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::reads::all_pages;
use super::{difference, items, text};
use crate::client::{Call, Client};
use crate::operations::{PRIVATE, SHARED, Selection};
use crate::plain::{Model, Principal};

/// Each thing that is stored, under a name for it.
pub(crate) struct State {
    things: BTreeMap<String, Value>,
    has_history: bool,
    viewer: Principal,
}

impl State {
    /// The tenant's part of an export, with every version and link.
    pub(crate) fn exported(tenant: &str, viewer: &Principal, export: &Value) -> Self {
        let of_type = |name| items(export).iter().filter(move |record| record["type"] == name);
        let memories = Vec::from_iter(of_type("memory").chain(of_type("version")).map(|record| {
            let mut memory = record["memory"].clone();
            memory["audience"] =
                json!(if record["home"]["private_to"] == viewer.user { PRIVATE } else { SHARED });
            memory
        }));
        let projects = of_type("project").map(|record| &record["project"]);
        let mut things = own_things(tenant, memories.iter(), projects);
        let ids: BTreeSet<_> = things.values().map(|it| text(&it["id"]).to_owned()).collect();
        for link in of_type("supersession").filter(|link| ids.contains(text(&link["new"]))) {
            things.insert(link_name(text(&link["new"]), text(&link["old"])), json!(true));
        }
        Self { things, has_history: true, viewer: viewer.clone() }
    }

    /// Its projects and memories as they are now, in the trash too. This is quicker than an export.
    pub(crate) fn listed(tenant: &str, viewer: &Principal, client: &Client) -> Self {
        let all =
            Selection { project: Some("*".into()), state: Some("all"), ..Selection::default() };
        let (_, memories) = all_pages(&all, &|call| client.send(viewer, &call));
        let projects = client.expect(&Principal::owner(), &Call::get("/projects"));
        let projects = items(&projects["projects"]).iter().chain(items(&projects["trash"]));
        Self {
            things: own_things(tenant, memories.iter(), projects),
            has_history: false,
            viewer: viewer.clone(),
        }
    }

    /// Says where the model differs, if it does.
    pub(crate) fn compare(&self, model: &Model) -> Result<(), String> {
        let (ours, theirs) = (&modelled(model, &self.viewer, self.has_history), &self.things);
        let source = if self.has_history { "the export" } else { "the lists" };
        for name in ours.keys().chain(theirs.keys().filter(|name| !ours.contains_key(*name))) {
            let [ours, theirs] = [ours, theirs].map(|it| it.get(name).unwrap_or(&Value::Null));
            if let Some(difference) = difference(ours, theirs) {
                return Err(format!("in {source} of {}, {name}{difference}", self.viewer));
            }
        }
        Ok(())
    }
}

fn modelled(model: &Model, viewer: &Principal, has_history: bool) -> BTreeMap<String, Value> {
    let projects = model.projects.iter().enumerate();
    let kept = projects.filter(|(index, project)| project.is_live || model.trash.contains(index));
    let mut things = with_projects(kept.map(|(_, it)| (it.name.as_str(), !it.is_live)));
    for memory in model.memories.iter().filter(|it| viewer.sees(it.now())) {
        for version in memory.versions.iter().filter(|it| viewer.sees(it)) {
            let is_current = version.number == memory.now().number;
            if is_current || has_history {
                let mut shown = model.shown(viewer, memory, version);
                if is_current {
                    shown["is_trashed"] = json!(memory.trashed.is_some());
                }
                things.insert(version_name(&shown), shown);
            }
        }
        for old in &memory.now().supersedes {
            if has_history && model.find(viewer, old).is_ok() {
                things.insert(link_name(&memory.id, old), json!(true));
            }
        }
    }
    things
}

fn own_things<'a>(
    tenant: &str,
    memories: impl Iterator<Item = &'a Value>,
    projects: impl Iterator<Item = &'a Value>,
) -> BTreeMap<String, Value> {
    let projects =
        projects.map(|project| (text(&project["name"]), !project["deleted_at"].is_null()));
    let mut things = with_projects(projects.filter(|(name, _)| name.starts_with(tenant)));
    for memory in memories.filter(|memory| text(&memory["content"]).starts_with(tenant)) {
        let mut shown = memory.clone();
        shown["is_trashed"] = json!(!memory["deleted_at"].is_null());
        assert!(things.insert(version_name(memory), shown).is_none(), "{memory} comes twice");
    }
    things
}

/// Takes each project's name, and whether it is in the trash.
fn with_projects<'a>(projects: impl Iterator<Item = (&'a str, bool)>) -> BTreeMap<String, Value> {
    let mut projects: Vec<_> = projects.collect();
    projects.sort_unstable();
    [("the projects".into(), json!(projects))].into()
}

fn version_name(memory: &Value) -> String {
    format!("version {} of {}", memory["version"], text(&memory["id"]))
}

fn link_name(new: &str, old: &str) -> String {
    format!("the link from {new} to {old}")
}
