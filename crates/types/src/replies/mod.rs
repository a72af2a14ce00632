//! What operations return. REST sends these as JSON; MCP and the CLI render them as text.

/// Gives each struct what a reply needs: JSON both ways, and a schema.
macro_rules! replies {
    ($($item:item)+) => {
        $(#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)] $item)+
    };
}

mod code;
mod conflict;
mod graph;
mod insight;
mod linked_folder;
mod maintenance;
mod memory;
mod mirror;
mod project;
mod recall;
mod safety;
mod session;
mod session_log;
mod status;
mod token;

pub use code::{Code, CodeCheck, CodeEdit, CodeState, Finding, Findings, TiedNote, TiedNotes};
pub use conflict::{Conflict, Conflicts, Relation, Similar};
pub use graph::{Edge, EdgeChange, Entities, Entity, Explored, Node, Related};
pub use insight::{
    Belief, Beliefs, Evidence, Insights, Reflection, Reflections, Revision, Suggested,
};
pub use linked_folder::{LinkMode, LinkedFolder, LinkedFolders};
pub use maintenance::{
    Action, Admission, Change, Lifecycle, Policies, Policy, Run, Runs, Supersession, Supersessions,
    Tally, Undone,
};
pub use memory::{
    BatchSaved, Bulk, Forgotten, Inspected, Links, Memories, Revised, SaveStatus, Saved, Version,
    Versions,
};
pub use mirror::{Manifest, NoteMirrored, NotesMirrored};
pub use project::{ProjectChange, ProjectInfo, Projects};
pub use recall::{Hit, Recalled, SignalShare};
pub use safety::{
    AuditEntries, AuditEntry, AuditEvent, AuditVerified, Backup, BackupList, Grant, Grants,
    Imported, RecordOutcome, StoreChecked,
};
pub use session::{Briefing, Section, Session, Sessions};
pub use session_log::{
    LogEntries, LogEntry, LogEvent, LoggedMemory, Reported, SessionLog, SessionLogs,
};
pub use status::{Breakdown, Count, Health, LlmStatus, ModelStatus, Overview, Stats};
pub use token::{
    Defaults, ErasedUser, IssuedToken, RevokedToken, SignInLink, TokenInfo, Tokens, UserInfo, Users,
};
