//! Saves memories. A reply is sent only once the text is on disk.

use lorekeep_store::Reader;
use lorekeep_types::requests::{Batch, Remember};
use lorekeep_types::{LogEvent, Permission, Result, SaveStatus, Saved};

use super::service::MemoryService;
use crate::base::Principal;
use crate::domain::edit::{Prepared, common_project};

impl MemoryService<'_> {
    pub fn remember(&self, who: &Principal, request: Remember) -> Result<Saved> {
        who.require(Permission::Write)?;
        let (request, masked) = self.masker.mask(request);
        let announcement = self.embeddings.notice_language(&request.content);
        let prepared = Prepared::new(self.db, who, request, self.embeddings);
        let mut comparison = None;
        let locate =
            |reader: &Reader<'_>| common_project(reader, who, std::slice::from_ref(&prepared));
        let mut saved = self.db.commit_in_project(who, "remember", locate, |writer| {
            let mut edit = self.editor.begin(writer, who)?;
            edit.compares_now = true;
            let saved = edit.save(&prepared)?;
            comparison = edit.comparison.take();
            Ok(saved)
        })?;
        self.embeddings.wake();
        self.logger.record_write(who, LogEvent::Save, [&saved.id], self.db.now());
        saved.notes.extend(masked.note().into_iter().chain(announcement));
        if saved.status == SaveStatus::Created {
            saved.similar = self.comparer.report_similar(who, &saved.id, comparison);
        }
        Ok(saved)
    }

    /// Saves all of them, in order, or none.
    pub fn remember_all(&self, who: &Principal, batch: Batch) -> Result<Vec<Saved>> {
        who.require(Permission::Write)?;
        let mut bytes = 0;
        let announcement = batch
            .memories
            .iter()
            .find_map(|request| self.embeddings.notice_language(&request.content));
        let masked = batch.memories.into_iter().map(|request| self.masker.mask(request));
        let (batch, notes): (Vec<_>, Vec<_>) = masked
            .map(|(request, masked)| {
                (Prepared::in_batch(self.db, who, request, &mut bytes), masked.note())
            })
            .unzip();
        let locate = |reader: &Reader<'_>| common_project(reader, who, &batch);
        let mut saved: Vec<Saved> =
            self.db.commit_in_project(who, "remember_all", locate, |writer| {
                let edit = self.editor.begin(writer, who)?;
                let save = |(index, prepared)| {
                    edit.save(prepared).map_err(|error| error.in_batch_at(index))
                };
                batch.iter().enumerate().map(save).collect::<Result<_>>()
            })?;
        self.embeddings.wake();
        let ids = saved.iter().map(|saved| &saved.id);
        self.logger.record_write(who, LogEvent::Save, ids, self.db.now());
        saved.iter_mut().zip(notes).for_each(|(saved, note)| saved.notes.extend(note));
        if let Some(first) = saved.first_mut() {
            first.notes.extend(announcement);
        }
        Ok(saved)
    }
}
