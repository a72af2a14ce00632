//! Defines the service, and takes a client's report.

use lorekeep_types::requests::Report;
use lorekeep_types::{LogEntry, Permission, Reported, Result};

use crate::base::{Database, Masker, Principal};
use crate::domain::edit::Editor;
use crate::domain::session_log::SessionLogger;

pub struct ReportService<'a> {
    pub(crate) db: &'a Database,
    pub(crate) masker: Masker,
    pub(crate) editor: &'a Editor,
    pub(crate) logger: &'a SessionLogger,
}

impl ReportService<'_> {
    /// The checks of a token that may not write are dropped, since they would ask things of others.
    pub fn take(&self, who: &Principal, report: Report) -> Result<Reported> {
        who.require(Permission::Read)?;
        let Report { event, tokens, session, memories, checks } = report;
        if let Some(event) = event.filter(|event| !event.is_a_write()) {
            self.logger.record(
                who,
                LogEntry { at: self.db.now(), event, tokens, memories },
                session,
            );
        }
        if who.may(Permission::Write) && !checks.is_empty() {
            self.store_checks(who, checks)?;
        }
        Ok(Reported {})
    }
}
