//! Keeps track of what each conversation on this machine has been shown, in the data folder.
//!
//! Only hooks know when a conversation begins and when it is compacted, so they keep the record. The
//! bridge of the same agent finds it and adds to it. If anything here fails, memories are sent again.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use lorekeep_engine::SecretHash;
use lorekeep_types::{Labels, MemoryId, Seen};
use serde::{Deserialize, Serialize};

use crate::folder::{DataFolder, create_private_folder, open_private, read_json, write_json};

const MAX_CONVERSATIONS: usize = 50;
/// An agent starts its bridge and runs its first hook within this time of each other.
const MAX_START_GAP: SignedDuration = SignedDuration::from_secs(60);

/// This is what a bridge can tell its own agent's conversation by.
#[derive(Serialize, Deserialize)]
struct Owner {
    client: String,
    project: Option<String>,
    /// Hooks and the bridge are both started by the agent's process.
    parent: Option<u32>,
    last_hook_at: Timestamp,
    /// This is the session label of the bridge that has found it.
    bridge: Option<String>,
}

/// The path is that of the file with its [`Owner`]. Another beside it lists what was shown.
pub(crate) struct Conversation(PathBuf);

impl Conversation {
    /// Records that a hook has run for the agent's conversation `id`.
    pub(crate) fn of_hook(folder: &DataFolder, labels: &Labels, id: &str) -> Result<Self> {
        let client = labels.client.clone().unwrap_or_default();
        let name = SecretHash::of(&format!("{client} {id}")).to_string();
        let own = Self(folder.conversations().join(name.replace(':', "-")).with_extension("json"));
        let (known, parent) = (own.owner(), parent());
        if known.is_none() {
            create_private_folder(&folder.conversations())?;
            for (old, _) in Self::all(folder).into_iter().skip(MAX_CONVERSATIONS) {
                old.clear()?;
                fs::remove_file(old.0)?;
            }
        }
        let bridge = known.and_then(|known| known.bridge);
        let (project, last_hook_at) = (labels.project.clone(), Timestamp::now());
        write_json(&own.0, &Owner { client, project, parent, last_hook_at, bridge })?;
        Ok(own)
    }

    /// Finds the latest conversation of the agent that started this bridge, if it has hooks.
    pub(crate) fn of_bridge(
        folder: &DataFolder,
        labels: &Labels,
        started_at: Timestamp,
    ) -> Result<Option<Self>> {
        let is_sibling = |owner: &Owner| owner.parent.is_some() && owner.parent == parent();
        let client = labels.client.as_deref().unwrap_or_default();
        let mut possible = Self::all(folder);
        possible.retain(|(_, owner)| {
            let is_free = owner.bridge.is_none()
                && started_at.duration_since(owner.last_hook_at) < MAX_START_GAP;
            // A shell may stand between the agent and its hook.
            (is_sibling(owner) || client.starts_with(&owner.client))
                && owner.project == labels.project
                && (is_free || owner.bridge == labels.session)
        });
        let best = possible.into_iter().min_by_key(|(_, owner)| !is_sibling(owner));
        let Some((found, owner)) = best else { return Ok(None) };
        if owner.bridge.is_none() {
            write_json(&found.0, &Owner { bridge: labels.session.clone(), ..owner })?;
        }
        Ok(Some(found))
    }

    /// Lists the latest first.
    fn all(folder: &DataFolder) -> Vec<(Self, Owner)> {
        let files = fs::read_dir(folder.conversations()).into_iter().flatten().flatten();
        let files = files
            .map(|file| file.path())
            .filter(|file| file.extension().is_some_and(|end| end == "json"));
        let mut all =
            Vec::from_iter(files.map(Self).filter_map(|one| one.owner().map(|owner| (one, owner))));
        all.sort_by_key(|(_, owner)| std::cmp::Reverse(owner.last_hook_at));
        all
    }

    fn owner(&self) -> Option<Owner> {
        read_json(&self.0).ok()?
    }

    fn list(&self) -> PathBuf {
        self.0.with_extension("seen")
    }

    /// A conversation that is resumed has a new bridge.
    pub(crate) fn release_bridge(&self) -> Result<()> {
        self.owner().map_or(Ok(()), |owner| write_json(&self.0, &Owner { bridge: None, ..owner }))
    }

    pub(crate) fn seen(&self) -> Seen {
        fs::read_to_string(self.list()).ok().and_then(|list| list.parse().ok()).unwrap_or_default()
    }

    /// Records the memories in a reply. Stored text is indented there, so it cannot pass for a heading.
    pub(crate) fn add_shown(&self, reply: &str) -> Result<()> {
        let id = |line: &str| -> Option<MemoryId> {
            line.trim_start_matches("Saved ").strip_prefix('[')?.split_once(']')?.0.parse().ok()
        };
        let shown = Seen(reply.lines().filter_map(id).map(|id| (id, Timestamp::now())).collect());
        Ok(open_private(&self.list())?.write_all(shown.to_string().as_bytes())?)
    }

    pub(crate) fn clear(&self) -> Result<()> {
        if self.list().exists() {
            fs::remove_file(self.list())?;
        }
        Ok(())
    }
}

fn parent() -> Option<u32> {
    #[cfg(unix)]
    return Some(std::os::unix::process::parent_id());
    #[cfg(not(unix))]
    None
}
