//! Reading and forgetting one memory by its id.

use lorekeep_types::requests::Forget;
use lorekeep_types::{Forgotten, Memory, MemoryId, Permission, Result};

use crate::{Engine, Principal};

impl Engine {
    /// Also returns one that is in the trash.
    pub fn memory(&self, who: &Principal, id: &MemoryId) -> Result<Memory> {
        who.require(Permission::Read)?;
        Ok(self.store.read(|reader| who.find(reader, id))?.memory)
    }

    /// Moves a memory to the trash. Doing so again changes nothing.
    pub fn forget(&self, who: &Principal, request: &Forget) -> Result<Forgotten> {
        who.require(Permission::Delete)?;
        self.store.write(|writer| {
            let (record, now) = (who.find(writer, &request.id)?, self.clock.now());
            let Memory { at, deleted_at, .. } = record.memory;
            if deleted_at.is_none() {
                writer.trash(&record, now, request.reason.as_deref())?;
            }
            Ok(Forgotten {
                id: record.memory.id,
                at,
                deleted_at: deleted_at.unwrap_or(now),
                already_deleted: deleted_at.is_some(),
            })
        })
    }
}
