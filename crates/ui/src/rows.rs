//! A memory as one row of a list.

use jiff::Timestamp;
use lorekeep_search::text::{Query, window};
use lorekeep_server::deadline;
use lorekeep_types::details::{due, progress};
use lorekeep_types::{Audience, Hit, Kind, Memory, MemoryId, Object};

use crate::diff::marked;
use crate::markdown;
use crate::reasons::{Reason, reasons};
use crate::words::{plain, spelled};

const EXCERPT_BYTES: usize = 280;

pub(crate) struct Row {
    pub(crate) id: MemoryId,
    pub(crate) version: u32,
    pub(crate) title_html: Option<String>,
    pub(crate) excerpt_html: String,
    pub(crate) kind: Kind,
    /// A task's status, a snippet's language or an agent's permission.
    pub(crate) detail: Option<String>,
    pub(crate) project: Option<String>,
    pub(crate) author: Option<String>,
    pub(crate) user: Option<String>,
    pub(crate) audience: Audience,
    pub(crate) due: Option<String>,
    pub(crate) deleted_at: Option<Timestamp>,
    pub(crate) tags: Vec<String>,
    pub(crate) at: Timestamp,
    pub(crate) pinned: bool,
    pub(crate) weak: bool,
    pub(crate) outdated_by: Option<MemoryId>,
    pub(crate) superseded: bool,
    pub(crate) reasons: Vec<Reason>,
}

impl Row {
    pub(crate) fn of_hit(hit: Hit, query: &Query) -> Self {
        Self {
            title_html: hit.title.map(|title| marked(&title, &query.matches(&title))),
            excerpt_html: excerpt(hit.kind, &hit.excerpt, query),
            due: due(&hit.details).map(deadline),
            deleted_at: None,
            user: hit.user,
            audience: hit.audience,
            detail: detail(&hit.details),
            reasons: reasons(&hit.signals),
            id: hit.id,
            version: hit.version,
            kind: hit.kind,
            project: hit.project,
            author: hit.author,
            tags: hit.tags,
            at: hit.at,
            pinned: hit.pinned,
            weak: hit.weak,
            outdated_by: hit.outdated_by,
            superseded: hit.superseded,
        }
    }

    pub(crate) fn of_memory(memory: Memory) -> Self {
        Self::of_match(memory, &Query::default())
    }

    pub(crate) fn of_match(memory: Memory, query: &Query) -> Self {
        Self {
            title_html: memory.text.title.map(|title| marked(&title, &query.matches(&title))),
            excerpt_html: excerpt(memory.kind, &memory.text.content, query),
            due: due(&memory.text.details).map(deadline),
            deleted_at: memory.deleted_at,
            user: memory.created_by.user,
            audience: memory.audience,
            detail: detail(&memory.text.details),
            reasons: Vec::new(),
            id: memory.id,
            version: memory.version,
            kind: memory.kind,
            project: memory.project,
            author: memory.text.author,
            tags: memory.text.tags,
            at: memory.at,
            pinned: memory.pinned,
            weak: false,
            outdated_by: None,
            superseded: false,
        }
    }
}

/// The excerpt is cut around the first match.
fn excerpt(kind: Kind, text: &str, query: &Query) -> String {
    let text = &if kind == Kind::Snippet { text.to_owned() } else { markdown::to_text(text) };
    let span =
        window(text, query.matches(text).first().map_or(0, |first| first.start), EXCERPT_BYTES);
    let dots = |is_cut| if is_cut { "…" } else { "" };
    let shown = &text[span.clone()];
    let html = marked(shown, &query.matches(shown));
    format!("{}{html}{}", dots(span.start > 0), dots(span.end < text.len()))
}

fn detail(details: &Object) -> Option<String> {
    let named = || ["language", "permission"].iter().find_map(|name| details.get(*name)).map(plain);
    progress(details).map(spelled).or_else(named)
}
