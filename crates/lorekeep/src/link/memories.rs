//! Saves and revises the memories of a linked folder. Each step can be repeated without harm.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_checkout::path_text;
use lorekeep_types::requests::Clearable;
use lorekeep_types::{BatchSaved, Choice, Object, limits};
use serde_json::{Value, json};

use super::calls::{checked, send};
use super::state::{KnownNote, hashes};
use crate::client::Client;

pub(super) struct Memories<'a> {
    pub(super) client: &'a mut Client,
    pub(super) project: &'a str,
    /// The paths in the notes start here, if the folder is in the project's repository.
    pub(super) root: Option<&'a Path>,
}

impl Memories<'_> {
    /// A note that gives no date gets the time that comes with it.
    pub(super) fn create(&mut self, notes: &[(&Object, Timestamp)]) -> Result<Vec<KnownNote>> {
        let mut created = Vec::new();
        for batch in notes.chunks(limits::BATCH) {
            let saves = batch.iter().map(|(fields, modified)| {
                let mut save = self.with_whole_path((*fields).clone());
                save.entry("at")
                    .or_insert(json!(Timestamp::from_second(modified.as_second()).ok()));
                save.insert("project".to_owned(), self.project.into());
                save
            });
            let body = json!({"memories": saves.collect_vec()});
            let saved: BatchSaved =
                checked(send(self.client, "POST", "/memories/batch", &body)?)?.parsed()?;
            let known = saved.results.into_iter().zip(batch);
            created.extend(
                known
                    .map(|(saved, (fields, _))| KnownNote { id: saved.id, fields: hashes(fields) }),
            );
        }
        Ok(created)
    }

    /// Also brings the memory out of the trash. Returns false if the store no longer has it.
    pub(super) fn revise(&mut self, known: &KnownNote, fields: &Object) -> Result<bool> {
        let now = hashes(fields);
        let is_changed = |name: &str| known.fields.get(name) != now.get(name);
        let mut changes = fields.clone();
        // A path without its scope would change the scope.
        let is_placed = is_changed("path") || is_changed("scope");
        changes.retain(|name, _| {
            is_changed(name) || is_placed && ["path", "scope"].contains(&name.as_str())
        });
        // Details are merged unless they are cleared first.
        let is_cleared =
            |name: &&String| is_changed(name) && (!now.contains_key(*name) || *name == "details");
        let clear = known
            .fields
            .keys()
            .filter(is_cleared)
            .filter_map(|name| Clearable::from_name(name))
            .collect_vec();
        let mut changes = self.with_whole_path(changes);
        changes.extend((!clear.is_empty()).then(|| ("clear".to_owned(), json!(clear))));

        let (route, has_changes, changes) =
            (format!("/memories/{}", known.id), !changes.is_empty(), changes.into());
        let mut reply =
            has_changes.then(|| send(self.client, "PATCH", &route, &changes)).transpose()?;
        if reply.as_ref().is_none_or(|reply| reply.status == 409) {
            let restored = send(self.client, "POST", &format!("{route}/undelete"), &json!({}))?;
            reply = Some(if has_changes && restored.status == 200 {
                send(self.client, "PATCH", &route, &changes)?
            } else {
                restored
            });
        }
        Ok(reply.filter(|reply| reply.status != 404).map(checked).transpose()?.is_some())
    }

    /// The server would read a relative path from the caller's folder.
    fn with_whole_path(&self, mut fields: Object) -> Object {
        if let Some((root, Value::String(path))) = self.root.zip(fields.get_mut("path")) {
            *path = path_text(&root.join(&*path));
        }
        fields
    }
}
