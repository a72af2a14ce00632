//! Presents entities and edges, and says when an entity is unknown.

use lorekeep_store::{ProjectSet, Reader, StoredEdge, StoredEntity};
use lorekeep_types::requests::Paging;
use lorekeep_types::{Edge, Entity, Error, Result, closest, quoted};

/// A mistyped name is looked for among this many entities.
const MAX_SUGGESTION_CANDIDATES: usize = 2000;

pub(crate) fn present_entity(
    StoredEntity { key, project_name, fields, .. }: StoredEntity,
) -> Entity {
    Entity {
        id: key.0,
        name: fields.name,
        entity_type: fields.entity_type,
        project: project_name,
        aliases: fields.aliases,
        properties: fields.properties,
    }
}

pub(super) fn present_edge(edge: &StoredEdge, from: &StoredEntity, to: &StoredEntity) -> Edge {
    Edge {
        from: from.fields.name.clone(),
        relation: edge.relation.clone(),
        to: to.fields.name.clone(),
        from_id: from.key.0,
        to_id: to.key.0,
        properties: edge.properties.clone(),
        derived_from: Vec::new(),
    }
}

pub(super) fn no_such_entity(
    reader: &Reader<'_>,
    name: &str,
    projects: &ProjectSet,
) -> Result<Error> {
    let known = reader.entity_page(projects, None, Paging::first(MAX_SUGGESTION_CANDIDATES))?;
    let near = closest(name, known.iter().flat_map(|entity| entity.fields.names()));
    let hint = near.map(|near| format!(" Did you mean {}?", quoted(near))).unwrap_or_default();
    Ok(Error::not_found(format!(
        "No entity is named {}.{hint} explore with no entity lists them.",
        quoted(name)
    )))
}
