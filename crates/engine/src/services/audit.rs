//! Reads and verifies the audit log, which `Database::commit` writes.

use lorekeep_store::{ProjectKey, Reader};
use lorekeep_types::requests::{Cursor, ListEntries};
use lorekeep_types::{AuditEntries, AuditEntry, AuditVerified, Error, GLOBAL, Permission, Result};

use crate::base::{Database, Principal};
use crate::domain::projects::Target;

pub struct AuditService<'a> {
    pub(crate) db: &'a Database,
}

impl AuditService<'_> {
    pub fn list(&self, who: &Principal, request: ListEntries) -> Result<AuditEntries> {
        who.require(Permission::Admin)?;
        self.entries(who, &request, request.project.is_some())
    }

    /// Lists what was done in the projects that the token covers.
    pub fn activity(&self, who: &Principal, request: ListEntries) -> Result<AuditEntries> {
        who.require(Permission::Read)?;
        let mut page = self.entries(who, &request, true)?;
        page.entries.iter_mut().for_each(|entry| entry.event.address = None);
        Ok(page)
    }

    fn entries(
        &self,
        who: &Principal,
        request: &ListEntries,
        of_projects: bool,
    ) -> Result<AuditEntries> {
        self.db.read(|reader| {
            let projects = match request.project.as_deref() {
                None => who.visible(),
                named => Target::existing(reader, who, named)?.exactly(who),
            };
            let projects = of_projects.then_some(&projects);
            let mut stored = reader.audit_entries(projects, request.after, request.paging)?;
            let next_cursor =
                request.paging.cut(&mut stored, |last| Cursor { order: 0, row: last.number });
            let entries = stored.into_iter().map(|mut entry| {
                // An admin sees that a user did something, but not to which of their private memories.
                if entry.project.take_if(|key| key.user().is_some() && !who.sees(*key)).is_some() {
                    (entry.event.memories, entry.event.memory_count) = (Vec::new(), 0);
                }
                let project = entry.project.map(|key| name_of(reader, key)).transpose()?.flatten();
                Ok(AuditEntry { number: entry.number, at: entry.at, event: entry.event, project })
            });
            Ok(AuditEntries { entries: entries.collect::<Result<_>>()?, next_cursor })
        })
    }

    pub fn verify(&self, who: &Principal) -> Result<AuditVerified> {
        who.require(Permission::Admin)?;
        match self.db.read(|reader| reader.verify_audit())? {
            Ok((entries, head)) => Ok(AuditVerified { entries: entries as u64, head }),
            Err(number) => Err(Error::conflict(format!(
                "The audit log has been tampered with: entry {number} was changed or removed. Those before it are sound."
            ))),
        }
    }
}

fn name_of(reader: &Reader<'_>, project: ProjectKey) -> Result<Option<String>> {
    Ok(match project.shared() {
        ProjectKey::GLOBAL => Some(GLOBAL.to_owned()),
        key => reader.project(key)?.map(|project| project.name),
    })
}
