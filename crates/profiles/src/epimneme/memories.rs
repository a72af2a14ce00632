//! Epimneme's operations on memories.

use lorekeep_types::requests::{ListVersions, Purge};
use lorekeep_types::{Error, Memory, Permission, Relation, Result, SaveStatus, limits};
use serde_json::{Value, json};

use super::bundle;
use super::values::{project_id, short};
use crate::call::{Call, if_found, items};
use crate::format::uuid;

const DEEP_HITS: usize = 15;

fn shown(memory: &Memory) -> Value {
    let first = (memory.version > 1).then(|| uuid(memory));
    json!({
        "id": uuid(memory), "kind": memory.kind, "content": memory.text.content, "subject": memory.text.title,
        "project_id": memory.project.as_deref().map(project_id), "version": memory.version, "version_of": first, "tags": memory.text.tags,
        "pinned": memory.pinned, "confidence": memory.text.metadata.get("confidence").unwrap_or(&1.0.into()), "created_at": memory.updated_at,
    })
}

fn find(call: &Call<'_>) -> Result<Memory> {
    call.live("id")?
        .ok_or_else(|| Error::not_found(format!("Memory {} not found", short(call.text("id")))))
}

fn confirmed(call: &Call<'_>, verb: &str) -> Value {
    json!({"message": format!("Memory {} {verb}", short(call.text("id")))})
}

pub(super) fn save(call: &Call<'_>) -> Result<Value> {
    let goes_by_session = call.word("project").is_none() && call.who.may(Permission::Read);
    let session = call.word("session_id").filter(|_| goes_by_session);
    let session = session.map(|id| if_found(call.session(id))).transpose()?.flatten();
    let confidence = call["confidence"].as_f64().filter(|confidence| *confidence < 1.0);
    let (memory, saved) = call.remember(json!({
        "content": call["content"], "kind": call["kind"], "title": call["subject"], "tags": call["tags"], "about": call["related_to"],
        "project": call.word("project").or(session.as_ref().and_then(|session| session.project.as_deref())),
        "supersedes": call["supersedes"], "metadata": confidence.map(|confidence| json!({"confidence": confidence})),
    }))?;
    if saved.status == SaveStatus::Exists {
        let message =
            format!("Near-duplicate of {}, which says the same and was kept.", uuid(&memory));
        return Ok(json!({"status": "deduplicated", "message": message, "id": uuid(&memory)}));
    }
    let mut reply =
        json!({"id": uuid(&memory), "kind": memory.kind, "content": memory.text.content});
    let mut conflicts = Vec::new();
    for similar in saved.similar.iter().filter(|similar| similar.relation != Relation::Related) {
        let other = call.memory(&similar.id)?;
        conflicts.push(json!({"id": uuid(&other), "kind": other.kind, "content": similar.excerpt, "similarity": similar.similarity}));
    }
    for (name, list) in [("potential_conflicts", json!(conflicts)), ("notes", json!(saved.notes))] {
        if !items(&list).is_empty() {
            reply[name] = list;
        }
    }
    Ok(reply)
}

pub(super) fn save_all(call: &Call<'_>) -> Result<Value> {
    let save_one = |given: &Value| {
        let mut given = given.clone();
        for name in ["project", "session_id"].into_iter().filter(|name| call.word(name).is_some()) {
            given[name] = call[name].clone();
        }
        // The others are saved all the same, as its clients expect.
        save(&call.given(given))
            .unwrap_or_else(|error| json!({"status": "error", "message": error.message}))
    };
    let results = Vec::from_iter(items(&call["memories"]).iter().map(save_one));
    let count = |status: Value| results.iter().filter(|result| result["status"] == status).count();
    let (total, stored, repeats) =
        (results.len(), count(Value::Null), count("deduplicated".into()));
    Ok(json!({"total": total, "stored": stored, "deduplicated": repeats, "results": results}))
}

pub(super) fn search(call: &Call<'_>) -> Result<Value> {
    call.require_query()?;
    if call.flag("deep", false) {
        let hits =
            call.search(json!({"depth": "deep"}), DEEP_HITS)?.into_iter().map(|found| found.hit);
        return Ok(json!({"context": bundle::deep(call, hits.collect())?}));
    }
    let (limit, offset) =
        (call.count("limit", 10).min(limits::HITS), call.count("offset", 0).min(limits::HITS));
    let filter = json!({"kind": call["kind"], "tags": call["tags"], "now": call["reference_date"]});
    let found = call.search(filter, offset + limit + 1)?;
    let results = Vec::from_iter(found.iter().skip(offset).take(limit).map(|found| {
        let mut result = shown(&found.memory);
        // Its scores are from 0 to 1.
        result["score"] = (1.0 / (1.0 + (-f64::from(found.hit.score) / 4.0).exp())).into();
        (result["source"], result["session_ordinal"]) = ("hybrid".into(), Value::Null);
        result
    }));
    let has_more = found.len() > offset + limit;
    Ok(
        json!({"count": results.len(), "total": found.len(), "has_more": has_more, "limit": limit, "offset": offset, "results": results}),
    )
}

pub(super) fn recent(call: &Call<'_>) -> Result<Value> {
    let (limit, offset) = (call.count("limit", 100), call.count("offset", 0));
    let filter = json!({"kind": call["kind"], "since": call["since"]});
    let memories = call.list(filter, limit.saturating_add(offset))?;
    let memories = Vec::from_iter(memories.iter().skip(offset).map(shown));
    Ok(json!({"count": memories.len(), "memories": memories, "limit": limit, "offset": offset}))
}

pub(super) fn update(call: &Call<'_>) -> Result<Value> {
    let old = find(call)?;
    let mut fields = json!({"content": call["content"], "title": call["subject"], "tags": call["tags"], "metadata": old.text.metadata});
    if call["confidence"].is_number() {
        fields["metadata"]["confidence"] = call["confidence"].clone();
    }
    let memory = call.revise(&old, fields)?;
    Ok(json!({"id": uuid(&memory), "version": memory.version, "version_of": uuid(&memory)}))
}

pub(super) fn versions(call: &Call<'_>) -> Result<Value> {
    // Its clients know no cursor, so of a long history they get the latest.
    let id = call.id("id");
    let current = call.memory(&id)?.version;
    let mut first = 1;
    let versions = loop {
        let request = ListVersions::from_version(id.clone(), first);
        let page = call.engine.memories().versions(&call.who, request)?;
        if page.next_cursor.is_none() {
            break page.versions;
        }
        first = (current + 1).saturating_sub(page.versions.len() as u32).max(first + 1);
    };
    let mut reply =
        json!({"memory_id": call["id"], "versions": Vec::from_iter(versions.iter().map(shown))});
    if first > 1 {
        reply["omitted_versions"] = (first - 1).into();
    }
    Ok(reply)
}

pub(super) fn forget(call: &Call<'_>) -> Result<Value> {
    if call.flag("hard", false) {
        let purge = Purge { id: call.id("id"), in_trash: None };
        return call.engine.memories().purge(&call.who, purge).map(|_| confirmed(call, "deleted"));
    }
    call.forget(&find(call)?, call.word("reason")).map(|_| confirmed(call, "marked obsolete"))
}

pub(super) fn pin(call: &Call<'_>, pinned: bool) -> Result<Value> {
    call.revise(&find(call)?, json!({"pinned": pinned}))?;
    Ok(confirmed(call, if pinned { "pinned" } else { "unpinned" }))
}

/// The server reads no files, so this only says what to run.
pub(super) fn import_command(call: &Call<'_>) -> Result<Value> {
    let project = call.word("project").into_iter().flat_map(|name| ["--project", name]);
    let words = ["lorekeep", "import"].into_iter().chain(project);
    let command = shlex::try_join(words.chain(["--", call.text("directory")]));
    let command =
        command.map_err(|_| Error::invalid("directory must not hold a null character."))?;
    Ok(json!({
        "status": "not_imported", "directory": call["directory"], "mode": call.word("mode").unwrap_or("project"), "files_processed": 0,
        "files_skipped": 0, "chunks_found": 0, "stored": 0, "errors": 0,
        "message": format!("Nothing was imported: this server reads no files. Where the folder is, run:\n{command}"),
    }))
}
