//! The locks that writes take: first within this server, and then as advisory locks in the database.
//!
//! Every write holds the store's lock, and all but [`Lock::Store`] share it. Waiting within the server
//! first means that only one of its connections waits for each lock.

use std::time::Instant;

use parking_lot::{Condvar, Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};
use sha2::{Digest, Sha256};

use crate::error::{Result, StoreError};
use crate::model::Lock;
use crate::sql::{LOCK_TIMEOUT, Transaction};

/// The first half of our advisory locks' keys.
pub(super) const NAMESPACE: i32 = i32::from_be_bytes(*b"lore");
const MUTEXES: usize = 256;
/// A write that waits looks this often for a server that has frozen.
const CHECK_INTERVAL_MS: u32 = 300;
/// A server counts as frozen if its write has sent nothing for this long.
const MAX_SILENCE_MS: u32 = 600;

pub(super) struct Locks {
    store: RwLock<()>,
    others: [Mutex<()>; MUTEXES],
    /// This many more writes may take a connection. The rest of the pool is kept for reads.
    free_slots: Mutex<usize>,
    slot_freed: Condvar,
    /// The second half of the key of the store's lock.
    store_key: i32,
    /// This is the end of a query for other servers' writes that seem silent since `silent_since`.
    frozen_sql: String,
}

/// The locks that one write holds within this server.
pub(super) struct Held<'a> {
    pub(super) lock: Lock,
    locks: &'a Locks,
    _store: (Option<RwLockWriteGuard<'a, ()>>, Option<RwLockReadGuard<'a, ()>>),
    _own: Option<MutexGuard<'a, ()>>,
}

impl Locks {
    /// The names of all this store's connections start with `store_name`, and this server's go on with `server_name`.
    pub(super) fn new(
        store_key: i32,
        pool_size: usize,
        store_name: &str,
        server_name: &str,
    ) -> Self {
        let frozen_sql = format!(
            "FROM pg_stat_activity WHERE datname = current_database() AND usename = session_user
                AND starts_with(application_name, '{store_name}') AND NOT starts_with(application_name, '{store_name}{server_name}')
                AND wait_event_type = 'Client' AND state_change < silent_since
                AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted
                    AND classid = {NAMESPACE} AND objid = CAST({} AS oid))",
            store_key.cast_unsigned()
        );
        Self {
            store: RwLock::default(),
            others: [const { Mutex::new(()) }; MUTEXES],
            free_slots: Mutex::new(pool_size - pool_size / 4),
            slot_freed: Condvar::new(),
            store_key,
            frozen_sql,
        }
    }

    pub(super) fn hold(&self, lock: Lock, deadline: Instant) -> Result<Held<'_>> {
        let mutex = |number: i64| &self.others[number.rem_euclid(MUTEXES as i64) as usize];
        let own = number_of(lock)
            .map(|number| mutex(number).try_lock_until(deadline).ok_or(StoreError::Busy));
        let own = own.transpose()?;
        let store = match lock {
            Lock::Store => {
                (Some(self.store.try_write_until(deadline).ok_or(StoreError::Busy)?), None)
            }
            _ => (None, Some(self.store.try_read_until(deadline).ok_or(StoreError::Busy)?)),
        };
        let mut free = self.free_slots.lock();
        self.slot_freed.wait_while_until(&mut free, |free| *free == 0, deadline);
        *free = free.checked_sub(1).ok_or(StoreError::Busy)?;
        Ok(Held { lock, locks: self, _store: store, _own: own })
    }

    /// Every server must come to the same key, whichever version it is.
    fn key(&self, name: &str) -> i32 {
        let digest = Sha256::digest(format!("{} {name}", self.store_key));
        i32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
    }

    /// Waits in turns, between which it ends the writes of frozen servers. The turns grow, since each
    /// new one starts at the back of the queue.
    ///
    /// `pg_stat_activity` has `state_change` from a snapshot, but reads the wait event afterwards. A write that
    /// has just got its lock after a long wait may thus look frozen, so a second snapshot must agree.
    fn wait_sql(&self, function: &str, key: i32, timeout_ms: u128) -> String {
        format!(
            "DO $$ DECLARE usual text; waited int; turn int; silent_since timestamptz; suspects int[]; BEGIN
                IF pg_try_{function}({NAMESPACE}, CAST({key} AS int)) THEN RETURN; END IF;
                usual := current_setting('lock_timeout'); waited := 0;
                LOOP
                    turn := GREATEST({CHECK_INTERVAL_MS}, waited / 3);
                    BEGIN
                        PERFORM set_config('lock_timeout', CAST(turn AS text), true);
                        PERFORM pg_{function}({NAMESPACE}, CAST({key} AS int));
                        EXIT;
                    EXCEPTION WHEN lock_not_available THEN
                        waited := waited + turn;
                        IF waited >= {timeout_ms} THEN RAISE; END IF;
                        silent_since := clock_timestamp() - interval '{MAX_SILENCE_MS} ms';
                        PERFORM pg_stat_clear_snapshot();
                        suspects := ARRAY(SELECT pid {});
                        PERFORM pg_stat_clear_snapshot();
                        PERFORM pg_terminate_backend(pid) FROM pg_stat_activity
                            WHERE pid = ANY(suspects) AND state_change < silent_since;
                    END;
                END LOOP;
                PERFORM set_config('lock_timeout', usual, true);
            END $$",
            self.frozen_sql
        )
    }
}

impl Held<'_> {
    /// Takes the same locks in the database, until the transaction ends.
    pub(super) fn lock_in_database(&self, sql: &dyn Transaction, deadline: Instant) -> Result<()> {
        let (locks, timeout) =
            (self.locks, deadline.saturating_duration_since(Instant::now()).as_millis());
        // While it waits for its own lock, it must not keep back a write that needs the store's.
        if let Some(number) = number_of(self.lock) {
            sql.execute(
                &locks.wait_sql("advisory_xact_lock", locks.key(&number.to_string()), timeout),
                &[],
            )?;
        }
        let function = if self.lock == Lock::Store {
            "advisory_xact_lock"
        } else {
            "advisory_xact_lock_shared"
        };
        sql.execute(&locks.wait_sql(function, locks.store_key, timeout), &[])
    }

    pub(super) fn lock_audit(&self, sql: &dyn Transaction) -> Result<()> {
        if self.lock == Lock::Store {
            return Ok(());
        }
        let key = self.locks.key("audit");
        sql.execute(&self.locks.wait_sql("advisory_xact_lock", key, LOCK_TIMEOUT.as_millis()), &[])
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        *self.locks.free_slots.lock() += 1;
        self.locks.slot_freed.notify_one();
    }
}

/// Tells apart the locks that are held beside the store's.
fn number_of(lock: Lock) -> Option<i64> {
    match lock {
        Lock::Project(project) => Some(project.0),
        Lock::Jobs => Some(-1),
        Lock::SessionLogs => Some(-2),
        Lock::Store | Lock::Rows => None,
    }
}
