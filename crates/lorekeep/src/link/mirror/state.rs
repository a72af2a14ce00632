//! What the last sync of a mirror knew of each memory and its file. It holds hashes, and none of the text.

use std::collections::BTreeMap;

use lorekeep_checkout::Sighting;
use lorekeep_types::MemoryId;
use serde::{Deserialize, Serialize};

use crate::link::renames::Signature;
use crate::link::scan::Stamp;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct State {
    /// If the project's revision falls below this, the store has been restored from a backup.
    pub(super) revision: Option<u64>,
    pub(super) notes: BTreeMap<MemoryId, KnownNote>,
    /// These follow a file of another linked folder, and so get none here. Each has its version.
    pub(super) skipped: BTreeMap<MemoryId, u32>,
    /// An older commit still has the files of these, which must not bring them back.
    pub(super) removed: BTreeMap<MemoryId, Removal>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Removal {
    /// This is the latest commit that was checked out while the file was gone.
    pub(super) commit: String,
    /// The memory was forgotten, rather than its file deleted.
    pub(super) is_forgotten: bool,
}

/// A file, and the version of its memory that it stood for.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct KnownNote {
    pub(super) file: SeenFile,
    pub(super) version: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SeenFile {
    /// It starts within the folder.
    pub(super) path: String,
    /// While the file has this stamp, it is not read again.
    pub(super) stamp: Option<Stamp>,
    pub(super) hash: u64,
    pub(super) sighting: Sighting,
    /// An older text has stood in its place since, so an edit may go on from either.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) was_behind: bool,
    /// A file with no id in it is followed through a rename by this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) signature: Option<Signature>,
}
