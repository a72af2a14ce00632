//! Selections, bulk changes (docs/memories.md) and imports (docs/backups.md).

use std::collections::BTreeSet;

use serde_json::json;

use super::Scope::{Admin, Delete, Read, Write};
use super::memories::first_version;
use super::{Memory, Model, Outcome, Principal, Trashed};
use crate::operations::{BulkChange, Draft, Id, PAST, Selection};

impl Model {
    pub(crate) fn select(&self, who: &Principal, selection: &Selection) -> Outcome<Vec<&Memory>> {
        let home = selection.project.as_ref().map(|name| self.find_home(who, name)).transpose()?;
        for id in selection.ids.iter().flatten() {
            self.find(who, id)?;
        }
        let state = selection.state.unwrap_or(if selection.ids.is_some() { "all" } else { "live" });
        let is_selected = |memory: &&Memory| {
            let now = memory.now();
            let mut metadata = selection.metadata.iter().flatten();
            who.sees(now)
                && home.is_none_or(|home| home == now.home)
                && selection.ids.as_ref().is_none_or(|ids| ids.contains(&memory.id))
                && selection.kind.is_none_or(|kind| kind == now.kind)
                && selection.tags.is_none_or(|tag| now.tags.contains(&tag))
                && metadata.all(|(key, value)| now.metadata.get(key) == Some(value))
                && (state == "all" || state == memory.state())
        };
        Ok(self.memories.iter().filter(is_selected).collect())
    }

    pub(super) fn bulk(
        &mut self,
        who: &Principal,
        selection: &Selection,
        change: &BulkChange,
        dry_run: bool,
    ) -> Outcome {
        who.needs(match change {
            BulkChange::AddTag(_) | BulkChange::RemoveTag(_) => &[Read, Write],
            BulkChange::Delete => &[Read, Delete],
            BulkChange::Purge => &[Admin],
        })?;
        let ids =
            self.select(who, selection)?.into_iter().map(|memory| memory.id.clone()).collect();
        let changed = if dry_run {
            self.clone().change_all(&ids, change)
        } else {
            self.change_all(&ids, change)
        };
        Ok(json!({"matched": ids.len(), "changed": changed, "dry_run": dry_run}))
    }

    /// Returns how many it changed.
    fn change_all(&mut self, ids: &BTreeSet<Id>, change: &BulkChange) -> usize {
        if let BulkChange::Purge = change {
            return self.erase(|memory| ids.contains(&memory.id));
        }
        let mut changed = 0;
        for memory in
            self.memories.iter_mut().filter(|it| it.trashed.is_none() && ids.contains(&it.id))
        {
            changed += usize::from(match change {
                BulkChange::AddTag(tag) => {
                    !memory.now().tags.contains(tag) && memory.change(|it| it.tags.push(tag))
                }
                BulkChange::RemoveTag(tag) => memory.change(|it| it.tags.retain(|own| own != tag)),
                _ => memory.trashed.replace(Trashed::Alone).is_none(),
            });
        }
        changed
    }

    /// What the store has already, by id or by name, is left as it is.
    pub(super) fn import(
        &mut self,
        who: &Principal,
        project: &str,
        notes: &[(Id, String)],
    ) -> Outcome {
        who.needs(&[Admin])?;
        let home = self.home_to_write(who, project)?;
        self.register(home, project);
        let before = self.memories.len();
        for (id, content) in notes {
            if self.memory(id).is_none() {
                let (content, at) = (content.clone(), Some(PAST[0]));
                let draft = Draft { kind: "event", content, at, ..Draft::default() };
                let versions = vec![first_version(home, &draft)];
                self.memories.push(Memory { id: id.clone(), versions, ..Memory::default() });
            }
        }
        let created = self.memories.len() - before;
        Ok(json!({"memories_created": created, "memories_existing": notes.len() - created}))
    }
}
