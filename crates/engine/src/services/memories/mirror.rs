//! The server's half of a mirror: lists what belongs in the folder, and takes in what its files say.

use lorekeep_store::{Filter, MAX_INLINE_BYTES};
use lorekeep_types::requests::{ListMirrored, MirrorNotes, MirroredNote};
use lorekeep_types::{Audience, Choice, Kind, Manifest, NotesMirrored, Permission, Result};

use super::service::MemoryService;
use crate::base::Principal;
use crate::domain::edit::MirrorEdit;
use crate::domain::projects::Target;

impl MemoryService<'_> {
    pub fn manifest(&self, who: &Principal, request: ListMirrored) -> Result<Manifest> {
        who.require(Permission::Read)?;
        let ListMirrored { scope, revision_only } = request;
        self.db.read(|reader| {
            let target = Target::to_write(reader, who, Some(&scope.project), None)?;
            let mut projects = target.exactly(who);
            if !scope.private {
                projects = projects.shared();
            }
            let revision = (!matches!(target, Target::New { .. }))
                .then(|| reader.revision(&projects))
                .transpose()?;
            let kinds =
                Kind::ALL.iter().copied().filter(|kind| scope.holds(*kind, Audience::Shared));
            let filter = Filter { projects, kinds: kinds.collect(), ..Filter::default() };
            let versions =
                if revision_only { Vec::new() } else { reader.candidates(&filter)?.versions()? };
            Ok(Manifest { revision, versions: versions.into_iter().collect() })
        })
    }

    /// Takes in all of the notes, or none. Sending one again changes nothing.
    pub fn mirror(
        &self,
        who: &Principal,
        MirrorNotes { scope, notes }: MirrorNotes,
    ) -> Result<NotesMirrored> {
        who.require_read_and(Permission::Write)?;
        let (notes, _) = self.masker.mask(notes);
        let (store, mut bytes) = (&self.db.store, 0);
        let prepare = |note: &MirroredNote| {
            let draft = note.memory.to_memory(note.id.clone(), self.db.now());
            bytes += draft.text.content.len();
            if bytes <= MAX_INLINE_BYTES {
                store.prepare(draft)
            } else {
                store.prepare_without_chunks(draft)
            }
        };
        let texts = Vec::from_iter(notes.iter().map(prepare));
        let results = self.db.commit(who, "mirror", |writer| {
            let edit = self.editor.begin(writer, who)?;
            let project = Target::to_write(writer, who, Some(&scope.project), None)?
                .register(writer, edit.now)?;
            let mirror = MirrorEdit { edit, scope: &scope, project };
            notes.iter().zip(&texts).map(|(note, text)| mirror.take_in(note, text)).collect()
        })?;
        self.embeddings.wake();
        Ok(NotesMirrored { results })
    }
}
