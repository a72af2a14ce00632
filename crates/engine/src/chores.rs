//! Scheduled work on the store as a whole. Of all the servers on a store, one does each.

use std::sync::Arc;
use std::time::Duration;

use jiff::SignedDuration;
use lorekeep_store::{Chore, Store, Writer};
use lorekeep_types::{Error, Result};

use crate::background::Background;
use crate::{Clock, Engine, lease};

const POLL: Duration = Duration::from_secs(5);
/// So that one scrub serves a run of purges.
const SCRUB_DELAY: SignedDuration = SignedDuration::from_secs(60);

impl Engine {
    /// A write that erases text, after which no file of the database should keep a copy.
    pub(crate) fn erase<T>(&self, work: impl FnOnce(&Writer<'_>) -> Result<T>) -> Result<T> {
        let outcome = self.store.write(|writer| {
            let now = self.clock.now();
            writer.schedule(Chore::Scrub, now.checked_add(SCRUB_DELAY).unwrap_or(now))?;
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

pub(crate) fn start(store: &Arc<Store>, clock: &Arc<dyn Clock>) -> Result<Background> {
    let (store, clock) = (Arc::clone(store), Arc::clone(clock));
    Background::start("chores", POLL, move || round(&store, clock.as_ref()))
}

/// False if nothing was due.
fn round(store: &Store, clock: &dyn Clock) -> Result<bool> {
    let now = clock.now();
    if !store.read(|reader| reader.is_due(Chore::Scrub, now))? {
        return Ok(false);
    }
    let Some(claim) =
        store.write(|writer| writer.claim_chore(Chore::Scrub, now, lease::end(now)))?
    else {
        return Ok(false);
    };
    lease::holding(store, clock, |writer, end| writer.renew_chore(claim, end), || store.scrub())?;
    tracing::info!("scrubbed what was purged");
    store.write(|writer| Ok::<_, Error>(writer.finish_chore(claim).map(|()| true)?))
}
