//! The edges that the LLM has read from memories. Each lasts as long as some memory claims it, and
//! none ever takes the place of an edge that someone recorded or removed.

use lorekeep_types::requests::as_word;
use lorekeep_types::{Claim, MemoryId, Object, Origin, Suggested};

use super::edges::StoredEdge;
use super::entities::EntityFields;
use crate::error::Result;
use crate::insights::{ClaimKey, PreparedClaim, StoredClaim};
use crate::model::{EntityKey, ProjectSet, Record};
use crate::sql::{is_among, params};
use crate::transaction::{Reader, Writer};

const SUPPORT: &str = "FROM claims c CROSS JOIN memories m
    WHERE m.id = c.memory_id AND c.claim_key = ?1 AND c.origin = ?2 AND c.dismissed = 0 AND m.deleted_at IS NULL";
const MAX_SOURCES: usize = 5;

impl Reader<'_> {
    /// The latest memories that the edge was derived from. One that someone recorded has none.
    pub fn sources_of(&self, edge: &StoredEdge) -> Result<Vec<MemoryId>> {
        let Some(ClaimKey(key)) = &edge.claim else { return Ok(Vec::new()) };
        let latest = format!("ORDER BY m.id DESC LIMIT {MAX_SOURCES}");
        let sql = format!("SELECT m.public_id {SUPPORT} AND m.project_id = ?3 {latest}");
        self.sql.values(&sql, params![key, Origin::Llm, edge.project])
    }
}

impl Writer<'_> {
    /// Replaces what the LLM made of the memory before. A claim that only repeats a rule's is left out.
    pub fn set_llm_output(
        &self,
        record: &Record,
        suggested: &Suggested,
        claims: Vec<Claim>,
    ) -> Result<()> {
        self.put_suggestions(record.key, suggested)?;
        let is_by_llm = |old: &StoredClaim| old.claim.origin == Origin::Llm;
        let (old, others): (Vec<_>, Vec<_>) =
            self.claims_of(record.key)?.into_iter().partition(is_by_llm);
        let mut new: Vec<_> =
            claims.into_iter().map(|claim| PreparedClaim::new(self.codec, claim)).collect();
        new.retain(|new| {
            let same = others.iter().find(|other| other.key == new.key);
            same.is_none_or(|same| new.claim.link.is_some() && !same.is_dismissed)
        });
        self.remove_derived_edges(record)?;
        self.replace_claims(record.key, old, &new)?;
        self.add_derived_edges(record)
    }

    pub fn set_dismissed(&self, claim: &StoredClaim, is_dismissed: bool) -> Result<()> {
        self.each_memory(&[claim.memory], |record| {
            self.touch_project(record.project);
            self.remove_derived_edges(&record)?;
            let sql = "UPDATE claims SET dismissed = ?2 WHERE id = ?1";
            self.sql.execute(sql, params![claim.id, is_dismissed])?;
            self.add_derived_edges(&record)
        })
    }

    pub(crate) fn add_derived_edges(&self, record: &Record) -> Result<()> {
        for StoredClaim { key, claim, is_dismissed, .. } in self.claims_of(record.key)? {
            let Some([from_type, to_type]) = claim.link.filter(|_| !is_dismissed) else { continue };
            let from = self.find_or_derive(record, &claim.subject, from_type)?;
            let to = self.find_or_derive(record, &claim.object, to_type)?;
            let relation = as_word(&claim.predicate);
            let visible = ProjectSet::around(record.project);
            if from != to && self.edges_between((from, &relation, to), &visible)?.is_empty() {
                self.put_edge(&StoredEdge {
                    project: record.project,
                    from,
                    to,
                    relation,
                    properties: Object::new(),
                    created_at: record.memory.updated_at,
                    removed_at: None,
                    claim: Some(key),
                })?;
            }
        }
        Ok(())
    }

    /// Takes away the edges that no other memory claims, and the entities that were only their ends.
    pub(crate) fn remove_derived_edges(&self, record: &Record) -> Result<()> {
        let claims = self.claims_of(record.key)?;
        for stored in claims.iter().filter(|stored| stored.claim.link.is_some()) {
            // In a merge, the edges move after the memories.
            let projects = self.with_merge_partner(record.project)?;
            let [edges, memories] =
                ["project_id", "m.project_id"].map(|column| is_among(column, &projects));
            let sql = format!(
                "DELETE FROM edges WHERE claim_key = ?1 AND {edges} AND NOT EXISTS (SELECT 1 {SUPPORT} AND {memories} AND m.id <> ?3)"
            );
            self.sql.execute(&sql, params![&stored.key.0, Origin::Llm, record.key])?;
            self.drop_if_orphan(&stored.claim.subject)?;
            self.drop_if_orphan(&stored.claim.object)?;
        }
        Ok(())
    }

    fn find_or_derive(
        &self,
        record: &Record,
        name: &str,
        entity_type: String,
    ) -> Result<EntityKey> {
        let visible = ProjectSet::around(record.project);
        if let Some(known) = self.entities_named(name, &visible)?.first() {
            return Ok(known.key);
        }
        let fields = EntityFields { entity_type, ..EntityFields::named(name) };
        self.add_entity(record.project, &fields, false, record.memory.updated_at)
    }
}
