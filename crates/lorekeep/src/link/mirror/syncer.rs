//! What the two directions of one sync share.

use anyhow::Result;
use lorekeep_checkout::FolderHistory;
use lorekeep_types::{Manifest, MemoryId};

use super::files::Files;
use super::state::{KnownNote, State};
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
    /// With `None`, the memory and its file are both gone.
    pub(super) fn record(&mut self, id: &MemoryId, note: Option<KnownNote>) {
        self.is_state_changed = true;
        match note {
            Some(note) => self.state.notes.insert(id.clone(), note),
            None => self.state.notes.remove(id),
        };
    }

    pub(super) fn store(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.is_state_changed) {
            return Ok(());
        }
        write_json(&self.link.state_file(self.client.folder()), &self.state)
    }
}
