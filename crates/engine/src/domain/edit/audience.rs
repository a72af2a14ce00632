//! Decides whether a write goes to a project's shared part, or to the caller's own.

use lorekeep_store::{ProjectKey, Record};
use lorekeep_types::requests::Fields;
use lorekeep_types::{Audience, Error, ErrorCode, Kind, Memory, Result};

use super::editor::Edit;

impl Edit<'_> {
    /// Returns the part of the project in which something new of this kind belongs.
    pub(crate) fn part_for(
        &self,
        project: ProjectKey,
        kind: Kind,
        chosen: Option<Audience>,
    ) -> Result<ProjectKey> {
        let user = self.who.private_to(chosen, Audience::default_for(kind, project.is_global()))?;
        Ok(self.writer.register_part(project, user)?)
    }

    /// The successor of a private memory is private too, since it is likely to say as much.
    pub(super) fn part_for_save(&self, project: ProjectKey, fields: &Fields) -> Result<ProjectKey> {
        let mut chosen = fields.audience;
        for id in fields.supersedes.iter().flatten() {
            let audience = self.who.find(self.writer, id)?.memory.audience;
            chosen = chosen.or(Some(audience).filter(|own| !own.is_shared()));
        }
        self.part_for(project, fields.kind.unwrap_or_default(), chosen)
    }

    /// Neither a move nor an old version changes who can read a memory. Only `chosen` does.
    pub(crate) fn set_audience(
        &self,
        current: &Record,
        next: &mut Record,
        chosen: Option<Audience>,
    ) -> Result<()> {
        let Memory { id, audience, kind, created_by, .. } = &current.memory;
        next.project = self.part_for(next.project, *kind, chosen.or(Some(*audience)))?;
        next.memory.audience = next.project.audience();
        let is_withdrawn = audience.is_shared() && !next.memory.audience.is_shared();
        if is_withdrawn && created_by.user.as_deref() != self.who.user_name() {
            let message = format!(
                "{id} is shared, and only the user who saved it can make it private. Save a private copy instead."
            );
            return Err(Error::new(ErrorCode::Forbidden, message));
        }
        Ok(())
    }
}
