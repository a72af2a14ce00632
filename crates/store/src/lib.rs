//! Keeps memories: the schema, every query, and the indexes that find candidates for a recall.
//!
//! A [`Store`] is one open database. [`Store::read`] lends a [`Reader`], which sees one snapshot.
//! [`Store::write`] takes a [`Lock`], lends a [`Writer`], and commits; **every write commits in
//! `transaction/commit.rs`**. A `Writer` is also a `Reader`. Others wait for that lock, so nothing slow may
//! happen under it. Text is analysed first, by [`Store::prepare`] and its like, and the `Writer`
//! only applies the result. Long work is split into [`Steps`].
//!
//! Each subject adds its queries to `Reader` and `Writer`, in SQL that SQLite and PostgreSQL share.
//! SQL compares only ids, times, enums and look-up keys, since free text may be encrypted.
//!
//! A module uses only those that are listed below it.
//!
//! | Module | Its job |
//! |---|---|
//! | `open` | Opens a store, and refuses one that is not fit to serve |
//! | `transfer` | Export, import, copies, backups, and rebuilding the indexes |
//! | `edits` | Saves, trashes, purges and moves memories, and keeps every subject below in step |
//! | `reports` | Session logs, findings about code, and the state of linked folders |
//! | `index` | Chunks, keyword entries, vectors, and the look-up of candidates |
//! | `graph` | Entities and edges |
//! | `insights` | Claims, reflections, and what the LLM has read |
//! | `memories` | Current and past versions, labels, lifecycle, conflicts and counts |
//! | `jobs` | The job queue, scheduled jobs, tasks, and the runs of maintenance |
//! | `projects` | Projects, their sessions and policies, and the defaults |
//! | `access` | Users, tokens, OAuth, browsers, the audit log, and replies kept for retries |
//! | `transaction` | `Store`, `Reader` and `Writer`; the commit; steps |
//! | `backend` | SQLite and PostgreSQL |
//! | `schema` | The migrations and the list of tables |
//! | `sql` | What a backend must supply; values and rows |
//! | `encryption` | The key, and the codec through which all free text passes |
//! | `model` | The plain values that several subjects share |
//! | `error` | Why the store could not do something |

mod access;
mod backend;
mod edits;
mod encryption;
mod error;
mod graph;
mod index;
mod insights;
mod jobs;
mod memories;
mod model;
mod open;
mod projects;
mod reports;
mod schema;
mod sql;
mod transaction;
mod transfer;

pub use access::{
    Binding, BrowserTokenKind, Credential, GrantTerms, IdempotencyKey, OAuthClient, OAuthTokenKind,
    StoredAuditEntry, StoredGrant, TokenHash, TokenRecord, User,
};
pub use backend::{Location, PostgresUrl};
pub use edits::{MAX_INLINE_BYTES, PreparedText};
pub use encryption::Key;
pub use error::{Result, StoreError};
pub use graph::{EntityFields, StoredEdge, StoredEntity};
pub use index::{Candidates, ChunkVectors, Filter, NewChunks, PreparedChunks, StoredChunk};
pub use insights::{ClaimKey, Claims, LlmUsage, ReflectionText, StoredClaim, StoredReflection};
pub use jobs::{Backlog, Job, JobKind, RunStep, ScheduledJob, ScheduledJobClaim};
pub use memories::{Label, Lifecycle, LifecycleTotals, ProjectCounts, StoredConflict};
pub use model::{
    EntityKey, Lock, ModelKey, ProjectKey, ProjectSet, Record, SelectedMemory, Task, TaskId,
    TaskOutcome, TaskState, UserKey, Work,
};
pub use projects::{
    CallerKeys, ChangedProject, Project, RetentionRule, SessionFields, StoredPolicy, StoredSession,
};
pub use reports::{
    ConversationKey, FindingFields, FolderFields, StoredFinding, StoredFolder, StoredLog,
};
pub use transaction::{Reader, Steps, Store, Writer};
pub use transfer::{
    BackupFile, BackupReason, Backups, CopyReport, CopyStage, ExportPart, ImportOutcome,
    PreparedRecord, Progress, files,
};
