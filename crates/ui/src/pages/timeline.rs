//! How a subject has changed: the memories that one replaces, and those that replace it.

use std::collections::{HashSet, VecDeque};

use askama::Template;
use lorekeep_types::requests::Inspect;
use lorekeep_types::{ErrorCode, Inspected, Memory, MemoryId, Result};

use crate::frame::Page;
use crate::page_request::PageRequest;
use crate::rows::Row;
use crate::words::{self, headline};

const MAX_MEMORIES: usize = 50;

#[derive(Template)]
#[template(path = "timeline.html")]
struct Timeline<'a> {
    v: &'a PageRequest<'a>,
    memory: &'a Memory,
    /// The latest comes first.
    entries: Vec<Entry>,
    is_cut: bool,
}

struct Entry {
    memory: Memory,
    row: Row,
    is_replaced: bool,
}

pub(crate) fn show(v: &PageRequest<'_>) -> Result<Page> {
    let memory = v.memory(&v.get("id").parse()?)?;
    let (mut entries, mut seen) = (Vec::new(), HashSet::from([memory.id.clone()]));
    let mut queue = VecDeque::<MemoryId>::from([memory.id.clone()]);
    while let Some(id) = queue.pop_front_if(|_| entries.len() < MAX_MEMORIES) {
        let Inspected { memory, links, .. } = match v.engine.memories().peek(v.who, Inspect::of(id))
        {
            // It has been erased.
            Err(error) if error.code == ErrorCode::NotFound => continue,
            outcome => outcome?,
        };
        let linked = memory.supersedes.iter().chain(&links.superseded_by);
        queue.extend(linked.filter(|id| seen.insert((*id).clone())).cloned());
        let is_replaced = !links.superseded_by.is_empty();
        entries.push(Entry { row: Row::of_memory(memory.clone()), memory, is_replaced });
    }
    entries.sort_by_key(|entry| std::cmp::Reverse((entry.memory.at, entry.memory.created_at)));
    let timeline = Timeline { v, memory: &memory, entries, is_cut: !queue.is_empty() };
    Page::new(format!("Timeline of {}", headline(&memory.text)), &timeline)
}
