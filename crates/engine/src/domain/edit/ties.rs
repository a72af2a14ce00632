//! Ties a memory to the caller's working tree, as the client describes it.

use lorekeep_store::{ProjectKey, Record};
use lorekeep_types::{CheckoutState, Kind, Memory, MissingPath, Result, Tie, quoted};

use super::editor::Edit;
use crate::domain::projects::is_callers_project;

impl Edit<'_> {
    /// A working tree says nothing about a global memory, or one of another project.
    fn checkout_for(&self, project: ProjectKey) -> Result<Option<&CheckoutState>> {
        let Some(checkout) = &self.who.labels.checkout else { return Ok(None) };
        Ok(is_callers_project(self.writer, &self.who.labels, project)?.then_some(checkout))
    }

    /// Returns the tie that a memory gets if it is written now.
    pub(super) fn tie_for(&self, kind: Kind, project: ProjectKey) -> Result<Option<Box<Tie>>> {
        if kind == Kind::Message {
            return Ok(None);
        }
        let tie = self.checkout_for(project)?.and_then(|checkout| checkout.tie.clone());
        // A checkpoint tells of one moment, so later changes to the code do not make it wrong.
        let files = |tie: &mut Tie| {
            if kind == Kind::Checkpoint { Some(Vec::new()) } else { tie.files.take() }
        };
        Ok(tie.map(|mut tie| Box::new(Tie { files: files(&mut tie), ..tie })))
    }

    /// Ties afresh a memory that was `before` until this call. Without a working tree, it stays as it is.
    pub(crate) fn tie_again(&self, before: &Memory, record: Record) -> Result<Record> {
        let Some(mut tie) = self.tie_for(record.memory.kind, record.project)? else {
            return Ok(record);
        };
        self.writer.drop_findings_of(record.key)?;
        let was_elsewhere = |old: &Tie| old.holds_elsewhere || old.branch != tie.branch;
        tie.holds_elsewhere = tie.work.is_some()
            && before.text.content == record.memory.text.content
            && before.tie.as_deref().is_none_or(was_elsewhere);
        if record.memory.tie.as_ref() == Some(&tie) {
            return Ok(record);
        }
        Ok(self.writer.set_tie(&record, Some(tie))?)
    }

    /// Records that the memory is true now. Without a working tree, its date then stands for its tie.
    pub(crate) fn confirm(&self, before: &Memory, record: Record) -> Result<()> {
        self.writer.reassert(record.key, self.now)?;
        self.writer
            .set_usage(record.key, self.writer.lifecycle(record.key)?.usage.used(self.now))?;
        let place = self.tie_for(record.memory.kind, record.project)?.map(|tie| tie.place());
        self.note(format!("It holds as of {}.", place.as_deref().unwrap_or("now")));
        match place {
            Some(_) => self.tie_again(before, record).map(drop),
            None => Ok(self.writer.set_tie(&record, None).map(drop)?),
        }
    }

    /// Gives a memory the path that its file has moved to.
    pub(crate) fn follow_move(&self, record: &mut Record) -> Result<()> {
        let missing =
            self.checkout_for(record.project)?.and_then(|checkout| checkout.missing.as_ref());
        if let (Some(MissingPath::MovedTo(new)), Some(path)) =
            (missing, &mut record.memory.text.path)
        {
            path.clone_from(new);
        }
        Ok(())
    }

    pub(crate) fn note_missing_path(&self, memory: &Memory, project: ProjectKey) -> Result<()> {
        let Some(path) = &memory.text.path else { return Ok(()) };
        let hint = match self.checkout_for(project)?.and_then(|checkout| checkout.missing.as_ref())
        {
            None => return Ok(()),
            Some(MissingPath::MovedTo(new)) => format!(" It has moved to {new:?}."),
            Some(MissingPath::Nearest(Some(near))) => format!(" The nearest file is {near:?}."),
            Some(MissingPath::Nearest(None)) => String::new(),
        };
        self.note(format!("Nothing is at {}.{hint} revise can change the path.", quoted(path)));
        Ok(())
    }

    /// Lets the caller's clone find this project again if its remote changes.
    pub(crate) fn record_clone(&self, project: ProjectKey) -> Result<()> {
        if let Some(clone) = &self.who.labels.clone
            && is_callers_project(self.writer, &self.who.labels, project)?
        {
            self.writer.set_project_of_clone(clone, project.shared())?;
        }
        Ok(())
    }
}
