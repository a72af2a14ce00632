//! Records a caller's ruling on two memories: that one replaces the other, or that both hold.

use lorekeep_store::Record;
use lorekeep_types::requests::Keep;
use lorekeep_types::{Error, MemoryId, Relation, Result};

use super::editor::Edit;

impl Edit<'_> {
    /// Makes the side that is kept supersede the other. With both kept, neither does.
    pub(crate) fn settle(&self, [earlier, later]: &[Record; 2], keep: Keep) -> Result<()> {
        require_live([earlier, later])?;
        let mut changes = [(earlier, later, Keep::Earlier), (later, earlier, Keep::Later)];
        // The winner changes last, or the two would supersede each other for a moment.
        changes.sort_by_key(|(.., side)| *side == keep);
        for (own, other, side) in changes {
            let (mut next, other) = (own.clone(), &other.memory.id);
            if side != keep {
                next.memory.supersedes.retain(|id| id != other);
            } else if !next.memory.supersedes.contains(other) {
                next.memory.supersedes.push(other.clone());
            }
            self.add_version(own, next)?;
        }
        for conflict in self.writer.conflicts_among(&[earlier.key, later.key])? {
            self.writer.resolve_conflict(conflict.id, keep)?;
        }
        Ok(())
    }

    /// Takes back a supersession between the two, and the pin that came with it.
    pub(crate) fn unsettle(&self, [earlier, later]: &[Record; 2]) -> Result<()> {
        require_live([earlier, later])?;
        for (own, other) in [(earlier, &later.memory.id), (later, &earlier.memory.id)] {
            if !own.memory.supersedes.contains(other) {
                continue;
            }
            let mut next = own.clone();
            next.memory.supersedes.retain(|id| id != other);
            // After a later edit, the pin may be someone's own choice.
            let before = self.writer.past_version(own.key, own.memory.version - 1)?;
            if let Some(before) = before.filter(|before| !before.memory.supersedes.contains(other))
            {
                next.memory.pinned = before.memory.pinned;
            }
            self.add_version(own, next)?;
        }
        Ok(())
    }

    /// The ruling is kept as a resolved conflict, even if none was open.
    pub(crate) fn keep_both(&self, one: &MemoryId, other: &MemoryId) -> Result<()> {
        let mut sides = [self.who.find(self.writer, one)?, self.who.find(self.writer, other)?];
        sides.sort_by_key(|side| (side.asserted_at, side.key));
        let pair = (sides[0].key, sides[1].key);
        if pair.0 != pair.1 {
            self.writer.add_conflict(pair, Relation::Related, 0.0, false, self.now)?;
            self.settle(&sides, Keep::Both)?;
            self.note(format!("It holds together with {other}."));
        }
        Ok(())
    }
}

fn require_live(sides: [&Record; 2]) -> Result<()> {
    match sides.iter().find(|side| side.memory.deleted_at.is_some()) {
        Some(gone) => Err(Error::conflict(format!(
            "{} is in the trash, so there is nothing to settle.",
            gone.memory.id
        ))),
        None => Ok(()),
    }
}
