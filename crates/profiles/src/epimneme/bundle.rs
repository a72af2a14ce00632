//! Sessions, and our briefing as Epimneme's bundle.

use lorekeep_server::budget::{fitted, log, report_of, tokens_in};
use lorekeep_types::requests::Report;
use lorekeep_types::{
    Briefing, GLOBAL, Hit, LogEvent, LoggedMemory, Result, Session, Topic, former,
};
use serde_json::{Value, json};

use super::values::short;
use crate::call::{Call, if_found, parsed};
use crate::format::inline;

const TOKENS: usize = 7000;
const FULL: u8 = 3;
/// Each section is listed with the lowest tier that shows it.
const SECTIONS: [(u8, &str, &[Topic]); 8] = [
    (1, "Previous Session", &[Topic::Checkpoint]),
    (1, "Handoff Notes", &[Topic::Handoff]),
    (1, "Pinned Memories", &[Topic::Pinned]),
    (1, "Key Decisions", &[Topic::Decisions]),
    (2, "Known Issues", &[Topic::Open]),
    (2, "Procedures", &[Topic::Procedures]),
    (2, "User Preferences", &[Topic::Preferences]),
    (FULL, "Relevant Context", &[Topic::Path, Topic::Task, Topic::Recent]),
];

fn line(hit: &Hit) -> String {
    let subject =
        hit.title.as_ref().map(|title| format!("[{}] ", inline(title))).unwrap_or_default();
    format!("- {subject}{}", inline(&hit.excerpt))
}

/// Words the briefing, and adds it to the log of `session` or else of the caller.
fn written(call: &Call<'_>, briefing: Briefing, tier: u8, session: Option<&str>) -> Result<String> {
    let (briefing, mut memories) = (fitted(briefing, Some(TOKENS)), Vec::new());
    let mut lines = vec![format!("## Project: {}", briefing.project.as_deref().unwrap_or(GLOBAL))];
    lines.extend(briefing.description.as_deref().map(|text| format!("  {}", inline(text))));
    let has_handoff = briefing.sections.iter().any(|section| section.topic == Topic::Handoff);
    for (_, heading, topics) in SECTIONS.iter().filter(|(least, ..)| tier >= *least) {
        let sections = briefing.sections.iter().filter(|section| topics.contains(&section.topic));
        let hits = Vec::from_iter(sections.flat_map(|section| &section.hits));
        memories.extend(
            hits.iter()
                .map(|hit| LoggedMemory { id: hit.id.clone(), tokens: tokens_in(&line(hit)) }),
        );
        if !hits.is_empty() || (*topics == [Topic::Checkpoint] && has_handoff) {
            lines.push(format!("\n### {heading}"));
            lines.extend(hits.into_iter().map(line));
        }
    }
    if tier == FULL && !briefing.entities.is_empty() {
        lines.push("\n### Key Entities".to_owned());
        for entity in &briefing.entities {
            lines.push(format!("- **{}** ({})", entity.name, entity.entity_type));
        }
    }
    lines.extend(briefing.notes.iter().map(|note| format!("\n{note}")));
    let text = lines.join("\n");
    log(call.engine, &call.who, || Report {
        memories,
        ..report_of(LogEvent::Briefing, &text, session)
    })?;
    Ok(text)
}

fn briefing_of(call: &Call<'_>, project: Value) -> Result<Briefing> {
    call.engine.sessions().briefing(&call.who, parsed(json!({"project": project}))?)
}

/// Writes a bundle that has the hits of a deep search in place of those for a task.
pub(super) fn deep(call: &Call<'_>, hits: Vec<Hit>) -> Result<String> {
    let mut briefing = briefing_of(call, call.word("project").into())?;
    let left_out = [Topic::Recent, Topic::Handoff, Topic::Checkpoint];
    briefing.sections.retain(|section| !left_out.contains(&section.topic));
    for section in &mut briefing.sections {
        section.hits.retain(|own| hits.iter().all(|hit| hit.id != own.id));
    }
    briefing.sections.insert(0, lorekeep_types::Section { topic: Topic::Task, hits, omitted: 0 });
    written(call, briefing, FULL, None)
}

pub(super) fn shown(session: &Session) -> Value {
    let words = |hit: &Option<Hit>| hit.as_ref().map(|hit| hit.excerpt.clone());
    json!({
        "id": former::as_uuid(&session.id), "task": session.task, "started_at": session.started_at, "ended_at": session.ended_at,
        "summary": words(&session.summary), "handoff": words(&session.handoff),
    })
}

pub(super) fn start(call: &Call<'_>) -> Result<Value> {
    let tier =
        call.text("tier").strip_prefix('L').and_then(|digit| digit.parse().ok()).unwrap_or(FULL);
    let ended = parsed(json!({"project": call["project"], "state": "ended", "limit": 1}))?;
    let last = if_found(call.engine.sessions().list(&call.who, ended))?
        .and_then(|mut page| page.sessions.pop());
    let request = parsed(json!({"project": call["project"], "task": call["task"]}))?;
    let mut briefing = call.engine.sessions().start(&call.who, request)?;
    let (id, project) = (briefing.session.take().unwrap_or_default(), briefing.project.clone());
    // What bears on the task has a section of its own, which the lower tiers leave out.
    if tier < FULL {
        briefing = briefing_of(call, call["project"].clone())?;
    }
    let stats = call.stats("").ok();
    Ok(json!({
        "status": "started", "session_id": former::as_uuid(&id), "context": written(call, briefing, tier, Some(&id))?, "project": project,
        "last_session": last.as_ref().map(shown), "memory_count": stats.as_ref().map(|stats| stats.memories),
        "entity_count": stats.as_ref().map(|stats| stats.entities),
    }))
}

pub(super) fn end(call: &Call<'_>) -> Result<Value> {
    let id = former::session_id(call.text("session_id"));
    let status = match if_found(call.session(&id))? {
        None => "not_found",
        Some(session) => {
            // One that has ended is ended again, so that what was said is kept.
            let request =
                json!({"session": id, "summary": call["summary"], "handoff": call["handoff"]});
            call.engine.sessions().end(&call.who, parsed(request)?)?;
            if session.ended_at.is_some() { "already_ended" } else { "ended" }
        }
    };
    let message =
        format!("Session {} {}", short(call.text("session_id")), status.replace('_', " "));
    Ok(json!({"status": status, "message": message}))
}
