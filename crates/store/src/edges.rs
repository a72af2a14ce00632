//! The edges of the graph. Each belongs to the project in which it was made, whatever its ends do.

use jiff::Timestamp;
use lorekeep_types::Object;
use serde::{Deserialize, Serialize};

use crate::codec::LookupKey;
use crate::entities::absorb_properties;
use crate::sql::{Row, Value, in_live_projects, is_among, params};
use crate::{ClaimKey, EntityKey, ProjectKey, Reader, Result, StoreError, StoredEntity, Writer};

#[derive(Debug, Clone, PartialEq)]
pub struct StoredEdge {
    pub project: ProjectKey,
    pub from: EntityKey,
    pub to: EntityKey,
    pub relation: String,
    pub properties: Object,
    pub created_at: Timestamp,
    pub removed_at: Option<Timestamp>,
    /// Set if the LLM derived it, and nobody has made it their own.
    pub claim: Option<ClaimKey>,
}

pub(crate) const SELECT: &str =
    "SELECT fields, project_id, from_id, to_id, created_at, removed_at, claim_key FROM edges";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SealedFields {
    relation: String,
    properties: Object,
}

impl Reader<'_> {
    /// The edges that have not been removed, and start or end at any of these; oldest first.
    pub fn edges_of(
        &self,
        entities: &[EntityKey],
        projects: Option<&[ProjectKey]>,
        now: Timestamp,
    ) -> Result<Vec<StoredEdge>> {
        let among = |end| is_among(end, entities.iter().map(|key| key.0));
        let within = in_live_projects("project_id", projects);
        let ends = format!("{} OR {}", among("from_id"), among("to_id"));
        self.edges_where(
            &format!("({ends}) AND removed_at IS NULL AND {within} AND {}", self.edge_stands()?),
            params![now],
        )
    }

    /// Also those that were removed.
    pub fn edges_between(
        &self,
        (from, relation, to): (EntityKey, &str, EntityKey),
        projects: Option<&[ProjectKey]>,
    ) -> Result<Vec<StoredEdge>> {
        let within = in_live_projects("project_id", projects);
        self.edges_where(
            &format!("from_id = ?1 AND to_id = ?2 AND relation_key = ?3 AND {within}"),
            params![from.0, to.0, &self.relation_key(relation)],
        )
    }

    fn edges_where(&self, condition: &str, params: &[Value<'_>]) -> Result<Vec<StoredEdge>> {
        self.sql.all(&format!("{SELECT} WHERE {condition} ORDER BY id"), params, |row| {
            self.read_edge(row)
        })
    }

    pub(crate) fn has_edge(&self, edge: &StoredEdge) -> Result<bool> {
        let sql = "SELECT COUNT(*) FROM edges WHERE from_id = ?1 AND to_id = ?2 AND relation_key = ?3 AND project_id = ?4";
        Ok(self.sql.count(
            sql,
            params![edge.from.0, edge.to.0, &self.relation_key(&edge.relation), edge.project.0],
        )? > 0)
    }

    pub(crate) fn read_edge(&self, mut row: Row<'_>) -> Result<StoredEdge> {
        let SealedFields { relation, properties } = self.codec.open_json(row.blob()?)?;
        Ok(StoredEdge {
            project: ProjectKey(row.int()?),
            from: EntityKey(row.int()?),
            to: EntityKey(row.int()?),
            relation,
            properties,
            created_at: row.time()?,
            removed_at: row.nullable(Row::time)?,
            claim: row.nullable(|row| {
                row.blob()?.try_into().map(ClaimKey).map_err(|_| StoreError::Damaged("a key"))
            })?,
        })
    }

    fn relation_key(&self, relation: &str) -> LookupKey {
        self.codec.key(&["relation", relation])
    }
}

impl Writer<'_> {
    /// Replaces the edge of the same project, ends and relation, if there is one.
    pub fn put_edge(&self, edge: &StoredEdge) -> Result<()> {
        self.touch_project(edge.project);
        let fields =
            SealedFields { relation: edge.relation.clone(), properties: edge.properties.clone() };
        self.sql.execute(
            "INSERT INTO edges (project_id, from_id, to_id, relation_key, created_at, removed_at, claim_key, fields)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
             ON CONFLICT (from_id, to_id, relation_key, project_id)
             DO UPDATE SET removed_at = excluded.removed_at, claim_key = excluded.claim_key, fields = excluded.fields",
            params![
                edge.project.0,
                edge.from.0,
                edge.to.0,
                &self.relation_key(&edge.relation),
                edge.created_at,
                edge.removed_at,
                edge.claim.as_ref().map(|claim| &claim.0),
                &self.codec.seal_fields(&fields)?
            ],
        )
    }

    /// Makes one project's edges of an entity those of another, which has none yet.
    pub fn repoint_edges(&self, project: ProjectKey, from: EntityKey, to: EntityKey) -> Result<()> {
        ["from_id", "to_id"].into_iter().try_for_each(|end| {
            let sql = format!("UPDATE edges SET {end} = ?3 WHERE project_id = ?1 AND {end} = ?2");
            self.sql.execute(&sql, params![project.0, from.0, to.0])
        })
    }

    /// Copies the edges of one entity to another, but for those between the two.
    pub fn move_edges(&self, from: &StoredEntity, into: EntityKey) -> Result<()> {
        let edges = self.edges_where("(from_id = ?1 OR to_id = ?1)", params![from.key.0])?;
        edges.into_iter().try_for_each(|edge| self.copy_edge(edge, from, into))
    }

    /// As [`Self::move_edges`], but takes each from the first. True if there was room for all.
    pub(crate) fn move_some_edges(&self, from: &StoredEntity, into: EntityKey) -> Result<bool> {
        let sql = "SELECT id FROM edges WHERE from_id = ?1 OR to_id = ?1 LIMIT 1";
        while let Some(id) =
            self.sql.optional(sql, params![from.key.0], |mut row| row.int::<i64>())?
        {
            for edge in self.edges_where("id = ?1", params![id])? {
                self.copy_edge(edge, from, into)?;
            }
            self.sql.execute("DELETE FROM edges WHERE id = ?1", params![id])?;
            if !self.take_room() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn copy_edge(&self, edge: StoredEdge, from: &StoredEntity, into: EntityKey) -> Result<()> {
        let moved = |end| if end == from.key { into } else { end };
        if edge.from != edge.to && moved(edge.from) == moved(edge.to) {
            return Ok(());
        }
        self.join_edge(
            StoredEdge { from: moved(edge.from), to: moved(edge.to), ..edge },
            &from.fields.name,
        )
    }

    pub(crate) fn move_edge_to_project(&self, id: i64, into: ProjectKey) -> Result<()> {
        for edge in self.edges_where("id = ?1", params![id])? {
            self.join_edge(StoredEdge { project: into, ..edge }, "merged")?;
        }
        self.sql.execute("DELETE FROM edges WHERE id = ?1", params![id])
    }

    /// Adds the edge, or what it knows to the one that is already there.
    fn join_edge(&self, edge: StoredEdge, origin: &str) -> Result<()> {
        let ends = (edge.from, edge.relation.as_str(), edge.to);
        let Some(mut twin) = self.edges_between(ends, Some(&[edge.project]))?.pop() else {
            return self.put_edge(&edge);
        };
        twin.removed_at = twin.removed_at.and(edge.removed_at);
        twin.claim = edge.claim.and(twin.claim);
        absorb_properties(&mut twin.properties, edge.properties, origin);
        self.put_edge(&twin)
    }
}
