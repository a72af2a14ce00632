//! Keeps track of what each conversation on this machine has been shown and has done, in the data folder.
//!
//! Only hooks know when a conversation begins and when it is compacted, so they keep the record. The
//! bridge of the same agent finds it and adds to it. If anything here fails, memories are sent again.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use lorekeep_engine::SecretHash;
use lorekeep_platform::parent_process;
use lorekeep_server::budget::memories_in;
use lorekeep_types::{Labels, Seen};
use serde::{Deserialize, Serialize};

use crate::folder::{DataFolder, create_private_folder, open_private, read_json, write_json};

const ACTIVITIES: &str = "activities";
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

/// Something that an agent did, or was asked to. Each is recorded as one byte.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Activity {
    Edited = b'e',
    UsedATool = b't',
    Saved = b's',
    WasReminded = b'r',
}

/// Hooks run side by side, so its lists are only ever appended to.
pub(crate) struct Conversation {
    /// This holds its [`Owner`] and its lists.
    folder: PathBuf,
    /// A subagent has its own context, and so its own lists of what was shown.
    reader: String,
}

impl Conversation {
    /// Records that a hook has run for the agent's conversation `id`. A frequent one writes only if it must.
    pub(crate) fn of_hook(
        folder: &DataFolder,
        labels: &Labels,
        id: &str,
        is_frequent: bool,
    ) -> Result<Self> {
        let client = labels.client.clone().unwrap_or_default();
        let own = Self::at(
            folder.conversations().join(SecretHash::of(&format!("{client} {id}")).file_name()),
        );
        let (known, parent) = (own.owner(), parent_process());
        if known.is_none() {
            create_private_folder(&own.folder)?;
            for (old, _) in Self::all(folder).into_iter().skip(MAX_CONVERSATIONS) {
                fs::remove_dir_all(old.folder)?;
            }
        } else if is_frequent {
            return Ok(own);
        }
        let bridge = known.and_then(|known| known.bridge);
        let (project, last_hook_at) = (labels.project.clone(), Timestamp::now());
        own.set_owner(&Owner { client, project, parent, last_hook_at, bridge }).map(|()| own)
    }

    fn at(folder: PathBuf) -> Self {
        Self { folder, reader: "main".to_owned() }
    }

    pub(crate) fn of_subagent(self, id: &str) -> Self {
        Self { reader: SecretHash::of(id).file_name(), ..self }
    }

    /// Finds the latest conversation of the agent that started this bridge, if it has hooks.
    pub(crate) fn of_bridge(
        folder: &DataFolder,
        labels: &Labels,
        started_at: Timestamp,
    ) -> Result<Option<Self>> {
        let is_sibling = |owner: &Owner| owner.parent.is_some() && owner.parent == parent_process();
        let client = labels.client.as_deref().unwrap_or_default();
        let is_named = |hook: &str| {
            client.starts_with(hook) || hook == "vscode" && client.starts_with("Visual Studio Code")
        };
        let mut possible = Self::all(folder);
        possible.retain(|(_, owner)| {
            let is_free = owner.bridge.is_none()
                && started_at.duration_since(owner.last_hook_at) < MAX_START_GAP;
            // A shell may stand between the agent and its hook.
            (is_sibling(owner) || is_named(&owner.client))
                && owner.project == labels.project
                && (is_free || owner.bridge == labels.session)
        });
        let best = possible.into_iter().min_by_key(|(_, owner)| !is_sibling(owner));
        let Some((found, owner)) = best else { return Ok(None) };
        if owner.bridge.is_none() {
            found.set_owner(&Owner { bridge: labels.session.clone(), ..owner })?;
        }
        Ok(Some(found))
    }

    /// Lists the latest first.
    fn all(folder: &DataFolder) -> Vec<(Self, Owner)> {
        let folders = fs::read_dir(folder.conversations()).into_iter().flatten().flatten();
        let all = folders.map(|own| Self::at(own.path()));
        let mut all = Vec::from_iter(all.filter_map(|one| one.owner().map(|owner| (one, owner))));
        all.sort_by_key(|(_, owner)| std::cmp::Reverse(owner.last_hook_at));
        all
    }

    fn owner(&self) -> Option<Owner> {
        read_json(&self.folder.join("owner.json")).ok()?
    }

    fn set_owner(&self, owner: &Owner) -> Result<()> {
        write_json(&self.folder.join("owner.json"), owner)
    }

    fn read(&self, list: &str) -> String {
        fs::read_to_string(self.folder.join(list)).unwrap_or_default()
    }

    fn append(&self, list: &str, bytes: &[u8]) -> Result<()> {
        Ok(open_private(&self.folder.join(list))?.write_all(bytes)?)
    }

    /// These name the memories that were shown, and the files whose notes were.
    fn shown_lists(&self) -> [String; 2] {
        ["memories", "files"].map(|list| format!("{}.{list}", self.reader))
    }

    /// A conversation that is resumed has a new bridge.
    pub(crate) fn release_bridge(&self) -> Result<()> {
        self.owner().map_or(Ok(()), |owner| self.set_owner(&Owner { bridge: None, ..owner }))
    }

    pub(crate) fn seen(&self) -> Seen {
        self.read(&self.shown_lists()[0]).parse().unwrap_or_default()
    }

    /// Returns the name by which the server knows it, which is a hash.
    pub(crate) fn label(&self) -> String {
        self.folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Records the memories in a reply.
    pub(crate) fn add_shown(&self, reply: &str) -> Result<()> {
        let shown = memories_in(reply).into_iter().map(|memory| (memory.id, Timestamp::now()));
        let shown = Seen(shown.collect());
        self.append(&self.shown_lists()[0], shown.to_string().as_bytes())
    }

    pub(crate) fn has_notes_on(&self, file: &Path) -> bool {
        self.read(&self.shown_lists()[1])
            .contains(&SecretHash::of(&file.to_string_lossy()).file_name())
    }

    pub(crate) fn add_notes_on(&self, file: &Path) -> Result<()> {
        self.append(
            &self.shown_lists()[1],
            format!("{}\n", SecretHash::of(&file.to_string_lossy()).file_name()).as_bytes(),
        )
    }

    /// Forgets what was shown, but not what was done.
    pub(crate) fn clear(&self) -> Result<()> {
        let lists = self.shown_lists().map(|list| self.folder.join(list));
        Ok(lists.iter().filter(|list| list.exists()).try_for_each(fs::remove_file)?)
    }

    pub(crate) fn record(&self, activity: Activity) -> Result<()> {
        self.append(ACTIVITIES, &[activity as u8])
    }

    pub(crate) fn count(&self, activity: Activity) -> usize {
        self.read(ACTIVITIES).bytes().filter(|byte| *byte == activity as u8).count()
    }
}

/// Whether a call of this tool of ours keeps something for later.
pub(crate) fn is_a_save(tool: &str) -> bool {
    ["remember", "revise", "session_end"].contains(&tool)
}
