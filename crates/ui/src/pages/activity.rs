//! What is being done to memories, and the audit log.

use askama::Template;
use lorekeep_types::{AuditEntries, AuditEvent, MemoryId, Result};
use serde_json::json;

use crate::frame::Page;
use crate::page_request::PageRequest;
use crate::words;

const NAMED_MEMORIES: usize = 2;
/// The rest are told by their names.
const ACTION_WORDS: [(&str, &str); 22] = [
    ("remember", "Saved"),
    ("remember_all", "Saved"),
    ("revise", "Changed"),
    ("forget", "Deleted"),
    ("delete_all", "Deleted"),
    ("undelete", "Restored"),
    ("purge", "Erased"),
    ("purge_all", "Erased"),
    ("tag_all", "Tagged"),
    ("import", "Imported"),
    ("relate", "Changed the graph"),
    ("start_session", "Started a session"),
    ("end_session", "Ended a session"),
    ("resolve_conflict", "Settled a conflict"),
    ("reopen_conflict", "Reopened a conflict"),
    ("reopen_finding", "Took back that a note still holds"),
    ("forget_folder", "Took a linked folder off the list"),
    ("maintain", "Ran maintenance"),
    ("create_link", "Made a sign-in link"),
    ("sign_in", "Signed in"),
    ("sign_out", "Signed out"),
    ("fail_sign_in", "Failed to sign in"),
];

#[derive(Template)]
#[template(path = "activity.html")]
struct Log<'a> {
    v: &'a PageRequest<'a>,
    is_audit: bool,
    page: AuditEntries,
}

fn told(event: &AuditEvent) -> String {
    let known = ACTION_WORDS.iter().find(|(action, _)| *action == event.action);
    known.map_or_else(|| words::spelled(&event.action), |(_, told)| (*told).to_owned())
}

/// Returns the memories to link to, and how many more there are.
fn named(event: &AuditEvent) -> (&[MemoryId], u64) {
    let first = &event.memories[..event.memories.len().min(NAMED_MEMORIES)];
    (first, event.memory_count.saturating_sub(first.len() as u64))
}

pub(crate) fn live(v: &PageRequest<'_>) -> Result<Page> {
    let page = v.engine.audit().activity(v.who, v.request(&["project", "cursor"], json!({}))?)?;
    Page::new("Activity", &Log { v, is_audit: false, page })
}

pub(crate) fn audit(v: &PageRequest<'_>) -> Result<Page> {
    let page = v.engine.audit().list(v.who, v.request(&["project", "cursor"], json!({}))?)?;
    Page::new("Audit log", &Log { v, is_audit: true, page })
}
