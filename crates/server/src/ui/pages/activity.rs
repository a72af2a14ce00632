//! What is being done to memories, and the audit log.

use askama::Template;
use lorekeep_types::{AuditEntries, Deed, MemoryId, Result};
use serde_json::json;

use crate::ui::frame::Page;
use crate::ui::visit::Visit;
use crate::ui::words;

const NAMED_MEMORIES: usize = 2;
/// The rest are told by their names.
const DEEDS: [(&str, &str); 18] = [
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
    ("maintain", "Ran maintenance"),
    ("sign_in", "Signed in"),
    ("sign_out", "Signed out"),
    ("fail_sign_in", "Failed to sign in"),
];

#[derive(Template)]
#[template(path = "ui/activity.html")]
struct Log<'a> {
    v: &'a Visit<'a>,
    is_audit: bool,
    page: AuditEntries,
}

fn told(deed: &Deed) -> String {
    let known = DEEDS.iter().find(|(action, _)| *action == deed.action);
    known.map_or_else(|| words::spelled(&deed.action), |(_, told)| (*told).to_owned())
}

/// With how many more there are.
fn named(deed: &Deed) -> (&[MemoryId], u64) {
    let first = &deed.memories[..deed.memories.len().min(NAMED_MEMORIES)];
    (first, deed.memory_count.saturating_sub(first.len() as u64))
}

pub(in crate::ui) fn live(v: &Visit<'_>) -> Result<Page> {
    let page = v.engine.activity(v.who, &v.request(&["project", "cursor"], json!({}))?)?;
    Page::new("Activity", &Log { v, is_audit: false, page })
}

pub(in crate::ui) fn audit(v: &Visit<'_>) -> Result<Page> {
    let page = v.engine.audit(v.who, &v.request(&["project", "cursor"], json!({}))?)?;
    Page::new("Audit log", &Log { v, is_audit: true, page })
}
