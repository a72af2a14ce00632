//! Epimneme's operations on the graph.

use itertools::Itertools;
use lorekeep_types::{Entity, Error, Result, former, limits};
use serde_json::{Value, json};

use super::values::project_id;
use crate::call::{Call, if_found, items, parsed};
use crate::graph::{relation_of, type_of};

fn id(entity: i64) -> String {
    former::uuid_of(entity as u64)
}

fn shown(entity: &Entity) -> Value {
    json!({
        "id": id(entity.id), "name": entity.name, "kind": type_of(entity), "project_id": entity.project.as_deref().map(project_id),
        "properties": entity.properties,
    })
}

pub(super) fn track(call: &Call<'_>) -> Result<Value> {
    Ok(shown(&call.track(call.text("name"), call.text("kind"), call["properties"].clone())?))
}

/// The edge goes to the project of its ends.
pub(super) fn relate(call: &Call<'_>) -> Result<Value> {
    let [from, relation, to] =
        ["from_entity", "relation", "to_entity"].map(|name| call.text(name).trim());
    let graph = call.graph()?;
    let project = [from, to].into_iter().find_map(|end| graph.named(end)?.project.as_deref());
    call.link(from, relation, to, project)?;
    Ok(json!({"message": format!("{from} --[{relation}]--> {to}")}))
}

/// Runs an operation on each item of a list.
pub(super) fn each(
    call: &Call<'_>,
    list: &str,
    run: fn(&Call<'_>) -> Result<Value>,
) -> Result<Value> {
    let results: Vec<_> =
        items(&call[list]).iter().map(|given| run(&call.given(given.clone()))).try_collect()?;
    Ok(json!({"total": results.len(), list: results}))
}

pub(super) fn list(call: &Call<'_>) -> Result<Value> {
    let (limit, offset, mut all) =
        (call.count("limit", 200), call.count("offset", 0), call.graph()?.entities);
    all.retain(|entity| call.word("kind").is_none_or(|kind| kind == entity.entity_type));
    let page = Vec::from_iter(all.iter().skip(offset).take(limit).map(shown));
    let (count, total) = (page.len(), all.len());
    Ok(json!({"count": count, "total": total, "limit": limit, "offset": offset, "entities": page}))
}

pub(super) fn delete(call: &Call<'_>) -> Result<Value> {
    let graph = call.graph()?;
    let entity = graph.entities.iter().find(|entity| id(entity.id) == call.text("entity"));
    let entity = entity.ok_or_else(|| Error::not_found("Entity not found"))?;
    call.delete_entity(&graph, entity)?;
    Ok(json!({"message": format!("Entity {} deleted", entity.name)}))
}

pub(super) fn explore(call: &Call<'_>) -> Result<Value> {
    let depth = call["depth"].as_i64().map_or(2, |depth| depth.clamp(1, 5));
    let request = json!({"entity": call["entity"], "depth": depth, "direction": call["direction"], "project": call.project()});
    let walked =
        if_found(call.engine.graph().explore(&call.who, parsed(request)?))?.unwrap_or_default();
    let connections = walked.entities.iter().map(|node| {
        let edges = walked.edges.iter().filter(|edge| edge.from_id == node.entity.id);
        let edges = Vec::from_iter(edges.map(|edge| json!({"relation": relation_of(edge), "to": edge.to})));
        json!({"entity": {"name": node.entity.name, "kind": type_of(&node.entity)}, "relationships": edges})
    });
    Ok(json!({"entity": call["entity"], "connections": Vec::from_iter(connections)}))
}

fn drawn(nodes: Vec<Value>, edges: Vec<Value>) -> Value {
    json!({"stats": {"nodes": nodes.len(), "edges": edges.len()}, "nodes": nodes, "edges": edges})
}

pub(super) fn graph(call: &Call<'_>) -> Result<Value> {
    let mut graph = call.graph()?;
    graph.entities.truncate(call.count("limit", 500));
    let is_drawn = |entity| graph.with_id(entity).is_some();
    let edges = graph.edges.iter().filter(|edge| is_drawn(edge.from_id) && is_drawn(edge.to_id));
    let edges = edges.map(|edge| json!({"source": id(edge.from_id), "target": id(edge.to_id), "relation": relation_of(edge)}));
    Ok(drawn(graph.entities.iter().map(shown).collect(), edges.collect()))
}

/// The pairs that are alike enough to be open conflicts.
pub(super) fn similarity(call: &Call<'_>) -> Result<Value> {
    let request = json!({"project": call.project(), "limit": call.count("limit", limits::HITS).min(limits::HITS)});
    let mut pairs = call.engine.conflicts().list(&call.who, parsed(request)?)?.conflicts;
    pairs.retain(|pair| f64::from(pair.similarity) >= call["threshold"].as_f64().unwrap_or(0.75));
    let (mut nodes, mut edges) = (Vec::new(), Vec::new());
    for pair in pairs {
        let [one, other] = [pair.earlier, pair.later].map(|hit| json!({"id": former::as_uuid(hit.id.as_str()), "kind": hit.kind, "content": hit.excerpt}));
        edges.push(json!({"source": one["id"], "target": other["id"], "relation": pair.relation, "similarity": pair.similarity}));
        for node in [one, other] {
            nodes.extend(Some(node).filter(|node| !nodes.contains(node)));
        }
    }
    Ok(drawn(nodes, edges))
}
