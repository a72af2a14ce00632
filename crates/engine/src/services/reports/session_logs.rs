//! Reads the session logs.

use lorekeep_store::{Reader, StoredLog};
use lorekeep_types::requests::{Cursor, ListSessionLogs, ReadSessionLog};
use lorekeep_types::{Error, LogEntries, LogEntry, Permission, Result, SessionLog, SessionLogs};

use super::service::ReportService;
use crate::base::Principal;
use crate::domain::projects::Target;

impl ReportService<'_> {
    pub fn logs(&self, who: &Principal, request: ListSessionLogs) -> Result<SessionLogs> {
        who.require(Permission::Read)?;
        let ListSessionLogs { project, session, paging } = request;
        self.catch_up();
        self.db.read(|reader| {
            let projects = Target::existing(reader, who, project.as_deref())?.exactly(who);
            let mut stored = match session {
                None => reader.logs(&projects, None, paging)?,
                Some(id) => match reader.session(&id, &who.visible())? {
                    Some(session) => reader.logs(&who.visible(), Some(session.row), paging)?,
                    None => Vec::new(),
                },
            };
            let place =
                |last: &StoredLog| Cursor { order: last.last_at.as_microsecond(), row: last.id };
            let next_cursor = paging.cut(&mut stored, place);
            let logs = stored.into_iter().map(|log| present(reader, who, log));
            Ok(SessionLogs { logs: logs.collect::<Result<_>>()?, next_cursor })
        })
    }

    /// A page may be short, since it leaves out what the caller may not see.
    pub fn log(
        &self,
        who: &Principal,
        ReadSessionLog { log, paging }: ReadSessionLog,
    ) -> Result<LogEntries> {
        who.require(Permission::Read)?;
        self.catch_up();
        self.db.read(|reader| {
            let stored = reader.log(log, &who.visible())?.ok_or_else(|| {
                Error::not_found(format!(
                    "No session log has the id {log}. Only the latest are kept."
                ))
            })?;
            let mut page = reader.log_entries(log, paging)?;
            let next_cursor =
                paging.cut(&mut page, |(number, _)| Cursor { order: 0, row: *number });
            let entries = page.into_iter().map(|(_, entry)| visible_part(reader, who, entry));
            let entries = entries.filter_map(Result::transpose).collect::<Result<_>>()?;
            Ok(LogEntries { log: present(reader, who, stored)?, entries, next_cursor })
        })
    }

    /// The logs can still be read while the store takes no writes.
    fn catch_up(&self) {
        if let Err(error) = self.logger.flush() {
            tracing::warn!(%error, "the last entries of the session logs were not written");
        }
    }
}

/// Takes out the memories that are erased or hidden from the caller, with their tokens.
fn visible_part(
    reader: &Reader<'_>,
    who: &Principal,
    mut entry: LogEntry,
) -> Result<Option<LogEntry>> {
    let (all, mut hidden_tokens) = (std::mem::take(&mut entry.memories), 0_usize);
    let was_empty = all.is_empty();
    for memory in all {
        match reader.lifecycle_by_id(&memory.id)? {
            Some(own) if who.sees(own.project) => entry.memories.push(memory),
            _ => hidden_tokens += memory.tokens,
        }
    }
    entry.tokens = entry.tokens.saturating_sub(hidden_tokens);
    Ok((was_empty || !entry.memories.is_empty()).then_some(entry))
}

fn present(reader: &Reader<'_>, who: &Principal, log: StoredLog) -> Result<SessionLog> {
    let StoredLog { id, project, session, started_at, last_at, by } = log;
    let session = session.map_or(Ok(None), |id| reader.session(&id, &who.visible()))?;
    let (session, task) = session.map(|own| (own.id, own.fields.task)).unzip();
    let project = reader.project(project)?.map(|project| project.name);
    Ok(SessionLog { id, project, session, task: task.flatten(), by, started_at, last_at })
}
