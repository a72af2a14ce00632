//! Runs one sync of a mirror.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;
use lorekeep_checkout::FolderHistory;

use super::files::{Files, Folder};
use super::remote::manifest;
use super::state::State;
use super::syncer::Syncer;
use crate::client::Client;
use crate::link::choices::Choices;
use crate::link::registry::Link;
use crate::link::report::Report;
use crate::link::scan::{Scan, scan};

const GIT_PAUSE: Duration = Duration::from_millis(100);
const MAX_GIT_PAUSES: usize = 30;

/// `root` is the top of the git working tree that the folder is in.
pub(in crate::link) fn run(
    client: &mut Client,
    link: &Link,
    root: Option<&Path>,
    mut choices: Choices,
    report: &mut Report,
) -> Result<()> {
    // The link names its project, whichever folder the caller is in.
    client.enter(None)?;
    let (state, listed): (State, _) = (link.state(client.folder())?, manifest(client, link)?);
    ensure!(
        listed.revision.is_some() || state.notes.is_empty() || choices.sends_all,
        "its project has been deleted, so the files stay as they are. Restore the project, unlink the folder, or link it again to bring the files in"
    );
    choices.sends_all |= listed.revision < state.revision;
    let (history, files) = read(link, root, &client.folder().histories(), &state, choices)?;
    let mut syncer = Syncer {
        client,
        link,
        choices,
        report,
        history,
        files,
        manifest: listed,
        state,
        is_state_changed: false,
        rewritten: 0,
    };
    let outcome = syncer.both_ways();
    outcome.and(syncer.store())
}

impl Syncer<'_> {
    fn both_ways(&mut self) -> Result<()> {
        self.report.problems = std::mem::take(&mut self.files.problems);
        self.advance_removals();
        if self.inbound()? {
            self.manifest = manifest(self.client, self.link)?;
        }
        self.is_state_changed |= self.state.revision != self.manifest.revision;
        self.state.revision = self.manifest.revision;
        // A folder that has lost so many files may be a mount point with nothing mounted.
        if self.report.held_back == 0 && self.files.is_whole {
            self.outbound()?;
        }
        let Report { added, changed, renamed, .. } = *self.report;
        let untouched =
            self.state.notes.keys().filter(|id| self.files.by_id.contains_key(id)).count();
        self.report.unchanged =
            untouched.saturating_sub(added + changed + renamed + self.rewritten);
        Ok(())
    }
}

fn read(
    link: &Link,
    root: Option<&Path>,
    cache: &Path,
    state: &State,
    choices: Choices,
) -> Result<(FolderHistory, Files)> {
    for _ in 0..MAX_GIT_PAUSES {
        let (started_at, history) =
            (Timestamp::now(), FolderHistory::open(root, &link.folder, cache)?);
        if !history.is_changing() {
            // Git removes a folder with its last file.
            let is_removed = root.is_some() && link.folder.symlink_metadata().is_err();
            let found = if is_removed { Scan::default() } else { scan(link)? };
            let files = Folder { link, history: &history, started_at }.files(
                found,
                state,
                choices.sends_all,
            );
            if !history.is_changing() {
                return Ok((history, files));
            }
        }
        std::thread::sleep(GIT_PAUSE);
    }
    bail!("git is at work in its repository, or has left an index.lock there. Try again")
}
