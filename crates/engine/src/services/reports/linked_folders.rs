//! Keeps the state of linked folders. They are synced by their own machines, which report it.

use lorekeep_store::{FolderFields, Lock, Reader, StoredFolder};
use lorekeep_types::requests::{NamedFolder, ReportFolder};
use lorekeep_types::{
    Error, LinkMode, LinkedFolder, LinkedFolders, Permission, Provenance, Reported, Result, limits,
};

use super::service::ReportService;
use crate::base::{Principal, schedule_scrub};
use crate::domain::projects::{Target, key_of};

impl ReportService<'_> {
    pub fn folders(&self, who: &Principal) -> Result<LinkedFolders> {
        who.require(Permission::Read)?;
        self.db.read(|reader| {
            let stored = reader.linked_folders(&who.visible(), limits::HITS)?.into_iter();
            Ok(LinkedFolders {
                folders: stored.map(|own| present(reader, own)).collect::<Result<_>>()?,
            })
        })
    }

    /// This is bookkeeping, and is not audited. A mirror would take an entry for a change to its project.
    pub fn take_folder(&self, who: &Principal, request: ReportFolder) -> Result<Reported> {
        who.require(Permission::Write)?;
        let (ReportFolder { folder, project, mode, summary, warnings, unlinked }, _) =
            self.masker.mask(request);
        let Provenance { user, device, token, .. } = who.provenance();
        let fields = FolderFields { folder, mode, token, user, device, summary, warnings };
        self.db.store.write_with(Lock::Rows, |writer| {
            if unlinked {
                return Ok(writer.drop_linked_folder(&fields)?);
            }
            // A folder that has no files yet has made no project.
            let project = match Target::resolve(writer, who, Some(&project))? {
                Target::Known { project, .. } => Some(project),
                Target::Global => None,
                _ => return Ok(()),
            };
            let user =
                if mode == LinkMode::PrivateMirror { who.user() } else { who.reports_private_to() };
            let part = writer.register_part(key_of(project.as_ref()), user)?;
            Ok::<_, Error>(writer.set_linked_folder(part, &fields, self.db.now())?)
        })?;
        Ok(Reported {})
    }

    /// A folder that is still linked comes back with its next report.
    pub fn forget_folder(
        &self,
        who: &Principal,
        NamedFolder { folder }: NamedFolder,
    ) -> Result<LinkedFolder> {
        who.require_read_and(Permission::Write)?;
        self.db.commit(who, "forget_folder", |writer| {
            let stored = writer.linked_folder(folder, &who.visible())?.ok_or_else(|| {
                Error::not_found(format!(
                    "No linked folder has the id {folder}. List them to find it."
                ))
            })?;
            schedule_scrub(writer, self.db.now())?;
            writer.touch_project(stored.project);
            writer.drop_linked_folder(&stored.fields)?;
            present(writer, stored)
        })
    }
}

fn present(reader: &Reader<'_>, stored: StoredFolder) -> Result<LinkedFolder> {
    let StoredFolder { id, project, reported_at, fields } = stored;
    let FolderFields { folder, mode, user, device, summary, warnings, .. } = fields;
    let project = reader.project(project)?.map(|project| project.name);
    Ok(LinkedFolder { id, folder, project, mode, user, device, summary, warnings, reported_at })
}
