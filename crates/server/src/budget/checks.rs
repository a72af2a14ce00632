//! Lets a client check the ties in a reply before it is cut to its budget.
//!
//! The server never sees a working tree. So a client that has one gets the reply whole, with the ties,
//! and cuts it itself: a note whose code is gone then makes room for another.

use lorekeep_engine::{Engine, Principal};
use std::collections::HashMap;

use lorekeep_types::{
    Briefing, Code, CodeCheck, Explored, Hit, Insights, Inspected, LogEvent, MemoryId, Recalled,
    Result, TiedNote,
};

/// It returns `None` if the memory turns out to name no code.
pub type CheckTie<'a> = &'a dyn Fn(&TiedNote) -> Option<CodeCheck>;

/// One memory in a reply.
pub struct Shown<'a> {
    pub id: &'a MemoryId,
    pub version: u32,
    pub code: &'a mut Option<Code>,
}

pub trait ShowsMemories {
    /// A session's log lists the reply as this.
    const EVENT: LogEvent = LogEvent::Lookup;

    /// Returns the id of the session that the call has started.
    fn session(&self) -> Option<&str> {
        None
    }

    fn memories(&mut self) -> impl Iterator<Item = Shown<'_>>;
}

/// Returns whether the reply now has any ties.
pub(crate) fn add_ties(
    engine: &Engine,
    who: &Principal,
    reply: &mut impl ShowsMemories,
) -> Result<bool> {
    if who.labels().tie().is_none() {
        return Ok(false);
    }
    let wanted = Vec::from_iter(reply.memories().map(|memory| (memory.id.clone(), memory.version)));
    for (memory, note) in reply.memories().zip(engine.memories().ties_of(who, &wanted)?) {
        *memory.code = note.map(|note| Code::Unchecked(Box::new(note)));
    }
    Ok(reply.memories().any(|memory| memory.code.is_some()))
}

/// Checks only the memories that stay in the reply once it is `cut`, since a briefing starts with hundreds.
/// A reply with no ties was cut by the server.
pub fn checked<T: ShowsMemories + Clone>(
    mut whole: T,
    cut: impl Fn(T) -> T,
    check: CheckTie<'_>,
) -> T {
    if whole.memories().all(|memory| memory.code.is_none()) {
        return whole;
    }
    loop {
        let (mut reply, mut results) = (cut(whole.clone()), HashMap::new());
        for Shown { id, code, .. } in reply.memories() {
            if let Some(Code::Unchecked(note)) = code {
                results.entry(id.clone()).or_insert_with(|| check(note));
            }
        }
        if results.is_empty() {
            return reply;
        }
        for Shown { id, code, .. } in whole.memories() {
            if let Some(result) = results.get(id) {
                *code = result.clone().map(|check| Code::Checked(Box::new(check)));
            }
        }
    }
}

fn shown(hit: &mut Hit) -> Shown<'_> {
    Shown { id: &hit.id, version: hit.version, code: &mut hit.code }
}

impl ShowsMemories for Recalled {
    const EVENT: LogEvent = LogEvent::Recall;

    fn memories(&mut self) -> impl Iterator<Item = Shown<'_>> {
        self.hits.iter_mut().map(shown)
    }
}

impl ShowsMemories for Briefing {
    const EVENT: LogEvent = LogEvent::Briefing;

    fn session(&self) -> Option<&str> {
        self.session.as_deref()
    }

    fn memories(&mut self) -> impl Iterator<Item = Shown<'_>> {
        self.sections.iter_mut().flat_map(|section| &mut section.hits).map(shown)
    }
}

impl ShowsMemories for Explored {
    fn memories(&mut self) -> impl Iterator<Item = Shown<'_>> {
        self.entities.iter_mut().flat_map(|node| &mut node.memories).map(shown)
    }
}

impl ShowsMemories for Insights {
    fn memories(&mut self) -> impl Iterator<Item = Shown<'_>> {
        let sides = self.conflicts.iter_mut().flat_map(|pair| [&mut pair.earlier, &mut pair.later]);
        sides.chain(&mut self.related).map(shown)
    }
}

impl ShowsMemories for Inspected {
    fn memories(&mut self) -> impl Iterator<Item = Shown<'_>> {
        std::iter::once(Shown {
            id: &self.memory.id,
            version: self.memory.version,
            code: &mut self.code,
        })
    }
}
