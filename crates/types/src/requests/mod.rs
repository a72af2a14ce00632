//! One struct for each operation's arguments. `arguments` says how they are read.
#![allow(rustdoc::broken_intra_doc_links, reason = "a field's doc comment is its help text")]

mod access;
mod bulk;
mod conflict;
mod fields;
mod filters;
mod graph;
mod insight;
mod maintenance;
mod memory;
mod mirror;
mod paging;
mod project;
mod recall;
mod report;
mod session;
mod store;

pub use crate::arguments::{Request, as_word};
pub use access::{EraseUser, ListEntries, NamedGrant, NamedToken, NewToken, SetDefaults};
pub use bulk::{BulkDelete, BulkTag, Export, List, Order, Selection, State, TagChange};
pub use conflict::{ConflictState, Keep, ListConflicts, ReopenConflict, ResolveConflict};
pub use fields::{Clearable, Fields};
pub use filters::{Facet, Filters};
pub use graph::{Direction, EditEntity, Explore, Link, ListEntities, NamedEntity, Relate};
pub use insight::{
    AskInsights, BeliefState, Correction, JudgeBelief, JudgeReflection, ListBeliefs,
    ListReflections, NamedBelief, Sort,
};
pub use maintenance::{
    Disposal, Maintain, NamedPolicy, NewPolicy, ReadRun, UndoRun, UndoSupersessions, Upkeep,
};
pub use memory::{Batch, ById, Forget, Inspect, ListTies, ListVersions, Purge, Remember, Revise};
pub use mirror::{ListMirrored, MirrorNotes, MirrorScope, MirroredNote};
pub use paging::{Cursor, Paging};
pub use project::{DeleteProject, EditProject, MergeProject, NamedProject, NewProject};
pub use recall::{Depth, Mode, Recall};
pub use report::{
    ListFindings, ListSessionLogs, MAX_WARNINGS, NamedFolder, ReadSessionLog, Report, ReportFolder,
    ReportedCheck, WARNING_BYTES,
};
pub use session::{EndSession, ListSessions, NamedSession, SessionState, StartSession};
pub use store::{NamedBackup, Status};
