//! What the two directions of one sync share.

use std::collections::HashMap;

use anyhow::Result;
use lorekeep_checkout::FolderHistory;
use lorekeep_types::{Manifest, MemoryId};

use super::files::Files;
use super::state::{KnownNote, Removal, State};
use crate::client::Client;
use crate::folder::write_json;
use crate::link::choices::Choices;
use crate::link::registry::Link;
use crate::link::report::Report;

pub(super) struct Syncer<'a> {
    pub(super) client: &'a mut Client,
    pub(super) link: &'a Link,
    pub(super) choices: Choices,
    pub(super) report: &'a mut Report,
    pub(super) history: FolderHistory,
    pub(super) files: Files,
    pub(super) manifest: Manifest,
    pub(super) state: State,
    pub(super) is_state_changed: bool,
    /// This many of the files that were found have been written anew.
    pub(super) rewritten: usize,
}

impl Syncer<'_> {
    pub(super) fn record(&mut self, id: &MemoryId, note: KnownNote) {
        self.is_state_changed = true;
        self.state.removed.remove(id);
        self.state.notes.insert(id.clone(), note);
    }

    /// The memory and its file are both gone.
    pub(super) fn record_removal(&mut self, id: &MemoryId, is_forgotten: bool) {
        self.is_state_changed = true;
        self.state.notes.remove(id);
        self.state.removed.extend(
            self.history.head().map(|commit| (id.clone(), Removal { commit, is_forgotten })),
        );
    }

    /// Moves each removal on to the commit that is checked out, if the file is gone there too.
    pub(super) fn advance_removals(&mut self) {
        let Some(head) = self.history.head() else { return };
        let mut follows = HashMap::new();
        for (id, Removal { commit, .. }) in &mut self.state.removed {
            if !self.files.by_id.contains_key(id)
                && *follows.entry(commit.clone()).or_insert_with(|| self.history.is_after(commit))
            {
                commit.clone_from(&head);
                self.is_state_changed = true;
            }
        }
    }

    pub(super) fn store(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.is_state_changed) {
            return Ok(());
        }
        write_json(&self.link.state_file(self.client.folder()), &self.state)
    }
}
