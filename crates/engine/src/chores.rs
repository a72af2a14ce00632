//! Scheduled work on the store as a whole. Of all the servers on a store, one does each.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use lorekeep_store::{Chore, Writer};
use lorekeep_types::Result;
use lorekeep_types::requests::Maintain;

use crate::background::Background;
use crate::maintenance::Maintenance;
use crate::{Engine, lease};

const POLL: Duration = Duration::from_secs(5);
/// So that one scrub serves a run of purges.
const SCRUB_DELAY: SignedDuration = SignedDuration::from_secs(60);
const MAINTENANCE_INTERVAL: SignedDuration = SignedDuration::from_hours(24);

impl Engine {
    /// A write that erases text, after which no file of the database should keep a copy.
    pub(crate) fn erase<T>(&self, work: impl FnOnce(&Writer<'_>) -> Result<T>) -> Result<T> {
        let outcome = self.store.write(|writer| {
            schedule_scrub(writer, self.clock.now())?;
            work(writer)
        })?;
        // On an embedded store it is quick, and the chore is only for when this fails.
        if !self.store.is_shared()
            && let Err(error) = self.store.scrub()
        {
            tracing::warn!(%error, "purged text stays in the database's log for now");
        }
        Ok(outcome)
    }
}

pub(crate) fn schedule_scrub(writer: &Writer<'_>, now: Timestamp) -> Result<()> {
    Ok(writer.schedule(Chore::Scrub, after(now, SCRUB_DELAY))?)
}

pub(crate) fn start(maintenance: &Arc<Maintenance>) -> Result<Background> {
    let first = after(maintenance.clock.now(), MAINTENANCE_INTERVAL);
    maintenance.store.write(|writer| writer.schedule_first(Chore::Maintain, first))?;
    let maintenance = Arc::clone(maintenance);
    Background::start("chores", POLL, move || {
        let is_switched_on = !maintenance.jobs.is_empty();
        Ok(do_if_due(&maintenance, Chore::Scrub)?
            | (is_switched_on && do_if_due(&maintenance, Chore::Maintain)?))
    })
}

/// False if it was not due.
fn do_if_due(maintenance: &Maintenance, chore: Chore) -> Result<bool> {
    let (store, clock) = (&maintenance.store, maintenance.clock.as_ref());
    let now = clock.now();
    if !store.read(|reader| reader.is_due(chore, now))? {
        return Ok(false);
    }
    let Some(claim) = store.write(|writer| writer.claim_chore(chore, now, lease::end(now)))? else {
        return Ok(false);
    };
    let work = || -> Result<_> {
        match chore {
            Chore::Scrub => store.scrub()?,
            Chore::Maintain => {
                let run = maintenance.run(&Maintain::default(), true)?;
                tracing::info!(run = run.id, tally = ?run.tally, "maintained the store");
                // One that a stop has cut short goes on at the next start.
                let was_cut_short = maintenance.is_stopping.load(Ordering::Relaxed);
                return Ok(Some(if was_cut_short {
                    now
                } else {
                    after(now, MAINTENANCE_INTERVAL)
                }));
            }
        }
        Ok(None)
    };
    let due_again_at =
        lease::holding(store, clock, |writer, end| writer.renew_chore(claim, end), work)?;
    store.write(|writer| writer.finish_chore(claim, due_again_at))?;
    Ok(true)
}

fn after(time: Timestamp, delay: SignedDuration) -> Timestamp {
    time.checked_add(delay).unwrap_or(Timestamp::MAX)
}
