//! Defines the service, and what its operations share.

use lorekeep_store::Reader;
use lorekeep_types::{Memory, Result, details};

use crate::base::{Database, Masker, Principal};
use crate::domain::edit::Editor;
use crate::domain::session_log::SessionLogger;
use crate::domain::similar::Comparer;
use crate::domain::tasks::TaskRunner;
use crate::domain::usage::UsageLog;
use crate::models::embedding::Embeddings;

pub struct MemoryService<'a> {
    pub(crate) db: &'a Database,
    pub(crate) masker: Masker,
    pub(crate) editor: &'a Editor,
    pub(crate) embeddings: &'a Embeddings,
    pub(crate) comparer: &'a Comparer,
    pub(crate) tasks: &'a TaskRunner,
    pub(crate) usage: &'a UsageLog,
    pub(crate) logger: &'a SessionLogger,
}

impl MemoryService<'_> {
    /// Prepares a memory for a reply: an agent's permission lapses, and hidden ids are dropped.
    pub(super) fn shown(
        &self,
        reader: &Reader<'_>,
        who: &Principal,
        mut memory: Memory,
    ) -> Result<Memory> {
        details::lapse(&mut memory.text.details, self.db.now());
        let hidden = who.hidden_among(reader, &memory.supersedes)?;
        memory.supersedes.retain(|id| !hidden.contains(id));
        Ok(memory)
    }
}
