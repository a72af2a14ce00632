//! Pervault's tools, which answer in JSON, and the `/core` routes behind them.

use std::cmp::Reverse;

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_search::facts::suggest;
use lorekeep_server::profile::Profile;
use lorekeep_types::Shape::{self, Count, List, OneOf};
use lorekeep_types::requests::{Inspect, Sort};
use lorekeep_types::{Admission, Belief, Error, Evidence, Kind, Memory, MemoryId, Result, former};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

use crate::call::{Call, count_of, if_found, items, parsed};
use crate::format::uuid;
use crate::graph::relation_of;

const LIMIT: Shape = Count(1, 50);
const INTENT: Shape = OneOf(&[
    "generic",
    "correction_intent",
    "task_query",
    "project_query",
    "preference_query",
    "people_query",
    "persona_query",
    "summary_query",
]);
/// This limits each list in an explanation, and what an intent adds to a search.
const FEW: usize = 5;
const MAX_EDGES: usize = 12;

pub(super) const PROFILE: &Profile = &Profile {
    name: "pervault",
    server_name: "pervault-memory",
    tools: tools! {
        memory_store(content; tags: List) Adds [Write] "Save something about the user or their work." => store;
        memory_search(query; intent: INTENT, limit: LIMIT) Reads [Read] "Search memories by meaning and keyword." => search;
        memory_graph(query) Reads [Read] "Show how the people and things in the query are connected." => graph;
        memory_update(memory_id, content) Adds [Read, Write] "Reword a memory. Its earlier text is kept." => update;
        persona_get(; limit: LIMIT) Reads [Read] "List the user's lasting traits, the most certain first." => persona;
        reflections_list(; limit: LIMIT) Reads [Read] "List what several memories add up to." => reflections;
        memory_why(query) Reads [Read] "Say why something is believed, with the evidence." => why;
        memory_stats() Reads [Stats] "Count memories." => stats;
    },
    routes: routes! {
        GET "/core/health" () [] => |_| Ok(json!({"status": "ok", "db_id": "lorekeep"}));
        POST "/core/memory" (content; tags: List, source) [Write] => store;
        PATCH "/core/memory/{memory_id}" (memory_id, content) [Read, Write] => update;
        GET "/core/recall" (q; intent: INTENT, limit: LIMIT) [Read] => |call| search(&asked(call));
        GET "/core/graph" (q) [Read] => |call| graph(&asked(call));
        GET "/core/persona" (; limit: LIMIT) [Read] => persona;
        GET "/core/reflections" (; limit: LIMIT) [Read] => reflections;
        GET "/core/why" (q) [Read] => |call| why(&asked(call));
        GET "/core/stats" () [Stats] => stats;
    },
    failure: |error| {
        let text = json!({"error": error.message}).to_string();
        Ok(CallToolResult::success(vec![ContentBlock::text(text)]))
    },
    ..Profile::EMPTY
};

/// The routes call the query `q`.
fn asked<'a>(call: &Call<'a>) -> Call<'a> {
    call.given(json!({"query": call["q"], "intent": call["intent"], "limit": call["limit"]}))
}

fn time(time: Timestamp) -> String {
    time.strftime("%F %T").to_string()
}

fn kind(memory: &Memory) -> Value {
    let own = match suggest(memory).kind.unwrap_or(memory.kind) {
        Kind::Preference => "preference",
        Kind::Task | Kind::Issue => "task",
        Kind::Event | Kind::Decision | Kind::Checkpoint => "project_update",
        Kind::Fact => "fact",
        _ => "other",
    };
    memory.text.metadata.get("kind").cloned().unwrap_or_else(|| own.into())
}

fn importance(memory: &Memory) -> f64 {
    (memory.importance * 10.0).round().max(1.0)
}

fn item(memory: &Memory) -> Value {
    let status = memory.text.details.get("status").and_then(Value::as_str);
    let status = status.map(|status| match status {
        "done" | "closed" => "done",
        "cancelled" => "expired",
        _ => "open",
    });
    let kept = |name, default: Value| memory.text.metadata.get(name).cloned().unwrap_or(default);
    json!({
        "id": uuid(memory), "voice_record_id": null, "content": memory.text.content, "tags": memory.text.tags, "kind": kind(memory),
        "task_status": status, "emotion_score": kept("emotion_score", 0.0.into()), "consolidated": false, "importance": importance(memory),
        "admission_score": null, "admission_tier": kept("admission_tier", "standard".into()), "weight": 1.0,
        "last_referenced_at": null, "created_at": time(memory.at),
    })
}

fn store(call: &Call<'_>) -> Result<Value> {
    let source = call.word("source").unwrap_or("mcp");
    let tags = [items(&call["tags"]), &[format!("source:{source}").into()]].concat();
    let fields = json!({"content": call["content"], "tags": tags, "source": source});
    Ok(item(&call.remember(fields)?.0))
}

fn update(call: &Call<'_>) -> Result<Value> {
    let missing = || Error::not_found("Memory not found. memory_search finds the right id.");
    let old = call.live("memory_id")?.ok_or_else(missing)?;
    Ok(item(&call.revise(&old, json!({"content": call["content"]}))?))
}

fn search(call: &Call<'_>) -> Result<Value> {
    call.require_query()?;
    let limit = call.count("limit", 10);
    let result = |memory: &Memory, source: &str| json!({"content": memory.text.content, "source": source, "memory_id": uuid(memory), "kind": kind(memory), "created_at": time(memory.at)});
    let listed = |filter, source| -> Result<Vec<_>> {
        Ok(call.list(filter, FEW)?.iter().map(|memory| result(memory, source)).collect())
    };
    let of_a_trait = |belief: &Belief| {
        let id = format!("persona:{}", former::uuid_of(belief.id.unwrap_or_default() as u64));
        json!({"content": belief.statement, "source": "persona", "memory_id": id, "kind": "persona", "created_at": time(belief.valid_from)})
    };
    let found = call.search(json!({}), limit)?;
    let found = found.iter().map(|found| result(&found.memory, "hybrid")).collect();
    let lists = match call.text("intent") {
        "task_query" => {
            [listed(json!({"kind": "task", "details": {"status": "open"}}), "pattern")?, found]
        }
        "persona_query" => [traits(call)?.iter().take(FEW).map(of_a_trait).collect(), found],
        "preference_query" => [found, listed(json!({"kind": "preference"}), "pattern")?],
        "summary_query" => [found, listed(json!({}), "recent")?],
        _ => [found, Vec::new()],
    };
    let results = lists.into_iter().flatten().unique_by(|result| result["memory_id"].clone());
    let results = Vec::from_iter(results.take(limit));
    Ok(json!({"query": call["query"], "intent": call["intent"], "results": results}))
}

fn graph(call: &Call<'_>) -> Result<Value> {
    call.require_query()?;
    let query = call.text("query").trim().to_lowercase();
    let is_meant = |name: &String| {
        name.to_lowercase().contains(&query) || query.contains(&name.to_lowercase())
    };
    let edges = call.graph()?.edges;
    let meant = edges.iter().rev().filter(|edge| is_meant(&edge.from) || is_meant(&edge.to));
    let lines = meant.map(|edge| format!("{} -> {} -> {}", edge.from, relation_of(edge), edge.to));
    Ok(json!({"query": call["query"], "graph_context": lines.take(MAX_EDGES).join("; ")}))
}

fn insights(call: &Call<'_>, query: &Value) -> Result<lorekeep_types::Insights> {
    let request =
        json!({"query": query, "project": call.project(), "limit": call.count("limit", 10)});
    call.engine.insights().ask(&call.who, parsed(request)?)
}

fn traits(call: &Call<'_>) -> Result<Vec<Belief>> {
    Ok(insights(call, &Value::Null)?.persona)
}

fn last_updated(belief: &Belief) -> String {
    time(belief.supporting.first().map_or(belief.valid_from, |latest| latest.at))
}

fn key(belief: &Belief) -> String {
    belief.predicate.as_deref().unwrap_or_default().to_lowercase().replace(' ', "_")
}

fn persona(call: &Call<'_>) -> Result<Value> {
    let shown = |belief: &Belief| {
        json!({
            "trait_key": key(belief), "trait_value": belief.object, "confidence": belief.confidence,
            "evidence_count": belief.evidence_count, "last_updated": last_updated(belief),
        })
    };
    Ok(json!({"traits": Vec::from_iter(traits(call)?.iter().map(shown))}))
}

fn reflection(call: &Call<'_>, reflection: &lorekeep_types::Reflection) -> Result<Value> {
    let saved = reflection.memory.as_ref().map(|id| call.memory(id)).transpose()?;
    let digest = || {
        let quotes = reflection.evidence.iter().map(|evidence| &evidence.quote).join(" / ");
        format!("{}: {quotes}", reflection.topic.as_deref().unwrap_or_default())
    };
    Ok(json!({
        "id": saved.as_ref().map_or_else(|| former::uuid_of(reflection.id.unwrap_or_default() as u64), uuid),
        "insight": reflection.text.clone().unwrap_or_else(digest), "importance": saved.as_ref().map_or(5.0, importance),
        "created_at": time(reflection.created_at),
    }))
}

fn reflections(call: &Call<'_>) -> Result<Value> {
    let all = insights(call, &Value::Null)?.reflections;
    let mut shown = all.iter().map(|one| reflection(call, one)).collect::<Result<Vec<_>>>()?;
    shown.sort_by_key(|one| Reverse(one["importance"].as_f64().map(|points| points as u8)));
    Ok(json!({"reflections": shown}))
}

fn evidence(call: &Call<'_>, id: &MemoryId) -> Result<Value> {
    let inspected = call.engine.memories().inspect(&call.who, Inspect::of(id.clone()));
    let Some(inspected) = if_found(inspected)? else {
        return Ok(json!({"memory_id": former::as_uuid(id.as_str()), "missing": true}));
    };
    let (memory, admission) = (&inspected.memory, inspected.standing.admission);
    Ok(json!({
        "memory_id": uuid(memory), "content": memory.text.content, "kind": kind(memory), "weight": inspected.standing.strength,
        "importance": importance(memory), "created_at": time(memory.at),
        "admission": {
            "tier": if admission.score < Admission::LOW { "low_value" } else { "standard" }, "total_score": admission.score,
            "score_utility": admission.kind, "score_confidence": admission.specificity, "score_novelty": admission.novelty,
            "score_recency": 1.0, "created_at": time(memory.updated_at),
        },
    }))
}

fn why(call: &Call<'_>) -> Result<Value> {
    call.require_query()?;
    let cited = |all: &[Evidence]| {
        all.iter().take(FEW).map(|one| evidence(call, &one.id)).collect::<Result<Vec<_>>>()
    };
    let (insights, mut beliefs) = (insights(call, &call["query"])?, Vec::new());
    for belief in insights.beliefs.iter().take(FEW) {
        let evidence = cited(&belief.supporting)?;
        let revisions = belief.history.windows(2).map(|pair| {
            json!({"old_value": pair[0].statement, "new_value": pair[1].statement, "trigger": former::as_uuid(pair[1].memory.as_str()), "created_at": time(pair[1].valid_from)})
        });
        beliefs.push(match belief.sort {
            Sort::Trait => json!({
                "type": "persona", "statement": format!("{}: {}", key(belief), belief.object.as_deref().unwrap_or_default()),
                "confidence": belief.confidence, "evidence_count": belief.evidence_count, "last_updated": last_updated(belief),
                "revisions": Vec::from_iter(revisions), "evidence": evidence,
            }),
            _ => json!({"type": "fact", "statement": belief.statement, "kind": "fact", "created_at": time(belief.valid_from), "evidence": evidence}),
        });
    }
    for one in insights.reflections.iter().take(FEW) {
        let shown = reflection(call, one)?;
        beliefs.push(json!({
            "type": "reflection", "statement": shown["insight"], "importance": shown["importance"], "created_at": shown["created_at"],
            "evidence": cited(&one.evidence)?,
        }));
    }
    let found = call.search(json!({}), FEW)?;
    let mut supporting: Vec<_> =
        found.iter().map(|found| evidence(call, &found.hit.id)).try_collect()?;
    supporting.iter_mut().for_each(|memory| memory["retrieval_channel"] = "hybrid".into());
    let channels =
        if supporting.is_empty() { json!({}) } else { json!({"hybrid": supporting.len()}) };
    Ok(
        json!({"query": call["query"], "beliefs": beliefs, "supporting_memories": supporting, "retrieval_channels": channels}),
    )
}

fn stats(call: &Call<'_>) -> Result<Value> {
    let stats = call.stats("date")?;
    let tiers =
        [("standard", stats.memories - stats.low_admission), ("low_value", stats.low_admission)];
    let tiers = Value::from_iter(tiers.into_iter().filter(|(_, count)| *count > 0));
    let today = count_of(&stats, &call.engine.now().strftime("%F").to_string());
    Ok(json!({"total_memories": stats.memories, "today_count": today, "by_tier": tiers}))
}
