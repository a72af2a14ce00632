//! Export and import.

use lorekeep_store::Outcome;
use lorekeep_types::export::{Exported, ExportedMemory};
use lorekeep_types::requests::Import;
use lorekeep_types::{Error, Imported, Permission, Result, StoreChecked};

use crate::memories::Edit;
use crate::{Engine, Principal, graph};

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

    /// All of them or none.
    pub fn import(
        &self,
        who: &Principal,
        Import { records, as_saves }: Import,
    ) -> Result<Imported> {
        who.require(Permission::Admin)?;
        let _ahead_of_jobs = self.embeddings.ahead_of_jobs();
        let (records, masked) = self.masked(records);
        let imported = self.write(who, "import", |writer| {
            let edit = self.edit(writer, who)?;
            let mut imported =
                Imported { credentials_masked: masked.0.len() as u64, ..Imported::default() };
            for record in records {
                if as_saves
                    && let Exported::Memory(exported) = &record
                    && join_repeat(&edit, exported)?
                {
                    imported.memories_repeated += 1;
                    continue;
                }
                match writer.import(record)? {
                    Outcome::NewMemory(record) => {
                        imported.memories_created += 1;
                        if as_saves {
                            graph::add_imported_subjects(&edit, &record)?;
                        }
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

/// False if it repeats none, or has more tags than that one can take.
fn join_repeat(edit: &Edit<'_>, repeat: &ExportedMemory) -> Result<bool> {
    let Some(known) = edit.writer.repeated_by(repeat)? else { return Ok(false) };
    let (mut next, mut text) = (known.clone(), repeat.memory.text.clone());
    text.metadata.retain(|name, _| !known.memory.text.metadata.contains_key(name));
    if next.memory.text.absorb(&text).is_err() {
        return Ok(false);
    }
    next.memory.pinned |= repeat.memory.pinned;
    edit.commit(&known, next, None)?;
    edit.writer.reassert(known.key, repeat.asserted_at)?;
    edit.writer.import(Exported::Alias { alias: repeat.memory.id.clone(), of: known.memory.id })?;
    Ok(true)
}
