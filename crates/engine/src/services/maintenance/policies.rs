//! Manages retention policies.

use jiff::Timestamp;
use lorekeep_store::{Reader, RetentionRule, ScheduledJob, StoredPolicy};
use lorekeep_types::requests::{NamedPolicy, NewPolicy, Upkeep};
use lorekeep_types::{EVERY_PROJECT, Error, GLOBAL, Permission, Policies, Policy, Result};

use super::service::MaintenanceService;
use crate::base::Principal;
use crate::domain::projects::{Target, key_of};

impl MaintenanceService {
    pub fn policies(&self, who: &Principal) -> Result<Policies> {
        who.require(Permission::Admin)?;
        self.db.read(|reader| {
            let policies = reader.policies()?.into_iter().map(|policy| present(reader, policy));
            Ok(Policies { policies: policies.collect::<Result<_>>()? })
        })
    }

    /// Returns when policies are next applied, unless that is switched off.
    pub fn next_retention(&self, who: &Principal) -> Result<Option<Timestamp>> {
        who.require(Permission::Admin)?;
        let due_at = self.db.read(|reader| reader.due_at(ScheduledJob::Maintain))?;
        Ok(due_at.filter(|_| self.jobs.contains(&Upkeep::Retention)))
    }

    pub fn create_policy(&self, who: &Principal, request: NewPolicy) -> Result<Policy> {
        who.require(Permission::Admin)?;
        let NewPolicy { project, kind, source, tier, days, action } = request;
        self.db.commit(who, "create_policy", |writer| {
            let project = match Target::existing(writer, who, Some(&project))? {
                Target::Unspecified => None,
                target => Some(key_of(target.register(writer, self.db.now())?.as_ref())),
            };
            let rule = RetentionRule { kind, source, tier, days, action };
            let mut known = writer.policies()?.into_iter();
            let same = known.find(|policy| (policy.project, &policy.rule) == (project, &rule));
            let policy = same.map_or_else(|| writer.add_policy(project, rule), Ok)?;
            writer.set_audit_subject(policy.id);
            present(writer, policy)
        })
    }

    pub fn delete_policy(&self, who: &Principal, request: NamedPolicy) -> Result<Policy> {
        who.require(Permission::Admin)?;
        let id = request.policy;
        self.db.commit(who, "delete_policy", |writer| {
            let policy = writer.policies()?.into_iter().find(|policy| policy.id == id);
            let policy = policy.ok_or_else(|| {
                Error::not_found(format!("No policy has the id {id}. List them to find it."))
            })?;
            writer.set_audit_subject(id);
            writer.remove_policy(id)?;
            present(writer, policy)
        })
    }
}

fn present(reader: &Reader<'_>, policy: StoredPolicy) -> Result<Policy> {
    let project = match policy.project {
        Some(key) => reader.project(key)?.map_or(GLOBAL.to_owned(), |project| project.name),
        None => EVERY_PROJECT.to_owned(),
    };
    let RetentionRule { kind, source, tier, days, action } = policy.rule;
    Ok(Policy { id: policy.id, project, kind, source, tier, days, action })
}
