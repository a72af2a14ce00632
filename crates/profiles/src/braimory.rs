//! Braimory's tools, which answer in plain text.

use std::collections::HashMap;

use itertools::Itertools;
use jiff::SignedDuration;
use lorekeep_search::facts::suggest;
use lorekeep_server::profile::Profile;
use lorekeep_types::Shape::{Count, Items, List, Share};
use lorekeep_types::{Error, Kind, LogEvent, Memory, MemoryId, Result, limits, quoted};
use serde_json::{Value, json};

use crate::call::{Call, embedded, items, parsed, text};
use crate::format::{first_chars, inline, uuid};
use crate::graph::is_same;

const SUMMARY_CHARS: usize = 100;
const RELATIONS: &str = "Relations: ";

pub(super) const PROFILE: &Profile = &Profile {
    name: "braimory",
    server_name: "braimory",
    tools: tools! {
        capture_thought(content; tags: List, source) Adds [Write] "Save a thought for later." => capture;
        search_thoughts(query; threshold: Share, limit: Count(1, 50)) Reads [Read]
            "Search thoughts by meaning and keyword. threshold is the least similarity, from 0 to 1." => search;
        browse_recent(; limit: Count(1, 100), days: Count(1, 1_000_000), source) Reads [Read] "List the latest thoughts." => browse;
        update_thought(id; content, tags: List) Adds [Read, Write] "Change a thought. tags replace the old ones." => update;
        delete_thought(id) Removes [Read, Delete] "Move a thought to the trash." => delete;
        stats_overview() Reads [Read, Stats] "Count thoughts, with their commonest tags and sources." => stats;
        import_memory_graph(entities: Items(params!(name, entityType, observations: List)), relations: Items(params!(from, to, relationType)), source_device, imported_at)
            Adds [Read, Write] "Import the graph of the MCP memory server, as a thought for each entity." => import;
    },
    health: |is_ready| match is_ready {
        true => json!({"status": "ok", "db": "connected", "ollama": "connected"}),
        false => json!({"status": "degraded", "db": "unreachable", "ollama": "connected"}),
    },
    ..Profile::EMPTY
};

fn tags(memory: &Memory) -> String {
    if memory.text.tags.is_empty() { "none".to_owned() } else { memory.text.tags.join(", ") }
}

fn start(memory: &Memory) -> String {
    first_chars(&memory.text.content, SUMMARY_CHARS).split_whitespace().join(" ")
}

fn capture(call: &Call<'_>) -> Result<String> {
    let fields = json!({"content": call["content"], "tags": call["tags"], "source": call.word("source").unwrap_or("mcp")});
    let (memory, saved) = call.remember(fields)?;
    let sort =
        suggest(&memory).kind.filter(|kind| matches!(kind, Kind::Preference | Kind::Decision));
    let sort = sort.map_or("note".to_owned(), |kind| kind.to_string());
    let (id, tags, summary) = (uuid(&memory), tags(&memory), start(&memory));
    let mut reply =
        format!("Captured thought {id}\nTags: {tags}\nType: {sort}\nSummary: {summary}");
    if !saved.notes.is_empty() {
        reply += &format!("\n\nWarnings:\n{}", saved.notes.join("\n"));
    }
    Ok(reply)
}

fn entry(number: usize, lead: &str, memory: &Memory, source: &str) -> String {
    let (content, id, tags) = (inline(&memory.text.content), uuid(memory), tags(memory));
    format!("\n\n{number}. {lead}{content}\n   ID: {id} | Tags: {tags} | {source}{:.0}", memory.at)
}

/// The hits come in our order. Each shows its cosine, or if it has none, its share of the query's
/// words.
fn search(call: &Call<'_>) -> Result<String> {
    call.require_query()?;
    let by_cosine = json!({"query": call["query"], "project": call.project(), "mode": "vector", "limit": limits::HITS});
    let by_cosine = call.engine.recall().search(&call.who, parsed(by_cosine)?)?;
    let hits = by_cosine.hits.iter().filter(|_| !by_cosine.keyword_only);
    let cosines: HashMap<_, _> = hits.map(|hit| (&hit.id, hit.score)).collect();
    let threshold = call["threshold"].as_f64();
    let (hits, mut entries, mut shown) =
        (call.hits(json!({}), call.count("limit", 10))?, Vec::new(), Vec::new());
    for (rank, found) in hits.iter().enumerate() {
        let similarity =
            cosines.get(&found.hit.id).copied().unwrap_or(found.overlap).clamp(0.0, 1.0);
        if threshold.map_or(found.is_good_at(rank), |least| f64::from(similarity) > least) {
            let lead = format!("[{:.1}%] ", similarity * 100.0);
            entries.push(entry(entries.len() + 1, &lead, &found.memory, ""));
            shown.push(&found.memory);
        }
    }
    call.log(LogEvent::Recall, shown)?;
    Ok(match entries.len() {
        0 => "No matching thoughts found.".to_owned(),
        count => format!("Found {count} thoughts:{}", entries.concat()),
    })
}

fn browse(call: &Call<'_>) -> Result<String> {
    let days = call["days"].as_i64().filter(|days| *days < 365 * 2000);
    let since = days
        .and_then(|days| call.engine.now().checked_sub(SignedDuration::from_hours(24 * days)).ok());
    let memories =
        call.list(json!({"since": since, "source": call["source"]}), call.count("limit", 20))?;
    let entries = (1..).zip(&memories).map(|(number, memory)| {
        let source = memory.text.source.as_deref().unwrap_or("mcp");
        entry(number, "", memory, &format!("Source: {source} | "))
    });
    Ok(match memories.len() {
        0 => "No thoughts found.".to_owned(),
        count => format!("{count} recent thoughts:{}", entries.collect::<String>()),
    })
}

fn with_thought(call: &Call<'_>, work: impl FnOnce(Memory) -> Result<String>) -> Result<String> {
    let id = call.text("id").trim();
    if !id.contains('-') || id.parse::<MemoryId>().is_err() {
        return Err(Error::invalid(format!("id must be a UUID, not {}.", quoted(id))));
    }
    call.live("id")?.map_or_else(|| Ok(format!("Thought {id} not found.")), work)
}

fn update(call: &Call<'_>) -> Result<String> {
    with_thought(call, |old| {
        let memory =
            call.revise(&old, json!({"content": call["content"], "tags": call["tags"]}))?;
        let (id, content, tags) = (uuid(&memory), start(&memory), tags(&memory));
        Ok(format!("Updated thought {id}.\nContent: {content}...\nTags: {tags}"))
    })
}

fn delete(call: &Call<'_>) -> Result<String> {
    with_thought(call, |memory| {
        Ok(format!("Deleted thought {}.", uuid(&call.forget(&memory, None)?)))
    })
}

fn stats(call: &Call<'_>) -> Result<String> {
    let stats = call.stats("date,tag,source")?;
    let counts =
        |index: usize| stats.breakdowns.get(index).map_or(&[][..], |breakdown| &breakdown.counts);
    let day = |count: Option<&lorekeep_types::Count>| {
        count.map_or("none".to_owned(), |count| count.name.clone())
    };
    let lines = |index, most| -> String {
        let top = counts(index).iter().take(most);
        top.map(|count| format!("\n  {}: {}", count.name, count.memories)).collect()
    };
    Ok(format!(
        "Total thoughts: {}\nWith embeddings: {}\nWithout embeddings: {}\nDate range: {} → {}\n\nTop tags:{}\n\nSources:{}",
        stats.memories,
        embedded(&stats),
        stats.memories - embedded(&stats),
        day(counts(0).last()),
        day(counts(0).first()),
        lines(1, 10),
        lines(2, usize::MAX)
    ))
}

fn import(call: &Call<'_>) -> Result<String> {
    let (entities, relations) = (items(&call["entities"]), items(&call["relations"]));
    let (mut created, mut merged, mut failures) = (0, 0, Vec::new());
    for entity in entities {
        match import_entity(call, entity, relations) {
            Ok(true) => created += 1,
            Ok(false) => merged += 1,
            Err(error) => failures.push(format!("\n{}: {error}", quoted(text(&entity["name"])))),
        }
    }
    for relation in relations {
        call.link_globally(relation)?;
    }
    Ok(format!(
        "Imported the memory graph of {}:\n- Created: {created}\n- Merged: {merged}\n- Failed: {}\n- Total entities: {}\n- Total relations: {}{}",
        inline(call.text("source_device")),
        failures.len(),
        entities.len(),
        relations.len(),
        failures.concat()
    ))
}

/// Returns false if the entity was merged into the thought of an earlier import.
fn import_entity(call: &Call<'_>, entity: &Value, relations: &[Value]) -> Result<bool> {
    let (name, sort) = (text(&entity["name"]), text(&entity["entityType"]));
    call.track(name, sort, json!({}))?;
    let heading = format!("[{sort}: {name}]");
    let known = call.list(json!({"about": [name]}), usize::MAX)?;
    let known = known
        .into_iter()
        .find(|memory| is_same(memory.text.content.lines().next().unwrap_or_default(), &heading));
    let before = known.as_ref().map_or(&heading, |memory| &memory.text.content);
    let (lines, edges) = before.rsplit_once(&format!("\n{RELATIONS}")).unwrap_or((before, ""));
    let (mut content, mut edges) =
        (lines.to_owned(), Vec::from_iter(edges.split_terminator(", ").map(str::to_owned)));
    for observation in items(&entity["observations"]) {
        let line = format!("\n- {}", text(observation));
        if !format!("{content}\n").contains(&format!("{line}\n")) {
            content += &line;
        }
    }
    for relation in relations.iter().filter(|relation| relation["from"] == name) {
        let edge = format!("{} → {}", text(&relation["relationType"]), text(&relation["to"]));
        edges.extend(Some(edge).filter(|edge| !edges.contains(edge)));
    }
    if !edges.is_empty() {
        content += &format!("\n{RELATIONS}{}", edges.join(", "));
    }
    if let Some(memory) = known {
        return call.revise(&memory, json!({"content": content})).map(|_| false);
    }
    let device = call.text("source_device");
    let fields = json!({
        "content": content, "tags": [sort.to_lowercase(), name.to_lowercase()], "about": [name], "source": format!("import:memory:{device}"),
        "metadata": {"type": "reference", "imported_from": device, "imported_at": call["imported_at"]},
    });
    call.remember(fields).map(|_| true)
}
