//! Epimneme's tools, which answer in Markdown. They are its REST routes put into words.

mod bundle;
mod entities;
mod guides;
mod memories;
mod projects;
mod rest;
mod values;

use lorekeep_server::profile::{Answer, Profile};
use lorekeep_types::Result;
use lorekeep_types::Shape::{Flag, Object, OneOf, Share};
use serde_json::{Value, json};

use crate::call::{Call, if_found, items, text};
use crate::format::{first_chars, inline};
use crate::tables::NUMBER;
use values::{DIRECTION, ENTITY_KIND, KIND, TIER, short};

pub(super) const PROFILE: &Profile = &Profile {
    name: "epimneme",
    server_name: "epimneme",
    tools: tools! {
        session_start(; project, task, tier: TIER) AddsAnew [Read, Write]
            "Call first. Starts a session, and returns what to know. tier is how much: from L0 to L3."
            => |call| said(bundle::start(call)?, |reply| format!("session_id: {}\n\n{}", text(&reply["session_id"]), text(&reply["context"])));
        session_end(session_id, summary; handoff) Adds [Read, Write] "Call last, with what was done and what is left."
            => |call| said(bundle::end(call)?, message);
        remember(content; kind: KIND, project, subject, tags, confidence: Share, supersedes, related_to, session_id, forget_id) Adds [Write]
            "Save a memory. tags and related_to (entities) have commas between. With forget_id, that memory is forgotten instead, and content is the reason."
            => remember;
        recall(query; project, kind: KIND, tags, limit: NUMBER, deep: Flag) Reads [Read]
            "Search memories by meaning and keyword. deep follows the graph, and adds the project's decisions and issues."
            => |call| said(memories::search(call)?, hits);
        project_status(project; description, path) Adds [Read, Stats] "Show a project's counts, last session and decisions. Creates it if it is new."
            => project_status;
        project_set_persistent(project; enabled: Flag) Adds [Read, Write] "Have maintenance leave a project's memories alone."
            => |call| said(projects::set_persistent(call, call.flag("enabled", true))?, |reply| {
                let state = if reply["persistent_memories"] == true { "enabled" } else { "disabled" };
                format!("Persistent memories {state} for project {}", text(&reply["project"]))
            });
        entity_track(name, kind: ENTITY_KIND; project, properties: Object) Adds [Read, Write] "Track an entity, or add to its properties."
            => |call| said(entities::track(call)?, |reply| format!("Tracking entity: {} ({})", text(&reply["name"]), text(&reply["kind"])));
        entity_relate(from_entity, relation, to_entity) Adds [Read, Write] "Relate two entities. Missing ones are created."
            => |call| said(entities::relate(call)?, message);
        entity_explore(entity; depth: NUMBER, direction: DIRECTION, project) Reads [Read] "Walk the graph from an entity."
            => |call| said(entities::explore(call)?, connections);
        bulk_import(directory; mode: OneOf(&["project", "chat"]), project, limit: NUMBER) Reads [] "Get the command that imports a folder."
            => |call| said(memories::import_command(call)?, message);
    },
    documents: Some(guides::DOCUMENTS),
    prompts: guides::PROMPTS,
    routes: rest::ROUTES,
    health: |is_ready| json!({"status": if is_ready { "healthy" } else { "unhealthy" }, "version": env!("CARGO_PKG_VERSION")}),
    ..Profile::EMPTY
};

fn said(reply: Value, words: impl FnOnce(&Value) -> String) -> Result<Answer> {
    let text = words(&reply);
    Ok(Answer { structured: Some(json!({"result": text})), text })
}

fn message(reply: &Value) -> String {
    text(&reply["message"]).to_owned()
}

fn remember(call: &Call<'_>) -> Result<Answer> {
    if call.word("forget_id").is_some() {
        let request = call.given(json!({"id": call["forget_id"], "reason": call["content"]}));
        let missing =
            || json!({"message": format!("Memory {} not found", short(call.text("forget_id")))});
        return said(if_found(memories::forget(&request))?.unwrap_or_else(missing), message);
    }
    said(memories::save(call)?, |reply| {
        if reply["status"] == "deduplicated" {
            return message(reply);
        }
        let (id, content) = (text(&reply["id"]), inline(first_chars(text(&reply["content"]), 100)));
        let mut lines =
            vec![format!("Stored [{}] {}: {content}\n  id: {id}", text(&reply["kind"]), short(id))];
        lines.extend(reply.get("potential_conflicts").map(|_| "Potential conflicts:".to_owned()));
        for other in items(&reply["potential_conflicts"]) {
            let similarity = other["similarity"].as_f64().unwrap_or_default();
            let (id, content) = (text(&other["id"]), inline(text(&other["content"])));
            lines.push(format!("- ({similarity:.2}) {content}\n  id: {id}"));
        }
        lines.extend(items(&reply["notes"]).iter().map(|note| text(note).to_owned()));
        lines.join("\n")
    })
}

fn hits(reply: &Value) -> String {
    let hit = |hit: &Value| {
        let subject = hit["subject"].as_str().map(|subject| format!(" [{}]", inline(subject)));
        let subject = subject.unwrap_or_default();
        let score = hit["score"].as_f64().unwrap_or_default();
        let project = first_chars(hit["project_id"].as_str().unwrap_or("global"), 8);
        let [id, kind, content] = ["id", "kind", "content"].map(|field| text(&hit[field]));
        format!("\n- ({score:.2}) **{kind}**{subject} @{project}: {}\n  id: {id}", inline(content))
    };
    match (reply["context"].as_str(), items(&reply["results"])) {
        (Some(context), _) => context.to_owned(),
        (None, []) => "No memories found.".to_owned(),
        (None, hits) => {
            format!("Found {} memories:\n{}", hits.len(), String::from_iter(hits.iter().map(hit)))
        }
    }
}

fn project_status(call: &Call<'_>) -> Result<Answer> {
    if if_found(call.project_named(call.project()))?.is_none() {
        projects::create(&call.given(json!({"name": call["project"], "description": call["description"], "path": call["path"]})))?;
    }
    let totals = projects::stats(&call.given(json!({})))?;
    said(projects::status(call)?, |status| {
        let mut lines = vec![format!("## Project: {}", text(&status["project"]["name"]))];
        lines.extend(status["project"]["description"].as_str().map(inline));
        lines.push(format!("- Memories: {}", status["memory_count"]));
        lines.push(format!("- Entities: {}", status["entity_count"]));
        lines.push(format!("- Open issues: {}", status["open_issues"]));
        let last = &status["last_session"];
        let words =
            ["summary", "task", "started_at"].into_iter().find_map(|field| last[field].as_str());
        lines.extend(words.map(|words| format!("\n### Last Session\n- {}", inline(words))));
        let decisions = items(&status["recent_decisions"]);
        lines.extend((!decisions.is_empty()).then(|| "\n### Recent Decisions".to_owned()));
        lines.extend(
            decisions.iter().map(|decision| format!("- {}", inline(text(&decision["content"])))),
        );
        let [memories, entities, projects] =
            ["total_memories", "total_entities", "total_projects"].map(|field| &totals[field]);
        lines.push(format!(
            "\n### Server\n{memories} memories, {entities} entities, {projects} projects"
        ));
        lines.join("\n")
    })
}

fn connections(reply: &Value) -> String {
    let mut lines = Vec::new();
    for reached in items(&reply["connections"]) {
        let entity = &reached["entity"];
        lines.push(format!("- **{}** ({})", text(&entity["name"]), text(&entity["kind"])));
        for edge in items(&reached["relationships"]) {
            lines.push(format!("  --[{}]--> {}", text(&edge["relation"]), text(&edge["to"])));
        }
    }
    if lines.is_empty() {
        format!("No connections found for {}", reply["entity"])
    } else {
        lines.join("\n")
    }
}
