//! Replies about the audit log, backups, OAuth grants and imports.

use jiff::Timestamp;

use crate::arguments::Time;
use crate::choice::choice;
use crate::{MemoryId, Permission, Provenance};

replies! {
    /// One thing that was done. It holds ids and names of callers, never the text of a memory.
    pub struct AuditEntry {
        /// Its place in the chain, from 1.
        pub number: i64,
        #[schemars(with = "Time")]
        pub at: Timestamp,
        #[serde(flatten)]
        pub event: AuditEvent,
        /// Null if it concerned none, several, or one that has been erased.
        pub project: Option<String>,
    }

    #[derive(Default)]
    #[serde(default)]
    #[schemars(rename = "Deed")]
    pub struct AuditEvent {
        /// The id of a REST operation, or another action such as `sign_in`.
        pub action: String,
        #[serde(flatten)]
        pub by: Provenance,
        /// Where the call came from.
        pub address: Option<String>,
        /// The token, grant, policy, run or backup that it was done to.
        pub subject: Option<String>,
        /// The first of the memories that were written, trashed or erased.
        pub memories: Vec<MemoryId>,
        pub memory_count: u64,
    }

    pub struct AuditEntries {
        /// Newest first.
        pub entries: Vec<AuditEntry>,
        pub next_cursor: Option<String>,
    }

    pub struct AuditVerified {
        pub entries: u64,
        /// The hash of the last entry. Keep it elsewhere to notice a chain that was rewritten
        /// whole.
        pub head: String,
    }

    pub struct StoreChecked {
        /// How many records were read.
        pub records: u64,
    }

    pub struct Backup {
        pub name: String,
        /// Where the file is on the server.
        pub path: String,
        #[schemars(with = "Time")]
        pub made_at: Timestamp,
        pub bytes: u64,
    }

    pub struct BackupList {
        /// Newest first.
        pub backups: Vec<Backup>,
    }

    /// What the owner has allowed one OAuth client.
    pub struct Grant {
        pub id: i64,
        /// The name that the client gives itself.
        pub client: String,
        pub redirect_uri: String,
        /// Who allowed it.
        pub user: Option<String>,
        pub scopes: Vec<Permission>,
        /// Null means every project.
        pub projects: Option<Vec<String>>,
        #[schemars(with = "Time")]
        pub created_at: Timestamp,
        /// When it was last given a token.
        #[schemars(with = "Time")]
        pub refreshed_at: Timestamp,
    }

    pub struct Grants {
        /// Oldest first.
        pub grants: Vec<Grant>,
    }

    #[derive(Default)]
    pub struct Imported {
        pub memories_created: u64,
        /// How many memories got a new version, since their file has changed.
        #[serde(default)]
        pub memories_updated: u64,
        /// How many memories the store already had, by their id. They were left as they are.
        pub memories_existing: u64,
        /// How many of the existing memories are in the trash here, though not in what was sent.
        #[serde(default)]
        pub memories_in_trash: u64,
        /// How many of the existing memories `restore` brought back from the trash.
        #[serde(default)]
        pub memories_restored: u64,
        /// How many memories joined another that says the same. Their ids lead to that one.
        pub memories_repeated: u64,
        /// Projects, past versions, links, entities and the rest that were new.
        pub others_created: u64,
        pub credentials_masked: u64,
        /// A sentence for each new project whose name used to lead to another.
        #[serde(default)]
        pub warnings: Vec<String>,
        /// With `as_saves`, what became of each record, in order.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub outcomes: Vec<RecordOutcome>,
    }
}

choice! {
    /// What became of one imported record.
    RecordOutcome { Created = "created", Updated = "updated", Unchanged = "unchanged", Repeated = "repeated" }
}

impl std::ops::AddAssign for Imported {
    fn add_assign(&mut self, more: Self) {
        self.memories_created += more.memories_created;
        self.memories_updated += more.memories_updated;
        self.memories_existing += more.memories_existing;
        self.memories_in_trash += more.memories_in_trash;
        self.memories_restored += more.memories_restored;
        self.memories_repeated += more.memories_repeated;
        self.others_created += more.others_created;
        self.credentials_masked += more.credentials_masked;
        self.warnings.extend(more.warnings);
        self.outcomes.extend(more.outcomes);
    }
}
