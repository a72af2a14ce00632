//! Merges a repeated save into the memory that it repeats, if that overwrites nothing.

use lorekeep_store::{ProjectKey, Record};
use lorekeep_types::requests::Remember;
use lorekeep_types::{Kind, Memory, Object, Result, Text, details};

use super::editor::Edit;

impl Edit<'_> {
    /// Adds what the save brings to the memory that it repeats, as a new version. `saved` is what it
    /// would be as a memory of its own.
    pub(super) fn join_repeat(
        &self,
        request: &Remember,
        saved: &Memory,
        project: ProjectKey,
    ) -> Result<Option<Record>> {
        // The same words can be said, and the same thing happen, any number of times.
        if matches!(saved.kind, Kind::Message | Kind::Event) && request.fields.at.is_none() {
            return Ok(None);
        }
        let merge = |known: &Memory| self.merged(known, request, saved);
        let known = self.writer.repeat_of(saved, project, |known| merge(known).is_some())?;
        let Some(known) = known else { return Ok(None) };
        let Some(memory) = merge(&known.memory) else { return Ok(None) };
        self.writer.reassert(known.key, saved.at)?;
        self.writer.set_usage(known.key, self.writer.lifecycle(known.key)?.usage.used(self.now))?;
        self.reinstate(&known, saved)?;
        if let Some(status) = details::progress(&memory.text.details)
            && status.broadly() == details::Progress::Closed
            && request.fields.details.as_ref().is_none_or(Object::is_empty)
        {
            self.note(format!("Its status is {status}; revise can open it again."));
        }
        if let Some(time) = memory.expires.filter(|_| request.fields.expires.is_none()) {
            self.note(format!("It expires at {time:.0}; revise can clear that."));
        }
        let changed = memory.differences(&known.memory);
        if !changed.is_empty() {
            self.note(format!("Changed: {}.", changed.join(", ")));
        }
        let next = Record { asserted_at: known.asserted_at.max(saved.at), memory, ..known.clone() };
        self.add_version(&known, next).map(Some)
    }

    /// Returns `None` if the save would overwrite any value of `known`.
    fn merged(&self, known: &Memory, request: &Remember, saved: &Memory) -> Option<Memory> {
        let given = request.text();
        let mut text = known.text.merged_with(&given)?;
        details::lapse(&mut text.details, self.now);
        let details = details::merged(known.kind, &text.details, &given.details).ok()?;
        // Nobody chose a default importance, and a repeat revives an expired memory.
        let importance = Some(known.importance).filter(|own| *own != Memory::DEFAULT_IMPORTANCE);
        let has_expired = known.has_expired(self.now);
        let (user, expires) = (&saved.created_by.user, request.fields.expires);
        // A linked folder takes over what was imported from its files, which is nobody's.
        let takes_over =
            known.created_by.user.is_none() && given.metadata.contains_key(Text::LINKED_FILE);
        let overwrites = text.details.iter().any(|(name, own)| details.get(name) != Some(own))
            || importance.zip(request.fields.importance).is_some_and(|(own, given)| own != given)
            || (expires.is_some() && expires != known.expires && !has_expired)
            || (user.is_some() && *user != known.created_by.user && !takes_over);
        if overwrites {
            return None;
        }
        text.details = details;
        let mut memory = Memory {
            text,
            pinned: known.pinned || saved.pinned,
            importance: request.fields.importance.unwrap_or(known.importance),
            expires: if has_expired { expires } else { known.expires },
            ..known.clone()
        };
        // A resent save names what it named before; it cannot be meant to replace itself.
        for id in saved.supersedes.iter().filter(|id| **id != known.id) {
            if !memory.supersedes.contains(id) {
                memory.supersedes.push(id.clone());
            }
        }
        Some(memory)
    }

    /// If the repeat supersedes its own successor, the link is reversed rather than refused as a cycle.
    fn reinstate(&self, known: &Record, saved: &Memory) -> Result<()> {
        let projects = self.who.readable_from(known.project);
        let pairs = self.writer.supersessions(Some(&[known.key]), &projects, self.now)?;
        for successor in self.writer.memories(pairs.into_iter().map(|(_, new)| new))? {
            let id = &successor.memory.id;
            if saved.supersedes.contains(id) {
                self.stop_superseding(&successor, &known.memory.id)?;
            } else {
                self.note(format!(
                    "{id} supersedes it. If it holds again, pass that as supersedes."
                ));
            }
        }
        Ok(())
    }
}
