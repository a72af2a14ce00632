//! Export, and the check that all of a store can be read.

use lorekeep_types::export::Exported;
use lorekeep_types::{Error, Permission, Result, StoreChecked};

use crate::{Engine, Principal};

impl Engine {
    /// All that users have stored, as of one instant: no token, grant, audit entry or vector.
    pub fn export(
        &self,
        who: &Principal,
        emit: &mut dyn FnMut(Exported) -> Result<()>,
    ) -> Result<()> {
        who.require(Permission::Admin)?;
        // A full disk must not stand in the way of getting the memories out.
        if let Err(error) =
            self.maintenance.uses.flush().and_then(|()| self.note(who, "export", None))
        {
            tracing::warn!(%error, "an export is not in the audit log");
        }
        // An export holds no tasks, so no import could finish one.
        if let Err(error) = self.finish_tasks(|_| true) {
            tracing::warn!(%error, "an export has a large change that is only partly made");
        }
        self.store.read(|reader| reader.export(emit))
    }

    /// Reads all that an export would hold, and has the database check its own pages.
    pub fn check_store(&self, who: &Principal) -> Result<StoreChecked> {
        who.require(Permission::Admin)?;
        self.store.check_pages()?;
        let mut records = 0;
        self.store.read(|reader| {
            reader.export(&mut |_| {
                records += 1;
                Ok::<_, Error>(())
            })
        })?;
        Ok(StoreChecked { records })
    }
}
