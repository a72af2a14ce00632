//! Who is taken to be calling when a connection does not say.

use jiff::{SignedDuration, Timestamp};
use lorekeep_types::requests::SetDefaults;
use lorekeep_types::{Defaults, Permission, Result};
use parking_lot::Mutex;

use crate::{Engine, Principal};

/// Every call needs them, and another replica may have changed them.
const KEPT: SignedDuration = SignedDuration::from_secs(5);

pub(crate) struct DefaultNames {
    configured: Defaults,
    stored: Mutex<(Timestamp, Defaults)>,
}

impl DefaultNames {
    pub(crate) fn new(configured: Defaults) -> Self {
        Self { configured, stored: Mutex::new((Timestamp::MIN, Defaults::default())) }
    }

    fn under(&self, stored: Defaults) -> Defaults {
        Defaults {
            user: stored.user.or_else(|| self.configured.user.clone()),
            device: stored.device.or_else(|| self.configured.device.clone()),
        }
    }
}

impl Engine {
    pub fn defaults(&self, who: &Principal) -> Result<Defaults> {
        who.require(Permission::Admin)?;
        Ok(self.default_names.under(self.store.read(|reader| reader.defaults())?))
    }

    pub fn set_defaults(&self, who: &Principal, request: SetDefaults) -> Result<Defaults> {
        who.require(Permission::Admin)?;
        let stored = self.write(who, "set_defaults", |writer| {
            let old = writer.defaults()?;
            let new = Defaults {
                user: request.user.unwrap_or(old.user),
                device: request.device.unwrap_or(old.device),
            };
            writer.set_defaults(&new)?;
            Ok(new)
        })?;
        *self.default_names.stored.lock() = (self.clock.now(), stored.clone());
        Ok(self.default_names.under(stored))
    }

    pub(crate) fn with_defaults(&self, mut who: Principal) -> Principal {
        let (now, (read_at, mut stored)) =
            (self.clock.now(), self.default_names.stored.lock().clone());
        let is_stale = read_at == Timestamp::MIN
            || (self.store.is_shared() && now.duration_since(read_at) > KEPT);
        // If the store cannot be read, the call itself will say so.
        if is_stale && let Ok(fresh) = self.store.read(|reader| reader.defaults()) {
            stored = fresh;
            *self.default_names.stored.lock() = (now, stored.clone());
        }
        let defaults = self.default_names.under(stored);
        who.labels.user = who.labels.user.or(defaults.user);
        who.labels.device = who.labels.device.or(defaults.device);
        who
    }
}
