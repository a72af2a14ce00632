//! The edges of the graph. Each belongs to the project in which it was made, whatever its ends do.

use jiff::Timestamp;
use lorekeep_types::Object;
use serde::{Deserialize, Serialize};

use crate::encryption::LookupKey;
use crate::error::Result;
use crate::insights::ClaimKey;
use crate::model::{EntityKey, ProjectKey, ProjectSet};
use crate::sql::{Value, in_live_projects, in_projects, is_among, params};
use crate::transaction::{Reader, Writer};

#[derive(Debug, Clone, PartialEq)]
pub struct StoredEdge {
    pub project: ProjectKey,
    pub from: EntityKey,
    pub to: EntityKey,
    pub relation: String,
    pub properties: Object,
    pub created_at: Timestamp,
    pub removed_at: Option<Timestamp>,
    /// This is set if the LLM derived the edge, and nobody has made it their own.
    pub claim: Option<ClaimKey>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct EdgeFields {
    relation: String,
    properties: Object,
}

impl Reader<'_> {
    /// Lists the edges that start or end at any of the entities and have not been removed, oldest first.
    pub fn edges_of(
        &self,
        entities: &[EntityKey],
        projects: &ProjectSet,
        now: Timestamp,
    ) -> Result<Vec<StoredEdge>> {
        let among = |end| is_among(end, entities);
        let within = in_live_projects("project_id + 0", projects);
        let ends = format!("{} OR {}", among("from_id"), among("to_id"));
        let is_supported = self.is_supported_sql(projects)?;
        let condition = format!("({ends}) AND removed_at IS NULL AND {within} AND {is_supported}");
        self.edges_where(&condition, params![now])
    }

    /// This also lists edges that were removed.
    pub fn edges_between(
        &self,
        (from, relation, to): (EntityKey, &str, EntityKey),
        projects: &ProjectSet,
    ) -> Result<Vec<StoredEdge>> {
        let within = in_live_projects("project_id + 0", projects);
        let condition = format!("from_id = ?1 AND to_id = ?2 AND relation_key = ?3 AND {within}");
        self.edges_where(&condition, params![from, to, &self.relation_key(relation)])
    }

    /// Tests whether a row of `edges` was recorded by someone, or is claimed by a memory that at the time
    /// `?1` is live, and neither expired nor superseded.
    fn is_supported_sql(&self, projects: &ProjectSet) -> Result<String> {
        Ok(format!(
            "(edges.claim_key IS NULL OR EXISTS (SELECT 1 FROM claims c CROSS JOIN memories m
            WHERE c.claim_key = edges.claim_key AND m.id = c.memory_id AND m.project_id = edges.project_id
                AND {} AND (m.expires_at IS NULL OR m.expires_at > ?1) AND NOT EXISTS (
                    SELECT 1 FROM supersessions s CROSS JOIN memories n
                    WHERE s.old_id = m.id AND n.id = s.new_id AND {} AND {})))",
            self.is_live_sql("m")?,
            self.is_live_sql("n")?, in_projects("n.project_id", &projects.widened())
        ))
    }

    pub(crate) fn edges_where(
        &self,
        condition: &str,
        params: &[Value<'_>],
    ) -> Result<Vec<StoredEdge>> {
        let sql = format!(
            "SELECT fields, project_id, from_id, to_id, created_at, removed_at, claim_key FROM edges WHERE {condition} ORDER BY id"
        );
        self.sql.all(&sql, params, |row| {
            let EdgeFields { relation, properties } = self.codec.open_json(row.get("fields")?)?;
            Ok(StoredEdge {
                project: row.get("project_id")?,
                from: row.get("from_id")?,
                to: row.get("to_id")?,
                relation,
                properties,
                created_at: row.get("created_at")?,
                removed_at: row.get("removed_at")?,
                claim: row.get::<Option<_>>("claim_key")?.map(ClaimKey),
            })
        })
    }

    pub(crate) fn has_edge(&self, edge: &StoredEdge) -> Result<bool> {
        let sql = "SELECT 1 FROM edges WHERE from_id = ?1 AND to_id = ?2 AND relation_key = ?3 AND project_id = ?4";
        let relation = self.relation_key(&edge.relation);
        self.sql.exists(sql, params![edge.from, edge.to, &relation, edge.project])
    }

    fn relation_key(&self, relation: &str) -> LookupKey {
        self.codec.key(&["relation", relation])
    }
}

impl Writer<'_> {
    /// Replaces the edge of the same project, ends and relation, if there is one.
    pub fn put_edge(&self, edge: &StoredEdge) -> Result<()> {
        let StoredEdge { project, from, to, created_at, removed_at, .. } = *edge;
        self.touch_project(project);
        let fields =
            EdgeFields { relation: edge.relation.clone(), properties: edge.properties.clone() };
        let relation = self.relation_key(&edge.relation);
        let fields = self.codec.seal_fields(&fields)?;
        let sql = "INSERT INTO edges (project_id, from_id, to_id, relation_key, created_at, removed_at, claim_key, fields)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
            ON CONFLICT (from_id, to_id, relation_key, project_id)
            DO UPDATE SET removed_at = excluded.removed_at, claim_key = excluded.claim_key, fields = excluded.fields";
        let claim = edge.claim.as_ref().map(|claim| &claim.0);
        let params = params![project, from, to, &relation, created_at, removed_at, claim, &fields];
        self.sql.execute(sql, params)
    }
}
