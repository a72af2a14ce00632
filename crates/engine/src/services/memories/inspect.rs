//! Reads one memory by its id: its text, its lifecycle, its links, and the fields suggested for it.

use std::collections::{HashMap, HashSet};

use lorekeep_search::facts::{mentioned_names, rate_usefulness, suggest, tag_candidates};
use lorekeep_search::text::identifiers;
use lorekeep_store::{Reader, Record};
use lorekeep_types::requests::{ById, Inspect};
use lorekeep_types::{
    EVERY_PROJECT, Inspected, Lifecycle, Links, Memory, MemoryId, Permission, Result, Suggested,
};

use super::service::MemoryService;
use super::versions::{history, version_of};
use crate::base::Principal;
use crate::domain::graph::linked_to;
use crate::domain::view::View;
use crate::services::conflicts::open_conflicts_of;
use crate::services::maintenance::exemption;

/// Each list of links has at most this many entries.
const MAX_SHOWN: usize = 20;
const MAX_SUGGESTED_TAGS: usize = 5;

impl MemoryService<'_> {
    /// A memory in the trash is returned too.
    pub fn get(&self, who: &Principal, ById { id }: ById) -> Result<Memory> {
        who.require(Permission::Read)?;
        self.db.read(|reader| self.shown(reader, who, who.find(reader, &id)?.memory))
    }

    /// Shows the current version unless another is named, and counts as a use of the memory.
    pub fn inspect(&self, who: &Principal, request: Inspect) -> Result<Inspected> {
        let inspected = self.peek(who, request)?;
        self.usage.record([&inspected.memory.id], self.db.now());
        Ok(inspected)
    }

    /// Inspects without counting a use, for a person who is browsing.
    pub fn peek(&self, who: &Principal, Inspect { id, version, .. }: Inspect) -> Result<Inspected> {
        who.require(Permission::Read)?;
        self.db.read(|reader| {
            let current = who.find(reader, &id)?;
            let current_version = current.memory.version;
            let lifecycle = self.lifecycle(reader, &current)?;
            let shown = version_of(reader, who, &current, version.unwrap_or(current_version))?;
            let projects = who.readable_from(current.project);
            let view = View::new(reader, &projects, self.db.now()).shown_to(who);
            let reflections = reader.reflections_citing(&[current.key], view.now)?.into_iter();
            let reflections =
                view.reflections_worth_reading(reflections.take(MAX_SHOWN).collect())?;
            Ok(Inspected {
                links: Links {
                    beliefs: view.beliefs_from(current.key)?,
                    reflections,
                    ..self.links(reader, who, &shown)?
                },
                suggested: suggested(view, &current)?,
                history: history(reader, who, current)?,
                memory: self.shown(reader, who, shown.memory)?,
                current_version,
                standing: lifecycle,
                code: None,
            })
        })
    }

    /// Returns the memory that supersedes each of these, where one does.
    pub fn successors(
        &self,
        who: &Principal,
        ids: &[&MemoryId],
    ) -> Result<HashMap<MemoryId, MemoryId>> {
        View::read(self.db, who, Some(EVERY_PROJECT), |View { reader, projects, now, .. }| {
            let keys = Vec::from_iter(reader.keys_of(ids.iter().copied())?.into_values());
            let mut successors = HashMap::new();
            for (old, new) in reader.supersessions(Some(&keys), projects, now)? {
                let (old, new) = (reader.lifecycle(old)?, reader.lifecycle(new)?);
                successors.extend(who.sees(old.project).then_some((old.id, new.id)));
            }
            Ok(successors)
        })
    }

    fn lifecycle(&self, reader: &Reader<'_>, record: &Record) -> Result<Lifecycle> {
        let stored = reader.lifecycle(record.key)?;
        Ok(Lifecycle {
            strength: stored.usage.strength(self.db.now()),
            stability: stored.usage.stability,
            uses: stored.usage.uses,
            used_at: stored.usage.used_at,
            exempt: exemption(&stored).map(str::to_owned),
            admission: rate_usefulness(&record.memory.text, record.memory.kind, stored.novelty),
        })
    }

    fn links(&self, reader: &Reader<'_>, who: &Principal, record: &Record) -> Result<Links> {
        let visible = who.visible();
        let view = View::new(reader, &visible, self.db.now());
        let text = &record.memory.text;
        let pairs = reader.supersessions(Some(&[record.key]), view.projects, view.now)?;
        let successors =
            reader.memories(pairs.into_iter().rev().take(MAX_SHOWN).map(|(_, new)| new))?;
        let entities = linked_to(reader, text, &who.readable_from(record.project))?;
        let names = || entities.iter().flat_map(|entity| entity.fields.names());
        let is_unknown = |word: &&str| !names().any(|name| name.eq_ignore_ascii_case(word));
        let unknown = identifiers(&text.content).into_iter().filter(is_unknown);
        Ok(Links {
            superseded_by: successors.into_iter().map(|record| record.memory.id).collect(),
            identifiers: unknown.take(MAX_SHOWN).map(str::to_owned).collect(),
            entities: entities.into_iter().map(|entity| entity.fields.name).collect(),
            conflicts: open_conflicts_of(view, record.key, MAX_SHOWN)?,
            ..Links::default()
        })
    }
}

/// Uses the LLM's reading if there is one, or else rules that prefer tags already in use.
pub(super) fn suggested(view: View<'_>, record: &Record) -> Result<Suggested> {
    let memory = &record.memory;
    let mut suggested = match view.reader.suggestions(record.key)? {
        Some(reading) => reading,
        None => {
            let mut tags =
                view.reader.tags_among(tag_candidates(&memory.text.content), view.projects)?;
            let names = mentioned_names(memory).into_iter().map(|name| name.to_lowercase());
            tags.extend(names.filter(|name| name.chars().all(char::is_alphanumeric)));
            Suggested { tags, ..suggest(memory) }
        }
    };
    let mut known: HashSet<_> =
        memory.text.tags.iter().chain(&suggested.people).map(|name| name.to_lowercase()).collect();
    suggested.tags.retain(|tag| known.insert(tag.clone()));
    suggested.tags.truncate(MAX_SUGGESTED_TAGS);
    Ok(suggested)
}
