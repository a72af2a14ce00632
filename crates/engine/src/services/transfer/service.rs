//! Defines the service, and exports.

use lorekeep_types::export::Exported;
use lorekeep_types::{Permission, Result};

use crate::base::{Database, Masker, Principal};
use crate::domain::edit::Editor;
use crate::domain::tasks::TaskRunner;
use crate::domain::usage::UsageLog;
use crate::models::embedding::Embeddings;

pub struct TransferService<'a> {
    pub(crate) db: &'a Database,
    pub(crate) masker: Masker,
    pub(crate) editor: &'a Editor,
    pub(crate) embeddings: &'a Embeddings,
    pub(crate) tasks: &'a TaskRunner,
    pub(crate) usage: &'a UsageLog,
}

impl TransferService<'_> {
    /// Emits all that users have stored, as of one instant, but no token, grant, audit entry or vector.
    pub fn export(
        &self,
        who: &Principal,
        emit: &mut dyn FnMut(Exported) -> Result<()>,
    ) -> Result<()> {
        who.require(Permission::Admin)?;
        // A full disk must not stand in the way of getting the memories out.
        if let Err(error) = self.usage.flush().and_then(|()| self.db.audit(who, "export", None)) {
            tracing::warn!(%error, "an export is not in the audit log");
        }
        // An export holds no tasks, so no import could finish one.
        if let Err(error) = self.tasks.finish_matching(|_| true) {
            tracing::warn!(%error, "an export has a large change that is only partly made");
        }
        self.db.read(|reader| reader.export(emit))
    }
}
