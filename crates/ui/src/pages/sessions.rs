//! What each agent was shown, and what it saved.

use std::collections::HashMap;

use askama::Template;
use itertools::Itertools;
use lorekeep_types::{
    EVERY_PROJECT, LogEntries, LogEntry, LogEvent, Memories, Memory, MemoryId, Result, SessionLog,
    SessionLogs, limits,
};
use serde_json::json;

use crate::frame::Page;
use crate::page_request::PageRequest;
use crate::words;

const LOGS_A_PAGE: usize = 12;
const ENTRIES_A_PAGE: usize = 20;

#[derive(Template)]
#[template(path = "sessions.html")]
struct Sessions<'a> {
    v: &'a PageRequest<'a>,
    list: SessionLogs,
    shown: Option<LogEntries>,
    /// These are the memories that the entries name, as they are now.
    memories: HashMap<MemoryId, Memory>,
    /// Each of those that has been superseded comes with its successor.
    successors: HashMap<MemoryId, MemoryId>,
}

impl Sessions<'_> {
    fn is_shown(&self, log: &SessionLog) -> bool {
        self.shown.as_ref().is_some_and(|shown| shown.log.id == log.id)
    }
}

fn told(event: &LogEvent) -> &'static str {
    match event {
        LogEvent::Briefing => "Briefing",
        LogEvent::Recall => "Recall",
        LogEvent::Lookup => "Looked up",
        LogEvent::PromptHook => "Added to a prompt",
        LogEvent::FileHook => "Added for a file",
        LogEvent::SubagentHook => "Pins for a subagent",
        LogEvent::Save => "Saved",
        LogEvent::Revision => "Changed",
        LogEvent::Deletion => "Deleted",
    }
}

fn title(log: &SessionLog) -> &str {
    log.task.as_deref().or(log.by.client.as_deref()).unwrap_or("Session")
}

/// The agent saw another version than the one that there is now.
fn has_changed_since(memory: &Memory, entry: &LogEntry) -> bool {
    memory.updated_at > entry.at
}

/// Opens the log that the address names, or else the latest, so that a note is two clicks from any page.
pub(crate) fn show(v: &PageRequest<'_>) -> Result<Page> {
    let mut defaults = json!({"project": EVERY_PROJECT, "limit": LOGS_A_PAGE});
    defaults["cursor"] = v.get("older").into();
    let list = v.engine.reports().logs(v.who, v.request(&["project", "session"], defaults)?)?;
    let latest = list.logs.first().map(|log| log.id);
    let shown = (latest.is_some() || !v.get("log").is_empty()).then(|| {
        let request =
            v.request(&["log", "cursor"], json!({"log": latest, "limit": ENTRIES_A_PAGE}))?;
        v.engine.reports().log(v.who, request)
    });
    let shown = shown.transpose()?;
    let entries = shown.iter().flat_map(|shown| &shown.entries);
    let ids = entries.flat_map(|entry| &entry.memories).map(|own| &own.id).unique().collect_vec();
    let (mut memories, successors) = (HashMap::new(), v.engine.memories().successors(v.who, &ids)?);
    for ids in ids.chunks(limits::HITS) {
        let request = json!({"project": EVERY_PROJECT, "ids": ids, "limit": limits::HITS});
        let Memories { memories: found, .. } =
            v.engine.memories().list(v.who, v.request(&[], request)?)?;
        memories.extend(found.into_iter().map(|memory| (memory.id.clone(), memory)));
    }
    Page::new("Sessions", &Sessions { v, list, shown, memories, successors })
}
