//! Scheduled work on the store as a whole. Of all the servers on a store, one does each.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use lorekeep_store::{Chore, Occasion, Writer};
use lorekeep_types::Result;
use lorekeep_types::requests::Maintain;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::background::Background;
use crate::backups::Keeper;
use crate::maintenance::Maintenance;
use crate::{Engine, Principal, idempotency, lease};

const POLL: Duration = Duration::from_secs(5);
/// So that one scrub serves a run of purges.
const SCRUB_DELAY: SignedDuration = SignedDuration::from_secs(60);
const DAY: SignedDuration = SignedDuration::from_hours(24);
/// A full disk is not going to be any emptier in a few seconds.
const AFTER_A_FAILED_BACKUP: SignedDuration = SignedDuration::from_hours(1);

impl Engine {
    /// A write that erases text, after which no file of the database should keep a copy.
    pub(crate) fn erase<T: Serialize + DeserializeOwned>(
        &self,
        who: &Principal,
        action: &str,
        work: impl FnOnce(&Writer<'_>) -> Result<T>,
    ) -> Result<T> {
        let outcome = self.write(who, action, |writer| {
            schedule_scrub(writer, self.clock.now())?;
            work(writer)
        })?;
        self.scrub();
        Ok(outcome)
    }

    /// On an embedded store it is quick, and the chore is only for when this fails.
    pub(crate) fn scrub(&self) {
        if !self.store.is_shared()
            && let Err(error) =
                self.indexer.catch_up_on_removals().and_then(|()| self.store.scrub())
        {
            tracing::warn!(%error, "purged text stays in the database's log for now");
        }
    }
}

pub(crate) fn schedule_scrub(writer: &Writer<'_>, now: Timestamp) -> Result<()> {
    Ok(writer.schedule(Chore::Scrub, after(now, SCRUB_DELAY))?)
}

pub(crate) fn start(
    maintenance: &Arc<Maintenance>,
    keeper: Option<Arc<Keeper>>,
) -> Result<Background> {
    let first = after(maintenance.clock.now(), DAY);
    maintenance.store.write(|writer| {
        [Chore::BackUp, Chore::Maintain]
            .into_iter()
            .try_for_each(|chore| writer.schedule_first(chore, first))
    })?;
    let (maintenance, keeper) = (Arc::clone(maintenance), keeper.filter(|keeper| keeper.daily > 0));
    Background::start("chores", POLL, move || {
        let store = &maintenance.store;
        let mut did_any = idempotency::delete_some_old_replies(store, maintenance.clock.now())?;
        did_any |= do_if_due(&maintenance, Chore::Scrub, |now| {
            store.scrub()?;
            // The keyword entries of what was erased may still be on their way out.
            Ok(store.read(|reader| reader.has_stale_entries())?.then(|| after(now, SCRUB_DELAY)))
        })?;
        // Before maintenance, so that the backup has what that is about to change.
        if let Some(keeper) = &keeper {
            did_any |= do_if_due(&maintenance, Chore::BackUp, |now| {
                let made = keeper
                    .make(store, Occasion::Daily, now)
                    .inspect_err(|error| tracing::error!(%error, "the daily backup failed"));
                Ok(Some(after(now, if made.is_ok() { DAY } else { AFTER_A_FAILED_BACKUP })))
            })?;
        }
        if !maintenance.jobs.is_empty() {
            did_any |= do_if_due(&maintenance, Chore::Maintain, |now| {
                let run =
                    maintenance.run(&Principal::of_maintenance(), &Maintain::default(), true)?;
                tracing::info!(run = run.id, tally = ?run.tally, "maintained the store");
                // One that a stop has cut short goes on at the next start.
                let was_cut_short = maintenance.is_stopping.load(Ordering::Relaxed);
                Ok(Some(if was_cut_short { now } else { after(now, DAY) }))
            })?;
        }
        Ok(did_any)
    })
}

/// `work` is given the time, and returns when it is due again. False if it was not due.
fn do_if_due(
    maintenance: &Maintenance,
    chore: Chore,
    work: impl FnOnce(Timestamp) -> Result<Option<Timestamp>>,
) -> Result<bool> {
    let (store, clock) = (&maintenance.store, maintenance.clock.as_ref());
    let now = clock.now();
    if !store.read(|reader| reader.is_due(chore, now))? {
        return Ok(false);
    }
    let Some(claim) = store.write(|writer| writer.claim_chore(chore, now, lease::end(now)))? else {
        return Ok(false);
    };
    let due_again_at =
        lease::holding(store, clock, |writer, end| writer.renew_chore(claim, end), || work(now))?;
    store.write(|writer| writer.finish_chore(claim, due_again_at))?;
    Ok(true)
}

fn after(time: Timestamp, delay: SignedDuration) -> Timestamp {
    time.checked_add(delay).unwrap_or(Timestamp::MAX)
}
