//! Reads from a reply's text which memories it shows, and what each costs, for the session's log.

use lorekeep_engine::{Engine, Principal};
use lorekeep_types::requests::Report;
use lorekeep_types::{LogEvent, LoggedMemory, MemoryId, Result};

use super::fit::BYTES_PER_TOKEN;

pub fn tokens_in(text: &str) -> usize {
    text.len().div_ceil(BYTES_PER_TOKEN)
}

/// Stored text is indented in a reply, so it cannot pass for a heading.
pub fn memories_in(reply: &str) -> Vec<LoggedMemory> {
    let id_in = |line: &str| -> Option<MemoryId> {
        line.trim_start_matches("Saved ").strip_prefix('[')?.split_once(']')?.0.parse().ok()
    };
    let lines = Vec::from_iter(reply.split_inclusive('\n'));
    let blocks = lines.chunk_by(|_, next| next.starts_with(' '));
    let memory = |block: &[&str]| {
        Some(LoggedMemory { id: id_in(block[0])?, tokens: tokens_in(&block.concat()) })
    };
    blocks.filter_map(memory).collect()
}

/// Reports that an agent was given this text.
pub fn report_of(event: LogEvent, text: &str, session: Option<&str>) -> Report {
    Report {
        event: Some(event),
        tokens: tokens_in(text),
        session: session.map(str::to_owned),
        memories: memories_in(text),
        checks: Vec::new(),
    }
}

/// Adds a reply that the server has finished to the caller's log.
pub fn log(engine: &Engine, who: &Principal, report: impl FnOnce() -> Report) -> Result<()> {
    if who.labels().is_unlogged { Ok(()) } else { engine.reports().take(who, report()).map(drop) }
}

#[test]
fn a_memory_costs_its_heading_and_its_indented_lines() {
    let reply =
        "Pinned:\n[m0123456789ab] fact\n  [m0123456789cd] is quoted\nRecent:\n[m0123456789ef] x";
    let found = memories_in(reply).into_iter().map(|own| (own.id.to_string(), own.tokens));
    assert_eq!(Vec::from_iter(found), [("m0123456789ab".into(), 13), ("m0123456789ef".into(), 5)]);
}
