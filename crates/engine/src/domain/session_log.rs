//! Adds to the session logs. It writes in batches, so that no read waits on a write, and a crash
//! loses at most a second of them.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use lorekeep_store::{ConversationKey, Lock, ProjectKey, Reader, Store, StoredLog, Writer};
use lorekeep_types::{LogEntry, LogEvent, LoggedMemory, MemoryId, Result};
use parking_lot::Mutex;

use crate::base::{Background, Principal};
use crate::domain::projects::callers_project;

const INTERVAL: Duration = Duration::from_secs(1);
/// While the store is unavailable, entries beyond this many are dropped.
const MAX_WAITING: usize = 2000;
const MAX_MEMORIES: usize = 200;
/// A caller that names no conversation has begun another after a pause as long as this.
const MAX_PAUSE: SignedDuration = SignedDuration::from_hours(1);

struct Waiting {
    who: Principal,
    entry: LogEntry,
    /// The call started the session with this id.
    session: Option<String>,
}

pub(crate) struct SessionLogger {
    store: Arc<Store>,
    waiting: Mutex<Vec<Waiting>>,
    /// This is held while a batch is written, so that whoever flushes next sees it stored.
    flushing: Mutex<()>,
}

impl SessionLogger {
    pub(crate) fn start(store: &Arc<Store>, background: &mut Background) -> Result<Arc<Self>> {
        let logger =
            Self { store: store.clone(), waiting: Mutex::default(), flushing: Mutex::default() };
        background.repeat("session logs", INTERVAL, logger, |own| own.flush().map(|()| false))
    }

    pub(crate) fn record(&self, who: &Principal, mut entry: LogEntry, session: Option<String>) {
        entry.memories.truncate(MAX_MEMORIES);
        let mut who = who.clone();
        // These can be large, and play no part here.
        (who.labels.seen, who.labels.checkout, who.call) = (None, None, None);
        let mut waiting = self.waiting.lock();
        if waiting.len() < MAX_WAITING {
            waiting.push(Waiting { who, entry, session });
        }
    }

    pub(crate) fn record_write<'a>(
        &self,
        who: &Principal,
        event: LogEvent,
        ids: impl IntoIterator<Item = &'a MemoryId>,
        at: Timestamp,
    ) {
        let memories =
            Vec::from_iter(ids.into_iter().map(|id| LoggedMemory { id: id.clone(), tokens: 0 }));
        if !who.labels.is_unlogged && !memories.is_empty() {
            self.record(who, LogEntry { at, event, tokens: 0, memories }, None);
        }
    }

    pub(crate) fn flush(&self) -> Result<()> {
        let _only_one = self.flushing.lock();
        let batch = std::mem::take(&mut *self.waiting.lock());
        self.store
            .write_each_with(Lock::SessionLogs, &batch, |writer, waiting| waiting.write(writer))
    }
}

impl Drop for SessionLogger {
    fn drop(&mut self) {
        if let Err(error) = self.flush() {
            tracing::warn!(%error, "the last entries of the session logs were not written");
        }
    }
}

impl Waiting {
    fn write(&self, writer: &Writer<'_>) -> Result<()> {
        let Self { who, entry, session } = self;
        let user = who.reports_private_to();
        if let Some(user) = user
            && writer.user(user)?.is_none()
        {
            return Ok(());
        }
        let session = session.as_ref().map_or(Ok(None), |id| writer.session(id, &who.visible()))?;
        let key = self.conversation(writer);
        let log = writer.latest_log(key)?.filter(|log| self.continues(log));
        // A conversation may begin before its project exists.
        let is_placed = |log: &&StoredLog| session.is_none() && !log.project.is_global();
        if let Some(log) = log.as_ref().filter(is_placed) {
            return Ok(writer.append_to_log(log.id, entry)?);
        }
        let project =
            session.as_ref().map_or_else(|| self.project(writer), |own| Ok(own.project))?;
        let project = writer.register_part(project, user)?;
        let id = match log {
            Some(log) => log.id,
            None => writer.start_log(key, project, &who.provenance(), entry.at)?,
        };
        writer.move_log(id, project, session.map(|session| session.row))?;
        Ok(writer.append_to_log(id, entry)?)
    }

    /// An agent's hooks and its bridge may give different names for the client.
    fn conversation(&self, reader: &Reader<'_>) -> ConversationKey {
        let labels = &self.who.labels;
        let connection = match &labels.conversation {
            Some(_) => [&labels.conversation, &None, &None, &None],
            None => [&None, &labels.client, &labels.session, &labels.project],
        };
        let caller =
            [Some(self.who.token_name.as_str()), self.who.user_name(), labels.device.as_deref()];
        reader.conversation_key(&[&caller[..], &connection.map(Option::as_deref)].concat())
    }

    fn continues(&self, log: &StoredLog) -> bool {
        match (&self.who.labels.conversation, &self.session) {
            (Some(_), None) => true,
            (Some(_), Some(_)) => log.session.is_none(),
            (None, Some(_)) => false,
            (None, None) => self.entry.at.duration_since(log.last_at) < MAX_PAUSE,
        }
    }

    /// A caller with no folder is taken to work on the project of what it was given first.
    fn project(&self, reader: &Reader<'_>) -> Result<ProjectKey> {
        let is_seen = |project: &ProjectKey| self.who.sees(*project);
        if let Some(own) = callers_project(reader, &self.who.labels)?.filter(is_seen) {
            return Ok(own);
        }
        let first = self.entry.memories.first().map_or(Ok(None), |own| reader.memory(&own.id))?;
        let of_token = || self.who.projects.as_ref()?.first().copied();
        let project = first.map(|record| record.project).filter(is_seen).or_else(of_token);
        let project = project.map_or(Ok(None), |key| reader.project(key))?;
        Ok(project.map_or(ProjectKey::GLOBAL, |project| project.key))
    }
}
