//! Puts each change on record in the transaction that makes it, and reads that record.

use jiff::Timestamp;
use lorekeep_store::{ProjectKey, Reader, Store, Writer};
use lorekeep_types::requests::{Cursor, ListEntries};
use lorekeep_types::{
    AuditEntries, AuditEntry, AuditVerified, Deed, Error, GLOBAL, Permission, Result,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::projects::Target;
use crate::{Engine, Principal};

pub(crate) fn audited<T>(
    store: &Store,
    deed: Deed,
    now: Timestamp,
    work: impl FnOnce(&Writer<'_>) -> Result<T>,
) -> Result<T> {
    store.write(|writer| {
        let outcome = work(writer)?;
        writer.append_audit(deed, now)?;
        Ok(outcome)
    })
}

/// For what the `lorekeep` command does to a store while no server has it open.
pub fn note_local_deed(store: &Store, action: &str, subject: Option<&str>) -> Result<()> {
    audited(store, Principal::of_command().deed(action), Timestamp::now(), |writer| {
        subject.into_iter().for_each(|subject| writer.name_subject(subject));
        Ok(())
    })
}

impl Engine {
    /// Writes, and puts it on record as the caller's deed. A retry gets the first result instead.
    pub(crate) fn write<T: Serialize + DeserializeOwned>(
        &self,
        who: &Principal,
        action: &str,
        work: impl FnOnce(&Writer<'_>) -> Result<T>,
    ) -> Result<T> {
        let (now, mut unindexed) = (self.clock.now(), Vec::new());
        let outcome = self.store.write(|writer| {
            let work = || {
                let outcome = work(writer)?;
                unindexed = writer.take_unindexed();
                writer.append_audit(who.deed(action), now)?;
                Ok(outcome)
            };
            match &who.call {
                Some(call) => call.next_transaction(writer, now, work),
                None => work(),
            }
        })?;
        self.indexer.index(&unindexed);
        Ok(outcome)
    }

    /// For a call whose preparations could fail because its first try succeeded.
    pub(crate) fn replay<T: DeserializeOwned>(&self, who: &Principal) -> Result<Option<T>> {
        who.call.as_ref().map_or(Ok(None), |call| call.replay(&self.store))
    }

    /// For what changes nothing in the store, and yet must be on record.
    pub(crate) fn note(&self, who: &Principal, action: &str, subject: Option<&str>) -> Result<()> {
        self.write(who, action, |writer| {
            subject.into_iter().for_each(|subject| writer.name_subject(subject));
            Ok(())
        })
    }

    pub fn audit(&self, who: &Principal, request: &ListEntries) -> Result<AuditEntries> {
        who.require(Permission::Admin)?;
        self.entries(who, request, request.project.is_some())
    }

    /// What was done in the projects that the token covers.
    pub fn activity(&self, who: &Principal, request: &ListEntries) -> Result<AuditEntries> {
        who.require(Permission::Read)?;
        let mut page = self.entries(who, request, true)?;
        page.entries.iter_mut().for_each(|entry| entry.deed.address = None);
        Ok(page)
    }

    fn entries(
        &self,
        who: &Principal,
        request: &ListEntries,
        of_projects: bool,
    ) -> Result<AuditEntries> {
        self.store.read(|reader| {
            let projects = match request.project.as_deref() {
                None => who.projects.clone(),
                named => Target::existing(reader, who, named)?.exactly(who),
            };
            let mut stored = reader.audit_entries(
                of_projects.then_some(projects.as_deref()),
                request.after,
                request.paging,
            )?;
            let next_cursor =
                request.paging.cut(&mut stored, |last| Cursor { order: 0, row: last.number });
            let entries = stored.into_iter().map(|entry| {
                Ok(AuditEntry {
                    number: entry.number,
                    at: entry.at,
                    deed: entry.deed,
                    project: name_of(reader, entry.project)?,
                })
            });
            Ok(AuditEntries { entries: entries.collect::<Result<_>>()?, next_cursor })
        })
    }

    pub fn verify_audit(&self, who: &Principal) -> Result<AuditVerified> {
        who.require(Permission::Admin)?;
        match self.store.read(|reader| reader.verify_audit())? {
            Ok((entries, head)) => Ok(AuditVerified { entries: entries as u64, head }),
            Err(number) => Err(Error::conflict(format!(
                "The audit log has been tampered with: entry {number} was changed or removed. Those before it are sound."
            ))),
        }
    }
}

fn name_of(reader: &Reader<'_>, project: Option<ProjectKey>) -> Result<Option<String>> {
    Ok(match project {
        Some(ProjectKey::GLOBAL) => Some(GLOBAL.to_owned()),
        Some(key) => reader.project(key)?.map(|project| project.name),
        None => None,
    })
}
