//! One type for each operation: its arguments, and how they are read from JSON.

mod bulk;
mod by_id;
mod conflict;
mod fields;
mod filters;
mod graph;
mod insight;
mod maintenance;
mod paging;
mod project;
mod recall;
mod remember;
mod revise;
mod safety;
mod session;
mod status;
mod token;

pub use bulk::{BulkDelete, BulkTag, List, Order, Selection, State, TagChange};
pub use by_id::{ById, Forget, Inspect, ListVersions, Purge};
pub use conflict::{ConflictState, Keep, ListConflicts, ResolveConflict};
pub use fields::Fields;
pub use filters::{Facet, Filters};
pub use graph::{Direction, EditEntity, Explore, Link, ListEntities, NamedEntity, Relate, as_word};
pub use insight::{
    AskInsights, BeliefState, JudgeBelief, JudgeReflection, ListBeliefs, ListReflections,
    NamedBelief, Sort, Verdict,
};
pub use maintenance::{
    Disposal, ListRuns, Maintain, NamedPolicy, NewPolicy, ReadRun, UndoRun, UndoSupersessions,
    Upkeep,
};
pub use paging::{Cursor, Paging};
pub use project::{DeleteProject, EditProject, MergeProject, NamedProject, NewProject};
pub use recall::{Depth, Mode, Recall};
pub use remember::{Batch, Remember};
pub use revise::{Clearable, Revise};
pub use safety::{Import, ListEntries, NamedBackup, NamedGrant};
pub use session::{EndSession, ListSessions, NamedSession, SessionState, StartSession};
pub use status::Status;
pub use token::{NamedToken, NewToken, SetDefaults};

use serde_json::Value;

use crate::args::Args;
use crate::param::Shape;
use crate::{Param, Result};

pub trait Request: Sized {
    fn params() -> Vec<Param>;

    fn parse(arguments: Value) -> Result<Self>;
}

/// For an operation that takes no arguments.
impl Request for () {
    fn params() -> Vec<Param> {
        Vec::new()
    }

    fn parse(arguments: Value) -> Result<Self> {
        Args::of::<Self>(arguments).map(drop)
    }
}

const PROJECT: Param = Param::text("project", "Default: the current project.");

const fn budget(help: &'static str) -> Param {
    Param::new("budget", Shape::Count(50, 1_000_000), help)
}
