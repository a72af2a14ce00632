//! Where a write commits: one transaction holds the change, its audit entry, and the result that a
//! retry will get.
//!
//! A caller's change goes through [`Database::commit`]. Work that takes many transactions (tasks,
//! imports, maintenance) and the engine's own bookkeeping use `store` directly.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;
use lorekeep_store::{
    IdempotencyKey, Lock, ProjectKey, Reader, ScheduledJob, Store, StoreError, Writer,
};
use lorekeep_types::{ErrorCode, Permission, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::clock::{Clock, after};
use super::idempotency::{KeyedCall, WHOLE};
use super::indexer::Indexer;
use super::principal::Principal;

/// Scrubs wait this long, so that one serves a series of purges.
pub(crate) const SCRUB_DELAY: Duration = Duration::from_secs(60);

/// The store, with the clock and the indexer that every write needs. Clones share all three.
#[derive(Clone)]
pub(crate) struct Database {
    pub(crate) store: Arc<Store>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) indexer: Arc<Indexer>,
}

impl Database {
    pub(crate) fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub(crate) fn read<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce(&Reader<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.store.read(work)
    }

    /// Runs `work` in one transaction, and audits it as `action`. A retry gets the first result instead.
    pub(crate) fn commit<T: Serialize + DeserializeOwned>(
        &self,
        who: &Principal,
        action: &str,
        work: impl FnOnce(&Writer<'_>) -> Result<T>,
    ) -> Result<T> {
        let change = Change::next(who, action, self.now());
        let (outcome, unindexed) = self.store.write(|writer| change.make(writer, work))?;
        self.indexer.index(&unindexed);
        Ok(outcome)
    }

    /// Works like [`Self::commit`], beside the writes to other projects than the one that `locate` finds.
    /// If `work` turns out to reach further, it is run again.
    pub(crate) fn commit_in_project<T: Serialize + DeserializeOwned>(
        &self,
        who: &Principal,
        action: &str,
        locate: impl FnOnce(&Reader<'_>) -> Result<Option<ProjectKey>>,
        mut work: impl FnMut(&Writer<'_>) -> Result<T>,
    ) -> Result<T> {
        let lock = match self.store.lock_for(locate) {
            Err(error) if error.code == ErrorCode::Unavailable => return Err(error),
            // The transaction finds the same fault, unless it is a retry and has its result already.
            lock => lock.unwrap_or(Lock::Rows),
        };
        let change = Change::next(who, action, self.now());
        let (outcome, unindexed) =
            self.store.write_with(lock, |writer| change.make(writer, &mut work))?;
        self.indexer.index(&unindexed);
        Ok(outcome)
    }

    /// Audits an action that changes nothing in the store.
    pub(crate) fn audit(&self, who: &Principal, action: &str, subject: Option<&str>) -> Result<()> {
        self.commit(who, action, |writer| {
            subject.into_iter().for_each(|subject| writer.set_audit_subject(subject));
            Ok(())
        })
    }

    /// Returns what the call's next commit returned before, if this is a retry. A call asks for it
    /// first if its preparations could fail because its first try succeeded.
    pub(crate) fn replay<T: DeserializeOwned>(&self, who: &Principal) -> Result<Option<T>> {
        who.call.as_ref().map_or(Ok(None), |call| call.replay(&self.store))
    }

    /// Runs `work`, unless the caller's idempotency key already has a reply to this request.
    pub(crate) fn run_once<T: Serialize + DeserializeOwned>(
        &self,
        mut who: Principal,
        operation: &str,
        arguments: Value,
        work: impl FnOnce(Principal, Value) -> Result<T>,
    ) -> Result<T> {
        let may_write = who.may(Permission::Write) || who.may(Permission::Delete);
        let Some(key) = who.labels.idempotency_key.as_ref().filter(|_| may_write) else {
            return work(who, arguments);
        };
        // The pairing token is new after each restart, which is when the bridge retries.
        let caller = if who.is_paired { String::new() } else { hex::encode(who.identity.0) };
        let target = json!([operation, who.labels.project, who.labels.user]);
        let call = Arc::new(KeyedCall::new(IdempotencyKey::new(&caller, key), &target, &arguments));
        if let Some(reply) = self.read(|reader| call.stored_reply(reader))? {
            return Ok(reply);
        }
        who.call = Some(Arc::clone(&call));
        let (reply, now) = (work(who, arguments)?, self.now());
        if let Err(error) =
            self.store.write_with(Lock::Rows, |writer| call.store(writer, WHOLE, &reply, now))
        {
            tracing::warn!(%error, "could not store a reply; a retry will put it together again");
        }
        Ok(reply)
    }

    /// Drops the copies of erased text that an embedded database still holds, which is quick. The
    /// scheduled scrub covers a failure here, and a shared database.
    pub(crate) fn scrub(&self) {
        if !self.store.is_shared()
            && let Err(error) =
                self.indexer.catch_up_on_removals().and_then(|()| self.store.scrub())
        {
            tracing::warn!(%error, "purged text stays in the database's log for now");
        }
    }
}

/// One of a call's transactions.
struct Change<'a> {
    who: &'a Principal,
    action: &'a str,
    now: Timestamp,
    /// A call with an idempotency key stores the result under this number.
    part: Option<(&'a KeyedCall, u32)>,
}

impl<'a> Change<'a> {
    fn next(who: &'a Principal, action: &'a str, now: Timestamp) -> Self {
        Self { who, action, now, part: who.call.as_deref().map(|call| (call, call.next_part())) }
    }

    /// Returns the result, and the memories that are left to be indexed.
    fn make<T: Serialize + DeserializeOwned>(
        &self,
        writer: &Writer<'_>,
        work: impl FnOnce(&Writer<'_>) -> Result<T>,
    ) -> Result<(T, Vec<MemoryKey>)> {
        let mut has_run = false;
        let work = || work(writer).inspect(|_| has_run = true);
        let result = match self.part {
            Some((call, part)) => call.run_part(writer, part, self.now, work)?,
            None => work()?,
        };
        // A retry changes nothing, so it is not audited.
        if has_run {
            writer.append_audit(self.who.audit_event(self.action), self.now)?;
        }
        Ok((result, writer.take_unindexed()))
    }
}

/// Every transaction that erases text must call this.
pub(crate) fn schedule_scrub(writer: &Writer<'_>, now: Timestamp) -> Result<()> {
    Ok(writer.schedule(ScheduledJob::Scrub, after(now, SCRUB_DELAY))?)
}

/// Audits what the `lorekeep` command does to a store while no server has it open.
pub fn audit_local_command(store: &Store, action: &str, subject: Option<&str>) -> Result<()> {
    let now = Timestamp::now();
    Ok(store.write(|writer| {
        subject.into_iter().for_each(|subject| writer.set_audit_subject(subject));
        writer.append_audit(Principal::for_command().audit_event(action), now)
    })?)
}
