//! The edges that the LLM has read from memories. Each lasts as long as some memory claims it, and
//! none ever takes the place of an edge that someone recorded or removed.

use lorekeep_types::requests::as_word;
use lorekeep_types::{Choice, MemoryId, Object, Origin};

use crate::sql::{in_projects, params};
use crate::{
    ClaimKey, EntityFields, EntityKey, ProjectKey, Reader, Record, Result, StoredEdge, Writer,
};

const SUPPORT: &str = "FROM claims c CROSS JOIN memories m
    WHERE m.id = c.memory_id AND c.claim_key = ?1 AND c.origin = ?2 AND c.dismissed = 0 AND m.deleted_at IS NULL";
const SOURCES_SHOWN: usize = 5;

impl Reader<'_> {
    /// SQL on a row of `edges`, at the time `?1`: what is expired or superseded bears nothing out.
    pub(crate) fn edge_stands(&self) -> Result<String> {
        Ok(format!(
            "(edges.claim_key IS NULL OR EXISTS (SELECT 1 FROM claims c CROSS JOIN memories m
            WHERE c.claim_key = edges.claim_key AND m.id = c.memory_id AND m.project_id = edges.project_id
                AND {} AND (m.expires_at IS NULL OR m.expires_at > ?1) AND NOT EXISTS (
                    SELECT 1 FROM supersessions s CROSS JOIN memories n
                    WHERE s.old_id = m.id AND n.id = s.new_id AND {})))",
            self.is_live("m")?,
            self.is_live("n")?
        ))
    }

    /// The latest memories that it was derived from; none if someone recorded it.
    pub fn sources_of(&self, edge: &StoredEdge) -> Result<Vec<MemoryId>> {
        let Some(ClaimKey(key)) = &edge.claim else { return Ok(Vec::new()) };
        self.sql.all(
            &format!("SELECT m.public_id {SUPPORT} AND m.project_id = ?3 ORDER BY m.id DESC LIMIT {SOURCES_SHOWN}"),
            params![key, Origin::Llm.name(), edge.project.0],
            |mut row| row.id(),
        )
    }
}

impl Writer<'_> {
    pub(crate) fn link(&self, record: &Record) -> Result<()> {
        for stored in self.claims_of(record.key)?.into_iter().filter(|stored| !stored.is_dismissed)
        {
            let claim = stored.claim;
            let Some([from_type, to_type]) = claim.link else { continue };
            let from = self.find_or_derive(record, &claim.subject, from_type)?;
            let to = self.find_or_derive(record, &claim.object, to_type)?;
            let relation = as_word(&claim.predicate);
            let reach = [record.project, ProjectKey::GLOBAL];
            if from != to && self.edges_between((from, &relation, to), Some(&reach))?.is_empty() {
                self.put_edge(&StoredEdge {
                    project: record.project,
                    from,
                    to,
                    relation,
                    properties: Object::new(),
                    created_at: record.memory.updated_at,
                    removed_at: None,
                    claim: Some(stored.key),
                })?;
            }
        }
        Ok(())
    }

    /// Takes away the edges that no other memory claims, and the entities that were only their ends.
    pub(crate) fn unlink(&self, record: &Record) -> Result<()> {
        for stored in
            self.claims_of(record.key)?.into_iter().filter(|stored| stored.claim.link.is_some())
        {
            // In a merge, the edges move after the memories.
            let home = self.with_merge_partner(record.project)?;
            self.sql.execute(
                &format!(
                    "DELETE FROM edges WHERE claim_key = ?1 AND {} AND NOT EXISTS (SELECT 1 {SUPPORT} AND {} AND m.id <> ?3)",
                    in_projects("project_id", Some(&home)),
                    in_projects("m.project_id", Some(&home))
                ),
                params![&stored.key.0, Origin::Llm.name(), record.key.0],
            )?;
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
        match self.entities_named(name, Some(&[record.project, ProjectKey::GLOBAL]))?.first() {
            Some(known) => Ok(known.key),
            None => {
                let fields = EntityFields { entity_type, ..EntityFields::named(name) };
                self.add_entity(record.project, &fields, false, record.memory.updated_at)
            }
        }
    }
}
