//! The list that `lorekeep check` prints, and that the prompt `check` hands to an agent.

use std::cmp::Reverse;

use itertools::Itertools;
use lorekeep_server::{code_facts, one_line};
use lorekeep_types::{CodeCheck, CodeState, MemoryId, TiedNote};
use serde::Serialize;

const OPENING_BYTES: usize = 100;

#[derive(Serialize)]
pub(crate) struct Findings {
    /// What is gone comes first, and what is current last.
    notes: Vec<Finding>,
    /// This checkout cannot tell the state of these.
    unknown: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    id: MemoryId,
    #[serde(flatten)]
    check: CodeCheck,
    /// The start of the note.
    excerpt: String,
}

impl Findings {
    pub(crate) fn new(checks: Vec<(TiedNote, CodeCheck)>) -> Self {
        let findings = checks.into_iter().map(|(note, check)| Finding {
            id: note.id,
            check,
            excerpt: one_line(note.text.trim(), OPENING_BYTES),
        });
        let sorted =
            findings.sorted_by_cached_key(|own| (Reverse(own.check.state), own.check.path.clone()));
        let (unknown, notes) = sorted.partition(|own| own.check.state == CodeState::Unknown);
        Self { notes, unknown }
    }

    pub(crate) fn has_flags(&self) -> bool {
        self.notes.iter().any(|own| own.check.is_flagged())
    }

    /// Lists up to `limit` of the notes that are `wanted`, and counts them all.
    pub(crate) fn text(&self, wanted: impl Fn(&CodeCheck) -> bool, limit: usize) -> String {
        let all = || self.notes.iter().chain(&self.unknown);
        let listed = all().filter(|own| wanted(&own.check)).collect_vec();
        let mut lines = listed.iter().take(limit).map(|own| own.entry()).collect_vec();
        lines.extend(
            (listed.len() > limit)
                .then(|| format!("And {} more, for another time.", listed.len() - limit)),
        );
        let counts = all().map(|own| own.check.state).dedup_with_count();
        let counts = counts.map(|(count, state)| format!("{count} {state}")).join(", ");
        lines.push(match counts.as_str() {
            "" => "No note of this folder's project is tied to code.".to_owned(),
            _ => format!("Notes that are tied to code: {counts}."),
        });
        lines.join("\n")
    }
}

impl Finding {
    fn entry(&self) -> String {
        let Self { id, check, excerpt } = self;
        let path = one_line(check.path.as_deref().unwrap_or_default(), 200);
        let unflagged = (!check.is_flagged()).then(|| format!("{path} {}", check.state));
        let facts = unflagged.into_iter().chain(code_facts(check, None)).join(" · ");
        format!("[{id}] {facts}\n  {excerpt}")
    }
}
