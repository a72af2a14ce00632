//! Export and import.

use lorekeep_store::{Outcome, Record};
use lorekeep_types::export::{Exported, ExportedMemory};
use lorekeep_types::requests::Import;
use lorekeep_types::{
    Error, Imported, Kind, Memory, Permission, Result, StoreChecked, Text, former,
};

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
    pub fn import(&self, who: &Principal, request: Import) -> Result<Imported> {
        who.require(Permission::Admin)?;
        let _ahead_of_jobs = self.embeddings.ahead_of_jobs();
        let (records, masked) = self.masked(request.records);
        let imported = self.write(who, "import", |writer| {
            let edit = self.edit(writer, who)?;
            let mut imported =
                Imported { credentials_masked: masked.0.len() as u64, ..Imported::default() };
            for record in records {
                edit.import(record, (request.as_saves, request.restore), &mut imported)?;
            }
            Ok(imported)
        })?;
        self.embeddings.wake();
        Ok(imported)
    }
}

impl Edit<'_> {
    fn import(
        &self,
        record: Exported,
        (as_saves, restore): (bool, bool),
        imported: &mut Imported,
    ) -> Result<()> {
        let mut is_live = false;
        if let Exported::Memory(exported) = &record {
            if as_saves && self.join_imported_repeat(exported)? {
                imported.memories_repeated += 1;
                return Ok(());
            }
            is_live = exported.memory.deleted_at.is_none();
        }
        match self.writer.import(record, self.now)? {
            Outcome::NewMemory(record) => {
                imported.memories_created += 1;
                if as_saves {
                    graph::add_imported_subjects(self, &record)?;
                }
                if is_live {
                    self.embed_later(&record)?;
                }
            }
            Outcome::KnownMemory(known) => {
                imported.memories_existing += 1;
                if is_live && known.memory.deleted_at.is_some() {
                    let project = self.writer.project(known.project)?;
                    if restore && project.is_none_or(|project| project.deleted_at.is_none()) {
                        self.commit(&known, (*known).clone(), None)?;
                        imported.memories_restored += 1;
                    } else {
                        imported.memories_in_trash += 1;
                    }
                }
            }
            Outcome::New => imported.others_created += 1,
            Outcome::Skipped => {}
        }
        Ok(())
    }

    /// False if it repeats none. What is trashed, has a history, or was said or happened stands by itself.
    fn join_imported_repeat(
        &self,
        ExportedMemory { home, memory, .. }: &ExportedMemory,
    ) -> Result<bool> {
        if memory.deleted_at.is_some()
            || memory.version > 1
            || !memory.supersedes.is_empty()
            || matches!(memory.kind, Kind::Message | Kind::Event)
            || self.writer.memory(&memory.id)?.is_some()
        {
            return Ok(false);
        }
        let merge = |known: &Memory| merged(known, memory);
        let project = self.writer.home(home)?;
        let known = self.writer.repeat_of(memory, project, |known| merge(known).is_some())?;
        let Some((next, known)) = known.and_then(|known| Some((merge(&known.memory)?, known)))
        else {
            return Ok(false);
        };
        self.commit(&known, Record { memory: next, ..known.clone() }, None)?;
        let alias = Exported::Alias { alias: memory.id.clone(), of: known.memory.id };
        self.writer.import(alias, self.now)?;
        Ok(true)
    }
}

/// Stricter than for a save: rows of a table that differ only in their date, or in which of their
/// columns are filled, are different rows.
fn merged(known: &Memory, repeat: &Memory) -> Option<Memory> {
    // Its id in the other program lives on as an alias.
    let columns = |memory: &Memory| {
        let mut metadata = memory.text.metadata.clone();
        metadata.remove(former::ID);
        metadata
    };
    let user = &repeat.created_by.user;
    let is_alike = (known.at, known.expires, known.importance, &known.text.details)
        == (repeat.at, repeat.expires, repeat.importance, &repeat.text.details)
        && columns(known) == columns(repeat)
        && (user.is_none() || *user == known.created_by.user);
    let repeat_text =
        is_alike.then(|| Text { metadata: columns(repeat), ..repeat.text.clone() })?;
    let text = known.text.merged_with(&repeat_text)?;
    Some(Memory { text, pinned: known.pinned || repeat.pinned, ..known.clone() })
}
