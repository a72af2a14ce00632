//! Export and import.

use lorekeep_store::Outcome;
use lorekeep_types::export::Exported;
use lorekeep_types::{Imported, Permission, Result};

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
        self.store.read(|reader| reader.export(emit))
    }

    /// All of them or none.
    pub fn import(&self, who: &Principal, records: Vec<Exported>) -> Result<Imported> {
        who.require(Permission::Admin)?;
        let (records, masked) = self.masked(records);
        let imported = self.write(who, "import", |writer| {
            let edit = self.edit(writer, who)?;
            let mut imported =
                Imported { credentials_masked: masked.0.len() as u64, ..Imported::default() };
            for record in records {
                match writer.import(record)? {
                    Outcome::NewMemory(record) => {
                        imported.memories_created += 1;
                        if record.memory.deleted_at.is_none() {
                            edit.embed_later(&record)?;
                        }
                    }
                    Outcome::KnownMemory => imported.memories_existing += 1,
                    Outcome::New => imported.others_created += 1,
                    Outcome::Skipped => {}
                }
            }
            Ok(imported)
        })?;
        self.embeddings.wake();
        Ok(imported)
    }
}
