//! What one sync did with the files of a folder.

use std::path::PathBuf;

use itertools::Itertools;
use lorekeep_server::one_line;
use lorekeep_types::quoted;
use lorekeep_types::requests::{MAX_WARNINGS, WARNING_BYTES};
use serde::Serialize;
use serde_json::{Value, json};

use super::registry::Link;
use crate::client::Client;

const SHOWN_PROBLEMS: usize = 20;

/// The counts are of files.
#[derive(Default, Serialize)]
pub(crate) struct Report {
    pub(crate) folder: PathBuf,
    pub(super) project: String,
    pub(super) added: usize,
    pub(super) changed: usize,
    pub(super) renamed: usize,
    pub(super) deleted: usize,
    pub(super) unchanged: usize,
    /// A mirror has written or removed these, since their memories changed.
    pub(super) written: usize,
    pub(super) removed: usize,
    /// These are older or missing in the commit that is checked out, and their memories stay as they are.
    pub(super) behind: usize,
    /// These were edited here and in the store, so both wordings were kept.
    pub(super) collisions: Vec<String>,
    /// These have lost their memories, but so many that they stay until the user says otherwise.
    pub(super) not_removed: usize,
    /// These are missing, but so many that their memories stay until the user says otherwise.
    pub(super) held_back: usize,
    /// Each says which file was left as it was, and why.
    pub(super) problems: Vec<String>,
    /// The reason why the sync did not finish.
    pub(crate) error: Option<String>,
}

impl Report {
    pub(crate) fn is_complete(&self) -> bool {
        self.error.is_none() && !self.needs_consent()
    }

    pub(crate) fn needs_consent(&self) -> bool {
        self.held_back + self.not_removed > 0
    }

    pub(crate) fn has_changes(&self) -> bool {
        self.added + self.changed + self.renamed + self.deleted + self.written + self.removed > 0
    }

    fn counts(&self) -> String {
        let counts = [
            (self.added, "added"),
            (self.changed, "changed"),
            (self.renamed, "renamed"),
            (self.deleted, "deleted"),
            (self.written, "written"),
            (self.removed, "removed"),
            (self.behind, "behind in this checkout"),
        ];
        let counts = counts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .chain([(self.unchanged, "unchanged")]);
        counts.map(|(count, what)| format!("{count} {what}")).join(", ")
    }

    pub(crate) fn summary(&self) -> String {
        format!("{}, in {}: {}.", self.folder.display(), quoted(&self.project), self.counts())
    }

    pub(crate) fn publish(&self, client: &mut Client, link: &Link) {
        let warnings = self.warnings().into_iter().take(MAX_WARNINGS);
        let warnings = warnings.map(|warning| one_line(&warning, WARNING_BYTES - 10)).collect_vec();
        link.publish(client, json!({"summary": self.counts(), "warnings": warnings}));
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        let stopped = self.error.iter().map(|error| format!("The sync stopped: {error}"));
        let held_back = (self.held_back > 0).then(|| {
            format!("{} files are missing, and their memories were kept. If you moved the folder, unlink it. If you deleted them, run `lorekeep sync --yes`.", self.held_back)
        });
        let not_removed = (self.not_removed > 0).then(|| format!("The memories of {} files are gone, and the files were kept. To remove them, run `lorekeep sync --yes`.", self.not_removed));
        let collisions = self.collisions.iter().map(|path| format!("Edited on both sides, so both were kept: {path}. `lorekeep conflict list` shows them."));
        let problems = self
            .problems
            .iter()
            .take(SHOWN_PROBLEMS)
            .map(|problem| format!("Left as it was: {problem}"));
        let more = self.problems.len().checked_sub(SHOWN_PROBLEMS).filter(|more| *more > 0);
        let more = more.map(|more| format!("`lorekeep sync --json` lists {more} more."));
        stopped
            .chain(held_back)
            .chain(not_removed)
            .chain(collisions)
            .chain(problems)
            .chain(more)
            .collect()
    }

    pub(crate) fn text(&self) -> String {
        [self.summary()].into_iter().chain(self.warnings()).join("\n  ")
    }
}

impl Link {
    /// Tells the server, whose web UI shows the state of each folder.
    pub(crate) fn publish(&self, client: &mut Client, mut state: Value) {
        state["folder"] = json!(self.folder);
        state["project"] = json!(self.project);
        state["mode"] = json!(self.mode);
        client.report("/linked-folders", &state);
    }
}
