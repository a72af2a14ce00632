//! Lists and undoes what maintenance has superseded, however long ago.

use lorekeep_search::keys::MemoryKey;
use lorekeep_store::{Reader, Record};
use lorekeep_types::requests::{Cursor, Paging, UndoSupersessions};
use lorekeep_types::{Bulk, Error, Permission, Result, Supersession, Supersessions};

use super::service::MaintenanceService;
use crate::base::Principal;
use crate::domain::hits;
use crate::domain::similar::are_copies;

const BATCH_SIZE: usize = 20;

impl MaintenanceService {
    pub fn supersessions(&self, who: &Principal, paging: Paging) -> Result<Supersessions> {
        who.require(Permission::Admin)?;
        let now = self.db.now();
        self.db.read(|reader| {
            let mut pairs = reader.supersessions_by_maintenance(
                None,
                &who.visible(),
                paging.after,
                paging.fetched(),
            )?;
            let next_cursor = paging.cut(&mut pairs, |(old, new, _)| cursor(*old, *new));
            let present = |(old, new, recorded_at)| {
                let [old, new] = sides(reader, old, new)?;
                let [superseded, by] =
                    [&old, &new].map(|side| hits::opening_of(side, hits::OPENING_BYTES, now));
                Ok(Supersession { superseded, by, recorded_at, is_a_copy: are_copies(&old, &new) })
            };
            let supersessions = pairs.into_iter().map(present).collect::<Result<_>>()?;
            Ok(Supersessions { supersessions, next_cursor })
        })
    }

    /// Works in batches. If it is cut short, asking again does the rest.
    pub fn undo_supersessions(&self, who: &Principal, request: UndoSupersessions) -> Result<Bulk> {
        who.require(Permission::Admin)?;
        let named = self.db.read(|reader| -> Result<Option<Vec<_>>> {
            let find = |id| Ok(who.find(reader, id)?.key);
            request.ids.as_ref().map(|ids| ids.iter().map(find).collect()).transpose()
        })?;
        let (mut bulk, mut before) =
            (Bulk { matched: 0, changed: 0, dry_run: request.dry_run }, Cursor::START);
        loop {
            let wanted = self.db.read(|reader| {
                let pairs = reader.supersessions_by_maintenance(
                    named.as_deref(),
                    &who.visible(),
                    before,
                    BATCH_SIZE,
                )?;
                let mut wanted = Vec::new();
                for &(old, new, _) in &pairs {
                    before = cursor(old, new);
                    let [one, other] = sides(reader, old, new)?;
                    let is_wanted = named.is_some() || !are_copies(&one, &other);
                    wanted.extend(is_wanted.then_some((old, new)));
                }
                bulk.matched += pairs.len() as u64;
                Ok::<_, Error>((!pairs.is_empty()).then_some(wanted))
            })?;
            let Some(wanted) = wanted else { return Ok(bulk) };
            bulk.changed += wanted.len() as u64;
            if !request.dry_run && !wanted.is_empty() {
                self.undo_pairs(who, &wanted)?;
            }
        }
    }

    fn undo_pairs(&self, who: &Principal, pairs: &[(MemoryKey, MemoryKey)]) -> Result<()> {
        // `commit` would mistake a retry's batches for those that the first try has done.
        self.db.store.write(|writer| {
            let edit = self.editor.begin_maintenance(writer, who)?;
            for &(old, new) in pairs {
                // Either may have been trashed or erased since it was listed.
                if let [old, new] = &writer.memories([old, new])?[..]
                    && new.memory.deleted_at.is_none()
                {
                    edit.release(new, std::slice::from_ref(&old.memory.id))?;
                }
            }
            Ok(writer.append_audit(who.audit_event("undo_supersessions"), edit.now)?)
        })
    }
}

fn cursor(old: MemoryKey, new: MemoryKey) -> Cursor {
    Cursor { order: old.0, row: new.0 }
}

fn sides(reader: &Reader<'_>, old: MemoryKey, new: MemoryKey) -> Result<[Record; 2]> {
    let sides = reader.memories([old, new])?.try_into();
    sides.map_err(|_| Error::internal("A supersession has lost one of its sides."))
}
