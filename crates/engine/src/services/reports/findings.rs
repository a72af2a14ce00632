//! Keeps what checkouts have found wrong with the code of memories, for a person to go through.

use lorekeep_search::keys::MemoryKey;
use lorekeep_store::{FindingFields, Lock, Reader, StoredFinding};
use lorekeep_types::requests::{ById, ListFindings, ReportedCheck};
use lorekeep_types::{
    CodeCheck, CodeState, Error, Finding, Findings, MemoryId, Permission, Result,
};

use super::service::ReportService;
use crate::base::Principal;
use crate::domain::hits;
use crate::domain::view::View;

enum Update {
    Set(Box<StoredFinding>),
    Drop(MemoryKey),
}

impl ReportService<'_> {
    pub fn findings(&self, who: &Principal, request: ListFindings) -> Result<Findings> {
        View::read(self.db, who, request.project.as_deref(), |view| {
            let (findings, total) = open_findings(view, who, request.limit)?;
            Ok(Findings { findings: findings.into_iter().map(|(_, own)| own).collect(), total })
        })
    }

    /// Returns what the caller's checkouts last found wrong with the memory's code, if that is still open.
    pub fn check_of(&self, who: &Principal, id: &MemoryId) -> Result<Option<CodeCheck>> {
        who.require(Permission::Read)?;
        self.db.read(|reader| {
            let record = who.find(reader, id)?;
            let finding = reader.finding(record.key, who.reports_private_to())?;
            Ok(finding
                .filter(|own| own.asserted_at == record.asserted_at)
                .map(|own| own.fields.check))
        })
    }

    /// Takes back a `still_holds` from outside a working tree. The memory gets its date, tie and path again.
    pub fn reopen_finding(&self, who: &Principal, ById { id }: ById) -> Result<Finding> {
        who.require_read_and(Permission::Write)?;
        self.db.commit(who, "reopen_finding", |writer| {
            let mut record = who.find(writer, &id)?;
            who.require_to_change(&record)?;
            let finding = writer.finding(record.key, who.reports_private_to())?;
            let finding = finding.filter(|_| record.memory.deleted_at.is_none()).ok_or_else(|| {
                Error::conflict(format!(
                    "{id} has no finding to go back to, since it was deleted, reworded or checked again."
                ))
            })?;
            let edit = self.editor.begin(writer, who)?;
            if record.memory.text.path != finding.fields.path {
                let mut next = record.clone();
                next.memory.text.path.clone_from(&finding.fields.path);
                next.memory.scope = finding.fields.scope.unwrap_or(next.memory.scope);
                record = edit.add_version(&record, next)?;
            }
            writer.set_tie(&record, finding.fields.tie.clone())?;
            writer.reopen_finding(&finding)?;
            let projects = who.visible();
            present(View::new(writer, &projects, edit.now).shown_to(who), finding)
        })
    }

    /// Most reports say nothing new, and then need no write.
    pub(super) fn store_checks(&self, who: &Principal, checks: Vec<ReportedCheck>) -> Result<()> {
        let mut news = Vec::new();
        self.db.read(|reader| {
            checks.iter().try_for_each(|check| {
                news.extend(self.update_for(reader, who, check)?.map(|_| check));
                Ok::<_, Error>(())
            })
        })?;
        let user = who.reports_private_to();
        self.db.store.write_each_with(Lock::Rows, &news, |writer, check| {
            match self.update_for(writer, who, check)? {
                Some(Update::Set(finding)) => Ok(writer.set_finding(&finding, user)?),
                Some(Update::Drop(memory)) => Ok(writer.drop_finding(memory, user)?),
                None => Ok(()),
            }
        })
    }

    fn update_for(
        &self,
        reader: &Reader<'_>,
        who: &Principal,
        ReportedCheck { id, at, check }: &ReportedCheck,
    ) -> Result<Option<Update>> {
        let record = reader.memory(id)?;
        let Some(record) = record.filter(|own| who.sees(own.project) && own.asserted_at == *at)
        else {
            return Ok(None);
        };
        let known = reader.finding(record.key, who.reports_private_to())?;
        // One that has been settled stays, so that settling it can be undone.
        let open = known.filter(|known| known.asserted_at == *at);
        if !check.is_flagged() {
            let is_mended = check.state == CodeState::Current;
            return Ok(open.filter(|_| is_mended).map(|_| Update::Drop(record.key)));
        }
        if open.is_some_and(|open| open.fields.check == *check) {
            return Ok(None);
        }
        let checkout = who.labels.tie();
        let fields = FindingFields {
            check: check.clone(),
            found_at: self.db.now(),
            device: who.labels.device.clone(),
            branch: checkout.and_then(|own| own.branch.clone()),
            commit: checkout.and_then(|own| own.commit.clone()),
            tie: record.memory.tie,
            path: record.memory.text.path,
            scope: Some(record.memory.scope),
        };
        Ok(Some(Update::Set(Box::new(StoredFinding {
            memory: record.key,
            asserted_at: *at,
            fields,
        }))))
    }
}

/// Returns the caller's findings on the memories that agents are shown most, and how many there are in all.
pub(crate) fn open_findings(
    view: View<'_>,
    who: &Principal,
    limit: usize,
) -> Result<(Vec<(MemoryKey, Finding)>, u64)> {
    let (View { reader, projects, now, .. }, user) = (view, who.reports_private_to());
    let stored = reader.open_findings(projects, user, now, limit)?.into_iter();
    let findings =
        stored.map(|own| Ok((own.memory, present(view, own)?))).collect::<Result<_>>()?;
    Ok((findings, reader.count_open_findings(projects, user, now)?))
}

fn present(view: View<'_>, finding: StoredFinding) -> Result<Finding> {
    let memory = hits::openings(view, &view.reader.memories([finding.memory])?)?.pop();
    let memory = memory.ok_or_else(|| Error::internal("A finding has lost its memory."))?;
    let FindingFields { check, found_at, device, branch, commit, tie, .. } = finding.fields;
    Ok(Finding { memory, tie: tie.map(|tie| *tie), check, found_at, device, branch, commit })
}
