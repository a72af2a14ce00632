//! Fills in the user and the device when a connection names none.

use jiff::{SignedDuration, Timestamp};
use lorekeep_types::requests::SetDefaults;
use lorekeep_types::{Defaults, Permission, Result};
use parking_lot::Mutex;

use crate::base::{Database, Principal};

/// Every call needs the defaults, so they are cached, but another replica may change them.
const CACHE_LIFETIME: SignedDuration = SignedDuration::from_secs(5);

pub struct DefaultsService {
    db: Database,
    configured: Defaults,
    stored: Mutex<(Timestamp, Defaults)>,
}

impl DefaultsService {
    pub(crate) fn new(db: Database, configured: Defaults) -> Self {
        Self { db, configured, stored: Mutex::new((Timestamp::MIN, Defaults::default())) }
    }

    fn or_configured(&self, stored: Defaults) -> Defaults {
        Defaults {
            user: stored.user.or_else(|| self.configured.user.clone()),
            device: stored.device.or_else(|| self.configured.device.clone()),
        }
    }

    pub fn get(&self, who: &Principal) -> Result<Defaults> {
        who.require(Permission::Admin)?;
        Ok(self.or_configured(self.db.read(|reader| reader.defaults())?))
    }

    pub fn set(&self, who: &Principal, request: SetDefaults) -> Result<Defaults> {
        who.require(Permission::Admin)?;
        let stored = self.db.commit(who, "set_defaults", |writer| {
            let old = writer.defaults()?;
            let new = Defaults {
                user: request.user.unwrap_or(old.user),
                device: request.device.unwrap_or(old.device),
            };
            writer.set_defaults(&new)?;
            Ok(new)
        })?;
        *self.stored.lock() = (self.db.now(), stored.clone());
        Ok(self.or_configured(stored))
    }

    pub(super) fn apply(&self, mut who: Principal) -> Principal {
        let (now, (read_at, mut stored)) = (self.db.now(), self.stored.lock().clone());
        let is_stale = read_at == Timestamp::MIN
            || (self.db.store.is_shared() && now.duration_since(read_at) > CACHE_LIFETIME);
        // If the store cannot be read, the call itself will say so.
        if is_stale && let Ok(fresh) = self.db.read(|reader| reader.defaults()) {
            stored = fresh;
            *self.stored.lock() = (now, stored.clone());
        }
        let defaults = self.or_configured(stored);
        who.labels.user = who.labels.user.or(defaults.user);
        who.labels.device = who.labels.device.or(defaults.device);
        who
    }
}
