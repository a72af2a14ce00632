//! Adds memories to a batch, and gives them their ids.

use lorekeep_search::aging::Usage;
use lorekeep_types::derived_id::IdInputs;
use lorekeep_types::export::{Exported, ExportedMemory, Hints, Home, Origin};
use lorekeep_types::{Kind, Memory, MemoryId, Text, limits};
use xxhash_rust::xxh3::xxh3_64;

use super::draft::Draft;
use super::state::ImportBatch;
use crate::error::Result;

impl ImportBatch {
    pub(crate) fn draft(&mut self, content: String) -> Draft {
        let text = Text { content, ..Text::default() };
        Draft {
            memory: Memory::new(MemoryId::from_random(0), text, self.options.now),
            home: self.default_home(),
            is_dated: false,
            used_at: None,
            uses: 0,
            claims: Vec::new(),
            hints: Hints::default(),
        }
    }

    /// Returns the origin of the next memory that this file has at `place`.
    pub(crate) fn origin(&mut self, place: &str) -> Origin {
        let earlier = self.file.places.entry(place.to_owned()).or_default();
        *earlier += 1;
        Origin::Place(xxh3_64(format!("{earlier} {place}").as_bytes()))
    }

    pub(crate) fn default_home(&mut self) -> Home {
        self.options.project.as_ref().and_then(|name| self.projects.named(name))
    }

    /// Other programs' data says which of it is global, but a note or a table does not.
    pub(crate) fn home_of_file(&mut self) -> Home {
        let is_here = self.options.project.is_none() && self.file.path_here.is_some();
        match self.options.here.as_ref().filter(|_| is_here) {
            Some(here) => self.projects.named(&here.project),
            None => self.default_home(),
        }
    }

    /// A memory with no former id gets one from all that it says, so that a second import finds it.
    /// So does a memory whose former id belongs to another record.
    /// Returns whether the batch has had the same memory.
    fn identify(&mut self, memory: &mut Memory, is_dated: bool) -> bool {
        let brought = Some(memory.id.clone()).filter(|id| *id != MemoryId::from_random(0));
        let inputs = IdInputs { project: memory.project.as_deref(), is_dated, earlier: 0 };
        let mut derived = inputs.id(memory);
        if brought.is_none() && matches!(memory.kind, Kind::Message | Kind::Event) {
            let times = self.file.occurrences.entry(derived.clone()).or_default();
            if *times > 0 {
                derived = IdInputs { earlier: *times, ..inputs }.id(memory);
            }
            *times += 1;
        }
        let is_its_own = |id: &MemoryId| self.ids.get(id).is_none_or(|known| *known == derived);
        memory.id = brought.filter(is_its_own).unwrap_or_else(|| derived.clone());
        // There can be millions of messages, and nothing refers to one that brought no id.
        let is_anonymous = memory.kind == Kind::Message && memory.id == derived;
        !is_anonymous && self.ids.insert(memory.id.clone(), derived).is_some()
    }

    pub(crate) fn add(&mut self, draft: Draft) -> Result<MemoryId> {
        let Draft { memory, home, is_dated, used_at, uses, claims, mut hints } = draft;
        let mut memory = self.validated(memory, &home)?;
        let is_a_copy = self.identify(&mut memory, is_dated);
        // Two files that share a memory would overwrite each other's edits.
        hints.origin.take_if(|_| is_a_copy);
        let (id, usage) = (memory.id.clone(), Usage::new(used_at.unwrap_or(memory.updated_at)));
        for old in &memory.supersedes {
            self.push_link(supersession(old, &memory));
        }
        self.push(
            Exported::Memory(Box::new(ExportedMemory {
                home,
                asserted_at: if memory.version > 1 { memory.updated_at } else { memory.at },
                memory,
                position: None,
                used_at: usage.used_at,
                uses,
                stability: usage.stability,
                novelty: 1.0,
                claims: claims.into_iter().map(|claim| (claim, false)).collect(),
                suggested: None,
                hints,
            })),
            is_a_copy,
        );
        Ok(id)
    }

    /// Links two memories that were added since the last part was sent.
    pub(crate) fn supersede(&mut self, old: &MemoryId, new: &MemoryId) {
        let found = self.records.iter_mut().rev().find_map(|(record, _)| match record {
            Exported::Memory(own) if own.memory.id == *new => Some(&mut own.memory),
            _ => None,
        });
        if let Some(new) = found.filter(|new| new.id != *old && new.supersedes.len() < limits::TAGS)
        {
            new.supersedes.push(old.clone());
            let link = supersession(old, new);
            self.push_link(link);
        }
    }

    /// Splits a text that is too long for one memory into several.
    pub(crate) fn add_in_parts(&mut self, mut draft: Draft) -> Result<()> {
        let whole = std::mem::take(&mut draft.memory.text.content);
        let mut rest = whole.as_str();
        while !rest.trim().is_empty() {
            let most = &rest[..rest.floor_char_boundary(limits::CONTENT_BYTES)];
            let cut = most.rfind('\n').filter(|at| most.len() < rest.len() && *at > most.len() / 2);
            let (part, after) = rest.split_at(cut.map_or(most.len(), |at| at + 1));
            rest = after;
            if !part.trim().is_empty() {
                let mut own = Draft { claims: Vec::new(), ..draft.clone() };
                own.memory.text.content = part.to_owned();
                self.add(own)?;
                if let Some(Origin::Place(place)) = &mut draft.hints.origin {
                    *place = place.wrapping_add(1);
                }
            }
        }
        Ok(())
    }

    /// `versions` are oldest first, each with its `updated_at`; the last is the current one.
    pub(crate) fn add_with_history(&mut self, mut versions: Vec<Draft>) -> Result<MemoryId> {
        let first = versions.first().ok_or("it has no version")?.memory.clone();
        let mut own_ids = Vec::new();
        for (number, Draft { memory, .. }) in (1..).zip(&mut versions) {
            own_ids.push(std::mem::replace(&mut memory.id, first.id.clone()));
            (memory.version, memory.at, memory.created_at) = (number, first.at, first.created_at);
        }
        let mut past = Vec::new();
        for (Draft { memory, home, .. }, next) in versions.iter().zip(&versions[1..]) {
            let (asserted_at, ended_at) =
                (memory.updated_at, next.memory.updated_at.max(memory.updated_at));
            let memory = Memory { deleted_at: None, delete_reason: None, ..memory.clone() };
            past.push((home.clone(), self.validated(memory, home)?, asserted_at, ended_at));
        }
        let id = self.add(versions.pop().ok_or("it has no version")?)?;
        for (home, memory, asserted_at, ended_at) in past {
            let memory = Box::new(Memory { id: id.clone(), ..memory });
            self.push(Exported::Version { home, memory, asserted_at, ended_at }, false);
        }
        for alias in own_ids.into_iter().filter(|own| *own != first.id) {
            self.push(Exported::Alias { alias, of: id.clone() }, false);
        }
        Ok(id)
    }

    pub(crate) fn has(&self, id: &MemoryId) -> bool {
        self.ids.contains_key(id)
    }
}

fn supersession(old: &MemoryId, new: &Memory) -> Exported {
    Exported::Supersession {
        old: old.clone(),
        new: new.id.clone(),
        recorded_at: new.updated_at,
        by_maintenance: false,
    }
}
