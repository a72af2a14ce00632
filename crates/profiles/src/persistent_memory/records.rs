//! Memories, snippets and agents as Persistent Memory Server's records.

use std::collections::HashMap;

use jiff::Timestamp;
use lorekeep_types::{Error, GLOBAL, Kind, Memory, Result, SaveStatus, Scope, limits, path};
use serde_json::{Value, json};

use crate::call::{Call, items, kinds_but, text};
use crate::format::uuid;
use crate::graph::is_same;

/// Under this key, a memory's metadata lists its users, if it has others than its writer.
const USERS: &str = "users";
/// Each field is listed with our name for it in `details`.
const SNIPPET: [(&str, &str); 2] = [("type", "type"), ("language", "language")];
const AGENT: [(&str, &str); 5] = [
    ("systemPrompt", "system_prompt"),
    ("model", "model"),
    ("tools", "tools"),
    ("permission", "permission"),
    ("permissionExpiresAt", "permission_expires"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Memory,
    Snippet,
    Agent,
}

/// Each project's folder on some machine, by its name.
type Folders = HashMap<String, String>;

pub(super) fn time(time: Timestamp) -> String {
    format!("{time:.3}")
}

pub(super) fn without_nulls(mut record: Value) -> Value {
    if let Some(fields) = record.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    record
}

/// Compares each of these fields with the argument of its name, if that was given.
pub(super) fn has_as_asked(call: &Call<'_>, record: &Value, names: &[&str]) -> bool {
    names.iter().all(|name| call.word(name).is_none_or(|wanted| record[name] == wanted))
}

fn users(memory: &Memory) -> Vec<&str> {
    match memory.text.metadata.get(USERS) {
        Some(Value::Array(users)) if !users.is_empty() => users.iter().map(text).collect(),
        _ => vec![memory.created_by.user.as_deref().unwrap_or("legacy")],
    }
}

fn folders(call: &Call<'_>) -> Result<Folders> {
    let projects = call.engine.projects().list(&call.who)?.projects.into_iter();
    let folder =
        |identities: Vec<String>| identities.into_iter().find(|own| path::is_absolute(own));
    Ok(projects.filter_map(|project| Some((project.name, folder(project.identities)?))).collect())
}

/// The arguments that name the user and the device label what is written, as headers would.
fn labelled<'a>(call: &Call<'a>) -> Result<Call<'a>> {
    let mut labelled = call.given(call.given.clone());
    let may_name_user = call.who.proxy_user().is_none();
    let labels = labelled.who.labels_mut();
    for (name, label) in [("user", &mut labels.user), ("device", &mut labels.device)] {
        limits::check_size(name, call.text(name).len(), limits::NAME_BYTES, "Shorten it.")?;
        if name == "device" || may_name_user {
            *label = lorekeep_server::auth::as_label(call.text(name)).or(label.take());
        }
    }
    Ok(labelled)
}

/// Sets our fields for where a record applies, and keeps its paths as they were written.
fn place(record: &Value, fields: &mut Value) -> Result<()> {
    let scope = text(&record["scope"]);
    let [folder, file] = ["projectPath", "filePath"].map(|name| text(&record[name]).trim());
    if scope != GLOBAL && (folder.is_empty() || scope == "file" && file.is_empty()) {
        let needed = if scope == "file" { "projectPath and filePath" } else { "projectPath" };
        return Err(Error::invalid(format!(
            "The scope {scope} needs {needed}, or it would never be recalled."
        )));
    }
    fields["scope"] = scope.into();
    if scope != GLOBAL {
        let normal = path::normal(folder);
        let whole =
            if scope == "file" { path::joined(&normal, &path::normal(file)) } else { normal };
        fields["project"] = folder.into();
        fields["path"] = (scope == "file" || path::is_absolute(&whole)).then_some(whole).into();
    }
    for name in ["projectPath", "filePath"].into_iter().filter(|name| !record[name].is_null()) {
        fields["metadata"][name] = record[name].clone();
    }
    Ok(())
}

impl Sort {
    fn kinds(self) -> Vec<Kind> {
        match self {
            Self::Memory => kinds_but(&[Kind::Snippet, Kind::Agent]),
            Self::Snippet => vec![Kind::Snippet],
            Self::Agent => vec![Kind::Agent],
        }
    }

    /// Returns the product's names for the title, the content and the details.
    fn names(self) -> (&'static str, &'static str, &'static [(&'static str, &'static str)]) {
        match self {
            Self::Memory => ("title", "content", &[]),
            Self::Snippet => ("title", "content", &SNIPPET),
            Self::Agent => ("name", "description", &AGENT),
        }
    }

    fn shown(self, call: &Call<'_>, memory: &Memory, folders: &Folders) -> Value {
        let ((title, content, details), own, users) = (self.names(), &memory.text, users(memory));
        let kept = |name| own.metadata.get(name).and_then(Value::as_str);
        let mut record = json!({
            "id": uuid(memory), "user": call.word("user").filter(|user| users.contains(user)).or(users.first().copied()),
            "device": kept("device").or(memory.created_by.device.as_deref()).unwrap_or("unknown"),
            title: own.title.as_deref().unwrap_or_default(), content: own.content,
        });
        for (name, ours) in details {
            record[name] = own.details.get(*ours).cloned().unwrap_or_default();
        }
        if self == Self::Agent {
            record["permissionExpiresAt"] =
                text(&record["permissionExpiresAt"]).parse().ok().map(time).into();
            (record["tools"], record["systemPrompt"]) =
                (items(&record["tools"]).into(), text(&record["systemPrompt"]).into());
        }
        if self == Self::Memory {
            let root = memory.project.as_ref().map(|name| folders.get(name).unwrap_or(name));
            let file = own.path.as_deref().filter(|_| memory.scope == Scope::File);
            let below = own.path.as_deref().filter(|_| file.is_none());
            let folder =
                root.map(|root| below.map_or(root.clone(), |below| path::joined(root, below)));
            (record["scope"], record["projectPath"]) =
                (json!(memory.scope), kept("projectPath").or(folder.as_deref()).into());
            (record["filePath"], record["expiresAt"]) =
                (kept("filePath").or(file).into(), memory.expires.map(time).into());
        }
        record["tags"] = json!(own.tags);
        (record["createdAt"], record["updatedAt"]) =
            (time(memory.at).into(), time(memory.updated_at).into());
        without_nulls(record)
    }

    fn fields(self, call: &Call<'_>) -> Value {
        let (title, content, details) = self.names();
        let details =
            details.iter().filter_map(|(name, ours)| Some((*ours, call.given.get(name)?.clone())));
        let details = Some(Value::from_iter(details)).filter(|details| *details != json!({}));
        json!({"title": call[title], "content": call[content], "tags": call["tags"], "expires": call["expiresAt"], "details": details})
    }

    fn find(self, call: &Call<'_>) -> Result<Memory> {
        let found = call.live("id")?.filter(|memory| self.kinds().contains(&memory.kind));
        found.ok_or_else(|| Error::not_found(format!("{self:?} not found: {}", call.text("id"))))
    }

    pub(super) fn create(self, call: &Call<'_>, kind: Kind) -> Result<Value> {
        let (call, mut fields) = (&labelled(call)?, self.fields(call));
        fields["kind"] = json!(kind);
        if self == Self::Memory {
            place(&call.given, &mut fields)?;
        }
        let (mut memory, saved) = call.remember(fields)?;
        // Someone else has saved the same, or a proxy has named the writer otherwise.
        if let Some(user) = call.word("user").filter(|user| !users(&memory).contains(user)) {
            let others =
                if saved.status == SaveStatus::Exists { users(&memory) } else { Vec::new() };
            let mut metadata = json!(memory.text.metadata);
            metadata[USERS] = [others, vec![user]].concat().into();
            memory = call.revise(&memory, json!({"metadata": metadata}))?;
        }
        Ok(self.shown(call, &memory, &folders(call)?))
    }

    pub(super) fn read(self, call: &Call<'_>) -> Result<Value> {
        Ok(self.shown(call, &self.find(call)?, &folders(call)?))
    }

    pub(super) fn update(self, call: &Call<'_>) -> Result<Value> {
        let (call, old, mut fields) = (&labelled(call)?, self.find(call)?, self.fields(call));
        fields["metadata"] = json!(old.text.metadata);
        if call.given.get("expiresAt").is_some_and(Value::is_null) {
            fields["expires"] = "".into();
        }
        let mut record = self.shown(call, &old, &folders(call)?);
        let mut is_changed = |name: &str| {
            let is_changed = call.word(name).is_some_and(|given| record[name] != given);
            is_changed.then(|| record[name] = call[name].clone()).is_some()
        };
        if is_changed("user") {
            fields["metadata"][USERS] = json!([call["user"]]);
        }
        if is_changed("device") {
            fields["metadata"]["device"] = call["device"].clone();
        }
        if ["scope", "projectPath", "filePath"].map(is_changed).contains(&true) {
            place(&record, &mut fields)?;
        }
        Ok(self.shown(call, &call.revise(&old, fields)?, &folders(call)?))
    }

    pub(super) fn delete(self, call: &Call<'_>) -> Result<String> {
        call.forget(&self.find(call)?, None)?;
        Ok(format!("Deleted {}: {}", format!("{self:?}").to_lowercase(), call.text("id")))
    }

    /// Keeps the memories that pass the call's filters.
    fn filtered(self, call: &Call<'_>, memories: &[Memory]) -> Result<Vec<Value>> {
        let folders = folders(call)?;
        let passes = |record: &Value| {
            let is_there = |name: &str| {
                let own = || path::normal(text(&record[name]));
                call.word(name).is_none_or(|wanted| is_same(&path::normal(wanted), &own()))
            };
            has_as_asked(call, record, &["user", "device", "scope", "type"])
                && is_there("projectPath")
                && is_there("filePath")
        };
        let records = memories.iter().map(|memory| self.shown(call, memory, &folders));
        Ok(records.filter(passes).collect())
    }

    pub(super) fn list(self, call: &Call<'_>) -> Result<Vec<Value>> {
        let state = if call.flag("includeExpired", false) { "all" } else { "live" };
        let mut memories =
            call.all(json!({"kind": self.kinds(), "tags": call["tags"], "state": state}))?;
        memories.retain(|memory| memory.deleted_at.is_none());
        self.filtered(call, &memories)
    }

    pub(super) fn search(self, call: &Call<'_>) -> Result<Value> {
        if call.word("query").is_none() {
            return self.list(call).map(Value::from);
        }
        let found =
            call.search(json!({"kind": self.kinds(), "tags": call["tags"]}), limits::HITS)?;
        let memories = Vec::from_iter(found.into_iter().map(|found| found.memory));
        self.filtered(call, &memories).map(Value::from)
    }
}
