//! The entities of the graph, and the names by which they are found.

use jiff::Timestamp;
use lorekeep_search::text::{Name, Term};
use lorekeep_types::Object;
use lorekeep_types::requests::Paging;
use serde::{Deserialize, Serialize};

use crate::encryption::LookupKey;
use crate::error::Result;
use crate::memories::Label;
use crate::model::{EntityKey, Lock, ProjectKey, ProjectSet};
use crate::sql::{Value, in_live_projects, in_projects, is_among, params, shared_key, user_key};
use crate::transaction::{Reader, Writer};

#[derive(Debug, Clone, PartialEq)]
pub struct StoredEntity {
    pub key: EntityKey,
    pub project: ProjectKey,
    pub project_name: Option<String>,
    /// An untracked entity exists only because some memory is about it, or the LLM read it in one.
    pub tracked: bool,
    pub fields: EntityFields,
}

impl StoredEntity {
    pub fn absorb(&mut self, other: Self) {
        self.tracked |= other.tracked;
        self.fields.absorb(other.fields);
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EntityFields {
    pub name: String,
    pub entity_type: String,
    pub aliases: Vec<String>,
    pub properties: Object,
}

impl EntityFields {
    /// The type of an entity that was not given one.
    const UNTYPED: &str = "concept";

    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), entity_type: Self::UNTYPED.to_owned(), ..Self::default() }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.name].into_iter().chain(&self.aliases).map(String::as_str)
    }

    pub fn add_alias(&mut self, alias: &str) {
        if !self.names().any(|name| name.to_lowercase() == alias.to_lowercase()) {
            self.aliases.push(alias.to_owned());
        }
    }

    /// Takes in all that is known of another name for the same thing. A property on which the two
    /// differ is kept twice.
    pub fn absorb(&mut self, other: Self) {
        other.names().for_each(|name| self.add_alias(name));
        if self.entity_type == Self::UNTYPED {
            self.entity_type = other.entity_type;
        }
        absorb_properties(&mut self.properties, other.properties, &other.name);
    }
}

pub(super) fn absorb_properties(own: &mut Object, others: Object, origin: &str) {
    for (mut name, value) in others {
        while own.get(&name).is_some_and(|own| *own != value) {
            name = format!("{name} ({origin})");
        }
        own.insert(name, value);
    }
}

impl Reader<'_> {
    /// Lists them in no particular order.
    pub fn entities(&self, keys: impl IntoIterator<Item = EntityKey>) -> Result<Vec<StoredEntity>> {
        self.entities_where(&is_among("e.id", keys), &[], &ProjectSet::All)
    }

    /// Finds entities by a name or an alias, ignoring case. A global one comes last, and a private one
    /// before a shared one.
    pub fn entities_named(&self, name: &str, projects: &ProjectSet) -> Result<Vec<StoredEntity>> {
        self.entities_where("e.id IN (SELECT entity_id FROM entity_names WHERE name_key = ?1) ORDER BY p.id DESC, e.project_id",
            params![&self.name_key(name)],
            projects,
        )
    }

    /// The entities that a text with these terms may mention.
    pub fn entities_with_terms(
        &self,
        terms: impl IntoIterator<Item = Term>,
        projects: &ProjectSet,
    ) -> Result<Vec<StoredEntity>> {
        let among = is_among("term_key", terms.into_iter().map(|term| self.codec.term_key(term)));
        let condition =
            format!("e.id IN (SELECT entity_id FROM entity_names WHERE {among}) ORDER BY e.id");
        self.entities_where(&condition, &[], projects)
    }

    /// Lists the newest first.
    pub fn entity_page(
        &self,
        projects: &ProjectSet,
        entity_type: Option<&str>,
        paging: Paging,
    ) -> Result<Vec<StoredEntity>> {
        let type_key = entity_type.map(|name| self.type_key(name));
        self.entities_where(
            "e.type_key = COALESCE(?1, e.type_key) AND e.id < ?2 ORDER BY e.id DESC LIMIT ?3",
            params![type_key.as_ref(), paging.after.row, paging.fetched()],
            projects,
        )
    }

    /// Lists first the entities with the most edges and the most memories about them. An untracked one
    /// is left out when it has neither.
    pub fn top_entities(&self, projects: &ProjectSet, limit: usize) -> Result<Vec<StoredEntity>> {
        // With `+ 0`, an entity's edges are found by their ends, and not among all of its project's.
        let within = in_projects("g.project_id + 0", projects);
        let edges = |end| {
            format!(
                "(SELECT COUNT(*) FROM edges g WHERE g.{end} = e.id AND g.removed_at IS NULL AND {within})"
            )
        };
        let weight = format!(
            "{} + {} + (SELECT COUNT(*) FROM entity_names n CROSS JOIN labels l CROSS JOIN memories m
                WHERE n.entity_id = e.id AND l.label_key = n.name_key AND m.id = l.memory_id
                    AND {})",
            edges("from_id"),
            edges("to_id"),
            self.is_live_in_sql(projects)?
        );
        let condition =
            format!("(e.tracked = 1 OR {weight} > 0) ORDER BY {weight} DESC, e.id LIMIT ?1");
        self.entities_where(&condition, params![limit], projects)
    }

    pub fn count_entities(&self, projects: &ProjectSet) -> Result<u64> {
        let within = in_live_projects("project_id", projects);
        self.sql.value(&format!("SELECT COUNT(*) FROM entities WHERE {within}"), &[])
    }

    fn entities_where(
        &self,
        condition: &str,
        params: &[Value<'_>],
        projects: &ProjectSet,
    ) -> Result<Vec<StoredEntity>> {
        let sql = format!(
            "SELECT e.id, e.project_id, p.name AS project_name, e.tracked, e.fields
             FROM entities e JOIN projects p ON p.id = {} WHERE {} AND {condition}",
            shared_key("e.project_id"),
            in_live_projects("e.project_id", projects)
        );
        self.sql.all(&sql, params, |row| {
            Ok(StoredEntity {
                key: row.get("id")?,
                project: row.get("project_id")?,
                project_name: self.codec.open_optional_text(row.get("project_name")?)?,
                tracked: row.get("tracked")?,
                fields: self.codec.open_json(row.get("fields")?)?,
            })
        })
    }

    /// This also looks in a project that is in the trash.
    pub(crate) fn entity_in(&self, project: ProjectKey, name: &str) -> Result<Option<EntityKey>> {
        let sql = "SELECT entity_id FROM entity_names WHERE name_key = ?1 AND project_id = ?2";
        self.sql.optional_value(sql, params![&self.name_key(name), project])
    }

    /// The key is also the label of the memories that are about the name.
    fn name_key(&self, name: &str) -> LookupKey {
        self.label_key(&Label::about(name))
    }

    fn type_key(&self, entity_type: &str) -> LookupKey {
        self.codec.key(&["entity type", entity_type])
    }
}

impl Writer<'_> {
    /// No other entity of the project may have any of its names.
    pub fn add_entity(
        &self,
        project: ProjectKey,
        fields: &EntityFields,
        tracked: bool,
        now: Timestamp,
    ) -> Result<EntityKey> {
        let sql = "INSERT INTO entities (project_id, type_key, tracked, created_at, fields)
            VALUES (?1, ?2, ?3, ?4, ?5)";
        let type_key = self.type_key(&fields.entity_type);
        let sealed = self.codec.seal_fields(fields)?;
        let key = self.sql.insert(sql, params![project, &type_key, tracked, now, &sealed])?;
        self.add_names(key, project, fields).map(|()| key)
    }

    /// No other entity of its project may have any of its names.
    pub fn update_entity(&self, entity: &StoredEntity) -> Result<()> {
        let StoredEntity { key, project, tracked, ref fields, .. } = *entity;
        self.touch_project(project);
        let sql = "UPDATE entities SET project_id = ?2, type_key = ?3, tracked = ?4, fields = ?5 WHERE id = ?1";
        let type_key = self.type_key(&fields.entity_type);
        let sealed = self.codec.seal_fields(fields)?;
        self.sql.execute(sql, params![key, project, &type_key, tracked, &sealed])?;
        self.sql.execute("DELETE FROM entity_names WHERE entity_id = ?1", params![key])?;
        self.add_names(key, project, fields)
    }

    /// Deletes the edges first. Returns false if the budget covered only some of them.
    pub fn delete_entity_in_steps(&self, entity: EntityKey) -> Result<bool> {
        let touches_it = format!("from_id = {0} OR to_id = {0}", entity.0);
        let has_no_edges = self.delete_in_steps("edges", &touches_it, 100)?;
        if has_no_edges {
            self.delete_entity(entity)?;
        }
        Ok(has_no_edges)
    }

    /// The entity's edges go with it.
    pub fn delete_entity(&self, entity: EntityKey) -> Result<()> {
        let deletions = [
            "DELETE FROM edges WHERE from_id = ?1 OR to_id = ?1",
            "DELETE FROM entity_names WHERE entity_id = ?1",
            "DELETE FROM entities WHERE id = ?1",
        ];
        self.sql.execute_all(&deletions, params![entity])
    }

    /// Erases the entities of this name that nobody tracks, and that no memory or edge is left to name.
    pub(crate) fn drop_if_orphan(&self, name: &str) -> Result<()> {
        // Another project's write could be naming a global entity right now, or ceasing to.
        if self.lock != Lock::Store {
            let sql = format!(
                "SELECT 1 FROM entity_names n JOIN entities e ON e.id = n.entity_id
                WHERE n.name_key = ?1 AND e.tracked = 0 AND {} = 0",
                shared_key("e.project_id")
            );
            if self.sql.exists(&sql, params![&self.name_key(name)])? {
                self.require_store_lock()?;
            }
        }
        let [entity, memory] = ["e.project_id", "m.project_id"].map(user_key);
        let is_global = format!("{} = 0 AND {entity} = {memory}", shared_key("e.project_id"));
        let sql = format!(
            "SELECT e.id, e.project_id FROM entity_names n JOIN entities e ON e.id = n.entity_id
            WHERE n.name_key = ?1 AND e.tracked = 0 AND NOT EXISTS (
                SELECT 1 FROM labels l JOIN memories m ON m.id = l.memory_id
                WHERE l.label_key = ?1 AND (e.project_id = m.project_id OR {is_global}))
            AND NOT EXISTS (SELECT 1 FROM edges WHERE from_id = e.id)
            AND NOT EXISTS (SELECT 1 FROM edges WHERE to_id = e.id)"
        );
        let orphans = self.sql.all(&sql, params![&self.name_key(name)], |row| {
            Ok((row.get("id")?, row.get("project_id")?))
        })?;
        orphans.into_iter().try_for_each(|(entity, project)| {
            self.require_lock(project)?;
            self.delete_entity(entity)
        })
    }

    fn add_names(&self, key: EntityKey, project: ProjectKey, fields: &EntityFields) -> Result<()> {
        for name in fields.names() {
            let term_key = Name::new(name).map_or(Ok(None), |name| self.least_used_term(&name))?;
            let sql = "INSERT INTO entity_names (name_key, project_id, entity_id, term_key) VALUES (?1, ?2, ?3, ?4)";
            self.sql.execute(sql, params![&self.name_key(name), project, key, term_key])?;
        }
        Ok(())
    }

    /// A name can be looked up by any of its terms. With the one that is least in use, a text that has a
    /// word common to many names does not bring up them all.
    fn least_used_term(&self, name: &Name) -> Result<Option<i64>> {
        let sql =
            "SELECT COUNT(*) FROM (SELECT 1 FROM entity_names WHERE term_key = ?1 LIMIT 100) names";
        let mut counted = Vec::new();
        for term_key in name.phrase().terms().into_iter().map(|term| self.codec.term_key(term)) {
            match self.sql.value::<u32>(sql, params![term_key])? {
                0 => return Ok(Some(term_key)),
                names => counted.push((names, term_key)),
            }
        }
        Ok(counted.into_iter().min().map(|(_, term_key)| term_key))
    }
}
