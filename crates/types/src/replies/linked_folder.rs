//! The state of linked folders, as their machines last reported it.

use jiff::Timestamp;

use crate::arguments::Time;
use crate::choice::choice;

choice! {
    LinkMode {
        /// The folder is only read.
        Follow = "follow",
        /// The project's shared memories are also written to it.
        Mirror = "mirror",
        /// So are the user's private ones.
        PrivateMirror = "private_mirror",
    }
}

replies! {
    pub struct LinkedFolders {
        /// The last to report comes first.
        pub folders: Vec<LinkedFolder>,
    }

    pub struct LinkedFolder {
        pub id: i64,
        pub folder: String,
        pub project: Option<String>,
        pub mode: LinkMode,
        pub user: Option<String>,
        pub device: Option<String>,
        /// What its last sync did with the files.
        pub summary: String,
        /// Why it is not up to date, as sentences.
        pub warnings: Vec<String>,
        #[schemars(with = "Time")]
        pub reported_at: Timestamp,
    }
}
