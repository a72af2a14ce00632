//! Replies to a client that mirrors a project to a folder.

use std::collections::BTreeMap;

use crate::MemoryId;

replies! {
    pub struct Manifest {
        /// It grows whenever the project changes. It is null if there is no such project.
        pub revision: Option<u64>,
        /// The current version of each memory that belongs in the mirror, by its id.
        pub versions: BTreeMap<MemoryId, u32>,
    }

    pub struct NotesMirrored {
        /// In the order of the notes.
        pub results: Vec<NoteMirrored>,
    }

    pub struct NoteMirrored {
        pub id: MemoryId,
        /// The version that the file stands for. If the memory has a later one, the file is to be rewritten.
        pub version: u32,
        /// True if the store has changed.
        pub changed: bool,
        /// If the text was also changed in the store, this new memory has that wording.
        pub copy: Option<MemoryId>,
    }
}
