//! Moving a memory to the trash, and erasing it.

use lorekeep_types::requests::Forget;
use lorekeep_types::{Bulk, Forgotten, Memory, MemoryId, Permission, Result};

use crate::{Engine, Principal};

impl Engine {
    /// Moves a memory to the trash. Doing so again changes nothing.
    pub fn forget(&self, who: &Principal, request: &Forget) -> Result<Forgotten> {
        who.require(Permission::Delete)?;
        let (request, masked) = self.masked(request.clone());
        self.write(who, "forget", |writer| {
            let (record, now) = (who.find(writer, &request.id)?, self.clock.now());
            let Memory { at, deleted_at, version, .. } = record.memory;
            if deleted_at.is_none() {
                writer.trash(&record, now, request.reason.as_deref())?;
            }
            Ok(Forgotten {
                id: record.memory.id,
                version,
                at,
                deleted_at: deleted_at.unwrap_or(now),
                already_deleted: deleted_at.is_some(),
                notes: Vec::from_iter(masked.note()),
            })
        })
    }

    /// Erases a memory and its versions for good, whether or not it is in the trash.
    pub fn purge(&self, who: &Principal, id: &MemoryId) -> Result<Bulk> {
        who.require(Permission::Admin)?;
        self.erase(who, "purge", |writer| Ok(writer.purge(&who.find(writer, id)?)?))?;
        Ok(Bulk { matched: 1, changed: 1, dry_run: false })
    }
}
