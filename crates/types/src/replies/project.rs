//! Replies about whole projects.

use jiff::Timestamp;

use crate::arguments::Time;

replies! {
    pub struct ProjectInfo {
        pub name: String,
        pub description: Option<String>,
        pub persistent: bool,
        /// The git remotes, folders and former names by which it is recognised.
        pub identities: Vec<String>,
        /// How many memories there are, outside the trash.
        pub memories: u64,
        #[schemars(with = "Time")]
        pub created_at: Timestamp,
        /// Set while it is in the trash.
        #[schemars(with = "Option<Time>")]
        pub deleted_at: Option<Timestamp>,
    }

    pub struct Projects {
        /// Sorted by name.
        pub projects: Vec<ProjectInfo>,
        pub trash: Vec<ProjectInfo>,
    }

    pub struct ProjectChange {
        /// After a merge, the project that remains.
        pub project: ProjectInfo,
        /// How many memories were moved, trashed, restored or erased.
        pub affected: u64,
        /// Things the caller should know, as sentences.
        pub notes: Vec<String>,
    }
}
