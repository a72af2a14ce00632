//! Defines the service, and lists, edits and deletes entities.

use std::collections::HashMap;

use itertools::Itertools;
use lorekeep_store::{ProjectSet, Reader, StoredEdge, StoredEntity, Work, Writer};
use lorekeep_types::requests::{
    Cursor, EditEntity, ListEntities, NamedEntity, NamedProject, Paging,
};
use lorekeep_types::{
    Edge, Entities, Entity, Error, Object, Permission, Result, check_metadata, quoted,
};

use super::present::{no_such_entity, present_edge, present_entity};
use crate::base::{Database, Masker, Principal};
use crate::domain::projects::Target;
use crate::domain::tasks::{NewTask, TaskRunner};
use crate::domain::view::View;

pub struct GraphService<'a> {
    pub(crate) db: &'a Database,
    pub(crate) masker: Masker,
    pub(crate) tasks: &'a TaskRunner,
}

impl GraphService<'_> {
    pub fn entities(&self, who: &Principal, request: ListEntities) -> Result<Entities> {
        View::read(self.db, who, request.project.as_deref(), |View { reader, projects, .. }| {
            let mut page =
                reader.entity_page(projects, request.entity_type.as_deref(), request.paging)?;
            let next_cursor =
                request.paging.cut(&mut page, |last| Cursor { order: 0, row: last.key.0 });
            Ok(Entities { entities: page.into_iter().map(present_entity).collect(), next_cursor })
        })
    }

    /// Returns every entity and edge, oldest first.
    pub fn entities_and_edges(
        &self,
        who: &Principal,
        NamedProject { project }: NamedProject,
    ) -> Result<(Vec<Entity>, Vec<Edge>)> {
        View::read(self.db, who, Some(&project), |View { reader, projects, now, .. }| {
            let all = Paging::first(i32::MAX as usize);
            let entities = reader.entity_page(projects, None, all)?;
            let by_key: HashMap<_, _> =
                entities.iter().map(|entity| (entity.key, entity)).collect();
            let keys: Vec<_> = by_key.keys().copied().collect();
            let edges = reader.edges_of(&keys, projects, now)?;
            let present = |edge: &StoredEdge| {
                Some(present_edge(edge, by_key.get(&edge.from)?, by_key.get(&edge.to)?))
            };
            let edges = edges.iter().filter_map(present).collect();
            Ok((entities.into_iter().rev().map(present_entity).collect(), edges))
        })
    }

    pub fn entity(&self, who: &Principal, which: NamedEntity) -> Result<Entity> {
        who.require(Permission::Read)?;
        self.db.read(|reader| find(reader, who, &which)).map(present_entity)
    }

    pub fn edit_entity(&self, who: &Principal, request: EditEntity) -> Result<Entity> {
        who.require_read_and(Permission::Write)?;
        let (request, _) = self.masker.mask(request);
        self.db.commit(who, "edit_entity", |writer| {
            let mut entity = find(writer, who, &request.which)?;
            let fields = &mut entity.fields;
            let mut aliases = request.aliases.unwrap_or_else(|| fields.aliases.clone());
            // Memories that are about the old name stay linked by it.
            aliases.extend(request.name.map(|name| std::mem::replace(&mut fields.name, name)));
            fields.aliases.clear();
            aliases.iter().for_each(|alias| fields.add_alias(alias));
            if let Some(entity_type) = request.entity_type {
                fields.entity_type = entity_type;
            }
            merge_properties(&mut fields.properties, &request.properties)?;
            save(writer, &mut entity)?;
            Ok(present_entity(entity))
        })
    }

    /// Erases the entity and its edges for good. Memories about it stay.
    pub fn delete_entity(&self, who: &Principal, which: NamedEntity) -> Result<Entity> {
        who.require(Permission::Admin)?;
        let (started, entity) = self.db.commit(who, "delete_entity", |writer| {
            let entity = find(writer, who, &which)?;
            let task = NewTask::new(Work::DeleteEntity(entity.key), vec![entity.project], 0);
            Ok((self.tasks.begin(writer, who, task)?, present_entity(entity)))
        })?;
        self.tasks.finish(started)?;
        self.db.scrub();
        Ok(entity)
    }
}

fn find(reader: &Reader<'_>, who: &Principal, which: &NamedEntity) -> Result<StoredEntity> {
    let target = Target::existing(reader, who, which.project.as_deref())?;
    let projects = target.readable(who);
    let mut found = reader.entities_named(&which.entity, &projects)?;
    if target == Target::Unspecified
        && !found.iter().map(|entity| entity.project.shared()).all_equal()
    {
        found.retain(|entity| entity.project.is_global());
        if found.is_empty() {
            let name = quoted(&which.entity);
            return Err(Error::conflict(format!(
                "Several projects have an entity named {name}. Pass project."
            )));
        }
    }
    let first = found.into_iter().next();
    first.map_or_else(|| Err(no_such_entity(reader, &which.entity, &projects)?), Ok)
}

/// Writes an entity that someone has named, which makes it a tracked one.
pub(super) fn save(writer: &Writer<'_>, entity: &mut StoredEntity) -> Result<()> {
    entity.tracked = true;
    for name in entity.fields.names() {
        let namesakes = writer.entities_named(name, &ProjectSet::only(entity.project))?;
        match namesakes.into_iter().find(|other| other.key != entity.key) {
            // Memories are linked to it by its name, so only derived edges need moving.
            Some(other) if !other.tracked => {
                writer.move_edges(&other, entity.key)?;
                writer.delete_entity(other.key)?;
            }
            Some(other) => {
                return Err(Error::conflict(format!(
                    "{} already names the entity {}. If the two are one, relate them with merge.",
                    quoted(name),
                    quoted(&other.fields.name)
                )));
            }
            None => {}
        }
    }
    Ok(writer.update_entity(entity)?)
}

/// `null` removes a property.
pub(super) fn merge_properties(properties: &mut Object, changes: &Object) -> Result<()> {
    properties.extend(changes.clone());
    properties.retain(|_, value| !value.is_null());
    if changes.is_empty() { Ok(()) } else { check_metadata("properties", properties) }
}
