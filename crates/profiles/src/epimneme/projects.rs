//! Epimneme's operations on projects, and its counts.

use lorekeep_types::{Error, Health, ProjectInfo, Result, limits, path};
use serde_json::{Value, json};

use super::bundle;
use super::values::project_id;
use crate::call::{Call, embedded, if_found, parsed};

fn shown(project: &ProjectInfo) -> Value {
    json!({
        "id": project_id(&project.name), "name": project.name, "path": project.identities.iter().find(|own| path::is_absolute(own)),
        "description": project.description, "persistent_memories": project.persistent, "created_at": project.created_at,
        "updated_at": project.created_at,
    })
}

pub(super) fn list(call: &Call<'_>) -> Result<Value> {
    let projects = call.engine.projects().list(&call.who)?.projects;
    Ok(json!({"projects": Vec::from_iter(projects.iter().map(shown))}))
}

/// One that exists is left as it is.
pub(super) fn create(call: &Call<'_>) -> Result<Value> {
    if let Some(known) = if_found(call.project_named(call.text("name")))? {
        return Ok(shown(&known));
    }
    let request = json!({"name": call["name"], "description": call["description"], "persistent": call["persistent_memories"]});
    let mut reply = shown(&call.engine.projects().create(&call.who, parsed(request)?)?);
    reply["path"] = call["path"].clone();
    Ok(reply)
}

pub(super) fn set_persistent(call: &Call<'_>, persistent: bool) -> Result<Value> {
    let request = parsed(json!({"project": call["project"], "persistent": persistent}))?;
    let project = call.engine.projects().edit(&call.who, request)?;
    Ok(json!({"project": project.name, "persistent_memories": project.persistent}))
}

pub(super) fn status(call: &Call<'_>) -> Result<Value> {
    let stats = call.stats("")?;
    let overview = stats.overview.ok_or_else(|| Error::not_found("Project not found"))?;
    let mut by_kind = json!({});
    for entity in call.graph()?.entities.iter().filter(|entity| entity.project.is_some()) {
        by_kind[&entity.entity_type] =
            (by_kind[&entity.entity_type].as_u64().unwrap_or_default() + 1).into();
    }
    let decisions = overview.decisions.iter().map(|hit| {
        json!({"id": lorekeep_types::former::as_uuid(hit.id.as_str()), "content": hit.excerpt, "subject": hit.title, "created_at": hit.at})
    });
    Ok(json!({
        "project": shown(&overview.project), "memory_count": stats.memories, "entity_count": stats.entities,
        "open_issues": overview.open_issues_and_tasks, "last_session": overview.last_session.as_ref().map(bundle::shown),
        "recent_decisions": Vec::from_iter(decisions), "entities_by_kind": by_kind,
    }))
}

pub(super) fn stats(call: &Call<'_>) -> Result<Value> {
    let (stats, projects) = (call.stats("")?, call.engine.projects().list(&call.who)?.projects);
    Ok(json!({
        "total_memories": stats.memories, "total_vectors": embedded(&stats), "total_entities": stats.entities, "total_projects": projects.len(),
        "embeddings_enabled": stats.embedder.health != Health::Off, "dedup": {"enabled": true},
        "projects": Vec::from_iter(projects.iter().map(|project| &project.name)), "version": stats.version,
    }))
}

/// The oldest comes first.
pub(super) fn activity(call: &Call<'_>) -> Result<Value> {
    let request = json!({"project": call["project"], "after": call.count("since", 0), "limit": call.count("limit", 100).min(limits::HITS)});
    let entries = call.engine.audit().activity(&call.who, parsed(request)?)?.entries;
    let events = entries.iter().rev().map(|entry| {
        let action = entry.event.action.as_str();
        let sort = match action {
            "forget" | "delete_all" | "purge" | "purge_all" => "forget",
            "start_session" | "end_session" => "session",
            "relate" | "edit_entity" | "delete_entity" => "entity",
            _ => "write",
        };
        json!({
            "id": entry.number, "ts": entry.at, "type": sort, "summary": action.replace('_', " "), "project": entry.project,
            "agent": entry.event.by.token, "detail": entry.event.by.client,
            "memory_id": entry.event.memories.first().map(|id| lorekeep_types::former::as_uuid(id.as_str())),
        })
    });
    let is_wanted =
        |event: &Value| call["types"].as_array().is_none_or(|types| types.contains(&event["type"]));
    let events = Vec::from_iter(events.filter(is_wanted));
    let latest = entries.first().map(|entry| entry.number);
    Ok(json!({"stats": {"total": events.len(), "latest_id": latest}, "events": events}))
}
