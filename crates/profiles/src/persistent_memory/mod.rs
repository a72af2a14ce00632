//! Persistent Memory Server's tools, which answer in JSON. Its three sorts of record are kinds of memory.

mod records;

use lorekeep_engine::PAIRING_TOKEN;
use lorekeep_server::profile::Profile;
use lorekeep_types::Shape::{self, Flag, List, OneOf, Time};
use lorekeep_types::details::{Grant, SnippetType};
use lorekeep_types::{Choice, Error, Kind, Result, Scope, Session, former, limits, path};
use serde_json::{Value, json};

use crate::call::{Call, if_found, items, parsed, text};
use crate::format::inline;
use records::Sort::{Agent, Memory, Snippet};
use records::{has_as_asked, time, without_nulls};

const SCOPE: Shape = OneOf(Scope::NAMES);
const TYPE: Shape = OneOf(SnippetType::NAMES);
const PERMISSION: Shape = OneOf(Grant::NAMES);
/// Older ones would pile up in every recall.
const CHECKPOINTS_RECALLED: usize = 5;

pub(super) const PROFILE: &Profile = &Profile {
    name: "persistent-memory",
    server_name: "persistent-memory-server",
    tools: tools! {
        memory_create(user, device, title, content, scope: SCOPE; projectPath, filePath, tags: List, expiresAt: Time) Adds [Read, Write]
            "Save a memory. The scopes project and file need projectPath (absolute), and file needs filePath (relative to it)."
            => |call| Memory.create(call, Kind::Fact);
        memory_read(id) Reads [Read] "Read a memory, even if it has expired." => |call| Memory.read(call);
        memory_update(id; user, device, title, content, scope: SCOPE, projectPath, filePath, tags: List, expiresAt: Time) Adds [Read, Write]
            "Change a memory. A null expiresAt clears it." => |call| Memory.update(call);
        memory_delete(id) Removes [Read, Delete] "Move a memory to the trash." => |call| Memory.delete(call);
        memory_list(; user, device, scope: SCOPE, projectPath, filePath, tags: List, includeExpired: Flag) Reads [Read]
            "List memories, oldest first." => |call| Memory.list(call).map(Value::from);
        memory_search(query, user; device, scope: SCOPE, projectPath, filePath, tags: List) Reads [Read]
            "Search memories by meaning and keyword. \"A phrase\" must appear; -word must not." => |call| Memory.search(call);
        memory_recall(user, projectPath; device, filePath) Reads [Read]
            "Call first. Returns all that applies to a project and a file, and to everything." => recall;
        context_checkpoint(user, device, title, summary; projectPath, tags: List) Adds [Read, Write]
            "Save where the work stands, for the next conversation." => checkpoint;
        snippet_create(user, device, title, content, type: TYPE; language, tags: List) Adds [Read, Write]
            "Save code or text for reuse." => |call| Snippet.create(call, Kind::Snippet);
        snippet_read(id) Reads [Read] "Read a snippet." => |call| Snippet.read(call);
        snippet_update(id; user, device, title, content, type: TYPE, language, tags: List) Adds [Read, Write]
            "Change a snippet. A null language clears it." => |call| Snippet.update(call);
        snippet_delete(id) Removes [Read, Delete] "Move a snippet to the trash." => |call| Snippet.delete(call);
        snippet_list(user; device, type: TYPE, tags: List) Reads [Read] "List snippets, oldest first." => |call| Snippet.list(call).map(Value::from);
        snippet_search(query, user; device, type: TYPE, tags: List) Reads [Read] "Search snippets." => |call| Snippet.search(call);
        agent_create(user, device, name, description, systemPrompt; model, tools: List, permission: PERMISSION, permissionExpiresAt: Time, tags: List)
            Adds [Read, Write] "Save an agent's configuration. It is read-only unless permission says otherwise." => |call| Agent.create(call, Kind::Agent);
        agent_read(id) Reads [Read] "Read an agent's configuration." => |call| Agent.read(call);
        agent_update(id; user, device, name, description, systemPrompt, model, tools: List, permission: PERMISSION, permissionExpiresAt: Time, tags: List)
            Adds [Read, Write] "Change an agent's configuration. Null clears model and permissionExpiresAt." => |call| Agent.update(call);
        agent_delete(id) Removes [Read, Delete] "Move an agent's configuration to the trash." => |call| Agent.delete(call);
        agent_list(user; device, tags: List) Reads [Read] "List agents' configurations, oldest first." => |call| Agent.list(call).map(Value::from);
        agent_search(query, user; device, tags: List) Reads [Read] "Search agents' configurations." => |call| Agent.search(call);
        session_list(; user, device, active: Flag) Reads [Read] "List sessions of work, newest first." => sessions;
        session_get(id) Reads [Read] "Read a session." => session;
        settings_get() Reads [] "Get the user and the device to name in calls." => settings;
    },
    ..Profile::EMPTY
};

fn recall(call: &Call<'_>) -> Result<Value> {
    let folder = path::normal(call.text("projectPath"));
    let file = call.word("filePath").map(|file| path::joined(&folder, &path::normal(file)));
    let applies = |record: &Value| {
        let own = path::normal(text(&record["projectPath"]));
        match text(&record["scope"]) {
            "global" => true,
            "project" => !own.is_empty() && path::within(&folder, &own).is_some(),
            _ => file == Some(path::joined(&own, &path::normal(text(&record["filePath"])))),
        }
    };
    let mut records =
        Memory.list(&call.given(json!({"user": call["user"], "device": call["device"]})))?;
    records.retain(applies);
    let is_a_checkpoint = |record: &Value| record["tags"][0] == "checkpoint";
    let mut left = records.iter().filter(|record| is_a_checkpoint(record)).count();
    records.retain(|record| {
        left -= usize::from(is_a_checkpoint(record));
        !is_a_checkpoint(record) || left < CHECKPOINTS_RECALLED
    });
    records.sort_by_key(|record| Scope::NAMES.iter().position(|scope| record["scope"] == *scope));
    records.iter_mut().for_each(|record| record["_matchReason"] = record["scope"].clone());
    Ok(records.into())
}

fn checkpoint(call: &Call<'_>) -> Result<String> {
    let (mut given, today) = (call.given.clone(), call.engine.now().strftime("%F").to_string());
    let scope = if call.word("projectPath").is_some() { "project" } else { "global" };
    given["tags"] = [&["checkpoint".into(), today.into()], items(&call["tags"])].concat().into();
    (given["content"], given["scope"]) = (call["summary"].clone(), scope.into());
    let record = Memory.create(&call.given(given), Kind::Checkpoint)?;
    let (id, title) = (text(&record["id"]), inline(text(&record["title"])));
    Ok(format!("Checkpoint saved ({id})\nTitle: {title}\nScope: {scope}"))
}

fn shown(session: &Session) -> Value {
    let transport =
        if session.token.as_deref() == Some(PAIRING_TOKEN) { "stdio" } else { "streamable-http" };
    without_nulls(json!({
        "id": former::as_uuid(&session.id), "sessionId": session.id, "user": session.user.as_deref().unwrap_or("anonymous"),
        "device": session.device.as_deref().unwrap_or("unknown"), "transport": transport, "createdAt": time(session.started_at),
        "updatedAt": time(session.ended_at.unwrap_or(session.started_at)), "closedAt": session.ended_at.map(time),
    }))
}

fn sessions(call: &Call<'_>) -> Result<Value> {
    let state = call["active"].as_bool().map(|is_open| if is_open { "open" } else { "ended" });
    let request =
        parsed(json!({"project": call.project(), "state": state, "limit": limits::HITS}))?;
    let sessions = call.engine.sessions().list(&call.who, request)?.sessions;
    let passes = |record: &Value| has_as_asked(call, record, &["user", "device"]);
    Ok(sessions.iter().map(shown).filter(passes).collect())
}

fn session(call: &Call<'_>) -> Result<Value> {
    let id = call.text("id");
    let found = if_found(call.session(id))?;
    found.as_ref().map(shown).ok_or_else(|| Error::not_found(format!("Session not found: {id}")))
}

fn settings(call: &Call<'_>) -> Result<Value> {
    let mut who = call.who.clone();
    let labels = who.labels_mut();
    Ok(without_nulls(json!({"defaultUser": labels.user, "defaultDevice": labels.device})))
}
